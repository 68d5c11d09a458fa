"""How well a score ranks: AUC with DeLong's interval, and the ROC and precision-recall curves.

scikit-learn is imported where it is used, because the decision figures do not need it.
"""

import numpy as np
import pandas as pd
from scipy.special import expit, logit, ndtr

from riskcore.core.estimate import Array, Estimate, normal, standard_error, unknown
from riskcore.core.sample import Sample

CURVE_POINTS = 300


def _auc_and_influence(outcome: Array, score: Array) -> tuple[float, Array]:
    """DeLong's placement values, as each row's contribution to the error. Ties count half."""
    events, others = (rows[np.argsort(score[rows])] for rows in map(np.flatnonzero, (outcome, ~outcome)))
    ordered, wanted = score[others], score[events]
    first, last = np.searchsorted(ordered, wanted, "left"), np.searchsorted(ordered, wanted, "right")
    others_below = (first + last) / (2 * len(others))
    area = float(others_below.mean())
    if min(len(events), len(others)) < 2:
        return area, np.full(len(outcome), np.nan)
    events_below = np.bincount(np.r_[first, last], minlength=len(others) + 1)[:-1].cumsum() / (
        2 * len(events)
    )
    influence = np.empty(len(outcome))
    influence[events] = (others_below - area) / np.sqrt(len(events) * (len(events) - 1))
    influence[others] = (1 - area - events_below) / np.sqrt(len(others) * (len(others) - 1))
    return area, influence


def auc(sample: Sample) -> Estimate:
    """The chance that an event has the higher score. A score is never flipped."""
    if reason := sample.reason_not_estimable:
        return unknown(reason)
    area, influence = _auc_and_influence(sample.outcome, sample.risk)
    if np.isnan(error := standard_error(influence, sample.patient_ids)):
        return Estimate(area, np.nan, np.nan, "an interval needs two rows with each outcome")
    return normal(area, error).map(lambda part: float(np.clip(part, 0, 1)))


def logit_auc(sample: Sample) -> tuple[float, float]:
    """The AUC's log-odds and their variance, for pooling. NaN if either cannot be estimated."""
    if sample.reason_not_estimable:
        return np.nan, np.nan
    area, influence = _auc_and_influence(sample.outcome, sample.risk)
    if not 0 < area < 1:
        return np.nan, np.nan
    return logit(area), (standard_error(influence, sample.patient_ids) / (area * (1 - area))) ** 2


def auc_difference(sample: Sample, other_score: Array) -> tuple[Estimate, float]:
    """This sample's AUC less that of another score on the same rows, and the paired p-value."""
    if reason := sample.reason_not_estimable:
        return unknown(reason), np.nan
    area, influence = _auc_and_influence(sample.outcome, sample.risk)
    other_area, other_influence = _auc_and_influence(sample.outcome, other_score)
    gain, error = area - other_area, standard_error(influence - other_influence, sample.patient_ids)
    return normal(gain, error), float(2 * ndtr(-abs(gain) / error)) if error else float(gain == 0)


def average_precision(sample: Sample) -> Estimate:
    """With Boyd's logit interval, on the number of patients with an event."""
    from sklearn.metrics import average_precision_score

    if reason := sample.reason_not_estimable:
        return unknown(reason)
    value = float(average_precision_score(sample.outcome, sample.risk))
    if value >= 1:
        return Estimate(value, np.nan, np.nan, "the score separates the outcomes")
    return normal(logit(value), (sample.patients(sample.outcome) * value * (1 - value)) ** -0.5).map(expit)


def ranking_curves(sample: Sample) -> pd.DataFrame:
    """Evenly spaced points of the ROC and precision-recall curves: false_positive_rate, sensitivity, ppv."""
    from sklearn.metrics import roc_curve

    if sample.reason_not_estimable:
        return pd.DataFrame(columns=["false_positive_rate", "sensitivity", "ppv"], dtype=float)
    false, true, _ = roc_curve(sample.outcome, sample.risk, drop_intermediate=False)
    kept = np.unique(np.searchsorted(false + true, np.linspace(0, 2, CURVE_POINTS)).clip(max=len(true) - 1))
    false, true, rate = false[kept], true[kept], sample.outcome.mean()
    with np.errstate(invalid="ignore"):
        ppv = true * rate / (true * rate + false * (1 - rate))
    return pd.DataFrame({"false_positive_rate": false, "sensitivity": true, "ppv": ppv})
