"""The part of the mapping form for a score that repeats within a stay."""

from dataclasses import replace
from functools import partial
from typing import Any

import streamlit as st

from pages.shared import actions, intake, session, widgets
from riskcore import InputError, Repeats
from riskcore.extract import repeats
from riskcore.extract.cells import Extract, Sheet
from riskcore.extract.suggest import suggest_for_stays

Fields = dict[str, Any]
COLUMNS = {"stay": "Stay", "time": "Time of the score", "event_time": "Time of the event"}
HOURS = {"warning_hours": "Least warning (hours)", "hours_between_alerts": "Hours between alerts"}


def with_its_events(extract: Extract, sheet: Sheet, event_time: str | None) -> Sheet:
    """For the form to choose from: the sheet's columns, and those of the sheet that has the events."""
    holders = [each for each in reversed(extract.sheets.values()) if event_time in each.columns]
    return replace(sheet, columns=sheet.columns | holders[0].columns | sheet.columns) if holders else sheet


def is_settled(extract: Extract, sheet: Sheet, fields: Fields, key: str) -> bool:
    """If the rows look like repeated scores, ask before anything else. The answer shapes the form."""
    answers = fields.get("answers", {})
    if fields.get("repeats") or answers.get(repeats.KEY) == repeats.NO:
        return True
    if (found := repeats.notice(sheet, fields["id"], fields["date"])) is None:
        return True
    question, answer = found.question, answers.get(repeats.KEY)
    if answer is None:
        widgets.say(question.text)
        with st.container(horizontal=True):
            pressed = [value for value, meaning in question.options.items() if st.button(meaning)]
        if not pressed:
            return False
        (answer,) = pressed
    fields["answers"] = answers | {repeats.KEY: answer}
    if answer == repeats.YES:
        fields |= suggest_for_stays(extract, sheet, fields, found.stay, found.time)
        for own in [own for own in map(str, st.session_state) if own.startswith(f"{key}/")]:
            del st.session_state[own]
    st.rerun()
    return True


def switch(fields: Fields, key: str) -> None:
    def switched() -> None:
        is_on = not fields.get("repeats")
        before, st.session_state[f"{key}/switched off"] = (
            st.session_state.get(f"{key}/switched off"),
            fields.get("repeats"),
        )
        fields["repeats"] = before or dict.fromkeys(COLUMNS) if is_on else None
        fields["answers"] = fields.get("answers", {}) | {repeats.KEY: repeats.YES if is_on else repeats.NO}

    is_on = bool(fields.get("repeats"))
    st.checkbox(
        "The score is written many times in a stay", is_on, f"{key}/repeats/{is_on}", on_change=switched
    )


def stay_settings(extract: Extract, sheet: Sheet, start: Fields, key: str) -> Fields:
    everywhere = [name for each in (sheet, *extract.sheets.values()) for name in each.columns]
    chosen, places = dict[str, Any](), iter(st.columns(len(COLUMNS) + len(HOURS)))
    for field, label in COLUMNS.items():
        names = list(dict.fromkeys(everywhere if field == "event_time" else sheet.columns))
        at = names.index(start[field]) if start[field] in names else None
        chosen[field] = next(places).selectbox(label, names, at, key=f"{key}/{field}", placeholder="Choose")
    for field, label in HOURS.items():
        hours = float(start.get(field, Repeats.model_fields[field].default))
        chosen[field] = next(places).number_input(label, 0.0, 8760.0, hours, 1.0, "%g", f"{key}/{field}")
    with st.expander("The events are in a second file", chosen["event_time"] is None):
        intake.extract_uploader("The file that lists the events", partial(session.work, actions.take_events))
    return chosen


def as_planned(fields: Fields) -> Fields:
    """What a Plan's fields become for a score that repeats."""
    chosen = fields["repeats"]
    if absent := [label.lower() for field, label in COLUMNS.items() if chosen[field] is None]:
        raise InputError(f"Choose the {absent[0]}.")
    if not fields["scores"]:
        raise InputError("Choose the score to evaluate.")
    if not chosen["hours_between_alerts"]:
        raise InputError("The hours between alerts must be above 0.")
    return {"outcome": fields["outcome"] or chosen["event_time"], "predictors": [], "rules": [], "date": None}
