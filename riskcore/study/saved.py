"""Estimates into a saved file, and out of it again."""

import numpy as np

from riskcore.core.estimate import Estimate
from riskcore.spec.interval import Interval


def as_interval(value: Estimate) -> Interval:
    estimate, lower, upper = (float(part) if np.isfinite(part) else None for part in value[:3])
    return Interval(estimate=estimate, lower=lower, upper=upper)


def as_estimate(saved: Interval | None) -> Estimate:
    parts = [saved.estimate, saved.lower, saved.upper] if saved else [None] * 3
    return Estimate(*np.array(parts, float))
