"""Admissions against missed events, and a points score value by value."""

import numpy as np

from riskcore.core.counts import ADMITTED, ALL, EVENT, MISSED
from riskcore.present import figure as draw
from riskcore.present import formats
from riskcore.present.decision_curve import short_look
from riskcore.present.scale import Scale
from riskcore.spec.plan import Plan, Wording
from riskcore.study.breakdown import Breakdown
from riskcore.study.roles import Role
from riskcore.study.trade_off import AtTodaysRate, TradeOff

MARGIN = {"l": 58, "r": 150, "t": 6, "b": 44}


def kept(plan: Plan) -> str:
    """What today's practice does with those whom it does not send home."""
    observes = plan.practice and plan.column(plan.practice).observed
    return f"observed or {plan.wording.acted}" if observes else plan.wording.actions


def answer(finding: AtTodaysRate | None, plan: Plan, scale: Scale) -> str:
    if finding is None:
        return f"For the same {plan.wording.actions}, the lowest line misses fewest."
    (best, counts), *others = finding.counts.items()
    admitted, by_today = (
        scale.each(counts.swapped().count(cells), counts)[0] for cells in (ADMITTED, MISSED)
    )
    missed = {label: scale.each(each.count(MISSED), each)[0] for label, each in finding.counts.items()}
    rest = [f"{missed[label]} by “{label.title}”" for label, _ in others]
    sureness = "beyond chance" if finding.is_beyond_chance else "within chance"
    rows = (
        f"On the {formats.count(counts.count(ALL)[0])} rows known to all, with"
        if finding.has_gaps
        else "With"
    )
    opening = f"{rows} no more {kept(plan)} than today's {admitted}{scale.words}"
    if counts.count(MISSED)[0] >= counts.swapped().count(MISSED)[0]:
        nearest = f"“{best.title}” misses {missed[best]} ({sureness})"
        return f"{opening}, none misses fewer than today's {by_today}: {nearest}."
    against = formats.listing([f"{by_today} today ({sureness})", *rest])
    return f"{opening}, “{best.title}” misses fewest: {missed[best]}, against {against}."


def chart(found: TradeOff, words: Wording, scale: Scale) -> draw.Chart:
    total, traces = scale.total or found.rows, []
    for label, shares in found.shares.items():
        x, y, look = total * shares["admitted"], total * shares["missed"], short_look(label)
        traces.append(
            draw.dots(x, y, look, 14)
            if label.is_fixed
            else draw.line(x, y, look, 3.5 if label.role is Role.A else 2)
        )
    most = max([total * shares["missed"].max() for shares in found.shares.values()], default=0) or 1
    figure = draw.figure(
        traces,
        draw.axis(
            formats.capital(words.acted) + scale.words,
            range=[0, total or 1],
            automargin=False,
            tickformat=",",
        ),
        draw.axis(f"Missed{scale.words}", range=[0, 1.08 * most], automargin=False),
        300,
        margin=MARGIN | {"autoexpand": False},
        legend={"x": 1.01, "y": 1, "yanchor": "top", "traceorder": "normal"},
        showlegend=True,
        hovermode=False,
    )
    title = f"{formats.capital(words.actions)} against missed events"
    return draw.Chart(
        title, f"{title}: a curve for each score, and a point for each fixed rule and for today.", figure
    )


def points_table(found: Breakdown, plan: Plan, score: str, is_rising: bool) -> formats.Table:
    """From the highest risk down, with what acting from each value on would do."""
    words, rows, events = plan.wording, found.counts.count(ALL), found.counts.count(EVENT)
    grades, side = dict(enumerate(plan.column(score).levels, 1)), "or more" if is_rising else "or less"
    admitted, missed = np.cumsum(rows), events.sum() - np.cumsum(events)
    return [
        {
            plan.label(score): grades.get(int(value), "") or f"{value:g}",
            formats.capital(words.rows): formats.count(rows[at]),
            "Events": formats.count(events[at]),
            "Event rate": formats.interval(found.event_rate.at(at), formats.percent),
            "Risk it is given": formats.percent(found.mean_risk[at]),
            f"{formats.capital(words.acted)} at this {side}": formats.count(admitted[at]),
            "Missed": formats.count(missed[at]),
        }
        for at, value in enumerate(found.lines["value"])
    ]
