"""Choose the rows that are held out."""

import numpy as np

from riskcore.estimate import Array
from riskcore.extract.cohort import Cohort
from riskcore.model.fit import require_events
from riskcore.spec.problems import InputError


def had_event(cohort: Cohort) -> Array:
    """For each patient, whether any of their rows is an event."""
    return np.bincount(cohort.patient[cohort.outcome], minlength=cohort.patient[-1] + 1) > 0


def _by_patient(cohort: Cohort) -> Array:
    split, strata = cohort.plan.split, had_event(cohort)
    # RandomState's stream is frozen for good, so a record reproduces under any later NumPy.
    random = np.random.RandomState(split.seed)
    held = np.zeros(len(strata), bool)
    for stratum in (np.flatnonzero(strata), np.flatnonzero(~strata)):
        held[random.permutation(stratum)[: round(split.share * len(stratum))]] = True
    return held[cohort.patient]


def _in_file_order(cohort: Cohort) -> Array:
    from sklearn.model_selection import train_test_split

    require_events(cohort.outcome)
    split, order = cohort.plan.split, np.argsort(cohort.position)
    held = np.zeros(len(cohort), bool)
    if 2 <= split.share * len(cohort) <= len(cohort) - 2:
        _, test = train_test_split(
            order, test_size=split.share, random_state=split.seed, stratify=cohort.outcome[order]
        )
        held[test] = True
    return held


def _latest(cohort: Cohort) -> Array:
    if cohort.plan.date is None:
        raise InputError("A split by date needs a date column. Name one in the plan, or split by patient.")
    days = cohort.columns[cohort.plan.date].array
    return days > np.quantile(days, 1 - cohort.plan.split.share, method="lower")


def held_out(cohort: Cohort) -> Array:
    split = cohort.plan.split
    if split.method == "none":
        return np.ones(len(cohort), bool)
    if split.held_out:
        held = cohort.columns[split.held_out.column].meets(split.held_out)
    else:
        held = {"patient": _by_patient, "file-order": _in_file_order, "date": _latest}[split.method](cohort)
    if held.all() or not held.any():
        raise InputError(
            f"The split holds out {'every' if held.any() else 'no'} row. Choose another share or value."
        )
    return held
