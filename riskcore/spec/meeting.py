"""What the committee chooses: the cost ratio, its limits and its options."""

import math
from typing import Annotated

from pydantic import AfterValidator, Field

from riskcore.spec.data import Data
from riskcore.spec.problems import InputError

DEFAULT_RATIO = 40.0
DEFAULT_SHIFT = 0.95  # model B's, in log-odds
MOST_OPTIONS = 4


def checked_ratio(ratio: float) -> float:
    if not 1 < 1 + ratio < math.inf:
        raise InputError(
            "The cost ratio must be a positive, finite number: a threshold lies strictly between 0 and 1."
        )
    return ratio


Ratio = Annotated[float, AfterValidator(checked_ratio)]


class Option(Data):
    name: str = Field(max_length=60)
    ratio: Ratio


class Meeting(Data):
    """The chosen ratio and the committee's limits. Model B is no part of it."""

    ratio: Ratio = DEFAULT_RATIO
    per_week: float | None = Field(default=None, gt=0)
    stay_days: float | None = Field(default=None, gt=0)
    beds: float | None = Field(default=None, ge=0)
    safety_limit: float | None = Field(default=None, gt=0, lt=1)
    options: tuple[Option, ...] = Field(default=(), max_length=MOST_OPTIONS)

    def pin(self, name: str) -> "Meeting":
        """With the current ratio among the options, under this name."""
        others = [option for option in self.options if option.ratio != self.ratio]
        pinned = Option(name=name.strip() or f"Ratio {self.ratio:.4g}", ratio=self.ratio)
        return self.but(options=sorted([*others, pinned], key=lambda option: option.ratio))
