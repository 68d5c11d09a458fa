"""The cohort: a DataFrame of the rows that are analysed, and the ledger of those that are not.

It has one column for each of the plan's, but for the id, and one of 0 and 1 for each fixed rule.
 The outcome is True or False, a number is a
float, a yes is 1 and a no 0, a category is categorical and a date is a datetime. Its index holds each
row's `patient`, numbered from 0, and its `position` in the file. Rows are sorted by patient and content,
so re-sorting the file changes no figure.
"""

from contextlib import suppress
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
import pandas as pd

from riskcore.extract.cells import Array, Note
from riskcore.extract.spellings import NO, SYNONYMS, YES, label_key
from riskcore.spec.fingerprint import Fingerprint
from riskcore.spec.plan import Condition, Plan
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
    too_recent: int = 0  # the rows of the step that allows for follow-up
    without_score: int = 0  # those that lack the rival score which is now the one judged
    incomplete: int = 0  # the rows left out for want of an outcome or a needed value
    no_outcome: int = 0  # those of them that lack the outcome
    no_date: int = 0  # the rows left out for want of a date
    merged: int = 0  # the first so many steps take repeated scores to stays
    set_aside: tuple[Step, ...] = ()  # the events that no repeated score could be judged on
    nothing_new: bool = False  # every row is one of `Plan.already_used`
    fingerprints: tuple[Fingerprint, ...] = ()  # of the other rows
    incomplete_by_site: dict[str, int] = field(default_factory=dict)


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


def meets(rows: pd.DataFrame, condition: Condition, plan: Plan) -> Array:
    """Which rows meet a condition, which is in the units that the file shows. A missing value never does.

    `plan` is the analysis's own, which knows how the file's units became the cohort's.
    """
    column = rows[condition.column]
    bounded = condition.at_least is not None or condition.at_most is not None
    if levels(column):
        if bounded or not condition.values:
            raise InputError(
                Problem("It is a category, so a condition must name its values.", condition.column)
            )
        return is_level(column, *condition.values)
    numbers, (low, high) = as_numbers(column), plan.bounds(condition)
    if condition.either and np.isfinite([low, high]).all():
        met = (numbers >= low) | (numbers <= high)
    else:
        met = (numbers >= low) & (numbers <= high)
    if condition.values:
        return met & np.isin(numbers, [_number(value, condition.column, plan) for value in condition.values])
    return met if bounded else numbers == 1


def _number(value: str, name: str, plan: Plan) -> float:
    """A value as the file spells it, as the cohort holds it."""
    key, spec = label_key(value), plan.column(name)
    spelled = {label_key(level): step for step, level in enumerate(spec.levels, 1)}
    spelled |= {label_key(word): 0 for word in spec.no} | {label_key(word): 1 for word in spec.yes}
    if spec.kind == "yes_no":
        spelled = dict.fromkeys(NO, 0) | dict.fromkeys(YES, 1) | spelled
        if key in spelled:
            return spelled[key]
    elif key in spelled:
        return spelled[key]
    else:
        with suppress(ValueError):
            return plan.in_cohort_units(name, 1 if key in YES else 0 if key in NO else float(key.rstrip("%")))
    raise InputError(Problem(f"A condition names “{value}”, which is not one of its values.", name))
