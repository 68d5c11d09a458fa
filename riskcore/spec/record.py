"""The record of a decision: what was chosen, by whom, and what was promised. It holds no patient rows."""

import datetime
import hashlib
import math
from collections.abc import Callable
from typing import Any, Literal, Self

from pydantic import Field, ValidationInfo, model_validator
from pydantic_core import to_json

from riskcore.spec.data import Data
from riskcore.spec.history import Baseline, Period
from riskcore.spec.interval import Interval
from riskcore.spec.meeting import Meeting
from riskcore.spec.model import Model
from riskcore.spec.plan import Plan

PROMISED_COUNTS = ["n", "events", "admitted", "caught", "missed"]
WATCHED = [
    "admission_rate", "events_among_sent_home", "oe_ratio", "calibration_in_the_large", "calibration_slope",
    "auc", "net_benefit",
]  # fmt: skip
GROUP_MEASURES = ["events_among_sent_home", "oe_ratio", "auc", "net_benefit"]
LARGEST_HIDDEN_COUNT = 7  # nor is a measurement summarised on so few patients
Text = Field(default="", max_length=5000)


class Triggers(Data):
    """A trigger fires when its measure has moved beyond chance and by more than this. None: not watched."""

    oe_ratio: float | None = Field(default=0.1, ge=0)
    calibration_slope: float | None = Field(default=0.1, ge=0)
    auc: float | None = Field(default=0.02, ge=0)
    admission_rate: float | None = Field(default=0.05, ge=0)
    events_among_sent_home: float | None = Field(default=0.0, ge=0)
    followed: float | None = Field(default=0.05, ge=0)
    fewest_events: int = Field(default=30, ge=1)
    other: str = Text


class Minutes(Data):
    """What people write."""

    decision: Literal["adopt", "pilot", "defer", "reject"] | None = None
    reasons: str = Text
    dissent: str = Text
    names: str = Text
    review_date: datetime.date | None = None
    triggers: Triggers = Triggers()


class GroupPromise(Data):
    column: str
    group: str
    counts: dict[str, int]
    measures: dict[str, Interval]


class Promise(Data):
    counts: dict[str, int]
    measures: dict[str, Interval]
    groups: tuple[GroupPromise, ...]

    @model_validator(mode="after")
    def _agrees_with_itself(self) -> Self:
        if set(self.counts) != set(PROMISED_COUNTS) or set(self.measures) != set(WATCHED):
            raise ValueError("lacks some of its counts or measures")
        if any(set(group.measures) != set(GROUP_MEASURES) for group in self.groups):
            raise ValueError("lacks some of a group's measures")
        rows, events, admitted, caught, missed = (self.counts[name] for name in PROMISED_COUNTS)
        rates = {"admission_rate": (admitted, rows), "events_among_sent_home": (missed, rows - admitted)}
        follow = [
            math.isclose((self.measures[name].estimate or 0) * total, count, abs_tol=1e-3)
            for name, (count, total) in rates.items()
        ]
        if caught + missed != events or not 0 <= caught <= admitted <= rows or missed < 0 or not all(follow):
            raise ValueError("has figures that do not follow from its own counts")
        return self


class Profile(Data):
    """Counts by level, or between the deciles in `edges`. `typical` is where values in the same unit lie."""

    counts: dict[str, int]
    missing: int
    edges: tuple[float, ...] = ()
    quartiles: tuple[float, ...] = ()
    typical: tuple[float, float] | None = None


class Record(Data):
    """`frozen` says that the model was learned from an earlier file than the one that `sha256` names.

    `history` holds the reviews since. It is no part of what was signed, and has a seal of its own.
    """

    version: Literal[1, 2] = 2
    marking: Literal["restricted"] = "restricted"
    created: datetime.date
    replaces: str | None = None
    software: dict[str, str]
    sha256: str
    file_name: str = ""
    synthetic: bool
    last_date: datetime.date | None
    plan: Plan
    model: Model
    frozen: bool
    meeting: Meeting
    minutes: Minutes
    promised: Promise
    inputs: dict[str, Profile]
    baseline: Baseline | None = None
    history: tuple[Period, ...] = ()

    @model_validator(mode="wrap")
    @classmethod
    def _as_it_was_signed(cls, fields: Any, build: Callable[[Any], Self], info: ValidationInfo) -> Self:
        """A saved record states its reference, so an edit shows. One of format 1 states none."""
        stated = seal = None
        if isinstance(fields, dict):
            fields = dict(fields)
            stated, seal = fields.pop("reference", None), fields.pop("history_seal", None)
        record = build(fields)
        if stated is None and info.mode == "json" and record.version > 1:
            raise ValueError("its reference is missing")
        if stated not in (None, record.reference):
            raise ValueError(f"it was changed after it was saved as {stated}. Use the original file")
        if (stated or seal or info.mode == "json") and seal != record.history_seal:
            raise ValueError("its history was changed after it was saved. Use the original file")
        return record

    @model_validator(mode="after")
    def _is_whole(self) -> Self:
        known = {*self.plan.predictors} if self.plan.primary_score is None else {self.plan.primary_score}
        if not (self.model.terms and set(self.model.columns) <= known) or set(self.inputs) != set(
            self.model.columns
        ):
            raise ValueError("its model, its plan and its inputs do not name the same columns")
        return self

    def to_json(self) -> str:
        checks = {"reference": self.reference} | ({"history_seal": self.history_seal} if self.history else {})
        return to_json(checks | self.model_dump(mode="json"), indent=2).decode()

    @property
    def history_seal(self) -> str | None:
        """It changes when any period does, or the record that they belong to."""
        if not self.history:
            return None
        periods = [period.model_dump(mode="json", exclude_defaults=True) for period in self.history]
        return hashlib.sha256(to_json([self.reference, periods])).hexdigest()[:16]

    @property
    def plan_as_signed(self) -> Plan:
        """The plan to apply. Format 1 compared a condition on a percent score with the score over 100."""
        plan = self.plan
        for name in {each.column for each in plan.conditions} if self.version == 1 else ():
            if name in plan.scores and plan.column(name).scale == "percent":
                plan = plan.with_column(name, condition_factor=1)
        return plan

    @property
    def reference(self) -> str:
        """A short name that changes when anything that was signed does."""
        # Defaults are left out, so that a field added in a later version renames no record.
        signed = self.model_dump(mode="json", exclude={"history"}, exclude_defaults=True)
        if self.version == 1:
            signed = _as_signed_in_format_1(signed)
        return f"{self.created}-{hashlib.sha256(to_json(signed)).hexdigest()[:8]}"


def _as_signed_in_format_1(fields: dict[str, Any]) -> dict[str, Any]:
    """Its reference covered less, and the patient split was then the default."""
    plan = {name: value for name, value in fields["plan"].items() if (name, value) != ("split", {})}
    return {name: fields[name] for name in ("sha256", "plan", "model", "meeting", "minutes")} | {"plan": plan}
