"""Every strategy counted at every position of the slider."""

from dataclasses import dataclass

import numpy as np

from riskcore.analysis import Analysis, remembered
from riskcore.decision.curve import with_slider
from riskcore.decision.meeting import Meeting
from riskcore.decision.practice import practice_tally
from riskcore.decision.tally import Tally
from riskcore.estimate import Array
from riskcore.evidence import calibration
from riskcore.evidence.performance import calibration_line
from riskcore.present import formats

SCALES = ("rows", "thousand", "week")


@dataclass(frozen=True, eq=False)
class Sweep:
    """`b` has A as its other strategy, `practice` has what was done, and `corrected` has A recalibrated."""

    ratios: Array
    a: Tally
    b: Tally | None
    practice: Tally | None
    corrected: Tally | None


def positions(ratio: float) -> tuple[float, ...]:
    return tuple(with_slider(ratio).tolist())


@remembered
def sweep(analysis: Analysis, stops: tuple[float, ...], shift: float) -> Sweep:
    ratios, sample = np.array(stops), analysis.sample
    if shift:
        base = sweep(analysis, stops, 0.0)
        return Sweep(
            ratios,
            base.a,
            Tally(analysis.shifted(shift), ratios, sample.policy),
            base.practice,
            base.corrected,
        )
    # Only a model from elsewhere can be far off, so only its error is priced.
    imported = analysis.frozen or analysis.model.training is None
    fixed = calibration.corrected(sample, calibration_line(analysis)) if imported else None
    corrected = Tally(sample, ratios, fixed.policy) if fixed else None
    return Sweep(ratios, Tally(sample, ratios), None, practice_tally(analysis, ratios), corrected)


def volume(analysis: Analysis, meeting: Meeting) -> float | None:
    return meeting.per_week or analysis.per_week


@dataclass(frozen=True)
class Scale:
    """Counts as they are, per 1,000 or per week. `total` is what all the rows come to."""

    total: float | None = None
    words: str = ""

    @classmethod
    def named(cls, name: str, per_week: float | None) -> "Scale":
        if name == "week" and per_week:
            return cls(per_week, " a week")
        return cls(1000, " per 1,000") if name != "rows" else cls()

    def show(self, count: float, out_of: float) -> str:
        if self.total is None or np.isnan(count):
            return formats.count(count)
        value = count / out_of * self.total
        return formats.number(value, 0 if abs(value) >= 100 or not value else 1 if abs(value) >= 0.095 else 2)

    def counts(self, tally: Tally, counts: Array) -> list[str]:
        out_of = float(tally.sample.size)
        return [self.show(count, out_of) for count in counts.tolist()]
