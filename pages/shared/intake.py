"""Take in files. A desk changes only once the work has succeeded, so leaving midway loses nothing."""

import datetime
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace

import streamlit as st
from streamlit.runtime.scriptrunner import get_script_run_ctx

from pages.shared import session, widgets
from pages.shared.ahead import work_ahead
from pages.shared.store import STORE, Desk, Pending
from riskcore import (
    CHEST_PAIN,
    Analysis,
    InputError,
    Meeting,
    Minutes,
    Plan,
    Record,
    Review,
    analyse,
    make_record,
    read_extract,
    reproduce,
    run_review,
)
from riskcore.extract.cells import Extract
from riskcore.extract.locate import narrow, share_found
from riskcore.record import mismatches

FITS = 0.6
LARGEST_JSON_MB = 10


def uploader(label: str, take: Callable[[bytes, str], None], *, json: bool = False) -> None:
    """Hands an upload to `take` once, and drops Streamlit's own copy of it."""
    state, turn = st.session_state, f"turn-{label}"
    file = st.file_uploader(
        label, key=f"{label}-{state.get(turn, 0)}", type="json" if json else None,
        max_upload_size=LARGEST_JSON_MB if json else None,
    )  # fmt: skip
    widgets.problem(*state.get(f"refused-{label}", []))
    if file is None:
        return
    try:
        take(file.getvalue(), file.name)
        state[f"refused-{label}"] = []
    except InputError as error:
        state[f"refused-{label}"] = [f"{file.name} was not used. {problem}" for problem in error.problems]
    state[turn] = state.get(turn, 0) + 1
    if context := get_script_run_ctx():
        context.uploaded_file_mgr.remove_file(context.session_id, file.file_id)  # type: ignore[attr-defined]
    st.rerun()


def read(content: bytes, name: str) -> Extract:
    with widgets.progress() as progress:
        progress(0.1, "Reading the file")
        extract = read_extract(content, name)
    STORE.make_room(extract)
    return extract


def set_minutes(desk: Desk, minutes: Minutes) -> None:
    """What people wrote about another analysis is put aside, where the Record page offers it back."""
    if desk.minutes not in (minutes, Minutes(triggers=desk.minutes.triggers)):
        desk.earlier_minutes = desk.minutes
    desk.minutes = minutes


def _open(desk: Desk, analysis: Analysis, plan: Plan) -> None:
    desk.analysis, desk.plan = replace(analysis, extract=narrow(analysis.extract, analysis.plan)), plan
    desk.pending = desk.review = desk.to_review = desk.before_review = desk.folds = desk.next_plan = None
    desk.record_waits = False
    work_ahead(desk, desk.analysis)


def fit_afresh(desk: Desk, extract: Extract, plan: Plan) -> None:
    before = session.analysis()
    try:
        with widgets.progress() as progress:
            analysis = analyse(extract, plan, progress=progress)
    except InputError as error:
        desk.pending = Pending(extract, plan, error.problems)
        return
    if plan.outcome != before.plan.outcome:
        desk.meeting = Meeting(ratio=desk.meeting.ratio)
    if (extract.sha256, plan.outcome) != (before.extract.sha256, before.plan.outcome):
        set_minutes(desk, Minutes())
    _open(desk, analysis, plan)


def _restore(desk: Desk, record: Record, extract: Extract) -> None:
    with widgets.progress() as progress:
        analysis = reproduce(record, extract, progress=progress)
    _open(desk, analysis, record.plan)


