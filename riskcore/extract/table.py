"""Find the table in a grid of cells: its header, its patient rows, and the clutter around them."""

import re
from collections import Counter

import numpy as np
from openpyxl.utils import get_column_letter

from riskcore.extract import spellings
from riskcore.extract.cells import Array, Cells, Note, Sheet, matches
from riskcore.spec.problems import InputError, Problem

HEAD_ROWS = 100
FAR_ROWS, FAR_COLUMNS = 1000, 50
EXCEL_LAST_ROWS = (65_536, 1_048_576)
_NUMERIC = r"[-+<>≤≥=]*[\d\s.,:/%-]*\d[\d\s.,:/%-]*"
_NO_HEADER = "The file has no header row. Add a first row that names each column."


def find_header(head: list[list[str]]) -> int:
    """The first row that is about as full as the fullest, and holds names and not values."""
    filled = [[cell.strip() for cell in row if cell.strip()] for row in head]
    fullest = max(map(len, filled), default=0)
    if fullest < 2:
        raise InputError(
            "This is not a table: it has fewer than two columns. Save it as a workbook, or as text "
            "separated by commas, semicolons, tabs or pipes."
        )
    for position, cells in enumerate(filled):
        if len(cells) < max(2, 0.6 * fullest) or cells[0].endswith(":") or cells[0].startswith("# "):
            continue
        if all(re.fullmatch(spellings.RULE, cell) for cell in cells):
            continue
        if sum(bool(re.fullmatch(_NUMERIC, cell)) for cell in cells) <= len(cells) / 4:
            return position
        if len(cells) > 2:
            break
    raise InputError(_NO_HEADER)


def _is_patient(first: list[str], grid: list[Cells], header: int) -> bool:
    """Whether the supposed header is a row of values. As column names they would be shown and saved."""
    rows = np.arange(header + 1, min(header + 10 * HEAD_ROWS, len(grid[0].codes)))
    # A header that is repeated on every page says nothing either way.
    rows = rows[np.any([cells.codes[rows] != cells.codes[header] for cells in grid], axis=0)]
    alike = 0
    for text, cells in zip(first, grid, strict=True):
        if not text:
            continue
        below = cells.codes[rows]
        repeated = (below == cells.codes[header]).sum() > len(below) / 20 + 1
        if repeated and text != "y" and spellings.label_key(text) in spellings.YES | spellings.NO:
            return True
        shape = re.sub(r"\d+", r"\\d+", re.escape(text))
        numbered = (
            bool(re.search(r"\d{3}|^\d", text)) and matches(cells.texts.take(below[:20]), shape).sum() > 1
        )
        alike += repeated or numbered
    return alike > max(1, sum(map(bool, first)) / 4)


def _holds_units(columns: dict[str, Cells], row: int) -> bool:
    """Whether a row is the header's second line: words found nowhere else, some of them above numbers."""
    filled = [cells for cells in columns.values() if cells.at(np.array([row]))[0].as_py()]
    above_numbers = False
    for cells in filled:
        texts = cells.texts.take(cells.codes[row : row + 10])
        numeric = matches(texts, _NUMERIC)
        if numeric[0] or (cells.codes == cells.codes[row]).sum() > 1:
            return False
        above_numbers |= bool(numeric.sum() > 5) and not matches(texts, spellings.NO_RESULT)[0]
    return above_numbers


def stray_cell(place: str) -> InputError:
    return InputError(
        f"There is a stray cell far outside the table, {place}. Delete it and save the file again."
    )


