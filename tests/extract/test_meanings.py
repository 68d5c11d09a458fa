"""Entries that look like gaps or clutter and are not, and codes that look like values and are not."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from riskcore import InputError, Plan, analyse, make_record, run_review, summary
from riskcore.extract.cohort import levels, positions
from riskcore.extract.labels import POOLED
from tests.extract.files import (
    USUAL,
    cohort_of,
    column,
    notes,
    question,
    refusal,
    rows_of,
    totals,
    ward,
)

WARD = ward()
FITTED = Plan(outcome="died", predictors=["age", "x"])


def worded(event, *others):
    """The ward, with its survivors dealt out among these words."""
    return WARD.assign(died=np.where(WARD.died, event, np.resize(others, len(WARD))))


def naming(event):
    return USUAL.with_column("died", yes=[event])


@pytest.mark.parametrize("others", [["None"], ["None", "None", "Minor"], ["Nil", "Mild", "Moderate"]])
def test_none_is_an_outcome(others):
    frame = worded("Major", *others)
    assert totals(cohort_of(frame, naming("Major"))) == (200, 40)
    assert totals(cohort_of(frame, USUAL, {question(cohort_of, frame, USUAL).key: "major"})) == (200, 40)


@pytest.mark.parametrize("word", ["Lost to follow-up", "Abroad", "Died in ED", "None", "-", "9"])
@pytest.mark.parametrize(
    ("answer", "expected"), [("missing", (180, 40)), ("yes", (200, 60)), ("no", (200, 40))]
)
def test_a_third_outcome_is_asked_about_and_counted_under_its_own_name(word, answer, expected):
    frame = worded("Died", "Alive", word, *["Alive"] * 8)
    asked = question(cohort_of, frame, naming("Died"))
    assert f"20 rows hold “{word}”" in asked.text
    found = cohort_of(frame, naming("Died"), {asked.key: answer})
    assert (totals(found), notes(found)["“Alive”, read as no"]) == (expected, 140)


def test_the_lost_are_not_taken_for_a_no_when_the_event_is_chosen_from_a_list():
    frame = worded("Died", "Alive", "LTFU")
    answers = {question(cohort_of, frame, USUAL).key: "died"}
    assert question(cohort_of, frame, USUAL, answers).key == "died:value(ltfu)"


@pytest.mark.parametrize("word", ["Died in ED", "Discharged"])
def test_a_new_value_in_an_outcome_is_a_question_at_review(word):
    record = make_record(analyse(worded("Died", "Alive"), naming("Died")))
    assert f"80 rows hold “{word}”" in question(run_review, record, worded("Died", "Alive", word)).text


@pytest.mark.parametrize("outcome", [0, 1])
@pytest.mark.parametrize("plan", [USUAL, Plan(outcome="died", predictors=["age"])])
def test_one_outcome_only_is_refused(outcome, plan):
    assert "one outcome only" in str(refusal(analyse, WARD.assign(died=outcome), plan))


@pytest.mark.parametrize(
    ("name", "code", "spec"),
    [
        ("risk", -1, {}),
        ("risk", 999, {"scale": "percent"}),
        ("lactate", -1, {}),
        ("lactate", 999.9, {}),
        ("lactate", -99.9, {}),
        ("lactate", 999, {"transform": "log"}),
    ],
)
def test_a_code_for_missing_is_asked_in_any_kind_of_number(name, code, spec):
    frame = WARD.assign(risk=WARD.risk * (100 if "scale" in spec else 1))
    frame.loc[:49, name] = code
    plan = USUAL.but(predictors=["lactate"]).with_column(name, missing="exclude", **spec)
    asked = question(cohort_of, frame, plan)
    assert f"look impossible: {code}." in asked.text
    assert totals(cohort_of(frame, plan, {asked.key: "missing"})) == (150, 30)


def test_999_among_larger_values_is_asked_only_when_it_stands_out():
    assert column([*range(500, 3000, 50), 999])[-1] == 999
    assert "999" in question(column, [*range(500, 3000, 50), *[999] * 9]).text


@pytest.mark.parametrize(
    "cells",
    [
        ["-", "+", "++"],
        ["4th", "5th", "6th", "9th or later"],
        ["0", "1", "2", "3", "4+"],
        ["None", "1", "2", "3"],
    ],
)
def test_signs_ordinals_and_an_open_last_band_are_levels(cells):
    assert column(cells * 8) == cells * 8


def test_na_among_two_letter_codes_is_asked():
    assert column(["EU", "NA", "AS"] * 8, "level") == ["EU", "NA", "AS"] * 8
    assert column(["A", "NA", "B"]) == ["A", None, "B"]


def test_five_codes_read_as_a_measurement_are_pointed_out():
    assert any(
        "5 whole numbers" in text for text in notes(cohort_of(WARD.assign(x=[1, 2, 3, 4, 7] * 40), FITTED))
    )


@pytest.mark.parametrize("place", [0, 100, 197])
def test_a_total_gastrectomy_is_a_patient(place):
    frame = WARD[["risk", "died"]].copy()
    frame.insert(0, "procedure", "Hernia repair")
    frame.loc[place : place + 2, "procedure"] = ["Total gastrectomy", "Subtotal colectomy", "Total hip"]
    rows = [*rows_of(frame), ["Total all sites", round(frame.risk.sum(), 2), 40]]
    assert totals(cohort_of(frame, USUAL)) == totals(cohort_of(rows, USUAL)) == (200, 40)


def test_subtotals_are_never_patients():
    rows = [["unit", "risk", "died"]]
    for unit, events in [("North", 3), ("South", 2), ("West", 1)]:
        rows += [[unit, 0.1, int(at < events)] for at in range(6)] + [[f"{unit} Total", 0.6, events]]
    asked = question(cohort_of, rows, USUAL)
    assert totals(cohort_of(rows, USUAL, {asked.key: "skip"})) == (18, 6)


def test_a_row_that_may_be_a_total_or_a_patient_is_asked():
    rows = [["resection", "risk", "died"], *[["Partial", 0.1, 0], ["Wedge", 0.2, 1]] * 9, ["Total", 0.3, 1]]
    asked = question(cohort_of, rows, USUAL)
    assert asked.rows == (20,)
    assert totals(cohort_of(rows, USUAL, {asked.key: "keep"})) == (19, 10)
    assert totals(cohort_of(rows, USUAL, {asked.key: "skip"})) == (18, 9)


def test_words_with_one_order_are_a_score_and_other_words_are_asked():
    grade = pd.cut(WARD.risk, [0, 0.2, 0.4, 1], labels=False)
    points = USUAL.with_column("risk", scale="points")

    def auc(words, plan=points):
        return summary(analyse(WARD.assign(risk=np.array(words)[grade]), plan))["model_a"]["auc"]

    assert auc(["Low", "Intermediate", "High"]) == auc([1, 2, 3])
    asked = question(auc, ["C", "A", "B"])
    assert auc(["C", "A", "B"], points.but(answers={asked.key: "c|a|b"})) == auc([1, 2, 3])


def test_one_off_texts_in_a_category_are_pooled_and_reach_no_record():
    texts = [f"Zebedee Quill {at}, brought by a neighbour" for at in range(4)]
    analysis = analyse(WARD.assign(x=texts + ["Ambulance", "Walked"] * 98), FITTED)
    assert analysis.cohort["x"].value_counts().to_dict() == {"Ambulance": 98, "Walked": 98, POOLED: 4}
    assert "Quill" not in make_record(analysis).to_json() + repr(analysis.ledger)


def test_a_level_that_the_model_knows_is_not_pooled_when_it_turns_rare():
    record = make_record(analyse(WARD.assign(x=["Ambulance", "Walked"] * 100), FITTED))
    later = run_review(record, WARD.assign(x=["Walked"] * 2 + ["Ambulance"] * 198))
    assert levels(later.analysis.cohort["x"]) == ("Ambulance", "Walked")


@pytest.mark.parametrize("gap", ["", "NULL"])
def test_a_chosen_column_with_nothing_in_it_stops_the_analysis(gap):
    assert "Column “x”: It is empty" in str(refusal(cohort_of, WARD.assign(x=gap), FITTED))


def test_an_outcome_on_another_row_is_named_as_the_cause():
    frame = pd.concat([WARD.assign(died=""), WARD.assign(age="", risk="")])
    assert "are on different rows. Export one row" in str(refusal(cohort_of, frame, USUAL.but(id="record")))


@pytest.mark.parametrize("names", [["999", "-1"], ["None", "-"], ["yes", "NA"]])
def test_a_header_of_nothing_but_such_words(names):
    rows = [names, *rows_of(WARD[["died", "risk"]])[1:]]
    assert totals(cohort_of(rows, Plan(outcome=names[0], scores=names[1:]))) == (200, 40)


WORDS = ["None", "Total", "-", "NA", "-1", "999", "event", "yes"]


def distinct(count, *more):
    return st.lists(st.sampled_from([*WORDS, *more]), min_size=count, max_size=count, unique=True)


def result_or_none(frame, plan):
    """The cohort in the file's order, or None for a question. A plain refusal fails the test."""
    try:
        cohort = cohort_of(frame, plan).cohort
    except InputError as error:
        assert all(problem.options for problem in error.problems), error
        return None
    return cohort.set_axis(positions(cohort)).sort_index()


