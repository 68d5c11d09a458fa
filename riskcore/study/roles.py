"""What a strategy is called, and the part that it plays. Results are keyed by these, never by its rows."""

from enum import StrEnum
from typing import NamedTuple

FITTED = "Fitted model"


class Role(StrEnum):
    A = "a"
    B = "b"
    RIVAL = "rival"  # any other model, score or fixed rule
    TODAY = "today"
    ADMIT_ALL = "all"
    ADMIT_NONE = "none"


class Label(NamedTuple):
    """name: in tables and JSON. title: on every page and paper. number: among the rivals, from 0.

    odds_multiplier: how many times model A's odds a simulated model gives.
    is_fixed: it decides the same at every ratio. without_a_value: rows that a fixed rule cannot judge.
    """

    role: Role
    name: str
    title: str
    number: int = 0
    odds_multiplier: float = 1.0
    is_fitted: bool = False
    is_fixed: bool = False
    without_a_value: float = 0

    @property
    def key(self) -> str:
        return f"rival{self.number}" if self.role is Role.RIVAL else self.role.value
