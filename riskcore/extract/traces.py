"""What is kept of a score's course through each stay: enough to give its alerts at any threshold."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from riskcore.extract.cells import Array
from riskcore.extract.times import HOUR


class Trace(NamedTuple):
    """`blocks` has the highest value in each block of hours: stay, value.

    `rises` has each new high before an event, in order: stay, value, and hours before the event.
    A stay is named by its `position` in the cohort.
    """

    blocks: pd.DataFrame
    rises: pd.DataFrame


def highest(groups: Array, values: Array, size: int) -> Array:
    """Of each group's known values, or NaN."""
    found = np.full(size, np.nan)
    np.fmax.at(found, groups, values.astype(float, copy=False))
    return found


def lowest(groups: Array, values: Array, size: int) -> Array:
    found = np.full(size, np.nan)
    np.fmin.at(found, groups, values.astype(float, copy=False))
    return found


def trace(
    stay: Array, seconds: Array, values: Array, event_at: Array, block_hours: float, sign: int = 1
) -> Trace:
    """Of the scores that count. `event_at` is for each stay. With a `sign` of -1, lower is worse."""
    stays, values = len(event_at), sign * values
    block = ((seconds - lowest(stay, seconds, stays)[stay]) / (block_hours * HOUR)).astype(np.int64)
    codes, keys = pd.factorize(block * stays + stay, size_hint=stays)  # or it makes room for every row
    blocks = pd.DataFrame({"stay": keys % stays, "value": sign * highest(codes, values, len(keys))})

    ill = np.flatnonzero(~np.isnan(event_at)[stay])
    ill = ill[np.lexsort((-values[ill], seconds[ill], stay[ill]))]
    so_far = pd.Series(values[ill]).groupby(stay[ill]).cummax().to_numpy()
    new = ill[(np.diff(so_far, prepend=np.nan) > 0) | (np.diff(stay[ill], prepend=-1) > 0)]
    hours = (event_at[stay[new]] - seconds[new]) / HOUR
    return Trace(blocks, pd.DataFrame({"stay": stay[new], "value": sign * values[new], "hours": hours}))
