"""What a browser has open, as a value. An action makes a new Desk, and never changes the old one."""

import time
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from datetime import datetime
from functools import cache
from typing import Any, NamedTuple

import pandas as pd

from pages.shared.job import Job
from riskcore import CHEST_PAIN, Analysis, Meeting, Minutes, Plan, Record, Review, analyse, make_record
from riskcore.demo import demo_extract
from riskcore.extract.cells import Extract
from riskcore.spec.meeting import DEFAULT_SHIFT
from riskcore.spec.problems import Problem
from riskcore.study.findings.record import changed_since


class Papers(NamedTuple):
    """What the committee has said about one extract. `record` is the last that was saved or restored.

    plan: once they are set aside, the plan that they were about, unless that is the record's own.
    is_adopted: the record was made here from a remedy, so no file holds it until `saved_at`.
    """

    meeting: Meeting = Meeting()
    minutes: Minutes = Minutes()
    record: Record | None = None
    saved_at: datetime | None = None
    plan: Plan | None = None
    is_adopted: bool = False


class Subject(NamedTuple):
    """What papers are about: one outcome in one file. The demonstration is never an upload of itself."""

    sha256: str
    outcome: str
    synthetic: bool


@dataclass(frozen=True)
class Sitting:
    """An analysis together with its papers, so that neither can be replaced without the other.

    plan: as it was stated, with the optional columns that this file lacks. folds: cross-validation.
    """

    analysis: Analysis
    plan: Plan
    papers: Papers = Papers()
    folds: Job[pd.DataFrame] | None = None

    @property
    def subject(self) -> Subject:
        return Subject(self.analysis.extract.sha256, self.plan.outcome, self.analysis.extract.synthetic)

    @property
    def has_a_saved_record(self) -> bool:
        return bool(self.papers.record and (self.papers.saved_at or not self.papers.is_adopted))

    @property
    def is_saved(self) -> bool:
        return self.has_a_saved_record and self.is_as_recorded

    @property
    def is_as_recorded(self) -> bool:
        meeting, minutes, saved = self.papers[:3]
        return bool(
            saved
            and (saved.meeting, saved.minutes, saved.plan_as_signed) == (meeting, minutes, self.analysis.plan)
        )

    @property
    def papers_to_set_aside(self) -> Papers:
        saved = self.papers.record
        return self.papers._replace(
            plan=None if saved and saved.plan_as_signed == self.analysis.plan else self.plan
        )

    def as_record(self) -> Record:
        """The saved record while nothing has changed since, or else a new one."""
        meeting, minutes, saved = self.papers[:3]
        if saved and self.is_as_recorded and not changed_since(saved, self.analysis, meeting):
            return saved
        replaces = saved.replaces if saved and self.analysis.frozen else None
        return make_record(self.analysis, meeting, minutes, replaces=replaces)


@cache
def demonstration() -> Sitting:
    """Synthetic, so every browser may share it."""
    return Sitting(analyse(demo_extract()), CHEST_PAIN)


@dataclass(frozen=True)
class Pending:
    """A file that waits for an answer. The analysis on screen stays until this one succeeds."""

    extract: Extract
    plan: Plan | None = None
    problems: list[Problem] = field(default_factory=list)
    choosing: bool = False
    editing: bool = False
    record: Record | None = None
    draft: dict[str, Any] = field(default_factory=dict)
    # Keeps its form from sharing any widget with an earlier one.
    number: int = field(default_factory=time.monotonic_ns)


class View(NamedTuple):
    """How the figures are shown. None of it is recorded.

    site: None for all sites. asks_the_room: the results are hidden while the members give their views.
    """

    show_b: bool = False
    shift: float = DEFAULT_SHIFT
    scale: str = "rows"
    site: str | None = None
    asks_the_room: bool = False


@dataclass(frozen=True)
class Desk:
    """own: the meeting. review: a signed record's model on a later extract, beside the meeting.

    reviewed: that extract as the other pages show it, unless it has no outcomes yet.
    pending, to_review: a file that waits on the Data page, and one that waits on the Review page.
    next_plan, loaded_record: they wait for their files, and touch nothing until then.
    saved_history: what was last taken away from a review.
    set_aside: the papers of extracts that were open earlier. They hold no rows.
    before: the desk that Undo brings back, until something is written on this one.
    """

    own: Sitting = field(default_factory=demonstration)
    review: Review | None = None
    reviewed: Sitting | None = None
    pending: Pending | None = None
    to_review: Pending | None = None
    next_plan: Plan | None = None
    loaded_record: Record | None = None
    saved_history: Record | None = None
    set_aside: Mapping[Subject, Papers] = field(default_factory=dict)
    view: View = View()
    before: "Desk | None" = None

    @property
    def shown(self) -> Sitting:
        return self.reviewed or self.own

    @property
    def meeting(self) -> Meeting:
        return self.shown.papers.meeting

    @property
    def history_is_saved(self) -> bool:
        """Whether a file holds the rule under review, with every period so far."""
        signed = self.own.papers.record if self.own.has_a_saved_record else None
        saved = self.saved_history, self.loaded_record, signed
        return self.review is not None and self.review.with_history() in saved

    @property
    def extracts(self) -> set[Extract]:
        sittings = [each.analysis for each in (self.own, self.reviewed) if each]
        sittings += [self.review.rows] if self.review else []
        held = {holder.extract for holder in (*sittings, self.pending, self.to_review) if holder}
        return held | (self.before.extracts if self.before else set())

    @property
    def subjects(self) -> tuple[Subject | None, ...]:
        if self.review is None:
            return self.own.subject, None
        rows = self.review.rows
        return self.own.subject, Subject(rows.extract.sha256, rows.plan.outcome, rows.extract.synthetic)

    @property
    def has_upload(self) -> bool:
        return any(not extract.synthetic for extract in self.extracts)

    def with_shown(self, **changes: Any) -> "Desk":
        changed = replace(self.shown, **changes)
        return replace(self, reviewed=changed) if self.reviewed else replace(self, own=changed)

    def with_meeting(self, **changes: Any) -> "Desk":
        desk = self.with_shown(papers=self.shown.papers._replace(meeting=self.meeting.but(**changes)))
        return desk if set(changes) == {"ratio"} else replace(desk, before=None)

    def papers_of(self, subject: Subject) -> Papers:
        return self.own.papers if subject == self.own.subject else self.set_aside.get(subject, Papers())

    def with_papers(self, subject: Subject, **changes: Any) -> "Desk":
        """They go to their own extract, whichever is open by now."""
        papers = self.papers_of(subject)._replace(**changes)
        if subject == self.own.subject:
            return replace(self, own=replace(self.own, papers=papers))
        before = self.before and self.before.with_papers(subject, **changes)
        return replace(self, set_aside={**self.set_aside, subject: papers}, before=before)

    def with_minutes(self, subject: Subject, **changes: Any) -> "Desk":
        desk = self.with_papers(subject, minutes=self.papers_of(subject).minutes.but(**changes))
        return replace(desk, before=None) if subject == self.own.subject else desk

    def with_view(self, **changes: Any) -> "Desk":
        return replace(self, view=self.view._replace(**changes))
