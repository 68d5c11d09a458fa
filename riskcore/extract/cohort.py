"""The cohort: a DataFrame of the rows that are analysed, and the ledger of those that are not.

It has one column for each of the plan's, but for the id. The outcome is True or False, a number is a
float, a yes is 1 and a no 0, a category is categorical and a date is a datetime. Its index holds each
row's `patient`, numbered from 0, and its `position` in the file. Rows are sorted by patient and content,
so re-sorting the file changes no figure.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd

from riskcore.extract.cells import Array, Note
from riskcore.extract.spellings import NO, SYNONYMS, YES, label_key
from riskcore.spec.plan import Condition
from riskcore.spec.problems import InputError, Problem


class Step(NamedTuple):
    """Rows left out for one reason."""

    reason: str
    rows: int
    events: int


@dataclass(frozen=True)
class Ledger:
    """Rows read always equal rows analysed plus each step."""

    rows_read: int
    events_read: int
    steps: list[Step]
    notes: list[Note]


def cohort_index(patient: Array, position: Array) -> pd.MultiIndex:
    ranges = [pd.RangeIndex(numbers.max() + 1) for numbers in (patient, position)]
    return pd.MultiIndex(ranges, [patient, position], names=["patient", "position"], verify_integrity=False)


def patients(cohort: pd.DataFrame) -> Array:
    return cohort.index.codes[0].astype(np.int32, copy=False)


def positions(cohort: pd.DataFrame) -> Array:
    return cohort.index.codes[1].astype(np.int32, copy=False)


def patient_ids(cohort: pd.DataFrame) -> Array | None:
    """The patient of each row, or None when nobody has two rows."""
    patient = patients(cohort)
    return patient if (patient[1:] == patient[:-1]).any() else None


def levels(column: pd.Series) -> tuple[str, ...]:
    """Of a category; empty for any other column."""
    return tuple(column.cat.categories) if isinstance(column.dtype, pd.CategoricalDtype) else ()


def as_numbers(column: pd.Series) -> Array:
    """Floats, with NaN where missing. A category gives the position of its level."""
    if isinstance(column.dtype, pd.CategoricalDtype):
        return np.where(column.array.codes < 0, np.nan, column.array.codes)
    return column.to_numpy(float)


def is_level(column: pd.Series, *wanted: str) -> Array:
    """Which rows hold one of these levels, however it is spelled."""
    keys = set(map(label_key, wanted))
    spelled = [not keys.isdisjoint({own, *SYNONYMS.get(own, ())}) for own in map(label_key, levels(column))]
    return np.array([*spelled, False])[column.array.codes]  # a missing value's code is -1


def meets(rows: pd.DataFrame, condition: Condition) -> Array:
    """Which rows meet the condition. A missing value never does."""
    column, low, high = rows[condition.column], condition.at_least, condition.at_most
    bounded = low is not None or high is not None
    if levels(column):
        if bounded or not condition.values:
            raise InputError(
                Problem("It is a category, so a condition must name its values.", condition.column)
            )
        return is_level(column, *condition.values)
    numbers = as_numbers(column)
    met = (numbers >= (-np.inf if low is None else low)) & (numbers <= (np.inf if high is None else high))
    if condition.values:
        return met & np.isin(numbers, [_number(value, condition.column) for value in condition.values])
    return met if bounded else numbers == 1


def _number(value: str, column: str) -> float:
    key = label_key(value)
    try:
        return 1 if key in YES else 0 if key in NO else float(key)
    except ValueError:
        raise InputError(Problem(f"“{value}” is not one of its values.", column)) from None
