"""Model A's equation, written out so that anyone can work out a risk from it."""

import math
from typing import Any

import pandas as pd

from riskcore.core.estimate import estimate_in
from riskcore.present import formats
from riskcore.spec.plan import Column, Plan

SPLINE_NOTE = (
    "With knots t and u(a) = max(x − a, 0)³, spline term j is [u(tⱼ) − u(tₖ₋₁)(tₖ − tⱼ)/(tₖ − tₖ₋₁) + "
    "u(tₖ)(tₖ₋₁ − tⱼ)/(tₖ − tₖ₋₁)] / (tₖ − t₁)²."
)


def _in_full(value: float) -> str:
    return formats.HIDDEN if math.isnan(value) else f"{value:.10g}"


def _formula(term: dict[str, Any], spec: Column) -> str:
    """How to compute a term from the file's own column."""
    if term["form"] == "intercept":
        return "Intercept"
    name, knots = term["column"], ", ".join(map(_in_full, term["knots"]))
    plain = f"{name} in {spec.unit}" if spec.unit else name
    return {
        "linear": f"1 if {name} is yes, else 0" if spec.kind == "yes_no" else plain,
        "log": f"ln(1 + {plain})",
        "logit": f"ln({name} / (1 − {name}))",
        "spline": f"spline term {term['index'] + 1:.0f} of {name}, knots {knots}",
        "level": f"1 if {name} is {term['level']}, else 0",
        "missing": f"1 if {name} is missing, else 0",
    }[term["form"]]


def table(equation: pd.DataFrame, plan: Plan) -> formats.Table:
    rows = []
    for term in equation.to_dict("records"):
        spec = plan.column(term["column"])
        filled = term["form"] not in ("intercept", "missing", "logit") and spec.missing == "keep"
        rows.append(
            {
                "Term": _formula(term, spec),
                "Value if missing": _in_full(term["fill"]) if filled else "",
                "Coefficient": _in_full(term["coefficient"]),
                "Interval": formats.span(estimate_in(term, "coefficient"), formats.short),
            }
        )
    return rows


def note(equation: pd.DataFrame) -> str:
    parts = ["Risk = 1 / (1 + exp(−S)), where S is the sum of each term times its coefficient."]
    if equation["coefficient"].isna().any():
        parts.append("Terms that rest on few events are hidden; the restricted copy has the full equation.")
    if (equation["form"] == "spline").any():
        parts.append(SPLINE_NOTE)
    return " ".join(parts)
