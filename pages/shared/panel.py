"""Mount the live panel, which reports the ratio when the slider is released."""

import streamlit as st

from pages.shared import session, widgets
from pages.shared.desk import Desk
from pages.shared.header import set_ratio
from riskcore import InputError
from riskcore.present.html import asset
from riskcore.present.panel import panel
from riskcore.study.findings.decision import Decision
from riskcore.study.source import Source


def _released() -> None:
    report = st.session_state["panel"]["report"]
    st.session_state.heard = report["id"]
    session.act(Desk.with_view, scale=report["scale"])
    try:
        set_ratio(report["ratio"])
    except InputError as error:
        st.session_state.refused = str(error)


def live_panel(decision: Decision, source: Source, scale: str) -> None:
    shown = panel(decision, source, scale) | {"heard": st.session_state.get("heard")}
    mount = widgets.component("panel", asset("panel.html"))
    mount(key="panel", data=shown, on_report_change=_released)
