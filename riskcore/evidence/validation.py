"""Checks that refit the model: decoy columns, and whether the split was lucky."""

import numpy as np
import pandas as pd

from riskcore.analysis import Analysis, Progress, quiet, remembered
from riskcore.estimate import unknown
from riskcore.evidence.discrimination import auc, auc_difference
from riskcore.evidence.effects import coefficients
from riskcore.extract.cohort import Cohort
from riskcore.model.fit import fit
from riskcore.model.model import Model
from riskcore.model.split import had_event
from riskcore.sample import Sample
from riskcore.spec.plan import FITTED
from riskcore.spec.problems import InputError
from riskcore.tidy import columns

FOLDS = 5


def can_refit(analysis: Analysis) -> bool:
    return analysis.plan.lead == FITTED and not analysis.held_out.all()


def _sample(model: Model, rows: Cohort, rounded: bool = False) -> Sample:
    return Sample(rows.outcome, model.predict(rows), rows.returning, rounded=rounded)


@remembered
def decoys(analysis: Analysis) -> pd.DataFrame:
    """The model with and without each column that ought to add nothing."""
    plan, rows = analysis.plan, []
    if not (can_refit(analysis) and plan.decoys):
        return pd.DataFrame()
    training = analysis.training
    plain = fit(training, plan.predictors) if analysis.frozen else analysis.model
    without = columns(
        training_without=auc(_sample(plain, training, analysis.rounded)),
        held_out_without=auc(analysis.sample_of(plain)),
    )
    for name in plan.decoys:
        model = fit(training, [*plan.predictors, name])
        own = [at for at, term in enumerate(model.terms) if term.column == name and term.form != "missing"]
        coefficient = unknown("it has no single coefficient")
        if len(own) == 1:
            coefficient = coefficients(model, plan, analysis.rounded).at(own[0] + 1)
        held = analysis.sample_of(model)
        gain, p_value = auc_difference(held, analysis.sample_of(plain).risk)
        estimates = columns(
            training_with=auc(_sample(model, training, analysis.rounded)),
            held_out_with=auc(held),
            gain=gain,
            coefficient=coefficient,
        )
        rows.append({"column": name, **without, **estimates, "p_value": p_value})
    return pd.DataFrame(rows)


def cross_validate(
    analysis: Analysis, *, repeats: int | None = None, progress: Progress = quiet
) -> pd.DataFrame:
    """The AUC of each fold of patients, with every learned step repeated inside it."""
    from sklearn.model_selection import RepeatedStratifiedKFold

    cohort, plan, strata = analysis.cohort, analysis.plan, had_event(analysis.cohort)
    if not can_refit(analysis) or min(strata.sum(), (~strata).sum()) < FOLDS:
        raise InputError(
            f"Cross-validation needs a model fitted here, and {FOLDS} patients with each outcome."
        )
    repeats = repeats or (10 if len(cohort) <= 50_000 else 2)
    folds = RepeatedStratifiedKFold(n_splits=FOLDS, n_repeats=repeats, random_state=plan.split.seed)
    rows = []
    for number, (_, patients) in enumerate(folds.split(strata, strata)):
        progress(number / (FOLDS * repeats), f"Fold {number + 1} of {FOLDS * repeats}")
        held = np.isin(cohort.patient, patients)
        area = auc(_sample(fit(cohort.take(~held), plan.predictors), cohort.take(held)))
        rows.append({"repeat": number // FOLDS + 1, "fold": number % FOLDS + 1, **columns(auc=area)})
    return pd.DataFrame(rows)
