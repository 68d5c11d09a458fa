"""The files that leave a meeting: gather the results, apply disclosure control, and write each paper."""

from collections.abc import Callable

from riskcore.present import papers
from riskcore.present.document import Marking
from riskcore.present.html import as_html
from riskcore.present.workbook import workbook
from riskcore.spec.record import Record
from riskcore.study.analysis import Analysis
from riskcore.study.disclosure import circulated_answers, circulated_evidence, circulated_review
from riskcore.study.evidence import Answers, Evidence, gather_answers, gather_evidence
from riskcore.study.review import Review
from riskcore.study.review_evidence import review_evidence
from riskcore.study.strategies import model_a


def report_files(
    analysis: Analysis, record: Record, restricted: bool = False
) -> dict[str, Callable[[], bytes]]:
    """Each file's name, and a function that makes it. Unless `restricted`, they are circulation copies."""
    marking = Marking.RESTRICTED if restricted else Marking.CIRCULATION

    def answers() -> Answers:
        exact = gather_answers(analysis, record.meeting)
        return exact if restricted else circulated_answers(exact)

    def evidence() -> Evidence:
        exact = gather_evidence(analysis, model_a(analysis), record.meeting.ratio)
        return exact if restricted else circulated_evidence(exact)

    files = {
        "brief.html": lambda: as_html(papers.brief(answers(), record, marking)),
        "technical-report.html": lambda: as_html(
            papers.technical_report(answers(), evidence(), record, marking)
        ),
        "tables.xlsx": lambda: workbook(answers(), evidence(), record, marking),
    }
    if restricted:
        files["record.json"] = lambda: record.to_json().encode()
    return files


def review_report(review: Review, restricted: bool = False) -> bytes:
    exact = review_evidence(review)
    if restricted:
        return as_html(papers.review_report(exact, Marking.RESTRICTED))
    return as_html(papers.review_report(circulated_review(exact), Marking.CIRCULATION))
