"""Ordinary files in less usual forms. Each gives the whole table, or names the cause."""

import csv
import gzip
import io
import uuid
import zipfile

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet
import pyreadstat
import pytest

from riskcore import Plan, demo, read_extract
from riskcore.extract.clean import clean
from riskcore.extract.cohort import levels, patients
from riskcore.extract.locate import narrow
from riskcore.spec import limits
from tests.extract.files import (
    USUAL,
    as_csv,
    as_ods,
    as_xlsx,
    cohort_of,
    contents,
    demo_rows,
    notes,
    question,
    refusal,
    repacked,
    rows_of,
    saved,
    totals,
    ward,
    workbook,
)

WARD = ward()
ROWS = rows_of(WARD)
PLAN = USUAL.but(id="record", predictors=["age", "lactate"])
WHOLE = contents(cohort_of(WARD, PLAN))


def zipped(**files):
    def write(file):
        with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
            for name, content in files.items():
                archive.writestr(name, content)

    return saved(write)


def as_r_writes(separator, row_names, quoting=csv.QUOTE_NONNUMERIC):
    named = WARD.set_axis([str(at + 1) for at in WARD.index])
    return named.to_csv(sep=separator, index=row_names, index_label=False, quoting=quoting).encode()


def parquet(table, **options):
    return saved(lambda file: pyarrow.parquet.write_table(table, file, **options))


def with_note(note):
    return as_csv(rows_of(WARD.assign(note=[note, *[""] * 199])))


ORDINARY = {
    "a band over the header": lambda: as_xlsx([["Patient", None, "On arrival", None, "Outcome"], *ROWS]),
    "a band in every cell": lambda: as_csv([["Patient", "Patient", "Arrival", "Arrival", "Outcome"], *ROWS]),
    "a band with a name for each column": lambda: as_csv([["Id", "Person", "Blood", "Model", "End"], *ROWS]),
    "names in either of two rows": lambda: as_csv(
        [["record", "On arrival", None, None, "died"], [None, "age", "lactate", "risk", None], *ROWS[1:]]
    ),
    "a long footer": lambda: as_csv([*ROWS, *[["Terms of use"]] * 300]),
    "a total by another name": lambda: as_csv([*ROWS, ["All patients (n=200)", None, None, None, 40]]),
    "an unused name twice": lambda: as_csv(
        [[*ROWS[0], "Done?", "Done?"], *([*r, "a", "b"] for r in ROWS[1:])]
    ),
    "a note of several lines": lambda: with_note("History:\na, b, c, d, e, f, g"),
    "a note with a row's commas": lambda: with_note("Seen\nby,a,nurse,and,a,doctor\nlater"),
    "spaces": lambda: as_r_writes(" ", row_names=False),
    "spaces without quotes": lambda: as_r_writes(" ", False, csv.QUOTE_NONE),
    "spaces and row names": lambda: as_r_writes(" ", row_names=True),
    "tabs and row names": lambda: as_r_writes("\t", row_names=True),
    "row names without quotes": lambda: as_r_writes("\t", True, csv.QUOTE_NONE),
    "zip": lambda: zipped(**{"ward.csv": as_csv(ROWS), "__MACOSX/._ward.csv": "x"}),
    "a zipped workbook": lambda: zipped(**{"ward.xlsx": as_xlsx(ROWS)}),
    "gzip": lambda: gzip.compress(as_csv(ROWS)),
    "a workings sheet": lambda: saved(workbook(Data=ROWS, Workings=[[*row, row[1]] for row in ROWS]).save),
    "a longer sheet with no table": lambda: saved(workbook(Data=ROWS, Sums=[[1, 2, 3]] * 300).save),
}


@pytest.mark.parametrize("form", ORDINARY)
def test_an_ordinary_file_is_read_whole(form):
    assert contents(cohort_of(ORDINARY[form](), PLAN)) == WHOLE


def encrypted_ods():
    mark = b"<manifest:encryption-data/></manifest:manifest>"
    return repacked(as_ods(ROWS[:3]), lambda part: part.replace(b"</manifest:manifest>", mark))


UNUSABLE = {
    "a saved plan": (lambda: USUAL.to_json().encode("utf-8-sig"), "record, history or plan"),
    "a web page": (lambda: WARD.to_html().encode(), "web page"),
    "an encrypted ods": (encrypted_ods, "password-protected"),
    "two files in a zip": (lambda: zipped(a="x", b="y"), "holds 2 files"),
    "another code page": (lambda: as_csv([["死亡", "风险"], [1, 0.5]], encoding="gbk"), "CSV UTF-8"),
    "bytes outside the code page": (
        lambda: as_csv([["年齢", "死亡、"], [1, 0]], encoding="cp932"),
        "CSV UTF-8",
    ),
    "half a Stata file": (lambda: saved(WARD.to_stata)[:3000], "damaged"),
    "a comma too many in each row": (lambda: b"id,risk,died\n1,0,5,1\n2,0,25,0\n3,0,1,0\n", "More cells"),
}


