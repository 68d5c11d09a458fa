"""Plans for the public data sets, and the results that R gives for them."""

import json

import pandas as pd
from pytest import approx

from riskcore import Plan

_RISK_FACTORS = ("male", "age", "cigsPerDay", "totChol", "sysBP", "diaBP", "BMI", "heartRate", "glucose")
FRAMINGHAM = Plan(
    outcome="TenYearCHD",
    predictors=_RISK_FACTORS,
    columns={name: {"missing": "exclude"} for name in _RISK_FACTORS},
)
GUSTO = Plan(
    outcome="day30",
    predictors=("age", "Killip", "sysbp", "pulse", "pmi", "miloc", "sex"),
    columns={
        "Killip": {"kind": "category", "levels": ["I", "II", "III", "IV"]},
        "miloc": {"kind": "category", "levels": ["Inferior", "Other", "Anterior"]},
        "sex": {"kind": "category", "levels": ["male", "female"]},
    },
)


def reference(shared):
    return json.loads((shared / "reference" / "reference.json").read_text("utf-8"))


def risks(shared, name):
    return pd.read_csv(shared / "reference" / name, engine="pyarrow")


def assert_case(case, measures):
    found = measures.set_index("measure")
    for name in ("auc", "calibration_intercept", "calibration_slope", "calibration_in_the_large"):
        keys = ["estimate", "lower", "upper"]
        assert found.loc[name, keys].tolist() == approx([case[name][key] for key in keys], abs=1e-6), name
    for name in ("brier", "oe_ratio", "eavg", "e90", "emax"):
        assert found.loc[name, "estimate"] == approx(case[name], abs=1e-6), name
