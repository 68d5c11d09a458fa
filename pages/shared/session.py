"""Find this browser's desk, and keep the URL in step with it."""

import contextlib
import secrets
from collections.abc import Callable
from typing import Any

import streamlit as st

from pages.shared import widgets
from pages.shared.ahead import work_ahead
from pages.shared.desk import Desk
from pages.shared.guard import cookie_name, cookie_scope
from pages.shared.store import STORE
from riskcore.spec.meeting import DEFAULT_SHIFT

LARGEST_SHIFT = 3.0


def token() -> str:
    cookie = st.context.cookies.get(cookie_name("desk"))
    fresh = cookie if isinstance(cookie, str) and len(cookie) >= 32 else secrets.token_urlsafe(32)
    return str(st.session_state.setdefault("token", fresh))


def desk() -> Desk:
    return STORE.slot(token()).desk


def act(action: Callable[..., Desk], *arguments: Any, **options: Any) -> None:
    """Replace this browser's desk with `action(desk, *arguments, **options)`."""
    slot = STORE.slot(token())
    before = slot.desk.shown.analysis
    STORE.update(token(), lambda own: action(own, *arguments, **options))
    st.session_state.had_upload = slot.desk.has_upload
    if slot.desk.shown.analysis is not before:
        work_ahead(slot)


def work(action: Callable[..., Desk], *arguments: Any, **options: Any) -> None:
    """An action that takes time, with a progress bar."""
    with widgets.progress() as progress:
        act(action, *arguments, **options, progress=progress)


def forget() -> None:
    kept = token()
    STORE.forget(kept)
    st.session_state.clear()
    st.session_state.update(token=kept, had_upload=False)


def _as_in_url(own: Desk) -> Desk:
    url = st.query_params
    with contextlib.suppress(KeyError, ValueError):
        own = own.with_meeting(ratio=float(url["ratio"])).with_view(show_b=False)
    if "b" in url:
        own = own.with_view(show_b=url["b"] == "1")
    with contextlib.suppress(KeyError, ValueError):
        if 0 < abs(shift := float(url["shift"])) <= LARGEST_SHIFT:
            own = own.with_view(shift=shift)
    return own


def _write_url(own: Desk) -> None:
    show_b, shift = own.view.show_b, own.view.shift
    wanted = {"ratio": repr(own.meeting.ratio).removesuffix(".0")} | ({"b": "1"} if show_b else {})
    wanted |= {"shift": f"{shift:g}"} if show_b and shift != DEFAULT_SHIFT else {}
    if st.query_params.to_dict() != wanted:
        st.query_params.from_dict(wanted)


def open_desk() -> bool:
    """False while the browser must first be told that its extract is gone."""
    state = st.session_state
    if "had_upload" not in state:
        state.had_upload = st.context.cookies.get(cookie_name("open")) == "1"
        STORE.update(token(), _as_in_url)
    own = desk()
    if state.had_upload and not own.has_upload:
        st.warning(
            "**Your extract is no longer on the server.** It was forgotten, "
            "it expired after a working day, or the "
            "server restarted. Upload it again, with its record if you saved one."
        )
        with st.container(horizontal=True):
            upload = st.button("Upload it again", type="primary")
            carry_on = st.button("Show the synthetic demonstration")
        if upload or carry_on:
            state.had_upload = False
            st.switch_page("pages/data.py" if upload else "pages/decision.py")
        return False
    state.had_upload = own.has_upload
    # Only the browser can remember, past a restart of the server, that it had something open.
    marker = f"{cookie_name('open')}={int(own.has_upload)}; {cookie_scope()}"
    widgets.run_script("marker", f"document.cookie = '{marker}'")
    _write_url(own)
    return True
