"""When it says 2%, is it 2%?"""

from dataclasses import dataclass
from enum import Enum, StrEnum, auto
from typing import NamedTuple

import numpy as np
from scipy.special import logit

from riskcore.core.counts import EVENT, Counts, threshold_at
from riskcore.core.estimate import Estimate
from riskcore.core.groups import beyond_chance, chi_squared_of_level
from riskcore.study.calibration import Point, at_threshold
from riskcore.study.memo import remembered
from riskcore.study.performance import headline
from riskcore.study.strategies import Strategy
from riskcore.study.sweep import counts_of

FEWEST_EVENTS_TO_BE_RIGHT = 30
FEWEST_EVENTS_FOR_A_FIT = 10  # below it, the intervals of a slope or a curve do not hold


class Risks(StrEnum):
    RIGHT = "right"
    OFF = "off"
    CANNOT_TELL = "cannot tell"


class Check(Enum):
    LEVEL = auto()
    SLOPE = auto()
    AT_THRESHOLD = auto()


class Gap(NamedTuple):
    """A figure whose own interval excludes its ideal. It is a fault if it also stands out among the three."""

    above_ideal: bool
    is_fault: bool


@dataclass(frozen=True)
class CalibrationFinding:
    """`slope` and `at_threshold` are None where they cannot be judged.

    certain_risks: rows with a risk of exactly 0 or 1, which count everywhere but in the fits.
    """

    verdict: Risks
    gaps: dict[Check, Gap]
    mean_risk: float
    counts: Counts
    threshold: float
    slope: Estimate | None
    at_threshold: Point | None
    certain_risks: int
    is_of_a_rule: bool = False


def _wald(value: Estimate, ideal: float) -> float:
    return float(((value.estimate - ideal) / value.error) ** 2)


def _chi_squared_at(strategy: Strategy, point: Point) -> float:
    if not point.is_counted:
        return _wald(point.observed.map(logit), logit(point.risk))
    return chi_squared_of_level(strategy.sample.take(strategy.sample.risk == point.risk))


@remembered
def calibration_finding(strategy: Strategy, ratio: float) -> CalibrationFinding:
    sample, measures, counts = strategy.sample, headline(strategy), counts_of(strategy, ratio)
    fewest, mean_risk = min(sample.events, len(sample) - sample.events), float(sample.risk.mean())
    if strategy.label.is_fixed:
        return CalibrationFinding(
            Risks.CANNOT_TELL, {}, mean_risk, counts, threshold_at(ratio), None, None, 0, True
        )
    tests = {Check.LEVEL: (counts.rate(EVENT).at(0), mean_risk, chi_squared_of_level(sample))}
    slope = point = None
    if fewest >= FEWEST_EVENTS_FOR_A_FIT:
        if np.isfinite(measures["calibration_slope"].estimate):
            slope = measures["calibration_slope"]
            tests[Check.SLOPE] = (slope, 1, _wald(slope, 1))
        if point := at_threshold(strategy, ratio):
            tests[Check.AT_THRESHOLD] = (point.observed, point.risk, _chi_squared_at(strategy, point))
    gaps = {
        check: Gap(bool(value.estimate > ideal), beyond_chance(chi_squared, len(Check)))
        for check, (value, ideal, chi_squared) in tests.items()
        if value.excludes(ideal)
    }
    verdict = Risks.RIGHT if fewest >= FEWEST_EVENTS_TO_BE_RIGHT else Risks.CANNOT_TELL
    return CalibrationFinding(
        verdict=Risks.OFF if any(gap.is_fault for gap in gaps.values()) else verdict,
        gaps=gaps,
        mean_risk=mean_risk,
        counts=counts,
        threshold=threshold_at(ratio),
        slope=slope,
        at_threshold=point,
        certain_risks=int(np.isin(sample.risk, [0, 1]).sum()),
    )
