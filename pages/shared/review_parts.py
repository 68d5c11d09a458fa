"""The sections of the Review page."""

import datetime
from functools import partial

import streamlit as st

from pages.shared import ahead, intake, reviewing, session, widgets
from pages.shared.desk import Desk
from pages.shared.follow_up import date_box, follow_up_line
from riskcore import Record, Review, with_events
from riskcore.extract.cells import Extract
from riskcore.extract.follow_up import date_given
from riskcore.extract.locate import takes_events
from riskcore.pack import review_files
from riskcore.present import comparison, formats, history, review, review_answer, source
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


def _review_again(opened: Review, taken: datetime.date | None) -> None:
    if taken != date_given(opened.rows.plan):
        session.work(
            reviewing.open_review, opened.record, opened.rows.extract, opened.rows.plan.answers, taken
        )
        st.rerun()


def follow_up(opened: Review) -> None:
    _review_again(opened, follow_up_line(opened.analysis, date_given(opened.rows.plan)))


def awaited(opened: Review) -> None:
    """Why there are no outcomes, beside the date that may bring them in."""
    rows, given = opened.rows, date_given(opened.rows.plan)
    widgets.say(review_answer.why_no_outcomes(rows.plan))
    _review_again(opened, date_box(rows.plan, given, f"{rows.extract.sha256}-{given}"))


def events_file(record: Record, scores: Extract) -> None:
    def review_both(events: Extract) -> None:
        session.work(reviewing.open_review, record, with_events(scores, events))

    if takes_events(scores, record.plan):
        intake.extract_uploader("The file that lists the events", review_both)


def inputs(found: ReviewEvidence) -> None:
    plan, moved = found.source.plan, inputs_moved(found.inputs)
    if moved:
        widgets.heading(review.inputs_answer(moved, plan))
    box = st.container() if moved else st.expander("The inputs: none has clearly moved")
    with box:
        widgets.table(review.inputs_table(found.inputs, plan))
        widgets.note(review.INPUTS_NOTE)


def _changes_to_adopt(desk: Desk, found: ReviewEvidence) -> list[str]:
    """What was tried on the other pages during the review, and whether a new record will have it."""
    signed, said = found.record.meeting, []
    if desk.meeting != signed:
        said.append(
            f"The table is at the signed ratio of {formats.short(signed.ratio)}. A new record takes "
            f"the ratio of {formats.short(desk.meeting.ratio)} and the limits as they now stand on Decision."
        )
    if desk.shown.analysis.plan.rules != found.source.plan.rules:
        said.append("A new record has the signed rules. Those changed during this review must be set again.")
    return said


def remedies(desk: Desk, found: ReviewEvidence) -> None:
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
        widgets.problem(*_changes_to_adopt(desk, found))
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

    ahead.expect_downloads()
    has_history = bool(opened.with_history().history)
    with st.container(horizontal=True, vertical_alignment="center"):
        if has_history:
            save = partial(reviewing.save_history, session.tab())
            session.download_button("Save the history", reviewing.HISTORY_FILE, save)
        offer("Report for the committee", "review.html", restricted=True)
        offer("In Word, for the committee", "review.docx", restricted=True)
        offer("Report for circulation", "review.html", restricted=False)
        offer("In Word, for circulation", "review.docx", restricted=False)
    if has_history:
        widgets.note(
            "The history is the record with every period so far, and is restricted. Load it in the record's "
            "place next time, and only the new rows are needed."
            + ("" if opened.finding.joins_the_history else " This extract adds no period to it.")
        )
