"""Is the rule that was signed still safe?"""

import datetime
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from riskcore.extract.labels import POOLED
from riskcore.spec.history import Alarm, Period, Span, Verdict
from riskcore.spec.record import LARGEST_HIDDEN_COUNT, Record
from riskcore.study import days
from riskcore.study.analysis import Analysis
from riskcore.study.findings.doubts import Doubt, doubts, repeats_earlier_rows
from riskcore.study.findings.triggers import FOLLOWED, GROUP, OVERRIDDEN, alarms_together
from riskcore.study.findings.where import groups_moved, rest_is_as_promised, sites_absent
from riskcore.study.groups import Group
from riskcore.study.periods import cut, judge, verdict_on, with_drift
from riskcore.study.record import share_incomplete_by_site


class Fired(NamedTuple):
    """An alarm, and the place in the timeline of the period that raised it, unless that needs no saying."""

    alarm: Alarm
    period: int | None = None


class Unreviewed(NamedTuple):
    """What no verdict covers.

    days: since signing, up to the last one judged. after: that day, if this extract's later rows were too
    recent. sites: absent from all the new rows. sites_at_times: absent from some of their periods.
    """

    days: Sequence[Span] = ()
    after: datetime.date | None = None
    sites: Sequence[str] = ()
    sites_at_times: Sequence[str] = ()


@dataclass(frozen=True)
class ReviewFinding:
    """whole: every new row as one period. timeline: every period since signing, in date order.

    new: the places in it of the new rows, quarter by quarter if they are many.
    same_file: the file is the record's own. nothing_new: it is, or else all its rows were used before.
    moved: the groups that differ from the rest, and did not at signing, whether or not a trigger fired.
    confined: a trigger fired, and outside those groups no change in the level of risk is shown.
    decisions: the new rows that say what was done.
    """

    verdict: Verdict
    whole: Period
    timeline: list[Period]
    new: list[int] = field(default_factory=list)
    fired: list[Fired] = field(default_factory=list)
    same_file: bool = False
    nothing_new: bool = False
    overlap_is_checked: bool = True
    doubts: list[Doubt] = field(default_factory=list)
    moved: list[Alarm] = field(default_factory=list)
    confined: bool = False
    unreviewed: Unreviewed = field(default_factory=Unreviewed)
    decisions: float = 0

    @property
    def periods(self) -> list[Period]:
        """Of the new rows."""
        return [self.timeline[at] for at in self.new]

    @property
    def is_late(self) -> bool:
        """Whether a later period was reviewed before all these rows."""
        return bool(self.new) and self.new[-1] < len(self.timeline) - 1

    @property
    def triggered(self) -> list[str]:
        return list(dict.fromkeys(each.alarm.trigger for each in self.fired))

    @property
    def groups_off(self) -> list[Group]:
        return [Group(alarm.column, alarm.group) for alarm in self.moved]

    @property
    def has_outcomes(self) -> bool:
        return self.verdict is not Verdict.NO_OUTCOMES

    @property
    def score_has_moved(self) -> bool:
        return any(name not in (FOLLOWED, OVERRIDDEN) for name in self.triggered)

    @property
    def joins_the_history(self) -> bool:
        """Not if the same rows should come again: corrected, with their outcomes, or among more."""
        is_sound = self.has_outcomes and not (self.nothing_new or self.doubts)
        return is_sound and self.whole.counts["n"] > LARGEST_HIDDEN_COUNT

    @property
    def allows_a_remedy(self) -> bool:
        """An update is learned from the new rows, so they must be the latest."""
        return self.has_outcomes and not (self.nothing_new or self.doubts or self.confined or self.is_late)


def _periods(record: Record, analysis: Analysis, whole: Period) -> list[Period]:
    parts, new = cut(analysis, record.history), list[Period]()
    for part in parts:
        history = days.in_date_order([*record.history, *new])
        alone = whole if len(parts) == 1 else judge(record, history, part, is_first=False, has_outcomes=True)
        new.append(with_drift(record, history, alone))
    return [*new[:-1], new[-1].but(fingerprints=analysis.ledger.fingerprints)]


def _placed(record: Record, whole: Period, new: list[Period], unjoined: Sequence[Period]) -> ReviewFinding:
    """Among the other periods. One that could not join the history gives way to its rows' second coming."""
    waiting = [each for each in unjoined if not any(days.overlap(each, other) for other in new)]
    periods = [*record.history, *waiting, *new]
    order = days.date_order(periods)
    return ReviewFinding(
        whole.verdict,
        whole,
        timeline=[periods[at] for at in order],
        new=[place for place, at in enumerate(order) if at >= len(periods) - len(new)],
        decisions=whole.adherence.overall.n if whole.adherence else 0,
    )


