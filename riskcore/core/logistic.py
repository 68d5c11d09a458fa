"""Logistic regression: statsmodels' maximum likelihood, or firthmodels' penalty, with errors by patient."""

import warnings
from typing import Any, NamedTuple

import numpy as np
from scipy.linalg import eigh
from scipy.special import expit, logit
from statsmodels.discrete.discrete_model import Logit

from riskcore.core.estimate import ALPHA, Array, Estimate, least_design_effect, normal, widened
from riskcore.core.sample import returning_rows

SPLINE_KNOTS = [0.05, 0.35, 0.65, 0.95]  # as quantiles
ROWS_FOR_A_START, ROWS_IN_A_BLOCK = 20_000, 8192
LAST_STEP = 1e-5  # Newton's error after a step is about the square of it


class Fit(NamedTuple):
    """The coefficients are in the order of the design's columns."""

    coefficients: Array
    covariance: Array
    log_likelihood: float
    iterations: int

    def log_odds(self, design: Array) -> Estimate:
        """The fitted log-odds at each row of a design, with Wald's interval."""
        variance = np.einsum("ij,jk,ik->i", design, self.covariance, design)
        return normal(design @ self.coefficients, np.sqrt(np.maximum(variance, 0)))


class _Logit(Logit):
    """Sums the Hessian over blocks of rows: half the arithmetic, and no second copy of the design."""

    def __init__(self, outcome: Array, design: Array, offset: Array | None = None) -> None:
        super().__init__(outcome.astype(float), design, offset=offset, check_rank=False, hasconst=True)

    def hessian(self, params: Array) -> Array:
        risk = self.predict(params)
        weight = np.sqrt(risk * (1 - risk))[:, None]
        blocks = (slice(start, start + ROWS_IN_A_BLOCK) for start in range(0, len(risk), ROWS_IN_A_BLOCK))
        weighted = (self.exog[rows] * weight[rows] for rows in blocks)
        return -np.sum([block.T @ block for block in weighted], axis=0)


