"""Where the figures come from: the rows, the ledger, the plan and the limits of it all."""

import csv
import io

from riskcore.analysis import Analysis, remembered
from riskcore.estimate import disclose
from riskcore.extract.clean import describe
from riskcore.present.formats import Table, capital, count, listing
from riskcore.results import flow
from riskcore.spec.plan import FITTED, Plan
from riskcore.spec.problems import Problem


def limits(analysis: Analysis) -> str:
    tested = "The score was tested on this extract only"
    if analysis.model.training and not analysis.frozen:
        tested = "Validation is internal: the test rows come from the same extract"
    return (
        "A score estimates a rate among similar patients and is no diagnosis. "
        "The threshold is a clinical choice. "
        f"Outcomes were recorded under the care given then. {tested}. Averages can hide subgroups. "
        "This is for evaluating a policy, not for deciding about a patient."
    )


def rows_judged(analysis: Analysis) -> str:
    which = "" if analysis.held_out.all() else "held-out "
    return f"{count(analysis.sample.size)} {which}{analysis.plan.wording.rows}"


def model_name(analysis: Analysis) -> str:
    plan, model = analysis.plan, analysis.model
    name = "the fitted model" if plan.lead == FITTED else plan.label(plan.lead)
    if analysis.frozen:
        return f"{name}, frozen{' and recalibrated' if model.updated else ''}"
    if plan.lead == FITTED:
        return name
    return (
        f"{name}, "
        f"{'mapped to risk' if model.training else 'recalibrated' if model.updated else 'as supplied'}"
    )


def status(analysis: Analysis) -> str:
    parts = [rows_judged(analysis), f"{count(analysis.sample.events)} events"]
    if analysis.frozen:
        parts.insert(0, "Frozen model")
    elif analysis.plan.scores:
        parts.insert(0, capital(model_name(analysis)))
    return " · ".join(parts + ["with rules"] * bool(analysis.plan.rules))


def answer(analysis: Analysis) -> str:
    ledger, analysed = analysis.cohort.ledger, len(analysis.cohort)
    lost = sum(step.events for step in ledger.steps)
    gone = f"{count(ledger.rows_read - analysed)} were left out, with {count(lost)} event{'s' * (lost != 1)}"
    return (
        f"Of {count(ledger.rows_read)} rows read, {count(analysed)} were analysed; "
        f"{gone if ledger.steps else 'none was left out'}."
    )


@remembered
def flow_table(analysis: Analysis) -> Table:
    return [
        {"Step": f"Left out: {step}" if left_out else step, "Rows": count(rows), "Events": count(events)}
        for step, left_out, rows, events in flow(analysis).itertuples(index=False)
    ]


def notes_table(analysis: Analysis) -> Table:
    return [
        {
            "Column": analysis.plan.label(column) if column else "Whole file",
            "What was found": found,
            "Rows": "" if rows is None else count(disclose(rows, analysis.rounded)),
        }
        for column, found, rows in analysis.cohort.ledger.notes
    ]


def file_warnings(analysis: Analysis) -> list[str]:
    return [note.text for note in analysis.cohort.ledger.notes if note.text.startswith("Warning")]


def split_in_words(analysis: Analysis) -> str:
    split = analysis.plan.split
    if analysis.held_out.all():
        return "None: nothing was learned from this file, so every row is judged"
    if split.held_out:
        return f"Held out where {describe(split.held_out, analysis.plan)}"
    if split.method == "date":
        return f"The latest {split.share:.0%} held out"
    unit = "patients" if split.method == "patient" else "rows, in file order,"
    return f"{split.share:.0%} of {unit} held out, stratified on the outcome, seed {split.seed}"


def plan_table(analysis: Analysis) -> Table:
    plan = analysis.plan
    stated = {
        "Outcome": plan.label(plan.outcome),
        "Model A": capital(model_name(analysis)),
        "Predictors": ", ".join(map(plan.label, plan.predictors)),
        "Scores": ", ".join(map(plan.label, plan.scores)),
        "Rows included": listing((describe(condition, plan) for condition in plan.include), 20),
        f"Always {plan.wording.act}": "; ".join(describe(rule, plan) for rule in plan.rules),
        "Split": split_in_words(analysis),
        "Questions answered": "; ".join(f"{key} = {value}" for key, value in plan.answers.items()),
    }
    return [{"Choice": name, "In this plan": value} for name, value in stated.items() if value]


def group_label(plan: Plan, column: str, group: str) -> str:
    return f"{plan.label(column)}: {group}" if column and group else plan.label(column) if column else group


def problem_list(problems: list[Problem]) -> bytes:
    """A CSV for whoever must fix the extract: row numbers, and never their contents."""
    file = io.StringIO()
    rows = [[p.column, p.text, " ".join(map(str, p.rows[:3000])), len(p.rows) or ""] for p in problems]
    safe = [[f"'{cell}" if str(cell).startswith(tuple("=+-@\t\r")) else cell for cell in row] for row in rows]
    csv.writer(file).writerows([["column", "problem", "first rows", "rows in all"], *safe])
    return file.getvalue().encode("utf-8-sig")
