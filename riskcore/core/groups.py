"""Comparisons between groups of rows."""

import numpy as np
from scipy.special import ndtr, xlogy

from riskcore.core.estimate import Array, Estimate, normal, standard_error, unknown
from riskcore.core.sample import Sample


def standardised_difference(values: Array, in_first: Array, patient_ids: Array | None) -> Estimate:
    """The mean in the first group less that in the rest, over the root of the mean of the two variances."""
    if not (known := ~np.isnan(values)).all():
        values, in_first = values[known], in_first[known]
        patient_ids = None if patient_ids is None else patient_ids[known]
    first, rest = values[in_first], values[~in_first]
    if min(len(first), len(rest)) < 2 or not (variance := (first.var(ddof=1) + rest.var(ddof=1)) / 2):
        return unknown("too few values, or none that vary")
    difference, influence = (first.mean() - rest.mean()) / np.sqrt(variance), np.empty(len(values))
    for rows, part, sign in [(in_first, first, 1), (~in_first, rest, -1)]:
        centred = (part - part.mean()) / np.sqrt(variance)
        influence[rows] = (sign * centred - difference / 4 * (centred**2 - centred.var())) / len(part)
    return normal(float(difference), standard_error(influence, patient_ids))


def p_value_of_level(group: Sample, variance_of_expected: float) -> float:
    """Observed against expected events, by the binomial deviance, which holds for small counts."""
    n, observed, expected = len(group), group.events, group.risk.sum()
    if not 0 < expected < n:
        return float(observed == expected)
    residuals = group.outcome - group.risk
    residuals = residuals - residuals.mean()
    by_patient, by_row = standard_error(residuals, group.patient_ids), standard_error(residuals, None)
    variance = max(by_patient / max(by_row, 1e-12), 1) ** 2 * (group.risk @ (1 - group.risk))
    dispersion = (variance + variance_of_expected) / (expected * (1 - expected / n))
    deviance = 2 * (
        xlogy(observed, observed / expected) + xlogy(n - observed, (n - observed) / (n - expected))
    )
    return float(2 * ndtr(-np.sqrt(max(deviance, 0) / max(dispersion, 1e-12))))
