"""The one counting primitive. Every count, rate and net benefit, with its interval, comes from `Counts`.

At a threshold, a row lies in one of eight cells: event or not, admitted or not, and admitted or not by
a second strategy. A set of cells is a mask of eight, such as `EVENT & ~ADMITTED` for the missed events.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
import pandas as pd
from scipy.sparse import csr_array

from riskcore.core.estimate import FEWEST_PATIENTS, Array, Estimate, normal, weighted_shares, wilson
from riskcore.core.sample import Sample, returning_rows

EVENT, ADMITTED, OTHER = np.indices((2, 2, 2)).reshape(3, 8).astype(bool)
ALL, NOBODY = np.ones(8, bool), np.zeros(8, bool)
CAUGHT, MISSED = EVENT & ADMITTED, EVENT & ~ADMITTED
UNNECESSARY, SAFE = ~EVENT & ADMITTED, ~EVENT & ~ADMITTED
GAINED, LOST = ADMITTED & ~OTHER, OTHER & ~ADMITTED

Terms = list[tuple[Array, Any]]  # disjoint sets of cells, each with the value of a row in it


def threshold_at(ratio: Any) -> Any:
    """The risk at or above which a patient is admitted, if a miss costs `ratio` unnecessary admissions."""
    return 1 / (1 + ratio)


def ratio_at(threshold: float) -> float:
    """The ratio whose threshold still admits a risk of exactly `threshold`.

    >>> ratio_at(0.2)
    4.0
    """
    ratio = float(f"{(1 - threshold) / threshold:.15g}")
    while threshold_at(ratio) > threshold:
        ratio += float(np.spacing(1 + ratio))
    return ratio


def net_benefit(caught: Any, unnecessary: Any, ratio: Any) -> Any:
    """Events caught, less unnecessary admissions at `ratio` of them to one event."""
    return caught - unnecessary / ratio


@dataclass(frozen=True, eq=False)
class Counts:
    """A table of lines, each a ratio or a group of rows. It holds no row, and gives one figure a line.

    ratios: the cost ratio of each line.
    cells: lines x 8, the rows in each cell.
    pairs: lines x 8 x 8, the ordered pairs of one patient's rows that lie in two cells.
    """

    ratios: Array
    cells: Array
    pairs: Array

    @classmethod
    def of(cls, ratio: float, *, n: int, admitted: int, caught: int, missed: int) -> Self:
        """One line, from the totals of rows that are each their own patient."""
        cells = np.zeros(8, int)
        for kind, rows in [(CAUGHT, caught), (MISSED, missed), (UNNECESSARY, admitted - caught)]:
            cells[kind & ~OTHER] = rows
        cells[SAFE & ~OTHER] = n - cells.sum()
        return cls(np.array([ratio]), cells[None], np.zeros((1, 8, 8)))

    def lines(self, positions: Any) -> Self:
        """Some of the lines, or one."""
        at = np.atleast_1d(positions)
        return replace(self, ratios=self.ratios[at], cells=self.cells[at], pairs=self.pairs[at])

    def count(self, cells: Array) -> Array:
        return self.cells @ cells.astype(int)

    def rate(self, cells: Array, among: Array = ALL) -> Estimate:
        """The share of the rows in `among` that are in `cells`, with Wilson's interval."""
        inside, total = self.fraction(cells, among)
        return self.explained(wilson(inside, total, self.design_effect(cells & among, among)))

    def fraction(self, cells: Array, among: Array) -> tuple[Array, Array]:
        return self.count(cells & among), self.count(among)

    def net_benefit(self, admitted: Array = ADMITTED, *, over: Array = NOBODY) -> Estimate:
        """For each row, of the strategy that admits the cells `admitted`, less that of the one `over`."""
        extra, spared = admitted & ~over, over & ~admitted
        event, other = net_benefit(1, 0, self.ratios), net_benefit(0, 1, self.ratios)
        terms = [(extra & EVENT, event), (extra & ~EVENT, other)]
        if not over.any():
            return self._mean(terms)
        return self._paired([*terms, (spared & EVENT, -event), (spared & ~EVENT, -other)], extra | spared)

    def admissions_avoided(self, admitted: Array = ADMITTED) -> Estimate:
        """Net admissions avoided for each row, against admitting all."""
        return self.net_benefit(admitted, over=ALL).times(self.ratios)

    def change(self, among: Array = ALL) -> Estimate:
        """The share of all rows that this strategy admits and the other does not, less the reverse."""
        return self._paired([(GAINED & among, 1), (LOST & among, -1)], GAINED | LOST)

    def price(self) -> Estimate:
        """Unnecessary admissions for each event, among the rows on which the two strategies differ."""
        return self.rate(EVENT, GAINED | LOST).subtracted_from(1).map(lambda share: share / (1 - share))

    def swapped(self) -> Self:
        """The same rows, with the two strategies changing places."""
        order = np.ravel_multi_index((EVENT, OTHER, ADMITTED), (2, 2, 2))
        return replace(self, cells=self.cells[:, order], pairs=self.pairs[:, order][:, :, order])

    def design_effect(self, values: Array, among: Array) -> Array:
        """For a mean of each cell's value: its variance with the patient as the unit, over that by row."""
        with np.errstate(all="ignore"):
            mean = (self.cells * values).sum(axis=1) / (self.cells @ among)
            centred = (values - mean[:, None]) * among
            # With no variation to judge by, or too few patients, a patient's rows are taken to be all alike.
            rows = self.cells @ among
            patients = rows**2 / (rows + self.pairs[:, among][:, :, among].sum(axis=(1, 2)))
            can_judge = ((self.cells * centred**2).sum(axis=1) > 1e-12) & (patients >= FEWEST_PATIENTS)
            centred = np.where(can_judge[:, None], centred, among)
            within_patients = np.einsum("li,lij,lj->l", centred, self.pairs, centred)
            return np.fmax(1 + within_patients / (self.cells * centred**2).sum(axis=1), 1)

    def explained(self, value: Estimate, reason: str = "there is nobody to count among") -> Estimate:
        return value._replace(reason=reason) if np.isnan(value.estimate).any() else value

    def _mean(self, terms: Terms) -> Estimate:
        """The mean value of a row, with a normal interval. A row in none of the sets is worth 0."""
        with np.errstate(all="ignore"):
            total = self.count(ALL)
            mean = sum(self.count(cells) * value for cells, value in terms) / total
            square = sum(self.count(cells) * np.square(value) for cells, value in terms) / total
            variance = np.maximum(square - mean**2, 0) * self.design_effect(_by_cell(terms), ALL) / total
        return self.explained(normal(mean, np.sqrt(variance)))

    def _paired(self, terms: Terms, differing: Array) -> Estimate:
        """The same for a difference of two strategies, which rests on the few rows where they differ."""
        terms = [(cells, value) for cells, value in terms if cells.any()]
        counts = np.array([self.count(cells) for cells, _ in terms])
        weights = np.array([np.broadcast_to(value, self.ratios.shape) for _, value in terms], float)
        shares = wilson(counts, self.count(ALL), self.design_effect(_by_cell(terms), ALL))
        are_the_same = self.count(differing) == 0
        return self.explained(weighted_shares(shares, np.where(are_the_same, 0, weights)))


