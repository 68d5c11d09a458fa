"""Below the live panel: our volume and limits, options, and always-admit rules."""

from functools import partial

import streamlit as st

from pages.shared import intake, widgets
from pages.shared.store import Desk
from riskcore import Analysis, Condition
from riskcore.decision.meeting import MOST_OPTIONS
from riskcore.extract.clean import describe
from riskcore.present import tools
from riskcore.present.sweep import Scale, volume


def _change(desk: Desk, field: str, value: object) -> None:
    desk.meeting = desk.meeting.but(**{field: value})


def limits(desk: Desk, analysis: Analysis) -> None:
    meeting, words = desk.meeting, analysis.plan.wording
    number = partial(widgets.kept, partial(st.number_input, value=None), min_value=0.0, format="%g", step=1.0)
    from_dates = f"{analysis.per_week:.0f}, from the dates" if analysis.per_week else None
    with st.container(horizontal=True, vertical_alignment="bottom"):
        label = widgets.plain(f"{words.rows.capitalize()} a week")
        number(
            label, meeting.per_week, lambda n: _change(desk, "per_week", n or None), placeholder=from_dates
        )
        number("Length of stay (days)", meeting.stay_days, lambda n: _change(desk, "stay_days", n or None))
        number("Bed limit", meeting.beds, partial(_change, desk, "beds"))
        number(
            widgets.plain(f"Safety limit: events among those {words.spared} (%)"),
            widgets.as_percent(meeting.safety_limit),
            lambda percent: _change(desk, "safety_limit", widgets.as_share(percent or None)),
            max_value=99.9,
            step=0.1,
        )
    if meeting.beds is not None and not (meeting.stay_days and volume(analysis, meeting)):
        widgets.note("To count beds, give the number a week and the length of stay.")


def options(desk: Desk, analysis: Analysis) -> None:
    def pin() -> None:
        desk.meeting = desk.meeting.pin(st.session_state["option-name"])

    meeting = desk.meeting
    full = len(meeting.options) == MOST_OPTIONS and all(
        option.ratio != meeting.ratio for option in meeting.options
    )
    with (
        st.form("pin", clear_on_submit=True, border=False),
        st.container(horizontal=True, vertical_alignment="bottom"),
    ):
        st.text_input("Name this option", max_chars=60, key="option-name", width=320)
        st.form_submit_button(f"Pin ratio {meeting.ratio:.4g}", on_click=pin, disabled=full)
    widgets.table(tools.options(analysis, meeting, Scale.named(desk.scale, volume(analysis, meeting))))
    with st.container(horizontal=True):
        for option in meeting.options:
            rest = [other for other in meeting.options if other != option]
            label = widgets.plain(f"Unpin {option.name}")
            st.button(
                label,
                f"unpin-{option.ratio}",
                type="tertiary",
                on_click=_change,
                args=(desk, "options", rest),
            )


def rules(desk: Desk, analysis: Analysis) -> None:
    plan = analysis.plan
    widgets.table(tools.marker_table(analysis, desk.meeting.ratio))
    if analysis.frozen:
        widgets.note("The rules are frozen with the model.")
        return
    with st.container(horizontal=True, vertical_alignment="bottom"):
        names = list(dict.fromkeys([*plan.predictors, *plan.scores, *plan.subgroups]))
        names.sort(key=lambda name: plan.column(name).kind != "yes_no")
        label = widgets.plain(f"Always {plan.wording.act} with")
        name = st.selectbox(label, names, format_func=plan.label, width=260)
        rule, kind = Condition(column=name), plan.column(name).kind
        if kind == "number":
            low = st.number_input("At or above", value=None, format="%g", width=160)
            rule = rule.but(
                at_least=low, at_most=st.number_input("At or below", value=None, format="%g", width=160)
            )
        elif kind == "category":
            rule = rule.but(values=st.multiselect("Values", analysis.cohort.columns[name].levels, width=320))
        ready = rule not in plan.rules and (kind == "yes_no" or rule != Condition(column=name))
        st.button(
            "Add rule",
            disabled=not ready,
            on_click=partial(intake.replan, desk, analysis, rules=[*plan.rules, rule]),
        )
    with st.container(horizontal=True):
        for at, held in enumerate(plan.rules):
            remove = partial(
                intake.replan, desk, analysis, rules=[other for other in plan.rules if other != held]
            )
            st.button(
                widgets.plain(f"Remove: {describe(held, plan)}"),
                f"rule-{at}",
                type="tertiary",
                on_click=remove,
            )
