"""The forms in which a table is saved."""

import functools

import pytest

from riskcore import CHEST_PAIN, Plan, analyse, read_extract
from riskcore.extract.clean import clean
from riskcore.extract.cohort import positions
from riskcore.extract.locate import narrow
from tests.extract.files import (
    WRITERS,
    as_csv,
    as_xls,
    as_xlsx,
    changed,
    cohort_of,
    column,
    contents,
    demo_rows,
    notes,
    question,
    refusal,
    repacked,
    saved,
    without,
    workbook,
)

ROWS = demo_rows()
HEADER, BODY = ROWS[0], ROWS[1:]
EXPECTED = contents(cohort_of(ROWS))
semicolons = functools.partial(as_csv, delimiter=";")


def test_a_clean_file_gives_the_values_written():
    cohort = cohort_of(ROWS)
    for name in ["age", "systolic_bp", "heart_rate", "diabetes"]:
        assert cohort.cohort[name].tolist() == [
            BODY[at][HEADER.index(name)] for at in positions(cohort.cohort)
        ]
    assert len(cohort.cohort) == 118


def as_xlsm(rows):
    plain = b"application/vnd.openxmlformats-officedocument.spreadsheetml.sheet.main+xml"
    macros = b"application/vnd.ms-excel.sheet.macroEnabled.main+xml"
    return repacked(as_xlsx(rows), lambda part: part.replace(plain, macros))


@pytest.mark.parametrize("suffix", [*WRITERS, "xlsm", "tsv", "txt"])
def test_every_format_gives_the_same_result(suffix, tmp_path):
    tabs = functools.partial(as_csv, delimiter="\t")
    path = tmp_path / f"extract.{suffix}"
    path.write_bytes((WRITERS | {"xlsm": as_xlsm, "tsv": tabs, "txt": tabs})[suffix](ROWS))
    assert contents(clean(read_extract(path), CHEST_PAIN)) == EXPECTED


@pytest.mark.parametrize("delimiter", ",;\t|")
@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("declared", [False, True])
def test_separators_and_line_ends(delimiter, end, declared):
    start = f"sep={delimiter}{end}".encode() if declared else b""
    assert contents(cohort_of(start + as_csv(ROWS, delimiter, end))) == EXPECTED


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "cp1252"])
@pytest.mark.parametrize("plain_rows", [8, 30_000])
def test_encodings(encoding, plain_rows):
    cells = ["North"] * plain_rows + ["Süd", "Hôpital – été"] * 8
    assert column(cells, write=functools.partial(as_csv, encoding=encoding)) == cells


@pytest.mark.parametrize("write", [as_csv, semicolons, as_xlsx])
def test_decimal_commas_in_one_column(write):
    cohort = cohort_of(write(changed(ROWS, "troponin_ng_l", lambda x: x and str(x).replace(".", ","))))
    assert contents(cohort) == EXPECTED
    assert notes(cohort)["Decimal commas, converted"] > 100


@pytest.mark.parametrize(
    ("cells", "write", "values"),
    [
        (["1,234", "2,5", "7"], semicolons, [1.234, 2.5, 7]),
        (["1,234", "2.5", "7"], as_csv, [1234, 2.5, 7]),
        (["1.234", "2,5", "1.234,5"], semicolons, [1234, 2.5, 1234.5]),
        (["1.234", "2.345", "7"], as_csv, [1.234, 2.345, 7]),
        (["0,123", "1,234", "7"], semicolons, [0.123, 1.234, 7]),
        (["1 234,5", "1\u00a0000", "−7"], semicolons, [1234.5, 1000, -7]),
    ],
)
def test_a_column_settles_its_own_decimal_mark(cells, write, values):
    assert column(cells, write=write) == values


@pytest.mark.parametrize("write", [as_csv, semicolons, as_xlsx])
def test_an_ambiguous_comma_is_asked(write):
    cells = ["1,234", "987", "2,500"]
    assert "2 cells such as 1,234" in question(column, cells, write=write).text
    assert column(cells, "point", write=write) == [1234, 987, 2500]
    assert column(cells, "comma", write=write) == [1.234, 987, 2.5]


def test_a_point_is_asked_about_where_other_columns_have_decimal_commas():
    content = as_csv([["y", "a", "b"], [1, "1.234", "2,5"], [0, "987", "3,5"], [0, "55", "4"]], "\t")
    assert question(cohort_of, content, Plan(outcome="y", predictors=["a"])).key == "a:decimal"


