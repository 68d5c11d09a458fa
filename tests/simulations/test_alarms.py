import pytest

from riskcore import analyse, findings, make_record, run_review
from riskcore.spec.history import Verdict
from riskcore.study.review_evidence import review_evidence
from tests.simulations.populations import EVERY_ROW, FITTED, SUPPLIED, extract, share

pytestmark = pytest.mark.slow
PLANS = {"supplied": SUPPLIED, "fitted": FITTED}
ABOUT_1_IN_20 = 0.06


def groups_off(source, plan):
    return [group["group"] for group in findings(analyse(source, plan))["groups_off"]]


@pytest.mark.parametrize(("name", "everyone"), [("supplied", 1), ("supplied", 2), ("fitted", 1)])
def test_no_group_is_named_when_all_or_none_are_shifted(name, everyone):
    quiet = [groups_off(extract(seed, everyone=everyone), PLANS[name]) == [] for seed in range(300)]
    assert share(f"no group named, {name}, everyone's risk times {everyone}", quiet) >= 0.93


@pytest.mark.parametrize(("name", "plan"), [("supplied", SUPPLIED), ("fitted", EVERY_ROW)])
def test_a_group_with_doubled_risk_is_named_alone(name, plan):
    found = [groups_off(extract(seed, annexe=2), plan) == ["annexe"] for seed in range(200)]
    assert share(f"doubled risk named alone, {name}", found) >= 0.9


def test_true_risks_are_seldom_called_off():
    verdicts = [findings(analyse(extract(seed), SUPPLIED))["calibration"] for seed in range(300)]
    assert share("true risks called off", [verdict == "off" for verdict in verdicts]) <= ABOUT_1_IN_20


def test_an_unchanged_population_seldom_raises_an_alarm():
    alarms = []
    for seed in range(0, 500, 2):
        record = make_record(analyse(extract(seed), FITTED))
        alarms.append(run_review(record, extract(seed + 1, 4500)).verdict == Verdict.INVESTIGATE)
    assert share("review false alarm", alarms) <= ABOUT_1_IN_20


@pytest.mark.parametrize("shift", [0.95, -0.95])
def test_a_planted_shift_is_detected_measured_and_repaired(shift):
    detected, measured, repaired = [], [], []
    for seed in range(0, 80, 2):
        review = run_review(make_record(analyse(extract(seed), FITTED)), extract(seed + 1, shift=shift))
        level = (
            review_evidence(review).comparison_table().set_index("measure").loc["calibration_in_the_large"]
        )
        # A stratified split all but forces the level, so the update is judged on a third extract.
        after = run_review(review.adopt("level"), extract(seed + 1000, shift=shift))
        detected.append(review.verdict == Verdict.INVESTIGATE)
        measured.append(level["change_lower"] <= shift <= level["change_upper"])
        repaired.append(after.verdict == Verdict.KEEP)
    results = {"detected": detected, "within its interval": measured, "repaired": repaired}
    assert min(share(f"shift {shift} {name}", hits) for name, hits in results.items()) >= 0.9