@settings(max_examples=60)
@given(names=distinct(2), words=distinct(2, "Ward"), order=st.permutations(range(6)), often=st.booleans())
def test_ordinary_words_as_names_and_levels_give_the_right_result_or_a_question(names, words, order, often):
    outcome, category = names
    cells = np.resize([*words, *["Clinic"] * (1 if often else 18)], 200)
    frame = WARD.assign(x=cells).rename(columns={"died": outcome, "x": category}).iloc[:, list(order)]
    plan = Plan(outcome=outcome, predictors=[category], columns={category: {"kind": "category"}})
    if (cohort := result_or_none(frame, plan)) is not None:
        assert cohort[outcome].tolist() == WARD.died.tolist()
        # NA is how R writes a gap, and a gap in a category stays a group of its own.
        assert cohort[category].astype(object).fillna("NA").tolist() == cells.tolist()


@settings(max_examples=60)
@given(words=distinct(3, "Died", "Alive"), count=st.sampled_from([2, 3]))
def test_ordinary_words_as_outcomes_give_the_right_result_or_a_question(words, count):
    frame = worded(*words[:count])
    if (cohort := result_or_none(frame, naming(words[0]))) is not None:
        recorded = WARD[(frame.died != "NA") | (WARD.died == 1)]
        assert cohort["died"].to_dict() == recorded.died.to_dict()


