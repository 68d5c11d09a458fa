"""Which days have been judged since signing, and which never were."""

import datetime
from collections.abc import Sequence
from itertools import accumulate

import numpy as np
import pandas as pd

from riskcore.spec.history import Period, Span
from riskcore.spec.record import Record

DAY = datetime.timedelta(days=1)
WEEK = 7
ROWS_IN_A_HOLE = 20  # at the usual rate: fewer may be absent by chance


def spans_in(dates: pd.Series) -> tuple[Span, ...]:
    """The spans of days that these dates cover. Over a week with none, where many were due, is a hole."""
    days = np.unique(dates.dropna().to_numpy().astype("datetime64[D]"))
    if len(days) < 2:
        return tuple((day, day) for day in days.tolist())
    steps = np.diff(days).astype(int)
    longest = max(WEEK, 2 * np.median(steps), ROWS_IN_A_HOLE * steps.sum() / len(dates))
    runs = np.split(days, np.flatnonzero(steps > longest) + 1)
    return tuple((run[0].item(), run[-1].item()) for run in runs)


def spans_of(period: Period) -> tuple[Span, ...]:
    if period.first_date is None or period.last_date is None:
        return ()
    return period.parts or ((period.first_date, period.last_date),)


def overlap(one: Period, other: Period) -> bool:
    return any(a[0] <= b[1] and b[0] <= a[1] for a in spans_of(one) for b in spans_of(other))


def date_order(periods: Sequence[Period]) -> list[int]:
    """Their positions, oldest first. A period with no dates stays after all that came before it."""
    starts = [period.first_date for period in periods]
    latest = accumulate((start or datetime.date.min for start in starts), max)
    keys = [start or so_far for start, so_far in zip(starts, latest, strict=True)]
    return sorted(range(len(periods)), key=keys.__getitem__)


def in_date_order(periods: Sequence[Period]) -> list[Period]:
    return [periods[at] for at in date_order(periods)]


def before(periods: Sequence[Period], day: datetime.date | None) -> list[Period]:
    return [each for each in periods if not (day and each.first_date and each.first_date > day)]


def last_day_used(record: Record) -> datetime.date | None:
    return max(filter(None, [record.last_date, *(each.last_date for each in record.history)]), default=None)


def never_judged(record: Record, periods: Sequence[Period]) -> list[Span]:
    """The days between the signed extract's last and these periods' last that none of them covers."""
    gaps, reached = [], record.last_date
    for first, last in sorted(span for period in periods for span in spans_of(period)):
        if reached and first - reached > DAY:
            gaps.append((reached + DAY, first - DAY))
        reached = max(reached or last, last)
    return gaps


def worth_saying(gaps: Sequence[Span], record: Record) -> list[Span]:
    """A few days between two extracts may be a weekend or a holiday, unless follow-up is as short."""
    shortest = min(record.plan.follow_up_days or WEEK, WEEK)
    return [(first, last) for first, last in gaps if (last - first).days + 1 >= shortest]
