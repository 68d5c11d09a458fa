"""The slides: a title and five more."""

import textwrap

import numpy as np

from riskcore.core.counts import ADMITTED, CAUGHT, EVENT, MISSED
from riskcore.core.estimate import Array, stacked
from riskcore.extract.dates import in_words
from riskcore.present import alerts, calibration, formats, source
from riskcore.present import figure as draw
from riskcore.present.decision_curve import curve_chart, on_which_rows
from riskcore.present.document import Block, Bullets, Document, Heading, Marking, Paragraph
from riskcore.present.papers import shared
from riskcore.spec.record import Record
from riskcore.study.evidence import Answers
from riskcore.study.findings.decision import Decision
from riskcore.study.groups import EVERYONE
from riskcore.study.roles import Role

MOST_GROUPS = 8
LONGEST_MINUTE = 200


def _bars(title: str, counts: list[tuple[draw.Look, float]]) -> list[Block]:
    """None if a count is hidden: a bar that is absent would read as nobody."""
    heights = [count for _, count in counts]
    if np.isnan(heights).any():
        return []
    names = [f"{draw.wrapped(look.name, 24, 2)}\n{formats.count(count)}" for look, count in counts]
    bars = [draw.bars([at], [count], look.named(""), width=0.6) for at, (look, count) in enumerate(counts)]
    x = draw.named_axis(names, range=[-0.6, len(counts) - 0.4], showgrid=False)
    figure = draw.figure(bars, x, draw.axis(range=[0, 1.1 * max(*heights, 1)]), 300)
    return [draw.Chart(title, f"{title}: {formats.listing(names)}.", figure)]


def _caught_by_group(answers: Answers) -> list[Block]:
    """Everyone, and the groups with the lowest shares. A circulation copy has no figures by group."""
    shares = {group: counts.rate(ADMITTED, EVENT).at(0) for group, counts in answers.missed.counts.items()}
    known = [group for group, share in shares.items() if group != EVERYONE and np.isfinite(share.estimate)]
    if not known:
        caught, missed = (answers.missed.counts[EVERYONE].count(cells)[0] for cells in (CAUGHT, MISSED))
        return _bars("All events", [(draw.A.named("Caught"), caught), (draw.EVENTS.named("Missed"), missed)])
    drawn = [EVERYONE, *sorted(known, key=lambda group: shares[group].estimate)[:MOST_GROUPS]]
    names = [source.group_label(answers.source.plan, *group) for group in drawn]
    series = [(draw.A, stacked(shares[group] for group in drawn))]
    figure = draw.forest(names, series, draw.share_axis("", range=[-0.02, 1.02]), shares[EVERYONE].estimate)
    title = "Share of events caught, lowest groups first"
    return [draw.Chart(title, f"{title}, with intervals.", figure)]


def _beside_b(decision: Decision, answers: Answers, cells: Array, title: str) -> list[Block]:
    sweep = decision.sweep
    return _bars(
        title,
        [
            (
                draw.look_of(label),
                counts.count(cells)[decision.position],
            )
            for label, counts in sweep.counts.items()
            if label.role in (Role.A, Role.B)
        ],
    )


def _what_b_would_do(answers: Answers) -> list[Block]:
    if (decision := answers.beside_b) is None:
        return []
    acted = formats.capital(answers.source.plan.wording.acted)
    admitted = _beside_b(decision, answers, ADMITTED, f"{acted}, of {formats.count(answers.source.n)}")
    return [*admitted, *_beside_b(decision, answers, MISSED, "Events missed")]


def _short(title: str, text: str) -> list[str]:
    return (
        [f"{title}: {textwrap.shorten(text, LONGEST_MINUTE, placeholder=' … (see the brief)')}"]
        if text
        else []
    )


def deck(answers: Answers, record: Record, marking: Marking) -> Document:
    about, sweep, minutes = answers.source, answers.decision.sweep, record.minutes
    curve = [curve_chart(sweep, about.plan, chosen=record.meeting.ratio)] if sweep.drawn else []
    review_date = in_words(minutes.review_date) if minutes.review_date else "not set"
    closing = [
        *shared.said(answers, "counted", "beds", "safety", "both"),
        *shared.beds_at_sites(answers),
        shared.bed_assumptions(answers, record),
        f"Next review: {review_date}.",
        *_short("Decided by", minutes.names),
    ]
    blocks: list[Block] = [
        Paragraph(shared.decision_title(record), style="lead"),
        shared.limits(about),
        Heading(f"The rule: {shared.the_rule(answers.decision, answers.source.plan)}"),
        shared.trade_off(answers, record),
        shared.figures(answers, "week", with_rivals=False),
        Bullets(
            [
                *(shared.said(answers, "views") or [shared.each_week(answers)]),
                *_short("Reasons", minutes.reasons),
                *_short("Dissent", minutes.dissent),
            ]
        ),
        Heading("Is it better than the alternatives?"),
        Bullets(shared.said(answers, "practice", "rivals", "verdict")),
        *(each._replace(title=f"The highest line is best{on_which_rows(sweep)}") for each in curve),
        Heading("Whom do we miss?"),
        Bullets(list(filter(None, shared.who_is_missed(answers)))),
        *_caught_by_group(answers),
        Heading("Are the risks right, and what if they were not?"),
        Bullets(
            list(
                filter(
                    None,
                    [calibration.answer(answers.calibration, source.subject(about)), shared.model_b(answers)],
                )
            )
        ),
        *_what_b_would_do(answers),
        Heading(f"{'Warning' if about.plan.repeats else 'Beds'}, safety and the next review"),
        shared.zones(answers, "week"),
        Bullets(list(filter(None, closing))),
        *filter(None, [alerts.chart(answers.decision)]),
    ]
    return shared.paper("the decision", about, record, marking, blocks)
