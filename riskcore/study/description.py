"""A first look at the cohort: who had events, and whose values are missing. Every analysed row counts."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from riskcore.core.decision import count_columns
from riskcore.core.estimate import Array, columns, unknown
from riskcore.core.groups import standardised_difference
from riskcore.core.sample import Sample
from riskcore.extract.cohort import as_numbers, patient_ids
from riskcore.spec.plan import Plan
from riskcore.spec.record import LARGEST_HIDDEN_COUNT
from riskcore.study.analysis import Analysis
from riskcore.study.breakdown import Breakdown, break_down
from riskcore.study.groups import divide, groups
from riskcore.study.memo import remembered
from riskcore.study.predict import sample_of

ROWS_COMPARED = 100_000
STEPS = 24


def _features(rows: pd.DataFrame, plan: Plan) -> Iterator[tuple[str, str, Array]]:
    """The column, level and values of each number as it is, and of each level or yes as 0 or 1."""
    for name in dict.fromkeys([*plan.predictors, *plan.scores, *plan.subgroups]):
        if plan.column(name).kind == "number":
            yield name, "", as_numbers(rows[name])
            continue
        found = list(divide(rows[name], plan.column(name)).items())
        if len(found) == 2:  # one says as much as both
            found = found[1:]
        yield from ((name, level, mask.astype(float)) for level, mask in found)


def _everyone(analysis: Analysis) -> Sample:
    return sample_of(analysis.cohort, analysis.plan, np.zeros(len(analysis.cohort)))


def _summary(values: Array, is_level: bool) -> dict[str, float]:
    known = values[~np.isnan(values)]
    if is_level:
        return {"n": len(known), "count": known.sum(), "share": known.mean() if len(known) else np.nan}
    median, q1, q3 = (
        np.quantile(known, [0.5, 0.25, 0.75]) if len(known) > LARGEST_HIDDEN_COUNT else [np.nan] * 3
    )
    return {"n": len(known), "median": median, "q1": q1, "q3": q3}


@remembered
def characteristics(analysis: Analysis) -> pd.DataFrame:
    """One row for each number or level: column, level, and the standardised difference with its interval.

    Columns that start `events_` and `others_` hold n, with a number's median, q1 and q3, or a level's
    count and share.
    """
    everyone, table = _everyone(analysis), []
    for name, level, values in _features(analysis.cohort, analysis.plan):
        row: dict[str, Any] = {"column": name, "level": level}
        for side, rows in [("events", everyone.outcome), ("others", ~everyone.outcome)]:
            row |= {f"{side}_{key}": value for key, value in _summary(values[rows], bool(level)).items()}
        table.append(
            row | columns(difference=standardised_difference(values, everyone.outcome, everyone.patient_ids))
        )
    return pd.DataFrame(table)


@remembered
def event_rates(analysis: Analysis) -> Breakdown:
    masks = dict(groups(analysis.cohort, analysis.plan))
    return break_down(list(masks), map(_everyone(analysis).take, masks.values()))


def event_rates_table(found: Breakdown) -> pd.DataFrame:
    """Everyone, then each group. Columns: column, group, n, events, and rate with its interval."""
    return found.lines.assign(**count_columns(found.counts, "n", "events"), **columns(rate=found.event_rate))


@remembered
def distribution(analysis: Analysis, name: str) -> pd.DataFrame:
    """In equal steps of a number: value, and the shares of the events and of the others.

    The end steps take in the outer 0.5%.
    """
    rows = analysis.cohort[[name, analysis.plan.outcome]].dropna()
    values, outcome = as_numbers(rows[name]), rows[analysis.plan.outcome].to_numpy()
    logged = analysis.plan.column(name).transform == "log"
    low, high = np.quantile(values, [0.005, 0.995]) if len(values) else (0, 0)
    if logged:
        values, low, high = np.log1p(values), np.log1p(low), np.log1p(high)
    step = (high - low) / STEPS or 1.0
    if not logged and (values == values.round()).all():
        # Whole numbers fill equal steps only if the step is whole.
        low, step = np.floor(low) - 0.5, np.ceil(step)
    edges = low + step * np.arange(int((high - low) / step) + 2)
    position, middles = np.searchsorted(edges[1:-1], values, "right"), edges[:-1] + step / 2
    shares = {
        side: np.bincount(position[mask], minlength=len(middles)) / max(mask.sum(), 1)
        for side, mask in [("events", outcome), ("others", ~outcome)]
    }
    return pd.DataFrame({"value": np.expm1(middles) if logged else middles, **shares})


@remembered
def gaps(analysis: Analysis) -> pd.DataFrame:
    """One row for each predictor with gaps: column, missing (how many), rate_missing and rate_recorded
    (the event rates), and the column (differs_most) and level with the largest standardised difference."""
    cohort, plan, everyone, table = analysis.cohort, analysis.plan, _everyone(analysis), []
    some = cohort.iloc[:: len(cohort) // ROWS_COMPARED + 1]
    for name in plan.predictors:
        missing = cohort[name].isna().to_numpy()
        if not missing.any() or missing.all():
            continue
        differences = {
            (other, level): standardised_difference(values, some[name].isna().to_numpy(), patient_ids(some))
            for other, level, values in _features(some, plan)
            if other != name
        }
        largest = max(
            differences, key=lambda key: np.nan_to_num(abs(differences[key].estimate)), default=("", "")
        )
        rates = break_down({}, [everyone.take(missing), everyone.take(~missing)]).event_rate
        table.append(
            {"column": name, "missing": int(missing.sum()), "differs_most": largest[0], "level": largest[1]}
            | columns(
                rate_missing=rates.at(0),
                rate_recorded=rates.at(1),
                difference=differences.get(largest, unknown("no other predictor")),
            )
        )
    return pd.DataFrame(table)