def _by_cell(terms: Terms) -> Array:
    return np.asarray(sum(cells * np.reshape(value, (-1, 1)) for cells, value in terms))


def count_at(sample: Sample, ratios: Any, other_risk: Array | None = None) -> Counts:
    """Count a sample at one ratio or at several rising ones, beside a second strategy's risks if given.

    >>> sample = Sample(np.array([True, False, False]), np.array([0.2, 0.3, 0.1]))
    >>> count_at(sample, [2, 4]).count(ADMITTED)
    array([0, 2])
    """
    ratios = np.atleast_1d(np.asarray(ratios, float))
    thresholds, risk = threshold_at(ratios), sample.effective_risk
    # Rows are counted in sets that only grow as the threshold falls. Each has the risk that must reach it.
    sets = {_BY_THIS: risk}
    if other_risk is not None:
        sets |= {_BY_OTHER: other_risk, _BY_BOTH: np.minimum(risk, other_risk)}
    pairs = np.zeros((len(ratios), 8, 8))
    if sample.patient_ids is not None:
        rows, patients = returning_rows(sample.patient_ids)
        pairs = _pairs(
            sample.outcome[rows], {at: risks[rows] for at, risks in sets.items()}, patients, thresholds
        )
    return Counts(ratios, _cells(sample.outcome, sets, thresholds), pairs)


