"""Where the figures come from: the rows, the ledger, the plan and the limits of it all."""

import csv
import io
import re

import pandas as pd

from riskcore.present.formats import Table, capital, count, counted, listing, short
from riskcore.spec.plan import Plan, Repeats
from riskcore.spec.problems import Problem
from riskcore.study.source import Judged, Origin, Source


def limits(source: Source) -> str:
    tested = "The score was tested on this extract only"
    if source.judged is Judged.ON_ITS_OWN_ROWS:
        tested = "Its map to risk was learned from the same rows that judge it"
    elif source.origin in (Origin.FITTED, Origin.POINTS) and not source.frozen:
        tested = "Validation is internal: the test rows come from the same extract"
    return (
        "A score estimates a rate among similar patients and is no diagnosis. The threshold is a clinical "
        f"choice. Outcomes were recorded under the care given then. {tested}. Averages can hide subgroups. "
        "This is for evaluating a policy, not for deciding about a patient."
    )


def rows_judged(source: Source) -> str:
    rows = source.plan.wording.rows
    return counted(source.n, rows, rows) + (" kept back for testing" if source.is_split else "")


def model_name(source: Source) -> str:
    score = source.plan.primary_score
    name = source.plan.label(score) if score else "the fitted model"
    if source.frozen and source.origin is not Origin.RULE:
        return f"{name}, frozen and recalibrated" if source.recalibrated else f"{name}, frozen"
    if source.origin is Origin.RULE:
        return f"{name}, a fixed rule"
    if source.origin is Origin.FITTED:
        return name
    if source.origin is Origin.POINTS:
        return f"{name}, mapped to risk"
    return f"{name}, recalibrated" if source.recalibrated else f"{name}, as supplied"


def subject(source: Source, *, with_rules: bool = False) -> str:
    """Model A as a sentence speaks of it, by the name that its row and its line have."""
    score = source.plan.primary_score
    name = source.plan.label(score) if score else "fitted model"
    if source.origin is Origin.RULE:
        name = f"rule “{name}”"
    elif score and not re.search(r"\b(score|model|index)\b", name, re.IGNORECASE):
        name += " score"
    elif re.fullmatch(r"(Risk )?(score|model|index)", name, re.IGNORECASE):
        name = name.lower()
    name = f"the recalibrated {name}" if source.recalibrated else f"the {name}"
    if with_rules and source.plan.rules:
        return f"{name} with its {'rule' if len(source.plan.rules) == 1 else 'rules'}"
    return name


def which_sites(source: Source) -> str:
    """Of figures that are not one site's view. Empty if the plan has no site."""
    if source.plan.site is None:
        return ""
    return f"all sites but {listing(source.sites_left_out)}" if source.sites_left_out else "all sites"


def status(source: Source) -> str:
    parts = [rows_judged(source), counted(source.events, "event")]
    if source.frozen:
        parts.insert(0, "Frozen model")
    elif source.plan.primary_score:
        parts.insert(0, capital(model_name(source)))
    if source.plan.rules:
        parts.append("with rules")
    return " · ".join(parts)


def answer(source: Source) -> str:
    read, left_out = source.flow["rows"].iloc[0], source.flow[source.flow["left_out"]]
    opening = f"Of {count(read)} rows read"
    if source.plan.repeats:
        stays = source.flow[source.flow["is_total"]].iloc[1]
        opening = f"The {count(read)} scores read are of {count(stays['rows'])} stays. Of those"
        read, left_out = stays["rows"], left_out.loc[stays.name :]
    rows, events = left_out["rows"].sum(), left_out["events"].sum()
    gone = f"{count(rows)} {'was' if rows == 1 else 'were'} left out, with {counted(events, 'event')}"
    rest = gone if rows else f"{'no stay' if source.plan.repeats else 'none'} was left out"
    return f"{opening}, {count(read - rows)} were analysed; {rest}."


