"""The line at the top of every page: what is shown, the shared ratio, and model B."""

from functools import partial

import streamlit as st

from pages.shared import session, widgets
from pages.shared.store import Desk
from riskcore import Analysis, InputError
from riskcore.decision.tally import ratio_at, threshold_at
from riskcore.present import source
from riskcore.present.html import part


def set_ratio(desk: Desk, ratio: float | None) -> None:
    threshold_at(float("nan") if ratio is None else ratio)
    desk.meeting = desk.meeting.but(ratio=ratio)


def _set_shift(desk: Desk, shift: float) -> None:
    if not shift:
        raise InputError("With a shift of 0, model B is model A. Type a shift above or below 0.")
    desk.shift, desk.show_b = round(shift, 4), True


def _adjust(desk: Desk) -> None:
    number = partial(widgets.kept, st.number_input, format="%g")
    number("Cost ratio, typed", desk.meeting.ratio, partial(set_ratio, desk), step=5.0)
    threshold = float(f"{100 * threshold_at(desk.meeting.ratio):.4g}")
    number(
        "Or a risk threshold (%)",
        threshold,
        lambda t: set_ratio(desk, ratio_at(widgets.as_share(t) or 0)),
        step=0.5,
    )
    with st.form("costs", border=False), st.container(horizontal=True, vertical_alignment="bottom"):
        st.number_input("Or the cost of a miss", 0.0, value=None, format="%g", key="cost-miss")
        st.number_input("and of acting needlessly", 0.0, value=None, format="%g", key="cost-action")
        st.form_submit_button("Use costs", on_click=_use_costs, args=(desk,))
    number(
        "Model B's shift in log-odds (below 0: it under-predicts)", desk.shift, partial(_set_shift, desk),
        min_value=-session.LARGEST_SHIFT, max_value=session.LARGEST_SHIFT, step=0.05,
    )  # fmt: skip


def _use_costs(desk: Desk) -> None:
    miss, action = st.session_state["cost-miss"], st.session_state["cost-action"]
    try:
        set_ratio(desk, miss / action if miss and action else None)
    except InputError:
        st.session_state.refused = "Type both costs, each above 0."


def header(*, controls: bool = True, has_slider: bool = False) -> tuple[Desk, Analysis]:
    desk, analysis = session.desk(), session.analysis()
    with st.container(horizontal=True, vertical_alignment="center", key="header"):
        details = source.status(analysis)
        if controls and not has_slider:
            details += f" · ratio {desk.meeting.ratio:.4g}" + " · B is simulated" * desk.show_b
        if controls and desk.pending:
            details += " · your file is waiting on the Data page"
        st.html(part("status", analysis.extract.name, analysis.extract.synthetic, details))
        if controls:
            widgets.kept(st.toggle, "Show model B", desk.show_b, partial(setattr, desk, "show_b"))
            box = st.popover("Adjust", icon=":material/tune:", key="adjust", size="small", on_change="rerun")
            if box.open:
                with box:
                    _adjust(desk)
            st.page_link("pages/data.py", label="Upload an extract", icon=":material/upload:")
    widgets.problem(st.session_state.pop("refused", ""))
    return desk, analysis
