"""Read the sheets of an Excel or OpenDocument workbook."""

import datetime
import io
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
from python_calamine import CalamineError, CalamineWorkbook, PasswordError, SheetTypeEnum, SheetVisibleEnum

from riskcore.extract.cells import LONGEST_EXACT_INTEGER, Cells, Fault, Note, Sheet, matches
from riskcore.extract.footprint import Survey, check_archive, check_xls
from riskcore.extract.header import HEAD_ROWS
from riskcore.extract.merges import Merge, fill_down, ods_merges
from riskcore.extract.spellings import SYNTHETIC_ID, header_key
from riskcore.extract.table import sheet_from, stray_cell
from riskcore.spec import limits
from riskcore.spec.problems import InputError, Problem

ZIP, OLE = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"
PROTECTED = "The workbook is password-protected. Save a copy without the password and use that."


def _text(value: Any) -> str:
    if isinstance(value, float):
        if abs(value) >= LONGEST_EXACT_INTEGER:
            return f"{value:.15e}"  # so that an id which has lost its last digits is known for one
        return str(int(value)) if value.is_integer() else repr(value)
    return value.isoformat() if isinstance(value, datetime.date) else str(value)


def _cells(values: np.ndarray) -> Cells:
    try:
        codes, distinct = pd.factorize(values, use_na_sentinel=False)
    except TypeError:  # error cells such as #N/A have no hash
        codes, distinct = pd.factorize(np.array([_text(value) for value in values], object))
    merged = pa.array([_text(value) for value in distinct], pa.string()).dictionary_encode()
    return Cells.of(merged.dictionary, merged.indices.to_numpy()[codes])


def _values(
    book: CalamineWorkbook, name: str, survey: Survey, merges: list[Merge]
) -> tuple[np.ndarray, dict[int, list[int]]]:
    """A sheet's cells from A1, as the spreadsheet shows them, and those that a merge filled."""
    if name in survey.unsafe:
        raise survey.unsafe[name]
    try:
        # Looking for merges parses the sheet a second time.
        source = book.get_sheet_by_name(name, load_merged_cells=survey.may_have_merges)
    except CalamineError as error:
        if "limit exceeded" in str(error):
            raise stray_cell("which Ctrl+End will find") from None
        raise
    if source.end is None:
        return np.empty((0, 0), object), {}
    if source.width > limits.COLUMNS and source.height > 1:
        first = source.to_python(nrows=100)
        if max(sum(cell != "" for cell in row) for row in first) <= limits.COLUMNS:
            raise stray_cell(f"in column {source.end[1] + 1:,}")
    limits.check_table(source.height - 1, source.width)
    values = np.array(source.to_python(skip_empty_area=False, preserve_errors=True), object)
    return values, fill_down(values, (source.merged_cell_ranges or []) if survey.may_have_merges else merges)


def _first_column(values: np.ndarray) -> list[str]:
    columns = ([_text(value) for value in column if value != ""] for column in values[:500].T)
    return next(filter(None, columns), [])


def _is_synthetic(sheet: Sheet) -> bool:
    ids = sheet.columns.get("patient_id")
    return ids is not None and bool(matches(ids.texts, SYNTHETIC_ID).all())


def _survey(content: bytes) -> Survey:
    if content.startswith(ZIP):
        return check_archive(content)
    if "EncryptedPackage".encode("utf-16-le") in content:
        raise InputError(PROTECTED)
    check_xls(content)
    return Survey({}, may_have_merges=True)


def read_workbook(content: bytes) -> tuple[dict[str, Sheet], list[str], dict[str, Fault]]:
    """The tables by sheet, the lines of the agreed plan, and the faults of the other sheets."""
    survey = _survey(content)
    try:
        book = CalamineWorkbook.from_filelike(io.BytesIO(content))
    except PasswordError:
        raise InputError(PROTECTED) from None
    except CalamineError as error:
        if "limit exceeded" in str(error):
            raise stray_cell("which Ctrl+End will find") from None
        raise
    merges = ods_merges(content) if content.startswith(ZIP) else {}
    tabs = [tab for tab in book.sheets_metadata if tab.typ == SheetTypeEnum.WorkSheet]
    sheets, agreed_plan, faults = {}, [], {}
    for tab in tabs:
        name, hidden, values = tab.name, tab.visible != SheetVisibleEnum.Visible, None
        try:
            values, merged = _values(book, name, survey, merges.get(name, []))
            lines = _first_column(values)
            if lines and header_key(lines[0]) == "analysisplan":
                agreed_plan = lines[1:]
            elif values.size:
                grid = [_cells(column) for column in values.T]
                sheet = sheet_from(grid, np.arange(1, len(values) + 1), merged=merged)
                named = [Note("", f"Read from the sheet “{name}”")] if len(tabs) > 1 else []
                sheets[name] = replace(sheet, hidden=hidden, notes=[*named, *sheet.notes])
        except InputError as error:
            place = f"Sheet “{name}”. " if len(tabs) > 1 else ""
            fault = Fault([Problem(f"{place}{problem}") for problem in error.problems])
            if values is not None:
                top = frozenset(header_key(_text(value)) for value in values[:HEAD_ROWS].flat)
                fault = fault._replace(rows=len(values), header_keys=top)
            if not hidden:
                faults[name] = fault
    if not sheets:
        problems = [problem for fault in faults.values() for problem in fault.problems]
        raise InputError(*problems or [Problem("The workbook is empty. Export it again with its data.")])
    if not all(map(_is_synthetic, sheets.values())):  # real rows were pasted into the example
        agreed_plan = [line for line in agreed_plan if not line.startswith("SYNTHETIC DATA")]
    return sheets, agreed_plan, faults
