"""The dashboard's entry point: navigation and routes."""

import streamlit as st

from pages.shared import server
from pages.shared.room import ask_the_room
from pages.shared.session import open_desk, tab
from pages.shared.widgets import apply_style

PAGES = ["decision", "calibration", "accuracy", "subgroups", "cohort", "model", "data", "record", "review"]


def main() -> None:
    pages = [st.Page(f"pages/{name}.py", title=name.title(), default=name == PAGES[0]) for name in PAGES]
    page = st.navigation(pages, position="top")
    st.set_page_config(page_title=f"{page.title} · riskcore", layout="wide")
    apply_style()
    if not open_desk(page.title):
        return
    if tab().desk.view.asks_the_room:
        ask_the_room()
    else:
        page.run()


# With a callable, Streamlit does not discover pages/ by itself, so a direct link also runs main().
app = st.App(
    main,
    routes=server.routes(),
    middleware=server.middleware(),
    lifespan=server.lifespan,
    on_script_error=server.apologise,
)
