"""Read text separated by commas, semicolons, tabs or pipes."""

import csv
import io
import re
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from itertools import islice

import chardet
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from riskcore.extract.cells import Array, Cells, Note, Sheet
from riskcore.extract.table import HEAD_ROWS, find_header, sheet_from, too_wide
from riskcore.spec import limits
from riskcore.spec.problems import InputError, Problem

ENCODINGS = ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252"]
TEXT = pa.dictionary(pa.int32(), pa.string())
_OPEN_QUOTE = "A quotation mark is never closed, and swallows the rows below it. Close or remove it."
Uneven = dict[int, list[str]]


def _head(text: str, delimiter: str) -> list[list[str]]:
    return list(islice(csv.reader(io.StringIO(text, newline=""), delimiter=delimiter), HEAD_ROWS))


def _usual_width(head: list[list[str]]) -> int:
    return max(Counter(len(row) for row in head if len(row) > 1).most_common(1), default=(0, 0))[0]


def _delimiter(text: str) -> str:
    """The one that cuts out the widest header. Decimal commas below it have no say."""

    def header_width(delimiter: str) -> tuple[bool, int]:
        head = _head(text, delimiter)
        try:
            width = len(head[find_header(head)])
        except InputError:
            return False, _usual_width(head)
        return _usual_width(head) >= width / 2, width

    return max(";\t|,", key=header_width)


def _cells(column: pa.ChunkedArray, order: Array | slice) -> Cells:
    whole = column.combine_chunks()
    return Cells.of(whole.dictionary, whole.indices.to_numpy()[order])


def _parse(content: bytes, encoding: str, delimiter: str, width: int) -> tuple[list[Cells], Uneven]:
    """The columns, and by row number the rows of another width, which the columns hold padded or cut."""
    lines: dict[int, str] = {}

    def set_aside(row: pyarrow.csv.InvalidRow) -> str:
        lines[row.number] = row.text
        return "skip"

    names = [str(position) for position in range(width)]

    def read(even: bool) -> pa.Table:
        return pyarrow.csv.read_csv(
            pa.BufferReader(content),
            pyarrow.csv.ReadOptions(column_names=names, encoding=encoding, use_threads=even),
            pyarrow.csv.ParseOptions(
                delimiter=delimiter,
                newlines_in_values=True,
                ignore_empty_lines=False,
                invalid_row_handler=None if even else set_aside,
            ),
            pyarrow.csv.ConvertOptions(column_types=dict.fromkeys(names, TEXT)),
        )

    try:
        table = read(even=True)
    except pa.ArrowInvalid as error:
        if "straddling" in str(error):
            raise InputError(_OPEN_QUOTE) from None
        table = read(even=False)  # only with one thread does the parser know an uneven row's number
    uneven = {number: next(csv.reader([line], delimiter=delimiter)) for number, line in lines.items()}
    order: Array | slice = slice(None)
    if uneven:
        even = np.delete(np.arange(1, len(table) + len(uneven) + 1), np.array(list(uneven)) - 1)
        order = np.argsort(np.concatenate([even, list(uneven)]), kind="stable")
        padded = zip(*((cells + [""] * width)[:width] for cells in uneven.values()), strict=True)
        table = pa.concat_tables([table, pa.table([pa.array(cells, TEXT) for cells in padded], names)])
    with ThreadPoolExecutor(2) as pool:  # the ids take as long as all the other columns together
        return list(pool.map(partial(_cells, order=order), table.columns)), uneven


def _check_quotes(grid: list[Cells], rows: Array, delimiter: str) -> None:
    swallowed_row = f"[\r\n]([^\r\n]*{re.escape(delimiter)}){{{max(len(grid) - 1, 2)}}}"
    for cells in grid:
        swallowing = pc.match_substring_regex(cells.texts, swallowed_row).to_numpy(zero_copy_only=False)
        if swallowing.any():
            raise InputError(Problem(_OPEN_QUOTE, rows=(int(rows[swallowing[cells.codes].argmax()]),)))


def read_delimited(content: bytes) -> Sheet:
    encoding = chardet.detect(content, max_bytes=len(content), include_encodings=ENCODINGS)["encoding"]
    if encoding is None:
        raise InputError("This is not a table. Save the extract as a workbook, CSV or Parquet file.")
    start = content[: 2**17].decode(encoding, errors="ignore")
    declared = re.match(r'"?sep=(.)"?\s', start)
    delimiter = declared[1] if declared else _delimiter(start)
    head = _head(start, delimiter)
    limits.check_table(content.count(b"\n" if "\n" in start else b"\r") - 1, _usual_width(head))
    header = find_header(head)
    named = len(head[header])
    grid, uneven = _parse(content, encoding, delimiter, max(named, _usual_width(head)))

    hidden = bool(declared)  # Excel hides a sep= line
    rows = np.arange(1, len(grid[0].codes) + 1, dtype=np.int32) - hidden
    body = {number - hidden: cells for number, cells in uneven.items() if number > header + 1}
    if wide := [row for row, cells in body.items() if "".join(cells[len(grid) :]).strip()]:
        raise too_wide(wide)
    if b'"' in content:
        _check_quotes(grid, rows, delimiter)
    sheet = sheet_from(grid, rows, delimiter=delimiter)
    short = sheet.rows[np.isin(sheet.rows, [row for row, cells in body.items() if len(cells) < named])]
    if rows[-1] in short and not content.rstrip(b"\0").endswith((b"\n", b"\r")):
        text = "The file stops in the middle of this row, so it looks truncated. Export or copy it again."
        raise InputError(Problem(text, rows=(int(rows[-1]),)))
    if len(short):
        sheet.notes.append(Note("", "Rows that end early, with their last cells read as blank", len(short)))
    return sheet
