"""Learn a Model from training rows."""

from collections.abc import Sequence

import numpy as np

from riskcore.estimate import Array
from riskcore.extract.cohort import Cohort, Values
from riskcore.model.logistic import information, logistic
from riskcore.model.model import Model, Term, Training
from riskcore.spec import limits
from riskcore.spec.plan import FITTED, Column
from riskcore.spec.problems import InputError

KNOT_QUANTILES = [0.05, 0.35, 0.65, 0.95]


def _levels(values: Values, spec: Column) -> dict[str, float]:
    """The share of each level that occurs. The first, the Plan's or the commonest, is the reference."""
    counts = values.counts
    found = {level: counts[values.distinct == at].sum() for at, level in enumerate(values.levels)}
    order = list(found) if spec.levels else sorted(found, key=lambda level: -found[level])
    return {level: found[level] / sum(found.values()) for level in order if found[level]}


def _terms(name: str, values: Values, spec: Column) -> list[Term]:
    counts, missing = values.counts, np.isnan(values.distinct)
    if not counts[~missing].any():
        return []
    gaps = [Term(column=name, form="missing")] if counts[missing].any() else []
    if spec.kind == "category":
        others = list(_levels(values, spec).items())[1:]
        return [Term(column=name, form="level", level=level, fill=share) for level, share in others] + gaps
    if spec.kind == "yes_no":
        share = np.average(values.distinct[~missing], weights=counts[~missing])
        return [Term(column=name, form="linear", fill=share), *gaps]
    median, *knots = values.quantiles([0.5, *(KNOT_QUANTILES if spec.transform == "spline" else [])])
    knots = sorted(set(knots))
    curves = [
        Term(column=name, form="spline", knots=tuple(knots), index=i, fill=median)
        for i in range(len(knots) - 2)
    ]
    return [
        Term(column=name, form="log" if spec.transform == "log" else "linear", fill=median),
        *curves,
        *gaps,
    ]


def _independent(design: Array) -> list[int]:
    """The columns that are not a combination of earlier ones."""
    gram = information(design, np.ones(len(design))) / len(design)
    kept = []
    for column in range(len(gram)):
        if gram[column, column] > 1e-9:
            kept.append(column)
            gram = gram - np.outer(gram[column], gram[column]) / gram[column, column]
    return kept


def require_events(outcome: Array) -> None:
    events = int(outcome.sum())
    if min(events, len(outcome) - events) < limits.FEWEST_EVENTS:
        raise InputError(
            f"Too few events to fit: the training rows hold {events:,} with the event and "
            f"{len(outcome) - events:,} without, and each must be at least {limits.FEWEST_EVENTS}. "
            "Check the outcome, or export a longer period."
        )


def fit(training: Cohort, predictors: Sequence[str], name: str = FITTED) -> Model:
    """An unpenalised logistic regression, or Firth's where the data separate."""
    require_events(training.outcome)
    plan, columns = training.plan, training.columns
    terms = [term for column in predictors for term in _terms(column, columns[column], plan.column(column))]
    limits.check(len(terms), limits.TERMS, "model terms", "Use fewer predictors, or group their levels.")
    limits.check(
        len(terms) * len(training), limits.DESIGN_CELLS, "training rows times terms", "Use fewer of either."
    )
    levels = {c: tuple(_levels(columns[c], plan.column(c))) for c in predictors if columns[c].levels}

    # Standardised columns keep Newton's method well conditioned; `to_raw` undoes it.
    design = np.ones((len(training), len(terms) + 1), order="F")
    to_raw = np.eye(len(terms) + 1)
    counts = {c: (columns[c].counts, columns[c].take(training.outcome).counts) for c in predictors}
    separated = False
    for position, term in enumerate(terms, 1):
        values, (rows, events) = columns[term.column], counts[term.column]
        x = term.of(values, levels.get(term.column, ()))
        centre = np.average(x, weights=rows)
        varies = np.ptp(x[rows > 0]) > 0
        spread = np.sqrt(np.average((x - centre) ** 2, weights=rows)) if varies else np.inf
        design[:, position] = ((x - centre) / spread)[values.codes]
        to_raw[0, position], to_raw[position, position] = -centre / spread, 1 / spread
        separated |= varies and term.form in ("level", "missing") and not events[x == 1].any()
    kept = _independent(design)
    if len(kept) == 1:
        raise InputError(
            f"Every training row has the same {', '.join(predictors)}. Choose columns that vary."
        )
    if len(kept) <= len(terms):
        design, to_raw = design[:, kept], to_raw[np.ix_(kept, kept)]

    for firth in [True] if separated else [False, True]:
        result = logistic(training.outcome, design, firth=firth, patient=training.returning)
        if result.converged:
            break
    else:
        raise InputError("The model cannot be fitted, even with a penalty. Use fewer predictors.")
    intercept, *coefficients = to_raw @ result.coefficients
    dropped = [f"{plan.label(t.column)} {t.level or t.form.replace('linear', '')}".strip() for t in terms]
    return Model(
        name=name,
        intercept=intercept,
        terms=tuple(
            terms[at - 1].but(coefficient=value) for at, value in zip(kept[1:], coefficients, strict=True)
        ),
        levels=levels,
        training=Training(
            rows=len(training),
            events=int(training.outcome.sum()),
            log_likelihood=result.log_likelihood,
            iterations=result.iterations,
            penalty="Firth" if firth else "none",
            covariance=(to_raw @ result.covariance @ to_raw.T).tolist(),
            left_out=(
                *(plan.label(c) for c in predictors if all(term.column != c for term in terms)),
                *(label for at, label in enumerate(dropped, 1) if at not in kept),
            ),
        ),
    )
