"""The Plan: every choice that an analysis makes, as plain data."""

import datetime
from typing import Annotated, Any, Literal, Self

from pydantic import Field, ValidationInfo, model_validator

from riskcore.spec.data import Data

Kind = Literal["number", "yes_no", "category"]


class Column(Data):
    """How one column is read and used."""

    label: str = ""
    kind: Kind | None = None
    unit: str = ""
    low: float | None = None
    high: float | None = None
    typical: tuple[float, float] | None = None
    transform: Literal["none", "log", "spline"] = "none"
    missing: Literal["keep", "exclude"] = "keep"
    missing_label: str = "not recorded"
    per: float | None = Field(default=None, gt=0)
    bands: tuple[float, ...] = ()
    levels: tuple[str, ...] = ()
    yes: tuple[str, ...] = ()
    no: tuple[str, ...] = ()
    scale: Literal["probability", "percent", "points"] | None = None
    recalibrate: Literal["none", "level", "level and slope"] = "none"

    @model_validator(mode="after")
    def _ordered(self) -> Self:
        if self.low is not None and self.high is not None and self.low > self.high:
            raise ValueError("the lowest valid value is above the highest")
        if list(self.bands) != sorted(set(self.bands)):
            raise ValueError("bands must rise")
        return self


class Condition(Data):
    """Rows whose value is one of `values`, or lies within the bounds. With neither: a yes."""

    column: str
    values: tuple[str, ...] = ()
    at_least: float | None = None
    at_most: float | None = None


class Split(Data):
    """`automatic` leaves the method to the size of the extract. An analysis's plan states the one it used."""

    method: Literal["automatic", "every-row", "patient", "file-order", "date", "column", "none"] = "patient"
    share: float = Field(default=0.35, gt=0, lt=1)
    seed: int = Field(default=7, ge=0, lt=2**32)
    held_out: Condition | None = None

    @model_validator(mode="after")
    def _names_its_rows(self) -> Self:
        if (self.method == "column") != (self.held_out is not None):
            raise ValueError("a split by column, and no other, names the rows held out")
        return self


Word = Annotated[str, Field(min_length=1, max_length=60)]


class Wording(Data):
    event: Word = "event"
    events: Word = "events"
    act: Word = "admit"
    acted: Word = "admitted"
    actions: Word = "admissions"
    spared: Word = "sent home"
    rows: Word = "attendances"


ACTIONS = {
    act: Wording(act=act, acted=acted, actions=actions, spared=f"not {acted}", rows="patients")
    for act, acted, actions in [
        ("refer", "referred", "referrals"),
        ("screen", "screened", "screenings"),
        ("treat", "treated", "treatments"),
        ("test", "tested", "tests"),
        ("flag", "flagged", "alerts"),
    ]
} | {"admit": Wording()}


class Plan(Data):
    """Columns are named by role; `columns` says how each is read. docs/plan.md has the format."""

    version: Literal[2] = 2
    name: str = "Risk analysis"
    outcome: str
    predictors: tuple[str, ...] = ()
    scores: tuple[str, ...] = ()
    evaluate: str | None = None
    id: str | None = None
    date: str | None = None
    practice: str | None = None
    subgroups: tuple[str, ...] = ()
    decoys: tuple[str, ...] = ()
    optional: tuple[str, ...] = ()
    columns: dict[str, Column] = {}
    include: tuple[Condition, ...] = ()
    rules: tuple[Condition, ...] = ()
    copies: Literal["whole row", "plan columns"] = "whole row"
    follow_up_days: int = Field(default=0, ge=0, le=36_500)
    extracted_on: datetime.date | None = None
    after: datetime.date | None = None
    split: Split = Split(method="automatic")
    wording: Wording = Wording()
    answers: dict[str, str] = {}

    @model_validator(mode="before")
    @classmethod
    def _upgraded(cls, fields: Any, info: ValidationInfo) -> Any:
        """Format 1 keeps its meaning. A file that states no version was written for it."""
        if isinstance(fields, dict) and fields.get("version", 1 if info.mode == "json" else 2) == 1:
            return {"split": {"method": "patient"}, **fields, "version": 2}
        return fields

    @model_validator(mode="after")
    def _roles_are_distinct(self) -> Self:
        if not self.predictors and not self.scores:
            raise ValueError("choose predictors to fit, or a score to evaluate")
        roles = [self.outcome, self.id, self.date, *self.predictors, *self.scores, *self.decoys]
        if self.id and self.id in [*self.predictors, *self.scores, *self.decoys, *self.subgroups]:
            raise ValueError(f"“{self.id}” is the patient id, so it cannot be a predictor, score or subgroup")
        for name in filter(None, roles):
            if roles.count(name) > 1:
                raise ValueError(f"“{name}” has two roles, and may have only one")
        selecting = [*self.subgroups, *(condition.column for condition in self.conditions), self.practice]
        for name in filter(None, selecting):
            if name in (self.outcome, self.id, self.date):
                raise ValueError(f"“{name}” is the outcome, id or date, so it cannot also select rows")
        if self.evaluate not in (None, *self.scores):
            raise ValueError("`evaluate` must name one of the scores")
        return self

    @property
    def conditions(self) -> list[Condition]:
        return [*self.include, *self.rules, *filter(None, [self.split.held_out])]

    @property
    def used(self) -> list[str]:
        names = [self.outcome, self.id, self.date, self.practice, *self.predictors, *self.scores]
        names += [*self.subgroups, *self.decoys, *(condition.column for condition in self.conditions)]
        return list(dict.fromkeys(filter(None, names)))

    @property
    def primary_score(self) -> str | None:
        """The score that is model A, or None if the fitted model is."""
        return self.evaluate or (None if self.predictors else self.scores[0])

    def describe(self, condition: Condition) -> str:
        parts = [f"is {' or '.join(condition.values)}"] if condition.values else []
        parts += [f"at or above {condition.at_least:g}"] if condition.at_least is not None else []
        parts += [f"at or below {condition.at_most:g}"] if condition.at_most is not None else []
        return f"{self.label(condition.column)} {' and '.join(parts)}".strip()

    def column(self, name: str) -> Column:
        return self.columns.get(name) or Column()

    def label(self, name: str) -> str:
        return self.column(name).label or (name[:1].upper() + name[1:]).replace("_", " ")

    def with_column(self, name: str, **changes: Any) -> Self:
        return self.but(columns={**self.columns, name: self.column(name).but(**changes)})

    def without(self, absent: set[str]) -> Self:
        """The plan for a file that lacks some optional columns."""
        single = {role: None for role in ("id", "date", "practice") if getattr(self, role) in absent}
        return self.but(
            **single,
            decoys=[name for name in self.decoys if name not in absent],
            subgroups=[name for name in self.subgroups if name not in absent],
        )
