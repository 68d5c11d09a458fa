"""Ways to update model A, each learned on some rows and judged on the others."""

from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Self

from riskcore.spec.model import Model
from riskcore.spec.plan import Split
from riskcore.spec.problems import InputError
from riskcore.study.analysis import Analysis
from riskcore.study.breakdown import Breakdown
from riskcore.study.fit import fit, recalibrate
from riskcore.study.memo import remembered
from riskcore.study.performance import compare
from riskcore.study.roles import Label, Role
from riskcore.study.split import held_out
from riskcore.study.strategies import Strategy, with_rules

UNCHANGED, LEVEL, LEVEL_AND_SLOPE, REFIT = "none", "level", "level and slope", "refit"


@dataclass(frozen=True)
class Remedies:
    """The models by remedy, or none if nothing can be learned; and the analysis with the split they share."""

    split: Analysis
    models: dict[str, Model]

    def __deepcopy__(self, _seen: object) -> Self:
        return replace(self, models=dict(self.models))  # the rows stay where they are

    def adopted(self, remedy: str) -> Analysis:
        return replace(self.split, models={self.split.plan.primary_score: self.models[remedy]})


@remembered
def remedies(analysis: Analysis) -> Remedies:
    plan = analysis.plan
    if analysis.model.is_rule:
        return Remedies(analysis, {})
    if plan.split.method in ("none", "every-row"):
        plan = plan.but(split=Split(share=plan.split.share, seed=plan.split.seed))
    try:
        split = replace(analysis, plan=plan, held_out=held_out(analysis.cohort, plan))
    except InputError:
        return Remedies(replace(analysis), {})
    standing = analysis.model.but(folds=()) if analysis.frozen else analysis.model.but(shift=0, slope=1)
    training, updates = split.training, {}
    for remedy in (LEVEL, LEVEL_AND_SLOPE):
        with suppress(InputError):
            updates[remedy] = recalibrate(standing, training, plan, slope=remedy == LEVEL_AND_SLOPE)
    if analysis.frozen and standing.training:
        predictors = [plan.primary_score] if plan.primary_score else plan.predictors
        with suppress(InputError):
            updates[REFIT] = fit(training, plan, predictors, standing.name)
    return Remedies(split, {UNCHANGED: standing} | updates if updates else {})


@remembered
def _as_strategies(analysis: Analysis) -> list[Strategy]:
    found = remedies(analysis)
    return [
        Strategy(Label(Role.RIVAL, remedy, remedy), with_rules(found.split, model))
        for remedy, model in found.models.items()
    ]


def compare_remedies(analysis: Analysis, ratio: float) -> Breakdown:
    """Model A as it stands, and each update paired with it."""
    return compare(_as_strategies(analysis), ratio)
