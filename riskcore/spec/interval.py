"""An estimate as it is saved."""

from itertools import pairwise
from typing import Self

from pydantic import model_validator

from riskcore.spec.data import Data


class Interval(Data):
    estimate: float | None
    lower: float | None
    upper: float | None

    @model_validator(mode="after")
    def _is_in_order(self) -> Self:
        known = [part for part in (self.lower, self.estimate, self.upper) if part is not None]
        if any(low > high + 1e-9 for low, high in pairwise(known)):
            raise ValueError("lies outside its own interval")
        return self
