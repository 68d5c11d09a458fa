"""Admissions against missed events, whatever the ratio; and a points score, value by value."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd

from riskcore.core.counts import ADMITTED, ALL, EVENT, MISSED, Counts, count_at
from riskcore.core.decision import admissions_against_misses, admitting_at_most
from riskcore.extract.cohort import as_numbers
from riskcore.study.analysis import Analysis
from riskcore.study.breakdown import Breakdown, break_down
from riskcore.study.memo import remembered
from riskcore.study.roles import Label, Role
from riskcore.study.strategies import strategies, strategy_of
from riskcore.study.sweep import known_to_all

MOST_VALUES_LISTED = 40


class AtTodaysRate(NamedTuple):
    """Each score admitting no more than today does, fewest missed first, beside today as its other strategy.

    The first `beats_today`, or is `behind_today`, if their missed events differ beyond chance.
    """

    counts: dict[Label, Counts]
    beats_today: bool
    behind_today: bool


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
    known = known_to_all(listed)
    samples = {each.label: each.sample if known.all() else each.sample.take(known) for each in listed}
    shares, limited = {}, {}
    today = next((sample for label, sample in samples.items() if label.role is Role.TODAY), None)
    if not known.any():
        return TradeOff(0, {}, None)
    for label, sample in samples.items():
        if label.is_fixed:
            counts = count_at(sample, 1)
            shares[label] = (
                pd.DataFrame({"admitted": counts.count(ADMITTED), "missed": counts.count(MISSED)})
                / counts.count(ALL)[0]
            )
            continue
        shares[label] = admissions_against_misses(sample)
        if today:
            limited[label] = count_at(admitting_at_most(sample, int(today.risk.sum())), 1, today.risk)
    if not limited:
        return TradeOff(int(known.sum()), shares, None)
    ranked = dict(sorted(limited.items(), key=lambda each: each[1].count(MISSED)[0]))
    more_caught = next(iter(ranked.values())).change(EVENT).at(0)
    return TradeOff(
        int(known.sum()), shares, AtTodaysRate(ranked, more_caught.lower > 0, more_caught.upper < 0)
    )


@remembered
def by_points(analysis: Analysis, score: str) -> Breakdown | None:
    """A line for each `value` of a score, from the highest risk down. None if it has too many."""
    sample, points = strategy_of(analysis, score).sample, as_numbers(analysis.judged[score])
    values = np.unique(points[~np.isnan(points)])
    if len(values) > MOST_VALUES_LISTED:
        return None
    values = values[::-1] if analysis.models[score].terms[0].coefficient > 0 else values
    return break_down({"value": values}, (sample.take(points == value) for value in values))
