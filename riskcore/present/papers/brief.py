"""The brief: two pages for a board."""

from riskcore.present import source, trade_off
from riskcore.present.decision_curve import curve_chart, on_which_rows
from riskcore.present.document import Block, Bullets, Document, Heading, Marking, Paragraph, Strong, Table
from riskcore.present.papers import shared
from riskcore.present.scale import Scale
from riskcore.spec.record import Record
from riskcore.study.evidence import Answers


def _alternatives(answers: Answers, ratio: float) -> list[Block]:
    sweep = answers.decision.sweep
    points = shared.said(answers, "practice", "rivals", "verdict", "applied", "views")
    if answers.at_todays_rate:
        points.append(trade_off.answer(answers.at_todays_rate, answers.source.plan, Scale()))
    blocks: list[Block] = [Bullets(points)]
    if sweep.drawn:
        title = f"At each ratio, the highest line is the best strategy{on_which_rows(sweep)}"
        blocks.append(curve_chart(sweep, answers.source.plan, chosen=ratio)._replace(title=title))
    return [*blocks, shared.options(answers)]


def brief(answers: Answers, record: Record, marking: Marking) -> Document:
    about = answers.source
    limits = [
        *shared.sentences(*shared.said(answers, "beds", "safety", "both"), *shared.beds_at_sites(answers)),
        *shared.sentences(shared.bed_assumptions(answers, record)),
    ]
    blocks = [
        Heading(shared.decision_title(record)),
        shared.trade_off(answers, record),
        Paragraph(Strong(shared.each_week(answers)), style="lead"),
        shared.figures(answers),
        *shared.warning(answers),
        shared.zones(answers),
        *shared.minutes(record),
        Heading("Is it better than the alternatives?"),
        *_alternatives(answers, record.meeting.ratio),
        Heading("Whom do we miss?"),
        *shared.sentences(*shared.who_is_missed(answers)),
        *([Heading("Beds and safety"), *limits] if limits else []),
        Heading("Are the risks right, and what if they were not?"),
        *shared.sentences(*shared.risks(answers)),
        *shared.sentences(shared.model_b(answers)),
        Heading("Who was left out, and the limits"),
        Table(source.flow_table(about)),
        *(Paragraph(Strong(warning)) for warning in source.file_warnings(about)),
        shared.limits(about),
    ]
    return shared.paper("brief", about, record, marking, blocks)
