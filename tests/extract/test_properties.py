"""What holds for any file."""

import pytest
from hypothesis import Phase, given, settings
from hypothesis import strategies as st

from riskcore import CHEST_PAIN, InputError, Plan, analyse, summary
from riskcore.study.results import plain
from riskcore.study.strategies import model_a
from tests.extract.files import (
    WRITERS,
    as_csv,
    as_xls,
    as_xlsx,
    changed,
    cohort_of,
    contents,
    demo_rows,
    refusal,
    repacked,
    without,
)

ROWS = demo_rows(700)
SMALL = demo_rows(150)
YES_NO = ["diabetes", "current_smoker", "prior_mi", "ecg_ischemia", "major_event_30d", "admitted"]
PAIRS = [(0, 1), ("N", "Y"), ("no ", " Yes"), (False, True), ("0.0", "1.0"), ("Unchecked", "Checked")]


def figures(content, plan=CHEST_PAIN):
    analysis = analyse(content, plan)
    found = plain(summary(analysis, 40))
    return (
        analysis.model,
        model_a(analysis).sample.risk.tolist(),
        model_a(analysis).sample.outcome.tolist(),
        _numbers(found),
    )


def _numbers(found):
    if isinstance(found, dict | list):
        parts = found.values() if isinstance(found, dict) else found
        return [number for part in parts for number in _numbers(part)]
    return [found] if isinstance(found, float) else []


@st.composite
def respelled(draw):
    rows = ROWS

    def one_of(*options):
        return draw(st.sampled_from(options))

    for name in YES_NO:
        rows = changed(rows, name, one_of(*PAIRS).__getitem__)
    gap, mark = one_of(None, "NULL", "#N/A", "?", "QNS", "*Unspecified"), one_of(".", ",")
    forms = {
        "troponin_ng_l": lambda x: gap if x is None else "<5" if x == 2.5 else str(x).replace(".", mark),
        "sex": one_of(str, str.upper, lambda x: x[0], lambda x: f"{x.lower()} "),
        "systolic_bp": one_of(int, "{}/80".format, "{} mmHg".format),
        "heart_rate": one_of(int, "{} bpm".format, "{:.1f}".format),
        "arrival_date": one_of(str, "{} 10:30".format, lambda x: "/".join(x.split("-")[::-1])),
    }
    for name, change in forms.items():
        rows = changed(rows, name, change)
    header = list(map(one_of(str, str.upper, lambda name: name.replace("_", " ").title()), rows[0]))
    body = rows[1:]
    draw(st.randoms(use_true_random=True)).shuffle(body)
    order = draw(st.permutations(range(len(header))))
    header, *body = [[row[at] for at in order] for row in [header, *body]]
    above = one_of([], [["Audit, 2025"], []])
    between = one_of([], [[]], [header], [["---"] * len(header)])
    below = one_of([], [["Total", *[99] * (len(header) - 1)]], [[], ["(700 rows affected)"]])
    rows = [*above, header, *body[:40], *between, *body[40:], *below]
    if write := one_of(None, None, None, as_xlsx, as_xls):
        return lambda: write(rows)
    dialect = one_of(*",;\t|"), one_of("\n", "\r\n", "\r"), one_of("utf-8", "utf-8-sig", "utf-16", "cp1252")
    return lambda: as_csv(rows, *dialect)


@pytest.fixture(scope="module")
def expected():
    return contents(cohort_of(ROWS)), analyse(as_csv(ROWS))


@settings(phases=[Phase.generate])
@given(respelled())
def test_any_mix_of_forms_gives_the_same_analysis(expected, save):
    analysis = analyse(save())
    assert contents(analysis) == expected[0]
    assert analysis.model == expected[1].model
    assert model_a(analysis).sample.risk.tolist() == model_a(expected[1]).sample.risk.tolist()


