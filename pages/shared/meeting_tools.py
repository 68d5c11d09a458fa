"""Below the live panel: our volume and limits, options, and always-admit rules."""

from functools import partial

import streamlit as st

from pages.shared import actions, session, widgets
from pages.shared.conditions import condition_form
from pages.shared.desk import Desk
from pages.shared.header import Screen
from riskcore import Condition, InputError
from riskcore.extract.cohort import levels
from riskcore.present import policy as words_for
from riskcore.present.scale import Scale
from riskcore.spec.meeting import MOST_OPTIONS
from riskcore.study import policy
from riskcore.study.findings.decision import Decision


def _change(**changes: object) -> None:
    session.act(Desk.with_meeting, **changes)


def limits(screen: Screen, decision: Decision) -> None:
    meeting, words, per_week = screen.desk.meeting, screen.analysis.plan.wording, screen.source.per_week
    number = partial(
        widgets.desk_widget, partial(st.number_input, value=None), min_value=0.0, format="%g", step=1.0
    )
    with st.container(horizontal=True, vertical_alignment="bottom"):
        number(
            widgets.plain(f"{words.rows.capitalize()} a week"),
            meeting.per_week,
            lambda rows: _change(per_week=rows or None),
            placeholder=f"{per_week:.0f}, from the dates" if per_week else None,
        )
        number("Length of stay (days)", meeting.stay_days, lambda days: _change(stay_days=days or None))
        number("Bed limit", meeting.beds, lambda beds: _change(beds=beds))
        number(
            widgets.plain(f"Safety limit: events among those {words.spared} (%)"),
            widgets.as_percent(meeting.safety_limit),
            lambda percent: _change(safety_limit=widgets.as_share(percent or None)),
            max_value=99.9,
            step=0.1,
        )
    if meeting.beds is not None and not decision.beds:
        widgets.note("To count beds, give the number a week and the length of stay.")


def _pin(desk: Desk) -> Desk:
    return desk.with_meeting(options=desk.meeting.pin(st.session_state["option-name"]).options)


def options(screen: Screen, decision: Decision) -> None:
    pinned, ratio = screen.desk.meeting.options, screen.ratio
    full = len(pinned) == MOST_OPTIONS and all(option.ratio != ratio for option in pinned)
    with (
        st.form("pin", clear_on_submit=True, border=False),
        st.container(horizontal=True, vertical_alignment="bottom"),
    ):
        st.text_input("Name this option", max_chars=60, key="option-name", width=320)
        st.form_submit_button(f"Pin ratio {ratio:.4g}", on_click=partial(session.act, _pin), disabled=full)
    scale, words = Scale.named(screen.desk.view.scale, decision.per_week), screen.analysis.plan.wording
    widgets.table(words_for.options(policy.options(screen.a, pinned), words, decision.beds, scale))
    with st.container(horizontal=True):
        for option in pinned:
            unpin = partial(_change, options=[other for other in pinned if other != option])
            label = widgets.plain(f"Unpin {option.name}")
            st.button(label, f"unpin-{option.ratio}", type="tertiary", on_click=unpin)


def _set_rules(rules: list[Condition]) -> None:
    session.act(actions.replan, rules=rules)


def rules(screen: Screen, _decision: Decision) -> None:
    analysis, plan = screen.analysis, screen.analysis.plan
    widgets.table(words_for.markers(policy.markers(analysis, screen.ratio), plan))
    if analysis.frozen:
        widgets.note("The rules are frozen with the model.")
        return

    def add(rule: Condition) -> None:
        if never := plan.why_never_met(rule):
            raise InputError(never)
        _set_rules(list(dict.fromkeys([*plan.rules, rule])))

    names = list(dict.fromkeys([*plan.predictors, *plan.scores, *plan.subgroups]))
    names.sort(key=lambda name: plan.column(name).kind != "yes_no")
    left, right = st.columns([1, 3], vertical_alignment="bottom")
    name = left.selectbox(widgets.plain(f"Always {plan.wording.act} with"), names, format_func=plan.label)
    with right:
        spec = plan.column(name)
        values = spec.levels if spec.kind == "number" else levels(analysis.cohort[name])
        condition_form(name, spec.kind, values, "Add rule", add)
    with st.container(horizontal=True):
        for at, held in enumerate(plan.rules):
            remove = partial(_set_rules, [other for other in plan.rules if other != held])
            label = widgets.plain(f"Remove: {plan.describe(held)}")
            st.button(label, f"rule-{at}", type="tertiary", on_click=remove)
