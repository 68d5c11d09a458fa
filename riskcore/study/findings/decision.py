"""At each position of the slider: is the rule better than the defaults, does it fit, and is it safe?"""

from dataclasses import dataclass, replace
from enum import Enum, StrEnum, auto

import numpy as np
import pandas as pd

from riskcore.core.counts import ADMITTED, ALL, EVENT, MISSED, OTHER, Counts
from riskcore.core.decision import beds_occupied, stretches
from riskcore.core.estimate import Array, Estimate, allowing_for
from riskcore.spec.meeting import Meeting
from riskcore.study.analysis import Analysis
from riskcore.study.findings.calibration import FEWEST_EVENTS_FOR_A_FIT, Check
from riskcore.study.findings.ranking import Ranking, ranking
from riskcore.study.findings.views import Views, views_finding
from riskcore.study.memo import remembered
from riskcore.study.policy import against_today
from riskcore.study.roles import Label, Role
from riskcore.study.source import source_of
from riskcore.study.strategies import Strategy, model_a, strategies
from riskcore.study.sweep import Sweep, slider_ratios, sweep
from riskcore.study.zones import Zones, zones

Stretches = list[tuple[float, float]]
NOTHING = 1e-12  # a gain that is only rounding error
NARROWEST_RANGE = 1.5  # its highest ratio over its lowest; one patient can make a narrower one


class Standing(Enum):
    AHEAD = auto()
    AHEAD_IN_PATCHES = auto()  # beyond chance here, but outside the range over which it stays so
    AHEAD_WITHIN_CHANCE = auto()
    AHEAD_IN_THESE_ROWS = auto()  # for circulation, where saying how surely would give a count away
    NO_BETTER = auto()
    BEHIND = auto()
    WITHHELD = auto()


class Safety(StrEnum):
    MET = "met"
    NOT_MET = "not met"
    CANNOT_TELL = "cannot tell"
    WITHHELD = "not shown, because it rests on a hidden count"


@dataclass(frozen=True)
class AgainstDefaults:
    """Model A against the better of admitting all and admitting none.

    ahead_at: the widest stretch over which it is ahead beyond chance, if one is wide enough to be more
    than noise. None if withheld.
    """

    verdicts: list[Standing]
    admit_all_is_better: Array
    ahead_at: Stretches | None


@dataclass(frozen=True)
class Paired:
    """Model A less another strategy, as shares of the rows where both are known; and how A stands."""

    admitted: Estimate
    missed: Estimate
    verdicts: list[Standing]
    looks_reversed: bool = False


@dataclass(frozen=True)
class BedsFinding:
    """highest: the highest ratio that fits. extra_missed: what holding to it misses, as a share of rows."""

    per_week: float
    stay_days: float
    needed: Array
    limit: float | None = None
    fits: Array | None = None
    highest: float | None = None
    extra_missed: Array | None = None

    def needed_by(self, counts: Counts) -> Array:
        return beds_occupied(counts.rate(ADMITTED).estimate, self.per_week, self.stay_days)


@dataclass(frozen=True)
class SafetyFinding:
    """`met_at` is None if withheld."""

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
    b_against_a: list[Standing] | None
    against: dict[Label, Paired]
    zones: Zones | None
    views: Views | None
    beds: BedsFinding | None
    safety: SafetyFinding | None
    both_hold_at: Stretches | None


def gain_on_defaults(counts: Counts) -> Estimate:
    """Net benefit over the better of admitting all and admitting none. A lead must hold over both."""
    return Estimate(*np.minimum(counts.net_benefit(over=ALL)[:3], counts.net_benefit()[:3]))


def standings(gain: Estimate) -> list[Standing]:
    def standing(estimate: float, lower: float, upper: float) -> Standing:
        if estimate > NOTHING:
            return Standing.AHEAD if lower > 0 else Standing.AHEAD_WITHIN_CHANCE
        return Standing.BEHIND if upper < 0 else Standing.NO_BETTER

    return list(map(standing, *gain[:3]))


