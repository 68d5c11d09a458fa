"""Whether the risks are right: level, slope, scoring rules, bins and a smooth curve."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.special import expit, logit
from statsmodels.nonparametric.smoothers_lowess import lowess

from riskcore.core.counts import EVENT, Counts, count_at, threshold_at
from riskcore.core.estimate import Array, Estimate, columns, mean, normal, standard_error, unknown
from riskcore.core.logistic import SPLINE_KNOTS, Fit, fit_logistic, spline_basis
from riskcore.core.sample import Sample

FLAT = "the risks do not vary, or separate the outcomes"


def _with_log_odds(sample: Sample) -> tuple[Sample, Array]:
    """Risks of exactly 0 or 1 have no log-odds, and stay out of the fits."""
    sample = sample.take((sample.risk > 0) & (sample.risk < 1))
    return sample, logit(sample.risk)


def fit_level(sample: Sample) -> Fit | None:
    """Calibration-in-the-large: an intercept, with the log-odds as an offset. None if not estimable."""
    sample, log_odds = _with_log_odds(sample)
    if sample.reason_not_estimable:
        return None
    design = np.ones((len(sample), 1))
    return fit_logistic(sample.outcome, design, offset=log_odds, patient_ids=sample.patient_ids)


def levelled_by_risk(sample: Sample) -> Sample:
    """With every risk multiplied, but kept under 1, until the expected events equal the observed."""
    risk = sample.risk
    for _ in range(5):
        risk = np.minimum(risk * sample.events / max(risk.sum(), 1e-300), 0.99)
    return sample.with_risk(risk)


def levelled_by_odds(sample: Sample) -> Sample:
    """With every odds multiplied until the expected events equal the observed."""
    if fit := fit_level(replace(sample, patient_ids=None)):
        return sample.recalibrated(fit.coefficients[0])
    return sample.with_risk(np.full(len(sample), sample.outcome.mean()))


def fit_line(sample: Sample) -> Fit | None:
    """The intercept and slope of the outcome on the log-odds. None if not estimable."""
    sample, log_odds = _with_log_odds(sample)
    if sample.reason_not_estimable or np.ptp(log_odds) < 1e-9:
        return None
    return fit_logistic(sample.outcome, _design(log_odds), patient_ids=sample.patient_ids)


def _design(log_odds: Array, knots: tuple[float, ...] = ()) -> Array:
    curves = [spline_basis(log_odds, knots, index) for index in range(len(knots) - 2)]
    return np.array([np.ones(len(log_odds)), log_odds, *curves]).T


def observed_over_expected(counts: Counts, mean_risk: Array) -> Estimate:
    """The event rate over the mean risk, for each line of the counts."""
    if not mean_risk.any():
        return counts.rate(EVENT).times(np.nan)._replace(reason="no events are expected")
    return counts.rate(EVENT).times(1 / np.where(mean_risk > 0, mean_risk, np.nan))


def oe_ratio(sample: Sample) -> Estimate:
    """Observed over expected events in a whole sample."""
    return observed_over_expected(count_at(sample, 1), sample.risk.mean(keepdims=True)).at(0)


def after_a_shift(fit: Fit | None, shift: float) -> Fit | None:
    """The level or the line of the same risks with `shift` added to their log-odds, which needs no refit."""
    if fit is None or len(fit.coefficients) == 1:
        return fit and fit._replace(coefficients=fit.coefficients - shift)
    move = np.array([[1, -shift], [0, 1]])
    return fit._replace(coefficients=move @ fit.coefficients, covariance=move @ fit.covariance @ move.T)


def level_and_slope(sample: Sample, level: Fit | None, line: Fit | None) -> dict[str, Estimate]:
    """oe_ratio, calibration_in_the_large and, from the line, calibration_slope and calibration_intercept."""

    def coefficient(fit: Fit | None, at: int) -> Estimate:
        if fit is None:
            return unknown(sample.reason_not_estimable or FLAT)
        return normal(float(fit.coefficients[at]), float(np.sqrt(fit.covariance[at, at])))

    return {
        "oe_ratio": oe_ratio(sample),
        "calibration_in_the_large": coefficient(level, 0),
        "calibration_slope": coefficient(line, 1),
        "calibration_intercept": coefficient(line, 0),
    }


def ratio_applied(line: Fit | None, ratios: Array) -> Estimate:
    """The odds against an event among patients right at each ratio's threshold, by the calibration line."""
    if line is None:
        return Estimate(*np.full((3, len(ratios)), np.nan))
    return line.log_odds(_design(logit(threshold_at(ratios)))).subtracted_from(0).map(np.exp)


