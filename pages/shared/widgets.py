"""Small things that pages draw. Users' text goes through escaped HTML, or through `plain`."""

import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import Any

import streamlit as st

from pages.shared.hooks import PAGE_STYLE
from pages.shared.server import PLOTLY_SCRIPT
from riskcore import InputError
from riskcore.present.figure import Chart
from riskcore.present.formats import Table
from riskcore.present.html import asset, part
from riskcore.study.analysis import Progress


@cache
def _asset(name: str) -> str:
    """One of the pages' own files, or else one of the panel's."""
    own = Path(__file__).parent / "web" / name
    return own.read_text(encoding="utf-8") if own.exists() else asset(name)


def _drawing_script() -> str:
    return f'const PLOTLY = "{PLOTLY_SCRIPT}";\n{asset("draw.js")}\n'


@cache
def component(name: str, markup: str) -> Any:
    script = f"{_drawing_script()}{_asset(f'{name}.js')}\nexport default mount;"
    return st.components.v2.component(f"riskcore_{name}", html=markup, js=script, isolate_styles=False)


def apply_style() -> None:
    st.html(f"<style>{PAGE_STYLE}{_asset('app.css')}{asset('panel.css')}</style>")
    st.logo(_asset("logo.svg"))
    # Plotly takes longer to load than any page takes to compute, so it starts first.
    with st.container(key="unseen-plotly"):
        st.html(f"<script>{{{_drawing_script()}loadPlotly();}}</script>", unsafe_allow_javascript=True)


def plain(text: str) -> str:
    """For a label, which Streamlit reads as Markdown. The word joiner keeps addresses from becoming links."""
    unlinked = re.sub(r"(://|www\.|@)", lambda found: f"{found[0][0]}\u2060{found[0][1:]}", text)
    # A screen reader is given the backslashes too, so marks that mean nothing to Markdown go without.
    return re.sub(r"(?![,%?;'(]|(?<=\D)\)|(?<=[a-z])-[a-z])([!-/:-@\[-`{-~])", r"\\\1", unlinked)


def answer(text: str) -> None:
    st.html(part("tagged", "h1", "answer", text))


def question(text: str) -> None:
    st.html(part("tagged", "h1", "question", text))


def heading(text: str) -> None:
    st.html(part("tagged", "h2", "heading", text))


def say(*texts: str, kind: str = "text") -> None:
    if any(texts):
        st.html("".join(part("tagged", "p", kind, text) for text in texts if text))


def note(*texts: str) -> None:
    say(*texts, kind="note")


def problem(*texts: str) -> None:
    say(*texts, kind="problem")


def table(rows: Table, title: str = "") -> None:
    if rows:
        st.html(
            (part("tagged", "h2", "heading", title) if title else "") + part("table", rows, title or "Table")
        )


def chart(drawn: Chart | None, key: str) -> None:
    if drawn:
        component("chart", part("chart"))(data=drawn._asdict(), key=key)


def detail(label: str) -> Any:
    """An expander whose contents are computed only while it is open: `if (box := detail(...)).open`."""
    return st.expander(label, key=f"detail-{label}", on_change="rerun")


def desk_widget(
    widget: Callable[..., Any], label: str, value: Any, save: Callable[[Any], object], **options: Any
) -> None:
    """A widget whose value lives on the desk, so that it outlasts a change of page and a reload."""
    key = options.pop("key", f"kept-{label}")

    def changed() -> None:
        try:
            save(st.session_state[key])
        except InputError as error:
            st.session_state.refused = str(error)

    st.session_state[key] = value
    widget(label, key=key, on_change=changed, **options)


def number_box(label: str, value: float | None, save: Callable[[str], object], **options: Any) -> None:
    """`save` gets the text, because a browser's own number box reads 12,5 as 125."""
    desk_widget(st.text_input, plain(label), "" if value is None else f"{value:.10g}", save, **options)


def as_percent(share: float | None) -> float | None:
    return None if share is None else float(f"{100 * share:.12g}")


@contextmanager
def progress() -> Iterator[Progress]:
    bar = st.empty()
    try:
        yield bar.progress
    finally:
        bar.empty()


def working() -> Any:
    """Shows only if the work takes more than half a second."""
    return st.spinner("Working through every row")
