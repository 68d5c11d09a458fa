"""The rows among a table's patients that are not patients: repeated headers, rules, totals and notes."""

import re

import numpy as np
import pandas as pd
import pyarrow.compute as pc

from riskcore.extract import spellings
from riskcore.extract.cells import Array, Cells, matches

_PROSE = r"(?s).*(\pL{2}.*\s|\s.*\pL{2}).*"


def holds_units(columns: list[Cells], row: int) -> bool:
    """Whether a row is the header's second line: words found nowhere else, some of them above numbers."""
    filled = [cells for cells in columns if cells.at(np.array([row]))[0].as_py()]
    above_numbers = False
    for cells in filled:
        texts = cells.texts.take(cells.codes[row : row + 10])
        numeric = matches(texts, spellings.NUMERIC)
        if numeric[0] or (cells.codes == cells.codes[row]).sum() > 1:
            return False
        above_numbers |= bool(numeric.sum() > 5) and not matches(texts, spellings.NO_RESULT)[0]
    return above_numbers


def _evidence(cells: Cells, rows: Array, others: Array) -> tuple[Array, Array]:
    """Which rows hold the column's sum, and which a number where others hold only words, or 0 and 1."""
    texts = pc.replace_substring(cells.texts, ",", ".").to_pandas()
    numbers = pd.to_numeric(texts, errors="coerce").to_numpy(float)[cells.codes]
    numbers = np.where(np.abs(numbers) < 1e100, numbers, np.nan)
    own, rest = numbers[rows], numbers[others & ~np.isnan(numbers)]
    if len(rest) < 5:
        has_words = not len(rest) and cells.filled[others].sum() >= 5
        return np.zeros(len(rows), bool), ~np.isnan(own) & has_words
    # The other labelled rows are in the sum if they are patients, and not if they are subtotals.
    sums = (rest.sum(), rest.sum() + np.nansum(own) - own)
    is_sum = (own > max(rest.max(), 1)) & np.any([np.isclose(own, each, rtol=0.001) for each in sums], axis=0)
    return is_sum, (own > 0) & (own != 1) & np.isin(rest, [0, 1]).all()


def _totals(grid: list[Cells], labels: Cells, rows: Array, others: Array) -> tuple[Array, Array]:
    """Of rows labelled like a total: those that are one, and those that may be. The rest are patients.

    The label alone settles nothing: `Total gastrectomy` is an operation, and `Average` a grade.
    """
    is_sum, is_odd = np.any([_evidence(cells, rows, others) for cells in grid], axis=0)
    has_gap = np.any([~cells.filled[rows] & cells.filled[others].all() for cells in grid], axis=0)
    is_rare = labels.counts[labels.codes[rows]] <= max(3, len(others) // 100)
    is_last = rows > np.flatnonzero(others).max(initial=-1)
    is_bare = matches(labels.at(rows), spellings.BARE_TOTAL)
    among_ids = len(labels.texts) > len(others) / 2
    are_subtotals = (~is_sum).any() and is_odd[~is_sum].mean() >= 0.5
    suspect = are_subtotals | (is_rare & (is_bare | is_odd | (is_last & has_gap)))
    total = is_sum | (suspect & is_bare & (is_odd | (is_last & (has_gap | among_ids))))
    return rows[total], rows[suspect & ~total]


def _totals_in_format_1(labels: Cells, rows: Array) -> Array:
    is_rare = labels.counts[labels.codes[rows]] <= max(3, len(labels.codes) // 100)
    return rows[is_rare & matches(labels.at(rows), rf"{spellings.BARE_TOTAL}|(\D+ |sub-?)?totals? \D*")]


def find_clutter(
    names: list[str], grid: list[Cells], filled: Array, body: Array
) -> tuple[dict[str, Array], Array, Array]:
    """Positions of the rows that are not patients, by kind; that may be totals; and that format 1 called so.

    `filled` counts each row's filled cells, and `body` marks the rows below the header.
    """
    # Clutter announces itself in its first filled cell, so only those are searched.
    first = np.full(len(filled), -1, np.int16)
    unplaced = (filled > 0) & body
    for position, column in enumerate(grid):
        if unplaced.any():
            first[unplaced & column.filled] = position
            unplaced &= first < 0
    found: dict[str, list[Array]] = {"Repeated headers": [], "Ruled lines": [], "Total rows": [], "Notes": []}
    labelled = []

    def rest_is(rows: Array, start: int, pattern: str) -> Array:
        for other in grid[start + 1 :] if len(rows) else []:
            rows = rows[matches(other.at(rows), f"|{pattern}")]
        return rows

    for position, (name, column) in enumerate(zip(names, grid, strict=True)):
        if not (starts_here := first == position).any():
            continue
        suspect = matches(column.texts, f"{spellings.TOTAL}|{spellings.RULE}|{re.escape(name)}")
        lone, rows = (np.flatnonzero(starts_here & each) for each in (filled == 1, suspect[column.codes]))
        texts = column.at(rows)
        repeats = rows[matches(texts, re.escape(name))]
        for other_name, other in zip(names, grid, strict=True):
            repeats = repeats[matches(other.at(repeats), re.escape(other_name))]
        found["Repeated headers"].append(repeats)
        found["Ruled lines"].append(rest_is(rows[matches(texts, spellings.RULE)], position, spellings.RULE))
        figures = f"{spellings.NUMERIC}|{spellings.BLANK}|{spellings.TOTAL}"
        totals = np.setdiff1d(rows[matches(texts, spellings.TOTAL)], repeats)
        if len(totals := rest_is(totals, position, figures)):
            labelled.append((column, totals))
        if len(lone):
            # A text that full rows hold too is a level, of a patient with nothing else recorded.
            lone = lone[~np.isin(column.codes[lone], column.codes[(filled > 1) & body])]
            last_full = np.flatnonzero(filled > 1).max(initial=-1)
            is_footer = (lone > last_full) & matches(column.at(lone), r"\D+")
            found["Notes"].append(lone[matches(column.at(lone), _PROSE) | is_footer])

    def joined(parts: list[Array]) -> Array:
        return np.concatenate([np.empty(0, int), *parts])

    others = body & (filled > 0)
    others[joined([*map(joined, found.values()), *(rows for _, rows in labelled)])] = False
    verdicts = [_totals(grid, column, rows, others) for column, rows in labelled]
    found["Total rows"] = [totals for totals, _ in verdicts]
    clutter = {"Empty rows": np.flatnonzero(filled == 0)} | {
        kind: joined(rows) for kind, rows in found.items()
    }
    once_totals = joined([_totals_in_format_1(column, rows) for column, rows in labelled])
    return clutter, joined([doubtful for _, doubtful in verdicts]), once_totals
