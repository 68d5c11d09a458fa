"""The files that leave a meeting: gather the results, apply disclosure control, and write each paper."""

from collections.abc import Callable
from functools import cache
from importlib import import_module

from riskcore.present.document import Document, Marking
from riskcore.present.html import as_html
from riskcore.present.offline import meeting_page
from riskcore.present.papers import review as review_paper
from riskcore.present.papers.brief import brief
from riskcore.present.papers.deck import deck
from riskcore.present.papers.technical import technical_report
from riskcore.spec.meeting import DEFAULT_SHIFT
from riskcore.spec.record import Record
from riskcore.study.analysis import Analysis
from riskcore.study.disclosure import circulated_answers
from riskcore.study.evidence import Answers, Evidence, gather_answers, gather_evidence
from riskcore.study.findings.decision import decide
from riskcore.study.review import Review
from riskcore.study.review_disclosure import circulated_review
from riskcore.study.review_evidence import review_evidence
from riskcore.study.source import source_of
from riskcore.study.strategies import b_if_any, model_a
from riskcore.study.trade_off import trade_off


# The office libraries are imported when a file is asked for, to keep them out of start-up.
def _as_word(document: Document) -> bytes:
    from riskcore.present.word import as_word

    return as_word(document)


def _as_slides(document: Document) -> bytes:
    from riskcore.present.slides import as_slides

    return as_slides(document)


def _as_workbook(answers: Answers, evidence: Evidence | None, record: Record, marking: Marking) -> bytes:
    from riskcore.present.workbook import workbook

    return workbook(answers, evidence, record, marking)


def load_writers() -> None:
    """Importing them takes longer than making any paper, so a page can do it before one is asked for."""
    for writer in ("word", "slides", "workbook"):
        import_module(f"riskcore.present.{writer}")
    for drawing in ("figure", "backends.backend_agg", "backends.backend_svg"):
        import_module(f"matplotlib.{drawing}")


def report_files(
    analysis: Analysis, record: Record, restricted: bool = False, shift: float = DEFAULT_SHIFT
) -> dict[str, Callable[[], bytes]]:
    """Each file's name, and a function that makes it. Unless `restricted`, they are circulation copies."""
    marking, meeting = Marking.RESTRICTED if restricted else Marking.CIRCULATION, record.meeting
    b = b_if_any(analysis, shift)

    @cache
    def answers() -> Answers:
        exact = gather_answers(analysis, meeting, b)
        return exact if restricted else circulated_answers(exact)

    @cache
    def evidence() -> Evidence | None:
        return gather_evidence(analysis, model_a(analysis), meeting.ratio) if restricted else None

    def offline() -> bytes:
        beside_b = decide(analysis, meeting, b) if b else None
        return meeting_page(
            decide(analysis, meeting), beside_b, trade_off(analysis), source_of(analysis), record.reference
        )

    files = {
        "brief.docx": lambda: _as_word(brief(answers(), record, marking)),
        "brief.html": lambda: as_html(brief(answers(), record, marking)),
        "slides.pptx": lambda: _as_slides(deck(answers(), record, marking)),
        "technical-report.html": lambda: as_html(technical_report(answers(), evidence(), record, marking)),
        "tables.xlsx": lambda: _as_workbook(answers(), evidence(), record, marking),
    }
    if restricted:
        files |= {"meeting.html": offline, "record.json": lambda: record.to_json().encode()}
    return files


def review_files(review: Review, restricted: bool = False) -> dict[str, Callable[[], bytes]]:
    """As `report_files`, for a review. `restricted` adds the record with its history."""

    @cache
    def paper() -> Document:
        exact = review_evidence(review)
        if restricted:
            return review_paper.review_report(exact, Marking.RESTRICTED)
        return review_paper.review_report(circulated_review(exact), Marking.CIRCULATION)

    files = {"review.docx": lambda: _as_word(paper()), "review.html": lambda: as_html(paper())}
    if restricted:
        files["history.json"] = lambda: review.with_history().to_json().encode()
    return files


def review_report(review: Review, restricted: bool = False) -> bytes:
    return review_files(review, restricted)["review.html"]()
