"""The groups into which a column divides the rows. They always sum to the total."""

import re
from collections.abc import Iterable, Iterator
from itertools import groupby, pairwise
from typing import NamedTuple

import numpy as np
import pandas as pd

from riskcore.core.estimate import Array
from riskcore.extract.cohort import as_numbers, levels
from riskcore.spec.plan import Column, Plan


class Group(NamedTuple):
    column: str
    group: str


EVERYONE = Group("", "Everyone")
AGE_BANDS = (45, 55, 65, 75)


def _band_names(edges: tuple[float, ...], whole_numbers: bool) -> list[str]:
    def between(low: float, high: float) -> str:
        if not (whole_numbers and all(edge == round(edge) for edge in edges)):
            return f"{low:g} to under {high:g}"
        return f"{low:g}–{high - 1:g}" if high - low > 1 else f"{low:g}"

    return [f"under {edges[0]:g}", *(between(low, high) for low, high in pairwise(edges)), f"{edges[-1]:g}+"]


def _usual_bands(column: pd.Series) -> tuple[float, ...]:
    """Every committee asks about the young, so an age in years is always banded."""
    is_age = re.search(r"(^|[^a-z])age($|[^a-z]|at|in|y)", str(column.name), re.IGNORECASE)
    return AGE_BANDS if is_age and 45 <= column.max() <= 130 else ()


def not_banded(rows: pd.DataFrame, plan: Plan) -> list[str]:
    """The measurements among the predictors that divide the rows into no groups."""
    numbers = [name for name in plan.predictors if plan.column(name).kind == "number"]
    return [name for name in numbers if not (plan.column(name).bands or _usual_bands(rows[name]))]


def divide(column: pd.Series, spec: Column) -> dict[str, Array]:
    """The rows of each group that has any. Missing values are a group of their own."""
    missing = column.isna().to_numpy()
    if spec.kind != "number":
        position = column.array.codes if levels(column) else column.to_numpy()
        found = {name: position == at for at, name in enumerate(levels(column) or ("no", "yes"))}
    elif bands := spec.bands or _usual_bands(column):
        numbers = as_numbers(column)
        names = _band_names(bands, bool(((numbers == numbers.round()) | missing).all()))
        reached = [~missing, *(numbers >= edge for edge in bands), np.zeros(len(column), bool)]
        found = {name: low & ~high for name, (low, high) in zip(names, pairwise(reached), strict=True)}
    else:
        found = {"recorded": ~missing}
    found[spec.missing_label if spec.missing_label not in found else "(blank)"] = missing
    return {name: mask for name, mask in found.items() if mask.any()}


def groups(rows: pd.DataFrame, plan: Plan) -> Iterator[tuple[Group, Array]]:
    """Everyone, then each group of every predictor and subgroup that divides the rows, with its mask."""
    yield EVERYONE, np.ones(len(rows), bool)
    for name in dict.fromkeys([*plan.predictors, *plan.subgroups]):
        found = divide(rows[name], plan.column(name))
        if len(found) > 1:
            yield from ((Group(name, group), mask) for group, mask in found.items())


def comparisons(found: Iterable[Group]) -> list[list[Group]]:
    """The distinct ways to set a group against the rest. The two groups of a column make one between them."""
    by_column = [list(same) for column, same in groupby(found, lambda each: each.column) if column]
    return [
        sides for same in by_column for sides in ([same] if len(same) == 2 else [[each] for each in same])
    ]
