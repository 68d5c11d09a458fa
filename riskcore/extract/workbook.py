"""Read the sheets of an Excel or OpenDocument workbook."""

import datetime
import io
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
from python_calamine import CalamineError, CalamineWorkbook, PasswordError, SheetTypeEnum

from riskcore.extract.cells import Cells, Sheet
from riskcore.extract.footprint import check_archive, check_xls
from riskcore.extract.spellings import header_key
from riskcore.extract.table import sheet_from, stray_cell
from riskcore.spec import limits
from riskcore.spec.problems import InputError, Problem

ZIP, OLE = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"
PROTECTED = "The workbook is password-protected. Save a copy without the password and use that."
LONGEST_EXACT_INTEGER = 1e15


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


def read_workbook(content: bytes) -> tuple[dict[str, Sheet], list[str], list[Problem]]:
    """The tables by sheet, the lines of the agreed plan, and the faults of the other sheets."""
    if content.startswith(ZIP):
        check_archive(content)
    elif "EncryptedPackage".encode("utf-16-le") in content:
        raise InputError(PROTECTED)
    else:
        check_xls(content)
    sheets, agreed_plan, faults, sizes = {}, [], [], {}
    try:
        book = CalamineWorkbook.from_filelike(io.BytesIO(content))
        for name in [sheet.name for sheet in book.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]:
            source = book.get_sheet_by_name(name, load_merged_cells=False)
            if source.end is None:
                continue
            if source.width > limits.COLUMNS and source.height > 1:
                first = source.to_python(nrows=100)
                if max(sum(cell != "" for cell in row) for row in first) <= limits.COLUMNS:
                    raise stray_cell(f"in column {source.end[1] + 1:,} of sheet “{name}”")
            limits.check_table(source.height - 1, source.width)
            values = np.array(source.to_python(skip_empty_area=False, preserve_errors=True), object)
            lines = [_text(value) for value in values[:500, source.end[1] + 1 - source.width] if value != ""]
            if lines and header_key(lines[0]) == "analysisplan":
                agreed_plan = lines[1:]
                continue
            sizes[name] = source.height * source.width
            try:
                sheets[name] = sheet_from(
                    [_cells(column) for column in values.T], np.arange(1, len(values) + 1)
                )
            except InputError as error:
                faults += [Problem(f"Sheet “{name}”. {problem}") for problem in error.problems]
    except PasswordError:
        raise InputError(PROTECTED) from None
    except CalamineError as error:
        if "limit exceeded" in str(error):
            raise stray_cell("which Ctrl+End will find") from None
        raise
    # With its main sheet unreadable, a workbook must not be analysed on a lesser one.
    if not sheets or max(sizes, key=lambda name: sizes[name]) not in sheets:
        raise InputError(*faults or [Problem("The workbook is empty. Export it again with its data.")])
    return sheets, agreed_plan, faults
