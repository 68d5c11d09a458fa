"""The record of a decision: what was chosen, by whom, and what was promised. It holds no patient rows."""

import datetime
import hashlib
from typing import Any, Literal

from pydantic import Field
from pydantic_core import to_json

from riskcore.spec.data import Data
from riskcore.spec.meeting import Meeting
from riskcore.spec.model import Model
from riskcore.spec.plan import Plan

Text = Field(default="", max_length=5000)


class Interval(Data):
    estimate: float | None
    lower: float | None
    upper: float | None


class Triggers(Data):
    """A trigger fires when its measure has moved beyond chance and by more than this. None: not watched."""

    oe_ratio: float | None = Field(default=0.1, ge=0)
    calibration_slope: float | None = Field(default=0.1, ge=0)
    auc: float | None = Field(default=0.02, ge=0)
    admission_rate: float | None = Field(default=0.05, ge=0)
    events_among_sent_home: float | None = Field(default=0.0, ge=0)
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


class Profile(Data):
    """Counts by level, or between the deciles in `edges`. `typical` is where values in the same unit lie."""

    counts: dict[str, int]
    missing: int
    edges: tuple[float, ...] = ()
    quartiles: tuple[float, ...] = ()
    typical: tuple[float, float] | None = None


class Record(Data):
    """`frozen` says that the model was learned from an earlier file than the one that `sha256` names."""

    version: Literal[1, 2] = 2
    marking: Literal["restricted"] = "restricted"
    created: datetime.date
    replaces: str | None = None
    software: dict[str, str]
    sha256: str
    synthetic: bool
    last_date: datetime.date | None
    plan: Plan
    model: Model
    frozen: bool
    meeting: Meeting
    minutes: Minutes
    promised: Promise
    inputs: dict[str, Profile]

    @property
    def reference(self) -> str:
        """A short name that changes when anything that was signed does."""
        # Defaults are left out, so that a field added in a later version renames no record.
        signed = self.model_dump(mode="json", exclude_defaults=True)
        if self.version == 1:
            signed = _as_signed_in_format_1(signed)
        return f"{self.created}-{hashlib.sha256(to_json(signed)).hexdigest()[:8]}"


def _as_signed_in_format_1(fields: dict[str, Any]) -> dict[str, Any]:
    """Its reference covered less, and the patient split was then the default."""
    plan = {name: value for name, value in fields["plan"].items() if (name, value) != ("split", {})}
    return {name: fields[name] for name in ("sha256", "plan", "model", "meeting", "minutes")} | {"plan": plan}
