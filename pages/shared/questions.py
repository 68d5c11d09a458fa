"""Show what stands between a file and its analysis, and collect the answers."""

import streamlit as st

from pages.shared import session, widgets
from riskcore.present.source import problem_list
from riskcore.spec.problems import Problem

MOST_AS_BUTTONS = 4


def ask(problems: list[Problem]) -> dict[str, str] | None:
    """The answers, once the user sends them."""
    widgets.problem(*(str(problem) for problem in problems if not problem.options))
    answers = {}
    for problem in (problem for problem in problems if problem.options):
        label, options, key = widgets.plain(str(problem)), problem.options, f"answer-{problem.key}"
        if problem.several:
            answer = "|".join(st.multiselect(label, options, format_func=options.__getitem__, key=key))
        elif len(options) > MOST_AS_BUTTONS:
            answer = st.selectbox(label, options, None, options.__getitem__, key=key) or ""
        else:
            shown = {value: widgets.plain(meaning) for value, meaning in options.items()}
            answer = st.radio(label, options, None, shown.__getitem__, key=key) or ""
        answers[problem.key] = answer
    is_blank = not any(answers.values())
    with st.container(horizontal=True):
        sent = answers and st.button(
            "Continue",
            type="primary",
            disabled=is_blank,
            help="Answer a question first" if is_blank else None,
        )
        session.download_button("Download the problem list", "problems.csv", lambda _: problem_list(problems))
    return {key: answer for key, answer in answers.items() if answer} if sent else None
