"""The groups into which a column divides the rows. They always sum to the total."""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np

from riskcore.estimate import Array
from riskcore.extract.cohort import Cohort, Values
from riskcore.spec.plan import Column


def _band_names(edges: tuple[float, ...], whole: bool) -> list[str]:
    whole = whole and all(edge == round(edge) for edge in edges)
    between = [
        f"{low:g} to under {high:g}"
        if not whole
        else f"{low:g}–{high - 1:g}"
        if high - low > 1
        else f"{low:g}"
        for low, high in pairwise(edges)
    ]
    return [f"under {edges[0]:g}", *between, f"{edges[-1]:g}+"]


def divide(values: Values, spec: Column) -> dict[str, Array]:
    """The rows of each group that has any. Missing values are a group of their own."""
    known = ~np.isnan(values.distinct)
    if spec.kind != "number":
        names, position = list(values.levels or ("no", "yes")), values.distinct
    elif spec.bands:
        names = _band_names(spec.bands, bool((values.distinct[known] % 1 == 0).all()))
        position = np.searchsorted(spec.bands, values.distinct, "right")
    else:
        names, position = ["recorded"], np.zeros(len(known))
    names.append(spec.missing_label if spec.missing_label not in names else "(blank)")
    rows = np.where(known, position, len(names) - 1).astype(np.uint8)[values.codes]
    return {names[at]: rows == at for at in np.flatnonzero(np.bincount(rows))}


def groups(cohort: Cohort) -> Iterator[tuple[str, str, Array]]:
    """The column, name and rows of every group of every predictor and subgroup that divides the cohort."""
    plan = cohort.plan
    for name in dict.fromkeys([*plan.predictors, *plan.subgroups]):
        found = divide(cohort.columns[name], plan.column(name))
        if len(found) > 1:
            yield from ((name, group, rows) for group, rows in found.items())
