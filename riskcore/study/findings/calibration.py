"""When it says 2%, is it 2%?"""

from dataclasses import dataclass
from enum import StrEnum

import numpy as np

from riskcore.core.counts import Counts, threshold_at
from riskcore.core.estimate import Estimate
from riskcore.study.calibration import smooth
from riskcore.study.memo import remembered
from riskcore.study.performance import headline
from riskcore.study.strategies import Strategy
from riskcore.study.sweep import counts_of


class Risks(StrEnum):
    RIGHT = "right"
    OFF = "off"
    CANNOT_TELL = "cannot tell"


class Fault(StrEnum):
    TOO_LOW = "too low overall"
    TOO_HIGH = "too high overall"
    TOO_CAUTIOUS = "too cautious"
    TOO_EXTREME = "too extreme"


@dataclass(frozen=True)
class CalibrationFinding:
    """`at_threshold` is the event rate among those given the threshold as their risk, if any are near it.

    certain_risks: rows with a risk of exactly 0 or 1, which count everywhere but in the fits.
    """

    verdict: Risks
    faults: list[Fault]
    mean_risk: float
    counts: Counts
    threshold: float
    at_threshold: Estimate | None
    certain_risks: int


@remembered
def calibration_finding(strategy: Strategy, ratio: float) -> CalibrationFinding:
    sample, threshold, measures = strategy.sample, threshold_at(ratio), headline(strategy)
    level, slope, faults = measures["oe_ratio"], measures["calibration_slope"], []
    if level.excludes(1):
        faults.append(Fault.TOO_LOW if level.estimate > 1 else Fault.TOO_HIGH)
    if slope.excludes(1):
        faults.append(Fault.TOO_CAUTIOUS if slope.estimate > 1 else Fault.TOO_EXTREME)
    verdict = Risks.OFF if faults else Risks.RIGHT
    if np.isnan(level.estimate) or not sample.events:
        verdict = Risks.CANNOT_TELL
    at_threshold = None
    if (curve := smooth(strategy)) and sample.risk.min() <= threshold <= sample.risk.max():
        at_threshold = curve.event_rate(np.array([threshold])).at(0)
    return CalibrationFinding(
        verdict=verdict,
        faults=faults,
        mean_risk=float(sample.risk.mean()),
        counts=counts_of(strategy, ratio),
        threshold=threshold,
        at_threshold=at_threshold,
        certain_risks=int(np.isin(sample.risk, [0, 1]).sum()),
    )
