"""The form that turns a file's columns into a Plan.

A widget's key is a path, with a column's name in quotes, so that no name can make two keys alike.
"""

from functools import partial
from typing import Any

import streamlit as st

from pages.shared import mapping_stays, widgets
from pages.shared.desk import Pending
from pages.shared.follow_up import date_input
from pages.shared.mapping_columns import column_settings, readings
from pages.shared.mapping_details import rows_to_include, rules_to_keep, split_settings
from pages.shared.mapping_start import SINGLE_ROLES, first_sheet, starting_point
from riskcore import Column, InputError, Plan
from riskcore.extract.cells import Sheet
from riskcore.extract.labels import choices
from riskcore.extract.locate import describe_sheet
from riskcore.extract.spellings import NO, YES, label_key
from riskcore.extract.yes_no import answered_events
from riskcore.spec.plan import ACTIONS, ALERTS, Wording

ROLES = (*SINGLE_ROLES, "predictors", "scores", "subgroups", "decoys")
MAY_SHARE = [{"subgroups", role} for role in ("predictors", "scores", "decoys", "site", "practice")]
MAY_SHARE.append({"site", "predictors"})
Fields = dict[str, Any]


def _take_from_other_roles(key: str, role: str) -> None:
    """A column that is given a role leaves the one that it had."""
    state = st.session_state
    taken = [state[f"{key}/{role}"]] if role in SINGLE_ROLES else state[f"{key}/{role}"]
    for other in ROLES:
        held = state.get(f"{key}/{other}")
        if other == role or {role, other} in MAY_SHARE or not held:
            continue
        if other in SINGLE_ROLES:
            state[f"{key}/{other}"] = None if held in taken else held
        else:
            state[f"{key}/{other}"] = [name for name in held if name not in taken]


def _role(sheet: Sheet, fields: Fields, key: str, label: str, role: str, if_none: str = "None") -> None:
    own, names, changed = f"{key}/{role}", list(sheet.columns), partial(_take_from_other_roles, key, role)
    if role in SINGLE_ROLES:
        st.session_state.setdefault(own, fields.get(role))
        fields[role] = st.selectbox(label, names, None, key=own, on_change=changed, placeholder=if_none)
    else:
        st.session_state.setdefault(own, list(fields.get(role, [])))
        fields[role] = st.multiselect(label, names, key=own, on_change=changed, placeholder="None", wrap=True)


def _event_values(sheet: Sheet, fields: Fields, key: str) -> Column:
    outcome = fields["outcome"]
    spec, options = (
        fields["columns"].get(outcome, Column()),
        choices(sheet.columns[outcome]) if outcome else {},
    )
    stated = set(map(label_key, spec.yes)) or answered_events(outcome, fields.get("answers", {}))
    if not stated and set(options) <= YES | NO | {"none", "-"}:
        stated = set(YES)
    before = [value for value in options if value in stated]
    label, own = "Value that means the event", f"{key}/values/{outcome!r}"
    events = st.multiselect(label, options, before, options.__getitem__, key=own, placeholder="Choose")
    # What the other values mean is the reader's to settle: some may be lost to follow-up.
    return spec if set(events) == set(before) else spec.but(yes=events, no=[])


def _event_name(words: Wording, key: str) -> Wording:
    event = st.text_input("The event, as in “missing one …”", words.event, 50, key).strip() or "event"
    return words if event == words.event else words.but(event=event, events=f"{event}s")


def _action(words: Wording, key: str) -> Wording:
    actions = {"admit": ACTIONS["admit"]} | ACTIONS | {words.act: words}
    act = st.selectbox("The action at high risk", actions, list(actions).index(words.act), key=key)
    return actions[act].but(event=words.event, events=words.events)


def _outcome_and_its_words(sheet: Sheet, fields: Fields, key: str) -> None:
    before, words = fields["outcome"], fields.get("wording", Wording())
    places = st.columns(4)
    with places[0]:
        _role(
            sheet,
            fields,
            key,
            "Outcome",
            "outcome",
            "A time of the event" if fields.get("repeats") else "None",
        )
    outcome = fields["outcome"]
    with places[1]:
        fields["columns"][outcome] = _event_values(sheet, fields, key)
    if outcome != before:  # words chosen for one outcome must not describe another
        words = words.but(event="event", events="events")
    with places[2]:
        words = _event_name(words, f"{key}/event/{outcome!r}")
    if fields.get("repeats"):
        fields["wording"] = ALERTS.but(event=words.event, events=words.events)
        return
    with places[3]:
        fields["wording"] = _action(words, f"{key}/act")


