"""Choose the rows that are held out."""

import numpy as np
import pandas as pd

from riskcore.core.estimate import Array
from riskcore.extract.cohort import meets, patients, positions
from riskcore.spec.plan import Plan
from riskcore.spec.problems import InputError
from riskcore.study.fit import require_events


def had_event(cohort: pd.DataFrame, plan: Plan) -> Array:
    """For each patient, whether any of their rows is an event."""
    return np.bincount(patients(cohort), cohort[plan.outcome]) > 0


def _by_patient(cohort: pd.DataFrame, plan: Plan) -> Array:
    strata = had_event(cohort, plan)
    # RandomState's stream is frozen for good, so a record reproduces under any later NumPy.
    random = np.random.RandomState(plan.split.seed)
    held = np.zeros(len(strata), bool)
    for stratum in (np.flatnonzero(strata), np.flatnonzero(~strata)):
        held[random.permutation(stratum)[: round(plan.split.share * len(stratum))]] = True
    return held[patients(cohort)]


def _in_file_order(cohort: pd.DataFrame, plan: Plan) -> Array:
    from sklearn.model_selection import train_test_split

    outcome, split = cohort[plan.outcome].to_numpy(), plan.split
    require_events(outcome)
    order, held = np.argsort(positions(cohort)), np.zeros(len(cohort), bool)
    if 2 <= split.share * len(cohort) <= len(cohort) - 2:
        _, test = train_test_split(
            order, test_size=split.share, random_state=split.seed, stratify=outcome[order]
        )
        held[test] = True
    return held


def _latest(cohort: pd.DataFrame, plan: Plan) -> Array:
    if plan.date is None:
        raise InputError("A split by date needs a date column. Name one in the plan, or split by patient.")
    dates = cohort[plan.date]
    return (dates > dates.quantile(1 - plan.split.share, "lower")).to_numpy()


def held_out(cohort: pd.DataFrame, plan: Plan) -> Array:
    """Which rows the plan's split holds out: some but not all, or else every row if it has no split."""
    if plan.split.method == "none":
        return np.ones(len(cohort), bool)
    if plan.split.held_out:
        held = meets(cohort, plan.split.held_out)
    else:
        methods = {"patient": _by_patient, "file-order": _in_file_order, "date": _latest}
        held = methods[plan.split.method](cohort, plan)
    if held.all() or not held.any():
        raise InputError(
            f"The split holds out {'every' if held.any() else 'no'} row. Choose another share or value."
        )
    return held