TOTAL = ["Total", 6840, None, 16320, 9600, 1000.5, 20, 30, 10, 12, None, 1, None, 50]
CLUTTER = {
    "title": ([["Chest pain audit"], ["Run by:", "Informatics"], [], *ROWS], "Rows above the header"),
    "empty rows": ([*ROWS[:5], [], [None] * 14, *ROWS[5:]], "Empty rows"),
    "header again": ([*ROWS[:50], HEADER, *ROWS[50:]], "Repeated headers"),
    "header on each page": (
        [row for at in range(0, 120, 10) for row in [HEADER, *BODY[at : at + 10]]],
        "Repeated headers",
    ),
    "rule": ([HEADER, ["-----"] * 14, *BODY], "Ruled lines"),
    "total": ([*ROWS, TOTAL], "Total rows"),
    "grand total": ([*ROWS, ["Grand Total:", *TOTAL[1:]]], "Total rows"),
    "count": ([*ROWS, [], ["(9060 rows affected)"]], "Notes"),
    "units": (
        [HEADER, [None, "years", None, "mmHg", "bpm", "ng/L"], *BODY],
        "Row of units or labels under the header",
    ),
}


@pytest.mark.parametrize("write", [as_csv, as_xlsx])
@pytest.mark.parametrize("form", CLUTTER)
def test_clutter_is_skipped_and_listed(form, write):
    rows, listed = CLUTTER[form]
    cohort = cohort_of(write(rows))
    assert contents(cohort) == EXPECTED
    assert cohort.ledger.rows_read == len(BODY)
    assert f"{listed}, skipped" in notes(cohort)


@pytest.mark.parametrize("write", [as_csv, as_xlsx])
def test_empty_columns_are_skipped(write):
    assert contents(cohort_of(write([[None, *row[:3], None, *row[3:], None] for row in ROWS]))) == EXPECTED


def test_a_level_called_total_is_a_patient():
    rows = [["resection", "died"], *[["Total", 1], ["Partial", 0]] * 10]
    assert len(cohort_of(rows, Plan(outcome="died", predictors=["resection"])).cohort) == 20


def test_the_sheet_with_the_plans_columns_is_read():
    book = workbook(
        Notes=[["Read me"]],
        Codes=[["code", "meaning"], [1, "x"]],
        Rows=ROWS,
        AnalysisPlan=[["analysis_plan"], ["Agreed"]],
    )
    assert contents(cohort_of(saved(book.save))) == EXPECTED
    assert read_extract(saved(book.save)).agreed_plan == ["Agreed"]


def test_two_sheets_that_fit_are_a_choice():
    content = saved(workbook(Spring=ROWS[:30], Year=ROWS).save)
    assert question(cohort_of, content).options == {"Spring": "Spring (29 rows)", "Year": "Year (120 rows)"}
    assert contents(cohort_of(content, answers={"sheet": "Year"})) == EXPECTED


def test_a_faulty_main_sheet_is_not_replaced_by_a_small_one():
    content = saved(workbook(All=[[*row, row[1]] for row in ROWS], Excluded=ROWS[:9]).save)
    assert question(cohort_of, content).key == "sheet"
    assert "Column “age”: 2 columns have this name" in str(
        refusal(cohort_of, content, answers={"sheet": "All"})
    )


def test_headers_in_another_case_order_and_spacing():
    rows = [[f" {name.replace('_', ' ').title()}" for name in HEADER], *BODY]
    assert (
        contents(
            cohort_of([["Extra", *row[::-1]] if not at else [at, *row[::-1]] for at, row in enumerate(rows)])
        )
        == EXPECTED
    )


@pytest.mark.parametrize(
    ("name", "other"),
    [("heart_rate", "HR"), ("troponin_ng_l", "Troponin"), ("systolic_bp", "SBP"), ("sex", "Gender")],
)
def test_another_name_is_suggested_and_must_be_confirmed(name, other):
    rows = [
        ["ward", *(other if header == name else header for header in HEADER)],
        *(["A", *row] for row in BODY),
    ]
    asked = question(cohort_of, rows)
    assert f"perhaps “{other}”" in asked.text
    assert contents(cohort_of(rows, answers={asked.key: other})) == EXPECTED


@pytest.mark.parametrize("twin", ["age", "AGE"])
def test_two_columns_of_one_name(twin):
    rows = [[*HEADER, twin], *([*row, 5] for row in BODY)]
    assert "Column “age”: 2 columns have this name" in str(refusal(cohort_of, rows))


def test_a_sign_tells_two_columns_apart():
    rows = [["y", "Neut %", "Neut #"], [1, 60, 4], [0, 50, 3], [0, 55, 2]]
    assert cohort_of(rows, Plan(outcome="y", predictors=["neut #"])).cohort["neut #"].sum() == 9


@pytest.mark.parametrize("write", [as_csv, as_xlsx])
@pytest.mark.parametrize(("rows", "cause"), [(BODY, "no header row"), ([HEADER], "a header and no rows")])
def test_no_header_or_no_rows(rows, cause, write):
    assert cause in str(refusal(cohort_of, write(rows)))


