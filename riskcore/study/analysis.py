"""`analyse`: the one entry that the pages, the command line and the papers all use."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd

from riskcore.core.estimate import Array
from riskcore.extract.cells import Extract
from riskcore.extract.clean import clean
from riskcore.extract.cohort import Ledger, is_level, levels
from riskcore.extract.read import Readable, read_extract
from riskcore.extract.traces import Trace
from riskcore.spec.chest_pain import CHEST_PAIN
from riskcore.spec.model import Model
from riskcore.spec.plan import Plan
from riskcore.spec.problems import InputError
from riskcore.study.fit import fit, fit_rule, fit_with_folds, recalibrate
from riskcore.study.memo import Memo
from riskcore.study.predict import predict, predict_unseen
from riskcore.study.screen import screen_outcome, screen_predictors, screen_reversal
from riskcore.study.split import fits_on, fold_of_each_row, held_out, settled

Progress = Callable[[float, str], object]


def quiet(_done: float, _doing: str) -> None:
    """Report no progress."""


@dataclass(frozen=True, eq=False, repr=False)
class Analysis:
    """A cohort, the models, and the rows on which they are judged.

    held_out: the rows that are judged, which is every row unless some are kept for fitting alone.
    models: by the name of its score column, or under None for the model fitted on the predictors.
    traces: the course of each score and fixed rule through each stay, if scores repeat.
    frozen: model A was learned from another file.
    whole: the analysis of all sites, if this is the view of one `site`.
    """

    extract: Extract
    plan: Plan
    cohort: pd.DataFrame
    ledger: Ledger
    held_out: Array
    models: dict[str | None, Model]
    traces: dict[str, Trace] = field(default_factory=dict)
    frozen: bool = False
    site: str | None = None
    whole: "Analysis | None" = None
    memo: Memo = field(default_factory=Memo, init=False)

    def __deepcopy__(self, _seen: object) -> Self:
        return self  # it is a source of results, and is never changed

    @property
    def model(self) -> Model:
        """Model A."""
        return self.models[self.plan.primary_score]

    @property
    def training(self) -> pd.DataFrame:
        if self.whole:
            return self.whole.training
        return self.cohort[fits_on(self.cohort, self.plan, self.held_out)]

    @cached_property
    def judged(self) -> pd.DataFrame:
        return self.cohort if self.held_out.all() else self.cohort[self.held_out]

    def risks(self, model: Model) -> Array:
        """For the judged rows. Where every row is judged, none gets its risk from a fit that saw it."""
        if self.whole and self.site and self.plan.site:
            return self.whole.risks(model)[is_level(self.whole.judged[self.plan.site], self.site)]
        if model.folds and self.plan.split.method == "every-row":
            return predict_unseen(model, self.cohort, fold_of_each_row(self.cohort, self.plan))
        return predict(model, self.judged)


def fit_by_split(
    training: pd.DataFrame, plan: Plan, predictors: Sequence[str], like: Model | None = None
) -> Model:
    if plan.split.method == "every-row":
        return fit_with_folds(training, plan, predictors, fold_of_each_row(training, plan), like)
    return fit(training, plan, predictors, like=like)


def _learns(plan: Plan) -> bool:
    scores = [plan.column(name) for name in plan.scores]
    return bool(plan.predictors) or any(s.scale == "points" or s.recalibrate != "none" for s in scores)


def _learn(score: str | None, training: pd.DataFrame, plan: Plan) -> Model:
    if score is None:
        return fit_by_split(training, plan, plan.predictors)
    spec, training = plan.column(score), training[[plan.outcome, score]].dropna()
    if levels(training[score]):
        raise InputError(f"“{score}” is a category. Compare with a rule that names its values.")
    if np.isin(training[score], [0, 1]).all():
        return fit_rule(training, plan, score)
    if spec.scale == "points" or not plan.is_score(score):
        model = fit(training, plan, [score], score)
        screen_reversal(model, training, plan)
        return model
    if spec.recalibrate == "none":
        return Model.supplied(score)
    return recalibrate(Model.supplied(score), training, plan, slope=spec.recalibrate != "level")


def analyse(
    extract: Readable,
    plan: Plan = CHEST_PAIN,
    *,
    model: Model | None = None,
    frozen: bool = True,
    as_signed: bool = False,
    known: Mapping[str | None, Model] | None = None,
    progress: Progress = quiet,
) -> Analysis:
    """Read a DataFrame or a file by a plan, then clean, split and fit.

    A given `model` is model A as it stands. It is `frozen` if it comes from another file, and then no other
    model is learned. `as_signed` restores a format 1 record from its own file. `known` models were learned
    from these same rows, and are not learned again. Raises an InputError with every problem and open
    question.
    """
    if not isinstance(extract, Extract):
        progress(0.05, "Reading the file")
        extract = read_extract(extract)
    try:
        progress(0.45, "Checking every row")
        cohort, plan, ledger, traces = clean(extract, plan, model, as_signed=as_signed)
        if not as_signed:
            screen_outcome(cohort, plan)
        plan = plan.but(split=settled(plan.split, len(cohort)))
        models = {} if model is None else {plan.primary_score: model}
        if models and frozen:
            return Analysis(
                extract, plan, cohort, ledger, held_out(cohort, plan), models, traces, frozen=True
            )
        if not (models or known):
            screen_predictors(cohort, plan)
        held = held_out(cohort, plan) if _learns(plan) or plan.split.held_out else np.ones(len(cohort), bool)
        progress(0.7, "Fitting on the training rows")
        training = cohort[fits_on(cohort, plan, held)]
        training = training if len(training) else cohort  # where only a rival has something to learn
        wanted, models = [None, *plan.rivals] if plan.predictors else plan.rivals, {**(known or {}), **models}
        models = {score: models.get(score) or _learn(score, training, plan) for score in wanted}
        return Analysis(extract, plan, cohort, ledger, held, models, traces)
    except MemoryError:
        raise InputError(
            "The analysis does not fit in this machine's memory. Use fewer rows or predictors."
        ) from None
