"""For a score that repeats: how often it alerts, and how much warning it gives, at every threshold."""

from typing import NamedTuple

import numpy as np
from scipy.stats import binom

from riskcore.core.estimate import Array, Estimate

WARNING_EDGES = np.array([0, 2, 6, 12, 24, 48])  # in hours; the last band has no end


class Alerting(NamedTuple):
    """Each has one element for each threshold.

    warning: the median hours among the events caught. by_warning: their number in each band of hours.
    """

    alerts: Array
    warning: Estimate
    by_warning: Array


def _median(ordered: Array) -> tuple[float, float, float]:
    """With the interval between two order statistics, which assumes no distribution."""
    if not len(ordered):
        return np.nan, np.nan, np.nan
    outside = int(binom.ppf(0.025, len(ordered), 0.5))
    lower, upper = ordered[[outside - 1, -outside]] if outside else (np.nan, np.nan)
    return float(np.median(ordered)), lower, upper


def alerting(thresholds: Array, block_peaks: Array, stay: Array, rises: Array, hours: Array) -> Alerting:
    """`block_peaks` holds the highest risk in each block of hours, which alerts at most once.

    The rest describe each new high before an event, stay by stay and in order. A high is the stay's first
    alert at just those thresholds that it reaches and the high before it did not.
    """
    before = np.where(np.diff(stay, prepend=-1) == 0, np.roll(rises, 1), -np.inf)
    order = np.argsort(hours)
    before, rises, hours = before[order], rises[order], hours[order]
    warnings = [hours[(before < threshold) & (threshold <= rises)] for threshold in thresholds]
    return Alerting(
        alerts=len(block_peaks) - np.searchsorted(np.sort(block_peaks), thresholds).astype(float),
        warning=Estimate(*np.array([_median(each) for each in warnings]).T),
        by_warning=np.array([np.diff(np.searchsorted(each, [*WARNING_EDGES, np.inf])) for each in warnings]),
    )
