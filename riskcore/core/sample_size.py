"""The rows needed to fit a model and to validate it, after Riley and colleagues."""

import numpy as np
from scipy.special import expit, xlogy

from riskcore.core.estimate import Array

GOAL_WIDTH = 0.2
ERROR_FOR_GOAL = GOAL_WIDTH / (2 * 1.96)


def adjusted_r_squared(log_likelihood: float, rows: int, events: int, parameters: int) -> float:
    """Cox and Snell's R² of a fit, shrunk for its optimism."""
    rate = events / rows
    chi_squared = 2 * (log_likelihood - rows * (xlogy(rate, rate) + xlogy(1 - rate, 1 - rate)))
    if chi_squared <= parameters:
        return 0.0
    return float((1 - parameters / chi_squared) * (1 - np.exp(-chi_squared / rows)))


def rows_to_fit(r_squared: float, parameters: int, rate: float) -> list[float]:
    """For shrinkage of 0.9, for optimism of 0.05, and for the overall risk to within 0.05.

    >>> rows_to_fit(0.288, 24, 0.174)
    [623.0, 662.0, 221.0]
    """
    highest_r_squared = 1 - (rate**rate * (1 - rate) ** (1 - rate)) ** 2
    needed = [np.nan, np.nan]
    if 0 < r_squared < 0.9:
        needed = [
            parameters / ((shrinkage - 1) * np.log(1 - r_squared / shrinkage))
            for shrinkage in (0.9, r_squared / (r_squared + 0.05 * highest_r_squared))
        ]
    return np.ceil([*needed, (1.96 / 0.05) ** 2 * rate * (1 - rate)]).tolist()


def rows_for_level(rate: float) -> float:
    """For an interval 0.2 wide on observed/expected."""
    return float(np.ceil((1 - rate) / (rate * ERROR_FOR_GOAL**2))) if 0 < rate < 1 else np.nan


def rows_for_slope(log_odds: Array) -> float:
    """For an interval 0.2 wide on the calibration slope."""
    log_odds = log_odds[np.isfinite(log_odds)]
    if not len(log_odds) or np.ptp(log_odds) < 1e-9:
        return np.nan
    weight = expit(log_odds) * expit(-log_odds)
    i00, i01, i11 = weight.mean(), (weight * log_odds).mean(), (weight * log_odds**2).mean()
    return float(np.ceil(i00 / (ERROR_FOR_GOAL**2 * (i00 * i11 - i01**2))))
