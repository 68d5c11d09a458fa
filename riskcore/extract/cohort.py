"""The rows that are analysed, as numbers."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from riskcore.estimate import Array
from riskcore.extract.cells import Note
from riskcore.extract.spellings import NO, SYNONYMS, YES, label_key
from riskcore.spec.plan import Condition, Plan
from riskcore.spec.problems import InputError, Problem


@dataclass(frozen=True, eq=False, repr=False)
class Values:
    """One column. Work is done once on `distinct` (NaN where missing) and spread to the rows by `codes`.

    A yes is 1, a date is a day number, and a category is a position in `levels`.
    """

    distinct: Array
    codes: Array
    levels: tuple[str, ...] = ()

    @property
    def array(self) -> Array:
        return self.distinct[self.codes]

    @property
    def missing(self) -> Array:
        return np.isnan(self.distinct)[self.codes]

    @property
    def counts(self) -> Array:
        return np.bincount(self.codes, minlength=len(self.distinct))

    def take(self, rows: Array | slice) -> "Values":
        return replace(self, codes=self.codes[rows])

    def quantiles(self, shares: list[float] | Array) -> Array:
        """As `np.quantile` of the known values, from the counts. `distinct` rises, so no row is sorted."""
        reached = np.cumsum(self.counts * ~np.isnan(self.distinct))
        if not reached[-1]:
            return np.full(len(shares), np.nan)
        rank = np.asarray(shares, float) * (reached[-1] - 1)
        low, high = self.distinct[np.searchsorted(reached, [np.floor(rank), np.ceil(rank)], "right")]
        return low + (high - low) * (rank % 1)

    def is_level(self, *levels: str) -> Array:
        """Which distinct values are one of these levels, however they are spelled."""
        wanted = set(map(label_key, levels))
        spelled = [
            not wanted.isdisjoint({own, *SYNONYMS.get(own, ())}) for own in map(label_key, self.levels)
        ]
        return np.isin(self.distinct, np.flatnonzero(spelled))

    def meets(self, condition: Condition) -> Array:
        """Which rows meet the condition. A missing value never does."""
        low, high = condition.at_least, condition.at_most
        if self.levels and (low is not None or high is not None or not condition.values):
            raise InputError(
                Problem("It is a category, so a condition must name its values.", condition.column)
            )
        met = np.zeros(len(self.distinct), bool)
        for value in condition.values:
            key = label_key(value)
            try:
                met |= (
                    self.is_level(value)
                    if self.levels
                    else self.distinct == (1 if key in YES else 0 if key in NO else float(key))
                )
            except ValueError:
                raise InputError(Problem(f"“{value}” is not one of its values.", condition.column)) from None
        if not condition.values:
            met = self.distinct == 1 if low is None and high is None else ~np.isnan(self.distinct)
        met &= (self.distinct >= (-np.inf if low is None else low)) & (
            self.distinct <= (np.inf if high is None else high)
        )
        return met[self.codes]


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


@dataclass(frozen=True, eq=False, repr=False)
class Cohort:
    """Rows in an order that the file's own order does not affect; `position` remembers that one."""

    plan: Plan
    columns: dict[str, Values]
    outcome: Array
    patient: Array
    position: Array
    ledger: Ledger

    def __len__(self) -> int:
        return len(self.outcome)

    def take(self, rows: Array | slice) -> "Cohort":
        if isinstance(rows, np.ndarray) and rows.dtype == bool:
            rows = np.flatnonzero(rows)
        return replace(
            self,
            columns={name: values.take(rows) for name, values in self.columns.items()},
            outcome=self.outcome[rows],
            patient=self.patient[rows],
            position=self.position[rows],
        )

    @property
    def returning(self) -> Array | None:
        """The patient of each row, or None when nobody has two rows."""
        return self.patient if (self.patient[1:] == self.patient[:-1]).any() else None