def _clutter(columns: dict[str, Cells], filled: Array) -> dict[str, Array]:
    """Positions of the rows that are not patients, by kind."""
    cells = list(columns.values())
    # Clutter announces itself in its first filled cell, so only those are searched.
    first = np.full(len(filled), -1, np.int16)
    unplaced = filled > 0
    for position, column in enumerate(cells):
        if unplaced.any():
            first[unplaced & column.filled] = position
            unplaced &= first < 0
    found: dict[str, list[Array]] = {"Repeated headers": [], "Ruled lines": [], "Total rows": [], "Notes": []}
    last_full = np.flatnonzero(filled > 1).max(initial=-1)

    def rest_is(rows: Array, start: int, pattern: str) -> Array:
        for other in cells[start + 1 :] if len(rows) else []:
            rows = rows[matches(other.at(rows), f"|{pattern}")]
        return rows

    for position, (name, column) in enumerate(columns.items()):
        rows = np.flatnonzero(first == position)
        if not len(rows):
            continue
        suspect = matches(column.texts, f"{spellings.TOTAL}|{spellings.RULE}|{re.escape(name)}")
        lone, rows = rows[filled[rows] == 1], rows[suspect[column.codes[rows]]]
        texts = column.at(rows)
        repeats = rows[matches(texts, re.escape(name))]
        for other_name, other in columns.items():
            repeats = repeats[matches(other.at(repeats), re.escape(other_name))]
        found["Repeated headers"].append(repeats)
        found["Ruled lines"].append(rest_is(rows[matches(texts, spellings.RULE)], position, spellings.RULE))
        # A word that labels many rows is a category, such as a total resection.
        rare = column.counts[column.codes[rows]] <= max(3, len(filled) // 100)
        totals = rows[matches(texts, spellings.TOTAL) & rare]
        found["Total rows"].append(
            rest_is(totals, position, f"{_NUMERIC}|{spellings.BLANK}|{spellings.TOTAL}")
        )
        prose = matches(column.at(lone), r"(?s).*(\pL{2}.*\s|\s.*\pL{2}).*")
        found["Notes"].append(lone[prose | ((lone > last_full) & matches(column.at(lone), r"\D+"))])
    return {"Empty rows": np.flatnonzero(filled == 0)} | {
        kind: np.concatenate([np.empty(0, int), *rows]) for kind, rows in found.items()
    }


def _named(
    grid: list[Cells], header: int, rows: Array, delimited: bool, notes: list[Note]
) -> dict[str, Cells]:
    names = [" ".join(cells.texts[cells.codes[header]].as_py().split()) for cells in grid]
    if _is_patient(names, grid, header):
        raise InputError(_NO_HEADER)
    twice = {name: times for name, times in Counter(filter(None, names)).items() if times > 1}
    if twice:
        remedy = "columns have this name. Rename or delete all but one."
        raise InputError(*(Problem(f"{times} {remedy}", name) for name, times in twice.items()))
    last = max(position for position, name in enumerate(names) if name)
    for position, (name, cells) in enumerate(zip(names, grid, strict=True)):
        if name and position < last:
            continue
        used = rows[header:][cells.filled[header:]]
        if position > last and delimited and len(used):
            raise too_wide(used.tolist())
        gap = position - max((p for p in range(position) if names[p]), default=position)
        if gap > FAR_COLUMNS and 0 < len(used) < 3:
            raise stray_cell(f"at {get_column_letter(position + 1)}{used[0]}")
        if not name and len(used):
            notes.append(Note("", f"Column {get_column_letter(position + 1)} has no name and was skipped"))
    return {name: cells for name, cells in zip(names, grid, strict=True) if name}


def too_wide(rows: list[int]) -> InputError:
    text = "More cells than the header has names. Put quotes around any value that holds the separator."
    return InputError(Problem(text, rows=tuple(rows)))


def sheet_from(grid: list[Cells], rows: Array, *, delimiter: str = "") -> Sheet:
    top = np.arange(min(HEAD_ROWS, len(rows)))
    header = find_header(
        [list(row) for row in zip(*(cells.at(top).to_pylist() for cells in grid), strict=True)]
    )
    notes = [Note("", "Rows above the header, skipped", header)] if header else []
    columns = _named(grid, header, rows, bool(delimiter), notes)
    filled = np.zeros(len(rows), np.int16)
    for cells in columns.values():
        filled += cells.filled
    occupied = np.flatnonzero(filled)
    for gap in np.flatnonzero(np.diff(occupied[-4:]) > FAR_ROWS):
        raise stray_cell(f"in row {rows[occupied[-4:][gap + 1]]}")
    keep = np.arange(len(rows)) > header
    for kind, positions in _clutter(columns, filled).items():
        if skipped := int(keep[positions].sum()):
            notes.append(Note("", f"{kind}, skipped", skipped))
        keep[positions] = False
    if keep.any() and _holds_units(columns, first := int(keep.argmax())):
        notes.append(Note("", "Row of units or labels under the header, skipped", 1))
        keep[first] = False
    if not keep.any():
        raise InputError("The file has a header and no rows. Export it again with its data.")
    columns = {name: cells.take(keep) for name, cells in columns.items()}
    if {int(rows[-1]), int(keep.sum())} & set(EXCEL_LAST_ROWS):
        notes.append(
            Note("", "the sheet ends at Excel's last row, so Excel may have cut it short", is_warning=True)
        )
    decimal_commas = delimiter == ";" or (
        delimiter in ("\t", "|") and any(matches(c.texts[:50], r"\d+,\d\d?").any() for c in columns.values())
    )
    return Sheet(columns, rows[keep].astype(np.int32), notes, decimal_commas)
