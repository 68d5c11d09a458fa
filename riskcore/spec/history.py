"""What a record keeps for its reviews: the signed extract's baseline, and each period since. No rows."""

import datetime
from enum import StrEnum

from riskcore.spec.data import Data
from riskcore.spec.fingerprint import Fingerprint
from riskcore.spec.interval import Interval

Span = tuple[datetime.date, datetime.date]  # its first day and its last


class Verdict(StrEnum):
    KEEP = "keep"
    INVESTIGATE = "investigate"
    TOO_FEW = "too few events to tell"
    CHECK_DATA = "check the data"
    NO_OUTCOMES = "no outcomes yet"
    NOT_ADOPTED = "not adopted"


class Followed(Data):
    """What was done against what the rule says, on the `n` rows where that is known.

    share: of those rows, where the two agree. more, less: rows given more care than the rule says, and less.
    by_rule, acted: rows that the rule would not send home, and rows that were not sent home.
    kept_in: rows that it would send home, and that were not. zones: 2, or 3 with an observation zone.
    """

    n: int
    share: Interval
    more: int
    less: int
    events_in_more: int
    events_in_less: int
    by_rule: int
    acted: int
    kept_in: int
    zones: int = 2


class Adherence(Data):
    overall: Followed
    sites: dict[str, Followed] = {}


class AlertLoad(Data):
    """The alerts for each stay, and the median hours of warning unless it would be a few patients' own."""

    for_each_stay: float
    warning_hours: Interval | None


class Baseline(Data):
    """The signed extract. `incomplete` is the share of its rows that lacked an outcome or a needed value.

    zones: `n` and `events` for home, observe and admit, if the meeting has a second ratio.
    alerting: what a score that repeats does at the signed ratio.
    """

    fingerprints: tuple[Fingerprint, ...]
    incomplete: float
    incomplete_by_site: dict[str, float] = {}
    per_week: float | None
    adherence: Adherence | None
    zones: dict[str, dict[str, int]] = {}
    alerting: AlertLoad | None = None


class Alarm(Data):
    """A trigger that fired, and which way its measure went.

    column, group: where, if not in everyone. together: how many periods it took to show.
    """

    trigger: str
    rose: bool
    column: str = ""
    group: str = ""
    together: int = 1


class Period(Data):
    """One review's aggregates.

    limits: for each watched measure, what was promised and the range in which its trigger stays quiet.
    fingerprints: of the extract's new rows, kept with its last period.
    parts: the spans of days that were judged, if there is a hole between its dates. sites: their rows.
    """

    first_date: datetime.date | None
    last_date: datetime.date | None
    counts: dict[str, int]
    measures: dict[str, Interval]
    limits: dict[str, Interval]
    adherence: Adherence | None
    verdict: Verdict
    alarms: tuple[Alarm, ...]
    fingerprints: tuple[Fingerprint, ...] = ()
    parts: tuple[Span, ...] = ()
    sites: dict[str, int] = {}