def _still_standing(record: Record, finding: ReviewFinding) -> list[Fired]:
    """Late rows cannot clear the latest period's alarms, and may add to the evidence of drift up to it."""
    judged = [at for at, each in enumerate(finding.timeline) if at in finding.new or each in record.history]
    if (latest := judged[-1]) in finding.new:
        return []
    together = alarms_together(record, [finding.timeline[at] for at in judged])
    return [Fired(alarm, latest) for alarm in (*finding.timeline[latest].alarms, *together)]


def _fired(record: Record, finding: ReviewFinding) -> list[Fired]:
    """Each trigger once: for all the new rows if it fires on them, or else for the latest period it did."""
    is_one = len(finding.new) == 1
    fired = [] if is_one else [Fired(alarm) for alarm in finding.whole.alarms]
    for at in reversed(finding.new):
        place = None if is_one and not finding.is_late else at
        fired += [Fired(alarm, place) for alarm in finding.timeline[at].alarms]
    found: dict[tuple[str, str, str], Fired] = {}
    for each in [*fired, *_still_standing(record, finding)]:
        found.setdefault((each.alarm.trigger, each.alarm.column, each.alarm.group), each)
    return list(found.values())


def _unreviewed(record: Record, analysis: Analysis, finding: ReviewFinding) -> Unreviewed:
    """Rows that await their outcomes or a correction are spoken of already, so they leave no gap."""
    gaps = days.worth_saying(days.never_judged(record, [*record.history, *finding.periods]), record)
    last = finding.whole.last_date
    is_the_last = last and last >= (days.last_day_used(record) or last)
    absent = sites_absent(record, record.history, finding.whole)
    at_times = [
        site
        for at in finding.new
        for site in sites_absent(record, finding.timeline[:at], finding.timeline[at])
        if site not in absent
    ]
    after = last if analysis.ledger.too_recent and is_the_last else None
    # A site that has never had an outcome is known by its rows that are left out.
    unjudged = [site for site, share in share_incomplete_by_site(analysis).items() if share == 1]
    absent += [site for site in unjudged if site not in (*absent, POOLED)]
    return Unreviewed(gaps, after, absent, list(dict.fromkeys(at_times)))


def _with_where(finding: ReviewFinding, record: Record, analysis: Analysis) -> ReviewFinding:
    here = [each.alarm for each in finding.fired if each.period in (None, *finding.new)]
    fired = [alarm for alarm in here if alarm.trigger == GROUP]
    moved = {(alarm.column, alarm.group): alarm for alarm in [*groups_moved(record, analysis), *fired]}
    finding = replace(finding, moved=list(moved.values()))
    is_local = bool(moved) and finding.score_has_moved and len(here) == len(finding.fired)
    return replace(finding, confined=is_local and rest_is_as_promised(record, analysis, finding.groups_off))


def review_finding(
    record: Record, analysis: Analysis, unjoined: Sequence[Period], *, same_file: bool, has_outcomes: bool
) -> ReviewFinding:
    """Doubt about the data comes first: only rows that are new, whole and followed up get a verdict."""
    whole = judge(record, record.history, analysis, is_first=not record.history, has_outcomes=has_outcomes)
    if has_outcomes and (same_file or repeats_earlier_rows(record, analysis)):
        finding = _placed(record, whole.but(verdict=Verdict.TOO_FEW, alarms=()), [], unjoined)
        finding = replace(finding, same_file=same_file, nothing_new=True)
    elif (in_doubt := doubts(record, analysis)) or not has_outcomes:
        whole = whole.but(verdict=Verdict.CHECK_DATA if has_outcomes else Verdict.NO_OUTCOMES)
        finding = _placed(record, whole, [whole], unjoined)
        finding = replace(finding, fired=[Fired(alarm) for alarm in whole.alarms], doubts=in_doubt)
    else:
        finding = _placed(record, whole, _periods(record, analysis, whole), unjoined)
        fired = _fired(record, finding)
        verdict = verdict_on(record, [each.alarm for each in fired], whole.counts["events"])
        finding = _with_where(replace(finding, verdict=verdict, fired=fired), record, analysis)
    is_dated = analysis.plan.after is not None
    return replace(finding, overlap_is_checked=is_dated, unreviewed=_unreviewed(record, analysis, finding))
