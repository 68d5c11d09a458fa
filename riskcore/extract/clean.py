"""Apply the Plan to an Extract: the cohort, and the ledger of every row left out."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import pandas as pd

from riskcore.extract.cells import Array, Extract, Note
from riskcore.extract.cohort import Ledger, Step, cohort_index, meets
from riskcore.extract.convert import convert
from riskcore.extract.dates import in_words
from riskcore.extract.locate import choose_sheet, locate
from riskcore.extract.reading import Remarks
from riskcore.spec.plan import Plan
from riskcore.spec.problems import InputError

# A sort key is 64 bits: one thing to sort by in its high part, and a second, for ties, in its low part.
_FEW_BITS, _MANY_BITS = np.uint64(24), np.uint64(40)


class Cleaned(NamedTuple):
    """`plan` has each column's kind and scale filled in, and lacks the optional columns that were absent."""

    cohort: pd.DataFrame
    plan: Plan
    ledger: Ledger


def _number_patients(rows: pd.DataFrame, plan: Plan, digests: dict[str, Array]) -> Array:
    """Each row's patient, whatever the order of the file. A row without an id is its own."""
    patient = rows[plan.id].to_numpy(copy=True) if plan.id else np.full(len(rows), -1, np.int32)
    # These are ranked by the modelled columns first, so that adding a subgroup keeps the split.
    nameless = np.flatnonzero(patient < 0)
    modelled, whole = digests["modelled"][nameless], digests["whole"][nameless]
    ranking = np.argsort((modelled >> _FEW_BITS << _FEW_BITS) | (whole >> _MANY_BITS))
    patient[nameless[ranking]] = patient.max() + 1 + np.arange(len(nameless))
    return patient


def _order_and_copies(patient: Array, digest: Array, other_columns: Array | None) -> tuple[Array, Array]:
    """The positions of the rows sorted by patient and content, and which rows repeat the one before them."""
    key = (patient.astype(np.uint64) << _MANY_BITS) | (digest >> _FEW_BITS)
    order = np.argsort(key, kind="stable") if other_columns is None else np.lexsort((other_columns, key))
    same = (np.diff(digest[order]) == 0) & (np.diff(patient[order]) == 0)
    if other_columns is not None:
        same &= np.diff(other_columns[order]) == 0
    is_copy = np.zeros(len(order), bool)
    is_copy[order[1:]] = same
    return order, is_copy


def _exclusions(rows: pd.DataFrame, plan: Plan) -> Iterator[tuple[str, Array | pd.Series]]:
    for condition in plan.include:
        yield f"Outside the rows to include ({plan.describe(condition)})", ~meets(rows, condition)
    if plan.date and (plan.after or plan.extracted_on or plan.split.method == "date"):
        dates = rows[plan.date]
        yield "No date", dates.isna()
        if plan.after:
            yield f"Dates already used, up to {in_words(plan.after)}", dates <= np.datetime64(plan.after)
        if plan.extracted_on and plan.follow_up_days and dates.notna().any():
            # No file is older than its last row, so a date kept from an earlier extract moves forward.
            taken = max(plan.extracted_on, dates.max().date())
            reason = f"Too recent for {plan.follow_up_days} days of follow-up by {in_words(taken)}"
            yield reason, dates > np.datetime64(taken) - np.timedelta64(plan.follow_up_days, "D")
    yield "Outcome not recorded", rows[plan.outcome].isna()
    for name in [*plan.predictors, *plan.scores]:
        if name in plan.scores or plan.column(name).missing == "exclude":
            yield f"{plan.label(name)} missing or impossible", rows[name].isna()


def clean(extract: Extract, plan: Plan) -> Cleaned:
    """Raises an InputError with every problem and open question, if there is any."""
    remarks = Remarks(plan.answers)
    sheet = extract.sheets[choose_sheet(extract, plan, remarks)]
    headers = locate(sheet, plan, remarks)
    rows, digests, plan = convert(sheet, headers, plan, remarks)
    if remarks.problems:
        raise InputError(*remarks.problems)
    plan = plan.without(set(plan.used) - set(headers))
    if needed := [c.column for c in plan.conditions if c.column not in rows]:
        raise InputError(f"The plan selects rows by “{needed[0]}”, and the file has no such column. Add it.")

    patient = _number_patients(rows, plan, digests)
    other_columns = (
        sheet.fingerprint(set(headers.values())) if plan.id and plan.copies == "whole row" else None
    )
    order, is_copy = _order_and_copies(patient, digests["whole"], other_columns)

    event = rows[plan.outcome].to_numpy() == 1
    keep, steps = np.ones(len(rows), bool), []
    for reason, excluded in [("Exact copies of another row", is_copy), *_exclusions(rows, plan)]:
        if (gone := np.asarray(excluded) & keep).any():
            steps.append(Step(reason, int(gone.sum()), int(event[gone].sum())))
            keep &= ~gone
    if not keep.any():
        reasons = "; ".join(f"{step.reason}: {step.rows:,}" for step in steps)
        raise InputError(
            f"None of the {len(keep):,} rows can be analysed. {reasons}. Check the file and the plan."
        )

    kept = order[keep[order]]
    is_new_patient = np.diff(patient[kept], prepend=-1) != 0
    notes = sheet.notes + remarks.notes
    if returns := int((~is_new_patient).sum()):
        notes.append(Note("", "Later rows of a patient seen before, kept", returns))
    rows[plan.outcome] = event
    cohort = pd.DataFrame(
        {name: rows[name].array.take(kept) for name in rows if name != plan.id},
        cohort_index(np.cumsum(is_new_patient, dtype=np.int32) - 1, kept),
        copy=False,
    )
    return Cleaned(cohort, plan, Ledger(len(keep), int(event.sum()), steps, notes))
