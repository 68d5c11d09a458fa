"""Find this browser's desk, and keep the URL in step with it."""

import contextlib
import secrets
from functools import cache

import streamlit as st

from pages.shared.server import COOKIE_SECONDS, cookie_name
from pages.shared.store import STORE, Desk
from pages.shared.widgets import run_script
from riskcore import Analysis, analyse
from riskcore.decision.meeting import DEFAULT_SHIFT
from riskcore.demo import demo_extract

LARGEST_SHIFT = 3.0


@cache
def demonstration() -> Analysis:
    """Synthetic, so every browser may share it."""
    return analyse(demo_extract())


def _token() -> str:
    cookie = st.context.cookies.get(cookie_name("desk"))
    fresh = cookie if isinstance(cookie, str) and len(cookie) >= 32 else secrets.token_urlsafe(32)
    return str(st.session_state.setdefault("token", fresh))


def desk() -> Desk:
    return STORE.desk(_token())


def analysis() -> Analysis:
    return desk().analysis or demonstration()


def forget() -> None:
    token = _token()
    STORE.forget(token)
    st.session_state.clear()
    st.session_state.update(token=token, had_upload=False)


def _read_url(own: Desk) -> None:
    url = st.query_params
    with contextlib.suppress(KeyError, ValueError):
        own.meeting = own.meeting.but(ratio=float(url["ratio"]))
        own.show_b = url.get("b") == "1"
    if "b" in url:
        own.show_b = url["b"] == "1"
    with contextlib.suppress(KeyError, ValueError):
        own.shift = float(url["shift"]) if 0 < abs(float(url["shift"])) <= LARGEST_SHIFT else own.shift


def _write_url(own: Desk) -> None:
    wanted = {"ratio": repr(own.meeting.ratio).removesuffix(".0")} | ({"b": "1"} if own.show_b else {})
    wanted |= {"shift": f"{own.shift:g}"} if own.show_b and own.shift != DEFAULT_SHIFT else {}
    if st.query_params.to_dict() != wanted:
        st.query_params.from_dict(wanted)


def open_desk() -> bool:
    """False while the browser must first be told that its extract is gone."""
    own, state = desk(), st.session_state
    if "had_upload" not in state:
        state.had_upload = st.context.cookies.get(cookie_name("open")) == "1"
        _read_url(own)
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
    marker = f"{cookie_name('open')}={int(own.has_upload)}; Max-Age={COOKIE_SECONDS}; Path=/; SameSite=Lax"
    run_script("marker", f"document.cookie = '{marker}'")
    _write_url(own)
    return True
