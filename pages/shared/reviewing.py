"""What opens, closes or acts on a review. Each takes a Desk and returns a new one, with no Streamlit."""

import datetime
from dataclasses import replace

from pages.shared.actions import discard, narrowed, restored, to_undo
from pages.shared.desk import Desk, Papers, Pending
from pages.shared.tab import Tab
from riskcore import InputError, Record, run_review
from riskcore.extract.cells import Extract
from riskcore.study.analysis import Progress, quiet

HISTORY_FILE = "restricted-history.json"


def open_review(
    desk: Desk,
    record: Record,
    extract: Extract,
    answers: dict[str, str] | None = None,
    extracted_on: datetime.date | None = None,
    progress: Progress = quiet,
) -> Desk:
    try:
        found = run_review(record, extract, answers=answers, extracted_on=extracted_on, progress=progress)
    except InputError as error:
        given = record.plan.but(answers=answers or {}, extracted_on=extracted_on)
        waiting = Pending(extract, given, error.problems, record=record)
        return replace(desk, pending=None, to_review=waiting)
    sitting = narrowed(found.rows, record.plan, Papers(record.meeting, record.minutes, record))
    drops_a_review = desk.review and desk.review.record.reference != record.reference
    return replace(
        discard(desk),
        before=to_undo(desk) if drops_a_review else None,
        review=replace(found, rows=sitting.analysis),
        reviewed=sitting if found.has_outcomes else None,
    )


def close_review(desk: Desk) -> Desk:
    return replace(desk, review=None, reviewed=None, to_review=None, loaded_record=None, before=to_undo(desk))


def adopt(desk: Desk, remedy: str, progress: Progress = quiet) -> Desk:
    """The updated model becomes the meeting, on the extract that was reviewed and at the ratio on screen."""
    if (review := desk.review) is None:
        return desk
    desk = restored(desk, review.adopt(remedy, meeting=desk.meeting), review.analysis.extract, progress)
    return desk.with_papers(desk.own.subject, is_adopted=True)


def save_history(tab: Tab, desk: Desk) -> bytes:
    """The rule under review with every period so far, noted as taken away."""
    if desk.review is None:
        raise InputError("No review is open.")
    record = desk.review.with_history()
    tab.note(lambda each: replace(each, saved_history=record))
    return record.to_json().encode()


def review_pending(desk: Desk, pending: Pending, progress: Progress = quiet) -> Desk:
    """Check the rule at hand on a file from the Data page. An open review's periods are kept."""
    record = pending.record or desk.own.as_record()
    if desk.review and (pending.record is None or record.reference == desk.review.record.reference):
        record = desk.review.with_history()
    return open_review(desk, record, pending.extract, progress=progress)
