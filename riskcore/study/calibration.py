"""Predicted against observed risk, in bins and as a smooth curve."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from riskcore.core import calibration
from riskcore.core.counts import threshold_at
from riskcore.core.decision import count_columns
from riskcore.core.estimate import columns
from riskcore.study.breakdown import Breakdown, break_down
from riskcore.study.memo import remembered
from riskcore.study.roles import Label
from riskcore.study.strategies import Strategy


@remembered
def bins(strategy: Strategy, number: int) -> Breakdown:
    rows = calibration.risk_bins(strategy.sample.risk, number)
    return break_down({"bin": range(1, len(rows) + 1)}, map(strategy.sample.take, rows))


def bins_table(found: Breakdown) -> pd.DataFrame:
    """Columns: n, events, predicted (the mean risk), and observed with its interval."""
    return pd.DataFrame(
        count_columns(found.counts, "n", "events")
        | {"predicted": found.mean_risk}
        | columns(observed=found.event_rate)
    )


@remembered
def smooth(strategy: Strategy) -> calibration.Smooth | None:
    return calibration.fit_smooth(strategy.sample)


@remembered
def smooth_curve(strategy: Strategy) -> pd.DataFrame:
    return calibration.smooth_curve(strategy.sample, smooth(strategy))


@dataclass(frozen=True)
class CalibrationPlot:
    """`histogram` is of the first strategy's risks. With `zoom`, the plot stays near the threshold."""

    threshold: float
    zoom: bool
    bins: dict[Label, Breakdown]
    curves: dict[Label, pd.DataFrame]
    histogram: pd.DataFrame | None = None

    @property
    def top(self) -> float:
        """The highest risk that the plot reaches."""
        if self.zoom:
            return min(1.0, 4 * self.threshold)
        reach = [1.3 * self.threshold]
        for found in self.bins.values():
            reach += [1.15 * found.mean_risk.max(), 1.05 * np.nan_to_num(found.event_rate.upper).max()]
        return min(1.0, float(max(reach)))


def calibration_plot(
    listed: Sequence[Strategy], ratio: float, *, zoom: bool = False, number: int = 10
) -> CalibrationPlot:
    plot = CalibrationPlot(
        threshold_at(ratio),
        zoom,
        {each.label: bins(each, number) for each in listed},
        {each.label: smooth_curve(each) for each in listed},
    )
    return replace(plot, histogram=_histogram(listed[0], plot.top))


@remembered
def _histogram(strategy: Strategy, top: float) -> pd.DataFrame:
    return calibration.risk_histogram(strategy.sample, top)
