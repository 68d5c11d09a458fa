"""Mount the live panel, which reports the ratio when the slider is released."""

import weakref

import streamlit as st

from pages.shared import session, typed, widgets
from pages.shared.desk import Desk
from pages.shared.header import Screen
from riskcore import InputError
from riskcore.present.html import asset
from riskcore.present.panel import panel
from riskcore.study.findings.decision import Decision
from riskcore.study.trade_off import trade_off


def _ratio(reported: float | str) -> float:
    return typed.ratio(reported) if isinstance(reported, str) else reported


def _released() -> None:
    report = st.session_state["panel"]["report"]
    st.session_state.heard = report["id"]
    session.act(Desk.with_view, scale=report["scale"])
    try:
        second = {} if report["second"] is None else {"admit_ratio": _ratio(report["second"])}
        session.act(Desk.with_meeting, ratio=_ratio(report["ratio"]), **second)
    except InputError as error:
        st.session_state.refused = str(error)


def live_panel(screen: Screen, decision: Decision) -> None:
    # Kept until the desk changes, so that coming back to this page formats nothing again.
    made_for, shown = st.session_state.get("panel-shown", (lambda: None, {}))
    if made_for() is not screen.desk:
        shown = panel(decision, trade_off(screen.analysis), screen.source, screen.desk.view.scale)
        st.session_state["panel-shown"] = weakref.ref(screen.desk), shown
    mount = widgets.component("panel", asset("panel.html"))
    mount(key="panel", data=shown | {"heard": st.session_state.get("heard")}, on_report_change=_released)
