"""The ways in which a value is spelled."""

import functools

import numpy as np
import pytest

from riskcore import CHEST_PAIN, Plan, analyse
from riskcore.extract.cohort import patients
from riskcore.study.strategies import model_a
from tests.extract.files import (
    as_csv,
    as_xlsx,
    changed,
    cohort_of,
    column,
    column_cohort,
    contents,
    demo_rows,
    notes,
    question,
    refusal,
)

ROWS = demo_rows(700)
EXPECTED = contents(cohort_of(ROWS))
TROPONIN = dict(CHEST_PAIN.column("troponin_ng_l"))
SEX = dict(CHEST_PAIN.column("sex"))
outcome = functools.partial(column, role="outcome")
score = functools.partial(column, role="scores")


@pytest.mark.parametrize("write", [as_csv, as_xlsx])
@pytest.mark.parametrize(
    "pair",
    [
        ("Y", "N"),
        ("yes", "no"),
        ("TRUE", "FALSE"),
        (True, False),
        ("1.0", "0.0"),
        ("Checked", "Unchecked"),
        (" Yes ", "no\u00a0"),
        ("Yes.", "ＮＯ"),
    ],
)
def test_yes_and_no(pair, write):
    assert column(pair, write=write) == outcome(pair, write=write) == [1, 0]


def test_a_code_for_unknown_does_not_turn_yes_or_no_into_a_number():
    assert column([0, 1, 9, 1], "usual") == [0, 1, None, 1]


def test_spellings_of_sex():
    cells = ["Male", "male ", "M", "Male.", "F", "FEMALE"] * 4
    expected = ["Male"] * 4 + ["Female"] * 2
    assert column(cells)[:6] == expected
    assert column([*cells, "U", "X", "9", "Other"], **SEX) == expected * 4 + [None] * 4


@pytest.mark.parametrize(("male", "expected"), [("1", ["Male", "Female"]), ("2", ["Female", "Male"])])
def test_sex_as_1_and_2_is_asked(male, expected):
    cells = [1, 2] * 5 + [9]
    assert "“1” 5" in question(column, cells, **SEX).text
    assert column(cells, male, **SEX) == expected * 5 + [None]


def test_1_and_2_are_asked_only_where_the_meaning_matters():
    assert column([1, 2, 2]) == ["1", "2", "2"]
    assert column([1, 2, 2], "2", kind="yes_no") == [0, 1, 1]


@pytest.mark.parametrize(
    ("values", "events", "expected"),
    [
        (["Died", "Survived"], ["died"], [1, 0]),
        (["Good", "Poor"], ["poor"], [0, 1]),
        ([1, 2], ["1"], [1, 0]),
        ([1, 2], ["2"], [0, 1]),
        ([0, 1, 2, 3, 4], ["3", "4"], [0, 0, 0, 1, 1]),
    ],
)
def test_the_user_names_the_event(values, events, expected):
    assert f"{values[0]} (3 rows)" in question(outcome, values * 3).options.values()
    assert outcome(values * 3, "|".join(events)) == outcome(values * 3, yes=events) == expected * 3


def test_long_codes_that_many_rows_share_are_offered():
    assert outcome(["419099009", "438949009"] * 10, "419099009") == [1, 0] * 10


def test_an_event_value_that_no_cell_holds():
    assert "No cell holds “Dead”" in str(refusal(outcome, ["Died", "Survived"] * 3, yes=["Dead"]))


def test_a_value_too_rare_to_offer_is_not_taken_for_a_no():
    rows = [["y", "x"], *[["Died", 1], ["Survived", 0]] * 5, ["Died in theatre", 1]]
    plan = Plan(outcome="y", predictors=["x"])
    asked = question(cohort_of, rows, plan, {question(cohort_of, rows, plan).key: "died"})
    assert asked.rows == (12,)


def test_a_blank_outcome_is_excluded_and_counted():
    assert outcome([1, 0, ""]) == [1, 0, None]
    assert column_cohort([1, 0, ""], role="outcome").ledger.steps == [("Outcome not recorded", 1, 0)]


@pytest.mark.parametrize("blank", ["", "NULL"])
def test_only_1_and_blank_is_asked(blank):
    assert "only yes (1) and blank (2)" in question(outcome, [1, blank, blank]).text
    assert outcome([1, blank], "no") == [1, 0]
    assert outcome([1, blank], "missing") == [1, None]


def test_only_a_word_and_blank_is_asked_too():
    rows, plan = [["y", "x"], *[["Died", 1], ["", 0]] * 5], Plan(outcome="y", predictors=["x"])
    assert question(cohort_of, rows, plan, {question(cohort_of, rows, plan).key: "died"}).key == "y:blank"


