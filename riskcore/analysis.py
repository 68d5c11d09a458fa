"""`analyse`: the one entry that the pages, the command line and the reports all use."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cached_property, wraps
from pathlib import Path
from typing import Any, Concatenate, ParamSpec, TypeVar

import numpy as np

from riskcore.estimate import Array
from riskcore.evidence.screen import screen_predictors, screen_reversal
from riskcore.extract.cells import Extract
from riskcore.extract.clean import clean
from riskcore.extract.cohort import Cohort
from riskcore.extract.read import read_extract
from riskcore.model.fit import fit
from riskcore.model.model import Model
from riskcore.model.recalibrate import recalibrate
from riskcore.model.split import held_out
from riskcore.sample import Sample
from riskcore.spec.chest_pain import CHEST_PAIN
from riskcore.spec.plan import FITTED, Plan
from riskcore.spec.problems import InputError

Progress = Callable[[float, str], object]
Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")
RESULTS_KEPT = 200


def quiet(_done: float, _doing: str) -> None:
    """Report no progress."""


@dataclass(frozen=True, eq=False, repr=False)
class Analysis:
    """Models, and the rows on which they are judged. `frozen` says that model A was learned elsewhere."""

    extract: Extract
    cohort: Cohort
    held_out: Array
    models: dict[str, Model]
    frozen: bool = False
    rounded: bool = False
    results: dict[Any, Any] = field(default_factory=dict, init=False)

    @property
    def plan(self) -> Plan:
        return self.cohort.plan

    @property
    def model(self) -> Model:
        return self.models[self.plan.lead]

    @property
    def training(self) -> Cohort:
        return self.cohort.take(~self.held_out)

    @cached_property
    def evaluation(self) -> Cohort:
        return self.cohort.take(self.held_out)

    @cached_property
    def sample(self) -> Sample:
        """Model A, with the Plan's rules, on the rows that it did not learn from."""
        rows = self.evaluation
        rules = [rows.columns[rule.column].meets(rule) for rule in self.plan.rules]
        always = np.any(rules, axis=0) if rules else None
        return Sample(rows.outcome, self.model.predict(rows), rows.returning, always, self.rounded)

    def sample_of(self, model: Model) -> Sample:
        return self.sample.scored(model.predict(self.evaluation))

    def shifted(self, shift: float) -> Sample:
        """Model B, or model A for a shift of 0."""
        return self.sample.shifted(shift) if shift else self.sample

    @cached_property
    def circulated(self) -> "Analysis":
        """The same analysis with small counts hidden and the others rounded, before anything is derived."""
        return replace(self, rounded=True)

    @cached_property
    def _unrounded(self) -> "Analysis":
        return replace(self, rounded=False)

    @property
    def exact(self) -> "Analysis":
        return self._unrounded if self.rounded else self

    @cached_property
    def per_week(self) -> float | None:
        """Rows a week, from the dates."""
        if self.plan.date is None:
            return None
        days = self.cohort.columns[self.plan.date]
        first, last = days.quantiles([0, 1])
        return float(7 * len(self.cohort) / (last - first + 1)) if last - first >= 6 else None


def remembered(
    compute: Callable[Concatenate[Analysis, Arguments], Result],
) -> Callable[Concatenate[Analysis, Arguments], Result]:
    """Keep results on the Analysis itself, so that every page gets one number and they go when it goes."""

    @wraps(compute)
    def recall(analysis: Analysis, /, *args: Arguments.args, **kwargs: Arguments.kwargs) -> Result:
        key, results = (compute, args, *kwargs.items()), analysis.results
        try:
            result = results.pop(key)
        except KeyError:
            result = compute(analysis, *args, **kwargs)
        results[key] = result
        for oldest in list(results)[:-RESULTS_KEPT]:
            results.pop(oldest, None)
        return result

    return recall


def _learns(plan: Plan) -> bool:
    scores = [plan.column(name) for name in plan.scores]
    return bool(plan.predictors) or any(s.scale == "points" or s.recalibrate != "none" for s in scores)


def _score_model(name: str, training: Cohort) -> Model:
    spec = training.plan.column(name)
    if spec.scale == "points":
        model = fit(training, [name], name)
        screen_reversal(model, training)
        return model
    if spec.recalibrate == "none":
        return Model.supplied(name)
    return recalibrate(Model.supplied(name), training, slope=spec.recalibrate != "level")


def analyse(
    extract: Extract | str | Path | bytes,
    plan: Plan = CHEST_PAIN,
    *,
    model: Model | None = None,
    progress: Progress = quiet,
) -> Analysis:
    """Clean, split, fit and evaluate. Given a frozen `model`, learn nothing and evaluate that."""
    if not isinstance(extract, Extract):
        progress(0.05, "Reading the file")
        extract = read_extract(extract)
    try:
        progress(0.45, "Checking every row")
        cohort = clean(extract, plan)
        plan = cohort.plan
        if model is not None:
            return Analysis(extract, cohort, held_out(cohort), {plan.lead: model}, frozen=True)
        screen_predictors(cohort)
        held = held_out(cohort) if _learns(plan) or plan.split.held_out else np.ones(len(cohort), bool)
        progress(0.7, "Fitting on the training rows")
        training = cohort.take(~held)
        models = {FITTED: fit(training, plan.predictors)} if plan.predictors else {}
        return Analysis(
            extract, cohort, held, models | {name: _score_model(name, training) for name in plan.scores}
        )
    except MemoryError:
        raise InputError(
            "The analysis does not fit in this machine's memory. Use fewer rows or predictors."
        ) from None
