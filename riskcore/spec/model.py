"""The frozen Model: everything that was learned from training rows, as plain data."""

from typing import Literal, Self

from pydantic import model_validator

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
    is_rule: its one column, of 0 and 1, decides. Its two risks are only the event rates on each side.
    """

    name: str
    intercept: float = 0.0
    terms: tuple[Term, ...]
    levels: dict[str, tuple[str, ...]] = {}
    shift: float = 0.0
    slope: float = 1.0
    training: Training | None = None
    folds: tuple["Model", ...] = ()
    is_rule: bool = False

    @model_validator(mode="after")
    def _is_whole(self) -> Self:
        for term in self.terms:
            if term.form == "level" and term.level not in self.levels.get(term.column, ()):
                raise ValueError(f"lacks the levels of “{term.column}”")
            if term.form == "spline" and not 0 <= term.index < len(term.knots) - 2:
                raise ValueError(f"lacks the knots of “{term.column}”")
        size = len(self.terms) + 1
        if self.training and [len(row) for row in self.training.covariance] != [size] * size:
            raise ValueError("has a covariance that does not match its terms")
        return self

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
