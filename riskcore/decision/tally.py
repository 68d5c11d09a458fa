"""The one counting primitive. Every count, rate and net benefit, with its interval, comes from a Tally.

At each ratio a row lies in one of eight cells: event or not, admitted or not, and admitted or not
by a second strategy. Every figure is a weighted sum of cells, or a ratio of two.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from scipy.sparse import csr_array

from riskcore.estimate import HIDDEN, Array, Estimate, Z, disclose, normal, wilson
from riskcore.sample import Sample
from riskcore.spec.problems import InputError

EVENT, ADMITTED, OTHER = (np.arange(8) & bit > 0 for bit in (4, 2, 1))
ALL = np.ones(8, bool)
CAUGHT, MISSED = EVENT & ADMITTED, EVENT & ~ADMITTED
UNNECESSARY, SAFE = ~EVENT & ADMITTED, ~EVENT & ~ADMITTED
GAINED, LOST = ADMITTED & ~OTHER, OTHER & ~ADMITTED

# Rows are first counted in sets that only grow with the ratio (all, by the other strategy, by this
# one, by both); inclusion and exclusion turn those into cells.
_EXCLUDE = np.array([[1, -1], [0, 1]])
_TO_CELLS = np.kron(np.eye(2, dtype=int), np.kron(_EXCLUDE, _EXCLUDE))


def threshold_at(ratio: Any) -> Any:
    with np.errstate(all="ignore"):
        threshold = 1 / (1 + np.asarray(ratio, float))
    if not ((threshold > 0) & (threshold < 1)).all():
        raise InputError(
            "The cost ratio must be a positive, finite number: a threshold lies strictly between 0 and 1."
        )
    return threshold[()]


def ratio_at(threshold: float) -> float:
    """The ratio whose threshold still admits a risk of exactly `threshold`.

    >>> ratio_at(0.2)
    4.0
    """
    if not 0 < threshold < 1:
        raise InputError("A threshold must lie strictly between 0 and 100%.")
    ratio = float(f"{(1 - threshold) / threshold:.15g}")
    while threshold_at(ratio) > threshold:
        ratio += float(np.spacing(1 + ratio))
    return ratio


def _reaching(risk: Array, thresholds: Array) -> Any:
    """How many risks are at or above each threshold."""
    if len(thresholds) == 1:
        return np.count_nonzero(risk >= thresholds[0])
    return len(risk) - np.searchsorted(np.sort(risk), thresholds)


@dataclass(frozen=True, eq=False)
class Tally:
    """A sample's policy at each of some rising ratios, beside another strategy's risks if given."""

    sample: Sample
    ratios: Array
    other: Array | None = None

    def _sets(self, rows: Array | slice) -> dict[int, Array]:
        """For each set but that of all rows, the risk that must reach the threshold for a row to be in it."""
        own = self.sample.policy[rows]
        if self.other is None:
            return {2: own}
        return {2: own, 1: self.other[rows], 3: np.minimum(own, self.other[rows])}

    def _cells_of(self, rows: Array | slice) -> Array:
        event, thresholds = self.sample.outcome[rows], threshold_at(self.ratios)
        sets = np.zeros((len(thresholds), 8), int)
        sets[:, 0], sets[:, 4] = len(event), np.count_nonzero(event)
        for kind, risk in self._sets(rows).items():
            sets[:, kind], sets[:, kind + 4] = _reaching(risk, thresholds), _reaching(risk[event], thresholds)
        sets[:, :4] -= sets[:, 4:]
        return sets @ _TO_CELLS.T

    @cached_property
    def cells(self) -> Array:
        return self._cells_of(slice(None))

    @cached_property
    def _pairs(self) -> Array:
        """For each ratio and two cells: how many pairs of rows of one patient lie in them."""
        size, patient = len(self.ratios), self.sample.patient
        if patient is None:
            return np.zeros((size, 8, 8))
        rows = np.flatnonzero(np.bincount(patient)[patient] > 1)
        # An entry holds a set, and the position of the first ratio at which the row is in it.
        rising, base = threshold_at(self.ratios)[::-1], 4 * self.sample.outcome[rows]
        joins = [
            8 * (size - np.searchsorted(rising, risk, "right")) + base + kind
            for kind, risk in self._sets(rows).items()
        ]
        entries = np.concatenate([base, *joins])
        owners = np.tile(np.unique(patient[rows], return_inverse=True)[1], 1 + len(joins))
        steps = csr_array((np.ones(len(entries)), (owners, entries)), shape=(len(rows) + 1, 8 * size + 8))
        products = (steps.T @ steps).tocoo()
        start = (
            np.maximum(products.row // 8, products.col // 8) * 64 + products.row % 8 * 8 + products.col % 8
        )
        sets = np.bincount(start, products.data, 64 * (size + 1)).reshape(-1, 8, 8)[:-1].cumsum(axis=0)
        return _TO_CELLS @ sets @ _TO_CELLS.T - self._cells_of(rows)[:, :, None] * np.eye(8)

    def _inflation(self, weights: Array, among: Array) -> Array:
        """The variance of a mean with the patient as the unit, over its variance with the row as the unit."""
        with np.errstate(all="ignore"):
            mean = (self.cells * weights).sum(axis=1) / (self.cells @ among)
            centred = (weights - mean[:, None]) * among
            # With no variation to judge by, a patient's rows are taken to be all alike.
            centred = np.where((self.cells * centred**2).sum(axis=1, keepdims=True) > 1e-12, centred, among)
            shared = np.einsum("gi,gij,gj->g", centred, self._pairs, centred)
            inflation = np.fmax(1 + shared / (self.cells * centred**2).sum(axis=1), 1)
        return inflation.round(2) if self.sample.rounded else inflation  # its digits depend on exact counts

    def _explained(self, value: Estimate) -> Estimate:
        if not np.isnan(value.estimate).any():
            return value
        return value._replace(reason=HIDDEN if self.sample.rounded else "there is nobody to count among")

    def count(self, cells: Array) -> Array:
        return disclose(self.cells @ cells.astype(int), self.sample.rounded)

    def rate(self, cells: Array, among: Array = ALL) -> Estimate:
        total = self.count(among)
        # In a circulation copy, the rest of a rate could be a hidden count.
        count = np.minimum(self.count(cells & among), total) + 0 * self.count(~cells & among)
        return self._explained(wilson(count, total, self._inflation(cells & among, among)))

    def per_row(self, *terms: tuple[Array, Any]) -> Estimate:
        """The mean over rows of a value given for each of some disjoint sets of cells, and 0 elsewhere."""
        weights = np.asarray(sum(cells * np.reshape(value, (-1, 1)) for cells, value in terms))
        with np.errstate(all="ignore"):
            total = self.count(ALL)
            mean = sum(self.count(cells) * value for cells, value in terms) / total
            square = sum(self.count(cells) * np.square(value) for cells, value in terms) / total
            variance = np.maximum(square - mean**2, 0) * self._inflation(weights, ALL) / total
        return self._explained(normal(mean, np.sqrt(variance)))

    def net_benefit(self, admitted: Array = ADMITTED, *, over: Array = ~ALL) -> Estimate:
        """Of the strategy that admits these cells, less that of the strategy `over`."""
        more, fewer, cost = admitted & ~over, over & ~admitted, 1 / self.ratios
        found = self.per_row(
            (more & EVENT, 1), (more & ~EVENT, -cost), (fewer & EVENT, -1), (fewer & ~EVENT, cost)
        )
        return self._over_all(found, fewer) if over.all() else found

    def _over_all(self, gain: Estimate, home: Array) -> Estimate:
        """This gain rests on the few events sent home, often none, so it takes their Wilson limits."""
        share, missed, cost = self.rate(home), self.rate(EVENT, home), 1 / self.ratios
        from_share = Z * share.error * (cost - (1 + cost) * missed.estimate)
        from_missed = share.estimate * (1 + cost) * (np.array([missed.upper, missed.lower]) - missed.estimate)
        down, up = np.where(share.estimate == 0, 0, np.hypot(from_share, from_missed))
        return gain._replace(lower=gain.estimate - down, upper=gain.estimate + up)

    def avoided(self, admitted: Array = ADMITTED) -> Estimate:
        """Net admissions avoided for each row, against admitting all."""
        return self.net_benefit(admitted, over=ALL).times(self.ratios)

    def change(self, among: Array = ALL) -> Estimate:
        """The share of all rows that this strategy admits and the other does not, less the reverse."""
        return self.per_row((GAINED & among, 1), (LOST & among, -1))

    def price(self) -> Estimate:
        """Unnecessary admissions for each event, among the rows on which the two strategies differ."""
        share, lower, upper, reason = self.rate(EVENT, GAINED | LOST)
        return Estimate(share, upper, lower, reason).map(lambda part: (1 - part) / part)


def tally_at(sample: Sample, ratio: float, other: Array | None = None) -> Tally:
    return Tally(sample, np.array([ratio], float), other)


def event_rate(sample: Sample) -> Estimate:
    return tally_at(sample, 1).rate(EVENT).at(0)
