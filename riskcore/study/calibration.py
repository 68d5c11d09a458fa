"""Predicted against observed risk, in bins and as a smooth curve."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.special import logit

from riskcore.core import calibration
from riskcore.core.counts import EVENT, count_at, threshold_at
from riskcore.core.decision import count_columns
from riskcore.core.estimate import Array, Estimate, columns
from riskcore.study.breakdown import Breakdown, break_down
from riskcore.study.fit import FEW_VALUES
from riskcore.study.memo import remembered
from riskcore.study.roles import Label
from riskcore.study.strategies import Strategy

NEAR = 0.1  # in log-odds: a score gives a risk if it gives one this close to it


@remembered
def few_values(strategy: Strategy) -> Array | None:
    """The risks that a score gives, if they are so few that there is nothing between them to draw."""
    values = pd.unique(strategy.sample.risk)
    return np.sort(values) if len(values) <= FEW_VALUES else None


@remembered
def bins(strategy: Strategy, number: int) -> Breakdown:
    """Of equal size, or one for each of a score's few values."""
    risk, values = strategy.sample.risk, few_values(strategy)
    rows = calibration.risk_bins(risk, number) if values is None else [risk == value for value in values]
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
    return calibration.fit_smooth(strategy.sample) if few_values(strategy) is None else None


@remembered
def smooth_curve(strategy: Strategy) -> pd.DataFrame:
    return calibration.smooth_curve(strategy.sample, smooth(strategy))


class Point(NamedTuple):
    """A risk that a score gives, and the event rate of those who get it: counted, or else from the curve."""

    risk: float
    observed: Estimate
    is_counted: bool = False


@remembered
def at_threshold(strategy: Strategy, ratio: float) -> Point | None:
    """At the threshold, or else at the nearest risk that the score gives. None far beyond a curve's ends."""
    sample, threshold = strategy.sample, threshold_at(ratio)
    gaps = np.abs(logit(sample.risk.clip(1e-12, 1 - 1e-12)) - logit(threshold))
    nearest = float(sample.risk[gaps.argmin()])
    if few_values(strategy) is not None:
        return Point(nearest, count_at(sample.take(sample.risk == nearest), ratio).rate(EVENT).at(0), True)
    risk = threshold if gaps.min() < NEAR else nearest
    if not (curve := smooth(strategy)) or not (
        sample.risk.min() < threshold < sample.risk.max() and 0 < risk < 1
    ):
        return None
    return Point(risk, curve.event_rate(np.array([risk])).at(0))


@dataclass(frozen=True)
class CalibrationPlot:
    """`histogram` is of the first strategy's risks. With `zoom`, the plot stays near the threshold.

    by_value: each bin is one of the score's few values.
    """

    threshold: float
    zoom: bool
    bins: dict[Label, Breakdown]
    by_value: bool
    curves: dict[Label, pd.DataFrame]
    points: dict[Label, Point]
    histogram: pd.DataFrame | None = None

    @property
    def top(self) -> float:
        """The highest risk that the plot reaches."""
        if self.zoom:
            return min(1.0, max([4 * self.threshold, *(1.3 * point.risk for point in self.points.values())]))
        reach = [1.3 * self.threshold]
        for found in self.bins.values():
            reach += [1.15 * found.mean_risk.max(), 1.05 * np.nan_to_num(found.event_rate.upper).max()]
        return min(1.0, float(max(reach)))

    @property
    def top_observed(self) -> float:
        """The highest event rate that it reaches, so that the point at the threshold is always in view."""
        return min(1.0, max([self.top, *(1.15 * point.observed.upper for point in self.points.values())]))


def calibration_plot(
    listed: Sequence[Strategy], ratio: float, *, zoom: bool = False, number: int = 10
) -> CalibrationPlot:
    plot = CalibrationPlot(
        threshold_at(ratio),
        zoom,
        {each.label: bins(each, number) for each in listed},
        few_values(listed[0]) is not None,
        {each.label: smooth_curve(each) for each in listed},
        {each.label: point for each in listed if zoom and (point := at_threshold(each, ratio))},
    )
    return replace(plot, histogram=_histogram(listed[0], plot.top))


@remembered
def _histogram(strategy: Strategy, top: float) -> pd.DataFrame:
    return calibration.risk_histogram(strategy.sample, top)
