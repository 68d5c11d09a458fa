"""The line at the top of every page: what is shown, the shared ratio, and model B."""

from dataclasses import dataclass
from functools import partial

import streamlit as st

from pages.shared import actions, session, widgets
from pages.shared.address import LARGEST_SHIFT
from pages.shared.desk import Desk
from pages.shared.routes import saved_in_words
from pages.shared.tab import Tab
from riskcore import Analysis, InputError
from riskcore.core.counts import ratio_at, threshold_at
from riskcore.present.html import part
from riskcore.present.source import status, subject
from riskcore.spec.meeting import checked_ratio
from riskcore.study.source import Source, source_of
from riskcore.study.strategies import Strategy, model_a, model_b


@dataclass(frozen=True)
class Screen:
    """What a page draws from: one desk, as it stood when the page began."""

    desk: Desk

    @property
    def analysis(self) -> Analysis:
        return self.desk.shown.analysis

    @property
    def source(self) -> Source:
        return source_of(self.analysis)

    @property
    def ratio(self) -> float:
        return self.desk.meeting.ratio

    @property
    def a(self) -> Strategy:
        return model_a(self.analysis)

    @property
    def b(self) -> Strategy | None:
        return model_b(self.analysis, self.desk.view.shift) if self.desk.view.show_b else None

    def called(self, *, with_rules: bool = False) -> str:
        """Model A, as a sentence speaks of it."""
        return subject(self.source, beside_b=self.desk.view.show_b, with_rules=with_rules)

    @property
    def models(self) -> list[Strategy]:
        """A, and B if it is shown."""
        return [each for each in (self.a, self.b) if each]


def set_ratio(ratio: float | None) -> None:
    session.act(Desk.with_meeting, ratio=checked_ratio(ratio or 0))


def _set_threshold(percent: float) -> None:
    if not 0 < percent < 100:
        raise InputError("A risk threshold lies strictly between 0 and 100%.")
    set_ratio(ratio_at(widgets.as_share(percent) or 0))


def _set_shift(shift: float) -> None:
    if not shift:
        raise InputError("With a shift of 0, model B is model A. Type a shift above or below 0.")
    session.act(Desk.with_view, shift=round(shift, 4), show_b=True)


def _use_costs() -> None:
    miss, action = st.session_state["cost-miss"], st.session_state["cost-action"]
    try:
        set_ratio(miss / action if miss and action else None)
    except InputError:
        st.session_state.refused = "Type both costs, each above 0."


def _adjust(desk: Desk) -> None:
    ratio, number = desk.meeting.ratio, st.number_input
    widgets.desk_widget(number, "Cost ratio, typed", ratio, set_ratio, step=5.0, format="%g")
    percent = float(f"{100 * threshold_at(ratio):.4g}")
    widgets.desk_widget(number, "Or a risk threshold (%)", percent, _set_threshold, step=0.5, format="%g")
    with st.form("costs", border=False), st.container(horizontal=True, vertical_alignment="bottom"):
        number("Or the cost of a miss", 0.0, value=None, format="%g", key="cost-miss")
        number("and of acting needlessly", 0.0, value=None, format="%g", key="cost-action")
        st.form_submit_button("Use costs", on_click=_use_costs)
    widgets.desk_widget(
        number, "Model B's shift in log-odds (below 0: it under-predicts)", desk.view.shift, _set_shift,
        min_value=-LARGEST_SHIFT, max_value=LARGEST_SHIFT, step=0.05, format="%g",
    )  # fmt: skip


def _controls(desk: Desk) -> None:
    widgets.desk_widget(
        st.toggle, "Show model B", desk.view.show_b, lambda on: session.act(Desk.with_view, show_b=on)
    )
    box = st.popover("Adjust", icon=":material/tune:", key="adjust", size="small", on_change="rerun")
    if box.open:
        with box:
            _adjust(desk)
    if desk.shown.analysis.extract.synthetic:
        st.page_link("pages/data.py", label="Upload an extract", icon=":material/upload:")


def _record(tab: Tab, desk: Desk) -> bytes:
    record = desk.own.as_record()
    tab.note(partial(actions.saved, subject=desk.own.subject, record=record))
    return record.to_json().encode()


def _undo_and_save(desk: Desk) -> None:
    if desk.before:
        back_to = widgets.plain(f"Back to {desk.before.shown.analysis.extract.name}, as it stood")
        st.button(
            "Undo",
            type="tertiary",
            icon=":material/undo:",
            help=back_to,
            on_click=partial(session.act, actions.undo),
        )
    name = session.offer("restricted-record.json", partial(_record, session.tab()))
    st.html(part("save", name, saved_in_words(desk.own)), width="content")


def header(*, controls: bool = True, has_slider: bool = False) -> Screen:
    screen = Screen(session.tab().desk)
    desk, source = screen.desk, screen.source
    details = [status(source)]
    if controls and not has_slider:
        details.append(f"ratio {screen.ratio:.4g}")
        if desk.view.show_b:
            details.append("B is simulated")
    if controls and desk.pending:
        details.append("your file is waiting on the Data page")
    with st.container(horizontal=True, vertical_alignment="center", key="header"):
        st.html(part("status", source.name, source.synthetic, " · ".join(details)))
        if controls:
            _controls(desk)
        _undo_and_save(desk)
    widgets.problem(st.session_state.pop("refused", ""))
    return screen
