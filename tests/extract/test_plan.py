"""The Plan as a saved file, and the first guess at one."""

import re
from pathlib import Path

import pandas as pd
import pytest

from riskcore import CHEST_PAIN, Column, Plan, analyse, read_extract
from riskcore.extract.cohort import is_level
from riskcore.extract.suggest import suggest
from tests.extract.files import as_csv, changed, cohort_of, contents, demo_rows, refusal, ward

PAGE = (Path(__file__).parents[2] / "docs" / "plan.md").read_text(encoding="utf-8")
EXAMPLE = Plan.checked(re.search(r"```json\n(.*?)```", PAGE, re.DOTALL)[1])


@pytest.mark.parametrize(
    "plan", [CHEST_PAIN, EXAMPLE, EXAMPLE.but(extracted_on="2026-04-30", name="Süd “<b>”")]
)
def test_a_plan_survives_json(plan):
    assert Plan.checked(plan.to_json()) == Plan.checked(plan.to_json().encode("utf-8-sig")) == plan


def test_the_documented_example_reads_a_file_without_a_question():
    rows = [
        ["mrn", "status", "age", "sex", "crp"],
        ["a", "Readmitted", 70, 1, "<4"],
        ["b", "Home", 60, 2, 30],
        ["c", "Home", 9, 2, 8],
    ]
    cohort = cohort_of(rows, EXAMPLE)
    assert cohort.cohort[cohort.plan.outcome].tolist() == [True, False]
    assert is_level(cohort.cohort["sex"], "Male").tolist() == [True, False]


def test_every_field_is_documented():
    assert [name for name in [*Plan.model_fields, *Column.model_fields] if f"`{name}`" not in PAGE] == []


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("{", "Invalid JSON"),
        ('{"outcome": "y"}', "choose predictors"),
        ('{"outcome": "y", "predictors": ["y"]}', "two roles"),
        ('{"outcome": "y", "predictors": ["x"], "id": "x"}', "is the patient id"),
        ('{"outcome": "y", "predictors": ["x"], "version": 3}', "version"),
        ('{"outcome": "y", "predictors": ["x"], "predicters": []}', "predicters"),
    ],
)
def test_an_invalid_plan_is_refused_with_its_cause(text, cause):
    assert cause in str(refusal(Plan.checked, text))


def awkward(rows):
    rows = changed(rows, "sex", {"Male": 1, "Female": 2}.get)
    rows = changed(rows, "major_event_30d", ["Well", "MACE"].__getitem__)
    rows = changed(rows, "troponin_ng_l", lambda x: 9999999 if x is None else x)
    return [["Pulse" if name == "heart_rate" else name for name in rows[0]], *rows[1:]]


def test_answers_are_reused_on_the_next_file():
    first, later = demo_rows(400), demo_rows(500)
    answers = {"sex": "1", "major_event_30d": "mace", "troponin_ng_l": "missing", "heart_rate": "Pulse"}
    keyed = {asked.key: answers[asked.column] for asked in refusal(cohort_of, awkward(first)).problems}
    kept = Plan.checked(cohort_of(awkward(first), answers=keyed).plan.to_json())
    assert contents(cohort_of(awkward(later), kept)) == contents(cohort_of(later))
    assert contents(cohort_of(later, kept)) == contents(cohort_of(later))


def test_an_answer_about_other_codes_is_not_reused():
    rows = changed(demo_rows(), "sex", {"Male": 1, "Female": 0}.get)
    assert "What do its codes mean" in str(refusal(cohort_of, rows, answers={"sex:codes(1/2)": "1"}))


@pytest.mark.parametrize(("name", "scores"), [("HEART score", []), ("risk_pct", ["risk_pct"])])
def test_a_score_is_never_suggested_as_a_predictor(name, scores):
    frame = ward().drop(columns="risk").assign(site=["North", "South"] * 100, **{name: [*range(10)] * 20})
    found = suggest(read_extract(frame).sheets[""])
    assert (found["scores"], found["site"], name in found["predictors"]) == (scores, "site", False)


def test_a_history_of_disease_and_a_site_are_not_guessed_to_be_the_outcome():
    frame = pd.DataFrame({"Cancer": ["Y", "N"] * 20, "Died30": [0, 1] * 20, "Hospital": ["a", "b"] * 20})
    assert suggest(read_extract(frame).sheets[""])["outcome"] == "Died30"
    found = suggest(read_extract(frame[["Hospital"]].assign(score=range(40))).sheets[""])
    assert (found["outcome"], found["site"]) == (None, "Hospital")


def test_suggestions_for_the_demo():
    found = suggest(read_extract(as_csv(demo_rows(700))).sheets[""])
    assert [found[role] for role in ("outcome", "id", "date", "practice")] == [
        "major_event_30d",
        "patient_id",
        "arrival_date",
        "admitted",
    ]
    assert set(CHEST_PAIN.predictors) <= set(found["predictors"])


@pytest.mark.parametrize(
    ("name", "outcome", "event", "scores", "rows", "events"),
    [
        ("framingham", "TenYearCHD", [], [], 4240, 644),
        ("gusto", "day30", [], [], 40_830, 2851),
        ("df_binary", "cancer", [], ["cancerpredmarker"], 750, 105),
        ("aSAH", "outcome", ["Poor"], [], 113, 41),
    ],
)
def test_public_files_run_untouched_on_the_suggested_plan(shared, name, outcome, event, scores, rows, events):
    extract = read_extract(shared / f"{name}.csv")
    found = suggest(extract.sheets[""])
    assert (found["outcome"], found["scores"]) == (outcome, scores)
    # The Glasgow outcome scale defines aSAH's outcome, so it is no predictor.
    found["predictors"] = [column for column in found["predictors"] if column != "gos6"]
    cohort = analyse(extract, Plan.checked(found).with_column(outcome, yes=event)).cohort
    assert (len(cohort), cohort[outcome].sum()) == (rows, events)
