"""Read text separated by commas, semicolons, tabs, pipes or single spaces."""

import csv
import io
import re
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import partial
from itertools import islice

import chardet
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from riskcore.extract.cells import Array, Cells, Note, Sheet
from riskcore.extract.header import HEAD_ROWS, NOT_A_TABLE, Head, find_header, number_columns
from riskcore.extract.spellings import NUMERIC, is_id_name
from riskcore.extract.table import sheet_from, too_wide
from riskcore.spec import limits
from riskcore.spec.problems import InputError, Problem

ENCODINGS = ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252"]
HEAD_BYTES = 2**17
TEXT = pa.dictionary(pa.int32(), pa.string())
_OPEN_QUOTE = "A quotation mark is never closed, and swallows the rows below it. Close or remove it."
Uneven = dict[int, list[str]]


def _head(text: str, delimiter: str) -> list[list[str]]:
    return list(islice(csv.reader(io.StringIO(text, newline=""), delimiter=delimiter), HEAD_ROWS))


def _usual_width(head: list[list[str]]) -> int:
    return max(Counter(len(row) for row in head if len(row) > 1).most_common(1), default=(0, 0))[0]


def _cuts_most_lines(head: Head) -> bool:
    """A mark in one patient's row is no separator, and would make that row the header."""
    widths = [len(row) for row in head if row]
    return sum(width > 1 for width in widths) > len(widths) / 2


def _is_spaced(text: str) -> bool:
    """Whether single spaces cut every line alike, as in what R writes, and unlike in prose."""
    if re.search(r"[;\t|,]", re.sub(r'"[^"]*"', "", text.splitlines()[0])):
        return False
    header, *body = [row for row in _head(text, " ") if row] or [[]]
    widths = {len(row) for row in body[:-1] or body}  # the last may have been cut
    is_even = widths in ({len(header)}, {len(header) + 1})
    return len(header) > 1 and is_even and (text.startswith('"') or bool(number_columns(body)))


def _delimiter(text: str) -> str:
    """The one that cuts out the widest header. Decimal commas below it have no say."""
    if text.strip() and _is_spaced(text):
        return " "

    def header_width(delimiter: str) -> tuple[bool, bool, int]:
        head = _head(text, delimiter)
        try:
            header = find_header(head)
        except InputError:
            return _cuts_most_lines(head), False, _usual_width(head)
        width = len(head[header])
        return _cuts_most_lines(head[header : header + 10]), _usual_width(head) >= width / 2, width

    return max(";\t|,", key=header_width)


def _has_row_names(text: str, head: Head, delimiter: str) -> bool:
    """Whether each row starts with a name for which the header has no cell, as R writes by default."""
    header, body = head[0], [row for row in head[1:-1] or head[1:] if row]
    if not body or any(len(row) != len(header) + 1 for row in body) or not any(row[-1] for row in body):
        return False
    first, second = ([row[at] for row in body] for at in (0, 1))
    if len(set(first)) < len(body):
        return False
    # A stray separator in every row looks the same, but for the first cell: R quotes it, or counts from 1.
    is_counted = first == [str(number + 1) for number in range(len(body))]
    is_id = is_id_name(header[0]) and len(set(second)) < len(body) / 2
    if text.startswith('"') and re.search(f'[\r\n]"{re.escape(first[0])}"', text):
        return not is_id and (delimiter != "," or all(map(str.isdigit, first)))
    return is_counted and not is_id and delimiter != ","


def _cells(column: pa.ChunkedArray, order: Array | slice) -> Cells:
    whole = column.combine_chunks()
    return Cells.of(whole.dictionary, whole.indices.to_numpy()[order])


def _parse(
    content: bytes, encoding: str, delimiter: str, width: int, row_names: bool
) -> tuple[list[Cells], Uneven]:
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
                newlines_in_values=b'"' in content,  # allowing for them takes half as long again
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
    if row_names:
        uneven[1].insert(0, "")
    order: Array | slice = slice(None)
    if uneven:
        even = np.delete(np.arange(1, len(table) + len(uneven) + 1), np.array(list(uneven)) - 1)
        order = np.argsort(np.concatenate([even, list(uneven)]), kind="stable")
        padded = zip(*((cells + [""] * width)[:width] for cells in uneven.values()), strict=True)
        table = pa.concat_tables([table, pa.table([pa.array(cells, TEXT) for cells in padded], names)])
    with ThreadPoolExecutor(2) as pool:  # the ids take as long as all the other columns together
        return list(pool.map(partial(_cells, order=order), table.columns)), uneven


