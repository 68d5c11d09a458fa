"""Apply the Plan to an Extract: the cohort, and the ledger of every row left out."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np
import pandas as pd

from riskcore.extract.cells import Array, Extract, Note, Sheet, matches
from riskcore.extract.checks import check_conditions, check_inputs, check_keys, patient_rows
from riskcore.extract.cohort import Ledger, Step, cohort_index, meets
from riskcore.extract.convert import convert
from riskcore.extract.dates import in_words
from riskcore.extract.fingerprint import recognise
from riskcore.extract.follow_up import too_recent, undated, used_by_date
from riskcore.extract.locate import choose_sheet, locate
from riskcore.extract.reading import Remarks
from riskcore.extract.repeats import ask_if_repeated
from riskcore.extract.stay_tables import read_tables
from riskcore.extract.stays import Stays, reduce_to_stays
from riskcore.extract.table import as_format_1_read
from riskcore.extract.traces import Trace
from riskcore.spec.model import Model
from riskcore.spec.plan import Plan, Repeats
from riskcore.spec.problems import InputError

# A sort key is 64 bits: one thing to sort by in its high part, and a second, for ties, in its low part.
_FEW_BITS, _MANY_BITS = np.uint64(24), np.uint64(40)
Exclusion = tuple[str, Array | pd.Series]


class Cleaned(NamedTuple):
    """`plan` has each column's kind and scale filled in, and lacks the optional columns that were absent."""

    cohort: pd.DataFrame
    plan: Plan
    ledger: Ledger
    traces: dict[str, Trace]


class _Rows(NamedTuple):
    """A row for each attendance or stay, before any is left out."""

    rows: pd.DataFrame
    plan: Plan
    digests: dict[str, Array]
    notes: list[Note]
    other_columns: Array | None = None
    stays: Stays | None = None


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


def _beyond_the_digest(sheet: Sheet, headers: dict[str, str], plan: Plan, remarks: Remarks) -> Array | None:
    """What else tells two rows of one patient apart: the time of day, and perhaps the unused columns."""
    if plan.id is None:
        return None
    in_digest = {header for name, header in headers.items() if name not in plan.only_compared}
    others = sheet.fingerprint(in_digest) if plan.copies == "whole row" else None
    if plan.date is None or remarks.as_signed:
        return others
    times = sheet.columns[headers[plan.date]]
    if not matches(times.texts, r".*:.*|\d{5}[.,]\d+").any():
        return others
    return times.codes.astype(np.uint64) + (0 if others is None else others * np.uint64(len(times.texts) | 1))


def _outside_the_plan(rows: pd.DataFrame, plan: Plan) -> Iterator[Exclusion]:
    for condition in plan.include:
        yield f"Outside the rows to include ({plan.describe(condition)})", ~meets(rows, condition, plan)


def _incomplete(rows: pd.DataFrame, plan: Plan) -> Iterator[Exclusion]:
    for name in [*plan.predictors, *plan.scores]:
        if name in plan.scores or plan.column(name).missing == "exclude":
            yield f"{plan.label(name)} missing or impossible", rows[name].isna()


def _without_absent(plan: Plan, found: set[str], remarks: Remarks) -> Plan:
    if plan.after and plan.date not in found:
        text = f"the file has no dates, so rows up to {in_words(plan.after)} could not be left out"
        remarks.notes.append(Note("", text, is_warning=True))
    plan = plan.without(set(plan.used) - found)
    if needed := [c.column for c in plan.conditions if c.column not in found]:
        raise InputError(f"The plan selects rows by “{needed[0]}”, and the file has no such column. Add it.")
    return plan.but(answers=remarks.answers)


def _attendances(sheet: Sheet, plan: Plan, remarks: Remarks, model: Model | None) -> _Rows:
    headers = locate(sheet, plan, remarks)
    if remarks.as_signed:
        sheet = as_format_1_read(sheet, set(headers.values()))
    else:
        ask_if_repeated(sheet, headers.get(plan.id or ""), headers.get(plan.date or ""), remarks)
    sheet = patient_rows(sheet, remarks)
    rows, digests, plan = convert(sheet, headers, plan, remarks, model)
    remarks.stop_at_problems()
    plan = _without_absent(plan, set(headers), remarks)
    if not remarks.as_signed:
        check_inputs(rows, plan)
        check_conditions(rows, plan, remarks, from_record=model is not None)
        remarks.stop_at_problems()
    for rule in plan.compare:
        rows[rule.name] = meets(rows, rule, plan).astype(np.float32)
    return _Rows(rows, plan, digests, sheet.notes, _beyond_the_digest(sheet, headers, plan, remarks))


