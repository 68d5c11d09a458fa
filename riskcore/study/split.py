"""Choose the rows that are held out, or the folds in which every row is judged."""

import numpy as np
import pandas as pd

from riskcore.core.estimate import Array
from riskcore.extract.cohort import meets, patients, positions
from riskcore.spec.plan import Plan, Split
from riskcore.spec.problems import InputError
from riskcore.study.fit import require_events

FOLDS = 10
MOST_ROWS_FOR_EVERY_ROW = 200_000  # beyond it a hold-out is precise enough, and ten more fits are slow


def settled(split: Split, rows: int) -> Split:
    """With an automatic method chosen, for a cohort of this size."""
    if split.method != "automatic":
        return split
    return split.but(method="every-row" if rows <= MOST_ROWS_FOR_EVERY_ROW else "patient")


def is_random(plan: Plan) -> bool:
    """Such a split is stratified, which all but forces the average risk to be right."""
    return plan.split.method in ("every-row", "patient", "file-order")


def had_event(cohort: pd.DataFrame, plan: Plan) -> Array:
    """For each patient, whether any of their rows is an event."""
    return np.bincount(patients(cohort), cohort[plan.outcome]) > 0


def _shuffled_strata(cohort: pd.DataFrame, plan: Plan) -> list[Array]:
    """The patients with an event, and those without, each in random order."""
    # RandomState's stream is frozen for good, so a record reproduces under any later library.
    strata, random = had_event(cohort, plan), np.random.RandomState(plan.split.seed)
    return [random.permutation(np.flatnonzero(members)) for members in (strata, ~strata)]


def _by_patient(cohort: pd.DataFrame, plan: Plan) -> Array:
    held = [stratum[: round(plan.split.share * len(stratum))] for stratum in _shuffled_strata(cohort, plan)]
    return np.isin(patients(cohort), np.concatenate(held))


def fold_of_each_row(cohort: pd.DataFrame, plan: Plan) -> Array:
    """From 0 to 9. Patients are dealt out in turn, so a patient's rows share a fold and events are even."""
    turn = np.argsort(np.concatenate(_shuffled_strata(cohort, plan)))
    return turn[patients(cohort)] % FOLDS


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
    """Which rows are judged: those that the plan's split holds out, or else every row."""
    if plan.split.method in ("none", "every-row"):
        return np.ones(len(cohort), bool)
    if plan.split.held_out:
        held = meets(cohort, plan.split.held_out, plan)
    else:
        methods = {"patient": _by_patient, "file-order": _in_file_order, "date": _latest}
        held = methods[plan.split.method](cohort, plan)
    if held.all() or not held.any():
        raise InputError(
            f"The split holds out {'every' if held.any() else 'no'} row. Choose another share or value."
        )
    return held


def shares_a_patient(cohort: pd.DataFrame, held: Array) -> Array:
    """The rows that are not held out, of patients who have a row that is."""
    return ~held & (np.bincount(patients(cohort), held) > 0)[patients(cohort)]


def fits_on(cohort: pd.DataFrame, plan: Plan, held: Array) -> Array:
    """The training rows: none of a held-out patient, unless the split must repeat a published one."""
    if plan.split.method == "every-row":
        return held
    return ~held if plan.split.method == "file-order" else ~held & ~shares_a_patient(cohort, held)
