"""Each statistic on synthetic data, against a library or a slow and obvious version."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx
from scipy.special import expit, logit, ndtri
from sklearn import metrics

from riskcore import performance
from riskcore.core import calibration
from riskcore.core.accuracy import accuracy_measures, at_event_rate
from riskcore.core.calibration import fit_level, fit_line, level_and_slope
from riskcore.core.counts import count_at
from riskcore.core.discrimination import CURVE_POINTS, auc, auc_difference, ranking_curves
from riskcore.core.estimate import Estimate
from riskcore.core.groups import standardised_difference
from riskcore.core.sample import Sample
from riskcore.core.sample_size import rows_for_level, rows_for_slope, rows_to_fit
from tests.synthetic import patient_error, sample

RISKS = st.sampled_from([0, 0.1, 0.5, 1]) | st.floats(0, 1)
ROWS = st.lists(st.tuples(st.booleans(), RISKS, st.integers(0, 12)), min_size=1, max_size=25)


def measured(rows):
    return performance(rows.outcome, rows.risk, patient=rows.patient_ids).set_index("measure")


def wins(outcome, score):
    """For each pair of an event and another row: 1, 0 or a half for a tie."""
    return (np.sign(score[outcome, None] - score[~outcome]) + 1) / 2


def delong_error(pairs):
    return np.sqrt(sum(means.var(ddof=1) / len(means) for means in (pairs.mean(axis=0), pairs.mean(axis=1))))


def test_overall_measures_equal_scikit_learn():
    rows = sample()
    found = measured(rows)["estimate"]
    for name, theirs in [
        ("auc", metrics.roc_auc_score),
        ("average_precision", metrics.average_precision_score),
        ("brier", metrics.brier_score_loss),
        ("scaled_brier", metrics.r2_score),
        ("log_loss", metrics.log_loss),
    ]:
        assert found[name] == approx(theirs(rows.outcome.astype(int), rows.risk)), name
    assert found["oe_ratio"] == approx(rows.outcome.sum() / rows.risk.sum())


def test_delong_equals_a_table_of_every_pair():
    rows = sample()
    rows, other = rows.with_risk(rows.risk.round(1)), rows.risk + np.random.default_rng(0).normal(0, 0.1, 400)
    first, second = wins(rows.outcome, rows.risk), wins(rows.outcome, other)
    for found, pairs in [(auc(rows), first), (auc_difference(rows, other)[0], first - second)]:
        assert (found.estimate, found.error) == approx((pairs.mean(), delong_error(pairs)))


def test_errors_with_re_attendances_agree_with_leaving_out_each_patient():
    rows = sample(700, returning=True)

    def figures(part):
        scaled = calibration.scoring_rules(part)["scaled_brier"]
        return auc(part), scaled, standardised_difference(logit(part.risk), part.outcome, part.patient_ids)

    left = np.array(
        [
            [value.estimate for value in figures(rows.take(rows.patient_ids != one))]
            for one in set(rows.patient_ids)
        ]
    )
    assert [value.error for value in figures(rows)] == approx(left.std(axis=0) * len(left) ** 0.5, rel=0.05)
    squared = (rows.outcome - rows.risk) ** 2
    assert calibration.scoring_rules(rows)["brier"].error == approx(patient_error(squared, rows.patient_ids))


def test_level_and_slope_equal_statsmodels():
    rows = sample().recalibrated(0.4)
    y, lp, found = (
        rows.outcome.astype(int),
        logit(rows.risk),
        level_and_slope(rows, fit_level(rows), fit_line(rows)),
    )
    joint = sm.Logit(y, sm.add_constant(lp)).fit(disp=0)
    level = sm.GLM(y, np.ones(400), sm.families.Binomial(), offset=lp).fit(tol=1e-12)
    assert found["calibration_intercept"][1:3] == approx(joint.conf_int()[0])
    assert found["calibration_slope"][1:3] == approx(joint.conf_int()[1])
    assert found["calibration_in_the_large"][1:3] == approx(level.conf_int()[0])
    at_threshold = joint.get_prediction([[1, logit(0.2)]]).conf_int()[0]
    applied = calibration.ratio_applied(calibration.fit_line(rows), np.array([4.0])).at(0)
    assert applied[1:3] == approx((1 / at_threshold - 1)[::-1])


def test_model_b_keeps_the_auc_and_slope_and_moves_the_level():
    a, b = (measured(sample().recalibrated(shift))["estimate"] for shift in (0, 0.95))
    assert b[["auc", "calibration_slope"]].tolist() == approx(a[["auc", "calibration_slope"]].tolist())
    assert b["calibration_in_the_large"] == approx(a["calibration_in_the_large"] - 0.95)


def test_calibration_errors_agree_with_a_local_line_at_every_row():
    rows, gaps = sample(300), []
    for risk in rows.risk:
        distance = np.abs(rows.risk - risk)
        weight = (1 - (distance / np.sort(distance)[199]).clip(max=1) ** 3) ** 3
        gaps.append(abs(np.polyval(np.polyfit(rows.risk, rows.outcome, 1, w=weight**0.5), risk) - risk))
    found = [value.estimate for value in calibration.calibration_errors(rows).values()]
    assert found == approx([np.mean(gaps), np.quantile(gaps, 0.9), np.max(gaps)], abs=5e-4)


@pytest.mark.parametrize("counts", [(900, 100), (100, 900), (500, 500), (50, 900, 50), (400, 300, 300)])
def test_a_calibrated_score_with_few_values_shows_no_calibration_error(counts):
    risks = [0.1, 0.2, 0.3][: len(counts)]
    outcome = np.concatenate([np.arange(n) < round(n * risk) for n, risk in zip(counts, risks, strict=True)])
    found = calibration.calibration_errors(Sample(outcome, np.repeat(risks, counts)))
    assert found["emax"].estimate == approx(0, abs=1e-9)


def test_the_smooth_curve_recovers_a_known_miscalibration():
    rows = sample(20_000).recalibrated(0.95)
    curve = calibration.smooth_curve(rows, calibration.fit_smooth(rows))
    truth = expit(logit(curve["predicted"]) - 0.95)
    assert (curve["observed"] - truth).abs().max() < 0.03
    assert truth.between(curve["observed_lower"], curve["observed_upper"]).mean() > 0.8


def test_bins_are_deciles_and_tied_risks_share_one():
    risk = sample().risk
    deciles = pd.qcut(risk, 10, labels=False)
    assert [rows.tolist() for rows in calibration.risk_bins(risk, 10)] == [
        (deciles == at).tolist() for at in range(10)
    ]
    assert [rows.sum() for rows in calibration.risk_bins(np.repeat([0.1, 0.2], [350, 50]), 10)] == [350, 50]


def test_ranking_curves_are_thinned_and_keep_their_area():
    rows = sample(20_000)
    curves = ranking_curves(rows)
    area = metrics.auc(curves["false_positive_rate"], curves["sensitivity"])
    assert len(curves) <= CURVE_POINTS and area == approx(auc(rows).estimate, abs=1e-3)
    assert curves["ppv"].iloc[-1] == approx(rows.outcome.mean())


def test_accuracy_equals_scikit_learn():
    rows = sample()
    y, admitted = rows.outcome, rows.risk >= 0.2
    assert {
        name: found.estimate[0] for name, found in accuracy_measures(count_at(rows, 4)).items()
    } == approx(
        {
            "sensitivity": metrics.recall_score(y, admitted),
            "specificity": metrics.recall_score(~y, ~admitted),
            "ppv": metrics.precision_score(y, admitted),
            "npv": metrics.precision_score(~y, ~admitted),
            "f1": metrics.f1_score(y, admitted),
            "accuracy": metrics.accuracy_score(y, admitted),
            "accuracy_of_admitting_nobody": 1 - y.mean(),
        }
    )


def test_predictive_value_at_another_event_rate():
    good = Estimate(0.99, 0.98, 0.995)
    ppv = at_event_rate(good, good, 0.005)["ppv"]
    assert ppv.lower < ppv.estimate == approx(0.332, abs=5e-4) and ppv.estimate < ppv.upper


def test_standardised_difference_uses_the_mean_of_the_two_variances():
    found = standardised_difference(np.array([1, 3, np.nan, 4, 7, 10]), np.arange(6) < 3, None)
    assert found.estimate == approx((2 - 7) / np.sqrt((2 + 9) / 2))


def test_sample_sizes_equal_the_published_ones():
    assert rows_to_fit(0.288, 24, 0.174) == [623, 662, 221]
    assert rows_to_fit(0.288, 36, 0.174) == [934, 992, 221]
    assert rows_for_level(0.1) == approx(0.9 / (0.1 * 0.051**2), rel=1e-3)
    assert rows_for_slope(-5 + 2.5 * ndtri(np.arange(0.5, 50_000) / 50_000)) == approx(4554, rel=0.01)


@given(ROWS, st.randoms())
def test_every_measure_ignores_row_order_and_has_a_value_or_a_reason(rows, random):
    def table():
        outcome, risk, patient = zip(*rows, strict=True)
        return performance(outcome, risk, patient=patient)

    first = table()
    random.shuffle(rows)
    assert table()["estimate"].tolist() == approx(first["estimate"].tolist(), abs=1e-5, rel=1e-4, nan_ok=True)
    assert (first["estimate"].notna() | (first["reason"] != "")).all()
    assert not ((first["lower"] > first["estimate"]) | (first["upper"] < first["estimate"])).any()


@given(ROWS)
def test_auc_counts_pairs_and_is_never_flipped(rows):
    outcome, risk, _ = map(np.array, zip(*rows, (True, 0.3, 0), (False, 0.3, 0), strict=True))
    assert auc(Sample(outcome, risk)).estimate == approx(wins(outcome, risk).mean())
    assert auc(Sample(outcome, -risk)).estimate == approx(1 - wins(outcome, risk).mean())


def test_thousands_of_rows_from_one_patient_give_no_false_precision():
    rows = sample(3000)
    found = performance(rows.outcome, rows.risk, patient=np.zeros(3000)).set_index("measure")
    widths = found["upper"] - found["lower"]
    assert (widths[["auc", "brier", "oe_ratio", "calibration_slope"]] > 0.5).all()
    assert found.loc[["eavg", "e90", "emax"], ["lower", "upper"]].isna().all(axis=None)
