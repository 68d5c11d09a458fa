"""From a grid of cells to a Sheet: its named columns, and its patient rows."""

from dataclasses import replace

import numpy as np
import pyarrow as pa
from openpyxl.utils import get_column_letter

from riskcore.extract.cells import Array, Cells, Note, Sheet, matches
from riskcore.extract.clutter import find_clutter, holds_units
from riskcore.extract.header import HEAD_ROWS, NO_HEADER, column_names, find_header, is_patient
from riskcore.spec.problems import InputError, Problem

FAR_ROWS, FAR_COLUMNS = 1000, 50
EXCEL_LAST_ROWS = (65_536, 1_048_576)
NO_ROWS = "The file has a header and no rows. Export it again with its data."


def stray_cell(place: str) -> InputError:
    return InputError(
        f"There is a stray cell far outside the table, {place}. Delete it and save the file again."
    )


def too_wide(rows: list[int]) -> InputError:
    text = "More cells than the header has names. Put quotes around any value that holds the separator."
    return InputError(Problem(text, rows=tuple(rows)))


def told_apart(names: list[str]) -> tuple[list[str], dict[str, str]]:
    """Headers, with its column's letter added to each that shares a name; and the name behind those."""
    headers = [
        f"{name} (column {get_column_letter(position + 1)})" if name and names.count(name) > 1 else name
        for position, name in enumerate(names)
    ]
    return headers, {header: name for header, name in zip(headers, names, strict=True) if header != name}


def _unnamed(names: list[str], grid: list[Cells], header: int, rows: Array, delimited: bool) -> list[Note]:
    notes = []
    last = max(position for position, name in enumerate(names) if name)
    for position, (name, cells) in enumerate(zip(names, grid, strict=True)):
        gap = position - max((p for p in range(position) if names[p]), default=position)
        if name and (position < last or gap <= FAR_COLUMNS):
            continue
        used = rows[header:][cells.filled[header:]]
        if position > last and delimited and len(used):
            raise too_wide(used.tolist())
        if gap > FAR_COLUMNS and 0 < len(used) < 3:
            raise stray_cell(f"at {get_column_letter(position + 1)}{used[0]}")
        if not name and len(used):
            notes.append(Note("", f"Column {get_column_letter(position + 1)} has no name and was skipped"))
    return notes


def sheet_from(
    grid: list[Cells], rows: Array, *, delimiter: str = "", merged: dict[int, list[int]] | None = None
) -> Sheet:
    top = np.arange(min(HEAD_ROWS, len(rows)))
    head = [list(row) for row in zip(*(cells.at(top).to_pylist() for cells in grid), strict=True)]
    header = find_header(head)
    if is_patient(head, header, grid):
        raise InputError(NO_HEADER)
    names = column_names(head, header)
    notes = [Note("", "Rows above the header, skipped", header)] if header else []
    notes += _unnamed(names, grid, header, rows, bool(delimiter))
    headers, twins = told_apart(names)
    columns = {name: cells for name, cells in zip(headers, grid, strict=True) if name}
    named = list(columns.values())

    filled = np.zeros(len(rows), np.int16)
    for cells in named:
        filled += cells.filled
    occupied = np.flatnonzero(filled) if not filled.all() else np.empty(0, int)
    for gap in np.flatnonzero(np.diff(occupied[-4:]) > FAR_ROWS):
        raise stray_cell(f"in row {rows[occupied[-4:][gap + 1]]}")
    keep = np.ones(len(rows), bool)
    keep[: header + 1] = False
    clutter, maybe_totals, once_totals = find_clutter(list(filter(None, names)), named, filled, keep)
    for kind, positions in clutter.items():
        if skipped := int(keep[positions].sum()):
            notes.append(Note("", f"{kind}, skipped", skipped))
        keep[positions] = False
    second_names = {}
    if keep.any() and holds_units(named, first := int(keep.argmax())):
        notes.append(Note("", "Row of units or labels under the header, skipped", 1))
        keep[first] = False
        second_names = {name: cells.texts[cells.codes[first]].as_py() for name, cells in columns.items()}
    if not keep.any():
        raise InputError(NO_ROWS)

    columns = {name: cells.take(keep) for name, cells in columns.items()}
    if {int(rows[-1]), int(keep.sum())} & set(EXCEL_LAST_ROWS):
        notes.append(
            Note("", "the sheet ends at Excel's last row, so Excel may have cut it short", is_warning=True)
        )
    decimal_commas = delimiter == ";" or (
        delimiter in ("\t", "|", " ")
        and any(matches(cells.texts[:50], r"\d+,\d\d?").any() for cells in columns.values())
    )
    return Sheet(
        columns,
        rows[keep].astype(np.int32, copy=False),
        notes,
        decimal_commas,
        twins=twins,
        second_names=second_names,
        maybe_totals=tuple(sorted(rows[maybe_totals[keep[maybe_totals]]].tolist())),
        once_totals=tuple(rows[once_totals[keep[once_totals]]].tolist()),
        merged={headers[position]: np.array(filled) for position, filled in (merged or {}).items()},
    )


def as_format_1_read(sheet: Sheet, used: set[str]) -> Sheet:
    """The sheet with the misreadings that a format 1 record was signed on, and a warning of each.

    `used` holds the plan's headers.
    """
    columns, warnings = dict(sheet.columns), []
    for header in sorted(used & set(sheet.merged)):
        if (blank := np.isin(sheet.rows, sheet.merged[header])).any():
            cells = columns[header]
            coded = pa.concat_arrays([cells.texts, pa.array([""], cells.texts.type)]).dictionary_encode()
            codes = coded.indices.to_numpy()[np.where(blank, -1, cells.codes.astype(int))]
            columns[header] = Cells.of(coded.dictionary, codes)
            warnings.append(f"merged cells in “{header}” were read as blank below their first row")
    sheet = replace(sheet, columns=columns)
    if (skipped := np.isin(sheet.rows, sheet.once_totals)).any():
        sheet = sheet.without_rows(skipped, "Rows labelled like a total, skipped as they were at signing")
        warnings.append("rows whose first cell reads like a total were skipped, though they may be patients")
    remedy = "Analyse the file afresh, and make a new record"
    notes = [Note("", f"when this record was signed, {text}. {remedy}", is_warning=True) for text in warnings]
    return replace(sheet, notes=[*sheet.notes, *notes])
