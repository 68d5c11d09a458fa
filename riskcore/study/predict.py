"""Turn a cohort into risks, by a frozen Model."""

import numpy as np
import pandas as pd
from scipy.special import expit, logit

from riskcore.core.estimate import Array
from riskcore.core.logistic import spline_basis
from riskcore.core.sample import Sample
from riskcore.extract.cohort import as_numbers, is_level, patient_ids
from riskcore.spec.model import Model, Term
from riskcore.spec.plan import Plan


def term_values(term: Term, column: pd.Series, levels_seen: dict[str, tuple[str, ...]]) -> Array:
    """A term for each row. A level that training never saw is filled, like a missing one."""
    if term.form == "missing":
        return column.isna().to_numpy(float)
    if term.form == "level":
        seen = is_level(column, *levels_seen[term.column])
        return np.where(seen, is_level(column, term.level), term.fill)
    numbers = as_numbers(column)
    numbers = np.where(np.isnan(numbers), term.fill, numbers)
    if term.form == "spline":
        return spline_basis(numbers, term.knots, term.index)
    if term.form == "log":
        return np.log1p(numbers)
    return logit(numbers) if term.form == "logit" else numbers


def contribution(model: Model, name: str, column: pd.Series) -> Array:
    """One column's part of each row's log-odds, before any recalibration."""
    total = np.zeros(len(column))
    for term in model.terms:
        if term.column == name:
            total += term.coefficient * term_values(term, column, model.levels)
    return total


def log_odds(model: Model, rows: pd.DataFrame) -> Array:
    total = np.full(len(rows), model.intercept)
    for name in model.columns:
        total += contribution(model, name, rows[name])
    return model.shift + model.slope * total


def predict(model: Model, rows: pd.DataFrame) -> Array:
    if model == Model.supplied(model.columns[0]):
        return as_numbers(rows[model.name])  # a round trip would move risks that sit on the threshold
    return expit(log_odds(model, rows))


def predict_unseen(model: Model, rows: pd.DataFrame, fold: Array) -> Array:
    """Each row's risk from the model that was fitted without its fold."""
    risk = np.empty(len(rows))
    for each, without in enumerate(model.folds):
        risk[fold == each] = expit(log_odds(without, rows[fold == each]))
    return risk


def sample_of(rows: pd.DataFrame, plan: Plan, risk: Array) -> Sample:
    """The outcomes and patients of some of the cohort's rows, beside a risk or a score for each."""
    return Sample(rows[plan.outcome].to_numpy(), risk, patient_ids(rows))


def value_at_risk(model: Model, risk: Array) -> Array:
    """For a model of one plain number, such as points: the value at which it gives each risk."""
    return ((logit(risk) - model.shift) / model.slope - model.intercept) / model.terms[0].coefficient
