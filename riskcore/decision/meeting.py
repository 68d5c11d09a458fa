"""What the committee chooses, and what its limits allow."""

from typing import Annotated, Any

import numpy as np
import pandas as pd
from pydantic import AfterValidator, Field

from riskcore.decision.curve import strategy_table
from riskcore.decision.tally import ADMITTED, EVENT, Tally, tally_at, threshold_at
from riskcore.estimate import Array, Estimate, unknown
from riskcore.sample import Sample
from riskcore.spec.data import Data
from riskcore.tidy import columns

MOST_OPTIONS = 4
DEFAULT_SHIFT = 0.95


def _has_threshold(ratio: float) -> float:
    threshold_at(ratio)
    return ratio


Ratio = Annotated[float, AfterValidator(_has_threshold)]


class Option(Data):
    name: str = Field(max_length=60)
    ratio: Ratio


class Meeting(Data):
    """The chosen ratio and the committee's limits. Model B is no part of it."""

    ratio: Ratio = 40.0
    per_week: float | None = Field(default=None, gt=0)
    stay_days: float | None = Field(default=None, gt=0)
    beds: float | None = Field(default=None, ge=0)
    safety_limit: float | None = Field(default=None, gt=0, lt=1)
    options: tuple[Option, ...] = Field(default=(), max_length=MOST_OPTIONS)

    def pin(self, name: str) -> "Meeting":
        others = [option for option in self.options if option.ratio != self.ratio]
        pinned = Option(name=name.strip() or f"Ratio {self.ratio:.4g}", ratio=self.ratio)
        return self.but(options=sorted([*others, pinned], key=lambda option: option.ratio))


def beds_occupied(share_admitted: Any, per_week: float, stay_days: float) -> Any:
    """On an average day, by Little's law."""
    return share_admitted * per_week * stay_days / 7


def safety_verdicts(tally: Tally, limit: float) -> Array:
    return verdict_on(tally.rate(EVENT, ~ADMITTED), limit)


def verdict_on(rate: Estimate, limit: float) -> Array:
    return np.select([rate.upper <= limit, rate.lower > limit], ["met", "not met"], "cannot tell")


def options_table(sample: Sample, options: tuple[Option, ...]) -> pd.DataFrame:
    """Each option, with the unnecessary admissions that it adds for each extra event over the one before."""
    rows, before = [], None
    for option in sorted(options, key=lambda option: option.ratio):
        tally = tally_at(sample, option.ratio, before)
        price = unknown("first option") if before is None else tally.price().at(0)
        rows.append(strategy_table(tally).assign(option=option.name, **columns(price=price)))
        before = (sample.policy >= threshold_at(option.ratio)).astype(float)
    return pd.concat(rows, ignore_index=True)
