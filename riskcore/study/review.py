"""Check a signed rule on new extracts. Nothing is learned from a new file."""

import datetime
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from riskcore.extract.awaited import clean_without_outcomes, rows_with_outcomes
from riskcore.extract.cells import Extract
from riskcore.extract.cohort import positions
from riskcore.extract.follow_up import date_given, used_by_date
from riskcore.extract.locate import choose_sheet
from riskcore.extract.read import Readable, read_extract
from riskcore.extract.reading import Remarks
from riskcore.spec.history import Period
from riskcore.spec.meeting import Meeting
from riskcore.spec.plan import Plan, Split
from riskcore.spec.problems import InputError, Problem
from riskcore.spec.record import Minutes, Record
from riskcore.study import days
from riskcore.study.analysis import Analysis, Progress, analyse, quiet
from riskcore.study.findings.review import ReviewFinding, review_finding
from riskcore.study.record import make_record, reproduce
from riskcore.study.remedies import remedies

FEWEST_FOLLOWED_UP = 0.1  # of the new rows


@dataclass(frozen=True, eq=False, repr=False)
class Review:
    """A record with its history so far, and its frozen model on one more extract.

    rows: that extract's analysis. Unless it `has_outcomes`, nothing about events may be read from it.
    unjoined: the periods of this run's earlier extracts that could not join the history.
    """

    record: Record
    rows: Analysis
    has_outcomes: bool = True
    unjoined: tuple[Period, ...] = ()

    @property
    def analysis(self) -> Analysis:
        if not self.has_outcomes:
            raise InputError("This extract has no outcomes yet. Review it again when they have arrived.")
        return self.rows

    @cached_property
    def finding(self) -> ReviewFinding:
        return review_finding(
            self.record, self.rows, self.unjoined, same_file=self.same_file, has_outcomes=self.has_outcomes
        )

    @property
    def verdict(self) -> str:
        """The value of a `Verdict`, such as "keep", "investigate" or "too few events to tell"."""
        return self.finding.verdict.value

    @property
    def triggered(self) -> list[str]:
        return self.finding.triggered

    @property
    def same_file(self) -> bool:
        return _is_signed_sheet(self.record, self.rows.extract, self.rows.plan.answers.get("sheet"))

    @property
    def periods(self) -> list[Period]:
        """Every period since signing, oldest first."""
        return self.finding.timeline

    def with_history(self) -> Record:
        """The record with this extract's periods added, to save for next time. Its reference is the same."""
        if not self.finding.joins_the_history:
            return self.record
        return self.record.but(history=days.in_date_order([*self.record.history, *self.finding.periods]))

    def adopt(self, remedy: str, minutes: Minutes | None = None, meeting: Meeting | None = None) -> Record:
        """A record of the updated model, judged on rows that the update did not learn from.

        The ratio and the limits stay as they were signed, unless a `meeting` is given.
        """
        found = remedies(self.analysis)
        if remedy not in found.models:
            advice = "It has too few events to learn from."
            if self.record.model.is_rule:
                advice = "A fixed rule has no risks to update."
            elif found.models:
                advice = f"Choose one of: {', '.join(found.models)}."
            raise InputError(f"The remedy “{remedy}” cannot be learned from this extract. {advice}")
        if self.finding.doubts:
            raise InputError("Too much is missing from this extract to learn a remedy from it. Correct it.")
        if self.finding.confined:
            raise InputError(
                "The change is confined to one site or group, and an update would move everyone's risks. "
                "Find the cause there, or analyse this extract afresh."
            )
        if self.finding.is_late:
            raise InputError("An update is learned from the latest rows, and later ones have been reviewed.")
        minutes = minutes or Minutes(triggers=self.record.minutes.triggers)
        return make_record(
            found.adopted(remedy), meeting or self.record.meeting, minutes, replaces=self.record.reference
        )


def _is_signed_sheet(record: Record, extract: Extract, sheet: str | None) -> bool:
    return extract.sha256 == record.sha256 and record.plan.answers.get("sheet") in (None, sheet)


