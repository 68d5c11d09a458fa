"""The review's report."""

from riskcore.present import comparison, review, source
from riskcore.present.document import Block, Document, Heading, Marking, Paragraph, Strong, Table
from riskcore.present.papers import shared
from riskcore.study.review_evidence import ReviewEvidence


def review_report(found: ReviewEvidence, marking: Marking) -> Document:
    plan = found.source.plan
    blocks: list[Block] = [
        Paragraph(Strong(review.answer(found)), f" {review.applied(found)}", style="lead"),
        Paragraph(review.checked(found.record), style="small"),
        Heading("Promised against observed"),
        Table(review.comparison_table(found.comparison_table(), plan.wording)),
        *filter(None, [review.months_chart(found.months_table())]),
        Heading("Have the inputs changed?"),
        Table(review.inputs_table(found.inputs, plan)),
        Paragraph(" ".join([review.INPUTS_NOTE, *review.unseen(found.inputs, plan)]), style="small"),
    ]
    if found.groups:
        blocks += [Heading("By subgroup"), Table(review.groups_table(found.groups_table(), plan), dense=True)]
    if found.remedies:
        remedies = Table(comparison.remedies_table(found.remedies, plan.wording), dense=True)
        blocks += [Heading("Remedies"), Paragraph(comparison.remedies_note(found.remedies)), remedies]
    blocks += [
        Heading("Rows, and the limits"),
        Table(source.flow_table(found.source)),
        Paragraph(f"SHA-256 of the new file: {found.source.sha256}", style="small"),
        shared.limits(found.source),
    ]
    return shared.paper("review", found.source, found.record, marking, blocks)
