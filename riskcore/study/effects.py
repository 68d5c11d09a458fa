"""What model A's equation says: odds ratios in clinical units, and the risk along one predictor."""

from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.special import expit

from riskcore.core.estimate import Array, Estimate, columns, normal
from riskcore.core.logistic import firth_intervals
from riskcore.extract.cohort import as_numbers, levels, patient_ids
from riskcore.spec.model import Model, Term
from riskcore.spec.plan import Column
from riskcore.study.analysis import Analysis
from riskcore.study.breakdown import Breakdown, break_down
from riskcore.study.fit import standardised_design
from riskcore.study.memo import remembered
from riskcore.study.predict import contribution, log_odds, term_values
from riskcore.study.strategies import Strategy

ROWS_AVERAGED = 2000
MOST_VALUES_UNBINNED = 12
YES_AGAINST_NO = "yes against no"


def _standard_errors(model: Model) -> Array:
    if model.training is None:
        return np.full(len(model.terms) + 1, np.nan)
    return model.slope * np.sqrt(np.diag(model.training.covariance))


def _is_penalised(model: Model) -> bool:
    return model.training is not None and model.training.penalty == "Firth"


def coefficients(model: Model, training: pd.DataFrame | None = None, outcome: str = "") -> Estimate:
    """The intercept and each term, with any recalibration folded in.

    Wald's interval can reverse the conclusion of a Firth fit. Such a fit's terms get profile limits if
    its training rows are given, and otherwise none.
    """
    sizes = model.slope * np.array([model.intercept, *(term.coefficient for term in model.terms)])
    sizes[0] += model.shift
    if not _is_penalised(model):
        return normal(sizes, _standard_errors(model))
    margins = np.full((2, len(sizes)), np.nan)
    if training is not None:
        design, to_raw = standardised_design(training, model.terms, model.levels)
        found = firth_intervals(training[outcome].to_numpy(), design, patient_ids=patient_ids(training))
        margins[:, 1:] = (model.slope * np.diag(to_raw) * (np.array(found[1:3]) - found.estimate))[:, 1:]
    return Estimate(sizes, *(sizes + margins))


@remembered
def _own_coefficients(analysis: Analysis) -> Estimate:
    return coefficients(analysis.model, None if analysis.frozen else analysis.training, analysis.plan.outcome)


def _value_if_missing(term: Term, model: Model) -> float:
    """What stands in the sum for this term: the fill, after any transform."""
    if term.form == "level":
        return term.fill
    return float(term_values(term, pd.Series([np.nan]), model.levels)[0])


def equation(analysis: Analysis) -> pd.DataFrame:
    """Model A's intercept, then each term in raw units.

    Columns: a Term's fields, value_if_missing, the coefficient's interval and its standard_error.
    """
    model = analysis.model
    terms = [dict(term) | {"value_if_missing": _value_if_missing(term, model)} for term in model.terms]
    return pd.DataFrame([{"form": "intercept", "coefficient": np.nan}, *terms]).assign(
        **columns(coefficient=_own_coefficients(analysis)), standard_error=_standard_errors(model)
    )


def _step(column: pd.Series, spec: Column) -> tuple[str, float, float]:
    """A move from one value of a measurement to another, and its name."""
    if spec.kind == "yes_no":
        return YES_AGAINST_NO, 0, 1
    if spec.transform == "log":
        return "per doubling (of 1 + value)", 0, 1
    low, high = column.quantile([0.25, 0.75])
    if spec.transform == "spline":
        return f"{high:.3g} against {low:.3g} {spec.unit}".strip(), low, high
    per = spec.per or (10.0 ** np.floor(np.log10(high - low)) if high > low else 1.0)
    return f"per {per:g} {spec.unit}".strip(), 0, per


def _contrasts(model: Model, name: str, column: pd.Series, spec: Column) -> dict[str, dict[Term, float]]:
    """For each odds ratio of a column: how far it moves each term."""
    terms = [term for term in model.terms if term.column == name]
    found = {f"{t.level} against {model.levels[name][0]}": {t: 1.0} for t in terms if t.form == "level"}
    if measured := [term for term in terms if term.form not in ("level", "missing")]:
        step, *ends = _step(column, spec)
        found[step] = {t: np.diff(term_values(t, pd.Series(ends, dtype=float), {}))[0] for t in measured}
    if gap := {term: 1.0 for term in terms if term.form == "missing"}:
        found[spec.missing_label] = gap
    return found


@remembered
def odds_ratios(analysis: Analysis) -> pd.DataFrame:
    """Columns: column, contrast (such as "per 10 years"), and odds_ratio with its interval."""
    model, table = analysis.model, []
    if model.training is None:
        return pd.DataFrame()
    sizes, covariance = _own_coefficients(analysis), model.slope**2 * np.array(model.training.covariance)
    for name in model.columns:
        contrasts = _contrasts(model, name, analysis.cohort[name], analysis.plan.column(name))
        for contrast, moves in contrasts.items():
            weights = np.array([0.0, *(moves.get(term, 0.0) for term in model.terms)])
            if len(moved := np.flatnonzero(weights)) == 1:
                log_odds_ratio = sizes.at(moved[0]).times(weights[moved[0]])
            else:  # a spline's terms move together, and have no profile limits in common
                error = np.nan if _is_penalised(model) else np.sqrt(weights @ covariance @ weights)
                log_odds_ratio = normal(weights @ sizes.estimate, error)
            table.append(
                {"column": name, "contrast": contrast} | columns(odds_ratio=log_odds_ratio.map(np.exp))
            )
    return pd.DataFrame(table)


def _few_values(column: pd.Series) -> Array | None:
    distinct = np.unique(as_numbers(column.dropna()))
    return distinct if len(distinct) <= MOST_VALUES_UNBINNED or levels(column) else None


@remembered
def risk_in_bins(analysis: Analysis, strategy: Strategy, name: str) -> Breakdown:
    """The judged rows in tenths of one column, or by its values if they are few. A line has its `value`."""
    column = analysis.judged[name]
    if (edges := _few_values(column)) is None:
        edges = np.unique(column.quantile(np.arange(1, 11) / 10))
    values = as_numbers(column)
    position = np.searchsorted(edges, values)
    masks = [mask for at in range(len(edges)) if (mask := position == at).any()]
    return break_down(
        {"value": [np.median(values[mask]) for mask in masks]}, map(strategy.sample.take, masks)
    )


class RiskAlong(NamedTuple):
    """Model A's mean risk if every row had each of these values. A category's are positions in `levels`."""

    values: Array
    risk: Array
    levels: tuple[str, ...]


@remembered
def risk_along(analysis: Analysis, name: str) -> RiskAlong:
    rows, model, names = analysis.judged, analysis.model, levels(analysis.judged[name])
    if (grid := _few_values(rows[name])) is None:
        grid = rows[name].quantile(np.linspace(0.01, 0.99, 60)).to_numpy()
    without = model.but(terms=[term for term in model.terms if term.column != name], training=None)
    rest = log_odds(without, rows.iloc[:: len(rows) // ROWS_AVERAGED + 1])
    column = pd.Series(pd.Categorical.from_codes(grid.astype(int), names) if names else grid)
    moved = model.slope * contribution(model, name, column)
    return RiskAlong(grid, expit(rest[:, None] + moved).mean(axis=0), names)