def _from_afar(outcome: Array, design: Array, offset: Array | None) -> Array:
    """Where Newton's method starts: at the fit of a few of the rows if they are many, or else at the rate."""
    few = slice(None, None, len(outcome) // ROWS_FOR_A_START + 1)
    if offset is None and few.step > 4 and (rough := fit_logistic(outcome[few], design[few])):
        return rough.coefficients
    start = np.zeros(design.shape[1])
    expected = 0.5 if offset is None else expit(offset[few]).mean().clip(1e-12, 1 - 1e-12)
    start[0] = logit(outcome.mean()) - logit(expected)
    return start


def fit_logistic(
    outcome: Array,
    design: Array,
    *,
    offset: Array | None = None,
    patient_ids: Array | None = None,
    near: Array | None = None,
) -> Fit | None:
    """Maximum likelihood on a design whose first column is all 1. None if the outcomes are separated.

    Coefficients that are known to be `near` the answer save steps, and do not change it.
    """
    if outcome.all() or not outcome.any():
        return None
    model = _Logit(outcome, design, offset)
    start = _from_afar(outcome, design, offset) if near is None else near
    quiet = {"disp": False, "warn_convergence": False, "skip_hessian": True, "callback": lambda _: None}
    # Newton's method can overshoot from afar. If it does, it starts again from where BFGS gets to.
    for approach_first in (False, True):
        try:
            with np.errstate(all="ignore"):
                start = model.fit(start, "bfgs", 200, **quiet).params if approach_first else start
                result = model.fit(start, "newton", 25, ridge_factor=0, tol=LAST_STEP, **quiet)
                ending = result.mle_retvals
                if ending["converged"] and np.linalg.cond(ending["Hessian"]) < 1e14:
                    # It is for each row, and its sign differs between versions of statsmodels.
                    information = ending["Hessian"] * np.sign(ending["Hessian"][0, 0]) * len(outcome)
                    covariance = _covariance(model, result.params, information, patient_ids)
                    return Fit(
                        result.params, covariance, -ending["fopt"] * len(outcome), ending["iterations"]
                    )
        except np.linalg.LinAlgError:
            continue
    return None


def _firth(outcome: Array, design: Array) -> Any:
    from firthmodels import FirthLogisticRegression  # few analyses need it

    # The size of the step decides convergence: the gradient's rounding error grows with the rows.
    firth = FirthLogisticRegression(fit_intercept=False, max_iter=500, max_step=1.0, gtol=np.inf, xtol=1e-6)
    with warnings.catch_warnings(action="ignore"):
        return firth.fit(design, outcome)


def fit_firth(outcome: Array, design: Array, *, patient_ids: Array | None = None) -> Fit | None:
    """With Firth's penalty, which gives finite coefficients under separation. None if it fails."""
    if not (firth := _firth(outcome, design)).converged_:
        return None
    model = _Logit(outcome, design)
    with np.errstate(over="ignore"):
        information, log_likelihood = -model.hessian(firth.coef_), float(model.loglike(firth.coef_))
    covariance = _covariance(model, firth.coef_, information, patient_ids, penalised=True)
    return Fit(firth.coef_, covariance, log_likelihood, firth.n_iter_)


def firth_intervals(outcome: Array, design: Array, *, patient_ids: Array | None = None) -> Estimate:
    """Firth's coefficients with profile-likelihood limits, widened as re-attendances widen their errors."""
    firth, model = _firth(outcome, design), _Logit(outcome, design)
    with warnings.catch_warnings(action="ignore"):  # a limit that is not found is NaN
        lower, upper = firth.conf_int(ALPHA, "pl", max_iter=100).T
        information = -model.hessian(firth.coef_)
    by_patient, by_row = (
        np.diag(_covariance(model, firth.coef_, information, ids, penalised=True))
        for ids in (patient_ids, None)
    )
    return widened(Estimate(firth.coef_, lower, upper), np.sqrt(by_patient / by_row))


def _covariance(
    model: Logit, coefficients: Array, information: Array, patient_ids: Array | None, penalised: bool = False
) -> Array:
    covariance = np.linalg.inv(information)
    if patient_ids is not None and (if_alike := least_design_effect(patient_ids)):
        covariance *= if_alike
    elif patient_ids is not None:
        rows, patients = returning_rows(patient_ids)
        design, risk = model.exog[rows], expit(model.predict(coefficients, which="linear")[rows])
        residuals = model.endog[rows] - risk
        if penalised:  # Firth's score moves each row towards a half, by its leverage
            leverage = risk * (1 - risk) * ((design @ covariance) * design).sum(axis=1)
            residuals += leverage * (0.5 - risk)
        covariance += (
            covariance @ _within_patients(design * residuals[:, None], patients, information) @ covariance
        )
    return covariance


def _within_patients(scores: Array, patients: Array, information: Array) -> Array:
    """What the likeness of a patient's rows adds to the variance of the score.

    A whole cluster sandwich is noisy with few events, and can be narrower than with no clusters.
    This takes its within-patient part alone, in the directions in which that is positive.
    """
    totals = np.array([np.bincount(patients, each) for each in scores.T]).T
    sizes, directions = eigh(totals.T @ totals - scores.T @ scores, information)
    return (information @ directions * np.maximum(sizes, 0)) @ (information @ directions).T


def independent_columns(design: Array) -> list[int]:
    """The positions of the standardised columns that are not a combination of earlier ones."""
    unexplained, kept = design.T @ design / len(design), []
    for at in range(len(unexplained)):
        if unexplained[at, at] > 1e-9:
            kept.append(at)
            unexplained = unexplained - np.outer(unexplained[at], unexplained[at]) / unexplained[at, at]
    return kept


def spline_basis(x: Array, knots: tuple[float, ...], index: int) -> Array:
    """One non-linear term of a restricted cubic spline, scaled as in Harrell's rms."""
    knot, (before_last, last) = knots[index], knots[-2:]

    def cube(start: float) -> Array:
        beyond = np.maximum(x - start, 0)
        return beyond * beyond * beyond

    tails = cube(before_last) * (last - knot) - cube(last) * (before_last - knot)
    return (cube(knot) - tails / (last - before_last)) / (last - knots[0]) ** 2
