import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx
from statsmodels.stats.proportion import proportion_confint

from riskcore import InputError, decision_curve
from riskcore.core.counts import (
    ADMITTED,
    ALL,
    CAUGHT,
    EVENT,
    GAINED,
    MISSED,
    OTHER,
    SAFE,
    UNNECESSARY,
    count_at,
    ratio_at,
    threshold_at,
)
from riskcore.core.decision import chance_of_being_best, stretches
from riskcore.study.arrays import checked_sample
from riskcore.study.findings.decision import gain_on_defaults
from riskcore.study.sweep import SLIDER_RATIOS
from tests.synthetic import patient_error, sample

RATIOS = np.array([1, 3, 4, 9, 40.0])
RISKS = st.sampled_from([0, 1, *threshold_at(RATIOS)]) | st.floats(0, 1)
ROWS = st.lists(st.tuples(st.booleans(), RISKS, RISKS, st.integers(0, 25)), min_size=1, max_size=30)


@pytest.fixture
def worked():
    """Model A's counts are 105/1,200/18/1,806 at ratio 40, and B's are 123/2,133/0/873."""
    sizes = [105, 1200, 18, 933, 873]
    return checked_sample(np.repeat([1, 0, 1, 0, 0], sizes), np.repeat([0.1, 0.1, 0.02, 0.02, 0.001], sizes))


@pytest.mark.parametrize(
    ("shift", "expected", "benefit", "missed", "avoided"),
    [
        (0, [105, 1200, 18, 1806], 0.023969, (0.987, 0.625, 1.555), 347.1),
        (0.95, [123, 2133, 0, 873], 0.022267, (0, 0, 0.438), 279.0),
    ],
)
def test_worked_example(worked, shift, expected, benefit, missed, avoided):
    counts = count_at(worked.recalibrated(shift), 40)
    assert [counts.count(cells)[0] for cells in (CAUGHT, UNNECESSARY, MISSED, SAFE)] == expected
    assert counts.net_benefit().at(0).estimate == approx(benefit, abs=5e-7)
    assert counts.net_benefit(ALL).at(0).estimate == approx(0.015292, abs=5e-7)
    assert counts.rate(EVENT, ~ADMITTED).at(0).times(100)[:3] == approx(missed, abs=5e-4)
    assert 1000 * counts.admissions_avoided().at(0).estimate == approx(avoided, abs=0.05)


def test_the_price_of_model_b_includes_the_chosen_ratio(worked):
    counts = count_at(worked.recalibrated(0.95), 40, worked.risk)
    assert (counts.count(GAINED)[0], counts.count(GAINED & EVENT)[0]) == (951, 18)
    price, lower, upper, _ = counts.price().at(0)
    assert (round(price, 1), round(lower), round(upper)) == (51.8, 33, 82)
    assert counts.net_benefit(OTHER, over=ADMITTED).at(0)[1:3] == approx((-0.0016, 0.0042), abs=2e-4)


def test_net_benefit_equals_dcurves():
    dca = pytest.importorskip("dcurves").dca
    rows = sample(800)
    ours = decision_curve(rows.outcome, rows.risk, ratios=SLIDER_RATIOS[::8])
    frame = pd.DataFrame({"y": rows.outcome.astype(int), "p": rows.risk})
    theirs = dca(frame, "y", ["p"], thresholds=ours["threshold"].tolist())
    model, everyone = (theirs[theirs["model"] == name] for name in ("p", "all"))
    assert ours["caught"].to_numpy() == approx(800 * model["tp_rate"].to_numpy())
    assert ours["unnecessary"].to_numpy() == approx(800 * model["fp_rate"].to_numpy())
    assert ours["net_benefit"].to_numpy() == approx(model["net_benefit"].to_numpy())
    assert ours["net_benefit_all"].to_numpy() == approx(everyone["net_benefit"].to_numpy())
    assert ours["avoided"].to_numpy() == approx(model["net_intervention_avoided"].to_numpy())
    quick = decision_curve(rows.outcome, rows.risk, ratios=ours["ratio"], intervals=False)
    pd.testing.assert_frame_equal(quick, ours[quick.columns])


