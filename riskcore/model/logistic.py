"""The one logistic fit: maximum likelihood, or Firth's penalty, which statsmodels lacks."""

from typing import NamedTuple

import numpy as np
from scipy.linalg import eigh
from scipy.sparse import csr_array
from scipy.special import expit

from riskcore.estimate import Array

BLOCK = 8192  # rows that stay in the processor's cache
WARM_START_ROWS = 100_000
TOLERANCE = 1e-7
LONGEST_STEP = 5.0  # in any row's log-odds


class Fit(NamedTuple):
    coefficients: Array
    covariance: Array
    log_likelihood: float
    iterations: int
    converged: bool


def _blocks(rows: int) -> list[slice]:
    return [slice(start, start + BLOCK) for start in range(0, rows, BLOCK)]


def information(design: Array, weights: Array) -> Array:
    total = np.zeros((design.shape[1],) * 2)
    for rows in _blocks(len(design)):
        scaled = design[rows] * np.sqrt(weights[rows, None])
        total += scaled.T @ scaled
    return total


def _quadratic(design: Array, matrix: Array) -> Array:
    parts = [np.einsum("ij,ij->i", design[rows] @ matrix, design[rows]) for rows in _blocks(len(design))]
    return np.concatenate(parts)


def _within_patients(design: Array, residual: Array, patient: Array, curvature: Array) -> Array:
    """What the likeness of a patient's rows adds to the variance of the score. It never subtracts."""
    rows = np.flatnonzero(np.bincount(patient)[patient] > 1)
    if not len(rows):
        return np.zeros_like(curvature)
    scores = design[rows] * residual[rows, None]
    sums = csr_array(
        (np.ones(len(rows)), (np.unique(patient[rows], return_inverse=True)[1], np.arange(len(rows))))
    )
    totals = sums @ scores
    sizes, axes = eigh(totals.T @ totals - scores.T @ scores, curvature)
    return (curvature @ axes * np.maximum(sizes, 0)) @ (curvature @ axes).T


def logistic(
    outcome: Array,
    design: Array,
    *,
    offset: Array | float = 0.0,
    firth: bool = False,
    patient: Array | None = None,
) -> Fit:
    """Newton's method. The design's first column is the intercept. Separation shows as not converging."""
    event = outcome.astype(float)
    beta = np.zeros(design.shape[1])
    beta[0] = np.log((event.sum() + 0.5) / ((1 - event).sum() + 0.5)) - np.mean(offset)
    if len(design) > WARM_START_ROWS and not np.ndim(offset):
        rough = logistic(outcome[::10], np.asfortranarray(design[::10]), firth=firth)
        beta = rough.coefficients if rough.converged else beta

    def evaluate(beta: Array) -> tuple[Array, Array, float, float]:
        predictor = design @ beta + offset
        risk = expit(predictor)
        curvature = information(design, risk * (1 - risk))
        likelihood = float(
            event @ predictor - np.maximum(predictor, 0).sum() + np.log(np.maximum(risk, 1 - risk)).sum()
        )
        return risk, curvature, likelihood, likelihood + (np.linalg.slogdet(curvature)[1] / 2 if firth else 0)

    risk, curvature, likelihood, objective = evaluate(beta)
    for iteration in range(1, 501 if firth else 26):
        if not np.linalg.cond(curvature) < 1e14:
            break
        inverse = np.linalg.inv(curvature)
        residual = event - risk
        if firth:
            # The penalty acts as extra rows, weighted by leverage, in both the score and the curvature.
            leverage = risk * (1 - risk) * _quadratic(design, inverse)
            residual += leverage * (0.5 - risk)
            step = np.linalg.solve(information(design, risk * (1 - risk) * (1 + leverage)), residual @ design)
        else:
            step = inverse @ (residual @ design)
        if np.abs(step).max() < TOLERANCE:
            if patient is not None:
                inverse = inverse + inverse @ _within_patients(design, residual, patient, curvature) @ inverse
            return Fit(beta + step, inverse, likelihood, iteration, True)
        if firth:  # a term that rests on one row would otherwise leap to where the curvature vanishes
            step /= max(np.abs(design @ step).max() / LONGEST_STEP, 1)
        for _ in range(30):
            risk, curvature, likelihood, reached = evaluate(beta + step)
            if reached >= objective - 1e-9 * (1 + abs(objective)):
                break
            step /= 2
        beta, objective = beta + step, reached
    return Fit(beta, np.full_like(curvature, np.nan), likelihood, iteration, False)
