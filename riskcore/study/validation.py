"""Checks that refit the model: decoy columns, and whether the split was lucky."""

import numpy as np
import pandas as pd

from riskcore.core.discrimination import auc, auc_difference
from riskcore.core.estimate import columns, unknown
from riskcore.core.sample import Sample
from riskcore.extract.cohort import patients
from riskcore.spec.model import Model
from riskcore.spec.plan import Plan
from riskcore.spec.problems import InputError
from riskcore.study.analysis import Analysis, Progress, fit_by_split, quiet
from riskcore.study.effects import coefficients
from riskcore.study.fit import fit
from riskcore.study.memo import remembered
from riskcore.study.predict import predict, sample_of
from riskcore.study.split import had_event

FOLDS = 5


def can_refit(analysis: Analysis) -> bool:
    return analysis.plan.primary_score is None and analysis.plan.split.method != "none"


def _scored(model: Model, rows: pd.DataFrame, plan: Plan) -> Sample:
    return sample_of(rows, plan, predict(model, rows))


@remembered
def decoys(analysis: Analysis) -> pd.DataFrame:
    """The model with and without each column that ought to add nothing.

    Columns: column; the AUCs training_without, held_out_without, training_with and held_out_with; the
    held-out gain, with its p_value; and the decoy's coefficient.
    """
    plan, table = analysis.plan, []
    if not (can_refit(analysis) and plan.decoys):
        return pd.DataFrame()
    training = analysis.training

    def judged(model: Model) -> Sample:
        return sample_of(analysis.judged, plan, analysis.risks(model))

    plain = fit(training, plan, plan.predictors) if analysis.frozen else analysis.model
    judged_without = judged(plain)
    without = columns(
        training_without=auc(_scored(plain, training, plan)), held_out_without=auc(judged_without)
    )
    for name in plan.decoys:
        model = fit_by_split(training, plan, [*plan.predictors, name], plain)
        own = [at for at, term in enumerate(model.terms, 1) if term.column == name and term.form != "missing"]
        judged_with = judged(model)
        gain, p_value = auc_difference(judged_with, judged_without.risk)
        estimates = columns(
            training_with=auc(_scored(model, training, plan)),
            held_out_with=auc(judged_with),
            gain=gain,
            coefficient=coefficients(model, training, plan.outcome).at(own[0])
            if len(own) == 1
            else unknown("it has no single coefficient"),
        )
        table.append({"column": name, **without, **estimates, "p_value": p_value})
    return pd.DataFrame(table)


def cross_validate(
    analysis: Analysis, *, repeats: int | None = None, progress: Progress = quiet
) -> pd.DataFrame:
    """Five folds of patients, with every learned step repeated inside each.

    Returns one row for each fold: repeat, fold, and auc with its interval. The default is 10 repeats,
    or 2 above 50,000 rows.
    """
    from sklearn.model_selection import RepeatedStratifiedKFold

    cohort, plan = analysis.cohort, analysis.plan
    strata = had_event(cohort, plan)
    if not can_refit(analysis) or min(strata.sum(), (~strata).sum()) < FOLDS:
        raise InputError(
            f"Cross-validation needs a model fitted here, and {FOLDS} patients with each outcome."
        )
    repeats = repeats or (10 if len(cohort) <= 50_000 else 2)
    folds = RepeatedStratifiedKFold(n_splits=FOLDS, n_repeats=repeats, random_state=plan.split.seed)
    table = []
    for number, (_, held_patients) in enumerate(folds.split(strata, strata)):
        progress(number / (FOLDS * repeats), f"Fold {number + 1} of {FOLDS * repeats}")
        held = np.isin(patients(cohort), held_patients)
        area = auc(
            _scored(fit(cohort[~held], plan, plan.predictors, like=analysis.model), cohort[held], plan)
        )
        repeat, fold = divmod(number, FOLDS)
        table.append({"repeat": repeat + 1, "fold": fold + 1, **columns(auc=area)})
    return pd.DataFrame(table)
