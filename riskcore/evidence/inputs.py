"""A summary of each predictor, and how far a new extract has moved from it."""

import numpy as np
import pandas as pd

from riskcore.analysis import Analysis, remembered
from riskcore.estimate import disclose
from riskcore.evidence.groups import divide
from riskcore.extract.cohort import Values
from riskcore.extract.spellings import label_key
from riskcore.spec.data import Data
from riskcore.spec.plan import Column


class Profile(Data):
    """Counts by level, or between the deciles in `edges`. `typical` is where values in the same unit lie."""

    counts: dict[str, int]
    missing: int
    edges: tuple[float, ...] = ()
    quartiles: tuple[float, ...] = ()
    typical: tuple[float, float] | None = None


def profile(values: Values, spec: Column, edges: tuple[float, ...] | None = None) -> Profile:
    missing = values.missing
    known = values.take(~missing)
    if spec.kind != "number" or missing.all():
        return Profile(
            counts={k: int(rows.sum()) for k, rows in divide(known, spec).items()}, missing=missing.sum()
        )
    x = known.array
    edges = tuple(np.unique(np.quantile(x, np.arange(1, 10) / 10))) if edges is None else edges
    counts = np.bincount(np.searchsorted(edges, x), minlength=len(edges) + 1)
    return Profile(
        counts={str(position): count for position, count in enumerate(counts.tolist())},
        missing=missing.sum(),
        edges=edges,
        quartiles=tuple(np.quantile(x, [0.25, 0.5, 0.75])),
        typical=tuple(np.quantile(x[x > 0], [0.01, 0.99]) * [1 / 3, 3]) if (x > 0).sum() >= 20 else None,
    )


@remembered
def profiles(analysis: Analysis) -> dict[str, Profile]:
    return {
        name: profile(analysis.cohort.columns[name], analysis.plan.column(name))
        for name in analysis.model.columns
    }


def drift(analysis: Analysis, before: dict[str, Profile]) -> pd.DataFrame:
    """Ranked by `moved`: the share of rows that would have to change level or decile to look as before."""
    rows = []
    for name, then in before.items():
        spec = analysis.plan.column(name)
        now = profile(analysis.cohort.columns[name], spec, then.edges)
        sides = {"then": then, "now": now}
        counts = pd.DataFrame(
            {
                side: {label_key(k): n for k, n in p.counts.items()} | {"": p.missing}
                for side, p in sides.items()
            }
        ).fillna(0)
        totals = disclose(counts.sum().to_numpy(), analysis.rounded)
        shares = pd.DataFrame(
            disclose(counts.to_numpy(), analysis.rounded) / totals, counts.index, counts.columns
        )
        gap = (shares["now"] - shares["then"]).abs()
        named = {label_key(level): level for level in [*then.counts, *now.counts]}
        level = "yes" if "yes" in named else max(named, key=lambda key: np.nan_to_num(gap[key]), default="")
        unseen = 0
        if seen := analysis.model.levels.get(name):
            values = analysis.cohort.columns[name]
            unseen = values.counts[~np.isnan(values.distinct) & ~values.is_level(*seen)].sum()
        row = {
            "column": name,
            "level": "" if spec.kind == "number" else named.get(level, ""),
            "moved": gap.sum() / 2,
        }
        for side, found in sides.items():
            row |= {f"{side}_quartiles": found.quartiles, f"{side}_missing": shares[side][""]}
            row[f"{side}_share"] = np.nan if spec.kind == "number" else shares[side][level]
        rows.append(row | {"unseen": disclose(int(unseen), analysis.rounded)})
    return pd.DataFrame(rows).sort_values("moved", ascending=False, ignore_index=True)
