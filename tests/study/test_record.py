import datetime
import json
from pathlib import Path

import pytest
from pytest import approx

from riskcore import InputError, Meeting, Minutes, Record, make_record, reproduce, run_review, summary, tables
from riskcore.demo import demo_extract
from riskcore.study.findings.record import changed_since
from riskcore.study.strategies import model_a
from tests.synthetic import SUPPLIED_PLAN, analysed, cohort, extract_of

MEETING = Meeting(ratio=25, beds=12, stay_days=1.5, safety_limit=0.01).pin("=1+1")
MINUTES = Minutes(decision="pilot", reasons="<b>x</b>", review_date=datetime.date(2030, 1, 1))


@pytest.fixture(scope="module")
def record(demo):
    return make_record(demo, MEETING, MINUTES)


def test_a_record_survives_json(record):
    loaded = Record.checked(record.to_json().encode())
    assert (loaded, loaded.reference) == (record, record.reference)


def test_a_record_promises_the_figures_on_screen(demo, record):
    shown = summary(demo, 25)["model_a"]
    assert record.promised.counts["missed"] == shown["decision"]["missed"]
    assert dict(record.promised.measures["auc"]) == shown["auc"]


def test_the_record_and_its_file_reproduce_every_number(demo, record):
    again = reproduce(Record.checked(record.to_json()), demo_extract())
    assert summary(again, 25) == summary(demo, 25)
    assert changed_since(record, again, MEETING) == []
    with pytest.raises(InputError, match="not the file"):
        reproduce(record, demo_extract(later=True))


@pytest.mark.parametrize("score", [{}, {"recalibrate": "level and slope"}, {"scale": "points"}])
def test_a_supplied_score_is_recorded_and_reproduced(score):
    frame = cohort().assign(
        risk=lambda rows: (30 * rows["risk"]).round() if "scale" in score else rows["risk"]
    )
    analysis = analysed(frame, SUPPLIED_PLAN.with_column("risk", **score))
    record = Record.checked(make_record(analysis).to_json())
    assert summary(reproduce(record, analysis.extract)) == summary(analysis)


def test_each_later_change_is_named():
    frame = cohort()
    analysis = analysed(frame)
    record = make_record(analysis, MEETING)
    promised = make_record(analysis, MEETING.but(ratio=3)).promised
    assert changed_since(record, analysed(frame[1:]), MEETING) == ["the file"]
    assert changed_since(record, analysed(frame, predictors=["x"]), MEETING) == ["the plan"]
    assert changed_since(record, analysis, MEETING.but(ratio=30)) == ["the cost ratio"]
    assert changed_since(record, analysis, MEETING.but(beds=13)) == ["the limits or options"]
    assert changed_since(record.but(promised=promised), analysis, MEETING) == ["the model's figures"]


def test_the_reference_changes_with_the_rule_and_the_minutes(record):
    versions = [
        record,
        record.but(minutes=MINUTES.but(decision="reject")),
        record.but(model=record.model.but(slope=0.9)),
        record.but(plan=record.plan.but(rules=[{"column": "ecg_ischemia"}])),
        record.but(meeting=MEETING.but(ratio=26)),
    ]
    assert len({version.reference for version in versions}) == len(versions)


def test_no_output_holds_an_identifier():
    analysis = analysed(cohort().assign(id=[f"ZQ{row // 2}" for row in range(1500)]), id="id")
    outputs = [make_record(analysis).to_json(), json.dumps(summary(analysis))]
    assert "ZQ" not in "".join([*outputs, *(table.to_csv() for table in tables(analysis).values())])


def test_a_damaged_or_later_record_is_refused(record):
    for text in [
        "",
        "[]",
        record.to_json()[:-50],
        record.to_json().replace('"version": 2', '"version": 3', 1),
    ]:
        with pytest.raises(InputError, match="not a valid record"):
            Record.checked(text)


def test_a_record_from_the_first_version_still_opens_and_predicts():
    """The fixture stands for records that committees hold. Never rewrite it."""
    record = Record.checked((Path(__file__).parent / "record-v1.json").read_bytes())
    rows = cohort(2).assign(y=[0, 1], x=[50.5, 70.5], marker=[0, 1], site=["north", "south"])
    assert record.reference == "2027-01-02-61b62e8e"
    assert sorted(model_a(run_review(record, extract_of(rows)).analysis).sample.risk) == approx(
        [0.1239966, 0.80168467]
    )


def test_a_record_is_restored_from_its_own_coefficients_and_never_refitted(demo, record):
    signed = record.but(model=record.model.but(intercept=record.model.intercept + 0.5))
    restored = reproduce(signed, demo_extract())
    assert restored.model == signed.model
    assert (
        summary(restored, shift=None)["model_a"]["decision"]["admitted"]
        == summary(demo, shift=0.5)["model_b"]["decision"]["admitted"]
    )


def edited(record, path, value):
    fields = inner = json.loads(record.to_json() if isinstance(record, Record) else record)
    *route, last = path
    for key in route:
        inner = inner[key]
    if value is None:
        del inner[last]
    else:
        inner[last] = value
    return json.dumps(fields)


@pytest.mark.parametrize(
    ("path", "value"),
    [
        (("model", "intercept"), -3),
        (("promised", "measures", "auc", "lower"), 0.5),
        (("promised", "groups", 0, "counts", "missed"), 0),
        (("minutes", "triggers", "auc"), 0.5),
        (("last_date",), "2020-01-01"),
        (("inputs", "age", "missing"), 9),
    ],
)
def test_a_record_that_was_edited_is_refused(record, path, value):
    with pytest.raises(InputError, match=f"changed after it was saved as {record.reference}"):
        Record.checked(edited(record, path, value))


@pytest.mark.parametrize(
    ("path", "value"),
    [
        (("promised", "measures", "auc"), None),
        (("promised", "counts", "events"), None),
        (("promised", "counts", "missed"), 0),
        (("promised", "measures", "events_among_sent_home", "estimate"), 0.5),
        (("promised", "groups", 0, "measures", "auc"), None),
        (("model", "levels", "site"), None),
        (("model", "terms", 0), None),
        (("inputs", "x"), None),
        (("version",), 2),
    ],
)
def test_an_incomplete_or_inconsistent_record_of_format_1_gets_a_message(path, value):
    with pytest.raises(InputError, match="not a valid record"):
        Record.checked(edited((Path(__file__).parent / "record-v1.json").read_text("utf-8"), path, value))


def test_a_record_of_format_1_can_be_saved_again_and_keeps_its_reference():
    record = Record.checked((Path(__file__).parent / "record-v1.json").read_bytes())
    assert Record.checked(record.to_json()) == record and json.loads(record.to_json())["reference"].endswith(
        "61b62e8e"
    )
