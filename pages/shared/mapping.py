"""The form that turns a file's columns into a Plan."""

from typing import Any

import streamlit as st

from pages.shared import widgets
from pages.shared.desk import Pending
from pages.shared.mapping_details import column_settings, rows_to_include, split_settings, wording_settings
from riskcore import Column, InputError, Plan
from riskcore.extract.cells import Sheet
from riskcore.extract.labels import choices
from riskcore.extract.locate import locate
from riskcore.extract.reading import Remarks
from riskcore.extract.spellings import NO, YES, label_key
from riskcore.extract.suggest import suggest

SCALES = {
    "probability": "A probability, 0 to 1",
    "percent": "A percentage, 0 to 100",
    "points": "Points or a marker",
}


def _starting_point(sheet: Sheet, plan: Plan | None) -> dict[str, Any]:
    """The plan so far under the file's own column names, or suggestions."""
    if plan is None:
        return suggest(sheet)
    header = locate(sheet, plan, Remarks(plan.answers))
    start: dict[str, Any] = dict(plan)
    start |= {role: header.get(start[role]) for role in ("outcome", "id", "date", "practice")}
    for role in ("predictors", "scores", "subgroups", "decoys"):
        start[role] = [header[name] for name in start[role] if name in header]
    for role in ("include", "rules"):
        start[role] = [c.but(column=header[c.column]) for c in start[role] if c.column in header]
    start["columns"] = {header[name]: spec for name, spec in plan.columns.items() if name in header}
    return start | {"optional": [header[name] for name in plan.optional if name in header]}


def _event_values(sheet: Sheet, outcome: str | None, spec: Column, key: str) -> Column:
    options = choices(sheet.columns[outcome]) if outcome else {}
    usual = set(options) <= YES | NO
    known = [v for v in options if v in map(label_key, spec.yes) or (usual and not spec.yes and v in YES)]
    events = st.multiselect(
        "Value that means the event", options, known, options.__getitem__, key=f"{key}-event-{outcome}"
    )
    if usual and set(events) == set(options) & YES:
        return spec.but(yes=[], no=[])
    return spec.but(yes=events, no=[value for value in options if value not in events] if events else [])


def mapping_form(pending: Pending) -> Plan | None:
    """The Plan, once the user asks for the analysis."""
    sheets = pending.extract.sheets
    name = max(sheets, key=lambda name: len(sheets[name].rows))
    if len(sheets) > 1:
        name = st.selectbox("Sheet", sheets, list(sheets).index(name))
    sheet, key = sheets[name], f"map-{pending.number}-{name}"
    start, names = pending.draft.get(name) or _starting_point(sheet, pending.plan), list(sheet.columns)
    # The draft is filled in as the form is drawn, so that leaving the page loses nothing.
    specs = dict(start.get("columns", {}))
    fields = pending.draft[name] = {**start, "columns": specs}
    if sheet.dropped is not None:
        widgets.note(
            "Columns that the plan did not use were dropped. To choose from them, upload the file again."
        )

    def one(label: str, role: str) -> None:
        st.session_state.setdefault(f"{key}-{role}", start.get(role))
        fields[role] = st.selectbox(label, names, None, key=f"{key}-{role}", placeholder="None")

    def several(label: str, role: str) -> None:
        fields[role] = st.multiselect(
            label, names, start.get(role), key=f"{key}-{role}", placeholder="None", wrap=True
        )

    with st.container(horizontal=True):
        one("Outcome", "outcome")
        outcome = fields["outcome"]
        specs[outcome] = _event_values(sheet, outcome, specs.get(outcome, Column()), key)
        one("Patient id", "id")
        one("Date", "date")
        one("What was actually done", "practice")
    left, right = st.columns([2, 1])
    with left:
        several("Predictors to fit", "predictors")
    with right:
        several("Existing scores to evaluate", "scores")
        for score in fields["scores"]:
            spec = specs.get(score, Column())
            st.session_state.setdefault(f"{key}-scale-{score}", spec.scale)
            label = widgets.plain(f"Scale of {score}")
            scale = st.selectbox(
                label, SCALES, None, SCALES.__getitem__, f"{key}-scale-{score}", placeholder="Work it out"
            )
            specs[score] = spec.but(scale=scale)
    action = st.container()

    try:
        with st.expander("Subgroups, decoys and rows to include"):
            with st.container(horizontal=True):
                several("More subgroups (categories among the predictors are already in)", "subgroups")
                several("Decoys: checked, never in the model", "decoys")
            fields["include"] = rows_to_include(sheet, start.get("include", ()), key)
        with st.expander("Each column: kind, transform, unit, valid range and missing values"):
            described = list(dict.fromkeys([*fields["predictors"], *fields["subgroups"]]))
            specs |= column_settings(sheet, {name: specs.get(name, Column()) for name in described}, key)
        with st.expander("The split, and follow-up"):
            fields |= split_settings(sheet, start, key)
        with st.expander("Wording: the event and the action"):
            same = outcome == start["outcome"]  # words chosen for one outcome must not describe another
            fields |= wording_settings(start if same else {}, f"{key}-{outcome}")
        if not action.button("Analyse", type="primary", disabled=outcome is None):
            return None
        fields["evaluate"] = start.get("evaluate") if start.get("evaluate") in fields["scores"] else None
        answers = start.get("answers", {}) | ({"sheet": name} if len(sheets) > 1 else {})
        plan = Plan.checked(fields | {"answers": answers, "columns": {}})
        return plan.but(columns={name: specs[name] for name in plan.used if name in specs})
    except InputError as error:
        with action:
            widgets.problem(str(error))
        return None