def flow_table(source: Source) -> Table:
    return [
        {"Step": f"Left out: {step}" if left_out else step, "Rows": count(rows), "Events": count(events)}
        for step, left_out, rows, events, _ in source.flow.itertuples(index=False)
    ]


def notes_table(source: Source) -> Table:
    return [
        {
            "Column": source.plan.label(note.column) if note.column else "Whole file",
            "What was found": f"Warning: {note.text}" if note.is_warning else note.text,
            "Rows": "" if note.count_ is None else count(note.count_),
        }
        for note in source.notes
    ]


def file_warnings(source: Source) -> list[str]:
    return [f"Warning: {note.text}." for note in source.notes if note.is_warning]


def split_in_words(source: Source) -> str:
    split = source.plan.split
    if not source.is_split:
        return {
            Judged.NOTHING_LEARNED: "None: nothing was learned from this file, so every row is judged",
            Judged.ON_ITS_OWN_ROWS: "Every row is judged, by one map to risk that was learned from them all",
            Judged.FOLD_BY_FOLD: "Every row is judged by a fit that did not see it: ten folds of patients, "
            f"seed {split.seed}. The model shown is fitted on all rows",
        }[source.judged]
    if split.held_out:
        return f"Held out where {source.plan.describe(split.held_out)}"
    if split.method == "date":
        return f"The latest {split.share:.0%} held out"
    unit = "patients" if split.method == "patient" else "rows, in file order,"
    text = f"{split.share:.0%} of {unit} held out, stratified on the outcome, seed {split.seed}"
    if source.patients_on_both_sides:
        text += f". This leaves {counted(source.patients_on_both_sides, 'patient')} on both sides"
    return text


def repeats_in_words(repeats: Repeats) -> str:
    hours = counted(repeats.warning_hours, "hour", show=short)
    early = f"more than {hours} before" if repeats.warning_hours else "before"
    return (
        f"Only scores written {early} the event count, and a stay alerts at most once in "
        f"{counted(repeats.hours_between_alerts, 'hour', show=short)}"
    )


def plan_table(source: Source) -> Table:
    plan = source.plan
    stated = {
        "Outcome": plan.label(plan.outcome),
        "Evaluated": capital(model_name(source)),
        "Predictors": ", ".join(map(plan.label, plan.predictors)),
        "Scores": ", ".join(map(plan.label, plan.scores)),
        "Scores repeat": repeats_in_words(plan.repeats) if plan.repeats else "",
        "Compared with": ", ".join(map(plan.label, plan.rivals[len(plan.scores) :])),
        "Rows included": listing(map(plan.describe, plan.include), 20),
        f"Always {plan.wording.act}": "; ".join(map(plan.describe, plan.rules)),
        "Split": split_in_words(source),
        "Questions answered": "; ".join(f"{key} = {value}" for key, value in plan.answers.items()),
    }
    return [{"Choice": name, "In this plan": value} for name, value in stated.items() if value]


def group_label(plan: Plan, column: str, group: str) -> str:
    return ": ".join(filter(None, [column and plan.label(column), group]))


def group_labels(plan: Plan, table: pd.DataFrame) -> list[str]:
    return [
        group_label(plan, column, group)
        for column, group in zip(table["column"], table["group"], strict=True)
    ]


def feature_label(plan: Plan, column: str, level: str) -> str:
    """A yes goes without saying: "Diabetes", and not "Diabetes: yes"."""
    return group_label(plan, column, "" if level == "yes" else level)


def problem_list(problems: list[Problem]) -> bytes:
    """A CSV for whoever must fix the extract: row numbers, and never their contents."""
    file = io.StringIO()
    rows = [[p.column, p.text, " ".join(map(str, p.rows[:3000])), len(p.rows) or ""] for p in problems]
    safe = [[f"'{cell}" if str(cell).startswith(tuple("=+-@\t\r")) else cell for cell in row] for row in rows]
    csv.writer(file).writerows([["column", "problem", "first rows", "rows in all"], *safe])
    return file.getvalue().encode("utf-8-sig")
