"""Is the rule that we signed still safe on the new extract?"""

import datetime
from functools import partial

import streamlit as st

from pages.shared import intake, widgets
from pages.shared.header import header
from pages.shared.questions import ask
from riskcore import Record
from riskcore.demo import demo_extract
from riskcore.evidence.performance import UNCHANGED, remedies
from riskcore.present import comparison, review, source
from riskcore.present.reports import review_report

desk, analysis = header(controls=False)
found, waiting = desk.review, desk.to_review


def take_later(record: Record, content: bytes, name: str) -> None:
    intake.check(desk, record, intake.read(content, name))


if waiting and waiting.plan and waiting.record:
    widgets.answer(f"{waiting.extract.name} cannot be reviewed yet.")
    if answers := ask(waiting.problems):
        intake.check(desk, waiting.record, waiting.extract, waiting.plan.answers | answers)
        st.rerun()
    st.button("Discard this file", on_click=intake.discard, args=(desk,))
    st.stop()

if found is None:
    widgets.answer(
        "Check a signed rule on a later extract. The model stays frozen: "
        "nothing is learned from the new file."
    )
    record = desk.record
    if not (record and (desk.record_waits or record.sha256 == analysis.extract.sha256)):
        with widgets.working():
            record = intake.current_record(desk, analysis)
    widgets.say(review.checked(record))
    left, right = st.columns(2, gap="large")
    with left:
        intake.uploader(
            "1. Its record, if it is not the rule above", partial(intake.take_record, desk), json=True
        )
    with right:
        intake.uploader("2. The new extract", partial(take_later, record))
    if record.synthetic and st.button("Try it on a synthetic later year", type="primary"):
        intake.check(desk, record, demo_extract(later=True))
        st.rerun()
    st.stop()

with widgets.working():
    widgets.answer(review.answer(found))
    widgets.say(review.applied(found))
    widgets.note(review.checked(found.record))
    widgets.problem(*review.unseen(found))
    left, right = st.columns(2, gap="large")
    with left:
        widgets.table(review.inputs_table(found), "Have the inputs changed?")
        widgets.note(review.INPUTS_NOTE)
    with right:
        widgets.table(review.comparison_table(found), "Promised against observed")
    widgets.chart(review.months_chart(found), "months")

    if not found.same_file:
        widgets.table(comparison.remedies_table(found.analysis, found.ratio), "Remedies")
        widgets.note(comparison.remedies_note(found.analysis))
        with st.container(horizontal=True):
            for remedy in remedies(found.analysis):
                if remedy != UNCHANGED and st.button(f"Adopt: {comparison.REMEDIES[remedy].lower()}"):
                    intake.adopt(desk, found, remedy)
                    st.switch_page("pages/record.py")
    if (box := widgets.detail("By subgroup")).open:
        with box:
            widgets.table(review.groups_table(found))
    if (box := widgets.detail("Which rows were reviewed")).open:
        with box:
            widgets.table(source.flow_table(found.analysis))
            plan = found.analysis.plan
            if plan.date and plan.follow_up_days and not found.same_file:
                label = "Date of the extract, if later than its last row"
                taken = st.date_input(label, None, datetime.date(1980, 1, 1), width=320)
                if taken and taken != plan.extracted_on:
                    intake.check(desk, found.record, found.analysis.extract, plan.answers, taken)
                    st.rerun()

with st.container(horizontal=True, vertical_alignment="center"):
    place = st.container(width="content")
    restricted = st.toggle("Restricted copy, with exact counts")
    name = f"{'restricted-' * restricted}review.html"
    place.download_button("Review report", partial(review_report, found, restricted), name, on_click="ignore")
    st.button("Close the review", on_click=intake.close_review, args=(desk,))
