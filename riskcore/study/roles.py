"""What a strategy is called, and the part that it plays. Results are keyed by these, never by its rows."""

from enum import StrEnum
from typing import NamedTuple

FITTED = "Fitted model"


class Role(StrEnum):
    A = "a"
    B = "b"
    SCORE = "score"  # any other model in the plan
    TODAY = "today"
    ADMIT_ALL = "all"
    ADMIT_NONE = "none"


class Label(NamedTuple):
    """`odds_multiplier` is how many times model A's odds a simulated model gives."""

    role: Role
    name: str
    odds_multiplier: float = 1.0
    recalibrated: bool = False
