import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
import statsmodels.formula.api as smf
from pytest import approx
from scipy.optimize import minimize
from scipy.special import expit, logit

from riskcore import InputError, Split
from riskcore.core.logistic import fit_firth, fit_logistic, spline_basis
from riskcore.extract.cohort import positions
from riskcore.study.effects import equation, odds_ratios, risk_along, risk_in_bins
from riskcore.study.predict import predict, value_at_risk
from riskcore.study.strategies import model_a
from tests.synthetic import SUPPLIED_PLAN, analysed, cohort, in_file_order, sample


def training_rows(frame, analysis):
    return frame.iloc[positions(analysis.training)]


def test_the_fit_and_its_odds_ratios_equal_statsmodels():
    frame = cohort()
    analysis = analysed(frame, columns={"x": {"per": 5}})
    theirs = smf.logit("y ~ x + marker + site", training_rows(frame, analysis)).fit(disp=0)
    order = ["Intercept", "x", "marker", "site[T.south]", "site[T.west]"]
    table = equation(analysis)
    assert table["coefficient"].to_numpy() == approx(theirs.params[order].to_numpy())
    assert table["standard_error"].to_numpy() == approx(theirs.bse[order].to_numpy())
    assert analysis.model.training.log_likelihood == approx(theirs.llf)
    odds = odds_ratios(analysis)
    assert odds["contrast"].tolist() == [
        "per 5",
        "yes against no",
        "south against north",
        "west against north",
    ]
    expected = np.exp(theirs.conf_int().loc[order[1:]].to_numpy() * np.c_[[5, 1, 1, 1]])
    assert odds[["odds_ratio_lower", "odds_ratio_upper"]].to_numpy() == approx(expected)


def test_re_attendances_widen_errors_as_a_cluster_sandwich_does():
    rows = sample(20_000, returning=True)
    design = sm.add_constant(logit(rows.risk))
    theirs = sm.Logit(rows.outcome, design).fit(
        disp=0, cov_type="cluster", cov_kwds={"groups": rows.patient_ids}
    )
    errors = np.sqrt(np.diag(fit_logistic(rows.outcome, design, patient_ids=rows.patient_ids).covariance))
    assert errors == approx(theirs.bse, rel=0.02)
    assert (errors > 1.1 * np.sqrt(np.diag(fit_logistic(rows.outcome, design).covariance))).all()


def test_firth_maximises_the_penalised_likelihood_under_complete_separation():
    x = np.linspace(-2, 2, 30)
    outcome, design = x > 0.5, sm.add_constant(x)

    def loss(beta):
        risk = expit(design @ beta)
        penalty = np.linalg.slogdet(design.T * (risk * (1 - risk)) @ design)[1] / 2
        return -np.log(np.where(outcome, risk, 1 - risk)).sum() - penalty

    best = minimize(loss, [0, 1], method="Nelder-Mead", options={"xatol": 1e-7, "fatol": 1e-12})
    assert fit_logistic(outcome, design) is None
    assert fit_firth(outcome, design).coefficients == approx(best.x, abs=1e-4)


@pytest.mark.parametrize(("column", "value"), [("x", np.nan), ("site", "east"), ("rare", 1)])
def test_a_group_with_no_events_gets_firths_penalty_and_no_risk_near_zero(column, value):
    frame = cohort().assign(rare=0)
    group = frame.index[frame["y"] == 0][:40]
    frame.loc[group, column] = value
    analysis = analysed(frame, predictors=["x", "marker", "site", "rare"])
    assert analysis.model.training.penalty == "Firth"
    risk = pd.Series(predict(analysis.model, analysis.training), positions(analysis.training))
    assert risk[risk.index.isin(group)].sum() == approx(0.5, abs=0.1)  # Firth adds half an event


def test_constant_and_collinear_predictors_are_named_and_change_no_risk():
    frame = cohort().assign(same=3.5, twice=lambda rows: 2 * rows["x"] + 1)
    split = Split(method="file-order")
    extra = analysed(frame, predictors=["x", "same", "twice", "marker", "site"], split=split)
    plain = analysed(frame, split=split)
    assert sorted(extra.model.training.left_out) == ["Same", "Twice"]
    assert np.sort(model_a(extra).sample.risk) == approx(np.sort(model_a(plain).sample.risk))
    with pytest.raises(InputError, match="has the same same"):
        analysed(frame, predictors=["same"])


def test_too_few_events_are_refused_with_the_count():
    with pytest.raises(InputError, match="Too few events to fit.* 3 with the event"):
        analysed(cohort(200).assign(y=lambda rows: (rows.index < 5).astype(int)))


