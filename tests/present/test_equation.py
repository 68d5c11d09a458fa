"""Every risk, worked out again from nothing but the printed equation and the file."""

import re

import numpy as np
import pandas as pd
from hypothesis import given, settings
from hypothesis import strategies as st
from pytest import approx
from scipy.special import expit

from riskcore import Plan, analyse
from riskcore.extract.cohort import positions
from riskcore.present import equation
from riskcore.study import effects
from riskcore.study.predict import predict
from riskcore.study.source import source_of
from tests.synthetic import cohort


def spline(x, number, knots):
    knot, (before, last) = knots[number - 1], knots[-2:]
    own, second, third = ((x - start).clip(lower=0) ** 3 for start in (knot, before, last))
    return (own - (second * (last - knot) - third * (before - knot)) / (last - before)) / (
        last - knots[0]
    ) ** 2


def term(text, frame):
    if text == "Intercept":
        return pd.Series(1.0, frame.index)
    if found := re.fullmatch(r"1 if (\w+) is (\w+), else 0", text):
        column, value = frame[found[1]], found[2]
        if value == "missing":
            return column.isna().astype(float)
        return (column == {"yes": 1}.get(value, value)).astype(float).mask(column.isna())
    if found := re.fullmatch(r"spline term (\d) of (\w+), knots (.*)", text):
        return spline(frame[found[2]], int(found[1]), [float(knot) for knot in found[3].split(",")])
    return frame.eval(text.replace("ln", "log").replace("−", "-"))


def as_printed(analysis, frame):
    terms = effects.equation(analysis)
    for low, name, high in re.findall(r"(\d+) ≤ (\w+) ≤ (\d+)", equation.note(terms, source_of(analysis))):
        frame = frame.assign(**{name: frame[name].where(frame[name].between(float(low), float(high)))})
    total = sum(
        term(row["Term"], frame).fillna(float(row["The term's value if missing"] or "nan"))
        * float(row["Coefficient"])
        for row in equation.table(terms, analysis.plan)
    )
    return expit(total.to_numpy())[positions(analysis.cohort)]


TRANSFORMS = st.sampled_from(["none", "log", "spline"])


@settings(max_examples=15)
@given(st.integers(0, 100), TRANSFORMS, TRANSFORMS, st.sampled_from(["keep", "exclude"]))
def test_a_fitted_model(seed, of_x, of_assay, missing):
    frame = cohort(700, seed).assign(assay=np.random.default_rng(seed).lognormal(2, size=700).round(1))
    for position, name in enumerate(["x", "assay", "site", "marker"]):
        frame[name] = frame[name].mask(frame.index % 17 == position)
    columns = {
        "x": {"transform": of_x, "low": 30, "high": 75},
        "assay": {"transform": of_assay, "missing": missing},
    }
    plan = Plan(
        outcome="y", predictors=["x", "assay", "site", "marker"], columns=columns, split={"method": "patient"}
    )
    analysis = analyse(frame, plan)
    assert as_printed(analysis, frame) == approx(predict(analysis.model, analysis.cohort), abs=1e-8)


@given(
    st.sampled_from(["probability", "percent", "points"]),
    st.sampled_from(["none", "level", "level and slope"]),
)
def test_a_supplied_score(scale, update):
    frame = cohort(700, shift=0.5)
    frame["risk"] = (frame["risk"] * (1 if scale == "probability" else 100)).round(
        0 if scale == "points" else 4
    )
    analysis = analyse(
        frame, Plan(outcome="y", scores=["risk"]).with_column("risk", scale=scale, recalibrate=update)
    )
    assert as_printed(analysis, frame) == approx(predict(analysis.model, analysis.cohort), abs=1e-8)
