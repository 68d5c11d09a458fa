"""Admissions against missed events, whatever the ratio; and a points score, value by value."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd

from riskcore.core.counts import ADMITTED, EVENT, MISSED, Counts, count_at
from riskcore.core.decision import admissions_against_misses, admitting_at_most
from riskcore.extract.cohort import as_numbers
from riskcore.study.analysis import Analysis
from riskcore.study.breakdown import Breakdown, break_down
from riskcore.study.memo import remembered
from riskcore.study.roles import Label, Role
from riskcore.study.strategies import strategies, strategy_of
from riskcore.study.sweep import on_common_rows

MOST_VALUES_LISTED = 40


class AtTodaysRate(NamedTuple):
    """Each score or rule admitting no more than today does, fewest missed first, with today as its other.

    is_beyond_chance: the first and today differ so in missed events. has_gaps: these are not all the rows.
    """

    counts: dict[Label, Counts]
    is_beyond_chance: bool
    has_gaps: bool


@dataclass(frozen=True)
class TradeOff:
    """For each strategy, the shares of `rows` admitted and missed: a curve, or one point if it is fixed."""

    rows: int
    shares: dict[Label, pd.DataFrame]
    at_todays_rate: AtTodaysRate | None


@remembered
def trade_off(analysis: Analysis) -> TradeOff:
    listed = [
        each for each in strategies(analysis) if each.label.role not in (Role.ADMIT_ALL, Role.ADMIT_NONE)
    ]
    samples, shares, limited = on_common_rows(listed), {}, {}
    rows = len(samples[listed[0].label])
    today = next((samples[each] for each in samples if each.role is Role.TODAY), None)
    for label, sample in samples.items():
        if label.is_fixed:
            counts = count_at(sample, 1)
            shares[label] = (
                pd.DataFrame({"admitted": counts.count(ADMITTED), "missed": counts.count(MISSED)}) / rows
            )
        else:
            shares[label] = admissions_against_misses(sample)
        if (
            today
            and sample is not today
            and not (label.is_fixed and sample.effective_risk.sum() > today.risk.sum())
        ):
            limited[label] = count_at(admitting_at_most(sample, int(today.risk.sum())), 1, today.risk)
    if not limited:
        return TradeOff(rows, shares, None)
    ranked = dict(sorted(limited.items(), key=lambda each: each[1].count(MISSED)[0]))
    more_caught = next(iter(ranked.values())).change(EVENT).at(0)
    return TradeOff(rows, shares, AtTodaysRate(ranked, more_caught.excludes(0), rows < len(analysis.judged)))


@remembered
def by_points(analysis: Analysis, score: str) -> Breakdown | None:
    """A line for each `value` of a score, from the highest risk down. None if it has too many."""
    sample, points = strategy_of(analysis, score).sample, as_numbers(analysis.judged[score])
    values = np.unique(points[~np.isnan(points)])
    if len(values) > MOST_VALUES_LISTED:
        return None
    values = values[::-1] if analysis.models[score].terms[0].coefficient > 0 else values
    return break_down({"value": values}, (sample.take(points == value) for value in values))