@given(ROWS)
def test_cells_and_differences_equal_a_loop_and_only_the_same_strategy_leaves_no_doubt(rows):
    outcome, risk, other, patient = map(np.array, zip(*rows, strict=True))
    counts = count_at(checked_sample(outcome, risk, patient=patient), RATIOS, other)
    for at, ratio in enumerate(RATIOS):
        own, others = risk >= 1 / (1 + ratio), other >= 1 / (1 + ratio)
        assert counts.cells[at].tolist() == np.bincount(4 * outcome + 2 * own + others, minlength=8).tolist()
        worth, moved = np.where(outcome, 1, -1 / ratio), 1.0 * own - others
        for found, values in [
            (counts.net_benefit(over=OTHER), worth * moved),
            (counts.change(), moved),
            (counts.change(EVENT), moved * outcome),
        ]:
            estimate, lower, upper, _ = found.at(at)
            assert estimate == approx(values.mean(), abs=1e-9)
            assert lower <= estimate <= upper and (lower < upper) == moved.any()
        if len(rows) ** 2 >= 10 * (np.bincount(patient) ** 2).sum():
            values = worth * own
            error = max(patient_error(values, patient), values.std() / np.sqrt(len(values)))
            assert counts.net_benefit().at(at).error == approx(error, abs=1e-6)


def test_a_difference_on_a_few_rows_weights_each_cells_wilson_limits():
    """Of 3,000 rows, one strategy alone admits 12 without an event, and the other alone admits 8."""
    own, other = np.arange(3000) < 12, np.arange(3000) >= 2992
    counts = count_at(checked_sample(np.zeros(3000), own), 40, 1.0 * other)
    (_, no_event), (_, most_own), (least_other, _) = (
        proportion_confint(rows, 3000, method="wilson") for rows in (0, 12, 8)
    )
    down = np.linalg.norm([no_event, (most_own - 12 / 3000) / 40, (8 / 3000 - least_other) / 40])
    assert counts.net_benefit(over=OTHER).at(0)[:2] == approx((-0.1 / 3000, -0.1 / 3000 - down), rel=1e-4)
    assert counts.change(EVENT).at(0)[:3] == approx((0, -no_event, no_event))


@pytest.mark.parametrize("returning", [False, True])
def test_a_difference_on_many_rows_has_the_usual_paired_error(returning):
    rows = sample(6000, returning=returning)
    other = np.roll(rows.risk, 500)
    moved = 1.0 * (rows.risk >= 0.2) - (other >= 0.2)
    error = patient_error(moved, rows.patient_ids if returning else np.arange(6000))
    assert count_at(rows, 4, other).change().at(0).error == approx(error, rel=0.01)


@given(ROWS, st.randoms())
def test_curves_ignore_row_order_and_admit_more_as_the_ratio_rises(rows, random):
    def curve():
        outcome, risk, _, patient = zip(*rows, strict=True)
        return decision_curve(outcome, risk, patient=patient, ratios=RATIOS)

    first = curve()
    random.shuffle(rows)
    pd.testing.assert_frame_equal(first, curve())
    assert first["admitted"].is_monotonic_increasing
    assert (first[["caught", "missed", "unnecessary", "safe"]].sum(axis=1) == len(rows)).all()


def test_a_rate_gets_wilsons_interval_on_the_effective_sample():
    rows = sample(600, returning=True)
    home = rows.take(rows.risk < 0.2)
    missed = home.outcome.astype(float)
    effective = missed.var() / patient_error(missed, home.patient_ids) ** 2
    assert effective < len(home)
    expected = proportion_confint(missed.mean() * effective, effective, method="wilson")
    assert count_at(rows, 4).rate(EVENT, ~ADMITTED).at(0)[1:3] == approx(expected)


def test_repeating_each_patients_row_narrows_no_interval():
    rows = sample(200)
    thrice = [np.repeat(part, 3) for part in (rows.outcome, rows.risk, np.arange(200))]
    once, again = decision_curve(rows.outcome, rows.risk), decision_curve(*thrice[:2], patient=thrice[2])
    pd.testing.assert_frame_equal(once.filter(regex="lower|upper"), again.filter(regex="lower|upper"))


def test_the_gain_on_admitting_all_is_in_doubt_when_few_are_sent_home_without_an_event():
    rows = checked_sample(np.arange(1000) < 40, np.repeat([0.1, 0.005], [950, 50]))
    counts = count_at(rows, np.array([100, 400.0]))
    most_missed = 1000 * proportion_confint(0, 1000, method="wilson")[1]
    assert counts.admissions_avoided().at(0)[:2] == approx((0.05, (50 - 100 * most_missed) / 1000), abs=1e-3)
    assert counts.admissions_avoided().at(1)[:3] == (0, 0, 0)


def test_the_gain_on_admitting_all_has_the_usual_error_in_a_large_sample():
    rows = sample(50_000)
    values = np.where(rows.outcome, -4, 1) * (rows.risk < 0.2)
    found = count_at(rows, 4).admissions_avoided().at(0)
    assert (found.estimate, found.error) == approx((values.mean(), values.std() / 50_000**0.5), rel=0.01)


def test_a_rate_among_nobody_says_why():
    rate = count_at(checked_sample([0, 1], [0.3, 0.4]), np.array([1.0, 40.0])).rate(EVENT, ~ADMITTED)
    assert (rate.at(0).estimate, rate.at(0).reason) == (0.5, "")
    assert np.isnan(rate.at(1).estimate) and "nobody" in rate.at(1).reason