@pytest.mark.parametrize(
    "spelling",
    [
        "NULL",
        "NA",
        "N/A",
        "#N/A",
        "#DIV/0!",
        "#VALUE!",
        "#REF!",
        "#NAME?",
        "#NV",
        "#WERT!",
        "#¡VALOR!",
        "#N/D",
        "#I/T",
        "#HIÁNYZIK",
        "#ДЕЛ/0!",
        "?",
        "??",
        ".",
        "-",
        "*Unspecified",
        "HEMOLYZED",
        "QNS",
    ],
)
def test_missing_numbers_are_counted_by_spelling(spelling):
    cells = [1.5, 2, 3, spelling, spelling]
    assert column(cells) == [1.5, 2, 3, None, None]
    assert notes(column_cohort(cells)) == {f"“{spelling}”, read as missing": 2}


def test_a_workbooks_error_cell_is_missing():
    assert notes(column_cohort([1.5, 2, 3, "#N/A"], write=as_xlsx)) == {"“#N/A”, read as missing": 1}


def test_none_and_unknown_are_levels():
    assert column(["None", "Unknown", "Mild", "NULL"] * 8) == ["None", "Unknown", "Mild", None] * 8


def test_one_level_however_its_accent_is_stored():
    assert column(["Café", "Cafe\u0301", "Ward"] * 8) == ["Café", "Café", "Ward"] * 8


@pytest.mark.parametrize("cell", ["*12.5", "approx 5", "5-10", "1.2.3", "6 months", "3/7"])
def test_other_text_among_numbers_is_asked(cell):
    assert question(column, [1, 2, 3, 4, cell]).rows == (6,)
    assert column([1, 2, 3, 4, cell], "missing") == [1, 2, 3, 4, None]


@pytest.mark.parametrize("low", ["<5", "< 5", "≤5", "<=5", "<5.0", "<5 ng/L"])
def test_a_low_troponin_is_half_the_limit(low):
    cells = [low] * 8 + [12, 40]
    assert column(cells, **TROPONIN) == column(cells, unit="ng/L", kind="number") == [2.5] * 8 + [12, 40]
    assert (
        notes(column_cohort(cells, **TROPONIN))["Below the limit of detection, read as half the limit"] == 8
    )


@pytest.mark.parametrize(("high", "limit"), [(">50000", 50_000), (">10,000", 10_000), ("> 10 000", 10_000)])
@pytest.mark.parametrize("other", ["5", "5.5", "5,5"])
def test_a_high_troponin_is_the_limit(high, limit, other):
    assert column([high, other, 7], **TROPONIN)[0] == limit
    assert (
        notes(column_cohort([high, other, 7], **TROPONIN))["Above the measuring range, read as the limit"]
        == 1
    )


def test_9999999_is_never_a_concentration():
    asked = question(column, [5, 9999999, 7], **TROPONIN)
    assert "Export the text result" in asked.text
    assert list(asked.options) == ["missing"]
    assert column([5, 9999999, 7], "missing", **TROPONIN) == [5, None, 7]


def test_troponin_in_another_unit_is_asked():
    rows = changed(ROWS, "troponin_ng_l", lambda x: x and round(x / 1000, 6))
    asked = question(cohort_of, rows)
    assert "about 1,000 times smaller than expected in ng/L" in asked.text
    assert contents(cohort_of(rows, answers={asked.key: "1000"})) == EXPECTED
    assert contents(cohort_of(ROWS, answers={asked.key: "1000"})) == EXPECTED


@pytest.mark.parametrize("unit", ["ng/mL", "µg/L"])
def test_a_written_unit_is_never_converted_silently(unit):
    assert column(["5 pg/mL", "6 ng/l", 7], **TROPONIN) == [5, 6, 7]
    assert "not numbers in ng/L" in question(column, [f"0.5 {unit}", 6, 7], **TROPONIN).text


def test_pressures_and_units_in_cells():
    assert column(["120/80", "135 / 90", 110], name="systolic_bp") == [120, 135, 110]
    assert column(["72 bpm", 80, 90, 95]) == [72, 80, 90, 95]
    assert column(["72kg", "80kg", "90kg"]) == [72, 80, 90]
    assert question(column, ["120/80", 70, 75, 80], name="diastolic_bp").rows == (2,)


@pytest.mark.parametrize(
    "cells",
    [
        ["1a", "1b", "2a", "2b"],
        ["1 Mild", "2 Moderate", "3 Severe"],
        ["18-44", "45-54", "55-64"],
        ["1 North", "2 North", "3 North", "4 North"],
    ],
)
def test_labels_that_start_with_a_digit_are_levels(cells):
    assert column(cells * 8) == cells * 8