@pytest.mark.parametrize("form", UNUSABLE)
def test_an_unusable_file_names_its_cause(form):
    write, cause = UNUSABLE[form]
    assert cause in str(refusal(cohort_of, write(), USUAL))


@pytest.mark.parametrize("mark", ["\t", ";", "|"])
def test_a_mark_in_one_row_does_not_make_it_the_header(mark):
    rows = rows_of(WARD.assign(arrival="walk"))[1:]
    rows[20][-1] = f"{mark}ambulance"
    error = refusal(cohort_of, b"@relation ward\n@data\n" + as_csv(rows), USUAL)
    assert "no header row" in str(error)
    assert "P0020" not in repr(error.problems)


def test_a_hidden_sheet_is_read_only_when_named():
    book = workbook(Current=rows_of(WARD[:100].rename(columns={"risk": "risk score"})), Old=ROWS)
    book["Old"].sheet_state = "hidden"
    content = saved(book.save)
    assert "perhaps “risk score”" in question(cohort_of, content, USUAL).text
    current = cohort_of(content, USUAL, {"risk:column": "risk score"})
    assert (totals(current), "Read from the sheet “Current”" in notes(current)) == ((100, 20), True)
    assert totals(cohort_of(content, USUAL, {"sheet": "Old"})) == (200, 40)


def test_a_sheet_of_workings_is_read_when_it_is_chosen():
    content = saved(workbook(Data=ROWS, Workings=[[*row, row[1]] for row in ROWS[:51]]).save)
    assert totals(cohort_of(content, USUAL, {"sheet": "Workings"})) == (50, 10)


def test_a_stray_cell_on_another_sheet_does_not_stop_the_analysis():
    book = workbook(Data=ROWS, Scratch=ROWS[:3])
    book["Scratch"]["CZ900000"] = "x"
    content = saved(book.save)
    assert contents(cohort_of(content, PLAN, {"sheet": "Data"})) == WHOLE
    assert "stray cell" in str(refusal(cohort_of, content, PLAN, {"sheet": "Scratch"}))


@pytest.mark.parametrize("engine", ["openpyxl", "odf"])
def test_an_id_merged_down_its_rows_belongs_to_each(engine):
    visits = WARD[:30].assign(record=[f"P{at // 3}" for at in range(30)], visit=[1, 2, 3] * 10)
    merged = saved(lambda file: visits.set_index(["record", "visit"]).to_excel(file, engine=engine))
    assert np.bincount(patients(cohort_of(merged, PLAN).cohort)).tolist() == [3] * 10


@pytest.mark.parametrize("form", ["dta", "sav", "xport", "sas7bdat"])
def test_statistical_files_give_the_same_result(form, tmp_path):
    getattr(pyreadstat, f"write_{form}")(WARD, tmp_path / "ward")
    assert contents(clean(read_extract(tmp_path / "ward"), PLAN)) == WHOLE


def test_statas_short_floats_keep_their_written_values():
    content = saved(lambda file: WARD.astype({"risk": "float32"}).to_stata(file, write_index=False))
    assert sorted(cohort_of(content, PLAN).cohort["risk"]) == sorted(WARD.risk)


@pytest.mark.parametrize("form", ["dta", "sav"])
def test_labels_name_the_codes_and_the_columns(form, tmp_path):
    coded = WARD.assign(died=2 - WARD.died, unit=np.arange(200) % 3 + 1, pain=np.arange(200) % 11)
    labels = {
        "died": {1: "Yes", 2: "No"},
        "unit": {1: "ED", 2: "ICU", 3: "Ward"},
        "pain": {0: "None", 10: "Worst"},
    }
    getattr(pyreadstat, f"write_{form}")(
        coded, tmp_path / "ward", column_labels={"pain": "Pain at rest"}, variable_value_labels=labels
    )
    found = clean(read_extract(tmp_path / "ward"), Plan(outcome="died", predictors=["unit", "pain"]))
    assert totals(found) == (200, 40)
    assert levels(found.cohort["unit"]) == ("ED", "ICU", "Ward")
    assert (found.cohort["pain"].sum(), found.plan.label("pain")) == (coded.pain.sum(), "Pain at rest")


