"""A first look at the cohort: who had events, and whose values are missing. Every analysed row counts."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from riskcore.analysis import Analysis, remembered
from riskcore.decision.tally import event_rate
from riskcore.estimate import Array, Estimate, normal, standard_error, unknown
from riskcore.evidence.groups import divide, groups
from riskcore.extract.cohort import Cohort
from riskcore.sample import Sample
from riskcore.tidy import columns


def standardised_difference(x: Array, first: Array, patient: Array | None) -> Estimate:
    """The mean in `first` less the mean in the rest, over the root of the mean of the two variances."""
    if (gaps := np.isnan(x)).any():
        x, first, patient = x[~gaps], first[~gaps], None if patient is None else patient[~gaps]
    one, two = x[first], x[~first]
    if min(len(one), len(two)) < 2 or not (pooled := (one.var(ddof=1) + two.var(ddof=1)) / 2):
        return unknown("too few values, or none that vary")
    difference, influence = (one.mean() - two.mean()) / np.sqrt(pooled), np.empty(len(x))
    for rows, part, sign in [(first, one, 1), (~first, two, -1)]:
        centred = (part - part.mean()) / np.sqrt(pooled)
        influence[rows] = (sign * centred - difference / 4 * (centred**2 - centred.var())) / len(part)
    return normal(float(difference), standard_error(influence, patient))


def _features(cohort: Cohort) -> Iterator[tuple[str, str, Array]]:
    """Each number as it is, and each level or yes as 0 or 1."""
    plan = cohort.plan
    for name in dict.fromkeys([*plan.predictors, *plan.scores, *plan.subgroups]):
        values, spec = cohort.columns[name], plan.column(name)
        if spec.kind == "number":
            yield name, "", values.array
        else:
            found = divide(values, spec)
            yield from ((name, level, found[level].astype(float)) for level in list(found)[len(found) == 2 :])


def _everyone(analysis: Analysis) -> Sample:
    cohort = analysis.cohort
    return Sample(cohort.outcome, np.zeros(len(cohort)), cohort.returning, rounded=analysis.rounded)


@remembered
def characteristics(analysis: Analysis) -> pd.DataFrame:
    """By outcome: a number's median and quartiles, a level's share; and the standardised difference."""
    cohort, patient, rows = analysis.cohort, analysis.cohort.returning, []
    for name, level, x in _features(cohort):
        row: dict[str, Any] = {"column": name, "level": level}
        for side, part in [("events", x[cohort.outcome]), ("others", x[~cohort.outcome])]:
            known = part[~np.isnan(part)]
            row[f"{side}_n"] = len(known)
            if level:
                row |= {f"{side}_count": known.sum(), f"{side}_share": known.mean() if len(known) else np.nan}
            else:
                quartiles = np.quantile(known, [0.5, 0.25, 0.75]) if len(known) else [np.nan] * 3
                row |= dict(zip([f"{side}_median", f"{side}_q1", f"{side}_q3"], quartiles, strict=True))
        rows.append(row | columns(difference=standardised_difference(x, cohort.outcome, patient)))
    return pd.DataFrame(rows)


@remembered
def event_rates(analysis: Analysis) -> pd.DataFrame:
    everyone, rows = _everyone(analysis), []
    for name, group, mask in [("", "Everyone", np.ones(len(everyone), bool)), *groups(analysis.cohort)]:
        part = everyone.take(mask)
        rows.append(
            {"column": name, "group": group, "n": part.size, "events": part.events}
            | columns(rate=event_rate(part))
        )
    return pd.DataFrame(rows)


@remembered
def distribution(analysis: Analysis, name: str) -> pd.DataFrame:
    """The share of each outcome in equal steps of a number. The end steps take in the outer 0.5%."""
    values = analysis.cohort.columns[name]
    forth, back = (
        (np.log1p, np.expm1) if analysis.plan.column(name).transform == "log" else (np.positive,) * 2
    )
    low, high = forth(np.nan_to_num(values.quantiles([0.005, 0.995])))
    step = (high - low) / 24 or 1.0
    if forth is np.positive and (np.nan_to_num(values.distinct) % 1 == 0).all():
        # Whole numbers fill equal steps only if the step is whole.
        low, step = np.floor(low) - 0.5, np.ceil(step)
    edges = low + step * np.arange(int((high - low) / step) + 2)
    position = np.searchsorted(edges[1:-1], forth(values.distinct), "right")
    table = {"value": back(edges[:-1] + step / 2)}
    for side, rows in [("events", analysis.cohort.outcome), ("others", ~analysis.cohort.outcome)]:
        counts = values.take(rows).counts * ~np.isnan(values.distinct)
        table[side] = np.bincount(position, counts, len(edges) - 1) / max(counts.sum(), 1)
    return pd.DataFrame(table)


@remembered
def gaps(analysis: Analysis) -> pd.DataFrame:
    """For each predictor with gaps: the event rate with and without it, and what else differs most."""
    cohort, everyone, rows = analysis.cohort, _everyone(analysis), []
    some = cohort.take(slice(None, None, len(cohort) // 100_000 + 1))
    for name in cohort.plan.predictors:
        missing = cohort.columns[name].missing
        if not missing.any() or missing.all():
            continue
        absent = some.columns[name].missing
        others = {
            (c, level): standardised_difference(x, absent, some.returning)
            for c, level, x in _features(some)
            if c != name
        }
        largest = max(others, key=lambda key: np.nan_to_num(abs(others[key].estimate)), default=("", ""))
        rows.append(
            {"column": name, "missing": int(missing.sum()), "differs_most": largest[0], "level": largest[1]}
            | columns(
                rate_missing=event_rate(everyone.take(missing)),
                rate_recorded=event_rate(everyone.take(~missing)),
                difference=others.get(largest, unknown("no other predictor")),
            )
        )
    return pd.DataFrame(rows)