def _against_defaults(counts: Counts) -> AgainstDefaults:
    gain = gain_on_defaults(counts)
    steady = [
        (low, high) for low, high in stretches(counts.ratios, gain.lower > 0) if high / low >= NARROWEST_RANGE
    ]
    widest = sorted(steady, key=lambda stretch: stretch[1] / stretch[0])[-1:]
    verdicts = [
        Standing.AHEAD_IN_PATCHES
        if verdict is Standing.AHEAD and not any(low <= ratio <= high for low, high in widest)
        else verdict
        for ratio, verdict in zip(counts.ratios, standings(gain), strict=True)
    ]
    return AgainstDefaults(verdicts, counts.net_benefit(ALL).estimate > 0, widest)


@remembered
def _looks_reversed(other: Strategy) -> bool:
    """A rival's risks are supplied as they are, so nothing else would notice a chance of survival."""
    by_outcome = pd.Series(other.sample.risk).groupby(other.sample.outcome).mean()
    return not other.label.is_fixed and bool(by_outcome.get(True, np.nan) < by_outcome.get(False, np.nan))


def _paired(other: Strategy, counts: Counts) -> Paired:
    change = against_today(counts)
    return Paired(
        change["admitted"], change["missed"], standings(change["net_benefit"]), _looks_reversed(other)
    )


def safety_verdicts(events_among_sent_home: Estimate, limit: float) -> list[Safety]:
    """Met only if the whole interval is within the limit, and not met only if none of it is."""
    return [
        Safety.MET if upper <= limit else Safety.NOT_MET if lower > limit else Safety.CANNOT_TELL
        for lower, upper in zip(events_among_sent_home.lower, events_among_sent_home.upper, strict=True)
    ]


def _beds(
    counts: Counts, in_zones: Zones | None, meeting: Meeting, per_week: float | None
) -> BedsFinding | None:
    if not (per_week and meeting.stay_days) or (in_zones and not meeting.observed_stay_days):
        return None
    needed = beds_occupied(counts.rate(ADMITTED).estimate, per_week, meeting.stay_days)
    if in_zones:  # the cost ratio cannot fall to the other
        needed = np.where(
            np.arange(len(needed)) > in_zones.position, in_zones.all_beds(in_zones.by_ratio), np.nan
        )
    beds = BedsFinding(per_week, meeting.stay_days, needed)
    if meeting.beds is None:
        return beds
    beds = replace(beds, limit=meeting.beds, fits=(fits := needed <= meeting.beds))
    if not fits.any():
        return beds
    highest, missed = np.flatnonzero(fits)[-1], counts.rate(MISSED).estimate
    return replace(beds, highest=float(counts.ratios[highest]), extra_missed=missed[highest] - missed)


def _applies_another_ratio(swept: Sweep) -> Array | None:
    """By the same standard of evidence as a fault in the risks."""
    if swept.applied is None or swept.a.count(EVENT)[0] < FEWEST_EVENTS_FOR_A_FIT:
        return None
    return allowing_for(swept.applied.ratio.map(np.log), len(Check)).excludes(np.log(swept.ratios))


def decide(analysis: Analysis, meeting: Meeting, b: Strategy | None = None) -> Decision:
    """Count every strategy at every position of the slider, and judge model A by the meeting's limits."""
    ratios = slider_ratios(meeting.ratio, meeting.admit_ratio or meeting.ratio, *meeting.views)
    swept, per_week = sweep(analysis, ratios, b), meeting.per_week or source_of(analysis).per_week
    in_zones = zones(analysis, meeting, ratios, per_week)
    beds, safety, both_hold_at, b_counts = (
        _beds(swept.a, in_zones, meeting, per_week),
        None,
        None,
        swept.of(Role.B),
    )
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
        applies_another_ratio=_applies_another_ratio(swept),
        b_against_a=standings(b_counts.net_benefit(over=OTHER)) if b_counts else None,
        against={
            each.label: _paired(each, swept.counts[each.label])
            for each in strategies(analysis)
            if each.label.role in (Role.RIVAL, Role.TODAY)
        },
        zones=in_zones,
        views=views_finding(swept, meeting.views),
        beds=beds,
        safety=safety,
        both_hold_at=both_hold_at,
    )
