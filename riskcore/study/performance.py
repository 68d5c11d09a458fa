"""The overall measures of a strategy, and comparisons between strategies on the same rows."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from riskcore.core import calibration, discrimination
from riskcore.core.counts import ADMITTED, EVENT, OTHER, count_at
from riskcore.core.decision import chance_of_being_best, count_columns
from riskcore.core.estimate import Estimate, columns
from riskcore.core.logistic import Fit
from riskcore.study.breakdown import Breakdown, Measures, break_down
from riskcore.study.memo import remembered
from riskcore.study.strategies import Strategy


@remembered
def auc(strategy: Strategy) -> Estimate:
    return auc(strategy.ranked_as) if strategy.ranked_as else discrimination.auc(strategy.sample)


@remembered
def average_precision(strategy: Strategy) -> Estimate:
    if strategy.ranked_as:
        return average_precision(strategy.ranked_as)
    return discrimination.average_precision(strategy.sample)


@remembered
def ranking_curves(strategy: Strategy) -> pd.DataFrame:
    if strategy.ranked_as:
        return ranking_curves(strategy.ranked_as)
    return discrimination.ranking_curves(strategy.sample)


def _shift(strategy: Strategy) -> float:
    return float(np.log(strategy.label.odds_multiplier))


@remembered
def calibration_line(strategy: Strategy) -> Fit | None:
    if strategy.ranked_as:
        return calibration.after_a_shift(calibration_line(strategy.ranked_as), _shift(strategy))
    return calibration.fit_line(strategy.sample)


@remembered
def _level(strategy: Strategy) -> Fit | None:
    if strategy.ranked_as:
        return calibration.after_a_shift(_level(strategy.ranked_as), _shift(strategy))
    return calibration.fit_level(strategy.sample)


@remembered
def headline(strategy: Strategy) -> Measures:
    """The AUC, level, slope and scoring rules."""
    level_and_slope = calibration.level_and_slope(
        strategy.sample, _level(strategy), calibration_line(strategy)
    )
    return {"auc": auc(strategy)} | level_and_slope | calibration.scoring_rules(strategy.sample)


@remembered
def measures(strategy: Strategy) -> Measures:
    """The headline measures, and the slower ones: eavg, e90, emax and average_precision."""
    errors = calibration.calibration_errors(strategy.sample)
    return headline(strategy) | errors | {"average_precision": average_precision(strategy)}


@remembered
def chances(strategy: Strategy, ratio: float) -> dict[str, float]:
    return chance_of_being_best(strategy.sample, ratio)


@remembered
def _auc_against(strategy: Strategy, reference: Strategy) -> tuple[Estimate, float]:
    return discrimination.auc_difference(strategy.sample, reference.sample.risk)


def compare(listed: Sequence[Strategy], ratio: float) -> Breakdown:
    """Models on the same rows, each paired with the first."""
    paired = [_auc_against(each, listed[0]) for each in listed]
    found = break_down(
        {
            "model": [each.label.name for each in listed],
            "label": [each.label for each in listed],
            "auc_p_value": [p_value for _, p_value in paired],
        },
        (each.sample for each in listed),
        lambda sample: count_at(sample, ratio, listed[0].sample.effective_risk),
    )
    gains = [{"auc_difference": gain} for gain, _ in paired]
    return replace(found, measures=[headline(each) | gain for each, gain in zip(listed, gains, strict=True)])


def comparison_table(found: Breakdown) -> pd.DataFrame:
    """One row for each model: its counts, AUC, calibration and net benefit, and how they differ."""
    counts, gain = found.counts, found.measure("auc_difference")
    fits = ("calibration_in_the_large", "calibration_slope", "calibration_intercept")
    return found.lines[["model"]].assign(
        **count_columns(counts, "admitted", "caught", "missed"),
        **columns(
            auc=found.measure("auc"),
            auc_difference=gain,
            oe_ratio=found.oe_ratio,
            **{name: found.measure(name) for name in fits},
            events_among_sent_home=counts.rate(EVENT, ~ADMITTED),
            net_benefit=counts.net_benefit(),
            net_benefit_difference=counts.net_benefit(over=OTHER),
        ),
        auc_p_value=found.lines["auc_p_value"].mask(np.isnan(gain.estimate)),
        **count_columns(counts, "n", "events"),
    )
