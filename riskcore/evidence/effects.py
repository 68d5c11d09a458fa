"""What the fitted equation says: odds ratios in clinical units, and the risk along one predictor."""

import numpy as np
import pandas as pd
from scipy.special import expit

from riskcore.analysis import Analysis, remembered
from riskcore.decision.tally import event_rate
from riskcore.estimate import Array, Estimate, normal, unknown
from riskcore.extract.cohort import Values
from riskcore.model.model import Model
from riskcore.tidy import columns

ROWS_AVERAGED = 2000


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
    for name in model.columns if model.training else []:
        contrasts = {}
        for step, start, end in _steps(analysis, name):
            pair = Values(np.array([start, end], float), np.arange(2), model.levels.get(name, ()))
            contrasts[step] = [
                np.diff(model.term_values(t, pair))[0] if t.column == name else 0 for t in model.terms
            ]
        if any(gap := [(term.column, term.form) == (name, "missing") for term in model.terms]):
            contrasts[plan.column(name).missing_label] = gap
        for step, weights in contrasts.items():
            odds = _contrast(model, np.array(weights, float)).map(np.exp)
            rows.append({"column": name, "contrast": step} | columns(odds_ratio=odds))
    return pd.DataFrame(rows)


def equation(analysis: Analysis) -> pd.DataFrame:
    """The intercept and each term in raw units, with any recalibration folded in."""
    model = analysis.model
    errors = (
        np.sqrt(np.diag(model.training.covariance))
        if model.training
        else np.full(len(model.terms) + 1, np.nan)
    )
    table = pd.DataFrame([{"form": "intercept", "coefficient": model.intercept}, *map(dict, model.terms)])
    sizes = (
        model.slope * table["coefficient"].to_numpy()
        + model.shift * (table["form"] == "intercept").to_numpy()
    )
    return table.assign(
        **columns(coefficient=normal(sizes, model.slope * errors)), standard_error=model.slope * errors
    )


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
    own = some.columns[name]
    rest = model.log_odds(some) - model.slope * model.contribution(name, own)[own.codes] + shift
    moved = model.slope * model.contribution(name, Values(grid, np.arange(len(grid)), values.levels))
    observed = pd.DataFrame(
        found, columns=["value", "predicted", "observed", "observed_lower", "observed_upper"]
    )
    return observed, pd.DataFrame({"value": grid, "risk": expit(rest[:, None] + moved).mean(axis=0)})
