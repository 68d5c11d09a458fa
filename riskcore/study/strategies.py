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

    ranked_as: the strategy whose odds it multiplies, and whose AUC and slope it therefore has.
    """

    label: Label
    sample: Sample
    ranked_as: "Strategy | None" = None
    memo: Memo = field(default_factory=Memo, init=False)

    def __deepcopy__(self, _seen: object) -> Self:
        return self  # it is a source of results, as the Analysis is, and never leaves the package


def with_rules(analysis: Analysis, model: Model) -> Sample:
    """A model's risks for the judged rows, and whom the plan's rules admit anyway."""
    rows, plan, risk = analysis.judged, analysis.plan, analysis.risks(model)
    admitted_by_rule = (
        np.any([meets(rows, rule, plan) for rule in plan.rules], axis=0) if plan.rules else None
    )
    if model.name in plan.rival_scores and model.columns == [model.name]:
        risk = np.where(rows[model.name].isna(), np.nan, risk)
    decided = as_numbers(rows[model.name]) if model.is_rule else None
    return replace(sample_of(rows, plan, risk), admitted_by_rule=admitted_by_rule, decided=decided)


def _label(analysis: Analysis, score: str | None) -> Label:
    plan, model, name = analysis.plan, analysis.models[score], score or FITTED
    if score == FITTED and None in analysis.models:
        name = f"{score} (the file's column)"
    rule, title = plan.rule_named(score), plan.label(name)
    return Label(
        Role.A if score == plan.primary_score else Role.RIVAL,
        name,
        f"{title}, recalibrated" if model.recalibrated else title,
        number=list(analysis.models).index(score),
        is_fitted=score is None,
        is_fixed=model.is_rule,
        without_a_value=int(analysis.judged[rule.column].isna().sum()) if rule else 0,
    )


@remembered
def strategy_of(analysis: Analysis, score: str | None) -> Strategy:
    """A score or a fixed rule by its name, or with None the fitted model."""
    return Strategy(_label(analysis, score), with_rules(analysis, analysis.models[score]))


def model_a(analysis: Analysis) -> Strategy:
    return strategy_of(analysis, analysis.plan.primary_score)


@remembered
def model_b(analysis: Analysis, shift: float) -> Strategy:
    """A simulation: model A with `shift` added to every log-odds."""
    a, label = model_a(analysis), Label(Role.B, "Model B", "Model B", odds_multiplier=math.exp(shift))
    return Strategy(label, a.sample.recalibrated(shift), ranked_as=a)


def b_if_any(analysis: Analysis, shift: float | None) -> Strategy | None:
    """A fixed rule has no risks to inflate."""
    return model_b(analysis, shift) if shift and not analysis.model.is_rule else None


def score_alone(strategy: Strategy) -> Strategy:
    """Without the rules that admit whatever the risk."""
    if strategy.sample.admitted_by_rule is None:
        return strategy
    return Strategy(strategy.label, replace(strategy.sample, admitted_by_rule=None))


def _rivals(analysis: Analysis) -> list[Strategy]:
    """Those that have a value on some row: at one site, a score may have none."""
    listed = [
        strategy_of(analysis, score) for score in analysis.models if score != analysis.plan.primary_score
    ]
    return [each for each in listed if not np.isnan(each.sample.risk).all()]


def models(analysis: Analysis) -> list[Strategy]:
    """Model A, then the other models that give every row a risk."""
    whole = [
        each for each in _rivals(analysis) if not (each.label.is_fixed or np.isnan(each.sample.risk).any())
    ]
    return [model_a(analysis), *whole]


def _fixed(analysis: Analysis, role: Role, name: str, admitted: Array) -> Strategy:
    return Strategy(
        Label(role, name, name[0].upper() + name[1:], is_fixed=True),
        sample_of(analysis.judged, analysis.plan, admitted),
    )


@remembered
def today(analysis: Analysis) -> Strategy | None:
    """What was actually done, if the extract says."""
    if analysis.plan.practice is None:
        return None
    admitted = np.ceil(as_numbers(analysis.judged[analysis.plan.practice]))  # the observed were not sent home
    return None if np.isnan(admitted).all() else _fixed(analysis, Role.TODAY, "Today", admitted)


@remembered
def _defaults(analysis: Analysis) -> list[Strategy]:
    act, rows = analysis.plan.wording.act, len(analysis.judged)
    return [
        _fixed(analysis, Role.ADMIT_ALL, f"{act} all", np.broadcast_to(1.0, rows)),
        _fixed(analysis, Role.ADMIT_NONE, f"{act} none", np.broadcast_to(0.0, rows)),
    ]


def strategies(analysis: Analysis, b: Strategy | None = None) -> list[Strategy]:
    """The one list: A, B if given, the rival scores and rules, today's practice, admit all and admit none."""
    return [
        each
        for each in [model_a(analysis), b, *_rivals(analysis), today(analysis), *_defaults(analysis)]
        if each
    ]
