"""Comparisons between groups of rows."""

import numpy as np
from scipy.special import chdtrc, xlogy
from scipy.stats import hypergeom

from riskcore.core.counts import ADMITTED, CAUGHT, EVENT, Counts
from riskcore.core.estimate import ALPHA, Array, Estimate, normal, standard_error, unknown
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


def _deviance(part: Sample) -> float:
    """The binomial deviance of observed against expected events, scaled for risks that are unequal."""
    n, observed, expected = len(part), part.events, part.risk.sum()
    if not (variance := part.risk @ (1 - part.risk)) or not 0 < expected < n:
        return 0.0 if np.isclose(observed, expected) else np.inf
    events, others = (
        xlogy(observed, observed / expected),
        xlogy(n - observed, (n - observed) / (n - expected)),
    )
    return float(2 * max(events + others, 0) * expected * (1 - expected / n) / variance)


def _design_effect(residuals: Array, patient_ids: Array | None) -> float:
    by_patient, by_row = standard_error(residuals, patient_ids), standard_error(residuals, None)
    return max(by_patient / max(by_row, 1e-12), 1) ** 2


def chi_squared_of_level(sample: Sample) -> float:
    """Whether there are as many events as expected, on one degree of freedom."""
    residuals = sample.outcome - sample.risk
    return _deviance(sample) / _design_effect(residuals - residuals.mean(), sample.patient_ids)


def chi_squared_against_rest(sample: Sample, in_group: Array, variance_of_expected: float) -> float:
    """Whether a group's level differs from the rest's, on one degree of freedom.

    The sample's own level must be right. `variance_of_expected` is what a fitted model's own
    uncertainty adds to the group's observed less expected events.
    """
    weight = sample.risk * (1 - sample.risk)
    if not weight.any() or not 0 < (share := weight @ in_group / weight.sum()) < 1 - 1e-12:
        return 0.0
    deviance = _deviance(sample.take(in_group)) + _deviance(sample.take(~in_group))
    dispersion = _design_effect((in_group - share) * (sample.outcome - sample.risk), sample.patient_ids)
    return deviance / (dispersion + variance_of_expected / (weight.sum() * share * (1 - share)))


def beyond_chance(chi_squared: float, looks: int) -> bool:
    """Whether it stands out, when `looks` such tests together may mislead 1 time in 20 (Bonferroni)."""
    return bool(chdtrc(1, chi_squared) * looks < ALPHA)


def p_values_of_fewer_caught(groups: Counts, everyone: Counts) -> Array:
    """For each line: Fisher's exact test that fewer of its events are caught than of the rest's, doubled."""
    caught, events = groups.fraction(ADMITTED, EVENT)
    all_caught, all_events = everyone.fraction(ADMITTED, EVENT)
    # Alike events of one patient count as fewer.
    shrink = np.maximum(groups.design_effect(CAUGHT, EVENT), everyone.design_effect(CAUGHT, EVENT))
    table = np.array(
        [caught, events - caught, all_caught - caught, all_events - events - all_caught + caught]
    )
    caught, missed, rest_caught, rest_missed = np.round(table / shrink)
    total = caught + missed + rest_caught + rest_missed
    return np.nan_to_num(2 * hypergeom.cdf(caught, total, caught + rest_caught, caught + missed), nan=1)
