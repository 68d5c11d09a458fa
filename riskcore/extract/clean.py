"""Apply the Plan to an Extract: the cohort, and the ledger of every row left out."""

from collections.abc import Iterator

import numpy as np
from pandas.util import hash_array

from riskcore.estimate import Array
from riskcore.extract.cells import Extract, Note
from riskcore.extract.cohort import Cohort, Ledger, Step, Values
from riskcore.extract.convert import convert
from riskcore.extract.dates import in_words, to_date, to_days
from riskcore.extract.locate import choose_sheet, locate
from riskcore.extract.reading import Findings
from riskcore.spec.plan import Condition, Plan
from riskcore.spec.problems import InputError

_TIE_BITS = np.uint64(40)


def describe(condition: Condition, plan: Plan) -> str:
    parts = [f"is {' or '.join(condition.values)}"] if condition.values else []
    parts += [f"at or above {condition.at_least:g}"] if condition.at_least is not None else []
    parts += [f"at or below {condition.at_most:g}"] if condition.at_most is not None else []
    return f"{plan.label(condition.column)} {' and '.join(parts)}".strip()


def _digest(columns: dict[str, Values], names: list[str], start: Array) -> Array:
    for name in sorted(names):
        distinct = np.nan_to_num(columns[name].distinct, nan=np.inf) + 0.0
        start = start * np.uint64(1_000_003) + hash_array(distinct)[columns[name].codes]
    return start


def _identify(columns: dict[str, Values], plan: Plan, rows: int) -> tuple[Array, Array]:
    """Each row's patient and a digest of its values. Neither depends on the order of the file."""
    modelled = [plan.outcome, *plan.predictors, *plan.scores]
    core = _digest(columns, modelled, np.zeros(rows, np.uint64))
    digest = _digest(columns, [name for name in columns if name not in (*modelled, plan.id)], core)
    patient = columns[plan.id].array if plan.id else np.full(rows, -1, np.int32)
    # Rows without an id are ranked by the modelled columns, so that adding a subgroup keeps the split.
    nameless = np.flatnonzero(patient < 0)
    ranking = np.argsort(core[nameless] >> np.uint64(24) << np.uint64(24) | digest[nameless] >> _TIE_BITS)
    patient[nameless[ranking]] = patient.max() + 1 + np.arange(len(nameless))
    return patient, digest


def _exclusions(columns: dict[str, Values], plan: Plan) -> Iterator[tuple[str, Array]]:
    for condition in plan.include:
        yield (
            f"Outside the rows to include ({describe(condition, plan)})",
            ~columns[condition.column].meets(condition),
        )
    if plan.date and (plan.after or plan.extracted_on or plan.split.method == "date"):
        days = columns[plan.date].array
        yield "No date", np.isnan(days)
        if plan.after:
            yield f"Dates already used, up to {in_words(plan.after)}", days <= to_days(plan.after)
        if plan.extracted_on and plan.follow_up_days and not np.isnan(days).all():
            # No file is older than its last row, so a date kept from an earlier extract moves forward.
            taken = max(to_days(plan.extracted_on), np.nanmax(days))
            reason = f"Too recent for {plan.follow_up_days} days of follow-up by {in_words(to_date(taken))}"
            yield reason, days > taken - plan.follow_up_days
    yield "Outcome not recorded", columns[plan.outcome].missing
    for name in [*plan.predictors, *plan.scores]:
        if name in plan.scores or plan.column(name).missing == "exclude":
            yield f"{plan.label(name)} missing or impossible", columns[name].missing


def clean(extract: Extract, plan: Plan) -> Cohort:
    findings = Findings(plan.answers)
    sheet = extract.sheets[choose_sheet(extract, plan, findings)]
    headers = locate(sheet, plan, findings)
    columns, plan = convert(sheet, headers, plan, findings)
    if findings.problems:
        raise InputError(*findings.problems)
    plan = plan.without(set(plan.used) - set(headers))
    if needed := [c.column for c in plan.conditions if c.column not in columns]:
        raise InputError(f"The plan selects rows by “{needed[0]}”, and the file has no such column. Add it.")

    patient, digest = _identify(columns, plan, len(sheet.rows))
    key = patient.astype(np.uint64) << _TIE_BITS | digest >> np.uint64(24)
    if plan.id and plan.copies == "whole row":
        rest = sheet.fingerprint(set(headers.values()))
        order = np.lexsort((rest, key))
        same = (np.diff(digest[order]) == 0) & (np.diff(rest[order]) == 0)
    else:
        order = np.argsort(key, kind="stable")
        same = np.diff(digest[order]) == 0
    copy = np.zeros(len(order), bool)
    copy[order[1:]] = same & (np.diff(patient[order]) == 0)

    event = columns[plan.outcome].array == 1
    keep, steps = np.ones(len(order), bool), []
    for reason, excluded in [("Exact copies of another row", copy), *_exclusions(columns, plan)]:
        if (gone := excluded & keep).any():
            steps.append(Step(reason, int(gone.sum()), int(event[gone].sum())))
            keep &= ~gone
    if not keep.any():
        reasons = "; ".join(f"{step.reason}: {step.rows:,}" for step in steps)
        raise InputError(
            f"None of the {len(keep):,} rows can be analysed. {reasons}. Check the file and the plan."
        )

    kept = order[keep[order]]
    is_new = np.diff(patient[kept], prepend=-1) != 0
    notes = sheet.notes + findings.notes
    if returns := int((~is_new).sum()):
        notes.append(Note("", "Later rows of a patient seen before, kept", returns))
    return Cohort(
        plan,
        {name: values.take(kept) for name, values in columns.items() if name not in (plan.id, plan.outcome)},
        event[kept],
        np.cumsum(is_new, dtype=np.int32) - 1,
        kept.astype(np.int32),
        Ledger(len(keep), int(event.sum()), steps, notes),
    )
