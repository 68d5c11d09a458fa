"""What can be wrong between a plan and a file, though each column can be read."""

import numpy as np
import pandas as pd
import pyarrow.compute as pc

from riskcore.extract import spellings
from riskcore.extract.cells import Array, Note, Sheet, matches
from riskcore.extract.cohort import is_level, levels, meets
from riskcore.extract.reading import Remarks
from riskcore.extract.spellings import header_key, is_id_name
from riskcore.spec.chest_pain import CHEST_PAIN
from riskcore.spec.plan import Condition, Plan
from riskcore.spec.problems import InputError, Problem

TOPICS = {
    "blank", "codes", "column", "decimal", "direction", "far", "follow-up", "fractions", "impossible",
    "level", "levels", "observed", "order", "scale", "timing", "unit-larger", "unit-smaller",
    "unreadable", "unseen", "value", "yes", "elapsed", "no-time", "timed", "unmatched", "untimed", "late",
    "unlisted",
}  # fmt: skip
FILE_TOPICS = {"sheet", "totals", "synthetic", "repeats", "events"}


def _is_about(key: str, names: list[str]) -> bool:
    topics = (key.removeprefix(f"{name}:") for name in names if key.startswith(f"{name}:"))
    return any(topic.partition("(")[0] in TOPICS for topic in topics)


def check_keys(plan: Plan, sheet: Sheet) -> None:
    """A setting under a mistyped name would otherwise be passed over in silence."""
    used = {header_key(name): name for name in plan.used}
    in_file = {*sheet.header_keys.values(), *map(header_key, sheet.forgotten)} - set(used)
    stated = [*plan.used, *plan.optional]
    problems = []
    for name, spec in plan.columns.items():
        # A plan cut down from the built-in one still describes its other columns.
        if name not in stated and header_key(name) not in in_file and spec != CHEST_PAIN.columns.get(name):
            remedy = (
                f"Spell it “{used[header_key(name)]}”."
                if header_key(name) in used
                else "Correct or remove it."
            )
            problems.append(f"The plan's `columns` has “{name}”, which is not one of its columns. {remedy}")
    names = [*stated, *plan.columns, *sheet.columns, *sheet.forgotten]
    for key in plan.answers:
        if key.partition("(")[0] not in FILE_TOPICS and not _is_about(key, names):
            problems.append(f"The answer “{key}” matches no column and question. Correct or remove it.")
    if plan.date is None and plan.repeats is None:
        problems += [
            f"The plan has `{field}` and no date column to apply it to. Name the date column, or remove it."
            for field in ("after", "extracted_on")
            if getattr(plan, field)
        ]
    if problems:
        raise InputError(*problems)


def _synthetic_among_real(sheet: Sheet) -> Array | None:
    for name, cells in sheet.columns.items():
        if not is_id_name(name):
            continue
        # A prefix is far quicker to test on a million ids, and nearly always they all have it or none does.
        if 0 < pc.starts_with(cells.texts, "SYN").true_count < len(cells.texts):
            made = matches(cells.texts, spellings.SYNTHETIC_ID)
            if made.any() and not matches(cells.texts.filter(~made), spellings.NO_RESULT).all():
                return made[cells.codes]
    return None


def patient_rows(sheet: Sheet, remarks: Remarks) -> Sheet:
    """Without the rows that the user says are totals, or are left over from the synthetic example."""
    if rows := sheet.maybe_totals:
        text = "The first cell reads like a total, and the others could be a patient's. Which is it?"
        options = {"skip": "Totals: skip them", "keep": "Patients: keep them"}
        key = f"totals({rows[0]} to {rows[-1]})"
        if remarks.ask(Problem(text, rows=rows, key=key, options=options), signed="skip") != "keep":
            sheet = sheet.without_rows(np.isin(sheet.rows, rows), "Total rows, confirmed and skipped")
    if (made := _synthetic_among_real(sheet)) is not None:
        text = f"{made.sum():,} of {len(made):,} rows have the synthetic example's ids. Are they left over?"
        options = {"skip": "Yes: skip them", "keep": "No: keep them"}
        question = Problem(text, rows=tuple(sheet.rows[made].tolist()), key="synthetic", options=options)
        if remarks.ask(question, signed="keep") == "skip":
            sheet = sheet.without_rows(made, "Rows of the synthetic example, skipped")
    return sheet


def check_inputs(rows: pd.DataFrame, plan: Plan) -> None:
    """Each chosen column holds something, and holds it on the rows that have an outcome."""
    inputs, has_outcome = [*plan.predictors, *plan.scores], rows[plan.outcome].notna().to_numpy()
    problems = []
    for name in [
        plan.outcome,
        *inputs,
        *(name for name in plan.subgroups if name not in inputs),
        *plan.rival_scores,
    ]:
        known = rows[name].notna().to_numpy()
        if not known.any() and not plan.may_lack(name):
            text = (
                "It is empty, or missing in every row. If it holds formulas, open the workbook and save it "
                "again, so that they are calculated. Otherwise fill it in, or choose another column."
            )
            problems.append(Problem(text, name))
        elif name in inputs and has_outcome.any() and (known & has_outcome).sum() < known.sum() / 50:
            text = (
                f"It and the outcome, “{plan.outcome}”, are on different rows. Export one row for each "
                "attendance, with its outcome beside the values known on arrival."
            )
            problems.append(Problem(text, name))
    if problems:
        raise InputError(*problems)


def _absent_values(column: pd.Series, condition: Condition, plan: Plan) -> list[str]:
    """Those that a condition names, and that are no level of the file or of the plan."""
    if not levels(column):
        return []
    known = set(map(spellings.label_key, plan.column(condition.column).levels))
    values = [value for value in condition.values if spellings.label_key(value) not in known]
    return [value for value in values if not is_level(column, value).any()]


def check_conditions(rows: pd.DataFrame, plan: Plan, remarks: Remarks, *, from_record: bool) -> None:
    for condition in (each for each in plan.conditions if each.column in rows):
        name = condition.column
        if reason := plan.why_never_met(condition):
            remarks.problems.append(Problem(reason, name))
            continue
        met, absent = meets(rows, condition, plan), _absent_values(rows[name], condition, plan)
        for value in absent:
            text = f"A condition names “{value}”, and its values are {', '.join(levels(rows[name]))}."
            if from_record:  # it existed when the rule was signed, and a quarter may pass without it
                key, options = f"{name}:unseen({value.replace('=', '')})", {"keep": "No: none came this time"}
                remarks.ask(
                    Problem(f"{text} Was it renamed? If so, correct the file.", name, (), key, options)
                )
            else:
                remarks.problems.append(Problem(f"{text} Name one of those.", name))
        if condition in plan.rules and not met.any():
            text = f"no row meets the rule “{plan.describe(condition)}”"
            remarks.notes.append(Note(name, text, is_warning=True))
