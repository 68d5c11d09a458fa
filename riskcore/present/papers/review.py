"""The review's report."""

from dataclasses import replace

from riskcore.present import comparison, followed, history, review, review_answer, source
from riskcore.present.document import Block, Document, Heading, Marking, Paragraph, Strong, Table
from riskcore.present.papers import shared
from riskcore.study.review_evidence import ReviewEvidence


def _section(title: str, *blocks: Block | None) -> list[Block]:
    """Nothing, if nothing is left to put under the heading."""
    kept = [block for block in blocks if block and not (isinstance(block, Table) and not block.rows)]
    return [Heading(title), *kept] if kept else []


def _history(found: ReviewEvidence) -> list[Block]:
    if len(found.periods) < 2:
        return []
    words = review.words_of(found.record)
    charts = history.trends(found.periods, words)
    key = Paragraph(history.TRENDS_NOTE, style="small") if charts else None
    return _section("Period by period", Table(history.table(found.periods, words), dense=True), *charts, key)


def review_report(found: ReviewEvidence, marking: Marking) -> Document:
    plan, has_outcomes = found.source.plan, found.finding.has_outcomes
    remedies = review_answer.about_remedies(found) if marking is Marking.RESTRICTED else ""
    blocks: list[Block] = [
        Paragraph(Strong(review_answer.answer(found)), style="lead"),
        *shared.sentences(*review_answer.explanation(found)),
        *shared.sentences("" if has_outcomes else review_answer.why_no_outcomes(plan)),
        *shared.sentences(*source.file_warnings(found.source)),
        Paragraph(f"{review_answer.rows_used(found)} {review.checked(found.record)}", style="small"),
        *_history(found),
        *_section(
            "Against the promise",
            Table(review.comparison_table(found)),
            *shared.sentences(review_answer.applied(found)),
            Table(review.zones_table(found)),
            Table(review.workload_table(found)),
            review.months_chart(found.months_table()),
        ),
        *_section("Is it followed?", Paragraph(followed.answer(found)), Table(followed.table(found))),
        Heading("Have the inputs changed?"),
        Table(review.inputs_table(found.inputs, plan)),
        Paragraph(" ".join([review.INPUTS_NOTE, *review.unseen(found.inputs, plan)]), style="small"),
        *_section("By subgroup", Table(review.groups_table(found.groups_table(), plan), dense=True)),
        *_section(
            "Remedies",
            *shared.sentences(remedies),
            Table(comparison.remedies_table(found.remedies, plan.wording), dense=True),
        ),
        Heading("Rows, and the limits"),
        Table(review.flow_table(found)),
        Paragraph(f"SHA-256 of the new file: {found.source.sha256}", style="small"),
        shared.limits(found.source),
    ]
    paper = shared.paper("review", found.source, found.record, marking, blocks)
    if has_outcomes:
        return paper
    status = f"{source.rows_judged(found.source)} · no outcomes yet · Record {found.record.reference}"
    synthetic = [run for run in paper.byline.runs if isinstance(run, Strong)]
    return replace(paper, byline=Paragraph(*synthetic, status, style="small"))
