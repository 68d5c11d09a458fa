"""Was there enough to learn the model from, and to judge it on? Was the split lucky?"""

from dataclasses import dataclass
from enum import Enum, auto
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
from riskcore.study.split import is_random
from riskcore.study.strategies import Strategy, model_a

FIT_GOALS = ["Overfitting under 10%", "Optimism in R² under 0.05", "Overall risk to within 5 points"]
LEVEL_GOAL, SLOPE_GOAL = "Observed/expected interval 0.2 wide", "Slope interval 0.2 wide"


class Goal(NamedTuple):
    """Rows needed by Riley's formulas, to `fit` or to `validate`, against rows available.

    `enough` is None if unknown. To validate, it is whether the width achieved meets the goal.
    """

    purpose: str
    goal: str
    needed: float
    available: float
    enough: bool | None
    width_achieved: float = np.nan

    @property
    def rows_for_the_goal(self) -> float:
        """If more rows were like these: a width falls with the root of their number."""
        return float(np.ceil(self.available * (self.width_achieved / sample_size.GOAL_WIDTH) ** 2))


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


def _goals_to_fit(model: Model) -> list[Goal]:
    if (training := model.training) is None:
        return []
    terms = len(model.terms)
    r_squared = sample_size.adjusted_r_squared(training.log_likelihood, training.rows, training.events, terms)
    needed = sample_size.rows_to_fit(r_squared, terms, training.events / training.rows)
    return [
        Goal("fit", name, rows, training.rows, None if np.isnan(rows) else training.rows >= rows)
        for name, rows in zip(FIT_GOALS, needed, strict=True)
    ]


def _goals_to_validate(strategy: Strategy) -> list[Goal]:
    sample, measures = strategy.sample, headline(strategy)
    goals = [
        (LEVEL_GOAL, sample_size.rows_for_level(sample.events / len(sample)), measures["oe_ratio"]),
        (SLOPE_GOAL, sample_size.rows_for_slope(logit(sample.risk)), measures["calibration_slope"]),
    ]
    widths = [round(float(found.upper - found.lower), 3) for _, _, found in goals]  # as they are shown
    return [
        Goal(
            "validate",
            name,
            needed,
            len(sample),
            None if np.isnan(width) else width <= sample_size.GOAL_WIDTH,
            width,
        )
        for (name, needed, _), width in zip(goals, widths, strict=True)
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


class HeldOut(Enum):
    """The held-out AUC against that of cross-validation."""

    ALIKE = auto()
    HIGHER = auto()
    LOWER = auto()


@dataclass(frozen=True)
class SplitFinding:
    """`folds_auc` is the mean of the folds, with the range that holds 95% of them.

    Only a random split can be lucky. A site or period that differs is a finding about those rows.
    """

    verdict: HeldOut
    is_random: bool
    auc: Estimate
    folds: int
    folds_auc: Estimate


def split_finding(analysis: Analysis, folds: pd.DataFrame) -> SplitFinding:
    held, mean, verdict = auc(model_a(analysis)), folds["auc"].mean(), HeldOut.ALIKE
    if held.excludes(mean):
        verdict = HeldOut.HIGHER if held.estimate > mean else HeldOut.LOWER
    spread = Estimate(mean, *folds["auc"].quantile([0.025, 0.975]))
    return SplitFinding(verdict, is_random(analysis.plan), held, len(folds), spread)
