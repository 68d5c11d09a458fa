"""An estimate with its 95% interval, the few ways in which intervals are made, and their table columns."""

from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy.special import ndtri
from statsmodels.stats.proportion import proportion_confint

Array = np.ndarray
ALPHA = 0.05
Z = float(ndtri(1 - ALPHA / 2))
FEWEST_PATIENTS = 10  # with fewer, how alike a patient's rows are cannot be estimated
SUFFIXES = ("", "_lower", "_upper")


class Estimate(NamedTuple):
    """Numbers, or arrays of them. What cannot be estimated is NaN, with its reason."""

    estimate: Any
    lower: Any
    upper: Any
    reason: str = ""

    def at(self, position: int) -> "Estimate":
        """One element of an estimate of arrays."""
        estimate, lower, upper = (float(part[position]) for part in self[:3])
        return Estimate(estimate, lower, upper, self.reason if np.isnan(estimate) else "")

    def map(self, increasing: Callable[[Any], Any]) -> "Estimate":
        """The estimate of an increasing function of this quantity."""
        with np.errstate(all="ignore"):
            estimate, lower, upper = map(increasing, self[:3])
        return Estimate(estimate, lower, upper, self.reason)

    def times(self, factor: Any) -> "Estimate":
        return self.map(lambda part: part * factor)

    def subtracted_from(self, total: float) -> "Estimate":
        return Estimate(total - self.estimate, total - self.upper, total - self.lower, self.reason)

    def excludes(self, value: Any) -> Any:
        return (self.lower > value) | (self.upper < value)

    @property
    def error(self) -> Any:
        """The standard error of a normal interval as wide as this one."""
        return (self.upper - self.lower) / (2 * Z)


def unknown(reason: str) -> Estimate:
    return Estimate(np.nan, np.nan, np.nan, reason)


def normal(estimate: Any, error: Any) -> Estimate:
    return Estimate(estimate, estimate - Z * error, estimate + Z * error)


def wilson(count: Any, total: Any, design_effect: Any = 1.0) -> Estimate:
    """A proportion, on a sample that re-attendances make `design_effect` times smaller."""
    with np.errstate(all="ignore"):
        share = np.divide(count, total)
        lower, upper = proportion_confint(count / design_effect, total / design_effect, ALPHA, "wilson")
    # Rounding error must not leave a share of 0 or 1 outside its own interval.
    return Estimate(share, np.minimum(lower, share), np.maximum(upper, share))


def least_design_effect(patient_ids: Array) -> float:
    """Where a few patients hold most rows, the design effect if each one's rows were all alike. Else 0."""
    sizes = np.bincount(patient_ids).astype(float)
    if_alike = sizes @ sizes / len(patient_ids)
    return float(if_alike) if len(patient_ids) / if_alike < FEWEST_PATIENTS else 0.0


def standard_error(influence: Array, patient_ids: Array | None) -> float:
    """From each row's centred contribution to an estimate, with the patient as the unit."""
    variance = influence @ influence
    if patient_ids is not None:
        totals = np.bincount(patient_ids, influence)
        variance = max(totals @ totals, variance * least_design_effect(patient_ids))
    return float(np.sqrt(variance))


def mean(values: Array, patient_ids: Array | None) -> Estimate:
    average = float(values.mean())
    return normal(average, standard_error((values - average) / len(values), patient_ids))


def difference(first: Estimate, second: Estimate) -> Estimate:
    """The first less the second, if independent: their margins are squared and added (MOVER)."""
    change = first.estimate - second.estimate
    down = np.hypot(first.estimate - first.lower, second.upper - second.estimate)
    up = np.hypot(first.upper - first.estimate, second.estimate - second.lower)
    return Estimate(change, change - down, change + up)


def weighted_shares(shares: Estimate, weights: Array) -> Estimate:
    """A weighted sum of the shares of disjoint cells, one cell in each row of the arrays (MOVER).

    Each cell's margins are weighted, squared and added, so an empty cell keeps its doubt. The cross
    terms allow for cells that compete for the same rows, which matters once they hold many.
    """
    moves = weights * (np.array([shares.lower, shares.upper]) - shares.estimate)
    odds = np.divide(
        shares.estimate, 1 - shares.estimate, out=np.zeros(weights.shape), where=shares.estimate < 1
    )

    def combined(margins: Array) -> Array:
        leaning = np.sign(weights) * np.sqrt(odds) * margins
        cross_terms = (leaning**2).sum(axis=0) - leaning.sum(axis=0) ** 2
        return np.sqrt(np.maximum((margins**2).sum(axis=0) + cross_terms, 0))

    total = (weights * shares.estimate).sum(axis=0)
    return Estimate(total, total - combined(-moves.min(axis=0)), total + combined(moves.max(axis=0)))


def widened(value: Estimate, factor: Any) -> Estimate:
    return value.map(lambda part: value.estimate + factor * (part - value.estimate))


def allowing_for(value: Estimate, looks: int) -> Estimate:
    """The interval widened so that `looks` of them together mislead 1 time in 20 (Bonferroni)."""
    return widened(value, ndtri(1 - ALPHA / 2 / max(looks, 1)) / Z)


def stacked(estimates: Iterable[Estimate]) -> Estimate:
    """Several estimates as one estimate of arrays."""
    estimate, lower, upper = np.array([each[:3] for each in estimates], float).reshape(-1, 3).T
    return Estimate(estimate, lower, upper)


def columns(**estimates: Estimate) -> dict[str, Any]:
    """The table columns `name`, `name_lower` and `name_upper` for each estimate."""
    return {
        name + suffix: part
        for name, value in estimates.items()
        for suffix, part in zip(SUFFIXES, value[:3], strict=True)
    }


def estimate_in(table: Any, name: str) -> Estimate:
    """The reverse of `columns`, from a table or from one of its rows."""
    estimate, lower, upper = (np.asarray(table[name + suffix], float)[()] for suffix in SUFFIXES)
    return Estimate(estimate, lower, upper)


def long_table(estimates: dict[str, Estimate]) -> pd.DataFrame:
    """One row for each estimate: measure, estimate, lower, upper, reason."""
    return pd.DataFrame([{"measure": name, **value._asdict()} for name, value in estimates.items()])
