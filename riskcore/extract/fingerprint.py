"""Recognise rows that were used before. A sum over rows outlasts re-saving and re-sorting."""

from functools import cache
from typing import NamedTuple

import numpy as np
import pandas as pd

from riskcore.extract.cells import Array
from riskcore.extract.cohort import as_numbers, levels
from riskcore.extract.reading import FEWEST_SHARING
from riskcore.extract.spellings import label_key
from riskcore.spec.fingerprint import Fingerprint
from riskcore.spec.plan import Plan

MANY_ROWS = 1000


class Recognised(NamedTuple):
    """to_leave_out: rows used before, among new ones. If `nothing_new`, they stay, to be shown again."""

    to_leave_out: Array
    nothing_new: bool
    new: tuple[Fingerprint, ...]


def _value_bits(column: pd.Series) -> Array:
    if names := levels(column):
        keys = np.array([*map(label_key, names), ""], object)  # a missing value's code is -1
        return pd.util.hash_array(keys)[column.array.codes]
    # Single precision, because a spreadsheet does not save a number's last digits.
    with np.errstate(over="ignore"):
        numbers = as_numbers(column).astype(np.float32) + np.float32(0)  # which turns -0 into 0
    numbers[np.isnan(numbers)] = np.inf
    return numbers.view(np.uint32).astype(np.uint64)


def _row_hashes(rows: pd.DataFrame, columns: tuple[str, ...]) -> Array:
    mixed = np.zeros(len(rows), np.uint64)
    for name in columns:
        mixed = mixed * np.uint64(0x9E3779B97F4A7C15) + _value_bits(rows[name])
    return pd.util.hash_array(mixed)


def _total(hashes: Array) -> str:
    return f"{hashes.sum(dtype=np.uint64):016x}"


def _is_varied(hashes: Array) -> bool:
    return len(pd.unique(hashes)) >= FEWEST_SHARING


def _is_distinctive(hashes: Array) -> bool:
    """A few rows are never summed, nor are so few kinds of row that others could match them by chance."""
    return len(hashes) >= MANY_ROWS or _is_varied(hashes)


def _input_sets(plan: Plan) -> list[tuple[str, ...]]:
    """One for each model, because a review reads only the columns of the one that was signed."""
    alone = dict.fromkeys([*plan.scores, *plan.rival_scores, *(rule.column for rule in plan.compare)])
    inputs = [plan.predictors, *((name,) for name in alone)]
    return [tuple(sorted(names)) for names in inputs if names]


def recognise(rows: pd.DataFrame, plan: Plan) -> Recognised:
    """Take each block of `plan.already_used` off the top or the bottom of the file, until none is left.

    Where dates part the old rows from the new, they do it alone: a row that was read but too recent to
    be used must not be taken for a used one. Rows read without their outcomes are known by their inputs.
    """
    has_events = bool((rows[plan.outcome] == 1).any())

    @cache
    def hashes(columns: tuple[str, ...]) -> Array:
        return _row_hashes(rows, columns)

    def without_a_block(start: int, end: int) -> tuple[int, int] | None:
        for block in plan.already_used:
            if block.rows > end - start or not set(block.columns) <= set(rows):
                continue
            if has_events and plan.outcome not in block.columns:
                continue
            if _total(hashes(block.columns)[start : start + block.rows]) == block.total:
                return start + block.rows, end
            if _total(hashes(block.columns)[end - block.rows : end]) == block.total:
                return start, end - block.rows
        return None

    start, end = 0, len(rows)
    while not (plan.date and plan.after) and (rest := without_a_block(start, end)):
        start, end = rest
    to_leave_out = np.full(len(rows), start < end)
    to_leave_out[start:end] = False
    with_outcome = [(plan.outcome, *inputs) for inputs in _input_sets(plan)]
    summed = [columns for columns in with_outcome if _is_distinctive(hashes(columns)[start:end])]
    if not plan.date or plan.date in plan.optional:
        summed += [inputs for inputs in _input_sets(plan) if _is_varied(hashes(inputs)[start:end])]
    new = tuple(
        Fingerprint(columns=columns, rows=end - start, total=_total(hashes(columns)[start:end]))
        for columns in summed
    )
    return Recognised(to_leave_out, start == end, new)
