"""Counts and measures for each of some groups, bins, options or models."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from riskcore.core.calibration import observed_over_expected
from riskcore.core.counts import EVENT, Counts, count_at, joined
from riskcore.core.estimate import Array, Estimate, stacked
from riskcore.core.sample import Sample

Measures = dict[str, Estimate]


@dataclass(frozen=True)
class Breakdown:
    """Each field has one element for each line. `lines` says what the line is; `measures` need the rows.

    Rates are worked out from `counts` when they are wanted, so a circulation copy has only those to round.
    """

    lines: pd.DataFrame
    counts: Counts
    mean_risk: Array
    measures: list[Measures]

    def __len__(self) -> int:
        return len(self.mean_risk)

    @property
    def event_rate(self) -> Estimate:
        return self.counts.rate(EVENT)

    @property
    def oe_ratio(self) -> Estimate:
        return observed_over_expected(self.counts, self.mean_risk)

    def measure(self, name: str) -> Estimate:
        return stacked(line[name] for line in self.measures)


def break_down(
    lines: Any, parts: Iterable[Sample], count: Callable[[Sample], Counts] = lambda part: count_at(part, 1)
) -> Breakdown:
    """One line for each part, with no measures. The default count serves where nobody is admitted or not."""
    counts, mean_risk = [], []
    for part in parts:
        counts.append(count(part))
        mean_risk.append(part.risk.mean() if len(part) else np.nan)
    return Breakdown(pd.DataFrame(lines), joined(counts), np.array(mean_risk), [{} for _ in counts])


def no_lines() -> Breakdown:
    return break_down({}, [])