def _check_quotes(grid: list[Cells], rows: Array, delimiter: str, numbers_at: list[int]) -> None:
    """A quoted note may run over several lines, but none of them has a row's numbers in a row's places."""

    def is_row(line: str) -> bool:
        cells = line.split(delimiter)
        if len(cells) < len(grid) or not numbers_at:
            return len(cells) == len(grid)
        found = [cells[at].strip('"') for at in numbers_at]
        numbers = [cell for cell in found if re.fullmatch(NUMERIC, cell) and not cell.startswith(" ")]
        return len(numbers) > len(found) / 2

    full_line = f"[\r\n]([^\r\n]*{re.escape(delimiter)}){{{len(grid) - 1}}}"
    for cells in grid:
        suspects = pc.match_substring_regex(cells.texts, full_line).to_numpy(zero_copy_only=False)
        for code in np.flatnonzero(suspects):
            if any(map(is_row, cells.texts[code].as_py().splitlines()[1:])):
                raise InputError(Problem(_OPEN_QUOTE, rows=(int(rows[(cells.codes == code).argmax()]),)))


def read_delimited(content: bytes) -> Sheet:
    telling = HEAD_BYTES if content.isascii() else len(content)
    encoding = chardet.detect(content, max_bytes=telling, include_encodings=ENCODINGS)["encoding"]
    if encoding is None:
        raise InputError("This is not a table. Save the extract as a workbook, CSV or Parquet file.")
    try:
        sheet = _read(content, encoding)
    except UnicodeError:
        raise InputError(
            f"The file's text encoding is not known: it is not all {encoding}. Save it as CSV UTF-8."
        ) from None
    if encoding.lower().startswith("utf") or content.isascii():
        return sheet
    return replace(sheet, encoding=encoding, notes=[Note("", f"Text read as {encoding}"), *sheet.notes])


def _read(content: bytes, encoding: str) -> Sheet:
    start = content[:HEAD_BYTES].decode(encoding, errors="ignore")
    declared = re.match(r'"?sep=(.)"?\s', start)
    delimiter = declared[1] if declared else _delimiter(start)
    head = _head(start, delimiter)
    limits.check_table(content.count(b"\n" if "\n" in start else b"\r") - 1, _usual_width(head))
    if row_names := _has_row_names(start, head, delimiter):
        head[0].insert(0, "")
    header = find_header(head)
    if not _cuts_most_lines(head[header : header + 10]) and len(head) > header + 5:
        raise InputError(NOT_A_TABLE)
    named = len(head[header])
    grid, uneven = _parse(content, encoding, delimiter, max(named, _usual_width(head)), row_names)

    hidden = bool(declared)  # Excel hides a sep= line
    rows = np.arange(1, len(grid[0].codes) + 1, dtype=np.int32) - hidden
    body = {number - hidden: cells for number, cells in uneven.items() if number > header + 1}
    if wide := [row for row, cells in body.items() if "".join(cells[len(grid) :]).strip()]:
        raise too_wide(wide)
    if b'"' in content:
        _check_quotes(grid, rows, delimiter, [at for at in number_columns(head[header + 1 :]) if at < named])
    sheet = sheet_from(grid, rows, delimiter=delimiter)
    short = sheet.rows[np.isin(sheet.rows, [row for row, cells in body.items() if len(cells) < named])]
    if rows[-1] in short and not content.rstrip(b"\0").endswith((b"\n", b"\r")):
        text = "The file stops in the middle of this row, so it looks truncated. Export or copy it again."
        raise InputError(Problem(text, rows=(int(rows[-1]),)))
    if len(short):
        sheet.notes.append(Note("", "Rows that end early, with their last cells read as blank", len(short)))
    return sheet