def review_plan(record: Record, extracted_on: datetime.date | None = None) -> Plan:
    """The record's plan for a new file: every new row is judged, and units are checked against the old."""
    plan = record.plan_as_signed

    def is_spent(key: str, answer: str) -> bool:
        """Whether an answer was about the signed file's own sheets or cells."""
        return (":unit-" in key and answer == "keep") or key in ("sheet", f"{plan.outcome}:unreadable")

    used_up_to = days.last_day_used(record)
    summed_up = [each for each in (record.baseline, *record.history) if each]
    plan = plan.but(
        scores=[name for name in plan.scores if name in record.model.columns],
        rival_scores=[name for name in plan.rival_scores if name == plan.primary_score],
        compare=[rule for rule in plan.compare if rule.name == plan.primary_score],
        decoys=[],
        optional=list(dict.fromkeys(filter(None, [*plan.optional, plan.practice, *plan.subgroups]))),
        split=Split(method="none", share=plan.split.share, seed=plan.split.seed),
        after=used_up_to,
        never_used=days.never_judged(record, record.history),
        already_used=[*plan.already_used, *(block for each in summed_up for block in each.fingerprints)],
        # With no date given, the extract is taken to be as old as its last row: the cautious reading.
        extracted_on=extracted_on or used_up_to,
        answers={key: answer for key, answer in plan.answers.items() if not is_spent(key, answer)},
    )
    for name, before in record.inputs.items():
        converted = any(key.startswith(f"{name}:unit-") for key in plan.answers)
        if before.typical and not converted and plan.column(name).scale in (None, "points"):
            plan = plan.with_column(name, typical=before.typical)
    return plan


def _without_outcomes(record: Record, extract: Extract, plan: Plan) -> Analysis:
    cohort, plan, ledger, traces = clean_without_outcomes(extract, plan, record.model)
    models = {plan.primary_score: record.model}
    return Analysis(extract, plan, cohort, ledger, np.ones(len(cohort), bool), models, traces, frozen=True)


def _awaits_outcomes(rows: Analysis, has_outcome: np.ndarray) -> bool:
    """Whether no new row has an outcome, or hardly any has had its follow-up."""
    plan = rows.plan
    if len(has_outcome) == rows.ledger.rows_read and not has_outcome[positions(rows.cohort)].any():
        return True
    if not (plan.date and plan.extracted_on and plan.follow_up_days):
        return False
    dates = rows.cohort[plan.date]
    taken = np.datetime64(max(date_given(plan) or datetime.date.min, dates.max().date()))
    return bool((dates <= taken - np.timedelta64(plan.follow_up_days, "D")).mean() < FEWEST_FOLLOWED_UP)


def _reviewed_before(record: Record, extract: Extract, plan: Plan) -> Analysis | None:
    """Its rows since signing, if the history has had this very extract. Its dates have then left none."""
    if not (record.history and plan.after):
        return None
    since_signing = plan.but(
        after=record.last_date, never_used=(), extracted_on=date_given(plan) or record.last_date
    )
    with suppress(InputError):
        rows = analyse(extract, since_signing, model=record.model)
        is_known = any(set(rows.ledger.fingerprints) & set(each.fingerprints) for each in record.history)
        if is_known and all(used.all() for _, used in used_by_date(rows.cohort, plan)):
            return replace(rows, ledger=replace(rows.ledger, nothing_new=True))
    return None


def _review(record: Record, extract: Extract, plan: Plan, progress: Progress) -> Review:
    if _is_signed_sheet(record, extract, choose_sheet(extract, plan, Remarks(plan.answers))):
        return Review(record, reproduce(record, extract, progress=progress))
    if not (has_outcome := rows_with_outcomes(extract, plan)).any():
        return Review(record, _without_outcomes(record, extract, plan), has_outcomes=False)
    try:
        return Review(record, analyse(extract, plan, model=record.model, progress=progress))
    except InputError as error:
        if not any(problem.options for problem in error.problems):
            if again := _reviewed_before(record, extract, plan):
                return Review(record, again)
            with suppress(InputError):
                if _awaits_outcomes(rows := _without_outcomes(record, extract, plan), has_outcome):
                    return Review(record, rows, has_outcomes=False)
        raise


def _naming(extract: Extract, error: InputError) -> InputError:
    return InputError(Problem(f"“{extract.name}” cannot be reviewed yet."), *error.problems)


def run_review(
    record: Record,
    extract: Readable,
    *later: Readable,
    extracted_on: datetime.date | None = None,
    answers: dict[str, str] | None = None,
    progress: Progress = quiet,
) -> Review:
    """Apply a record's frozen model to DataFrames or files in turn, and give the review of the last.

    The record's own file gives its judged rows again. `extracted_on` is the date of the extracts, and
    `answers` settle any question that they raise.
    """
    unjoined: tuple[Period, ...] = ()
    for source in (extract, *later):
        read, plan = read_extract(source), review_plan(record, extracted_on)
        try:
            found = _review(record, read, plan.but(answers=plan.answers | (answers or {})), progress)
        except InputError as error:
            raise _naming(read, error) if later else error from None
        found = replace(found, unjoined=unjoined)
        if later:
            record = found.with_history()
            unjoined = tuple(each for each in found.periods if each not in record.history)
    return found