@pytest.mark.parametrize(("rows", "warned"), [(65_535, False), (65_536, True), (1_048_576, True)])
def test_a_full_sheet_may_have_been_cut(rows, warned):
    sheet = read_extract(b"y,x\n" + b"1,2\n" * (rows - 1)).sheets[""]
    assert any("Excel may have cut it" in note.text for note in sheet.notes) == warned


def test_a_full_xls_sheet_may_have_been_cut():
    sheet = read_extract(as_xls([["y", "x"], *[[1, 2]] * 65_535])).sheets["Data"]
    assert "Excel may have cut it" in sheet.notes[-1].text


UNUSABLE = {
    "password": (
        b"\xd0\xcf\x11\xe0" + bytes(600) + "EncryptedPackage".encode("utf-16-le"),
        "password-protected",
    ),
    "half a workbook": (as_xlsx(ROWS)[:4000], "truncated"),
    "half a row": (as_csv(ROWS)[:-20], "Row 121: The file stops in the middle of this row"),
    "nothing": (b"", "empty"),
    "spaces": (b" \r\n", "empty"),
    "empty workbook": (as_xlsx([]), "empty"),
    "picture": (b"\x89PNG\r\n\x1a\n" + bytes(range(256)) * 9, "not a table"),
    "prose": (b"Dear colleague\nThe extract follows.\n", "not a table"),
    "open quote": (as_csv(ROWS[:5]) + b'"' + as_csv(ROWS[5:]), "Row 6: A quotation mark is never closed"),
    "open quote, long file": (as_csv(ROWS) + b'"' + as_csv(BODY) * 600, "A quotation mark is never closed"),
    "bare comma": (
        as_csv([*ROWS[:5], [*ROWS[5], 1], *ROWS[6:]]),
        "Row 6: More cells than the header has names",
    ),
}


@pytest.mark.parametrize("form", UNUSABLE)
def test_an_unusable_file_is_refused_with_its_cause(form):
    content, cause = UNUSABLE[form]
    assert cause in str(refusal(read_extract, content))


def test_a_path_that_does_not_exist(tmp_path):
    assert "Cannot open" in str(refusal(read_extract, tmp_path / "absent.csv"))


@pytest.mark.parametrize(
    ("place", "named"),
    [("XFD1048576", "XFD1048576"), ("B90000", "row 90000"), ("EZ7", "EZ7"), ("XFD2", "16,384")],
)
def test_a_stray_cell_far_outside_the_table(place, named):
    book = workbook(Data=ROWS[:20])
    book["Data"][place] = "x"
    message = str(refusal(read_extract, saved(book.save)))
    assert "stray cell" in message
    assert named in message


@pytest.mark.parametrize("write", [as_csv, as_xlsx, lambda rows: b"sep=,\n" + as_csv(rows)])
def test_problems_come_together_with_the_rows_that_a_spreadsheet_shows(write):
    rows = [["Title"], [], *map(list, ROWS)]
    rows.insert(5, [])
    rows[9][1], rows[20][6] = "old", "maybe"
    found = [(problem.column, problem.rows) for problem in refusal(cohort_of, write(rows)).problems]
    assert found == [("age", (10,)), ("diabetes", (21,))]


@pytest.mark.parametrize(
    "month", [int, lambda m: "JanFebMarAprMayJunJulAugSepOctNovDec"[3 * m - 3 : 3 * m], "2025-{:02}".format]
)
def test_the_twelve_chest_pain_columns_need_no_question(month):
    rows = changed(without(demo_rows(700), "arrival_date", "admitted"), "arrival_month", month)
    analysis = analyse(saved(workbook(Presentations=rows).save))
    assert (len(rows[0]), len(analysis.cohort), analysis.plan.answers, analysis.plan.date) == (
        12,
        690,
        {},
        None,
    )


def test_an_empty_optional_column_is_left_out():
    assert cohort_of(changed(ROWS, "admitted", lambda _: None)).plan.practice is None


def test_unused_columns_are_dropped_and_still_tell_rows_apart():
    rows = [
        ["id", "y", "x", "remark"],
        ["a", 1, 5, "one"],
        ["a", 1, 5, "two"],
        ["a", 1, 5, "two"],
        ["b", 0, 6, ""],
    ]
    plan = Plan(outcome="y", predictors=["x"], id="id")
    extract = narrow(read_extract(as_csv(rows)), plan)
    assert list(extract.sheets[""].columns) == ["id", "y", "x"]
    assert len(clean(extract, plan).cohort) == len(cohort_of(rows, plan).cohort) == 3
