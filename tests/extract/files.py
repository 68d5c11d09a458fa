"""Small files for the reader's tests, and short ways to read them."""

import csv
import io
import zipfile

import numpy as np
import openpyxl
import pandas as pd
import pyarrow as pa
import pyarrow.parquet
import pytest
import xlwt

from riskcore import CHEST_PAIN, InputError, Plan, read_extract
from riskcore.demo import demo_table
from riskcore.extract.clean import clean
from riskcore.extract.cohort import as_numbers, levels, patients, positions

USUAL = Plan(outcome="died", scores=["risk"])


def ward(rows=200):
    """Invented patients, of whom every fifth died."""
    random = np.random.RandomState(0)
    died = (np.arange(rows) % 5 == 0).astype(int)
    return pd.DataFrame(
        {
            "record": [f"P{at:04}" for at in range(rows)],
            "age": random.randint(30, 85, rows),
            "lactate": random.lognormal(0.3, 0.5, rows).round(1),
            "risk": (random.uniform(0.02, 0.4, rows) + 0.2 * died).round(3),
            "died": died,
        }
    )


def rows_of(frame):
    return [list(frame), *frame.to_numpy(object).tolist()]


def totals(cleaned):
    """The rows and events that are analysed."""
    return len(cleaned.cohort), int(cleaned.cohort[cleaned.plan.outcome].sum())


def demo_rows(rows=120):
    """A header and patient rows, as lists of Python values."""
    table = demo_table(rows)
    table = table.set_column(12, "arrival_date", table["arrival_date"].cast("string"))
    return [table.column_names, *map(list, zip(*table.to_pydict().values(), strict=True))]


def changed(rows, name, change):
    at = rows[0].index(name)
    return [rows[0], *([*row[:at], change(row[at]), *row[at + 1 :]] for row in rows[1:])]


def without(rows, *names):
    return [[cell for name, cell in zip(rows[0], row, strict=True) if name not in names] for row in rows]


def as_csv(rows, delimiter=",", end="\n", encoding="utf-8"):
    text = io.StringIO()
    csv.writer(text, delimiter=delimiter, lineterminator=end).writerows(rows)
    return text.getvalue().encode(encoding)


def saved(save):
    file = io.BytesIO()
    save(file)
    return file.getvalue()


def repacked(content, change):
    file = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(content)) as source, zipfile.ZipFile(file, "w") as target:
        for name in source.namelist():
            target.writestr(name, change(source.read(name)))
    return file.getvalue()


def workbook(**sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    return book


def as_xlsx(rows):
    return saved(workbook(Data=rows).save)


def as_xls(rows):
    book = xlwt.Workbook()
    sheet = book.add_sheet("Data")
    for down, row in enumerate(rows):
        for across, cell in enumerate(row):
            sheet.write(down, across, cell)
    return saved(book.save)


def as_ods(rows):
    frame = pd.DataFrame(rows, dtype=object)
    return saved(lambda file: frame.to_excel(file, engine="odf", header=False, index=False))


def as_parquet(rows):
    table = pa.table([list(column) for column in zip(*rows[1:], strict=True)], names=rows[0])
    return saved(lambda file: pyarrow.parquet.write_table(table, file))


WRITERS = {"csv": as_csv, "xlsx": as_xlsx, "xls": as_xls, "ods": as_ods, "parquet": as_parquet}


def cohort_of(file, plan=CHEST_PAIN, answers=None):
    file = rows_of(file) if isinstance(file, pd.DataFrame) else file
    content = file if isinstance(file, bytes) else as_csv(file)
    return clean(read_extract(content), plan.but(answers=plan.answers | (answers or {})))


def contents(cleaned):
    """All that an analysis can see, in a form that compares with ==."""
    columns = {
        name: (np.nan_to_num(as_numbers(column), nan=-1).round(9).tolist(), levels(column))
        for name, column in cleaned.cohort.items()
    }
    return columns, patients(cleaned.cohort).tolist(), cleaned.ledger.steps


def refusal(read, *args, **kwargs):
    with pytest.raises(InputError) as caught:
        read(*args, **kwargs)
    return caught.value


def question(read, *args, **kwargs):
    (problem,) = refusal(read, *args, **kwargs).problems
    assert problem.options, problem
    return problem


def notes(cohort):
    return {note.text: note.count_ for note in cohort.ledger.notes}


def column_cohort(cells, answer=None, *, name="x", role="predictors", write=as_csv, **spec):
    """The cohort of a file with these cells in one column. `answer` answers its first question."""
    rows = [["filler", name, "result"], *([at % 7, cell, at % 2] for at, cell in enumerate(cells))]
    fields = {
        "outcome": "result",
        "predictors": ["filler"],
        "columns": {name: spec, "filler": {"kind": "number"}},
    }
    plan = Plan.checked(fields | {role: [name] if role in ("predictors", "scores") else name})
    content = write(rows)
    answers = {} if answer is None else {question(cohort_of, content, plan).key: answer}
    return cohort_of(content, plan, answers)


def column(cells, answer=None, *, name="x", **options):
    """What each cell is read as, in the file's order: None where it is missing or its row is left out."""
    cohort = column_cohort(cells, answer, name=name, **options).cohort
    found = [None] * len(cells)
    for position, value in zip(positions(cohort), cohort[name], strict=True):
        if pd.notna(value):
            found[position] = float(value) if isinstance(value, bool) else value
    return found
