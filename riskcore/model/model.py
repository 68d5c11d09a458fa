"""The frozen Model: plain data that turns a cohort into risks."""

from typing import Literal

import numpy as np
from scipy.special import expit, logit

from riskcore.estimate import Array
from riskcore.extract.cohort import Cohort, Values
from riskcore.spec.data import Data


def spline_basis(x: Array, knots: tuple[float, ...], index: int) -> Array:
    """A term of a restricted cubic spline, scaled as in Harrell's rms."""
    knot, (before, last) = knots[index], knots[-2:]

    def cube(start: float) -> Array:
        return np.maximum(x - start, 0) ** 3

    tails = (cube(before) * (last - knot) - cube(last) * (before - knot)) / (last - before)
    return (cube(knot) - tails) / (last - knots[0]) ** 2


class Term(Data):
    """One column of the equation. `fill` stands in for the raw value, or for a level's 0 or 1."""

    column: str
    form: Literal["linear", "log", "spline", "level", "missing", "logit"]
    level: str = ""
    knots: tuple[float, ...] = ()
    index: int = 0
    fill: float = 0.0
    coefficient: float = 0.0

    def of(self, values: Values, seen: tuple[str, ...] = ()) -> Array:
        """The term for each distinct value. A level that was not `seen` is filled, like a missing one."""
        missing = np.isnan(values.distinct)
        if self.form == "missing":
            return missing.astype(float)
        if self.form == "level":
            return np.where(values.is_level(*seen), values.is_level(self.level), self.fill)
        x = np.where(missing, self.fill, values.distinct)
        if self.form == "spline":
            return spline_basis(x, self.knots, self.index)
        return np.log1p(x) if self.form == "log" else logit(x) if self.form == "logit" else x


class Training(Data):
    rows: int
    events: int
    log_likelihood: float
    iterations: int
    penalty: Literal["none", "Firth"]
    covariance: list[list[float]]
    left_out: tuple[str, ...] = ()


class Model(Data):
    """logit(risk) = shift + slope * (intercept + the sum of the terms)."""

    name: str
    intercept: float = 0.0
    terms: tuple[Term, ...]
    levels: dict[str, tuple[str, ...]] = {}
    shift: float = 0.0
    slope: float = 1.0
    training: Training | None = None

    @classmethod
    def supplied(cls, column: str) -> "Model":
        return cls(name=column, terms=(Term(column=column, form="logit", fill=0.5, coefficient=1),))

    @property
    def columns(self) -> list[str]:
        return list(dict.fromkeys(term.column for term in self.terms))

    @property
    def updated(self) -> bool:
        return (self.shift, self.slope) != (0, 1)

    def term_values(self, term: Term, values: Values) -> Array:
        return term.of(values, self.levels.get(term.column, ()))

    def contribution(self, column: str, values: Values) -> Array:
        """One column's part of the log-odds, for each of its distinct values."""
        parts = [
            term.coefficient * self.term_values(term, values) for term in self.terms if term.column == column
        ]
        return sum(parts, np.zeros(len(values.distinct)))

    def log_odds(self, cohort: Cohort) -> Array:
        total = np.full(len(cohort), self.intercept)
        for column in self.columns:
            total += self.contribution(column, cohort.columns[column])[cohort.columns[column].codes]
        return self.shift + self.slope * total

    def predict(self, cohort: Cohort) -> Array:
        if self.training is None and not self.updated:
            return cohort.columns[self.name].array  # a round trip would move risks that sit on the threshold
        return expit(self.log_odds(cohort))

    def points_at(self, threshold: Array) -> Array | None:
        """For a model of one plain number: the value at which its risk reaches the threshold."""
        if [term.form for term in self.terms] != ["linear"]:
            return None
        return ((logit(threshold) - self.shift) / self.slope - self.intercept) / self.terms[0].coefficient
