"""Mount the live panel, which reports the ratio through the tab's link when the slider is released."""

import weakref

import streamlit as st

from pages.shared import widgets
from pages.shared.header import Screen
from riskcore.present.html import asset
from riskcore.present.panel import panel
from riskcore.study.findings.decision import Decision
from riskcore.study.trade_off import trade_off


def live_panel(screen: Screen, decision: Decision) -> None:
    # Kept until the desk changes, so that coming back to this page formats nothing again.
    made_for, shown = st.session_state.get("panel-shown", (lambda: None, {}))
    if made_for() is not screen.desk:
        shown = panel(decision, trade_off(screen.analysis), screen.source, screen.desk.view.scale)
        st.session_state["panel-shown"] = weakref.ref(screen.desk), shown
    mount = widgets.component("panel", asset("panel.html"))
    mount(key="panel", data=shown | {"heard": st.session_state.get("heard")})
