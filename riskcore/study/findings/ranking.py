"""How well does the score rank, and what does it catch at the chosen threshold and at the customary one?"""

from dataclasses import dataclass

from riskcore.core.counts import Counts
from riskcore.core.estimate import Estimate
from riskcore.study.performance import auc
from riskcore.study.strategies import Strategy, score_alone
from riskcore.study.sweep import counts_of

CUSTOMARY_RATIO = 1.0  # a threshold of 50%


@dataclass(frozen=True)
class Ranking:
    auc: Estimate
    looks_reversed: bool


@dataclass(frozen=True)
class Accuracy:
    """`chosen` and `customary` are of the score alone, as its curves are. `with_rules` is None if none."""

    ranking: Ranking
    chosen: Counts
    customary: Counts
    with_rules: Counts | None
    is_of_a_rule: bool


def ranking(strategy: Strategy) -> Ranking:
    area = auc(strategy)
    return Ranking(area, bool(area.estimate < 0.5) and not strategy.label.is_fitted)


def accuracy_finding(strategy: Strategy, ratio: float) -> Accuracy:
    alone = score_alone(strategy)
    with_rules = None if alone is strategy else counts_of(strategy, ratio)
    return Accuracy(
        ranking(strategy),
        counts_of(alone, ratio),
        counts_of(alone, CUSTOMARY_RATIO),
        with_rules,
        strategy.label.is_fixed,
    )
