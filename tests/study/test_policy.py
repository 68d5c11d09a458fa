import numpy as np
import pytest
from pytest import approx

from riskcore import Condition, InputError, Meeting, summary, tables
from riskcore.core.counts import ADMITTED, EVENT, count_at
from riskcore.core.decision import beds_occupied
from riskcore.core.estimate import Estimate
from riskcore.study.arrays import checked_sample
from riskcore.study.findings.decision import safety_verdicts
from riskcore.study.policy import options, options_table
from riskcore.study.strategies import model_a
from tests.synthetic import SUPPLIED_PLAN, analysed, cohort, patient_error


def test_beds_are_daily_admissions_times_the_stay():
    counts = count_at(checked_sample([0, 0, 0, 1], [0.01, 0.01, 0.01, 0.5]), 40)
    assert beds_occupied(counts.rate(ADMITTED).estimate, per_week=140, stay_days=2) == approx([10])


@pytest.mark.parametrize(("missed", "verdict"), [(0, "met"), (8, "cannot tell"), (25, "not met")])
def test_the_safety_limit_is_judged_by_the_interval(missed, verdict):
    counts = count_at(checked_sample(np.arange(1000) < missed, np.full(1000, 0.001)), 40)
    assert safety_verdicts(counts.rate(EVENT, ~ADMITTED), 0.01) == [verdict]


def test_options_are_priced_against_their_neighbour():
    a, meeting = model_a(analysed(cohort(2000), SUPPLIED_PLAN)), Meeting()
    for ratio in (20, 4, 10):
        meeting = meeting.but(ratio=ratio).pin("")
    table = options_table(options(a, meeting.options))
    assert table["option"].tolist() == ["Ratio 4", "Ratio 10", "Ratio 20"]
    assert table["admitted"].tolist() == [(a.sample.risk >= 1 / (1 + k)).sum() for k in (4, 10, 20)]
    expected = table["unnecessary"].diff() / table["caught"].diff()
    assert table["price"].to_numpy() == approx(expected.to_numpy(), nan_ok=True)


def test_pinning_renames_a_ratio_and_stops_at_four():
    meeting = Meeting().pin("first").pin("second")
    assert [option.name for option in meeting.options] == ["second"]
    for ratio in (1, 2, 3):
        meeting = meeting.but(ratio=ratio).pin("")
    with pytest.raises(InputError, match="at most 4"):
        meeting.but(ratio=5).pin("")


def test_current_practice_is_paired_on_the_rows_where_it_is_known():
    frame = cohort()
    frame["done"] = (frame["x"] > 52).astype(float).mask(frame.index < 100)
    table = tables(analysed(frame, SUPPLIED_PLAN, practice="done"), 5)["current_practice"]
    found = {name: Estimate(*value) for name, *value in table.itertuples(index=False)}
    known = frame.dropna()
    moved = ((known["risk"] >= 1 / 6) - known["done"]).to_numpy()
    event = known["y"].to_numpy()
    for name, values in [
        ("admitted", moved),
        ("missed", -moved * event),
        ("net_benefit", moved * np.where(event, 1, -1 / 5)),
    ]:
        assert found[name].estimate == approx(values.mean())
        assert found[name].error == approx(patient_error(values, np.arange(len(values))), rel=0.05)
    assert found["newly_admitted"].estimate == approx((moved > 0).mean())
    assert found["newly_sent_home"].estimate == approx((moved < 0).mean())
    assert "current_practice" not in tables(analysed(frame, SUPPLIED_PLAN), 5)


def test_rules_change_who_is_admitted_and_leave_the_risks_alone():
    frame, rules = cohort(), [Condition(column="marker"), Condition(column="x", at_least=55)]
    ruled = analysed(frame, SUPPLIED_PLAN, rules=rules)
    found, alone = summary(ruled, 2)["model_a"], summary(analysed(frame, SUPPLIED_PLAN), 2)["model_a"]
    by_score = frame["risk"] >= 1 / 3
    admitted = by_score | (frame["marker"] == 1) | (frame["x"] >= 55)
    assert found["decision"]["admitted"] == admitted.sum()
    assert found["decision"]["missed"] == frame["y"][~admitted].sum()
    assert found["auc"] == approx(alone["auc"])
    marker = tables(ruled, 2)["markers"].iloc[0]
    assert marker["sent_home_by_score"] == (~by_score & (frame["marker"] == 1)).sum() > 0
    assert marker["sent_home_by_policy"] == 0
