"""The frozen Model: everything that was learned from training rows, as plain data."""

from typing import Literal

from riskcore.spec.data import Data


class Term(Data):
    """One column of the equation. `fill` stands in for the raw value, or for a level's 0 or 1."""

    column: str
    form: Literal["linear", "log", "spline", "level", "missing", "logit"]
    level: str = ""
    knots: tuple[float, ...] = ()
    index: int = 0
    fill: float = 0.0
    coefficient: float = 0.0


class Training(Data):
    """How a fit went. The covariance is of the intercept and then each term."""

    rows: int
    events: int
    log_likelihood: float
    iterations: int
    penalty: Literal["none", "Firth"]
    covariance: list[list[float]]
    left_out: tuple[str, ...] = ()


class Model(Data):
    """logit(risk) = shift + slope * (intercept + the sum of the terms).

    folds: where every row was judged, the same model fitted without each fold in turn.
    """

    name: str
    intercept: float = 0.0
    terms: tuple[Term, ...]
    levels: dict[str, tuple[str, ...]] = {}
    shift: float = 0.0
    slope: float = 1.0
    training: Training | None = None
    folds: tuple["Model", ...] = ()

    @classmethod
    def supplied(cls, column: str) -> "Model":
        """A column that already holds risks."""
        return cls(name=column, terms=(Term(column=column, form="logit", fill=0.5, coefficient=1),))

    @property
    def columns(self) -> list[str]:
        return list(dict.fromkeys(term.column for term in self.terms))

    @property
    def recalibrated(self) -> bool:
        return (self.shift, self.slope) != (0, 1)
