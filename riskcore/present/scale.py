"""Counts as they are, per 1,000 or per week."""

import math
from dataclasses import dataclass

from riskcore.core.counts import ALL, Counts
from riskcore.core.estimate import Array
from riskcore.present import formats


@dataclass(frozen=True)
class Scale:
    """`total` is what all the rows come to, or None for the counts themselves."""

    name: str = "rows"
    total: float | None = None
    words: str = ""

    @classmethod
    def named(cls, name: str, per_week: float | None) -> "Scale":
        """Of "rows", "thousand" or "week". With no volume known, a week falls back on 1,000."""
        if name == "rows":
            return cls()
        return (
            cls("week", per_week, " a week")
            if name == "week" and per_week
            else cls("thousand", 1000, " per 1,000")
        )

    def show(self, count: float, out_of: float, signed: bool = False) -> str:
        if math.isnan(count):
            return formats.HIDDEN
        if self.total is None:
            return formats.number(count, 0, signed)
        value = count / out_of * self.total
        digits = 0 if abs(value) >= 100 or not value else 1 if abs(value) >= 0.095 else 2
        return formats.number(value, digits, signed)

    def each(self, values: Array, among: Counts, signed: bool = False) -> list[str]:
        """One text for each line of the counts that the values come from."""
        rows = among.count(ALL).tolist()
        return [self.show(value, out_of, signed) for value, out_of in zip(values.tolist(), rows, strict=True)]
