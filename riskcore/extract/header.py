"""Find the row that names the columns. A patient's row must never pass for it: names are shown and saved."""

import re
from collections import Counter

import numpy as np

from riskcore.extract import spellings
from riskcore.extract.cells import Cells, matches
from riskcore.spec.problems import InputError

HEAD_ROWS = 100
NO_HEADER = "The file has no header row. Add a first row that names each column."
NOT_A_TABLE = (
    "This is not a table: it has fewer than two columns. Save it as a workbook, or as text "
    "separated by commas, semicolons, tabs or pipes."
)
Head = list[list[str]]
_NUMERIC = re.compile(spellings.NUMERIC)
_GAP = re.compile(r"|na|n/a|nan|null|none|[-.?]+|#.*", re.IGNORECASE)


def number_columns(rows: Head) -> list[int]:
    """The positions at which these rows nearly always hold a number, if anything."""
    numbers: Counter[int] = Counter()
    filled: Counter[int] = Counter()
    for row in rows:
        for position, cell in enumerate(map(str.strip, row)):
            numbers[position] += bool(_NUMERIC.fullmatch(cell))
            filled[position] += not _GAP.fullmatch(cell)
    return [position for position, count in numbers.items() if count and count >= 0.8 * filled[position]]


def _is_value(cell: str) -> bool:
    """A number that is no mere code, and so cannot be a column's name."""
    return bool(_NUMERIC.fullmatch(cell)) and cell not in spellings.UNKNOWN_CODES


def _above_numbers(head: Head, position: int) -> tuple[int, int]:
    """How many of a row's cells above columns of numbers are words, and how many are numbers."""
    row = head[position]
    cells = [row[at].strip() for at in number_columns(head[position + 1 : position + 21]) if at < len(row)]
    words = sum(bool(re.match(r"[^\W\d]", cell)) and not _GAP.fullmatch(cell) for cell in cells)
    return words, sum(map(_is_value, cells))


def _holds_names(head: Head, position: int) -> bool:
    cells = [cell.strip() for cell in head[position] if cell.strip()]
    words, numbers = _above_numbers(head, position)
    if words != numbers and (words > 1 or not words):
        return words > numbers
    return sum(map(_is_value, cells)) <= len(cells) / 4


def _groups_the_next_row(head: Head, position: int) -> bool:
    """Whether a row is a band over the real header, as `On arrival` is over `age` and `lactate`."""
    if position + 2 >= len(head):
        return False
    upper, lower = ([cell.strip() for cell in row] for row in head[position : position + 2])
    names_more = len(set(upper) - {""}) < len(set(lower) - {""})
    fills_a_gap = any(below and not above for above, below in zip(upper, lower, strict=False))
    if not (names_more or fills_a_gap):
        return False
    words, numbers = _above_numbers(head, position + 1)
    below = number_columns(head[position + 2 : position + 22])
    return not numbers and words > sum(bool(lower[at]) for at in below if at < len(lower)) / 2


def column_names(head: Head, header: int) -> list[str]:
    """Under a band, a column with one name only has it in the upper row."""
    names = head[header]
    if header and _groups_the_next_row(head, header - 1) and sum(map(bool, head[header - 1])) > 1:
        names = [name or above for name, above in zip(names, head[header - 1], strict=True)]
    return [" ".join(name.split()) for name in names]


def find_header(head: Head) -> int:
    """The first row that is about as full as the fullest, and holds names and not values."""
    filled = [[cell.strip() for cell in row if cell.strip()] for row in head]
    fullest = max(map(len, filled), default=0)
    if fullest < 2:
        raise InputError(NOT_A_TABLE)
    for position, cells in enumerate(filled):
        if len(cells) < max(2, 0.6 * fullest) or cells[0].endswith(":") or cells[0].startswith("# "):
            continue
        if all(re.fullmatch(spellings.RULE, cell) for cell in cells) or _groups_the_next_row(head, position):
            continue
        if _holds_names(head, position):
            return position
        if len(cells) > 2:
            break
    raise InputError(NO_HEADER)


def is_patient(head: Head, header: int, grid: list[Cells]) -> bool:
    """Whether the supposed header is a row of values, by how far its cells resemble those below."""
    words, numbers = _above_numbers(head, header)
    if words > max(1, numbers):
        return False
    first = [cell.strip() for cell in head[header]]
    rows = np.arange(header + 1, min(header + 10 * HEAD_ROWS, len(grid[0].codes)))
    # A header that is repeated on every page says nothing either way.
    rows = rows[np.any([cells.codes[rows] != cells.codes[header] for cells in grid], axis=0)]
    alike = 0
    for text, cells in zip(first, grid, strict=True):
        if not text:
            continue
        below = cells.codes[rows]
        repeated = (below == cells.codes[header]).sum() > len(below) / 20 + 1
        is_yes_or_no = text != "y" and spellings.label_key(text) in spellings.YES | spellings.NO
        if repeated and is_yes_or_no and not words:
            return True
        shape = re.sub(r"\d+", r"\\d+", re.escape(text))
        numbered = (
            bool(re.search(r"\d{3}|^\d", text)) and matches(cells.texts.take(below[:20]), shape).sum() > 1
        )
        alike += repeated or numbered
    return alike > max(1, sum(map(bool, first)) / 4)
