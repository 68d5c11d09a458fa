"""Against R's pROC, rms, glm and logistf, on the public data sets."""

import numpy as np
import pandas as pd
import pytest
from pytest import approx

from riskcore import Split, analyse, cross_validate, decision_curve, performance, summary, tables
from riskcore.core.counts import ratio_at
from riskcore.core.discrimination import auc, auc_difference
from riskcore.core.logistic import fit_firth
from riskcore.core.sample import Sample
from riskcore.extract.clean import clean
from riskcore.extract.cohort import positions
from riskcore.study.arrays import checked_sample
from riskcore.study.effects import coefficients
from riskcore.study.fit import fit
from riskcore.study.strategies import model_a
from tests.public import FRAMINGHAM, GUSTO, assert_case, reference, risks
from tests.synthetic import extract_of

CASES = ["framingham", "framingham_mle", "framingham_ties", "gusto", "gusto_us", "df_binary"]
RANKING_CASES = ["framingham_age_le_40", "asah"]


@pytest.fixture(scope="module")
def complete(shared):
    return pd.read_csv(shared / "framingham.csv").dropna()


@pytest.fixture(scope="module")
def recipe(complete):
    return analyse(extract_of(complete), FRAMINGHAM.but(split=Split(method="file-order", share=0.3, seed=42)))


def test_every_entry_is_checked(shared):
    assert set(reference(shared)["cases"]) == {*CASES, *RANKING_CASES}
    assert set(reference(shared)["glm"]) == {"framingham", "framingham_formula_complete", "gusto"}


@pytest.mark.parametrize("name", CASES)
def test_case(shared, name):
    case = reference(shared)["cases"][name]
    rows = risks(shared, case["file"])
    assert_case(case, performance(rows["outcome"], rows["risk"]))
    assert rows["risk"].isin([0, 1]).sum() == case["rows_with_risk_0_or_1"]
    for point in case["thresholds"]:
        found = decision_curve(rows["outcome"], rows["risk"], ratios=[ratio_at(point["threshold"])]).iloc[0]
        ours = found[["admitted", "caught", "unnecessary", "net_benefit", "net_benefit_all"]].tolist()
        theirs = [point[key] for key in ("admitted", "tp", "fp", "net_benefit", "net_benefit_all")]
        assert ours == approx(theirs, abs=1e-6)


@pytest.mark.parametrize("name", RANKING_CASES)
def test_ranking_case(shared, name):
    case = reference(shared)["cases"][name]
    rows = risks(shared, case["file"])
    found = auc(Sample(rows["outcome"].to_numpy() == 1, rows["risk"].to_numpy()))
    assert found[:3] == approx([case["auc"][key] for key in ("estimate", "lower", "upper")], abs=1e-6)


@pytest.mark.parametrize("name", ["framingham", "framingham_formula_complete", "gusto"])
def test_glm(shared, complete, name):
    plan = GUSTO if name == "gusto" else FRAMINGHAM
    frame = complete if name == "framingham" else pd.read_csv(shared / f"{name.split('_')[0]}.csv")
    cohort, plan, *_ = clean(extract_of(frame), plan)
    model = fit(cohort, plan, plan.predictors)
    expected, found = reference(shared)["glm"][name], coefficients(model)
    assert (model.training.rows, model.training.events) == (expected["n"], expected["events"])
    assert model.training.log_likelihood == approx(expected["log_likelihood"], abs=1e-6)
    names = ["(Intercept)", *((t.column + t.level).replace("pmi", "pmiyes") for t in model.terms)]
    for key, ours in [("estimate", found.estimate), ("se", found.error)]:
        theirs = {term: value[key] for term, value in expected["coefficients"].items()}
        assert dict(zip(names, ours, strict=True)) == approx(theirs, abs=1e-6)


def test_paired_delong(shared):
    expected = reference(shared)["paired_delong"]
    rows = risks(shared, expected["file"])
    found, p_value = auc_difference(
        checked_sample(rows["outcome"], rows["risk_a"]), rows["risk_b"].to_numpy()
    )
    keys = ("difference", "lower", "upper", "p_value")
    assert [*found[:3], p_value] == approx([expected[key] for key in keys], abs=1e-6)


def test_firth(shared, complete, recipe):
    rows = complete.iloc[positions(recipe.judged)].query("age <= 40")
    design = np.c_[np.ones(len(rows)), rows[list(FRAMINGHAM.predictors)]]
    found = fit_firth(rows["TenYearCHD"].to_numpy(), design)
    assert found.coefficients == approx(list(reference(shared)["firth"]["coefficients"].values()), abs=1e-4)


def test_the_framingham_recipe(shared, recipe):
    sides = risks(shared, "framingham_split.csv")["set"]
    assert sorted(positions(recipe.judged)) == np.flatnonzero(sides == "test").tolist()
    assert_case(reference(shared)["cases"]["framingham_mle"], tables(recipe)["measures"])
    found = summary(recipe, 9)
    assert found["evaluation"] == {"n": 1098, "events": 167}
    assert [found["model_a"]["decision"][key] for key in ("admitted", "caught")] == [624, 142]
    at_half = tables(recipe, 1)
    counts = at_half["decision_curve"].query("ratio == 1").iloc[0]
    assert counts[["admitted", "caught", "safe"]].tolist() == [26, 17, 922]
    accuracy = at_half["measures"].set_index("measure")["estimate"]
    assert accuracy[["accuracy", "accuracy_of_admitting_nobody"]].round(3).tolist() == [0.855, 0.848]
    young = model_a(recipe).sample.take(recipe.judged["age"] <= 40)
    assert (len(young), young.events) == (191, 6)
    assert auc(young)[:3] == approx((0.359, 0.078, 0.641), abs=2e-3)


def test_cross_validation_agrees_with_the_bootstrap(shared, recipe):
    corrected = [run["corrected_auc"] for run in reference(shared)["bootstrap_validation"]["runs"]]
    assert [cross_validate(recipe)["auc"].mean()] * 5 == approx(corrected, abs=0.01)