@pytest.mark.parametrize(
    "ids",
    [
        pa.array([uuid.UUID(int=2**127 + at // 2).bytes for at in range(200)], pa.uuid()),
        pa.array([12_345_678_901.0 + at // 2 for at in range(200)]),
    ],
    ids=["uuid", "long whole numbers"],
)
def test_parquet_keeps_its_types(ids):
    extras = {
        "version": [b"\xde\x90"] * 200,
        "codes": [[1, 2]] * 200,
        "unit": pd.Categorical(list("1234") * 50),
    }
    table = pa.table(WARD.assign(**extras)).set_column(0, "record", ids)
    cohort = cohort_of(parquet(table), PLAN.but(predictors=["unit"])).cohort
    assert (len(cohort), len(set(patients(cohort))), levels(cohort["unit"])) == (200, 100, tuple("1234"))


@pytest.mark.parametrize(
    "options",
    [{"use_dictionary": False}, {"use_dictionary": False, "column_encoding": {"scan": "DELTA_BYTE_ARRAY"}}],
)
def test_a_parquet_column_too_large_to_unpack_stops_only_a_plan_that_uses_it(options, monkeypatch):
    monkeypatch.setattr(limits, "COLUMN_BYTES", 2**20)
    content = parquet(pa.table(WARD.assign(scan="x" * 10_000)), compression="zstd", **options)
    assert "scan" not in read_extract(content).sheets[""].columns
    assert contents(cohort_of(content, PLAN)) == WHOLE
    assert "over 1 MB unpacked" in str(refusal(cohort_of, content, PLAN.but(subgroups=["scan"])))


@pytest.mark.parametrize("pack", [gzip.compress, lambda content: zipped(ward=content)])
def test_an_archive_has_a_limit_unpacked(pack, monkeypatch):
    monkeypatch.setattr(limits, "UNPACKED_BYTES", 1000)
    assert "bytes in the unpacked file" in str(refusal(read_extract, pack(as_csv(ROWS))))


def test_unused_columns_are_kept_unless_they_are_identifiers_or_free_text():
    extras = {
        "site": ["North", "South"] * 100,
        "vendor": WARD.risk / 2,
        "dob": "1950-01-01",
        "account": np.arange(200) * 7 + 4_000_000,
        "remark": [f"Seen by Dr {at}" for at in range(200)],
    }
    sheet = narrow(read_extract(WARD.assign(**extras)), USUAL).sheets[""]
    assert list(sheet.columns) == ["age", "lactate", "risk", "died", "site", "vendor"]
    assert sheet.forgotten == ("record", "dob", "account", "remark")


def test_the_empty_template_has_the_columns_and_claims_nothing_is_synthetic():
    book = pd.read_excel(io.BytesIO(demo.empty_template()), sheet_name=None, engine="openpyxl")
    assert (list(book["Presentations"]), len(book["Presentations"])) == (demo_rows(5)[0], 0)
    assert book["AnalysisPlan"]["analysis_plan"].tolist() == demo.AGREED_PLAN[1:]


def test_real_rows_pasted_into_the_example_are_not_called_synthetic_or_mixed_with_it():
    table = demo.demo_table(100)
    assert "No row is a real patient" in read_extract(demo.as_workbook(table)).agreed_plan[0]
    ids = [f"H{at}" for at in range(30)] + table["patient_id"].to_pylist()[30:]
    content = demo.as_workbook(table.set_column(0, "patient_id", pa.array(ids)))
    assert read_extract(content).agreed_plan == demo.AGREED_PLAN[1:]
    asked = question(cohort_of, content)
    assert "70 of 100 rows" in asked.text
    assert cohort_of(content, answers={asked.key: "skip"}).ledger.rows_read == 30


@pytest.mark.parametrize("form", ["dta", "sav"])
@pytest.mark.parametrize(("code", "label"), [(98, "Don't know"), (-8, "Not asked"), (8, "Can't say")])
def test_a_labelled_code_in_a_measurement_is_asked(form, code, label, tmp_path):
    coded = WARD.assign(cigs=np.resize([*range(8), code, code], 200))
    write = getattr(pyreadstat, f"write_{form}")
    write(coded, tmp_path / "ward", variable_value_labels={"cigs": {code: label}})
    content, plan = (tmp_path / "ward").read_bytes(), Plan(outcome="died", predictors=["cigs"])
    asked = question(cohort_of, content, plan)
    assert f"40 rows hold {code}, which the file labels “{label}”" in asked.text
    assert cohort_of(content, plan, {asked.key: "missing"}).cohort["cigs"].mean() == 3.5
    assert cohort_of(content, plan, {asked.key: "keep"}).cohort["cigs"].sum() == coded.cigs.sum()
