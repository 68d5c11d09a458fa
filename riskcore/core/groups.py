"""Comparisons between groups of rows."""

import numpy as np
from scipy.sparse import csr_array
from scipy.special import chdtrc, xlogy
from scipy.stats import hypergeom

from riskcore.core.counts import ADMITTED, CAUGHT, EVENT, Counts
from riskcore.core.estimate import (
    ALPHA,
    Array,
    Estimate,
    least_design_effect,
    normal,
    standard_error,
    unknown,
)
from riskcore.core.sample import Sample, returning_rows

NO_SPREAD = "too few values, or none that vary"


def standardised_difference(values: Array, in_first: Array, patient_ids: Array | None) -> Estimate:
    """The mean in the first group less that in the rest, over the root of the mean of the two variances."""
    if not (known := ~np.isnan(values)).all():
        values, in_first = values[known], in_first[known]
        patient_ids = None if patient_ids is None else patient_ids[known]
    rows, first = np.flatnonzero(in_first), values[in_first]
    sizes = len(first), len(values) - len(first)
    if min(sizes) < 2:
        return unknown(NO_SPREAD)
    means = first.mean(), (values.sum() - first.sum()) / sizes[1]
    sides = first - means[0], values - means[1]
    sides[1][rows] = 0  # so the rest need not be copied out
    squares = [side @ side for side in sides]
    variance = sum(square / (size - 1) for square, size in zip(squares, sizes, strict=True)) / 2
    if variance <= (1e-12 * max(map(abs, means))) ** 2:
        return unknown(NO_SPREAD)
    difference = (means[0] - means[1]) / np.sqrt(variance)
    of_first, influence = (
        (sign * side / np.sqrt(variance) - difference / (4 * variance) * (side**2 - square / size)) / size
        for sign, side, square, size in zip((1, -1), sides, squares, sizes, strict=True)
    )
    influence[rows] = of_first
    return normal(float(difference), standard_error(influence, patient_ids))


def _deviance(n: Array, observed: Array, expected: Array, variance: Array) -> Array:
    """The binomial deviance of observed against expected events, scaled for risks that are unequal."""
    with np.errstate(all="ignore"):
        gap = xlogy(observed, observed / expected) + xlogy(n - observed, (n - observed) / (n - expected))
        deviance = 2 * np.maximum(gap, 0) * expected * (1 - expected / n) / variance
    is_usual = (variance > 1e-12) & (expected > 0) & (expected < n)
    return np.where(is_usual, deviance, np.where(np.isclose(observed, expected), 0, np.inf))


def _terms(sample: Sample) -> Array:
    """For each row, what `_deviance` needs the sums of."""
    return np.column_stack(
        [np.ones(len(sample)), sample.outcome, sample.risk, sample.risk * (1 - sample.risk)]
    )


def chi_squared_of_level(sample: Sample) -> float:
    """Whether there are as many events as expected, on one degree of freedom."""
    residuals = sample.outcome - sample.risk
    by_patient, by_row = (
        standard_error(residuals - residuals.mean(), ids) for ids in (sample.patient_ids, None)
    )
    return float(_deviance(*_terms(sample).sum(axis=0)) / max(by_patient / max(by_row, 1e-12), 1) ** 2)


def membership(masks: list[Array]) -> csr_array:
    """A line for each group and a column for each row, so that one product sums every group."""
    rows = [np.flatnonzero(mask) for mask in masks]
    starts = np.cumsum([0, *map(len, rows)])
    return csr_array((np.ones(starts[-1]), np.concatenate(rows), starts), shape=(len(masks), len(masks[0])))


def _dispersion(sample: Sample, masks: list[Array], share: Array, by_row: Array) -> Array:
    """How many times more each group's contrast varies with the patient as the unit."""
    if sample.patient_ids is None:
        return np.ones(len(masks))
    rows, patients = returning_rows(sample.patient_ids)
    residuals = (sample.outcome - sample.risk)[rows]
    contrasts = ((mask[rows] - own) * residuals for mask, own in zip(masks, share, strict=True))
    within = np.array([np.square(np.bincount(patients, each)).sum() - each @ each for each in contrasts])
    return np.maximum(1 + within / np.maximum(by_row, 1e-24), max(least_design_effect(sample.patient_ids), 1))


def chi_squared_against_rest(
    sample: Sample, masks: list[Array], members: csr_array, variance_of_expected: Array
) -> Array:
    """For each group: whether its level differs from the rest's, on one degree of freedom.

    The sample's own level must be right. `variance_of_expected` is what a fitted model's own
    uncertainty adds to each group's observed less expected events.
    """
    terms = np.column_stack([_terms(sample), (sample.outcome - sample.risk) ** 2])
    inside = (members @ terms).T
    (*own, squares), (*rest, other_squares) = inside, terms.sum(axis=0)[:, None] - inside
    with np.errstate(all="ignore"):
        weight = own[-1] + rest[-1]
        share = np.nan_to_num(own[-1] / weight)
        dispersion = _dispersion(sample, masks, share, (1 - share) ** 2 * squares + share**2 * other_squares)
        dispersion = dispersion + variance_of_expected / (weight * share * (1 - share))
        return np.where(
            (share > 0) & (share < 1 - 1e-12), (_deviance(*own) + _deviance(*rest)) / dispersion, 0
        )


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
