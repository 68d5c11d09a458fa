"""Is the rule that was signed still safe?"""

from dataclasses import dataclass, field, replace
from typing import NamedTuple

from riskcore.spec.history import Alarm, Period, Verdict
from riskcore.spec.record import LARGEST_HIDDEN_COUNT, Record
from riskcore.study.analysis import Analysis
from riskcore.study.findings.doubts import Doubt, doubts, repeats_earlier_rows
from riskcore.study.findings.triggers import FOLLOWED, GROUP, OVERRIDDEN
from riskcore.study.findings.where import groups_moved, rest_is_as_promised
from riskcore.study.groups import Group
from riskcore.study.periods import judge, quarters, verdict_on, with_drift


class Fired(NamedTuple):
    """An alarm, and the position among the new periods of the one that raised it, unless they all did."""

    alarm: Alarm
    period: int | None = None


@dataclass(frozen=True)
class ReviewFinding:
    """whole: every new row as one period. periods: the same rows, quarter by quarter if they are many.

    same_file: the file is the record's own. nothing_new: it is, or else all its rows were used before.
    moved: the groups that differ from the rest, and did not at signing, whether or not a trigger fired.
    confined: a trigger fired, and outside those groups no change in the level of risk is shown.
    """

    verdict: Verdict
    whole: Period
    periods: list[Period] = field(default_factory=list)
    fired: list[Fired] = field(default_factory=list)
    same_file: bool = False
    nothing_new: bool = False
    overlap_is_checked: bool = True
    doubts: list[Doubt] = field(default_factory=list)
    moved: list[Alarm] = field(default_factory=list)
    confined: bool = False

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
        return self.has_outcomes and not (self.nothing_new or self.doubts or self.confined)


def _periods(record: Record, analysis: Analysis, whole: Period) -> list[Period]:
    parts, history = quarters(analysis), list(record.history)
    for part in parts:
        alone = whole if len(parts) == 1 else judge(record, history, part, is_first=False, has_outcomes=True)
        history.append(with_drift(record, history, alone))
    history[-1] = history[-1].but(fingerprints=analysis.ledger.fingerprints)
    return history[len(record.history) :]


def _fired(whole: Period, periods: list[Period]) -> list[Fired]:
    """Each trigger once: for all the new rows if it fires on them, or else for the latest period it did."""
    found: dict[tuple[str, str, str], Fired] = {}
    for at, period in [(None, whole), *reversed(list(enumerate(periods)))]:
        for alarm in period.alarms:
            key = alarm.trigger, alarm.column, alarm.group
            found.setdefault(key, Fired(alarm, at if len(periods) > 1 else None))
    return list(found.values())


def _with_where(finding: ReviewFinding, record: Record, analysis: Analysis) -> ReviewFinding:
    fired = [each.alarm for each in finding.fired if each.alarm.trigger == GROUP]
    moved = {(alarm.column, alarm.group): alarm for alarm in [*groups_moved(record, analysis), *fired]}
    finding = replace(finding, moved=list(moved.values()))
    is_local = bool(moved) and finding.score_has_moved
    return replace(finding, confined=is_local and rest_is_as_promised(record, analysis, finding.groups_off))


def review_finding(
    record: Record, analysis: Analysis, *, same_file: bool, has_outcomes: bool
) -> ReviewFinding:
    """Doubt about the data comes first: only rows that are new, whole and followed up get a verdict."""
    whole = judge(record, record.history, analysis, is_first=not record.history, has_outcomes=has_outcomes)
    if has_outcomes and (same_file or repeats_earlier_rows(record, analysis)):
        whole = whole.but(verdict=Verdict.TOO_FEW, alarms=())
        return ReviewFinding(Verdict.TOO_FEW, whole, same_file=same_file, nothing_new=True)
    in_doubt, is_dated = doubts(record, analysis), analysis.plan.after is not None
    if in_doubt or not has_outcomes:
        whole = whole.but(verdict=Verdict.CHECK_DATA if has_outcomes else Verdict.NO_OUTCOMES)
        return ReviewFinding(
            whole.verdict, whole, [whole], _fired(whole, []), overlap_is_checked=is_dated, doubts=in_doubt
        )
    periods = _periods(record, analysis, whole)
    fired = _fired(whole, periods)
    verdict = verdict_on(record, [each.alarm for each in fired], whole.counts["events"])
    finding = ReviewFinding(verdict, whole, periods, fired, overlap_is_checked=is_dated)
    return _with_where(finding, record, analysis)
