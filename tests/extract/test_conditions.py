"""Rules and inclusions, and the other places where a plan can miss its file."""

import pytest

from riskcore import CHEST_PAIN, Condition, analyse, make_record, run_review, summary
from riskcore.extract.cohort import meets
from tests.extract.files import USUAL, cohort_of, demo_rows, notes, question, refusal, ward

WARD = ward().assign(vendor=lambda rows: (rows.age - 25) / 2, unit=["ED", "ICU"] * 100)
PERCENT = USUAL.but(scores=["risk", "vendor"]).with_column("vendor", scale="percent")


def admitted(analysis):
    """At a threshold that no risk reaches, so by the rules alone."""
    return summary(analysis, 0.1)["model_a"]["decision"]["admitted"]


@pytest.mark.parametrize("bound", [7, 14.5])
def test_a_condition_on_a_percentage_is_in_percent(bound):
    condition, expected = Condition(column="vendor", at_least=bound), (WARD.vendor >= bound).sum()
    analysis = analyse(WARD, PERCENT.but(rules=[condition]))
    assert admitted(analysis) == len(cohort_of(WARD, PERCENT.but(include=[condition])).cohort) == expected
    assert admitted(run_review(make_record(analysis), WARD[::-1]).analysis) == expected
    signs = WARD.assign(vendor=WARD.vendor.astype(str) + "%")
    assert admitted(analyse(signs, USUAL.but(scores=["risk", "vendor"], rules=[condition]))) == expected


@pytest.mark.parametrize(("first", "later"), [(1000, 1), (1, 1000)])
def test_a_rule_is_in_its_own_files_unit_and_keeps_its_meaning_in_another(first, later):
    plan = USUAL.but(predictors=["lactate"], answers={"lactate:unit-smaller": "1000"})
    plan = plan.with_column("lactate", typical=(0.2, 30))
    rule = Condition(column="lactate", at_least=2 / first)
    for divisor in (first, later):
        cohort, plan, *_ = cohort_of(
            WARD.assign(lactate=(WARD.lactate / divisor).round(6)), plan.but(rules=[rule])
        )
        assert meets(cohort, rule, plan).sum() == (WARD.lactate >= 2).sum()


def test_either_end():
    rule = Condition(column="age", at_least=80, at_most=35, either=True)
    analysis = analyse(WARD, USUAL.but(rules=[rule]))
    assert admitted(analysis) == ((WARD.age >= 80) | (WARD.age <= 35)).sum()
    assert analysis.plan.describe(rule) == "Age at or above 80 or at or below 35"


@pytest.mark.parametrize("role", ["rules", "include"])
@pytest.mark.parametrize(
    ("condition", "cause"),
    [
        ({"column": "age", "at_least": 80, "at_most": 35}, "No value can meet"),
        ({"column": "age", "at_least": 35, "at_most": 80, "either": True}, "Every value meets"),
        ({"column": "risk", "at_least": 10}, "out of range"),
        ({"column": "unit", "values": ["ED", "ITU"]}, "names “ITU”, and its values are ED, ICU"),
    ],
)
def test_a_condition_that_cannot_work_is_refused(role, condition, cause):
    assert cause in str(refusal(cohort_of, WARD, USUAL.but(**{role: [condition]})))


def test_a_signed_rules_level_may_be_absent_from_a_later_file_once_confirmed():
    record = make_record(analyse(WARD, USUAL.but(rules=[{"column": "unit", "values": ["ICU"]}])))
    later = WARD.assign(unit=["ED", "ITU"] * 100)
    asked = question(run_review, record, later)
    assert admitted(run_review(record, later, answers={asked.key: "keep"}).analysis) == 0


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"columns": {"Risk": {"scale": "percent"}}}, "Spell it “risk”"),
        ({"columns": {"rsik": {"scale": "percent"}}}, "“rsik”, which is not one of its columns"),
        ({"answers": {"rsik:scale": "percent"}}, "“rsik:scale” matches no column and question"),
        ({"after": "2025-01-01"}, "`after` and no date column"),
        ({"scores": ["risk", "other"], "optional": ["other"]}, "score cannot be optional"),
    ],
)
def test_a_plan_that_misses_its_file_gets_a_message(changes, cause):
    assert cause in str(refusal(cohort_of, WARD, USUAL.but(**changes)))


def test_a_plan_cut_down_from_the_built_in_one_needs_only_its_own_columns():
    plan = CHEST_PAIN.but(predictors=["age"], id=None)
    assert len(cohort_of([[row[1], row[11]] for row in demo_rows(50)], plan).cohort) == 50


def test_a_rule_that_no_row_meets_is_a_warning():
    found = cohort_of(WARD, USUAL.but(rules=[{"column": "age", "at_least": 200}]))
    assert "no row meets the rule “Age at or above 200”" in notes(found)


def test_site_subgroups_and_practice_from_the_command_line(cli, tmp_path):
    WARD.assign(hospital=[1, 2, 3, 4] * 50, done=WARD.age > 60).to_csv(tmp_path / "ward.csv", index=False)
    options = "--outcome died --risk risk --site hospital --subgroups unit --practice done --tables --json"
    tables = cli("evaluate", tmp_path / "ward.csv", *options.split())["tables"]
    assert [row["group"] for row in tables["subgroups"]] == ["Everyone", "ED", "ICU", "1", "2", "3", "4"]
    assert "current_practice" in tables
