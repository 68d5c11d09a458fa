"""What the fitted equation says: odds ratios in clinical units, and the risk along one predictor."""

import numpy as np
import pandas as pd
from scipy.special import expit

from riskcore.analysis import Analysis, remembered
from riskcore.decision.tally import event_rate
from riskcore.estimate import LARGEST_HIDDEN_COUNT, Array, Estimate, normal, unknown
from riskcore.extract.cohort import Values
from riskcore.model.model import Model
from riskcore.spec.plan import Plan
from riskcore.tidy import columns

ROWS_AVERAGED = 2000


def _indicators(model: Model, plan: Plan) -> Array:
    """For the intercept and each term: whether it only tells sets of rows apart."""
    found = [t.form in ("level", "missing") or plan.column(t.column).kind == "yes_no" for t in model.terms]
    return np.array([all(found), *found])


def coefficients(model: Model, plan: Plan, rounded: bool = False) -> Estimate:
    """The intercept and each term, with any recalibration folded in.

    An indicator that rests on m events has a variance near 1/m and never less, so a circulation copy
    hides those whose variance is large enough to give a small count back.
    """
    sizes = model.slope * np.array([model.intercept, *(term.coefficient for term in model.terms)])
    sizes[0] += model.shift
    variance = np.diag(model.training.covariance) if model.training else np.full(len(sizes), np.nan)
    if rounded:
        sizes[_indicators(model, plan) & (variance > 1 / (LARGEST_HIDDEN_COUNT + 1))] = np.nan
    return normal(sizes, model.slope * np.sqrt(variance))


def _contrast(model: Model, weights: Array) -> Estimate:
    if model.training is None:
        return unknown("the score was supplied")
    covariance = np.array(model.training.covariance)[1:, 1:]
    size = weights @ [term.coefficient for term in model.terms]
    return normal(size, np.sqrt(weights @ covariance @ weights)).times(model.slope)


def _steps(analysis: Analysis, name: str) -> list[tuple[str, float, float]]:
    """Named moves from one value of a column to another."""
    spec, model = analysis.plan.column(name), analysis.model
    terms = [term for term in model.terms if term.column == name]
    low, high = analysis.cohort.columns[name].quantiles([0.25, 0.75])
    if spec.kind == "category":
        seen = model.levels[name]
        steps = [
            (f"{t.level} against {seen[0]}", 0.0, float(seen.index(t.level)))
            for t in terms
            if t.form == "level"
        ]
    elif not any(term.form != "missing" for term in terms):
        steps = []
    elif spec.kind == "yes_no":
        steps = [("yes against no", 0, 1)]
    elif spec.transform == "log":
        steps = [("per doubling (of 1 + value)", 0, 1)]
    elif spec.transform == "spline":
        steps = [(f"{high:.3g} against {low:.3g} {spec.unit}".strip(), low, high)]
    else:
        per = spec.per or (10.0 ** np.floor(np.log10(high - low)) if high > low else 1.0)
        steps = [(f"per {per:g} {spec.unit}".strip(), 0, per)]
    return steps


@remembered
def odds_ratios(analysis: Analysis) -> pd.DataFrame:
    model, plan, rows = analysis.model, analysis.plan, []
    hidden = np.isnan(coefficients(model, plan, analysis.rounded).estimate[1:])
    for name in model.columns if model.training else []:
        contrasts: dict[str, list] = {}
        for step, start, end in _steps(analysis, name):
            pair = Values(np.array([start, end], float), np.arange(2), model.levels.get(name, ()))
            contrasts[step] = [
                np.diff(model.term_values(t, pair))[0] if t.column == name else 0 for t in model.terms
            ]
        if any(gap := [(term.column, term.form) == (name, "missing") for term in model.terms]):
            contrasts[plan.column(name).missing_label] = gap
        for step, weights in contrasts.items():
            odds = _contrast(model, np.array(weights, float)).map(np.exp)
            odds = odds.times(np.nan) if np.any(hidden * weights) else odds
            rows.append({"column": name, "contrast": step} | columns(odds_ratio=odds))
    return pd.DataFrame(rows)


def equation(analysis: Analysis) -> pd.DataFrame:
    """The intercept and each term in raw units, with any recalibration folded in."""
    model = analysis.model
    sizes = coefficients(model, analysis.plan, analysis.rounded)
    table = pd.DataFrame([{"form": "intercept", "coefficient": np.nan}, *map(dict, model.terms)])
    if analysis.rounded:  # an indicator's fill is a share of the training rows
        shares = table["fill"].round(2).mask(np.isnan(sizes.estimate))
        table["fill"] = table["fill"].mask(_indicators(model, analysis.plan), shares)
    return table.assign(**columns(coefficient=sizes), standard_error=sizes.error)


@remembered
def risk_along(analysis: Analysis, name: str, shift: float) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Along one column: predicted and observed risk in bins of it, and the risk were only it to change."""
    rows, sample, model = analysis.evaluation, analysis.shifted(shift), analysis.model
    values = rows.columns[name]
    x = values.array
    distinct = np.unique(x[~np.isnan(x)])
    few = len(distinct) <= 12 or bool(values.levels)
    edges = distinct if few else np.unique(values.quantiles(np.arange(1, 11) / 10))
    position = np.searchsorted(edges, values.distinct)[values.codes]
    found = []
    for at in range(len(edges)):
        if (mask := position == at).any():
            part = sample.take(mask)
            found.append(
                {"value": np.median(x[mask]), "predicted": part.risk.mean()}
                | columns(observed=event_rate(part))
            )
    grid = distinct if few else values.quantiles(np.linspace(0.01, 0.99, 60))
    some = rows.take(slice(None, None, len(rows) // ROWS_AVERAGED + 1))
    rest = model.but(terms=[term for term in model.terms if term.column != name]).log_odds(some) + shift
    moved = model.slope * model.contribution(name, Values(grid, np.arange(len(grid)), values.levels))
    observed = pd.DataFrame(
        found, columns=["value", "predicted", "observed", "observed_lower", "observed_upper"]
    )
    return observed, pd.DataFrame({"value": grid, "risk": expit(rest[:, None] + moved).mean(axis=0)})