def _stays(
    extract: Extract, sheet: Sheet, plan: Plan, repeats: Repeats, remarks: Remarks, model: Model | None
) -> _Rows:
    tables = read_tables(extract, sheet, plan, repeats, remarks, model)
    found = {*tables.scores.rows, *tables.events.rows, *repeats.columns, plan.outcome}
    tables = tables._replace(plan=_without_absent(tables.plan, found, remarks))
    stays = reduce_to_stays(tables, repeats, remarks, from_record=model is not None)
    check_inputs(stays.rows, stays.plan)
    digest = pd.util.hash_array(np.arange(len(stays.rows)))
    return _Rows(stays.rows, stays.plan, {"modelled": digest, "whole": digest}, tables.notes, stays=stays)


def clean(extract: Extract, plan: Plan, model: Model | None = None, *, as_signed: bool = False) -> Cleaned:
    """Raises an InputError with every problem and open question, if there is any.

    `model` is that of the record which the plan comes from, if it does. With `as_signed`, a format 1
    record is being restored from its own file.
    """
    remarks = Remarks(plan.answers, as_signed)
    sheet = extract.sheets[choose_sheet(extract, plan, remarks)]
    if model is None:
        check_keys(plan, sheet)
    if plan.repeats:
        read = _stays(extract, sheet, plan, plan.repeats, remarks, model)
    else:
        read = _attendances(sheet, plan, remarks, model)
    rows, plan, digests, notes, other_columns, stays = read
    patient = _number_patients(rows, plan, digests)
    order, is_copy = _order_and_copies(patient, digests["whole"], other_columns)

    event = rows[plan.outcome].to_numpy() == 1
    keep, steps = np.ones(len(rows), bool), []

    def leave_out(exclusions: Iterable[Exclusion]) -> int:
        before = keep.sum()
        for reason, excluded in exclusions:
            if (gone := np.asarray(excluded) & keep).any():
                steps.append(Step(reason, int(gone.sum()), int(event[gone].sum())))
                keep[gone] = False
        return int(before - keep.sum())

    used = recognise(rows, plan)
    leave_out([("Rows already used, at signing or in a review", used.to_leave_out)])
    leave_out([("Exact copies of another row", is_copy), *_outside_the_plan(rows, plan)])
    no_date = leave_out(undated(rows, plan))
    leave_out(used_by_date(rows, plan))
    recent = leave_out(too_recent(rows, keep, plan, remarks))
    remarks.stop_at_problems()
    judged_so_far = len(steps)
    leave_out(stays.unjudged if stays else [])
    set_aside = (*steps[judged_so_far:], *(stays.unmatched if stays else []))
    eligible = keep.copy()
    no_outcome = leave_out([("Outcome not recorded", rows[plan.outcome].isna())])
    incomplete = no_outcome + leave_out(_incomplete(rows, plan))
    without_score = 0
    if (score := plan.primary_score) and score in plan.rival_scores:
        without_score = leave_out([(f"{plan.label(score)} missing or impossible", rows[score].isna())])
    if without_score:
        text = "rows that lack the score are left out; weekly figures and beds take them to be like the rest"
        remarks.notes.append(Note(score or "", text, without_score, is_warning=True))
    if not keep.any():
        reasons = "; ".join(f"{step.reason}: {step.rows:,}" for step in steps)
        remedy = "Give the date of the extract, if it is later" if recent else "Check the file and the plan"
        raise InputError(f"None of the {len(keep):,} rows can be analysed. {reasons}. {remedy}.")

    kept = order[keep[order]]
    is_new_patient = np.diff(patient[kept], prepend=-1) != 0
    notes = notes + remarks.notes
    if returns := int((~is_new_patient).sum()):
        notes.append(Note("", "Later rows of a patient seen before, kept", returns))
    rows[plan.outcome] = event
    cohort = pd.DataFrame(
        {name: rows[name].array.take(kept) for name in rows if name != plan.id},
        cohort_index(np.cumsum(is_new_patient, dtype=np.int32) - 1, kept),
        copy=False,
    )
    merging = stays.steps if stays else []
    ledger = Ledger(
        rows_read=len(keep) + sum(step.rows for step in merging),
        events_read=int(event.sum()),
        steps=merging + steps,
        notes=notes,
        too_recent=recent,
        without_score=without_score,
        incomplete=incomplete + without_score,
        no_outcome=no_outcome,
        no_date=no_date,
        merged=len(merging),
        set_aside=set_aside,
        nothing_new=used.nothing_new,
        fingerprints=used.new,
        incomplete_by_site=rows[plan.site][eligible & ~keep].value_counts().to_dict() if plan.site else {},
    )
    return Cleaned(cohort, plan, ledger, stays.traces if stays else {})
