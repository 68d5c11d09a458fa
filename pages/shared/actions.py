"""What opens, restores or reviews a file. Each takes a Desk and returns a new one, with no Streamlit."""

import datetime
from contextlib import suppress
from dataclasses import replace

from pages.shared.desk import Desk, Papers, Pending, Sitting, Subject, demonstration
from riskcore import CHEST_PAIN, Analysis, InputError, Meeting, Plan, Record, analyse, reproduce, with_events
from riskcore.demo import demo_extract
from riskcore.demo_alerts import alerts_extract
from riskcore.demo_trust import trust_extract
from riskcore.extract.cells import Extract
from riskcore.extract.locate import narrow, share_found
from riskcore.extract.suggest import likely_event_time
from riskcore.study.analysis import Progress, quiet
from riskcore.study.zones import why_no_zones

SHARE_OF_COLUMNS_THAT_FITS = 0.6


def narrowed(analysis: Analysis, plan: Plan, papers: Papers) -> Sitting:
    """Without the columns that have no part to play."""
    return Sitting(replace(analysis, extract=narrow(analysis.extract, analysis.plan)), plan, papers)


def _opened(desk: Desk, analysis: Analysis, plan: Plan, papers: Papers | None = None) -> Desk:
    """Papers follow their own extract. A new one starts with none, at the ratio that is on screen."""
    sitting = narrowed(analysis, plan, Papers(Meeting(ratio=desk.meeting.ratio)))
    set_aside = {**desk.set_aside, desk.own.subject: desk.own.papers_to_set_aside}
    own = set_aside.pop(sitting.subject, sitting.papers)._replace(plan=None)
    if why_no_zones(analysis):
        own = own._replace(meeting=own.meeting.but(admit_ratio=None))
    before = replace(to_undo(desk), next_plan=None)
    return Desk(replace(sitting, papers=papers or own), set_aside=set_aside, view=desk.view, before=before)


def to_undo(desk: Desk) -> Desk:
    """The desk as Undo will bring it back."""
    return replace(discard(desk), before=None)


def undo(desk: Desk) -> Desk:
    """Back to what was open before. Doing it again comes forward, so neither is lost."""
    return replace(desk.before, view=desk.view, before=replace(desk, before=None)) if desk.before else desk


def fit_afresh(desk: Desk, extract: Extract, plan: Plan, progress: Progress = quiet) -> Desk:
    try:
        analysis = analyse(extract, plan, progress=progress)
        return _opened(desk, analysis, plan.settled_as(analysis.plan))
    except InputError as error:
        return replace(desk, pending=Pending(extract, plan, error.problems))


def restored(desk: Desk, record: Record, extract: Extract, progress: Progress) -> Desk:
    analysis = reproduce(record, extract, progress=progress)
    return _opened(desk, analysis, record.plan_as_signed, Papers(record.meeting, record.minutes, record))


def take_extract(desk: Desk, extract: Extract, progress: Progress = quiet) -> Desk:
    own, loaded = desk.own, desk.loaded_record
    earlier = [
        papers
        for about, papers in desk.set_aside.items()
        if about.sha256 == extract.sha256 and not about.synthetic
    ]

    def fits(plan: Plan) -> bool:
        return any(share_found(sheet, plan) > SHARE_OF_COLUMNS_THAT_FITS for sheet in extract.sheets.values())

    if loaded and loaded.sha256 == extract.sha256:
        return restored(desk, loaded, extract, progress)
    if desk.next_plan and fits(desk.next_plan):
        return fit_afresh(desk, extract, desk.next_plan, progress)
    if earlier and earlier[-1].plan:
        return fit_afresh(desk, extract, earlier[-1].plan, progress)
    if earlier and (saved := earlier[-1].record):
        return _opened(desk, reproduce(saved, extract, progress=progress), saved.plan_as_signed)
    if own.analysis.extract.synthetic and not (loaded and fits(loaded.plan)) and fits(CHEST_PAIN):
        # Nothing that was tried on a demonstration carries over.
        return fit_afresh(desk, extract, CHEST_PAIN, progress)
    if own.subject.sha256 == extract.sha256:  # the way to get back the columns that were dropped
        return replace(desk, pending=Pending(extract, own.plan, editing=True))
    if loaded and fits(loaded.plan):
        return replace(desk, pending=Pending(extract, loaded.plan, choosing=True, record=loaded))
    if not own.analysis.extract.synthetic and fits(own.plan):
        return replace(desk, pending=Pending(extract, own.plan, choosing=True))
    if fits(CHEST_PAIN):
        return fit_afresh(desk, extract, CHEST_PAIN, progress)
    return replace(desk, pending=Pending(extract, editing=True))