@given(
    word=st.sampled_from(WORDS), name=st.sampled_from(["age", "lactate", "risk"]), every=st.integers(3, 60)
)
def test_ordinary_words_among_numbers_are_missing_or_a_question(word, name, every):
    frame = WARD.astype({name: object})
    frame.loc[::every, name] = word
    plan = USUAL.but(predictors=["age", "lactate"]).with_column(name, missing="exclude")
    if (cohort := result_or_none(frame, plan)) is not None:
        assert cohort[name].to_dict() == WARD[name][WARD.index % every > 0].to_dict()


@pytest.mark.parametrize(
    ("event", "no", "third"),
    [("1", "2", "9"), ("Died", "Alive", "Censored"), ("Died", "Alive", "Still in hospital")],
)
def test_a_third_outcome_is_asked_however_common_and_however_the_event_was_named(event, no, third):
    frame = worded(event, third, third, third, no, third)
    listed = USUAL.but(answers={question(cohort_of, frame, USUAL).key: event.lower()})
    for plan in (listed, naming(event)):
        asked = question(cohort_of, frame, plan)
        assert asked.key == f"died:value({third.lower()})"
        assert totals(cohort_of(frame, plan, {asked.key: "missing"})) == (80, 40)


def test_the_only_other_value_is_no_event():
    assert totals(cohort_of(worded("Relapse", "Remission"), naming("Relapse"))) == (200, 40)


@pytest.mark.parametrize("word", ["None", "-"])
@pytest.mark.parametrize("plan", [USUAL, naming("Yes")])
def test_none_beside_yes_and_no_in_an_outcome_is_asked(word, plan):
    frame = worded("Yes", "No", word)
    asked = question(cohort_of, frame, plan)
    assert totals(cohort_of(frame, plan, {asked.key: "no"})) == (200, 40)
    assert totals(cohort_of(frame, plan, {asked.key: "missing"})) == (120, 40)


def test_blanks_beside_nothing_but_events_are_asked():
    frame = worded("MI", "", "Stroke", "", "", "")
    assert question(cohort_of, frame, naming("MI")).key == "died:blank"
    assert totals(cohort_of(frame, naming("MI"), {"died:blank": "no"})) == (200, 40)
    assert totals(cohort_of(frame.replace("Stroke", "Alive"), naming("MI"))) == (80, 40)


def test_a_mistyped_event_is_refused_though_another_matches():
    plan = USUAL.with_column("died", yes=["MI", "Strok"])
    assert "No cell holds “Strok”" in str(refusal(cohort_of, worded("MI", "Stroke", "Well"), plan))


@pytest.mark.parametrize("no", ["Well", ""])
def test_a_later_file_may_lack_one_of_the_events(no):
    plan = USUAL.but(answers={"died:blank": "no"}).with_column("died", yes=["MI", "Stroke"])
    analysis, later = analyse(worded("MI", "Stroke", no, no), plan), worded("MI", no)
    assert totals(cohort_of(later, plan.settled_as(analysis.plan))) == (200, 40)
    assert totals(run_review(make_record(analysis), later).analysis) == (200, 40)


def test_a_comma_parts_two_events_unless_a_cell_holds_it():
    assert totals(cohort_of(worded("Died, in hospital", "Alive"), naming("Died, in hospital"))) == (200, 40)
    assert totals(cohort_of(worded("1", "0", "2"), naming("1,0"))) == (200, 120)


def test_values_far_from_a_compact_quantity_are_asked_and_a_long_tail_is_not():
    ages = [*range(20, 95)] * 3 + [650, -45]
    assert "(-45, 650)" in question(column, ages).text
    assert column(ages, "missing")[-3:] == [94, None, None]
    assert column(ages, "keep") == ages
    assert column([*ages[:-2], 180, 650])[-1] == 650


def test_a_date_of_the_extract_with_no_days_of_follow_up_is_pointed_out():
    plan = USUAL.but(date="arrived", extracted_on="2026-01-05")
    found = notes(cohort_of(WARD.assign(arrived="2026-01-04"), plan))
    assert any("no days of follow-up" in text for text in found)


def test_a_single_none_in_an_outcome_can_be_counted_as_no():
    assert column(["Yes", "No", "None"], "no", role="outcome") == [1, 0, 0]
