"""An estimate with its 95% interval, and the few ways in which intervals are made."""

from typing import Any, NamedTuple

import numpy as np

Array = np.ndarray
Z = 1.959963984540054
LARGEST_HIDDEN_COUNT = 7
HIDDEN = "small counts are hidden"


class Estimate(NamedTuple):
    """Numbers, or arrays of them. What cannot be estimated is NaN, with its reason."""

    estimate: Any
    lower: Any
    upper: Any
    reason: str = ""

    def at(self, position: int) -> "Estimate":
        estimate, lower, upper = (float(part[position]) for part in self[:3])
        return Estimate(estimate, lower, upper, self.reason if np.isnan(estimate) else "")

    def map(self, increasing: Any) -> "Estimate":
        with np.errstate(all="ignore"):
            return Estimate(*(increasing(part) for part in self[:3]))._replace(reason=self.reason)

    def times(self, factor: Any) -> "Estimate":
        return self.map(lambda part: part * factor)

    def coarse(self, rounded: bool = True) -> "Estimate":
        """To three decimals, for a circulation copy: the full digits of a fraction give its counts back."""
        return self.map(lambda part: np.round(part, 3)) if rounded else self

    def excludes(self, value: float) -> Any:
        return (self.lower > value) | (self.upper < value)

    @property
    def error(self) -> Any:
        return (self.upper - self.lower) / (2 * Z)


def unknown(reason: str) -> Estimate:
    return Estimate(np.nan, np.nan, np.nan, reason)


def normal(estimate: Any, error: Any) -> Estimate:
    return Estimate(estimate, estimate - Z * error, estimate + Z * error)


def wilson(count: Any, total: Any, inflation: Any = 1.0) -> Estimate:
    """Wilson's interval, on a sample made `inflation` times smaller by re-attendances.

    statsmodels has it too, and the tests compare the two; importing that would slow every start.
    """
    with np.errstate(all="ignore"):
        share, pull = np.divide(count, total), np.divide(Z**2 * inflation, total)
        reach = np.sqrt(pull * (share * (1 - share) + pull / 4))
        lower, upper = (np.clip((share + pull / 2 + side) / (1 + pull), 0, 1) for side in (-reach, reach))
    # Rounding error must not leave a share of 0 or 1 outside its own interval.
    return Estimate(share, np.minimum(lower, share), np.maximum(upper, share))


def standard_error(influence: Array, patient: Array | None) -> float:
    """From each row's centred contribution to an estimate, with the patient as the unit."""
    units = influence if patient is None else np.bincount(patient, influence)
    return float(np.sqrt(units @ units))


def mean(values: Array, patient: Array | None) -> Estimate:
    average = float(values.mean())
    return normal(average, standard_error((values - average) / len(values), patient))


def disclose(count: Any, rounded: bool = True) -> Any:
    """A count as it may circulate: 1 to 7 hidden (NaN), the others rounded to 5.

    >>> disclose(np.array([0, 7, 8, 123]))
    array([  0.,  nan,  10., 125.])
    """
    if not rounded:
        return count
    hidden = (count != 0) & (np.abs(count) <= LARGEST_HIDDEN_COUNT)
    return np.where(hidden, np.nan, np.round(count / 5) * 5)[()]