def test_a_spline_equals_a_natural_cubic_spline_on_the_same_knots():
    frame = cohort()
    analysis = analysed(frame, predictors=["x"], columns={"x": {"transform": "spline"}})
    rows = training_rows(frame, analysis)
    low, *inner, high = knots = rows["x"].quantile([0.05, 0.35, 0.65, 0.95]).tolist()
    formula = f"y ~ 0 + cr(x, knots={inner}, lower_bound={low}, upper_bound={high})"
    theirs = smf.logit(formula, rows).fit(disp=0).predict(frame.iloc[positions(analysis.judged)])
    within = frame["x"].iloc[positions(analysis.judged)].between(low, high).to_numpy()
    assert analysis.model.terms[1].knots == approx(knots)
    assert model_a(analysis).sample.risk[within] == approx(theirs.to_numpy()[within], abs=0.01)
    assert np.diff(spline_basis(high + np.arange(5.0), tuple(knots), 0), 2) == approx(0, abs=1e-9)


def test_a_firth_fit_has_profile_limits_where_walds_would_reverse_the_conclusion():
    frame = pd.DataFrame({"rare": np.arange(3000) < 150, "y": np.arange(3000) >= 3000 - 114}).astype(int)
    analysis = analysed(frame, predictors=["rare"], split=Split(method="every-row"))
    odds = odds_ratios(analysis).iloc[0]
    assert [odds["odds_ratio_lower"], odds["odds_ratio_upper"]] == approx([0.0006, 0.55], rel=0.07)
    term = equation(analysis).iloc[1]
    assert np.exp(term["coefficient"] + 1.96 * term["standard_error"]) == approx(1.3, abs=0.05)
    assert np.exp(term["coefficient_upper"]) == approx(odds["odds_ratio_upper"])


def test_nothing_is_learned_from_held_out_rows():
    frame, split = cohort(), Split(method="file-order")
    frame.loc[::20, "x"] = np.nan
    first = analysed(frame, split=split)
    frame.loc[positions(first.judged), ["x", "site"]] = [90.5, "west"]
    second = analysed(frame, split=split)
    assert predict(second.model, first.judged) == approx(model_a(first).sample.risk)


def test_risk_along_a_predictor_averages_over_the_others():
    frame = cohort()
    analysis = analysed(frame)
    observed, curve = risk_in_bins(analysis, model_a(analysis), "marker"), risk_along(analysis, "marker")
    held = frame.iloc[positions(analysis.judged)]
    theirs = smf.logit("y ~ x + marker + site", training_rows(frame, analysis)).fit(disp=0)
    assert curve.risk.tolist() == approx([theirs.predict(held.assign(marker=m)).mean() for m in (0, 1)])
    assert observed.event_rate.estimate.tolist() == approx(held.groupby("marker")["y"].mean().tolist())


def test_points_become_risks_on_the_training_rows():
    frame = cohort().assign(risk=lambda rows: (rows["x"] / 5).round())
    analysis = analysed(frame, SUPPLIED_PLAN, columns={"risk": {"scale": "points"}})
    theirs = smf.logit("y ~ risk", training_rows(frame, analysis)).fit(disp=0)
    ours = in_file_order(analysis, model_a(analysis).sample.risk)
    assert ours.to_numpy() == approx(theirs.predict(frame.loc[ours.index]).to_numpy())
    assert theirs.predict(pd.DataFrame({"risk": [value_at_risk(analysis.model, 0.2)]}))[0] == approx(0.2)
    with pytest.raises(InputError, match="reversed"):
        analysed(frame.assign(risk=30 - frame["risk"]), analysis.plan)


@pytest.mark.parametrize("update", ["level", "level and slope"])
def test_recalibration_equals_statsmodels_on_the_training_rows(update):
    frame = cohort(shift=0.7)
    analysis = analysed(frame, SUPPLIED_PLAN.with_column("risk", recalibrate=update))
    rows = training_rows(frame, analysis).assign(lp=lambda rows: logit(rows["risk"]))
    if update == "level":
        expected = [*smf.glm("y ~ 1", rows, offset=rows["lp"], family=sm.families.Binomial()).fit().params, 1]
    else:
        expected = list(smf.logit("y ~ lp", rows).fit(disp=0).params)
    assert [analysis.model.shift, analysis.model.slope] == approx(expected)
    assert equation(analysis)["coefficient"].tolist() == approx(expected)
    assert len(model_a(analysis).sample) + len(rows) == len(frame)


def test_a_supplied_risk_is_judged_as_it_is_on_every_row():
    frame = cohort().round(6)
    analysis = analysed(frame, SUPPLIED_PLAN)
    assert in_file_order(analysis, model_a(analysis).sample.risk).tolist() == frame["risk"].tolist()