def joined(parts: Sequence[Counts]) -> Counts:
    """The lines of several tables, one after another."""
    return Counts(
        np.array([ratio for part in parts for ratio in part.ratios]),
        np.array([line for part in parts for line in part.cells], int).reshape(-1, 8),
        np.array([line for part in parts for line in part.pairs]).reshape(-1, 8, 8),
    )


# The four sets of rows without an event; those with one follow. Inclusion and exclusion make them cells.
_EVERY_ROW, _BY_OTHER, _BY_THIS, _BY_BOTH = range(4)
_WITH_EVENT = 4
_EXCLUDE = np.array([[1, -1], [0, 1]])
_SETS_TO_CELLS = np.kron(np.eye(2, dtype=int), np.kron(_EXCLUDE, _EXCLUDE))


def _reaching(risk: Array, thresholds: Array) -> Any:
    """How many risks are at or above each threshold."""
    if len(thresholds) == 1:
        return np.count_nonzero(risk >= thresholds[0])
    return len(risk) - np.searchsorted(np.sort(risk), thresholds)


def _cells(outcome: Array, sets: dict[int, Array], thresholds: Array) -> Array:
    rows, events = np.zeros((2, len(thresholds), 4), int)
    rows[:, _EVERY_ROW], events[:, _EVERY_ROW] = len(outcome), np.count_nonzero(outcome)
    for at, risk in sets.items():
        rows[:, at], events[:, at] = _reaching(risk, thresholds), _reaching(risk[outcome], thresholds)
    return np.hstack([rows - events, events]) @ _SETS_TO_CELLS.T


def _kinds(outcome: Array, sets: dict[int, Array], thresholds: Array) -> tuple[Array, Array]:
    """Each row's kind; and for each kind, 8 * line + set for the line at which it joins each of its sets."""
    first_line = [len(thresholds) - thresholds[::-1].searchsorted(risk, "right") for risk in sets.values()]
    shape = (2, *[len(thresholds) + 1] * len(sets))
    kind, kinds = pd.factorize(np.ravel_multi_index((outcome, *first_line), shape))
    event, *first_line = np.unravel_index(kinds, shape)
    line = np.column_stack([np.zeros_like(event), *first_line])
    return kind, 8 * line + [_EVERY_ROW, *sets] + _WITH_EVENT * event[:, None]


def _pairs(outcome: Array, sets: dict[int, Array], patients: Array, thresholds: Array) -> Array:
    """A pair of rows is in two sets from the later of the lines at which each joins its own."""
    lines = len(thresholds) + 1  # the last is for rows that never join
    kind, joins = _kinds(outcome, sets, thresholds)
    if len(joins) > 4 * lines:  # too many to pair, as with two unlike scores: take each set on its own
        patients, kind = patients.repeat(joins.shape[1]), joins[kind].ravel()
        joins = np.arange(8 * lines)[:, None]
    by_patient = csr_array((np.ones(len(kind)), (patients, kind)), shape=(len(outcome) + 1, len(joins)))
    together = (by_patient.T @ by_patient).tocoo()
    line, one = np.divmod(joins[together.coords[0], :, None], 8)
    other_line, other = np.divmod(joins[together.coords[1], None, :], 8)
    places = 64 * np.maximum(line, other_line) + 8 * one + other
    joining = np.bincount(places.ravel(), together.data.repeat(joins.shape[1] ** 2), 64 * lines)
    joined_by = joining.reshape(lines, 8, 8)[:-1].cumsum(axis=0)
    with_itself = _cells(outcome, sets, thresholds)[:, :, None] * np.eye(8)
    return _SETS_TO_CELLS @ joined_by @ _SETS_TO_CELLS.T - with_itself
