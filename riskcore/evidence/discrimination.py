"""How well a score ranks: AUC with DeLong's interval, and the ROC and precision-recall curves."""

import numpy as np
import pandas as pd
from scipy.special import expit, logit, ndtr

from riskcore.estimate import HIDDEN, Array, Estimate, disclose, normal, standard_error, unknown
from riskcore.sample import Sample

CURVE_POINTS = 300


def why_not(sample: Sample) -> str:
    """The reason that nothing which needs both outcomes can be estimated, if there is one."""
    if sample.hidden:
        return HIDDEN
    if not sample.outcome.any():
        return "no events in this group"
    return "every row in this group is an event" if sample.outcome.all() else ""


def _placements(outcome: Array, score: Array) -> tuple[float, Array]:
    """The AUC and each row's influence on it; ties count half."""
    _, rank = np.unique(score, return_inverse=True)
    events = np.bincount(rank, outcome)
    others = np.bincount(rank) - events
    m, n = events.sum(), others.sum()
    beaten, beaten_by = (others.cumsum() - others / 2) / n, 1 - (events.cumsum() - events / 2) / m
    area = float(events @ beaten / m)
    if min(m, n) < 2:
        return area, np.full(len(outcome), np.nan)
    parts = (beaten - area) / np.sqrt(m * (m - 1)), (beaten_by - area) / np.sqrt(n * (n - 1))
    return area, np.where(outcome, parts[0][rank], parts[1][rank])


def auc(sample: Sample) -> Estimate:
    """The chance that an event has the higher score. A score is never flipped."""
    if reason := why_not(sample):
        return unknown(reason)
    area, influence = _placements(sample.outcome, sample.risk)
    if np.isnan(error := standard_error(influence, sample.patient)):
        return Estimate(area, np.nan, np.nan, "an interval needs two rows with each outcome")
    return normal(area, error).map(lambda part: float(np.clip(part, 0, 1))).coarse(sample.rounded)


def auc_difference(sample: Sample, other: Array) -> tuple[Estimate, float]:
    """This sample's AUC less that of another score on the same rows, and the paired p-value."""
    if reason := why_not(sample):
        return unknown(reason), np.nan
    (first, one), (second, two) = (_placements(sample.outcome, score) for score in (sample.risk, other))
    error = standard_error(one - two, sample.patient)
    p_value = float(2 * ndtr(-abs(first - second) / error)) if error else float(first == second)
    return normal(first - second, error).coarse(sample.rounded), p_value


def average_precision(sample: Sample) -> Estimate:
    from sklearn.metrics import average_precision_score

    if reason := why_not(sample):
        return unknown(reason)
    value = float(average_precision_score(sample.outcome, sample.risk))
    if value >= 1:
        return Estimate(value, np.nan, np.nan, "the score separates the outcomes")
    patients = sample.events if sample.patient is None else len(np.unique(sample.patient[sample.outcome]))
    error = (disclose(patients, sample.rounded) * value * (1 - value)) ** -0.5
    return normal(logit(value), error).map(expit).coarse(sample.rounded)


def ranking_curves(sample: Sample) -> pd.DataFrame:
    """The ROC and precision-recall curves, thinned to evenly spaced points."""
    from sklearn.metrics import roc_curve

    if why_not(sample):
        return pd.DataFrame(columns=["false_positive_rate", "sensitivity", "ppv"], dtype=float)
    false, true, _ = roc_curve(sample.outcome, sample.risk, drop_intermediate=False)
    kept = np.unique(np.searchsorted(false + true, np.linspace(0, 2, CURVE_POINTS)).clip(max=len(true) - 1))
    false, true, rate = false[kept], true[kept], sample.outcome.mean()
    with np.errstate(invalid="ignore"):
        ppv = true * rate / (true * rate + false * (1 - rate))
    return pd.DataFrame({"false_positive_rate": false, "sensitivity": true, "ppv": ppv})
