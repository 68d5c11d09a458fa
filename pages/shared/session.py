"""Join this run of a page to its tab: find the desk, act on it, and offer downloads."""

import secrets
from collections.abc import Callable
from functools import partial
from typing import Any
from urllib.parse import urlencode

import streamlit as st

from pages.shared import address, typed, widgets
from pages.shared.ahead import work_ahead
from pages.shared.desk import Desk
from pages.shared.guard import cookie_name, cookie_scope
from pages.shared.store import STORE
from pages.shared.tab import Tab
from riskcore import InputError
from riskcore.present.html import part

GONE = (
    "**Your extract is no longer on the server.** It was forgotten, it expired after a working day, or the "
    "server restarted. Upload it again, with its record if you saved one."
)
NO_DATA_IN_A_LINK = (
    "**This link carries no data.** It comes from a browser that had an extract open, and an extract "
    "stays with its browser. Ask for the extract and its record, or for the slider that needs no server."
)
OTHER_TAB = "Another tab has opened or closed a file, so nothing was changed. This tab now shows the same."


def _new_tab() -> Tab:
    state, cookie, query = (
        st.session_state,
        st.context.cookies.get(cookie_name("desk")),
        st.query_params.to_dict(),
    )
    token = cookie if isinstance(cookie, str) and len(cookie) >= 32 else secrets.token_urlsafe(32)
    is_first = STORE.find(token) is None
    state.had_upload = st.context.cookies.get(cookie_name("open")) == "1"
    state.is_anothers_link = address.is_of_anothers_upload(query, token)
    if not state.is_anothers_link and (is_first or not address.is_our_own(query, token)):
        STORE.update(token, partial(address.followed, query=query))
    made = Tab(STORE, token)
    work_ahead(STORE.slot(token))
    return made


def tab() -> Tab:
    if "tab" not in st.session_state:
        st.session_state.tab = _new_tab()
    return st.session_state.tab


def act(action: Callable[..., Desk], *arguments: Any, **options: Any) -> None:
    """Replace this browser's desk with `action(desk, *arguments, **options)`."""
    own = tab()
    before = own.desk.shown.analysis
    if own.act(lambda desk: action(desk, *arguments, **options)):
        st.session_state.had_upload = own.desk.has_upload
    if own.desk.shown.analysis is not before:
        work_ahead(STORE.slot(own.token))


def work(action: Callable[..., Desk], *arguments: Any, **options: Any) -> None:
    """An action that takes time, with a progress bar."""
    with widgets.progress() as progress:
        act(action, *arguments, **options, progress=progress)


def forget() -> None:
    token = tab().token
    STORE.forget(token)
    st.session_state.clear()
    st.session_state.update(tab=Tab(STORE, token), had_upload=False, is_anothers_link=False)


def offer(name: str, make: Callable[[Desk], bytes]) -> str:
    """Offer a download, made from the desk as this tab shows it. A button asks for it by this name."""
    tab().offers[name] = make
    return name


def download_button(label: str, name: str, make: Callable[[Desk], bytes]) -> None:
    st.html(part("download", label, offer(name, make)), width="content")


def _asked() -> None:
    """A download waits for the answer to this, by when all that the browser sent before has landed."""
    request = st.session_state["link"]["asked"]
    st.session_state.update(answered=request["id"], holds_still=request["holdStill"])


def _reported() -> None:
    """The slider's report comes by the link, which unlike the panel outlasts a change of page."""

    def read(ratio: float | str) -> float:
        return typed.ratio(ratio) if isinstance(ratio, str) else ratio

    report = st.session_state["link"]["report"]
    st.session_state.heard = report["id"]
    act(Desk.with_view, scale=report["scale"])
    try:
        second = {} if report["second"] is None else {"admit_ratio": read(report["second"])}
        act(Desk.with_meeting, ratio=read(report["ratio"]), **second)
    except InputError as error:
        st.session_state.refused = str(error)


def _stop_to_say(message: str) -> None:
    st.warning(message)
    with st.container(horizontal=True):
        upload = st.button("Upload an extract", type="primary")
        carry_on = st.button("Carry on" if tab().desk.has_upload else "Show the synthetic demonstration")
    if upload or carry_on:
        st.session_state.update(had_upload=False, is_anothers_link=False)
        st.switch_page("pages/data.py" if upload else "pages/decision.py")


def open_desk(page: str) -> bool:
    """False while the browser must first be told that the extract it expects is not here."""
    own, state = tab(), st.session_state
    state.heard_minutes = own.heard
    if not state.pop("holds_still", False) and not own.refresh():
        state.refused = OTHER_TAB
        st.rerun()  # which drops any click that was meant for the other file
    is_gone = state.had_upload and not own.desk.has_upload
    if is_gone or state.is_anothers_link:
        _stop_to_say(NO_DATA_IN_A_LINK if state.is_anothers_link else GONE)
        return False
    state.had_upload = own.desk.has_upload
    link = {
        "tab": own.id,
        "page": page,
        "query": urlencode(address.query_of(own.desk, own.token)),
        # Only the browser can remember, past a restart of the server, that it had something open.
        "cookie": f"{cookie_name('open')}={int(own.desk.has_upload)}; {cookie_scope()}",
        "answered": state.get("answered"),
    }
    with st.container(key="unseen-link"):
        widgets.component("link", "<span></span>")(
            key="link", data=link, on_asked_change=_asked, on_report_change=_reported
        )
    return True
