"""Read text separated by commas, semicolons, tabs or pipes."""

import csv
import io
import re
from collections import Counter
from itertools import islice

import chardet
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from riskcore import limits
from riskcore.extract.cells import Cells, Note, Sheet
from riskcore.extract.table import HEAD_ROWS, find_header, sheet_from, too_wide
from riskcore.problems import InputError, Problem

ENCODINGS = ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252"]
TEXT = pa.dictionary(pa.int32(), pa.string())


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


def _cells(column: pa.ChunkedArray, order: np.ndarray | slice) -> Cells:
    whole = column.combine_chunks()
    return Cells.of(whole.dictionary, whole.indices.to_numpy()[order])


def read_delimited(content: bytes) -> Sheet:
    encoding = chardet.detect(content, max_bytes=len(content), include_encodings=ENCODINGS)["encoding"]
    if encoding is None:
        raise InputError("This is not a table. Save the extract as a workbook, CSV or Parquet file.")
    start = content[: 2**17].decode(encoding, errors="ignore")
    declared = re.match(r'"?sep=(.)"?\s', start)
    delimiter = declared[1] if declared else _delimiter(start)
    head = _head(start, delimiter)
    limits.check_table(content.count(b"\n" if "\n" in start else b"\r"), _usual_width(head))
    header = find_header(head)
    width = max(len(head[header]), _usual_width(head))

    uneven: dict[int, list[str]] = {}

    def set_aside(row: pyarrow.csv.InvalidRow) -> str:
        uneven[row.number] = [row.text]
        return "skip"

    names = [str(position) for position in range(width)]
    table = pyarrow.csv.read_csv(
        pa.BufferReader(content),
        # One thread, because only then does the parser know the number of an uneven row.
        pyarrow.csv.ReadOptions(column_names=names, encoding=encoding, use_threads=False, block_size=2**23),
        pyarrow.csv.ParseOptions(
            delimiter=delimiter,
            newlines_in_values=True,
            ignore_empty_lines=False,
            invalid_row_handler=set_aside,
        ),
        pyarrow.csv.ConvertOptions(column_types=dict.fromkeys(names, TEXT)),
    )
    rows = np.arange(1, len(table) + len(uneven) + 1)
    shown = rows - bool(declared)  # Excel hides a sep= line
    order: np.ndarray | slice = slice(None)
    short = []
    if uneven:
        uneven = {number: next(csv.reader(text, delimiter=delimiter)) for number, text in uneven.items()}
        body = {number: cells for number, cells in uneven.items() if number > header + 1}
        if wide := [int(shown[n - 1]) for n, cells in body.items() if "".join(cells[width:]).strip()]:
            raise too_wide(wide)
        short = [n for n, cells in body.items() if 1 < len(cells) < len(head[header])]
        padded = zip(*((cells + [""] * width)[:width] for cells in uneven.values()), strict=True)
        table = pa.concat_tables([table, pa.table([pa.array(cells, TEXT) for cells in padded], names)])
        order = np.argsort(np.concatenate([np.delete(rows, np.array(list(uneven)) - 1), list(uneven)]))
    grid = [_cells(column, order) for column in table.columns]
    del table

    swallowed_row = f"[\r\n]([^\r\n]*{re.escape(delimiter)}){{{max(width - 1, 2)}}}"
    for cells in grid:
        swallowing = pc.match_substring_regex(cells.texts, swallowed_row).to_numpy(zero_copy_only=False)
        if swallowing.any():
            text = "A quotation mark opens here and swallows the rows below it. Close or remove it."
            raise InputError(Problem(text, rows=(int(shown[swallowing[cells.codes].argmax()]),)))
    sheet = sheet_from(grid, shown, delimiter=delimiter)
    ends_mid_line = not content.rstrip(b"\0").endswith((b"\n", b"\r"))
    if ends_mid_line and sheet.rows[-1] == shown[-1] and len(uneven.get(rows[-1], names)) < len(head[header]):
        text = "The file stops in the middle of this row, so it looks truncated. Export or copy it again."
        raise InputError(Problem(text, rows=(int(shown[-1]),)))
    if padded_rows := int(np.isin(shown[np.array(short, int) - 1], sheet.rows).sum()):
        sheet.notes.append(Note("", "Rows that end early, with their last cells read as blank", padded_rows))
    return sheet
