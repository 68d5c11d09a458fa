"""Is the rule that we signed still safe on the new extract?"""

from dataclasses import replace
from functools import partial

import streamlit as st

from pages.shared import actions, intake, review_parts, reviewing, session, widgets
from pages.shared.follow_up import date_box
from pages.shared.header import header
from pages.shared.questions import ask
from riskcore.demo import before_outcomes
from riskcore.present import followed, review, review_answer, source
from riskcore.study.review_evidence import review_evidence

desk = header(controls=False, is_review=True).desk
opened, waiting, check = desk.review, desk.to_review, partial(session.work, reviewing.open_review)

if waiting and waiting.plan and waiting.record:
    widgets.answer(f"{waiting.extract.name} cannot be reviewed yet.")
    widgets.say(review.checked(waiting.record))
    with st.popover("Load another record or history"):
        intake.record_uploader("The rule to check on this file", partial(check, extract=waiting.extract))
    taken = date_box(waiting.plan, waiting.plan.extracted_on, f"waiting-{waiting.number}")
    if (answers := ask(waiting.problems)) or taken != waiting.plan.extracted_on:
        check(waiting.record, waiting.extract, waiting.plan.answers | (answers or {}), taken)
        st.rerun()
    review_parts.events_file(waiting.record, waiting.extract)
    st.button("Discard this file", on_click=partial(session.act, actions.discard))
    st.stop()

if opened is None:
    widgets.answer(
        "Check a signed rule on a later extract. The model stays frozen: "
        "nothing is learned from the new file."
    )
    with widgets.working():
        record = desk.loaded_record or desk.own.papers.record or desk.own.as_record()
    widgets.say(review.checked(record))
    if record is desk.own.papers.record and not desk.own.is_as_recorded:
        widgets.problem(
            "The meeting has changed since this record was made, and the review will not use the changes. "
            "To review the rule as it now stands, save the meeting first, and then open this page again."
        )
    review_parts.strip(list(record.history), review.words_of(record))
    left, right = st.columns(2, gap="large")
    with left:
        intake.record_uploader(
            "1. Its record or its history, if it is not the rule above",
            lambda loaded: session.act(replace, loaded_record=loaded),
        )
    with right:
        intake.extract_uploader("2. The new extract", partial(check, record))
    if record.synthetic and not record.history:
        with st.container(horizontal=True):
            later_year = st.button("Try it on a synthetic later year", type="primary")
            early = st.button("Try it before outcomes arrive")
        if later_year or early:
            later = actions.example_for(record.plan, later=True)
            check(record, later if later_year else before_outcomes(later, record.plan))
            st.rerun()
    review_parts.trends(list(record.history), review.words_of(record))
    st.stop()

with widgets.working():
    found, plan = review_evidence(opened), opened.rows.plan
    widgets.answer(review_answer.answer(found))
    widgets.say(*review_answer.explanation(found))
    widgets.problem(*source.file_warnings(found.source), *review.unseen(found.inputs, plan))
    if not opened.has_outcomes:
        review_parts.awaited(opened)
        review_parts.events_file(opened.record, opened.rows.extract)
    if len(found.periods) > 1:
        review_parts.strip(found.periods, review.words_of(found.record))
        review_parts.trends(found.periods, review.words_of(found.record))
    widgets.note(review_answer.rows_used(found), review.checked(found.record))

    left, right = st.columns([7, 3], gap="large")
    with left:
        widgets.table(review.comparison_table(found), "Against the promise")
    with right:
        widgets.table(
            review.workload_table(found), "Volume and alerts" if plan.repeats else "Volume and beds"
        )
    widgets.table(review.zones_table(found), "The three zones")
    widgets.heading("Is it followed?")
    widgets.say(followed.answer(found))
    widgets.table(followed.table(found))
    if opened.has_outcomes and not opened.same_file:
        review_parts.follow_up(opened)
    review_parts.inputs(found)
    review_parts.remedies(desk, found)
    review_parts.details(found)

review_parts.papers(opened)
intake.extract_uploader("Add the next extract", partial(check, opened.with_history()))
with st.container(horizontal=True, vertical_alignment="center"):
    st.button("Close the review", on_click=partial(session.act, reviewing.close_review))
    if opened.with_history().history and not desk.history_is_saved:
        widgets.note("Closing drops any period that you have not saved. Undo brings it back.")
