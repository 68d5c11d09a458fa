"""The sections of the Review page."""

import datetime
from functools import partial

import streamlit as st

from pages.shared import reviewing, session, widgets
from pages.shared.desk import Desk
from pages.shared.follow_up import date_box, follow_up_line
from riskcore import Review
from riskcore.pack import review_files
from riskcore.present import comparison, history, review, review_answer, source
from riskcore.present.html import part
from riskcore.spec.history import Period
from riskcore.spec.plan import Wording
from riskcore.study.findings.doubts import inputs_moved
from riskcore.study.remedies import UNCHANGED
from riskcore.study.review_evidence import ReviewEvidence

PERIODS_IN_THE_STRIP = 8


def strip(periods: list[Period], words: Wording) -> None:
    if periods:
        st.html(part("strip", history.strip(periods, words)[-PERIODS_IN_THE_STRIP:]))


def trends(periods: list[Period], words: Wording) -> None:
    if charts := history.trends(periods, words):
        for at, (column, chart) in enumerate(zip(st.columns(len(charts)), charts, strict=True)):
            with column:
                widgets.chart(chart, f"trend-{at}")
        widgets.note(history.TRENDS_NOTE)


def _date_given(opened: Review) -> datetime.date | None:
    plan = opened.rows.plan
    return None if plan.extracted_on == plan.after else plan.extracted_on


def _review_again(opened: Review, taken: datetime.date | None) -> None:
    if taken != _date_given(opened):
        session.work(
            reviewing.open_review, opened.record, opened.rows.extract, opened.rows.plan.answers, taken
        )
        st.rerun()


def follow_up(opened: Review) -> None:
    _review_again(opened, follow_up_line(opened.analysis, _date_given(opened)))


def awaited(opened: Review) -> None:
    """Why there are no outcomes, beside the date that may bring them in."""
    rows, given = opened.rows, _date_given(opened)
    widgets.say(review_answer.why_no_outcomes(rows.plan))
    _review_again(opened, date_box(rows.plan, given, f"{rows.extract.sha256}-{given}"))


def inputs(found: ReviewEvidence) -> None:
    plan, moved = found.source.plan, inputs_moved(found.inputs)
    if moved:
        widgets.heading(review.inputs_answer(moved, plan))
    box = st.container() if moved else st.expander("The inputs: none has clearly moved")
    with box:
        widgets.table(review.inputs_table(found.inputs, plan))
        widgets.note(review.INPUTS_NOTE)


def remedies(found: ReviewEvidence) -> None:
    """In view only if the score has moved: an update does nothing for a rule that is not followed."""
    if not (note := review_answer.about_remedies(found)):
        return
    if found.finding.score_has_moved:
        widgets.heading("Remedies")
    with st.container() if found.finding.score_has_moved else st.expander("Remedies"):
        widgets.say(review_answer.applied(found) if found.remedies else "", note)
        if not found.remedies:
            return
        widgets.table(comparison.remedies_table(found.remedies, found.source.plan.wording))
        with st.container(horizontal=True):
            for remedy in found.remedies.lines["model"]:
                if remedy != UNCHANGED and st.button(f"Adopt: {comparison.REMEDIES[remedy].lower()}"):
                    session.work(reviewing.adopt, remedy)
                    st.switch_page("pages/record.py")


def details(found: ReviewEvidence) -> None:
    plan = found.source.plan
    if (len(found.periods) > 1 or found.months) and (box := widgets.detail("By period and month")).open:
        with box:
            widgets.table(history.table(found.periods, review.words_of(found.record)))
            widgets.chart(review.months_chart(found.months_table()), "months")
    if found.groups and (box := widgets.detail("By subgroup")).open:
        with box:
            widgets.table(review.groups_table(found.groups_table(), plan))
    if (box := widgets.detail("Which rows were reviewed")).open:
        with box:
            widgets.table(review.flow_table(found))
            widgets.table(source.notes_table(found.source))


def _file(shown: Review, name: str, restricted: bool, _desk: Desk) -> bytes:
    return review_files(shown, restricted)[name]()


def papers(opened: Review) -> None:
    def offer(label: str, name: str, *, restricted: bool) -> None:
        saved_as = f"restricted-{name}" if restricted else name
        session.download_button(label, saved_as, partial(_file, opened, name, restricted))

    with st.container(horizontal=True, vertical_alignment="center"):
        if opened.finding.joins_the_history:
            offer("Save the history", "history.json", restricted=True)
        offer("Report for the committee", "review.html", restricted=True)
        offer("In Word, for the committee", "review.docx", restricted=True)
        offer("Report for circulation", "review.html", restricted=False)
        offer("In Word, for circulation", "review.docx", restricted=False)
    if opened.finding.joins_the_history:
        widgets.note(
            "The history is the record with every period so far, and is restricted. Load it in the record's "
            "place next time, and only the new rows are needed."
        )
