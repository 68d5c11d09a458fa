"""A saved answer covers what was asked, and a signed record keeps its rows."""

import pytest

from riskcore import Plan, Record, analyse, make_record, reproduce, run_review
from riskcore.extract.cohort import patients
from tests.extract.files import USUAL, as_csv, cohort_of, question, refusal, rows_of, totals, ward, workbook
from tests.extract.files import saved as saved_file

WARD = ward(1000)


def spoiled(name, count, text="illegible"):
    frame = WARD.astype({name: object})
    frame.loc[: count - 1, name] = text
    return frame


@pytest.mark.parametrize("bare", [False, True])
def test_an_answer_about_a_few_cells_does_not_cover_many(bare):
    key = "risk:unreadable" if bare else question(cohort_of, spoiled("risk", 2), USUAL).key
    saved = Plan.checked(cohort_of(spoiled("risk", 2), USUAL, {key: "missing"}).plan.to_json())
    assert len(cohort_of(spoiled("risk", 4), saved).cohort) == 996
    again = question(cohort_of, spoiled("risk", 30), saved)
    assert "30 of 1,000 cells" in again.text
    assert len(cohort_of(spoiled("risk", 30), saved, {again.key: "missing"}).cohort) == 970


def test_an_answer_that_states_no_amount_covers_a_few_cells():
    assert "285 of" in question(cohort_of, spoiled("risk", 285), USUAL, {"risk:unreadable": "missing"}).text


@pytest.mark.parametrize(("count", "text"), [(285, "illegible"), (1, "died later")])
def test_an_answer_about_an_outcomes_cells_covers_no_others(count, text):
    saved = cohort_of(spoiled("died", 2), USUAL, {"died:unreadable": "missing"}).plan
    assert totals(cohort_of(spoiled("died", 2), saved)) == (998, 199)
    assert len(question(cohort_of, spoiled("died", count, text), saved).rows) == count


def test_an_answer_about_one_code_does_not_cover_another():
    saved = cohort_of(spoiled("risk", 9, -1), USUAL, {"risk:impossible": "missing"}).plan
    assert len(cohort_of(spoiled("risk", 90, -1), saved).cohort) == 910
    assert "999" in question(cohort_of, spoiled("risk", 9, 999), saved).text


def in_format_1(analysis, **plan):
    record = make_record(analysis)
    return Record.checked(record.but(version=1, plan=record.plan.but(**plan)).to_json())


def test_a_format_1_record_is_restored_without_the_questions_that_it_never_met():
    frame = WARD.assign(died=["Died", "Alive", "Lost", "Alive", "Alive"] * 200)
    plan = USUAL.with_column("died", yes=["Died"])
    analysis = analyse(frame, plan.but(answers={"died:value(lost)": "no"}))
    record = in_format_1(analysis, answers={}, columns=analysis.plan.with_column("died", no=[]).columns)
    restored = reproduce(record, frame)
    assert (totals(restored), restored.plan) == ((1000, 200), record.plan)
    assert question(run_review, record, frame[:500]).key == "died:value(lost)"


def test_a_format_1_rule_on_a_percent_score_keeps_the_meaning_that_was_signed():
    frame, plan = WARD.assign(risk=WARD.risk * 100), USUAL.with_column("risk", scale="percent")
    analysis = analyse(frame, plan.but(rules=[{"column": "risk", "at_least": 30}]))
    record = in_format_1(analysis, rules=[{"column": "risk", "at_least": 0.3}])
    for analysis in (reproduce(record, frame), run_review(record, frame[:500]).analysis):
        assert analysis.plan.bounds(analysis.plan.rules[0])[0] == 0.3


def test_a_record_whose_file_now_gives_other_rows_is_refused():
    content = as_csv(rows_of(WARD))
    record = in_format_1(analyse(content, USUAL))
    fewer = record.but(promised=make_record(analyse(WARD[6:], USUAL)).promised)
    assert "of 994 rows, came from a misreading" in str(refusal(reproduce, fewer, content))


def signed_on(content, misread, plan):
    """A format 1 record of a file, with the figures of what that file was taken for."""
    record = make_record(analyse(misread, plan))
    return record.but(version=1, sha256=analyse(content, plan).extract.sha256)


def warnings(analysis):
    return " ".join(note.text for note in analysis.ledger.notes if note.is_warning)


def test_a_format_1_record_that_skipped_patients_as_totals_is_restored_with_a_warning():
    frame = WARD.assign(record=["Total gastrectomy", "Subtotal colectomy", *["Hernia repair"] * 998])
    content = as_csv(rows_of(frame))
    restored = reproduce(signed_on(content, frame[2:], USUAL), content)
    assert totals(restored) == (998, 199)
    assert "reads like a total were skipped" in warnings(restored)


def test_a_format_1_record_that_left_merged_ids_blank_is_restored_with_a_warning():
    frame = WARD[:200].assign(record=WARD.record.where(WARD.index % 2 == 0, ""))
    book = workbook(Data=rows_of(frame))
    for row in range(2, 202, 2):
        book["Data"].merge_cells(f"A{row}:A{row + 1}")
    content = saved_file(book.save)
    restored = reproduce(signed_on(content, frame, USUAL.but(id="record")), content)
    assert len(set(patients(restored.cohort))) == 200
    assert "merged cells in “record” were read as blank" in warnings(restored)