def take_extract(desk: Desk, content: bytes, name: str) -> None:
    extract = read(content, name)
    is_open = desk.analysis is not None and desk.analysis.extract.sha256 == extract.sha256
    awaited = desk.record if desk.record_waits else None

    def fits(plan: Plan) -> bool:
        return any(share_found(sheet, plan) > FITS for sheet in extract.sheets.values())

    if desk.record and desk.record.sha256 == extract.sha256 and (awaited or not is_open):
        _restore(desk, desk.record, extract)
    elif desk.next_plan and fits(desk.next_plan):
        fit_afresh(desk, extract, desk.next_plan)
    elif is_open:  # the way to get back the columns that were dropped
        desk.pending = Pending(extract, desk.plan, editing=True)
    elif awaited and fits(awaited.plan):
        desk.pending = Pending(extract, awaited.plan, choosing=True, record=awaited)
    elif desk.analysis and not desk.analysis.extract.synthetic and fits(desk.plan):
        desk.pending = Pending(extract, desk.plan, choosing=True)
    elif plan := next(filter(fits, (desk.plan, CHEST_PAIN)), None):
        fit_afresh(desk, extract, plan)
    else:
        desk.pending = Pending(extract, editing=True)


def take_plan(desk: Desk, content: bytes, _name: str) -> None:
    if b'"promised"' in content:
        raise InputError("This is a record, not a plan. Load it on the Record page.")
    desk.next_plan = Plan.checked(content)
    if (waiting := desk.pending or desk.analysis) and not waiting.extract.synthetic:
        fit_afresh(desk, waiting.extract, desk.next_plan)


def take_record(desk: Desk, content: bytes, _name: str) -> None:
    if b'"outcome"' in content and b'"promised"' not in content:
        raise InputError("This is a plan, not a record. Load it on the Data page.")
    record = Record.checked(content)
    close_review(desk)
    waits = True
    for extract in [*desk.extracts, session.demonstration().extract]:
        if waits and extract.sha256 == record.sha256:
            # If columns that its plan needs were dropped, the Record page asks for the file again.
            with suppress(InputError):
                _restore(desk, record, extract)
                waits = False
    desk.record, desk.record_waits, desk.meeting = record, waits, record.meeting
    set_minutes(desk, record.minutes)


def replan(desk: Desk, analysis: Analysis, **changes: object) -> None:
    """Change what needs no refit: the rules, or which score is model A."""
    desk.analysis = replace(analysis, cohort=replace(analysis.cohort, plan=analysis.plan.but(**changes)))
    desk.plan = desk.plan.but(**changes)


def current_record(desk: Desk, analysis: Analysis) -> Record:
    """The saved record while nothing has changed since, or else a new one."""
    saved = desk.record
    if saved and not mismatches(saved, analysis, desk.meeting) and saved.minutes == desk.minutes:
        return saved
    replaces = saved.replaces if saved and analysis.frozen else None
    return make_record(analysis, desk.meeting, desk.minutes, replaces=replaces)


def discard(desk: Desk) -> None:
    desk.pending = desk.to_review = None
    st.session_state.had_upload = desk.has_upload


def check(
    desk: Desk,
    record: Record,
    extract: Extract,
    answers: dict[str, str] | None = None,
    extracted_on: datetime.date | None = None,
) -> None:
    """Open a review. The desk as it stood is kept, and comes back when the review is closed."""
    try:
        with widgets.progress() as progress:
            found = run_review(record, extract, answers=answers, extracted_on=extracted_on, progress=progress)
    except InputError as error:
        asked = record.plan.but(answers=answers or {})
        desk.pending, desk.to_review = None, Pending(extract, asked, error.problems, record=record)
        return
    before = desk.before_review or replace(desk, pending=None, to_review=None)
    _open(desk, found.analysis, record.plan)
    desk.review, desk.before_review, desk.meeting = Review(record, session.analysis()), before, record.meeting


def adopt(desk: Desk, found: Review, remedy: str) -> None:
    record = found.adopt(remedy)
    _open(desk, reproduce(record, found.analysis.extract), desk.plan)
    desk.record, desk.meeting = record, record.meeting
    set_minutes(desk, record.minutes)


def close_review(desk: Desk) -> None:
    if desk.before_review:
        vars(desk).update(vars(desk.before_review), used=desk.used, show_b=desk.show_b)
    st.session_state.had_upload = desk.has_upload
