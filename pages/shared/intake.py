"""Take in files: an extract, a plan or a record."""

import weakref
from collections.abc import Callable

import streamlit as st

from pages.shared import hooks, session, widgets
from pages.shared.store import STORE
from riskcore import InputError, Plan, Record, read_extract
from riskcore.extract.cells import Extract

LARGEST_JSON_MB = 10


def _uploader(label: str, take: Callable[[bytes, str], None], *, json: bool) -> None:
    """Hands an upload to `take` once, and then lets it go."""
    state, turn = st.session_state, f"turn-{label}"
    file = st.file_uploader(
        label, key=f"{label}-{state.get(turn, 0)}", type="json" if json else None,
        max_upload_size=LARGEST_JSON_MB if json else None,
    )  # fmt: skip
    # A refusal stands only until the desk changes: by then the user has moved on.
    refused_at, refusals = state.get(f"refused-{label}", (lambda: None, []))
    widgets.problem(*refusals if refused_at() is session.tab().desk else [])
    if file is None:
        return
    try:
        take(file.getvalue(), file.name)
        state.pop(f"refused-{label}", None)
    except InputError as error:
        refusals = [f"{file.name} was not used. {problem}" for problem in error.problems]
        state[f"refused-{label}"] = weakref.ref(session.tab().desk), refusals
    state[turn] = state.get(turn, 0) + 1
    hooks.drop_upload(file)
    st.rerun()


def extract_uploader(label: str, take: Callable[[Extract], None]) -> None:
    def read(content: bytes, name: str) -> None:
        with widgets.progress() as progress:
            progress(0.1, "Reading the file")
            extract = read_extract(content, name)
        STORE.make_room(extract)
        take(extract)

    _uploader(label, read, json=False)


def plan_uploader(label: str, take: Callable[[Plan], None]) -> None:
    def read(content: bytes, _name: str) -> None:
        if b'"promised"' in content:
            raise InputError("This is a record, not a plan. Load it on the Record page.")
        take(Plan.checked(content))

    _uploader(label, read, json=True)


def record_uploader(label: str, take: Callable[[Record], None]) -> None:
    def read(content: bytes, _name: str) -> None:
        if b'"outcome"' in content and b'"promised"' not in content:
            raise InputError("This is a plan, not a record. Load it on the Data page.")
        take(Record.checked(content))

    _uploader(label, read, json=True)