@pytest.mark.parametrize(
    ("rows", "plan"),
    [
        (ROWS, CHEST_PAIN),
        (ROWS, CHEST_PAIN.but(copies="whole row")),
        (without(ROWS, "patient_id"), CHEST_PAIN.but(id=None)),
        (changed(ROWS, "patient_id", lambda x: None if x[-1] in "123" else x), CHEST_PAIN),
        (ROWS, Plan(outcome="major_event_30d", predictors=["sex", "diabetes"], subgroups=["age"])),
    ],
    ids=["ids", "whole-row copies", "no ids", "some blank", "many ties"],
)
def test_sorting_the_rows_changes_no_figure(rows, plan):
    expected = figures(as_csv(rows), plan)
    for body in (rows[:0:-1], sorted(rows[1:], key=lambda row: str(row[1:]))):
        assert figures(as_csv([rows[0], *body]), plan) == expected


@given(
    st.lists(
        st.tuples(st.integers(1, 150), st.integers(0, 13), st.sampled_from(["", "NULL", "0"])), max_size=40
    ),
    st.integers(0, 20),
)
def test_rows_read_are_those_analysed_plus_each_exclusion(edits, copies):
    rows = [list(row) for row in SMALL]
    for row, at, cell in edits:
        rows[row][at] = "" if at in (0, 12) else cell
    plan = CHEST_PAIN.but(include=[{"column": "age", "at_least": 40}], extracted_on="2026-01-05")
    cohort = cohort_of([*rows, *rows[1 : copies + 1]], plan)
    ledger = cohort.ledger
    assert ledger.rows_read == 150 + copies == len(cohort.cohort) + sum(step.rows for step in ledger.steps)
    assert ledger.events_read == cohort.cohort[cohort.plan.outcome].sum() + sum(
        step.events for step in ledger.steps
    )


FILES = {name: write(demo_rows(25)) for name, write in WRITERS.items()}
BYTES = st.sampled_from([b"", b"\0", b'"', b",", b"\n", b"9999999", b"\xff\xff\xff\x7f"]) | st.binary(
    max_size=4
)
EDITS = st.lists(
    st.tuples(st.floats(0, 1), st.sampled_from([None, None, 0, 40, 10**6]), BYTES), min_size=1, max_size=4
)


def damaged(content, edits):
    for share, removed, inserted in edits:
        at = int(share * len(content))
        content = content[:at] + inserted + content[at + (len(inserted) if removed is None else removed) :]
    return content


def assert_result_or_problem(content):
    try:
        cohort = cohort_of(content)
    except InputError as error:
        assert all(problem.text.endswith((".", "?")) for problem in error.problems)
        assert "SYN1" not in str(error)
    else:
        assert cohort.ledger.rows_read == len(cohort.cohort) + sum(step.rows for step in cohort.ledger.steps)


@pytest.mark.parametrize("form", FILES)
@settings(max_examples=50)
@given(edits=EDITS)
def test_a_damaged_file_gives_a_result_or_a_problem(form, edits):
    assert_result_or_problem(damaged(FILES[form], edits))


@pytest.mark.parametrize(
    ("form", "part"),
    [("xlsx", b"<sheetData"), ("xlsx", b"<sheets"), ("ods", b"<table:table")],
)
@given(edits=EDITS)
def test_damage_inside_a_sound_archive_gives_a_result_or_a_problem(form, part, edits):
    content = repacked(FILES[form], lambda xml: damaged(xml, edits) if part in xml else xml)
    assert_result_or_problem(content)


@settings(max_examples=50)
@given(
    st.integers(0, 13),
    st.lists(st.text('019.,-/<>%eE :Ny"', max_size=9) | st.text(max_size=4), min_size=1, max_size=6),
)
def test_any_text_in_a_column_gives_a_result_or_a_problem(at, cells):
    rows = [list(row) for row in SMALL[:9]]
    for row, cell in zip(rows[1:], cells, strict=False):
        row[at] = cell
    assert_result_or_problem(as_csv(rows))


def test_a_panic_in_a_parser_is_a_problem(monkeypatch):
    def panic(_content):
        raise type("PanicException", (BaseException,), {})("index out of bounds")

    monkeypatch.setattr("riskcore.extract.read.read_workbook", panic)
    assert "damaged" in str(refusal(cohort_of, FILES["xls"]))
