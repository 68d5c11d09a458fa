"""Below the live panel: our volume and limits, zones, the room's views, options, and always-admit rules."""

from functools import partial

import streamlit as st

from pages.shared import actions, session, typed, widgets
from pages.shared.conditions import condition_form
from pages.shared.desk import Desk
from pages.shared.header import Screen
from pages.shared.room import ask_button
from riskcore import Condition, InputError
from riskcore.extract.cohort import levels
from riskcore.present import policy as words_for
from riskcore.present.scale import Scale
from riskcore.spec.meeting import MOST_OPTIONS, SiteLimits
from riskcore.study import policy
from riskcore.study.findings.decision import Decision
from riskcore.study.zones import why_no_zones


def _change(**changes: object) -> None:
    session.act(Desk.with_meeting, **changes)


def _set_limit(site: str | None, name: str, text: str) -> None:
    """A volume or a bed limit that is typed at one site is that site's own."""
    value = typed.number(text)
    value = value if name == "beds" else value or None

    def changed(desk: Desk) -> Desk:
        if site is None or name not in SiteLimits.model_fields:
            return desk.with_meeting(**{name: value})
        own = desk.meeting.sites.get(site, SiteLimits()).but(**{name: value})
        return desk.with_meeting(sites={**desk.meeting.sites, site: own})

    session.act(changed)


def _set_safety_limit(text: str) -> None:
    if (percent := typed.number(text.strip().removesuffix("%"))) and not 0 < percent < 100:
        raise InputError("A safety limit lies between 0 and 100%.")
    _change(safety_limit=round(percent / 100, 15) if percent else None)


def limits(screen: Screen, decision: Decision) -> None:
    meeting, words, site = screen.desk.meeting, screen.analysis.plan.wording, screen.site
    own, where = (meeting.sites.get(site, SiteLimits()), f" at {site}") if site else (meeting, "")
    origin = "from the dates" if decision.per_week == screen.source.per_week else "by its share of the rows"

    def box(label: str, name: str, value: float | None, placeholder: str | None = None) -> None:
        widgets.number_box(label, value, partial(_set_limit, site, name), placeholder=placeholder)

    with st.container(horizontal=True, vertical_alignment="bottom"):
        assumed = f"{decision.per_week:.0f}, {origin}" if decision.per_week else None
        box(f"{words.rows.capitalize()} a week{where}", "per_week", own.per_week, assumed)
        box("Length of stay (days)", "stay_days", meeting.stay_days)
        if decision.zones:
            box("Days under observation", "observed_stay_days", meeting.observed_stay_days)
        box(f"Bed limit{where}", "beds", own.beds)
        label = f"Safety limit: events among those {words.spared} (%)"
        widgets.number_box(label, widgets.as_percent(meeting.safety_limit), _set_safety_limit)
    widgets.say(" ".join(texts[decision.position] for texts in words_for.limit_slots(decision).values()))
    stays = "both lengths" if decision.zones else "the length"
    if (own.beds is not None or meeting.stay_days) and not decision.beds:
        widgets.note(f"To count beds, give the number a week and {stays} of stay.")


def zones(screen: Screen, decision: Decision) -> None:
    words = screen.analysis.plan.wording
    if reason := why_no_zones(screen.analysis):
        widgets.note(reason)
        return
    widgets.say(
        f"A second handle parts those who are observed from those who are {words.acted}. The cost ratio "
        f"still decides who is {words.spared}. Each is its own trade-off, so the two have no single net "
        "benefit."
    )
    if decision.zones:
        st.button("Remove the zone to observe", on_click=partial(_change, admit_ratio=None))
    else:
        st.button(
            "Add a zone to observe", on_click=partial(_change, admit_ratio=float(f"{screen.ratio / 4:.2g}"))
        )


def views(screen: Screen, _decision: Decision) -> None:
    widgets.say(
        "Each member gives their own ratio while the results are hidden. They show as dots on the slider."
    )
    with st.container(horizontal=True):
        ask_button("Hide the results and ask the room")
        if screen.desk.meeting.views:
            st.button("Clear the views", on_click=partial(_change, views=()))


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
    widgets.note(f"There is room for {MOST_OPTIONS} options. Unpin one to pin another." if full else "")
    scale, words = Scale.named(screen.desk.view.scale, decision.per_week), screen.analysis.plan.wording
    widgets.table(words_for.options(policy.options(screen.a, pinned), words, decision, scale))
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
