"""The line at the top of every page: what is shown, the site, model B, the shared ratio, and saving."""

from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any

import streamlit as st

from pages.shared import actions, reviewing, session, typed, widgets
from pages.shared.address import LARGEST_SHIFT
from pages.shared.desk import Desk
from pages.shared.rivals import compare_with
from pages.shared.routes import saved_in_words
from pages.shared.tab import Tab
from riskcore import Analysis, InputError, Meeting
from riskcore.core.counts import threshold_at
from riskcore.present.html import part
from riskcore.present.source import status, subject, which_sites
from riskcore.study.sites import at_site, meeting_at, site_names
from riskcore.study.source import Source, source_of
from riskcore.study.strategies import Strategy, b_if_any, model_a
from riskcore.study.sweep import points_scores, ratio_at_cut_off


@dataclass(frozen=True)
class Screen:
    """What a page draws from: one desk, as it stood when the page began, at one site or at all."""

    desk: Desk
    site: str | None = None

    @property
    def analysis(self) -> Analysis:
        whole = self.desk.shown.analysis
        return at_site(whole, self.site) if self.site else whole

    @property
    def meeting(self) -> Meeting:
        return meeting_at(self.analysis, self.desk.meeting)

    @cached_property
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
        return b_if_any(self.analysis, self.desk.view.shift) if self.desk.view.show_b else None

    def called(self, *, with_rules: bool = False) -> str:
        """Model A, as a sentence speaks of it."""
        return subject(self.source, with_rules=with_rules)

    @property
    def models(self) -> list[Strategy]:
        """A, and B if it is shown."""
        return [each for each in (self.a, self.b) if each]


def _set_ratio(ratio: float) -> None:
    session.act(Desk.with_meeting, ratio=ratio)


def _set_shift(text: str) -> None:
    if not 0 < abs(shift := typed.number(text) or 0) <= LARGEST_SHIFT:
        raise InputError(f"Type a shift above or below 0, of at most {LARGEST_SHIFT:g}.")
    session.act(Desk.with_view, shift=round(shift, 4), show_b=True)


def _set_cut_off(analysis: Analysis, text: str) -> None:
    if (value := typed.number(text)) is not None:
        _set_ratio(ratio_at_cut_off(analysis, value))


def _use_costs() -> None:
    try:
        miss, action = (typed.number(st.session_state[key]) or 0 for key in ("cost-miss", "cost-action"))
        if min(miss, action) <= 0:
            raise InputError("Type both costs, each above 0.")
        _set_ratio(miss / action)
    except InputError as error:
        st.session_state.refused = str(error)


def _adjust(desk: Desk) -> None:
    percent = float(f"{100 * threshold_at(desk.meeting.ratio):.4g}")
    widgets.number_box("Cost ratio, typed", desk.meeting.ratio, lambda text: _set_ratio(typed.ratio(text)))
    widgets.number_box("Or a risk threshold (%)", percent, lambda text: _set_ratio(typed.threshold(text)))
    if (analysis := desk.shown.analysis).plan.primary_score in points_scores(analysis):
        widgets.number_box("Or a cut-off, in the score's own units", None, partial(_set_cut_off, analysis))
    with st.form("costs", border=False), st.container(horizontal=True, vertical_alignment="bottom"):
        st.text_input("Or the cost of a miss", key="cost-miss")
        st.text_input("and of acting needlessly", key="cost-action")
        st.form_submit_button("Use costs", on_click=_use_costs)
    widgets.number_box(
        "Model B's shift in log-odds (below 0: it under-predicts)", desk.view.shift, _set_shift
    )


def _popover(label: str, **options: Any) -> Any:
    """Its contents are computed only while it is open."""
    return st.popover(label, key=label, size="small", on_change="rerun", **options)


def _controls(screen: Screen, has_slider: bool) -> None:
    desk, whole = screen.desk, screen.desk.shown.analysis
    if len(names := site_names(whole)) > 1:
        widgets.desk_widget(
            partial(st.selectbox, options=["", *names], format_func=lambda name: name or "All sites"),
            "Site", screen.site or "", lambda name: session.act(Desk.with_view, site=name or None),
            label_visibility="collapsed", width=190,
        )  # fmt: skip
    if not whole.model.is_rule:
        show_b = desk.view.show_b
        widgets.desk_widget(
            st.toggle, "Show model B", show_b, lambda on: session.act(Desk.with_view, show_b=on)
        )
    if has_slider and not whole.frozen and (box := _popover("Compare with…")).open:
        with box, st.container(width=520):
            compare_with(desk.own)
    if (box := _popover("Adjust", icon=":material/tune:")).open:
        with box:
            _adjust(desk)
    if whole.extract.synthetic and not names:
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
    if desk.review:
        name = session.offer(reviewing.HISTORY_FILE, partial(reviewing.save_history, session.tab()))
    else:
        name = session.offer("restricted-record.json", partial(_record, session.tab()))
    st.html(part("save", name, saved_in_words(desk), desk.shown.analysis.plan.wording), width="content")


def header(*, controls: bool = True, has_slider: bool = False, is_review: bool = False) -> Screen:
    """Without `controls`, the page is always about all sites."""
    desk = session.tab().desk
    names = site_names(desk.shown.analysis)
    screen = Screen(desk, desk.view.site if controls and desk.view.site in names else None)
    extract, details = screen.analysis.extract, [status(screen.source)]
    if is_review and desk.review and not desk.review.has_outcomes:  # only that page shows such an extract
        extract, details = desk.review.rows.extract, ["Frozen model", "no outcomes yet"]
    if names and (screen.site or screen.source.sites_left_out or not controls):
        details.append(screen.site or which_sites(screen.source))
    if controls and not has_slider:
        details += [f"ratio {screen.ratio:.4g}", *(["B is simulated"] if screen.b else [])]
    if controls and desk.pending:
        details.append("a question is waiting on the Data page")
    with st.container():  # one box whatever it holds, so that nothing beneath is rebuilt
        with st.container(horizontal=True, vertical_alignment="center", key="header"):
            st.html(part("status", extract.name, extract.synthetic, " · ".join(details)))
            if controls:
                _controls(screen, has_slider)
            _undo_and_save(desk)
        widgets.problem(st.session_state.pop("refused", ""))
    return screen
