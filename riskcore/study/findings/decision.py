"""At each position of the slider: is the rule better than the defaults, does it fit, and is it safe?"""

from dataclasses import dataclass
from enum import Enum, StrEnum, auto

import numpy as np

from riskcore.core.counts import ADMITTED, ALL, EVENT, OTHER, Counts
from riskcore.core.decision import beds_occupied, stretches
from riskcore.core.estimate import Array, Estimate
from riskcore.spec.meeting import Meeting
from riskcore.study.analysis import Analysis
from riskcore.study.findings.ranking import Ranking, ranking
from riskcore.study.roles import Role
from riskcore.study.source import source_of
from riskcore.study.strategies import Strategy, model_a
from riskcore.study.sweep import Sweep, slider_ratios, sweep

Stretches = list[tuple[float, float]]
NOTHING = 1e-12  # a gain that is only rounding error


class Standing(Enum):
    AHEAD = auto()
    AHEAD_WITHIN_CHANCE = auto()
    NO_BETTER = auto()
    WITHHELD = auto()


class Safety(StrEnum):
    MET = "met"
    NOT_MET = "not met"
    CANNOT_TELL = "cannot tell"
    WITHHELD = "not shown, because it rests on a hidden count"


@dataclass(frozen=True)
class AgainstDefaults:
    """Model A against the better of admitting all and admitting none. Stretches are None if withheld."""

    verdicts: list[Standing]
    admit_all_is_better: Array
    ahead_at: Stretches | None


@dataclass(frozen=True)
class BedsFinding:
    per_week: float
    stay_days: float
    limit: float | None
    fits: Array | None

    def needed(self, counts: Counts) -> Array:
        return beds_occupied(counts.rate(ADMITTED).estimate, self.per_week, self.stay_days)


@dataclass(frozen=True)
class SafetyFinding:
    limit: float
    verdicts: list[Safety]
    met_at: Stretches | None


@dataclass(frozen=True)
class Decision:
    """Lists and arrays have one element for each of the sweep's ratios. `position` is the meeting's."""

    sweep: Sweep
    position: int
    per_week: float | None
    ranking: Ranking
    against_defaults: AgainstDefaults
    applies_another_ratio: Array | None
    b_is_ahead: Array | None
    beds: BedsFinding | None
    safety: SafetyFinding | None
    both_hold_at: Stretches | None


def gain_on_defaults(counts: Counts) -> Estimate:
    """Net benefit over the better of admitting all and admitting none."""
    admit_all_is_better = counts.net_benefit(ALL).estimate > 0
    return Estimate(
        *np.where(admit_all_is_better, counts.net_benefit(over=ALL)[:3], counts.net_benefit()[:3])
    )


def _against_defaults(counts: Counts) -> AgainstDefaults:
    gain = gain_on_defaults(counts)
    ahead = gain.estimate > NOTHING
    verdicts = [
        Standing.AHEAD if lower > 0 else Standing.AHEAD_WITHIN_CHANCE if is_ahead else Standing.NO_BETTER
        for lower, is_ahead in zip(gain.lower, ahead, strict=True)
    ]
    return AgainstDefaults(verdicts, counts.net_benefit(ALL).estimate > 0, stretches(counts.ratios, ahead))


def safety_verdicts(events_among_sent_home: Estimate, limit: float) -> list[Safety]:
    """Met only if the whole interval is within the limit, and not met only if none of it is."""
    return [
        Safety.MET if upper <= limit else Safety.NOT_MET if lower > limit else Safety.CANNOT_TELL
        for lower, upper in zip(events_among_sent_home.lower, events_among_sent_home.upper, strict=True)
    ]


def _beds(counts: Counts, meeting: Meeting, per_week: float | None) -> BedsFinding | None:
    if not (per_week and meeting.stay_days):
        return None
    needed = beds_occupied(counts.rate(ADMITTED).estimate, per_week, meeting.stay_days)
    return BedsFinding(
        per_week, meeting.stay_days, meeting.beds, None if meeting.beds is None else needed <= meeting.beds
    )


def decide(analysis: Analysis, meeting: Meeting, b: Strategy | None = None) -> Decision:
    """Count every strategy at every position of the slider, and judge model A by the meeting's limits."""
    ratios = slider_ratios(meeting.ratio)
    swept, per_week = sweep(analysis, ratios, b), meeting.per_week or source_of(analysis).per_week
    beds, safety, both_hold_at, b_counts = _beds(swept.a, meeting, per_week), None, None, swept.of(Role.B)
    if meeting.safety_limit:
        verdicts = safety_verdicts(swept.a.rate(EVENT, ~ADMITTED), meeting.safety_limit)
        met = np.array(verdicts) == Safety.MET
        safety = SafetyFinding(meeting.safety_limit, verdicts, stretches(swept.ratios, met))
        if beds and beds.fits is not None:
            both_hold_at = stretches(swept.ratios, met & beds.fits)
    return Decision(
        sweep=swept,
        position=ratios.index(meeting.ratio),
        per_week=per_week,
        ranking=ranking(model_a(analysis)),
        against_defaults=_against_defaults(swept.a),
        applies_another_ratio=swept.applied.ratio.excludes(swept.ratios) if swept.applied else None,
        b_is_ahead=b_counts.net_benefit(over=OTHER).estimate > NOTHING if b_counts else None,
        beds=beds,
        safety=safety,
        both_hold_at=both_hold_at,
    )
