"""Identifiers and free text reach no message and no ledger."""

import pytest

from riskcore import CHEST_PAIN, InputError, Plan
from tests.extract.files import as_csv, as_xlsx, cohort_of, demo_rows, refusal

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
