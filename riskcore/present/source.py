"""Where the figures come from: the rows, the ledger, the plan and the limits of it all."""

import csv
import io

import pandas as pd

from riskcore.present.formats import Table, capital, count, listing
from riskcore.spec.plan import Plan
from riskcore.spec.problems import Problem
from riskcore.study.source import Origin, Source


def limits(source: Source) -> str:
    tested = "The score was tested on this extract only"
    if source.origin is not Origin.SUPPLIED and not source.frozen:
        tested = "Validation is internal: the test rows come from the same extract"
    return (
        "A score estimates a rate among similar patients and is no diagnosis. The threshold is a clinical "
        f"choice. Outcomes were recorded under the care given then. {tested}. Averages can hide subgroups. "
        "This is for evaluating a policy, not for deciding about a patient."
    )


def rows_judged(source: Source) -> str:
    return f"{count(source.n)} {'held-out ' if source.is_split else ''}{source.plan.wording.rows}"


def model_name(source: Source) -> str:
    score = source.plan.primary_score
    name = source.plan.label(score) if score else "the fitted model"
    if source.frozen:
        return f"{name}, frozen and recalibrated" if source.recalibrated else f"{name}, frozen"
    if source.origin is Origin.FITTED:
        return name
    if source.origin is Origin.POINTS:
        return f"{name}, mapped to risk"
    return f"{name}, recalibrated" if source.recalibrated else f"{name}, as supplied"


def status(source: Source) -> str:
    parts = [rows_judged(source), f"{count(source.events)} events"]
    if source.frozen:
        parts.insert(0, "Frozen model")
    elif source.plan.scores:
        parts.insert(0, capital(model_name(source)))
    if source.plan.rules:
        parts.append("with rules")
    return " · ".join(parts)


def answer(source: Source) -> str:
    read, left_out = source.flow["rows"].iloc[0], source.flow[source.flow["left_out"]]
    rows, events = left_out["rows"].sum(), left_out["events"].sum()
    gone = f"{count(rows)} were left out, with {count(events)} event{'' if events == 1 else 's'}"
    rest = gone if rows else "none was left out"
    return f"Of {count(read)} rows read, {count(read - rows)} were analysed; {rest}."


def flow_table(source: Source) -> Table:
    return [
        {"Step": f"Left out: {step}" if left_out else step, "Rows": count(rows), "Events": count(events)}
        for step, left_out, rows, events in source.flow.itertuples(index=False)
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
        return "None: nothing was learned from this file, so every row is judged"
    if split.held_out:
        return f"Held out where {source.plan.describe(split.held_out)}"
    if split.method == "date":
        return f"The latest {split.share:.0%} held out"
    unit = "patients" if split.method == "patient" else "rows, in file order,"
    return f"{split.share:.0%} of {unit} held out, stratified on the outcome, seed {split.seed}"


def plan_table(source: Source) -> Table:
    plan = source.plan
    stated = {
        "Outcome": plan.label(plan.outcome),
        "Model A": capital(model_name(source)),
        "Predictors": ", ".join(map(plan.label, plan.predictors)),
        "Scores": ", ".join(map(plan.label, plan.scores)),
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
