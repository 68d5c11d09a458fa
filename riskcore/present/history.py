"""The periods since signing: a strip of verdicts, a table, and trends against the promise."""

import calendar
import datetime
import re

import numpy as np

from riskcore.core.estimate import stacked
from riskcore.present import figure as draw
from riskcore.present import formats, measures
from riskcore.present.figure import Chart
from riskcore.spec.history import Period, Verdict
from riskcore.spec.plan import Wording
from riskcore.study.findings.triggers import AMONG_SENT_HOME, FOLLOWED
from riskcore.study.saved import as_estimate

SIGNS = {Verdict.KEEP: "✓ ", Verdict.INVESTIGATE: "! "}
TRENDS_NOTE = (
    "Blue: the promise, or for following the rule the best so far. Dotted: control limits. A cross lies "
    "beyond them, and fires a trigger."
)
MOST_TICKS, TICK_WIDTH = 4, 7


def span(first: datetime.date, last: datetime.date) -> str:
    """Months are named alone only if they are whole.

    >>> [span(datetime.date(2026, 1, 1), datetime.date(2026, *end)) for end in [(3, 31), (3, 1), (1, 9)]]
    ['Jan–Mar 2026', '1 Jan–1 Mar 2026', '1–9 Jan 2026']
    """
    start, end = ([str(day.day), f"{day:%b}", str(day.year)] for day in (first, last))
    if first.day == 1 and last.day == calendar.monthrange(last.year, last.month)[1]:
        start, end = start[1:], end[1:]
    for part in reversed(end):
        if start[-1] != part:
            break
        start.pop()
    return "–".join(filter(None, [" ".join(start), " ".join(end)]))


def label(period: Period, position: int) -> str:
    """Such as "Jan–Mar 2026", or with no dates "Period 1"."""
    if period.first_date is None or period.last_date is None:
        return f"Period {position + 1}"
    return span(period.first_date, period.last_date) + (", in part" if period.parts else "")


def _verdict(period: Period) -> str:
    return formats.capital(period.verdict.value)


def strip(periods: list[Period], words: Wording) -> list[tuple[str, str, str, str]]:
    """For each period: its label, the kind of its verdict, that verdict in words, and its size."""

    def size(counts: dict[str, int]) -> str:
        if "events" in counts:
            return formats.counted(counts["events"], "event")
        return f"{formats.count(counts['n'])} {words.rows}"

    return [
        (
            label(each, at),
            each.verdict.name.lower(),
            SIGNS.get(each.verdict, "") + _verdict(each),
            size(each.counts),
        )
        for at, each in enumerate(periods)
    ]


def _titles(words: Wording) -> dict[str, str]:
    return {
        AMONG_SENT_HOME: measures.name_of(AMONG_SENT_HOME, words),
        "oe_ratio": measures.name_of("oe_ratio", words),
        "admission_rate": f"The rule would {words.act}",
        FOLLOWED: "Decisions that follow it",
    }


def table(periods: list[Period], words: Wording) -> formats.Table:
    """With whichever figures the periods hold. Those of a circulation copy hold none."""
    sizes = {"n": formats.capital(words.rows), "events": "Events"}
    sizes = {name: title for name, title in sizes.items() if any(name in each.counts for each in periods)}
    titles = {
        name: title
        for name, title in _titles(words).items()
        if any(name in each.measures for each in periods)
    }
    return [
        {"Period": label(each, at), "Verdict": _verdict(each)}
        | {title: formats.number(each.counts.get(name, np.nan), 0) for name, title in sizes.items()}
        | {
            title: measures.shown(name, as_estimate(each.measures.get(name)))
            for name, title in titles.items()
        }
        for at, each in enumerate(periods)
    ]


def _tick(name: str) -> str:
    """A line may break between two dates."""
    return draw.wrapped(re.sub(r"(?<=[a-z])–(?=\d)", "– ", name), TICK_WIDTH)


def _trend(periods: list[Period], measure: str, title: str) -> Chart | None:
    drawn = [
        at
        for at, each in enumerate(periods)
        if measure in each.measures and each.verdict is not Verdict.CHECK_DATA
    ]
    if len(drawn) < 2:
        return None
    x = np.array(drawn)
    values = stacked(as_estimate(periods[at].measures[measure]) for at in drawn).estimate
    limits = stacked(as_estimate(periods[at].limits.get(measure)) for at in drawn)
    outside = limits.excludes(values)
    steps = np.column_stack([x - 0.5, x + 0.5]).ravel()  # each period has limits of its own
    guides = [(limits.estimate, draw.A.named("")), (limits.lower, draw.GUIDE), (limits.upper, draw.GUIDE)]
    traces = [
        *(
            draw.line(steps, np.repeat(y.clip(0), 2), look, 2, hoverinfo="y")
            for y, look in guides
            if np.isfinite(y).any()
        ),
        draw.line(x, values, draw.Look("", draw.GREY), 1, hoverinfo="skip"),
        draw.dots(x[~outside], values[~outside], draw.Look("", draw.GREY), hoverinfo="y"),
        draw.dots(x[outside], values[outside], draw.EVENTS, 12, hoverinfo="y"),
    ]
    ticks = drawn[:: -((len(drawn) - 1) // MOST_TICKS + 1)][::-1]
    names = [_tick(label(periods[at], at)) for at in ticks]
    across = draw.named_axis(names, ticks, showgrid=False, tickangle=0)
    up = draw.axis() if measure == "oe_ratio" else draw.share_axis("")
    alt = f"{outside.sum()} of {len(x)} periods lie outside the control limits."
    return Chart(title, alt, draw.figure(traces, across, up, 220))


def trends(periods: list[Period], words: Wording) -> list[Chart]:
    """A chart for each main measure that two periods or more have."""
    return list(filter(None, (_trend(periods, name, title) for name, title in _titles(words).items())))
