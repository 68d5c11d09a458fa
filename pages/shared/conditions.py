"""A form for one condition on a column. Its button sends what is in the boxes, typed a moment ago or not."""

from collections.abc import Callable, Sequence

import streamlit as st

from pages.shared import typed, widgets
from riskcore import Condition, InputError


def _as_typed(name: str, key: str, kind: str | None, has_values: bool) -> Condition:
    state, condition = st.session_state, Condition(column=name)
    if has_values:
        condition = condition.but(values=state[f"{key}-values"])
    elif kind == "number":
        low, high = typed.number(state[f"{key}-low"]), typed.number(state[f"{key}-high"])
        either = state[f"{key}-either"] and None not in (low, high)
        condition = condition.but(at_least=low, at_most=high, either=either)
    if kind != "yes_no" and condition == Condition(column=name):
        raise InputError("Choose at least one value." if has_values else "Type a number in one of the boxes.")
    return condition


def condition_form(
    name: str, kind: str | None, values: Sequence[str], button: str, take: Callable[[Condition], None]
) -> None:
    key = f"{button}-{name}"

    def submit() -> None:
        try:
            take(_as_typed(name, key, kind, bool(values)))
        except InputError as error:
            st.session_state[f"{key}-refused"] = str(error)

    with st.form(key, border=False), st.container(horizontal=True, vertical_alignment="bottom"):
        if values:
            st.multiselect("Values", values, key=f"{key}-values", width=320)
        elif kind == "number":
            st.text_input("At or above", key=f"{key}-low", width=120)
            st.text_input("At or below", key=f"{key}-high", width=120)
            st.checkbox("Either end", key=f"{key}-either", help="Meeting one of the two is enough")
        st.form_submit_button(button, on_click=submit)
    widgets.problem(st.session_state.pop(f"{key}-refused", ""))
