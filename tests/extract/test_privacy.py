"""Identifiers and free text reach no message and no ledger."""

import pytest

from riskcore import CHEST_PAIN, InputError, Plan, analyse, make_record
from riskcore.extract.labels import POOLED
from tests.extract.files import USUAL, as_csv, as_xlsx, cohort_of, demo_rows, question, refusal, totals, ward

SECRETS = ["Zebedee Quill", "4857773456", "RX4857773", "*Quill rang back", "quill@example.org"]
ROWS = demo_rows(60)


def all_that_is_said(content, plan):
    """Through each round of questions, to the ledger or a refusal."""
    said, answers = "", {}
    for _ in range(4):
        try:
            return said + repr(cohort_of(content, plan, answers).ledger)
        except InputError as error:
            said += repr(error.problems)
            answers |= {p.key: next(iter(p.options)) for p in error.problems if p.options}
    return said


def assert_discreet(said):
    assert not any(part in said.lower() for part in ["quill", "4857", "syn1"]), said


@pytest.mark.parametrize("secret", SECRETS)
@pytest.mark.parametrize("name", ["patient_id", "age", "sex", "diabetes", "major_event_30d", "arrival_date"])
def test_text_in_the_wrong_column(name, secret):
    rows = [list(row) for row in ROWS]
    for row in rows[5 : 7 if name == "major_event_30d" else 9]:
        row[rows[0].index(name)] = secret
    assert_discreet(all_that_is_said(as_csv(rows), CHEST_PAIN))


@pytest.mark.parametrize("role", ["outcome", "practice", "date", "predictors", "scores", "subgroups"])
def test_the_id_column_in_the_wrong_role(role):
    fields = {"outcome": "major_event_30d", "predictors": ["age"]}
    plan = Plan.checked(fields | {role: ["patient_id"] if role.endswith("s") else "patient_id"})
    assert_discreet(all_that_is_said(as_csv([ROWS[0], *ROWS[1:12] * 3]), plan))


@pytest.mark.parametrize("write", [as_csv, as_xlsx])
@pytest.mark.parametrize(
    "row",
    [
        lambda at: ROWS[at + 1],
        lambda at: [f"Quill {chr(65 + at)}", "YN"[at % 2]],
        lambda at: [
            f"RX4857{at}",
            f"Quill {chr(65 + at)}",
            ["Male", "Female"][at % 2],
            f"Seen by {chr(65 + at)}",
        ],
        lambda at: [f"Quill {chr(65 + at)}", f"Quill {chr(65 + at)}", "Ward", "Died"],
    ],
)
def test_a_first_row_of_values_is_never_shown_as_names(row, write):
    error = refusal(cohort_of, write([row(at) for at in range(20)]))
    assert "no header row" in str(error)
    assert_discreet(repr(error.problems))


def test_titles_and_footers_are_not_repeated():
    assert_discreet(all_that_is_said(as_csv([["For Dr Quill"], *ROWS, ["Run by Z Quill"]]), CHEST_PAIN))


@pytest.mark.parametrize("text", ["Zebedee Quill RIP", "Quill"])
@pytest.mark.parametrize(("event", "other"), [("1", "0"), ("Died", "Alive")])
def test_an_outcomes_rare_text_reaches_no_answer_and_no_record(text, event, other):
    frame, answers = ward().replace({"died": {1: event, 0: other}}), {}
    frame.loc[1:3, "died"] = text
    if event == "Died":
        answers[question(cohort_of, frame, USUAL).key] = "died"
    asked = question(cohort_of, frame, USUAL, answers)
    assert (asked.rows, "Zebedee" in repr(asked)) == ((3, 4, 5), False)
    analysis = analyse(frame, USUAL.but(answers=answers | {asked.key: "yes"}))
    assert totals(analysis) == (200, 43)
    assert_discreet(make_record(analysis).to_json() + repr(analysis.ledger))


def test_short_words_are_pooled_like_long_ones_and_codes_are_not():
    frame = ward().assign(x=["Ann", "HIV", "Lee", "3a", *["Med", "Surg"] * 98])
    found = cohort_of(frame, Plan(outcome="died", predictors=["x"])).cohort["x"]
    assert found.value_counts().to_dict() == {"Med": 98, "Surg": 98, POOLED: 3, "3a": 1}
