"""Ask each member for their own ratio, before any result can sway them."""

from functools import partial

import streamlit as st

from pages.shared import session, typed, widgets
from pages.shared.desk import Desk
from riskcore import InputError
from riskcore.spec.meeting import MOST_VIEWS


def ask_button(label: str) -> None:
    st.button(label, on_click=partial(session.act, Desk.with_view, asks_the_room=True))


def _with_views(desk: Desk, views: list[float]) -> Desk:
    return desk.with_meeting(views=views).with_view(asks_the_room=False)


def _views(answers: list[str]) -> list[float]:
    views = []
    for member, answer in enumerate(answers, 1):
        try:
            views += [typed.ratio(answer)] if answer.strip() else []
            if views and views[-1] < 1:
                raise InputError("A ratio under 1 means a threshold over 50%. For a risk, add a % sign.")
        except InputError as error:
            raise InputError(f"Member {member}: {error}") from None
    return views


def ask_the_room() -> None:
    """In place of every page, so that no result is on screen."""
    desk = session.tab().desk
    words, before = desk.shown.analysis.plan.wording, [f"{view:.6g}" for view in desk.meeting.views]
    widgets.question(
        f"How many unnecessary {words.actions} would you accept, to avoid missing one {words.event}?"
    )
    widgets.say(
        f"Answer with a number. Or give the lowest risk at which you would {words.act}, "
        "with a % sign or as “1 in …”.",
        "The results are hidden until everyone has answered. No names are kept.",
    )
    with st.form("views", border=False, enter_to_submit=False):
        answers = []
        for row in range(0, MOST_VIEWS, 4):
            for member, place in enumerate(st.columns(4), row):
                answers.append(
                    place.text_input(f"Member {member + 1}", before[member] if member < len(before) else "")
                )
        if st.form_submit_button("Show the results", type="primary"):
            try:
                session.act(_with_views, _views(answers))
                st.switch_page("pages/decision.py")
            except InputError as error:
                widgets.problem(str(error))