@given(st.floats(1e-6, 1 - 1e-6))
def test_a_typed_threshold_admits_a_risk_exactly_on_it(threshold):
    assert count_at(checked_sample([1], [threshold]), ratio_at(threshold)).count(ADMITTED)[0] == 1
    assert threshold_at(ratio_at(threshold)) == approx(threshold)


def test_model_b_admits_whom_a_admits_at_a_higher_ratio():
    rows = sample(3000, centre=-3.5)
    assert 40 * np.exp(0.95) == approx(103.43, abs=0.005)
    assert (count_at(rows.recalibrated(0.95), 40).cells == count_at(rows, 40 * np.exp(0.95)).cells).all()


@pytest.mark.parametrize(
    ("outcome", "risk", "patient", "message"),
    [
        ([], [], None, "0 outcomes"),
        ([0, 1], [0.1], None, "2 outcomes and 1 risks"),
        ([0, 2], [0.1, 0.2], None, "0 or 1"),
        ([0, 1], [0.1, np.nan], None, "between 0 and 1"),
        ([0, 1], [0.1, np.inf], None, "between 0 and 1"),
        ([0, 1], [0.1, 0.2], ["a"], "1 patients for 2 rows"),
    ],
)
def test_bad_arrays_are_refused(outcome, risk, patient, message):
    with pytest.raises(InputError, match=message):
        decision_curve(outcome, risk, patient=patient)


def test_advantage_is_over_the_better_default():
    rows = sample()
    table = decision_curve(rows.outcome, rows.risk, ratios=RATIOS)
    expected = table["net_benefit"] - table["net_benefit_all"].clip(lower=0)
    assert gain_on_defaults(count_at(rows, RATIOS)).estimate == approx(expected.to_numpy())
    assert stretches(RATIOS, np.array([True, False, True, True, False])) == [(1, 1), (4, 9)]


@pytest.mark.parametrize("returning", [False, True])
def test_chance_of_being_best_equals_a_bootstrap_of_patients(returning):
    rows, ratio = sample(300, 3, returning=returning), 12
    patient = np.unique(rows.patient_ids, return_inverse=True)[1] if returning else np.arange(300)
    worth, patients = np.where(rows.outcome, 1, -1 / ratio), patient.max() + 1
    strategies = np.array([0 * worth, worth, worth * (rows.risk >= 1 / (1 + ratio))])
    # Half a patient joins each of the four cells.
    strategies = np.c_[strategies, [[0, 0, 0, 0], [1, 1, -1 / ratio, -1 / ratio], [1, 0, -1 / ratio, 0]]]
    shares = np.r_[np.ones(patients), [0.5] * 4] / (patients + 2)
    weights = np.random.default_rng(0).multinomial(patients, shares, 4000)[:, np.r_[patient, -4:0]]
    benefit = weights @ strategies.T / weights.sum(axis=1, keepdims=True)
    *chances, value = chance_of_being_best(rows, ratio).values()
    assert chances == approx(np.bincount(benefit.argmax(axis=1), minlength=3) / 4000, abs=0.04)
    assert value == approx(benefit.max(axis=1).mean() - benefit.mean(axis=0).max(), abs=2e-4)
    assert list(chance_of_being_best(rows, ratio).values()) == [*chances, value]


def test_a_lead_that_rests_on_a_few_rows_without_an_event_is_not_certain():
    rows = checked_sample(np.arange(3000) < 150, np.repeat([0.1, 0.001], [2980, 20]))
    assert chance_of_being_best(rows, 40)["score"] == approx(np.exp(-0.5), abs=0.03)


@pytest.mark.parametrize("ratios", [[4], np.geomspace(0.2, 30, 12)])
@pytest.mark.parametrize("rival", ["none", "in the same order", "unlike"])
def test_pairs_of_one_patients_rows_match_a_plain_loop(ratios, rival):
    random = np.random.default_rng(5)
    risk, patients = random.random(300), np.maximum(random.integers(-10, 90, 300), 0)
    other = {"none": None, "in the same order": risk**2, "unlike": random.random(300)}[rival]
    sample = checked_sample(random.random(300) < risk, risk, patients)
    by_other = np.zeros(300) if other is None else other
    for pairs, ratio in zip(count_at(sample, ratios, other).pairs, ratios, strict=True):
        cell = 4 * sample.outcome + 2 * (risk >= threshold_at(ratio)) + (by_other >= threshold_at(ratio))
        expected = np.zeros((8, 8))
        for one, another in np.argwhere((patients[:, None] == patients) & ~np.eye(300, dtype=bool)):
            expected[cell[one], cell[another]] += 1
        assert (pairs == expected).all()
