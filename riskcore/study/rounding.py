"""Counts as they may circulate: 1 to 7 hidden, and the others rounded to 5 before any rate is worked out."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from riskcore.core.counts import ADMITTED, ALL, CAUGHT, EVENT, MISSED, SAFE, UNNECESSARY, Counts, joined
from riskcore.core.estimate import Array, Estimate
from riskcore.spec.record import LARGEST_HIDDEN_COUNT
from riskcore.study.zones import ZONES

HIDDEN = "small counts are hidden"
MIDDLE_OF_HIDDEN = (1 + LARGEST_HIDDEN_COUNT) // 2


def is_small(count: Any) -> Any:
    return (count != 0) & (count <= LARGEST_HIDDEN_COUNT)


def disclose(count: Any, rest: Any = 0) -> Any:
    """A count, or an array of them. NaN is hidden, as it is also if the `rest` of its total is small.

    >>> disclose(np.array([0, 7, 8, 123]))
    array([  0.,  nan,  10., 125.])
    """
    return np.where(is_small(count) | is_small(rest), np.nan, np.round(count / 5) * 5)[()]


@dataclass(frozen=True, eq=False)
class RoundedCounts(Counts):
    """Five counts are given: rows, events, admitted, caught and missed. All else follows from those as
    they are printed, or is NaN. So no two roundings of one sum can close in on a hidden count."""

    with_intervals: bool = True

    def count(self, cells: Array) -> Array:
        exact = super().count
        rows, events = disclose(exact(ALL)), disclose(exact(EVENT), exact(~EVENT))
        admitted = disclose(exact(ADMITTED), exact(~ADMITTED))
        caught, missed = (
            np.where(np.isnan(events), np.nan, disclose(exact(own), exact(EVENT & ~own)))
            for own in (CAUGHT, MISSED)
        )
        home = np.where(
            (rows - admitted <= LARGEST_HIDDEN_COUNT) & (exact(~ADMITTED) > 0), np.nan, rows - admitted
        )
        given = [
            (ALL, rows), (EVENT, events), (ADMITTED, admitted), (CAUGHT, caught), (MISSED, missed),
            (~ADMITTED, home), (UNNECESSARY, np.maximum(admitted - caught, 0)),
            (SAFE, np.maximum(home - missed, 0)),
        ]  # fmt: skip
        return _looked_up(given, cells)

    def fraction(self, cells: Array, among: Array) -> tuple[Array, Array]:
        inside, total = super().fraction(cells, among)
        return np.minimum(inside, total), total

    def design_effect(self, values: Array, among: Array) -> Array:
        return super().design_effect(values, among).round(1)  # its digits depend on exact counts

    def explained(self, value: Estimate, reason: str = HIDDEN) -> Estimate:
        if not self.with_intervals:
            value = value._replace(lower=value.lower * np.nan, upper=value.upper * np.nan)
        return super().explained(value, reason)


@dataclass(frozen=True, eq=False)
class ZoneCounts(RoundedCounts):
    """Home and admit are each a threshold's own counts. The zone between is their difference as printed,
    and is hidden if that is small, whatever the truth: so it tells nothing that they do not."""

    def count(self, cells: Array) -> Array:
        kept, admitted = rounded(self), rounded(self.swapped())
        between = [kept.count(own) - admitted.count(own) for own in (ADMITTED, CAUGHT)]
        rows, events = (np.where(count > LARGEST_HIDDEN_COUNT, count, np.nan) for count in between)
        home, observe, admit = ZONES.values()
        given = [
            (ALL, kept.count(ALL)), (home, kept.count(~ADMITTED)), (home & EVENT, kept.count(MISSED)),
            (observe, rows), (observe & EVENT, events),
            (admit, admitted.count(ADMITTED)), (admit & EVENT, admitted.count(CAUGHT)),
        ]  # fmt: skip
        return _looked_up(given, cells)


def _looked_up(given: list[tuple[Array, Array]], cells: Array) -> Array:
    return next((count for own, count in given if (own == cells).all()), given[0][1] * np.nan)


def rounded(counts: Counts, with_intervals: bool = True) -> RoundedCounts:
    return RoundedCounts(counts.ratios, counts.cells, counts.pairs, with_intervals)


def for_drawing(counts: Counts) -> Counts:
    """The printed counts, with a hidden one in the middle of its range, so that a line has no gaps."""

    def filled(own: Array, among: Array) -> Array:
        printed, total = rounded(counts).count(own), disclose(counts.count(among))
        guess = np.where(is_small(counts.count(own)), MIDDLE_OF_HIDDEN, total - MIDDLE_OF_HIDDEN)
        return np.nan_to_num(np.where(np.isnan(printed), guess, printed))

    rows, admitted = filled(ALL, ALL), filled(ADMITTED, ALL)
    caught, missed = filled(CAUGHT, EVENT), filled(MISSED, EVENT)
    return joined(
        [
            Counts.of(
                ratio,
                n=rows[at],
                admitted=max(admitted[at], caught[at]),
                caught=caught[at],
                missed=missed[at],
            )
            for at, ratio in enumerate(counts.ratios)
        ]
    )
