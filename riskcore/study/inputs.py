"""A summary of each predictor, and how far a new extract has moved from it."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from riskcore.extract.cohort import as_numbers, is_level, levels
from riskcore.extract.spellings import label_key
from riskcore.spec.plan import Column
from riskcore.spec.record import LARGEST_HIDDEN_COUNT, Profile, Record
from riskcore.study.analysis import Analysis
from riskcore.study.groups import divide
from riskcore.study.memo import remembered

MISSING = ""  # as a key among the levels
SIDES = ("then", "now")


def profile(column: pd.Series, spec: Column, edges: tuple[float, ...] | None = None) -> Profile:
    """Counts by level, or for a number between `edges`, which are its own deciles unless given."""
    known = column.dropna()
    missing = len(column) - len(known)
    if spec.kind == "number" and len(known) <= LARGEST_HIDDEN_COUNT:
        return Profile(counts={"0": len(known)} if len(known) else {}, missing=missing)
    if spec.kind != "number":
        return Profile(
            counts={level: int(rows.sum()) for level, rows in divide(known, spec).items()}, missing=missing
        )
    values = as_numbers(known)
    edges = tuple(np.unique(np.quantile(values, np.arange(1, 10) / 10))) if edges is None else edges
    counts, positive = (
        np.bincount(np.searchsorted(edges, values), minlength=len(edges) + 1),
        values[values > 0],
    )
    return Profile(
        counts={str(position): count for position, count in enumerate(counts.tolist())},
        missing=missing,
        edges=edges,
        quartiles=tuple(np.quantile(values, [0.25, 0.5, 0.75])),
        typical=tuple(np.quantile(positive, [0.01, 0.99]) * [1 / 3, 3]) if len(positive) >= 20 else None,
    )


@remembered
def profiles(analysis: Analysis) -> dict[str, Profile]:
    return {
        name: profile(analysis.cohort[name], analysis.plan.column(name)) for name in analysis.model.columns
    }


class Drift(NamedTuple):
    """One input, then and now.

    counts: by level or decile, with a column for each side. totals: the rows on each side.
    level_names: by their key in `counts`; empty for a number. unseen: rows with a level that training lacked.
    shift: the share of rows that would have to change level or decile to look as before. NaN if withheld.
    """

    column: str
    counts: pd.DataFrame
    totals: pd.Series
    level_names: dict[str, str]
    quartiles: dict[str, tuple[float, ...]]
    unseen: float
    shift: float


def shift_in(counts: pd.DataFrame, totals: pd.Series) -> float:
    """NaN if any count is."""
    shares = counts / totals
    return float((shares["now"] - shares["then"]).abs().sum(skipna=False) / 2)


def drift(analysis: Analysis, name: str, then: Profile) -> Drift:
    column, spec = analysis.cohort[name], analysis.plan.column(name)
    sides = dict(zip(SIDES, [then, profile(column, spec, then.edges)], strict=True))
    counts = pd.DataFrame(
        {
            side: {label_key(level): count for level, count in found.counts.items()}
            | {MISSING: found.missing}
            for side, found in sides.items()
        }
    ).fillna(0)
    names = {label_key(level): level for found in sides.values() for level in found.counts}
    seen = analysis.model.levels.get(name)
    unseen = int((column.notna() & ~is_level(column, *seen)).sum()) if seen and levels(column) else 0
    quartiles = {side: found.quartiles for side, found in sides.items()}
    names, totals = {} if spec.kind == "number" else names, counts.sum()
    return Drift(name, counts, totals, names, quartiles, unseen, shift_in(counts, totals))


@remembered
def _drift(analysis: Analysis, name: str, then: str) -> Drift:
    return drift(analysis, name, Profile.checked(then))


def drifts(analysis: Analysis, record: Record) -> list[Drift]:
    return [_drift(analysis, name, then.to_json()) for name, then in record.inputs.items()]


def drift_table(inputs: list[Drift]) -> pd.DataFrame:
    """Ranked by `moved`, which is each input's shift.

    Other columns: column; level, the one that moved most; unseen; and for then_ and now_, a number's
    quartiles, the share missing and that level's share.
    """
    table = []
    for each in inputs:
        shares = each.counts / each.totals
        change = (shares["now"] - shares["then"]).abs().fillna(0)
        key = "yes" if "yes" in each.level_names else max(each.level_names, key=change.get, default=None)
        row = {"column": each.column, "level": each.level_names.get(key or "", ""), "moved": each.shift}
        for side in SIDES:
            row[f"{side}_quartiles"] = each.quartiles[side]
            row[f"{side}_missing"] = shares[side][MISSING]
            row[f"{side}_share"] = np.nan if key is None else shares[side][key]
        table.append(row | {"unseen": each.unseen})
    return pd.DataFrame(table).sort_values("moved", ascending=False, ignore_index=True)
