"""Whether the risks are right: level, slope, bins and a smooth curve."""

from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy.special import expit, logit
from statsmodels.nonparametric.smoothers_lowess import lowess

from riskcore.decision.tally import event_rate, threshold_at
from riskcore.estimate import HIDDEN, Array, Estimate, mean, normal, standard_error, unknown
from riskcore.evidence.discrimination import why_not
from riskcore.model.logistic import Fit, logistic
from riskcore.model.model import spline_basis
from riskcore.model.recalibrate import calibration_fit
from riskcore.sample import Sample
from riskcore.tidy import columns

FLAT = "the risks do not vary, or separate the outcomes"


def fit_line(sample: Sample, *, slope: bool = True) -> Fit | None:
    if why_not(sample):
        return None
    return calibration_fit(sample.outcome, logit(sample.risk), slope=slope, patient=sample.patient)


def _coefficient(sample: Sample, fit: Fit | None, position: int) -> Estimate:
    if fit is None:
        return unknown(why_not(sample) or FLAT)
    error = float(np.sqrt(fit.covariance[position, position]))
    return normal(float(fit.coefficients[position]), error).coarse(sample.rounded)


def observed_over_expected(sample: Sample, rate: Estimate | None = None) -> Estimate:
    """`rate` is the sample's event rate, where the caller has already counted it."""
    if not sample.risk.any():
        return unknown("no events are expected")
    return unknown(HIDDEN) if sample.hidden else (rate or event_rate(sample)).times(1 / sample.risk.mean())


def shifted_fit(fit: Fit | None, shift: float) -> Fit | None:
    """The fit that risks `shift` higher in log-odds would give, which needs no second pass over the rows."""
    if fit is None:
        return None
    if len(fit.coefficients) == 1:
        return fit._replace(coefficients=fit.coefficients - shift)
    move = np.array([[1, -shift], [0, 1]])
    return fit._replace(coefficients=move @ fit.coefficients, covariance=move @ fit.covariance @ move.T)


def level_and_slope(sample: Sample, fits: list[Fit | None] | None = None) -> dict[str, Estimate]:
    """`fits` are the level and the line, where the caller already has them."""
    level, line = fits or (fit_line(sample, slope=False), fit_line(sample))
    return {
        "oe_ratio": observed_over_expected(sample),
        "calibration_in_the_large": _coefficient(sample, level, 0),
        "calibration_slope": _coefficient(sample, line, 1),
        "calibration_intercept": _coefficient(sample, line, 0),
    }


def scoring_rules(sample: Sample) -> dict[str, Estimate]:
    if sample.hidden:
        return dict.fromkeys(["brier", "scaled_brier", "log_loss"], unknown(HIDDEN))
    squared, null = (sample.outcome - sample.risk) ** 2, (sample.outcome - sample.outcome.mean()) ** 2
    scaled = unknown(why_not(sample))
    if null.any():
        share = squared.mean() / null.mean()
        scaled = normal(1 - share, standard_error((squared - share * null) / null.sum(), sample.patient))
    given = np.where(sample.outcome, sample.risk, 1 - sample.risk)
    loss = mean(-np.log(given), sample.patient) if given.all() else unknown("a risk of 0 or 1 was wrong")
    found = {"brier": mean(squared, sample.patient), "scaled_brier": scaled, "log_loss": loss}
    return {name: value.coarse(sample.rounded) for name, value in found.items()}


def _along(fit: Fit, design: Array) -> Estimate:
    """The fitted log-odds at each row of a design."""
    variance = np.einsum("ij,jk,ik->i", design, fit.covariance, design)
    return normal(design @ fit.coefficients, np.sqrt(np.maximum(variance, 0)))


class Smooth(NamedTuple):
    """A logistic spline of the outcome on the log-odds."""

    knots: tuple[float, ...]
    fit: Fit

    def log_odds(self, risk: Array) -> Estimate:
        return _along(self.fit, _spline_design(logit(risk), self.knots))


def _spline_design(x: Array, knots: tuple[float, ...]) -> Array:
    return np.array([np.ones(len(x)), x, *(spline_basis(x, knots, i) for i in range(len(knots) - 2))]).T


def _uncertain(sample: Sample) -> Sample:
    return sample.take((sample.risk > 0) & (sample.risk < 1))


def smooth(sample: Sample) -> Smooth | None:
    sample = _uncertain(sample)
    if why_not(sample) or np.ptp(sample.risk) == 0:
        return None
    x = logit(sample.risk)
    quantiles = [0.05, 0.35, 0.65, 0.95] if sample.outcome.sum() >= 50 else [0.1, 0.5, 0.9]
    knots = tuple(np.unique(np.quantile(x, quantiles)))
    fit = logistic(sample.outcome, _spline_design(x, knots), patient=sample.patient)
    return Smooth(knots, fit) if fit.converged else None