def take_plan(desk: Desk, plan: Plan, progress: Progress = quiet) -> Desk:
    """It is used on the file that waits or is open, or else kept for the next."""
    desk, extract = replace(desk, next_plan=plan), (desk.pending or desk.own.analysis).extract
    return desk if extract.synthetic else fit_afresh(desk, extract, plan, progress)


def example_for(plan: Plan, *, later: bool = False) -> Extract:
    """The synthetic extract that a demonstration's plan is for."""
    return (alerts_extract if plan.repeats else trust_extract if plan.site else demo_extract)(later=later)


def take_events(desk: Desk, events: Extract, progress: Progress = quiet) -> Desk:
    """A second file, for the scores that wait. A form that is being filled in stays as it is."""
    if (pending := desk.pending) is None:
        return desk
    both = with_events(pending.extract, events)
    if pending.editing:
        draft = {
            title: fields | {"repeats": chosen | {"event_time": likely_event_time(both, chosen["time"])}}
            for title, fields in pending.draft.items()
            if (chosen := fields.get("repeats")) and title in both.sheets
        }
        return replace(desk, pending=Pending(both, pending.plan, editing=True, draft=draft))
    return take_extract(desk, both, progress)


def take_record(desk: Desk, record: Record, progress: Progress = quiet) -> Desk:
    """Restore its meeting if its file is at hand. Otherwise it waits, and the meeting stays as it is."""
    built_in = [demonstration().analysis.extract, *([example_for(record.plan)] if record.synthetic else [])]
    for extract in [desk.own.analysis.extract, *desk.extracts, *built_in]:
        if extract.sha256 == record.sha256:
            # If columns that its plan needs were dropped, the Record page asks for the file again.
            with suppress(InputError):
                return restored(desk, record, extract, progress)
    return replace(desk, loaded_record=record)


def replan(desk: Desk, **changes: object) -> Desk:
    """Change the rules that admit whatever the risk, which needs no refit."""
    analysis, plan = desk.shown.analysis, desk.shown.plan
    return replace(desk, before=None).with_shown(
        analysis=replace(analysis, plan=analysis.plan.but(**changes)), plan=plan.but(**changes)
    )


def compare_by(desk: Desk, plan: Plan, progress: Progress = quiet) -> Desk:
    """Add or remove a rival, or judge another. What was learned stays, unless the rows change."""
    own = desk.own
    switched = {plan.primary_score} ^ {own.analysis.plan.primary_score}
    may_lose_rows = switched & {*plan.rival_scores, *own.plan.rival_scores}
    known = None if may_lose_rows else own.analysis.models
    analysis = analyse(own.analysis.extract, plan, known=known, progress=progress)
    if analysis.model.is_rule and own.papers.meeting.admit_ratio:
        raise InputError("A fixed rule has no thresholds. Remove the zone to observe first.")
    return replace(
        desk, own=replace(own, analysis=analysis, plan=plan.settled_as(analysis.plan)), before=None
    )


def saved(desk: Desk, subject: Subject, record: Record) -> Desk:
    """Note that this record was taken away."""
    return desk.with_papers(subject, record=record, saved_at=datetime.datetime.now())


def discard(desk: Desk) -> Desk:
    return replace(desk, pending=None, to_review=None)