def scoring_rules(sample: Sample) -> dict[str, Estimate]:
    """brier, scaled_brier and log_loss."""
    squared_error = (sample.outcome - sample.risk) ** 2
    null_error = (sample.outcome - sample.outcome.mean()) ** 2
    scaled = unknown(sample.reason_not_estimable)
    if null_error.any():
        share = squared_error.mean() / null_error.mean()
        influence = (squared_error - share * null_error) / null_error.sum()
        scaled = normal(1 - share, standard_error(influence, sample.patient_ids))
    chance_given = np.where(sample.outcome, sample.risk, 1 - sample.risk)
    log_loss = unknown("a risk of 0 or 1 was wrong")
    if chance_given.all():
        log_loss = mean(-np.log(chance_given), sample.patient_ids)
    return {"brier": mean(squared_error, sample.patient_ids), "scaled_brier": scaled, "log_loss": log_loss}


class Smooth(NamedTuple):
    """A logistic spline of the outcome on the log-odds."""

    knots: tuple[float, ...]
    fit: Fit

    def event_rate(self, risk: Array) -> Estimate:
        return self.fit.log_odds(_design(logit(risk), self.knots)).map(expit)


def fit_smooth(sample: Sample) -> Smooth | None:
    sample, log_odds = _with_log_odds(sample)
    if sample.reason_not_estimable or np.ptp(log_odds) == 0:
        return None
    knots = tuple(np.unique(np.quantile(log_odds, SPLINE_KNOTS if sample.events >= 50 else [0.1, 0.5, 0.9])))
    fit = fit_logistic(sample.outcome, _design(log_odds, knots), patient_ids=sample.patient_ids)
    return Smooth(knots, fit) if fit else None


def smooth_curve(sample: Sample, smooth: Smooth | None) -> pd.DataFrame:
    """Over the middle 99% of the risks: predicted, and observed with its interval. Empty with no curve."""
    risk, observed = np.empty(0), Estimate(*np.empty((3, 0)))
    if smooth:
        low, high = logit(np.quantile(_with_log_odds(sample)[0].risk, [0.005, 0.995]))
        risk = expit(np.linspace(low, high, 120))
        observed = smooth.event_rate(risk)
    return pd.DataFrame({"predicted": risk, **columns(observed=observed)})


def _lowess_gaps(sample: Sample) -> Array:
    with np.errstate(all="ignore"):
        risk, line = lowess(sample.outcome, sample.risk, frac=2 / 3, it=0, delta=0.01 * np.ptp(sample.risk)).T
    # A tie that fills the whole window leaves lowess no width, and it answers with one row's outcome.
    middle = risk[len(risk) // 2]
    if (tied := sample.risk == middle).sum() >= 2 * len(sample) // 3:
        line = np.where(risk == middle, sample.outcome[tied].mean(), line)
    return np.abs(risk - line).clip(max=1)


def calibration_errors(sample: Sample) -> dict[str, Estimate]:
    """eavg, e90 and emax as rms::val.prob gives them. Noise alone raises them, so no interval would cover."""
    if sample.reason_not_estimable or np.ptp(sample.risk) == 0:
        return dict.fromkeys(("eavg", "e90", "emax"), unknown(sample.reason_not_estimable or FLAT))
    gaps = _lowess_gaps(sample)
    errors = {"eavg": gaps.mean(), "e90": np.quantile(gaps, 0.9), "emax": gaps.max()}
    return {name: Estimate(float(error), np.nan, np.nan) for name, error in errors.items()}


def risk_bins(risk: Array, number: int) -> list[Array]:
    """The rows of each of at most `number` bins of equal count, by rising risk. Tied risks share a bin."""
    edges = np.unique(np.quantile(risk, np.arange(1, number) / number, method="inverted_cdf"))
    position = np.searchsorted(edges, risk)
    return [position == at for at in np.flatnonzero(np.bincount(position))]


def risk_histogram(sample: Sample, top: float) -> pd.DataFrame:
    """In 50 equal steps up to `top`: the middle risk, and the shares of the events and of the others."""
    edges = np.linspace(0, top, 51)
    shares = {
        name: np.histogram(sample.risk[rows], 50, (0, top))[0] / max(rows.sum(), 1)
        for name, rows in [("events", sample.outcome), ("others", ~sample.outcome)]
    }
    return pd.DataFrame({"risk": (edges[1:] + edges[:-1]) / 2, **shares})
