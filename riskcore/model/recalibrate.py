"""Correct a model's level, or its level and slope, and leave its ranking alone."""

import numpy as np

from riskcore.estimate import Array
from riskcore.extract.cohort import Cohort
from riskcore.model.fit import require_events
from riskcore.model.logistic import Fit, logistic
from riskcore.model.model import Model
from riskcore.spec.problems import InputError


def calibration_fit(
    outcome: Array, log_odds: Array, *, slope: bool, patient: Array | None = None
) -> Fit | None:
    """The outcome on the log-odds, as a term or as an offset. Risks of 0 and 1 have none and stay out."""
    finite = np.isfinite(log_odds)
    outcome, log_odds, patient = (
        outcome[finite],
        log_odds[finite],
        None if patient is None else patient[finite],
    )
    if outcome.all() or not outcome.any() or (slope and np.ptp(log_odds) < 1e-9):
        return None
    design = np.array([np.ones(len(outcome)), log_odds][: 1 + slope]).T
    result = logistic(outcome, design, offset=0.0 if slope else log_odds, patient=patient)
    return result if result.converged else None


def recalibrate(model: Model, training: Cohort, *, slope: bool) -> Model:
    require_events(training.outcome)
    result = calibration_fit(training.outcome, model.log_odds(training), slope=slope)
    if result is None or (slope and result.coefficients[1] <= 0):
        raise InputError(f"“{model.name}” cannot be recalibrated: its risks do not rise with the event rate.")
    shift, factor = result.coefficients if slope else (result.coefficients[0], 1.0)
    return model.but(shift=shift + factor * model.shift, slope=factor * model.slope)
