"""Is the rule that we signed still safe on the new extract?"""

from dataclasses import replace
from functools import partial

import streamlit as st

from pages.shared import actions, intake, session, widgets
from pages.shared.desk import Desk
from pages.shared.follow_up import date_box, follow_up_line
from pages.shared.header import header
from pages.shared.questions import ask
from riskcore import Review
from riskcore.demo import demo_extract
from riskcore.pack import review_report
from riskcore.present import comparison, review, source
from riskcore.study.remedies import UNCHANGED
from riskcore.study.review_evidence import review_evidence

desk = header(controls=False).desk
opened, waiting, check = desk.review, desk.to_review, partial(session.work, actions.open_review)


def report(shown: Review, restricted: bool, _desk: Desk) -> bytes:
    return review_report(shown, restricted)


if waiting and waiting.plan and waiting.record:
    widgets.answer(f"{waiting.extract.name} cannot be reviewed yet.")
    taken = date_box(waiting.plan, waiting.plan.extracted_on, f"waiting-{waiting.number}")
    if (answers := ask(waiting.problems)) or taken != waiting.plan.extracted_on:
        check(waiting.record, waiting.extract, waiting.plan.answers | (answers or {}), taken)
        st.rerun()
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
    left, right = st.columns(2, gap="large")
    with left:
        intake.record_uploader(
            "1. Its record, if it is not the rule above",
            lambda loaded: session.act(replace, loaded_record=loaded),
        )
    with right:
        intake.extract_uploader("2. The new extract", partial(check, record))
    if record.synthetic and st.button("Try it on a synthetic later year", type="primary"):
        check(record, demo_extract(later=True))
        st.rerun()
    st.stop()

with widgets.working():
    found, plan = review_evidence(opened), opened.analysis.plan
    widgets.answer(review.answer(found))
    widgets.say(review.applied(found))
    widgets.note(review.checked(found.record))
    if not opened.same_file:
        given = None if plan.extracted_on == found.record.last_date else plan.extracted_on
        if (taken := follow_up_line(opened.analysis, given)) != given:
            check(found.record, opened.analysis.extract, plan.answers, taken)
            st.rerun()
    widgets.problem(*review.unseen(found.inputs, plan))
    left, right = st.columns(2, gap="large")
    with left:
        widgets.table(review.inputs_table(found.inputs, plan), "Have the inputs changed?")
        widgets.note(review.INPUTS_NOTE)
    with right:
        widgets.table(
            review.comparison_table(found.comparison_table(), plan.wording), "Promised against observed"
        )
    widgets.chart(review.months_chart(found.months_table()), "months")

    if not opened.same_file:
        widgets.table(comparison.remedies_table(found.remedies, plan.wording), "Remedies")
        widgets.note(comparison.remedies_note(found.remedies))
        with st.container(horizontal=True):
            for remedy in found.remedies.lines["model"]:
                if remedy != UNCHANGED and st.button(f"Adopt: {comparison.REMEDIES[remedy].lower()}"):
                    session.work(actions.adopt, remedy)
                    st.switch_page("pages/record.py")
    if (box := widgets.detail("By subgroup")).open:
        with box:
            widgets.table(review.groups_table(found.groups_table(), plan))
    if (box := widgets.detail("Which rows were reviewed")).open:
        with box:
            widgets.table(source.flow_table(found.source))

with st.container(horizontal=True, vertical_alignment="center"):
    session.download_button(
        "Report for the committee", "restricted-review.html", partial(report, opened, True)
    )
    session.download_button("Report for circulation", "review.html", partial(report, opened, False))
    st.button("Close the review", on_click=partial(session.act, actions.close_review))
