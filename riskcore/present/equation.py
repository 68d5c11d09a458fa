"""Model A's equation, written out so that anyone can work out a risk from it."""

import math
from typing import Any

import pandas as pd

from riskcore.core.estimate import estimate_in
from riskcore.present import formats
from riskcore.spec.plan import Column, Plan
from riskcore.study.source import Judged, Origin, Source

SPLINE_NOTE = (
    "With knots t and u(a) = max(x − a, 0)³, spline term j is [u(tⱼ) − u(tₖ₋₁)(tₖ − tⱼ)/(tₖ − tₖ₋₁) + "
    "u(tₖ)(tₖ₋₁ − tⱼ)/(tₖ − tₖ₋₁)] / (tₖ − t₁)²."
)


def _in_full(value: float) -> str:
    return formats.HIDDEN if math.isnan(value) else f"{value:.12g}"


def _formula(term: dict[str, Any], spec: Column) -> str:
    """How to compute a term from the file's own column."""
    if term["form"] == "intercept":
        return "Intercept"
    name, knots = term["column"], ", ".join(map(_in_full, term["knots"]))
    plain, whole = f"{name} in {spec.unit}" if spec.unit else name, 100 if spec.scale == "percent" else 1
    return {
        "linear": f"1 if {name} is yes, else 0" if spec.kind == "yes_no" else plain,
        "log": f"ln(1 + {plain})",
        "logit": f"ln({name} / ({whole} − {name}))",
        "spline": f"spline term {term['index'] + 1:.0f} of {plain}, knots {knots}",
        "level": f"1 if {name} is {term['level']}, else 0",
        "missing": f"1 if {name} is missing, else 0",
    }[term["form"]]


def table(equation: pd.DataFrame, plan: Plan) -> formats.Table:
    rows = []
    for term in equation.to_dict("records"):
        spec = plan.column(term["column"])
        can_be_missing = term["column"] in plan.predictors and (
            spec.missing == "keep" or term["form"] == "level"
        )
        rows.append(
            {
                "Term": _formula(term, spec),
                "The term's value if missing": _in_full(term["value_if_missing"]) if can_be_missing else "",
                "Coefficient": _in_full(term["coefficient"]),
                "Interval": formats.span(estimate_in(term, "coefficient"), formats.short),
            }
        )
    return rows


def _valid_range(name: str, spec: Column) -> str:
    low, high = ([] if end is None else [f"{end:g}"] for end in (spec.low, spec.high))
    return " ≤ ".join([*low, name, *high])


def note(equation: pd.DataFrame, source: Source) -> str:
    plan, forms = source.plan, set(equation["form"])
    named = equation["column"].dropna().unique()
    limited = [name for name in named if (plan.column(name).low, plan.column(name).high) != (None, None)]
    if source.origin is Origin.RULE:
        return "The rule decides by itself. This only gives the event rate on each side of it, as log-odds."
    parts = ["Risk = 1 / (1 + exp(−S)), where S is the sum of each term times its coefficient."]
    if ranges := [_valid_range(name, plan.column(name)) for name in limited]:
        parts.append(f"A value is missing unless: {'; '.join(ranges)}.")
    if "level" in forms:
        parts.append(
            "A category that the model never saw takes the value for missing, "
            "and 0 in a term for being missing."
        )
    if source.judged is Judged.FOLD_BY_FOLD:
        parts.append("This is the model fitted on all rows. The figures that judge it come from ten refits.")
    if equation["coefficient"].isna().any():
        parts.append("Terms that rest on few events are hidden; the restricted copy has the full equation.")
    return " ".join([*parts, SPLINE_NOTE] if "spline" in forms else parts)
