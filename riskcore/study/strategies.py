"""Every way of deciding is a Strategy: a name, and a risk for each row that is judged."""

import math
from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np

from riskcore.core.estimate import Array
from riskcore.core.sample import Sample
from riskcore.extract.cohort import as_numbers, meets
from riskcore.spec.model import Model
from riskcore.study.analysis import Analysis
from riskcore.study.memo import Memo, remembered
from riskcore.study.predict import sample_of
from riskcore.study.roles import FITTED, Label, Role


@dataclass(frozen=True, eq=False, repr=False)
class Strategy:
    """A strategy that is no model has risks of 1 and 0, and NaN where its decision is not known.

    ranked_as: a strategy that puts the rows in the same order, and so has the same AUC.
    """

    label: Label
    sample: Sample
    ranked_as: "Strategy | None" = None
    memo: Memo = field(default_factory=Memo, init=False)

    def __deepcopy__(self, _seen: object) -> Self:
        return self  # it is a source of results, as the Analysis is, and never leaves the package


def with_rules(analysis: Analysis, model: Model) -> Sample:
    """A model's risks for the judged rows, and whom the plan's rules admit anyway."""
    rows, plan = analysis.judged, analysis.plan
    admitted_by_rule = (
        np.any([meets(rows, rule, plan) for rule in plan.rules], axis=0) if plan.rules else None
    )
    return replace(sample_of(rows, plan, analysis.risks(model)), admitted_by_rule=admitted_by_rule)


def model_name(analysis: Analysis, score: str | None) -> str:
    if score == FITTED and None in analysis.models:
        return f"{score} (the file's column)"
    return score or FITTED


@remembered
def _model(analysis: Analysis, score: str | None) -> Strategy:
    role = Role.A if score == analysis.plan.primary_score else Role.SCORE
    model = analysis.models[score]
    label = Label(role, model_name(analysis, score), recalibrated=model.recalibrated)
    return Strategy(label, with_rules(analysis, model))


def model_a(analysis: Analysis) -> Strategy:
    return _model(analysis, analysis.plan.primary_score)


@remembered
def model_b(analysis: Analysis, shift: float) -> Strategy:
    """A simulation: model A with `shift` added to every log-odds."""
    a = model_a(analysis)
    return Strategy(Label(Role.B, "Model B", math.exp(shift)), a.sample.recalibrated(shift), ranked_as=a)


def score_alone(strategy: Strategy) -> Strategy:
    """Without the rules that admit whatever the risk."""
    if strategy.sample.admitted_by_rule is None:
        return strategy
    return Strategy(strategy.label, replace(strategy.sample, admitted_by_rule=None))


def models(analysis: Analysis) -> list[Strategy]:
    """Model A, then the plan's other models."""
    others = [score for score in analysis.models if score != analysis.plan.primary_score]
    return [model_a(analysis), *(_model(analysis, score) for score in others)]


def _fixed(analysis: Analysis, role: Role, name: str, admitted: Array) -> Strategy:
    return Strategy(Label(role, name), sample_of(analysis.judged, analysis.plan, admitted))


@remembered
def today(analysis: Analysis) -> Strategy | None:
    """What was actually done, if the extract says."""
    if analysis.plan.practice is None:
        return None
    admitted = as_numbers(analysis.judged[analysis.plan.practice])
    return None if np.isnan(admitted).all() else _fixed(analysis, Role.TODAY, "Today", admitted)


@remembered
def _defaults(analysis: Analysis) -> list[Strategy]:
    act, rows = analysis.plan.wording.act, len(analysis.judged)
    return [
        _fixed(analysis, Role.ADMIT_ALL, f"{act} all", np.broadcast_to(1.0, rows)),
        _fixed(analysis, Role.ADMIT_NONE, f"{act} none", np.broadcast_to(0.0, rows)),
    ]


def strategies(analysis: Analysis, b: Strategy | None = None) -> list[Strategy]:
    """The one list: A, B if given, the other models, today's practice, admit all and admit none."""
    a, *others = models(analysis)
    return [each for each in [a, b, *others, today(analysis), *_defaults(analysis)] if each]
