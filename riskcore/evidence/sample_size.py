"""Whether there are enough rows to fit and to validate, after Riley and colleagues. These never block."""

import numpy as np
import pandas as pd
from scipy.special import expit, logit, xlogy

from riskcore.analysis import Analysis, remembered
from riskcore.estimate import Array

SE_FOR_WIDTH = 0.2 / (2 * 1.96)


def rows_to_fit(r_squared: float, parameters: int, rate: float) -> list[float]:
    """For shrinkage of 0.9, optimism of 0.05 and the overall risk to within 0.05.

    >>> rows_to_fit(0.288, 24, 0.174)
    [623.0, 662.0, 221.0]
    """
    best = 1 - (rate**rate * (1 - rate) ** (1 - rate)) ** 2
    needed = [np.nan, np.nan]
    if 0 < r_squared < 0.9:
        needed = [
            parameters / ((s - 1) * np.log(1 - r_squared / s))
            for s in (0.9, r_squared / (r_squared + 0.05 * best))
        ]
    return np.ceil([*needed, (1.96 / 0.05) ** 2 * rate * (1 - rate)]).tolist()


def rows_for_level(rate: float) -> float:
    return float(np.ceil((1 - rate) / (rate * SE_FOR_WIDTH**2))) if 0 < rate < 1 else np.nan


def rows_for_slope(log_odds: Array) -> float:
    log_odds = log_odds[np.isfinite(log_odds)]
    if not len(log_odds) or np.ptp(log_odds) < 1e-9:
        return np.nan
    weight = expit(log_odds) * expit(-log_odds)
    i00, i01, i11 = (np.mean(weight * log_odds**power) for power in range(3))
    return float(np.ceil(i00 / (SE_FOR_WIDTH**2 * (i00 * i11 - i01**2))))


@remembered
def sample_size(analysis: Analysis) -> pd.DataFrame:
    sample, training, rows = analysis.sample, analysis.model.training, []
    if training:
        n, rate, terms = training.rows, training.events / training.rows, len(analysis.model.terms)
        gain = 2 * (training.log_likelihood - n * (xlogy(rate, rate) + xlogy(1 - rate, 1 - rate)))
        adjusted = (1 - terms / gain) * (1 - np.exp(-gain / n)) if gain > terms else 0.0
        goals = ["Overfitting under 10%", "Optimism in R² under 0.05", "Overall risk to within 5 points"]
        rows += [
            ("fit", goal, needed, n)
            for goal, needed in zip(goals, rows_to_fit(adjusted, terms, rate), strict=True)
        ]
    rows += [
        (
            "validate",
            "Observed/expected interval 0.2 wide",
            rows_for_level(sample.events / sample.size),
            len(sample),
        ),
        ("validate", "Slope interval 0.2 wide", rows_for_slope(logit(sample.risk)), len(sample)),
    ]
    return pd.DataFrame(rows, columns=["purpose", "goal", "needed", "available"])
