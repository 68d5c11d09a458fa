"""What the committee chooses: the cost ratio, its limits and its options."""

import math
from typing import Annotated, Self

from pydantic import AfterValidator, Field, model_validator

from riskcore.spec.data import Data
from riskcore.spec.problems import InputError

DEFAULT_RATIO = 40.0
DEFAULT_SHIFT = 0.95  # model B's, in log-odds
MOST_OPTIONS = 4
MOST_VIEWS = 12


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


class SiteLimits(Data):
    per_week: float | None = Field(default=None, gt=0)
    beds: float | None = Field(default=None, ge=0)


class Meeting(Data):
    """The chosen ratio and the committee's limits. Model B is no part of it.

    admit_ratio: a smaller ratio that parts observe from admit; `ratio` then parts home from observe.
    views: each member's own ratio. sites: the volume and beds of each site that has its own.
    """

    ratio: Ratio = DEFAULT_RATIO
    per_week: float | None = Field(default=None, gt=0)
    stay_days: float | None = Field(default=None, gt=0)
    beds: float | None = Field(default=None, ge=0)
    safety_limit: float | None = Field(default=None, gt=0, lt=1)
    options: tuple[Option, ...] = Field(default=(), max_length=MOST_OPTIONS)
    admit_ratio: Ratio | None = None
    observed_stay_days: float | None = Field(default=None, gt=0)
    views: tuple[Ratio, ...] = Field(default=(), max_length=MOST_VIEWS)
    sites: dict[str, SiteLimits] = {}

    @model_validator(mode="after")
    def _zones_are_in_order(self) -> Self:
        if self.admit_ratio is not None and self.admit_ratio >= self.ratio:
            raise ValueError(
                f"the ratio for admitting ({self.admit_ratio:.4g}) must be smaller than the cost ratio "
                f"({self.ratio:.4g}), or nobody is left to observe"
            )
        return self

    def at_site(self, site: str, share_of_rows: float) -> "Meeting":
        """With that site's own limits. A volume that was stated for all sites is shared out by their rows."""
        own = self.sites.get(site, SiteLimits())
        return self.but(
            per_week=own.per_week or (self.per_week and self.per_week * share_of_rows), beds=own.beds
        )

    def pin(self, name: str) -> "Meeting":
        """With the current ratio among the options, under this name."""
        others = [option for option in self.options if option.ratio != self.ratio]
        pinned = Option(name=name.strip() or f"Ratio {self.ratio:.4g}", ratio=self.ratio)
        return self.but(options=sorted([*others, pinned], key=lambda option: option.ratio))
