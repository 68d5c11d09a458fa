"""Take in files. A desk changes only once the work has succeeded, so leaving midway loses nothing."""

import datetime
from collections.abc import Callable
from dataclasses import replace

import streamlit as st
from streamlit.runtime.scriptrunner import get_script_run_ctx

from pages.shared import session, widgets
from pages.shared.store import STORE, Desk, Pending
from riskcore import (
    CHEST_PAIN,
    Analysis,
    InputError,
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


def _narrowed(analysis: Analysis) -> Analysis:
    return replace(analysis, extract=narrow(analysis.extract, analysis.plan))


def _open(desk: Desk, analysis: Analysis, plan: Plan) -> None:
    desk.analysis, desk.plan = _narrowed(analysis), plan
    desk.pending = desk.review = desk.to_review = desk.before_review = desk.folds = None


def fit_afresh(desk: Desk, extract: Extract, plan: Plan) -> None:
    try:
        with widgets.progress() as progress:
            _open(desk, analyse(extract, plan, progress=progress), plan)
    except InputError as error:
        desk.pending = Pending(extract, plan, error.problems)


def take_extract(desk: Desk, content: bytes, name: str) -> None:
    extract = read(content, name)
    if desk.record and desk.record.sha256 == extract.sha256:
        with widgets.progress() as progress:
            return _open(desk, reproduce(desk.record, extract, progress=progress), desk.record.plan)
    fitting = [
        p for p in (desk.plan, CHEST_PAIN) if any(share_found(s, p) > FITS for s in extract.sheets.values())
    ]
    own = (
        desk.analysis
        and not desk.analysis.extract.synthetic
        and desk.analysis.extract.sha256 != extract.sha256
    )
    if not fitting:
        desk.pending = Pending(extract, editing=True)
    elif fitting[0] is desk.plan and (own or desk.record and not desk.record.synthetic):
        desk.pending = Pending(extract, desk.plan, choosing=True)
    else:
        fit_afresh(desk, extract, fitting[0])
    return None


def take_plan(desk: Desk, content: bytes, _name: str) -> None:
    plan = Plan.checked(content)
    if waiting := desk.pending or desk.analysis:
        fit_afresh(desk, waiting.extract, plan)
    desk.plan = plan


def take_record(desk: Desk, content: bytes, _name: str) -> None:
    record = Record.checked(content)
    held = [session.demonstration().extract, *desk.extracts]
    if same := [extract for extract in held if extract.sha256 == record.sha256]:
        try:
            with widgets.progress() as progress:
                _open(desk, reproduce(record, same[-1], progress=progress), record.plan)
        except InputError:
            pass  # columns that its plan needs were dropped; the Record page asks for the file again
    desk.record, desk.meeting, desk.minutes, desk.plan, desk.review = (
        record,
        record.meeting,
        record.minutes,
        record.plan,
        None,
    )


def replan(desk: Desk, analysis: Analysis, **changes: object) -> None:
    """Change what needs no refit: the rules, or which score is model A."""
    desk.analysis = replace(analysis, cohort=replace(analysis.cohort, plan=analysis.plan.but(**changes)))
    desk.plan = desk.plan.but(**changes)


def current_record(desk: Desk, analysis: Analysis) -> Record:
    """The saved record while nothing has changed since, or else a new one."""
    saved = desk.record
    if saved and not mismatches(saved, analysis, desk.meeting) and saved.minutes == desk.minutes:
        return saved
    replaces = None
    if saved and analysis.frozen:
        replaces = saved.replaces if saved.sha256 == analysis.extract.sha256 else saved.reference
    return make_record(analysis, desk.meeting, desk.minutes, replaces=replaces)


def record_to_review(desk: Desk) -> Record:
    return desk.review.record if desk.review else desk.record or current_record(desk, session.analysis())


def check(
    desk: Desk, extract: Extract, answers: dict[str, str], extracted_on: datetime.date | None = None
) -> None:
    record = record_to_review(desk)
    try:
        with widgets.progress() as progress:
            found = run_review(record, extract, answers=answers, extracted_on=extracted_on, progress=progress)
    except InputError as error:
        desk.pending, desk.to_review = (
            None,
            Pending(extract, record.plan.but(answers=answers), error.problems),
        )
        return
    before = desk.before_review if desk.review else desk.analysis
    _open(desk, found.analysis, record.plan)
    desk.review, desk.before_review = Review(record, session.analysis()), before
    desk.meeting = desk.meeting.but(ratio=record.meeting.ratio)


def adopt(desk: Desk, found: Review, remedy: str) -> None:
    record = found.adopt(remedy)
    _open(desk, reproduce(record, found.analysis.extract), desk.plan)
    desk.record, desk.meeting, desk.minutes = record, record.meeting, record.minutes


def close_review(desk: Desk) -> None:
    desk.analysis, desk.review, desk.before_review = desk.before_review, None, None
    discard(desk)


def discard(desk: Desk) -> None:
    desk.pending = desk.to_review = None
    st.session_state.had_upload = desk.has_upload
