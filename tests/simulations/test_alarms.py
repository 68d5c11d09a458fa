import pytest

from riskcore import analyse, make_record, run_review, tables
from riskcore.study.findings.groups import Level
from riskcore.study.findings.review import INVESTIGATE, KEEP
from riskcore.study.review_evidence import review_evidence
from tests.simulations.populations import FITTED, SUPPLIED, extract, share

pytestmark = pytest.mark.slow
PLANS = {"supplied": SUPPLIED, "fitted": FITTED}
ABOUT_1_IN_20 = 0.06


def verdicts(source, plan):
    return tables(analyse(source, plan))["subgroups"].set_index("group")["verdict"]


def test_subgroups_of_a_correct_model_seldom_raise_an_alarm():
    alarms = {name: [] for name in PLANS}
    for seed in range(300):
        source = extract(seed)
        for name, plan in PLANS.items():
            alarms[name].append(verdicts(source, plan).isin([Level.MORE, Level.FEWER]).any())
    assert max(share(f"subgroup false alarm, {name}", hits) for name, hits in alarms.items()) <= ABOUT_1_IN_20


@pytest.mark.parametrize(("name", "rows"), [("supplied", 9060), ("fitted", 30_000)])
def test_a_group_with_doubled_risk_is_found(name, rows):
    found = [
        verdicts(extract(seed, rows, annexe=2), PLANS[name])["annexe"] == Level.MORE for seed in range(30)
    ]
    assert share(f"doubled risk found, {name}", found) >= 0.8


def test_an_unchanged_population_seldom_raises_an_alarm():
    alarms = []
    for seed in range(0, 500, 2):
        record = make_record(analyse(extract(seed), FITTED))
        alarms.append(run_review(record, extract(seed + 1, 4500)).verdict == INVESTIGATE)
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
        detected.append(review.verdict == INVESTIGATE)
        measured.append(level["change_lower"] <= shift <= level["change_upper"])
        repaired.append(after.verdict == KEEP)
    results = {"detected": detected, "within its interval": measured, "repaired": repaired}
    assert min(share(f"shift {shift} {name}", hits) for name, hits in results.items()) >= 0.9