def _other_roles(sheet: Sheet, fields: Fields, key: str) -> None:
    labels = {"id": "Patient id", "date": "Date", "site": "Site", "practice": "What was actually done"}
    if repeats := fields.get("repeats"):
        labels = {"scores": "Scores to evaluate"} | {role: labels[role] for role in labels if role != "date"}
        fields |= {"predictors": [], "date": None}
    for place, (role, label) in zip(st.columns(4), labels.items(), strict=True):
        with place:
            _role(sheet, fields, key, label, role)
    if not repeats:
        left, right = st.columns([3, 1])
        with left:
            _role(sheet, fields, key, "Predictors to fit", "predictors")
        with right:
            _role(sheet, fields, key, "Existing scores to evaluate", "scores")
    if fields["date"]:
        with st.container(horizontal=True, vertical_alignment="bottom"):
            days = fields.get("follow_up_days", 0)
            days = st.number_input("Days of follow-up", 0, 36_500, days, key=f"{key}/days", width=180)
            taken = date_input(fields.get("extracted_on"), f"{key}/taken")
            widgets.note("Given both, rows too recent for their outcome to be known are left out.")
        fields |= {"follow_up_days": days, "extracted_on": taken}


def _plan(fields: Fields, sheet_name: str | None) -> Plan:
    if fields.get("repeats"):
        fields = fields | mapping_stays.as_planned(fields)
    if fields["outcome"] is None:
        raise InputError("Choose the outcome.")
    if not (fields["predictors"] or fields["scores"]):
        raise InputError("Choose predictors to fit, or an existing score to evaluate.")
    rivals = [
        *fields["scores"],
        *fields.get("rival_scores", ()),
        *(rule.name for rule in fields.get("compare", ())),
    ]
    changes = {
        "evaluate": fields.get("evaluate") if fields.get("evaluate") in rivals else None,
        "rival_scores": [name for name in fields.get("rival_scores", ()) if name not in fields["scores"]],
        "answers": fields.get("answers", {}) | ({"sheet": sheet_name} if sheet_name else {}),
        "columns": {},
    }
    if not (fields["date"] or fields.get("repeats")):
        changes |= {"after": None, "extracted_on": None}
    plan = Plan.checked(fields | changes)
    about_used = tuple(f"{name}:" for name in plan.used)
    return plan.but(
        columns={name: spec for name, spec in fields["columns"].items() if name in plan.used},
        answers={
            key: value for key, value in plan.answers.items() if ":" not in key or key.startswith(about_used)
        },
    )


def mapping_form(pending: Pending) -> Plan | None:
    """The Plan, once the user asks for the analysis."""
    sheets, name = pending.extract.sheets, first_sheet(pending)
    if is_choice := len(sheets) + len(pending.extract.faults) > 1:
        describe, own = partial(describe_sheet, pending.extract), f"map-{pending.number}"
        name = st.selectbox("Sheet", sheets, list(sheets).index(name), describe, key=own, width=400)
        widgets.note(
            *(str(problem) for fault in pending.extract.faults.values() for problem in fault.problems)
        )
    extract, own_sheet, key = pending.extract, sheets[name], f"map-{pending.number}/{name!r}"
    planned = pending.plan and pending.plan.repeats
    sheet = mapping_stays.with_its_events(extract, own_sheet, planned.event_time if planned else None)
    # The draft is filled in as the form is drawn, so that leaving the page loses nothing.
    if name not in pending.draft:
        pending.draft[name] = {"columns": {}, "subgroups": []} | starting_point(sheet, pending.plan)
    fields = pending.draft[name]

    if sheet.encoding:
        widgets.note(f"Text was read as {sheet.encoding}. If names look garbled, save the file as CSV UTF-8.")
    if not mapping_stays.is_settled(extract, own_sheet, fields, key):
        return None
    if fields.get("repeats"):
        fields["repeats"] = mapping_stays.stay_settings(extract, own_sheet, fields["repeats"], key)
        sheet = mapping_stays.with_its_events(extract, own_sheet, fields["repeats"]["event_time"])
    _outcome_and_its_words(sheet, fields, key)
    _other_roles(sheet, fields, key)
    if pending.plan:
        rules = starting_point(sheet, pending.plan)["rules"]
        fields["rules"] = rules_to_keep(pending.plan, rules, key)
    shown, action = st.container(), st.container()
    try:
        with st.expander("Subgroups, decoys and rows to include"):
            with st.container(horizontal=True):
                label = "More subgroups (categories among the predictors are already in)"
                _role(sheet, fields, key, label, "subgroups")
                _role(sheet, fields, key, "Decoys: checked, never in the model", "decoys")
            fields["include"] = rows_to_include(sheet, fields.get("include", ()), key)
        with shown:
            fields["columns"] |= (specs := readings(sheet, fields, key))
        with st.expander("The split, repeated scores, and the name of the analysis"):
            mapping_stays.switch(fields, key)
            fields["split"] = split_settings(sheet, fields, key)
            title = fields.get("name", "Risk analysis")
            fields["name"] = st.text_input("Name of the analysis", title, 80, f"{key}/name")
        with st.expander("Each column: name, unit, valid range and missing values"):
            described = {column: spec for column, spec in specs.items() if column not in fields["scores"]}
            fields["columns"] |= column_settings(described, key)
        if sheet.forgotten:
            dropped = ", ".join(sheet.forgotten)
            widgets.note(
                f"Dropped as identifiers or free text: {dropped}. To use one, upload the file again."
            )
        return (
            _plan(fields, name if is_choice else None) if action.button("Analyse", type="primary") else None
        )
    except InputError as error:
        with action:
            widgets.problem(str(error))
        return None