def smooth_curve(sample: Sample) -> pd.DataFrame:
    risk, observed = np.empty(0), Estimate(*np.empty((3, 0)))
    if curve := smooth(sample):
        low, high = logit(np.quantile(_uncertain(sample).risk, [0.005, 0.995]))
        risk = expit(np.linspace(low, high, 120))
        observed = curve.log_odds(risk).map(expit)
    return pd.DataFrame({"predicted": risk, **columns(observed=observed)})


def _smoothing_noise(sample: Sample) -> Array:
    """Draws of how far the smooth curve may lie from the truth, at evenly spaced quantiles of risk."""
    if not (curve := smooth(sample)):
        return np.full((1, 1), np.nan)
    fit, risks = curve.fit, np.quantile(_uncertain(sample).risk, np.linspace(0, 1, 200))
    design = _spline_design(logit(risks), curve.knots)
    draws = np.random.RandomState(0).multivariate_normal(fit.coefficients, fit.covariance, 500, "ignore")
    return np.abs(expit(draws @ design.T) - expit(design @ fit.coefficients))


def _lowess_gaps(sample: Sample) -> Array:
    with np.errstate(all="ignore"):
        risk, line = lowess(sample.outcome, sample.risk, frac=2 / 3, it=0, delta=0.01 * np.ptp(sample.risk)).T
    # A tie that fills the whole window leaves lowess no width, and it answers with one row's outcome.
    middle = risk[len(risk) // 2]
    if (tied := sample.risk == middle).sum() >= 2 * len(sample) // 3:
        line = np.where(risk == middle, sample.outcome[tied].mean(), line)
    return np.abs(risk - line).clip(max=1)


def calibration_errors(sample: Sample) -> dict[str, Estimate]:
    """Eavg, E90 and Emax as rms::val.prob gives them, give or take the smooth curve's own error."""
    summaries: dict[str, Callable[..., Any]] = {
        "eavg": np.mean,
        "e90": partial(np.quantile, q=0.9),
        "emax": np.max,
    }
    if why_not(sample) or np.ptp(sample.risk) == 0:
        return dict.fromkeys(summaries, unknown(why_not(sample) or FLAT))
    gaps, noise, errors = _lowess_gaps(sample), _smoothing_noise(sample), {}
    for name, summary in summaries.items():
        value, margin = float(summary(gaps)), np.quantile(summary(noise, axis=1), 0.95)
        lower, upper = np.clip([value - margin, value + margin], 0, 1)
        errors[name] = Estimate(value, lower, upper).coarse(sample.rounded)
    return errors


def bins(sample: Sample, number: int = 10) -> pd.DataFrame:
    """Equal-count bins of risk. Tied risks share a bin."""
    edges = np.unique(np.quantile(sample.risk, np.arange(1, number) / number, method="inverted_cdf"))
    position = np.searchsorted(edges, sample.risk)
    parts = [sample.take(position == at) for at in np.flatnonzero(np.bincount(position))]
    return pd.DataFrame(
        {
            "n": part.size,
            "events": part.events,
            "predicted": part.risk.mean(),
            **columns(observed=event_rate(part)),
        }
        for part in parts
    )


def spread(sample: Sample, top: float) -> pd.DataFrame:
    """The share of the events, and of the rest, in 50 equal steps of risk up to `top`."""
    edges = np.linspace(0, top, 51)
    shares = {
        name: np.histogram(sample.risk[rows], 50, (0, top))[0] / max(rows.sum(), 1)
        for name, rows in [("events", sample.outcome), ("others", ~sample.outcome)]
    }
    return pd.DataFrame({"risk": (edges[1:] + edges[:-1]) / 2, **shares})


def ratio_applied(line: Fit | None, ratios: Array) -> Estimate:
    """The odds against an event among patients right at each threshold, by the calibration line."""
    if line is None:
        return Estimate(*np.full((3, len(ratios)), np.nan))
    at = np.array([np.ones(len(ratios)), logit(threshold_at(ratios))]).T
    return _along(line, -at).map(np.exp)


def corrected(sample: Sample, line: Fit | None) -> Sample | None:
    """The sample as it would be if its risks lay on its own calibration line."""
    if line is None or line.coefficients[1] <= 0:
        return None
    return sample.scored(expit(line.coefficients[0] + line.coefficients[1] * logit(sample.risk)))
