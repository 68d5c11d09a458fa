"""Learn a Model from training rows, or correct the level and slope of one."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from scipy.special import logit

from riskcore.core.calibration import fit_level, fit_line
from riskcore.core.estimate import Array
from riskcore.core.logistic import SPLINE_KNOTS, fit_firth, fit_logistic, independent_columns
from riskcore.core.sample import Sample
from riskcore.extract.cohort import as_numbers, cohort_index, levels, patient_ids
from riskcore.spec import limits
from riskcore.spec.model import Model, Term, Training
from riskcore.spec.plan import Column, Plan
from riskcore.spec.problems import InputError
from riskcore.spec.record import LARGEST_HIDDEN_COUNT
from riskcore.study.predict import predict, term_values
from riskcore.study.roles import FITTED

FEW_VALUES = 20
EVENTS_FOR_EACH_TERM = 10


def require_events(outcome: Array) -> None:
    events = int(outcome.sum())
    if min(events, len(outcome) - events) < limits.FEWEST_EVENTS:
        raise InputError(
            f"Too few events to fit: the training rows hold {events:,} with the event and "
            f"{len(outcome) - events:,} without, and each must be at least {limits.FEWEST_EVENTS}. "
            "Check the outcome, or export a longer period."
        )


def _level_shares(column: pd.Series, spec: Column) -> dict[str, float]:
    """The share of each level that occurs. The first, the Plan's or the commonest, is the reference."""
    shares = column.value_counts(normalize=True, sort=False)
    if not spec.levels:
        shares = shares.sort_values(ascending=False, kind="stable")
    return shares[shares > 0].to_dict()


def _terms(name: str, column: pd.Series, spec: Column) -> list[Term]:
    missing = column.isna().to_numpy()
    if missing.all():
        return []
    gaps = [Term(column=name, form="missing")] if missing.any() else []
    if spec.kind == "category":
        _reference, *others = _level_shares(column, spec).items()
        return [Term(column=name, form="level", level=level, fill=share) for level, share in others] + gaps
    known = as_numbers(column)[~missing]
    if spec.kind == "yes_no":
        return [Term(column=name, form="linear", fill=known.mean()), *gaps]
    # The median of a few patients is their own result. The term for a gap makes any fill serve as well.
    are_few = len(known) <= LARGEST_HIDDEN_COUNT
    median, curves = 0.0 if are_few else np.median(known), []
    if spec.transform == "spline" and not are_few:
        knots = tuple(np.unique(np.quantile(known, SPLINE_KNOTS)))
        curves = [
            Term(column=name, form="spline", knots=knots, index=index, fill=median)
            for index in range(len(knots) - 2)
        ]
    return [
        Term(column=name, form="log" if spec.transform == "log" else "linear", fill=median),
        *curves,
        *gaps,
    ]


def standardised_design(
    rows: pd.DataFrame, terms: Sequence[Term], levels_seen: dict[str, tuple[str, ...]]
) -> tuple[Array, Array]:
    """The intercept and each term, well conditioned; and the matrix that takes coefficients to raw units."""
    design, to_raw = np.ones((len(rows), len(terms) + 1), order="F"), np.eye(len(terms) + 1)
    for at, term in enumerate(terms, 1):
        values = term_values(term, rows[term.column], levels_seen)
        centre, spread = values.mean(), values.std() if np.ptp(values) else np.inf
        design[:, at] = (values - centre) / spread
        to_raw[0, at], to_raw[at, at] = -centre / spread, 1 / spread
    return design, to_raw


def _marks_a_group_without_events(term: Term, standardised: Array, outcome: Array) -> bool:
    if term.form not in ("level", "missing"):
        return False
    return standardised[outcome].max() < standardised.max()


def _term_name(term: Term, plan: Plan) -> str:
    detail = "" if term.form == "linear" else term.level or term.form
    return f"{plan.label(term.column)} {detail}".strip()


def fit(
    training: pd.DataFrame,
    plan: Plan,
    predictors: Sequence[str],
    name: str = FITTED,
    like: Model | None = None,
) -> Model:
    """An unpenalised logistic regression of the plan's outcome, or Firth's where the data separate.

    A model that is `like` it is only where the search starts.
    """
    require_events(training[plan.outcome].to_numpy())
    return _fit(training, plan, predictors, name, like)