@pytest.mark.parametrize("write", [as_csv, as_xlsx])
def test_ids_are_text_and_a_blank_id_is_its_own_patient(write):
    cohort = column_cohort(["00123", "123", "123", "", "", "NULL", "NULL"], role="id", write=write)
    assert (len(cohort.cohort), len(set(patients(cohort.cohort)))) == (7, 6)


@pytest.mark.parametrize(("cell", "write"), [("1.23E+15", as_csv), ("1,23E+15", as_csv), (1.23e15, as_xlsx)])
def test_ids_that_a_spreadsheet_rounded_are_refused(cell, write):
    assert "lost their last digits" in str(refusal(column_cohort, [cell, 7], role="id", write=write))


def test_identical_rows_count_once_only_with_an_id():
    rows, plan = (
        [["id", "y", "x"], ["a", 1, 5], ["a", 1, 5], ["b", 0, 6]],
        Plan(outcome="y", predictors=["x"]),
    )
    assert len(cohort_of(rows, plan).cohort) == 3
    assert cohort_of(rows, plan.but(id="id")).ledger.steps == [("Exact copies of another row", 1, 1)]


def test_risks_as_percentages():
    assert score(["2.5%", "40 %", "0,5%"]) == [0.025, 0.4, 0.005]
    assert "runs from 0.5 to 40" in question(score, [2.5, 40, 0.5]).text
    assert score([2.5, 40, 0.5], "percent") == score([2.5, 40, 0.5], scale="percent") == [0.025, 0.4, 0.005]
    assert score(["2.5%", 0.8], "percent") == [0.025, 0.008]
    assert score(["2.5%", 0.8], "probability") == [0.025, 0.8]


@pytest.mark.parametrize(
    ("cell", "cause"), [("inf", "row 3: Infinite values"), (1.2, "row 3: A risk must lie between")]
)
def test_impossible_risks(cell, cause):
    assert cause in str(refusal(score, [0.1, cell], scale="probability"))


def points_file(sign=1):
    random = np.random.RandomState(0)
    points = random.randint(11, size=600)
    return as_csv(
        [["y", "heart"], *zip((random.rand(600) < points / 20).astype(int), sign * points, strict=True)]
    )


def test_points_have_one_map_to_risk_from_all_rows():
    analysis = analyse(points_file(), Plan(outcome="y", scores=["heart"], answers={"heart:scale": "points"}))
    by_points = model_a(analysis).sample.risk[np.argsort(analysis.judged["heart"].to_numpy())]
    assert analysis.model.training.rows == len(model_a(analysis).sample) == 600
    assert (np.diff(by_points) >= 0).all()


def test_a_reversed_score_is_asked():
    plan = Plan(outcome="y", scores=["heart"], answers={"heart:scale": "points"})
    assert "Is the score reversed?" in question(analyse, points_file(-1), plan).text


@pytest.mark.parametrize(("name", "code"), [("age", 999), ("heart_rate", 1111)])
def test_impossible_values_are_pointed_out(name, code):
    cells = [*range(50, 70), code]
    assert f"look impossible: {code}" in question(column, cells).text
    assert column(cells, "missing")[-1] is None
    assert column(cells, "keep")[-1] == code
    (step,) = column_cohort(cells, **dict(CHEST_PAIN.column(name))).ledger.steps
    assert (step.rows, step.reason.endswith("missing or impossible")) == (1, True)


def test_a_predictor_that_nearly_is_the_outcome_is_asked():
    content = as_csv([["y", "stent"], *([at % 2, at % 2 if at > 3 else 0] for at in range(200))])
    plan = Plan(outcome="y", predictors=["stent"])
    asked = question(analyse, content, plan)
    assert "nearly gives the outcome" in asked.text
    assert len(analyse(content, plan.but(answers={asked.key: "before"})).cohort) == 200


@pytest.mark.parametrize(
    ("name", "cells"),
    [("row", range(100)), ("MRN", [*range(1000, 1700, 7), ""]), ("x", [f"P{at}" for at in range(100)])],
)
def test_an_id_is_refused_as_a_predictor(name, cells):
    assert "like an id" in str(refusal(column, cells, name=name))


@pytest.mark.parametrize("cap", ["90+", "90 +", "90 or older", ">90"])
def test_a_capped_age_is_the_limit(cap):
    assert column([*range(60, 90), cap, cap, cap]) == [*range(60, 90), 90, 90, 90]
