"""Check a signed rule on a new extract. Nothing is learned from the new file."""

import datetime
from dataclasses import dataclass

from riskcore.extract.read import Readable, read_extract
from riskcore.spec.plan import Plan, Split
from riskcore.spec.problems import InputError
from riskcore.spec.record import Minutes, Record
from riskcore.study.analysis import Analysis, Progress, analyse, quiet
from riskcore.study.findings.review import ReviewFinding, review_finding
from riskcore.study.performance import headline
from riskcore.study.record import make_record, reproduce, watched
from riskcore.study.remedies import remedies
from riskcore.study.strategies import model_a
from riskcore.study.sweep import counts_of


@dataclass(frozen=True, eq=False, repr=False)
class Review:
    """A record, and the analysis of its frozen model on another extract."""

    record: Record
    analysis: Analysis

    @property
    def finding(self) -> ReviewFinding:
        a = model_a(self.analysis)
        observed = watched(counts_of(a, self.record.meeting.ratio), headline(a))
        return review_finding(self.record, observed, a.sample.events, self.same_file)

    @property
    def verdict(self) -> str:
        """One of "keep", "investigate" and "too few events to tell"."""
        return self.finding.verdict

    @property
    def triggered(self) -> list[str]:
        return self.finding.triggered

    @property
    def same_file(self) -> bool:
        return self.analysis.extract.sha256 == self.record.sha256

    def adopt(self, remedy: str, minutes: Minutes | None = None) -> Record:
        """A record of the updated model, judged on rows that the update did not learn from."""
        found = remedies(self.analysis)
        if remedy not in found.models:
            advice = "It has too few events to learn from."
            if found.models:
                advice = f"Choose one of: {', '.join(found.models)}."
            raise InputError(f"The remedy “{remedy}” cannot be learned from this extract. {advice}")
        minutes = minutes or Minutes(triggers=self.record.minutes.triggers)
        return make_record(
            found.adopted(remedy), self.record.meeting, minutes, replaces=self.record.reference
        )


def review_plan(record: Record, extracted_on: datetime.date | None = None) -> Plan:
    """The record's plan for a new file: every new row is judged, and units are checked against the old."""
    plan = record.plan_as_signed

    def is_spent(key: str, answer: str) -> bool:
        """Whether an answer was about the signed file's own cells."""
        return (":unit-" in key and answer == "keep") or key == f"{plan.outcome}:unreadable"

    plan = plan.but(
        scores=[name for name in plan.scores if name in record.model.columns],
        rival_scores=[name for name in plan.rival_scores if name == plan.primary_score],
        compare=[rule for rule in plan.compare if rule.name == plan.primary_score],
        decoys=[],
        optional=list(dict.fromkeys(filter(None, [*plan.optional, plan.practice, *plan.subgroups]))),
        split=Split(method="none", share=plan.split.share, seed=plan.split.seed),
        after=record.last_date,
        # With no date given, the extract is taken to be as old as its last row: the cautious reading.
        extracted_on=extracted_on or record.last_date,
        answers={key: answer for key, answer in plan.answers.items() if not is_spent(key, answer)},
    )
    for name, before in record.inputs.items():
        converted = any(key.startswith(f"{name}:unit-") for key in plan.answers)
        if before.typical and not converted and plan.column(name).scale in (None, "points"):
            plan = plan.with_column(name, typical=before.typical)
    return plan


def run_review(
    record: Record,
    extract: Readable,
    *,
    extracted_on: datetime.date | None = None,
    answers: dict[str, str] | None = None,
    progress: Progress = quiet,
) -> Review:
    """Apply a record's frozen model to a DataFrame or a file. Its own file gives its judged rows again.

    `extracted_on` is the date of the extract, and `answers` settle any question that it raises.
    """
    extract = read_extract(extract)
    if extract.sha256 == record.sha256:
        return Review(record, reproduce(record, extract, progress=progress))
    plan = review_plan(record, extracted_on)
    plan = plan.but(answers=plan.answers | (answers or {}))
    return Review(record, analyse(extract, plan, model=record.model, progress=progress))
