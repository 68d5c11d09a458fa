"""Estimates as the columns of tidy tables, and back."""

from typing import Any

import numpy as np
import pandas as pd

from riskcore.estimate import Estimate

SUFFIXES = ("", "_lower", "_upper")


def columns(**estimates: Estimate) -> dict[str, Any]:
    """`name`, `name_lower` and `name_upper` for each estimate."""
    return {
        name + s: part for name, value in estimates.items() for s, part in zip(SUFFIXES, value, strict=False)
    }


def estimate_in(table: Any, name: str) -> Estimate:
    """From a table, or from one of its rows."""
    estimate, lower, upper = (np.asarray(table[name + suffix], float)[()] for suffix in SUFFIXES)
    return Estimate(estimate, lower, upper)


def long_table(estimates: dict[str, Estimate]) -> pd.DataFrame:
    return pd.DataFrame([{"measure": name, **value._asdict()} for name, value in estimates.items()])


def plain(value: Any) -> Any:
    """As strict JSON holds it: what cannot be estimated is null."""
    if isinstance(value, Estimate):
        value = {key: part for key, part in value._asdict().items() if key != "reason" or part}
    if isinstance(value, pd.DataFrame):
        value = value.to_dict("records")
    if isinstance(value, np.ndarray | np.generic | pd.Series):
        value = value.tolist()
    if isinstance(value, dict):
        return {key: plain(part) for key, part in value.items()}
    if isinstance(value, list | tuple):
        return [plain(part) for part in value]
    return None if isinstance(value, float) and not np.isfinite(value) else value
