"""Mount the live panel, which reports the ratio when the slider is released."""

import streamlit as st

from pages.shared import widgets
from pages.shared.header import set_ratio
from pages.shared.store import Desk
from riskcore import Analysis, InputError
from riskcore.present.panel import panel


def live_panel(desk: Desk, analysis: Analysis) -> None:
    def changed() -> None:
        report = st.session_state["panel"]["report"]
        st.session_state.heard = report["id"]
        desk.scale = report["scale"]
        try:
            set_ratio(desk, report["ratio"])
        except InputError as error:
            st.session_state.refused = str(error)

    with widgets.working():
        shown = panel(analysis, desk.meeting, desk.view.shift, desk.scale)
    mount = widgets.component("panel", widgets.asset("panel.html"))
    mount(key="panel", data=shown | {"heard": st.session_state.get("heard")}, on_report_change=changed)
