"""What the mapping form starts from: the plan so far under the file's own column names, or suggestions."""

from typing import Any

from pages.shared.desk import Pending
from riskcore import InputError, Plan
from riskcore.extract.cells import Sheet
from riskcore.extract.locate import choose_sheet, locate
from riskcore.extract.reading import Remarks
from riskcore.extract.suggest import suggest
from riskcore.spec.plan import ACTIONS

SINGLE_ROLES = ("outcome", "id", "date", "site", "practice")


def first_sheet(pending: Pending) -> str:
    sheets = pending.extract.sheets
    largest = max(sheets, key=lambda name: (not sheets[name].hidden, len(sheets[name].rows)))
    if pending.plan is None:
        return largest
    try:
        return choose_sheet(pending.extract, pending.plan, Remarks(pending.plan.answers))
    except InputError:
        return largest


def _renamed_answers(plan: Plan, header: dict[str, str]) -> dict[str, str]:
    """An answer follows its column. Those about a column that the file lacks have nothing to follow."""
    answers = {key: answer for key, answer in plan.answers.items() if ":" not in key}
    for name in header:
        for key, answer in plan.answers.items():
            if key.startswith(f"{name}:") and key != f"{name}:column":
                answers[header[name] + key.removeprefix(name)] = answer
    return answers


def starting_point(sheet: Sheet, plan: Plan | None) -> dict[str, Any]:
    if plan is None:
        start = suggest(sheet)
        done = (start["practice"] or "").lower()
        return start | {"wording": next((w for w in ACTIONS.values() if w.acted == done), ACTIONS["admit"])}
    header = {name: name for name in sheet.columns} | locate(sheet, plan, Remarks(plan.answers))
    start = dict(plan) | {role: header.get(getattr(plan, role)) for role in SINGLE_ROLES}
    start["subgroups"] = [name for name in plan.subgroups if name != plan.site]
    for role in ("predictors", "scores", "rival_scores", "subgroups", "decoys", "optional"):
        start[role] = [header[name] for name in start[role] if name in header]
    for role in ("include", "rules", "compare"):
        start[role] = [c.but(column=header[c.column]) for c in start[role] if c.column in header]
    if plan.repeats:
        start["repeats"] = {
            name: header.get(value) if isinstance(value, str) else value for name, value in plan.repeats
        }
        start["outcome"] = None if plan.outcome == plan.repeats.event_time else start["outcome"]
    return start | {
        "evaluate": header.get(plan.evaluate or "", plan.evaluate),
        "columns": {header[name]: spec for name, spec in plan.columns.items() if name in header},
        "answers": _renamed_answers(plan, header),
    }