def fit_with_folds(
    cohort: pd.DataFrame, plan: Plan, predictors: Sequence[str], fold: Array, like: Model | None = None
) -> Model:
    """The model of all the rows, with every learned step repeated without each fold."""
    whole = fit(cohort, plan, predictors, like=like)
    # A model with few values is a points score in effect: refits would break its ties, so that like patients
    # were treated differently. If it has little room to overfit, it too has one map.
    has_few_values = len(pd.unique(predict(whole, cohort))) <= FEW_VALUES
    if has_few_values and len(whole.terms) <= max(3, cohort[plan.outcome].sum() / EVENTS_FOR_EACH_TERM):
        return whole
    # Only these models' risks are used, so their errors need not allow for re-attendances.
    rows = cohort[[plan.outcome, *predictors]].set_index(cohort_index(*[np.arange(len(cohort))] * 2))
    others = (_fit(rows[fold != each], plan, predictors, FITTED, whole) for each in range(fold.max() + 1))
    return whole.but(folds=[model.but(training=None) for model in others])


def _as_in(model: Model, terms: list[Term]) -> list[float]:
    """A model's intercept, and its coefficient for each of these terms, or 0."""
    known = {(term.column, term.form, term.level, term.index): term.coefficient for term in model.terms}
    return [
        model.intercept,
        *(known.get((term.column, term.form, term.level, term.index), 0) for term in terms),
    ]


def _fit(
    training: pd.DataFrame, plan: Plan, predictors: Sequence[str], name: str, like: Model | None
) -> Model:
    outcome = training[plan.outcome].to_numpy()
    terms = [term for each in predictors for term in _terms(each, training[each], plan.column(each))]
    limits.check(len(terms), limits.TERMS, "model terms", "Use fewer predictors, or group their levels.")
    limits.check(
        len(terms) * len(training), limits.DESIGN_CELLS, "training rows times terms", "Use fewer of either."
    )
    levels_seen = {
        each: tuple(_level_shares(training[each], plan.column(each)))
        for each in predictors
        if levels(training[each])
    }
    design, to_raw = standardised_design(training, terms, levels_seen)
    separated = any(
        _marks_a_group_without_events(term, design[:, at], outcome) for at, term in enumerate(terms, 1)
    )
    kept = independent_columns(design)
    if len(kept) == 1:
        raise InputError(
            f"Every training row has the same {', '.join(predictors)}. Choose columns that vary."
        )
    if len(kept) <= len(terms):
        design, to_raw = design[:, kept], to_raw[np.ix_(kept, kept)]

    ids, near = patient_ids(training), None
    if like and like.levels == levels_seen and len(kept) > len(terms):
        near = np.linalg.solve(to_raw, _as_in(like, terms))
    unpenalised = None if separated else fit_logistic(outcome, design, patient_ids=ids, near=near)
    result = unpenalised or fit_firth(outcome, design, patient_ids=ids)
    if result is None:
        raise InputError("The model cannot be fitted, even with a penalty. Use fewer predictors.")
    intercept, *coefficients = to_raw @ result.coefficients
    empty = [plan.label(each) for each in predictors if all(term.column != each for term in terms)]
    redundant = [_term_name(term, plan) for at, term in enumerate(terms, 1) if at not in kept]
    return Model(
        name=name,
        intercept=intercept,
        terms=tuple(
            terms[at - 1].but(coefficient=size) for at, size in zip(kept[1:], coefficients, strict=True)
        ),
        levels=levels_seen,
        training=Training(
            rows=len(training),
            events=int(outcome.sum()),
            log_likelihood=result.log_likelihood,
            iterations=result.iterations,
            penalty="none" if unpenalised else "Firth",
            covariance=(to_raw @ result.covariance @ to_raw.T).tolist(),
            left_out=(*empty, *redundant),
        ),
    )


def recalibrate(model: Model, training: pd.DataFrame, plan: Plan, *, slope: bool) -> Model:
    """The model with its level corrected and, if asked, its slope. Its ranking is unchanged."""
    sample = Sample(training[plan.outcome].to_numpy(), predict(model, training))
    require_events(sample.outcome)
    result = fit_line(sample) if slope else fit_level(sample)
    if result is None or (slope and result.coefficients[1] <= 0):
        raise InputError(f"“{model.name}” cannot be recalibrated: its risks do not rise with the event rate.")
    intercept, factor = result.coefficients if slope else (result.coefficients[0], 1.0)
    return model.but(shift=intercept + factor * model.shift, slope=factor * model.slope)


def fit_rule(training: pd.DataFrame, plan: Plan, name: str) -> Model:
    """A column of 0 and 1 that decides by itself, with the event rate on each side, for a review to watch."""
    outcome, is_met = training[plan.outcome].to_numpy(), training[name].to_numpy() == 1
    not_met, met = (logit((outcome[side].sum() + 0.5) / (side.sum() + 1)) for side in (~is_met, is_met))
    term = Term(column=name, form="linear", coefficient=met - not_met)
    return Model(name=name, intercept=not_met, terms=(term,), is_rule=True)
