"""Was there enough to learn the model from, and to judge it on? Was the split lucky?"""

from dataclasses import dataclass
from enum import StrEnum
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.special import logit

from riskcore.core import discrimination, sample_size
from riskcore.core.estimate import Estimate
from riskcore.extract.cohort import as_numbers
from riskcore.spec.model import Model
from riskcore.study.analysis import Analysis
from riskcore.study.memo import remembered
from riskcore.study.performance import auc, headline
from riskcore.study.predict import sample_of
from riskcore.study.strategies import Strategy, model_a

FIT_GOALS = ["Overfitting under 10%", "Optimism in R² under 0.05", "Overall risk to within 5 points"]
LEVEL_GOAL, SLOPE_GOAL = "Observed/expected interval 0.2 wide", "Slope interval 0.2 wide"


class Goal(NamedTuple):
    """Rows needed, to `fit` or to `validate`, against rows available. `enough` is None if unknown."""

    purpose: str
    goal: str
    needed: float
    available: float
    enough: bool | None
    width_achieved: float = np.nan


class Fitting(NamedTuple):
    terms: int
    events: float
    iterations: int
    penalised: bool
    log_loss: float
    left_out: tuple[str, ...]


@dataclass(frozen=True)
class ModelFinding:
    """`fitting` is None for a supplied risk. `points_auc` is of a points score as it is, on every row."""

    auc: Estimate
    log_loss: Estimate
    points_auc: Estimate | None
    fitting: Fitting | None
    goals: list[Goal]

    @property
    def enough_to_fit(self) -> bool:
        return all(goal.enough for goal in self.goals if goal.purpose == "fit")


def _goal(purpose: str, name: str, needed: float, available: int, width: float = np.nan) -> Goal:
    return Goal(purpose, name, needed, available, None if np.isnan(needed) else available >= needed, width)


def _goals_to_fit(model: Model) -> list[Goal]:
    if (training := model.training) is None:
        return []
    terms = len(model.terms)
    r_squared = sample_size.adjusted_r_squared(training.log_likelihood, training.rows, training.events, terms)
    needed = sample_size.rows_to_fit(r_squared, terms, training.events / training.rows)
    return [_goal("fit", name, rows, training.rows) for name, rows in zip(FIT_GOALS, needed, strict=True)]


def _goals_to_validate(strategy: Strategy) -> list[Goal]:
    sample, measures = strategy.sample, headline(strategy)
    goals = [
        (LEVEL_GOAL, sample_size.rows_for_level(sample.events / len(sample)), measures["oe_ratio"]),
        (SLOPE_GOAL, sample_size.rows_for_slope(logit(sample.risk)), measures["calibration_slope"]),
    ]
    return [
        _goal("validate", name, needed, len(sample), found.upper - found.lower)
        for name, needed, found in goals
    ]


def sample_size_table(goals: list[Goal]) -> pd.DataFrame:
    """Columns: purpose (fit or validate), goal, needed and available."""
    return pd.DataFrame(goals)[["purpose", "goal", "needed", "available"]]


@remembered
def model_finding(analysis: Analysis) -> ModelFinding:
    a, model, plan = model_a(analysis), analysis.model, analysis.plan
    fitting = points_auc = None
    if training := model.training:
        fitting = Fitting(
            terms=len(model.terms),
            events=training.events,
            iterations=training.iterations,
            penalised=training.penalty == "Firth",
            log_loss=-training.log_likelihood / training.rows,
            left_out=training.left_out,
        )
        if plan.primary_score:  # ranking needs nothing learned
            points = as_numbers(analysis.cohort[plan.primary_score])
            points_auc = discrimination.auc(sample_of(analysis.cohort, plan, points))
    goals = _goals_to_fit(model) + _goals_to_validate(a)
    return ModelFinding(auc(a), headline(a)["log_loss"], points_auc, fitting, goals)


class Luck(StrEnum):
    NEITHER = "neither lucky nor unlucky"
    LUCKY = "lucky"
    UNLUCKY = "unlucky"


@dataclass(frozen=True)
class SplitFinding:
    """`folds_auc` is the mean of the folds, with the range that holds 95% of them."""

    verdict: Luck
    auc: Estimate
    folds: int
    folds_auc: Estimate


def split_finding(strategy: Strategy, folds: pd.DataFrame) -> SplitFinding:
    held, mean = auc(strategy), folds["auc"].mean()
    verdict = Luck.NEITHER
    if held.excludes(mean):
        verdict = Luck.LUCKY if held.estimate > mean else Luck.UNLUCKY
    return SplitFinding(verdict, held, len(folds), Estimate(mean, *folds["auc"].quantile([0.025, 0.975])))
