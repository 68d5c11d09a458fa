"""Home, observe, admit: two ratios, and the three zones that their thresholds make."""

from dataclasses import dataclass

import numpy as np

from riskcore.core.counts import ADMITTED, EVENT, OTHER, Counts, count_at, threshold_at
from riskcore.core.decision import beds_occupied
from riskcore.core.estimate import Array
from riskcore.extract.cohort import as_numbers
from riskcore.extract.practice import OBSERVED
from riskcore.spec.meeting import Meeting
from riskcore.spec.problems import InputError
from riskcore.study.analysis import Analysis
from riskcore.study.memo import remembered
from riskcore.study.predict import sample_of
from riskcore.study.strategies import Strategy, model_a

# In these counts, ADMITTED is everyone who is not sent home, and OTHER is those who are admitted.
ZONES = {"home": ~ADMITTED & ~OTHER, "observe": ADMITTED & ~OTHER, "admit": OTHER}


@dataclass(frozen=True)
class Zones:
    """Only one handle moves at a time, so two rows of counts serve: `by_ratio` has a line for each place
    of the cost ratio, and `by_admit_ratio` for each place of the other, which stands at `position`.

    today: one line, if today's practice has three zones too. stay_days: of the zones whose stay is known.
    """

    by_ratio: Counts
    by_admit_ratio: Counts
    position: int
    today: Counts | None
    per_week: float | None
    stay_days: dict[str, float]

    def beds(self, counts: Counts, zone: str) -> Array:
        """NaN without the volume, or that zone's length of stay."""
        share = counts.rate(ZONES[zone]).estimate
        return beds_occupied(share, self.per_week or np.nan, self.stay_days.get(zone, np.nan))

    def beds_keeping(self, options: Counts, at: int) -> Array:
        """For other cost ratios, with the second where it is. NaN where nobody would be left to observe."""
        observed = options.rate(ADMITTED).estimate - self.by_ratio.rate(ZONES["admit"]).estimate[at]
        in_beds = beds_occupied(observed, self.per_week or np.nan, self.stay_days.get("observe", np.nan))
        return np.where(observed > 0, in_beds + self.beds(self.by_ratio, "admit")[at], np.nan)

    def all_beds(self, counts: Counts) -> Array:
        return self.beds(counts, "observe") + self.beds(counts, "admit")


@remembered
def _beside(strategy: Strategy, ratios: tuple[float, ...], fixed_ratio: float) -> Counts:
    reaches = strategy.sample.effective_risk >= threshold_at(fixed_ratio)
    return count_at(strategy.sample, ratios, reaches.astype(float))


@remembered
def _today(analysis: Analysis) -> Counts | None:
    plan = analysis.plan
    if plan.practice is None or not plan.column(plan.practice).observed:
        return None
    rows = analysis.judged.dropna(subset=plan.practice)
    done = as_numbers(rows[plan.practice])
    return (
        count_at(sample_of(rows, plan, np.ceil(done)), 1, (done > OBSERVED).astype(float))
        if len(rows)
        else None
    )


def why_no_zones(analysis: Analysis) -> str:
    if analysis.model.is_rule:
        return "A fixed rule has no thresholds, so it cannot have a zone to observe."
    if analysis.traces:
        return "A score that repeats either alerts or does not, so it has no zone to observe."
    return ""


def _check(analysis: Analysis) -> None:
    if reason := why_no_zones(analysis):
        raise InputError(f"{reason} Remove the second ratio.")


def zones(
    analysis: Analysis, meeting: Meeting, ratios: tuple[float, ...], per_week: float | None
) -> Zones | None:
    """None unless the meeting has a second ratio. Both of its ratios must be among `ratios`."""
    if meeting.admit_ratio is None:
        return None
    _check(analysis)
    a, stays = model_a(analysis), {"observe": meeting.observed_stay_days, "admit": meeting.stay_days}
    return Zones(
        by_ratio=_beside(a, ratios, meeting.admit_ratio),
        by_admit_ratio=_beside(a, ratios, meeting.ratio).swapped(),
        position=ratios.index(meeting.admit_ratio),
        today=_today(analysis),
        per_week=per_week,
        stay_days={zone: days for zone, days in stays.items() if days},
    )


def zone_counts(analysis: Analysis, ratio: float, admit_ratio: float) -> dict[str, dict[str, int]]:
    """For home, observe and admit: n and events."""
    meeting = Meeting.checked({"ratio": ratio, "admit_ratio": admit_ratio})
    found = zones(analysis, meeting, (admit_ratio, ratio), None)
    return {
        zone: {
            "n": int(found.by_ratio.count(cells)[1]),
            "events": int(found.by_ratio.count(cells & EVENT)[1]),
        }
        for zone, cells in ZONES.items()
        if found
    }
