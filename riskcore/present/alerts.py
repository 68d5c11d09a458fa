"""A score that repeats, in its field's words: alerts a day, hours of warning, stays for each true case."""

import math

import numpy as np

from riskcore.core.alerts import WARNING_EDGES, Alerting
from riskcore.core.counts import ALL, CAUGHT, Counts
from riskcore.present import figure as draw
from riskcore.present import formats
from riskcore.present.source import repeats_in_words
from riskcore.spec.record import LARGEST_HIDDEN_COUNT
from riskcore.study.alerts import stays_per_case
from riskcore.study.findings.decision import Decision
from riskcore.study.source import Source
from riskcore.study.sweep import Sweep

BANDS = [
    f"Under {WARNING_EDGES[1]} hours",
    *(f"{low} to {high} hours" for low, high in zip(WARNING_EDGES[1:-1], WARNING_EDGES[2:], strict=True)),
    f"{WARNING_EDGES[-1]} hours or more",
]


def titles(scale: str, per_week: float | None) -> dict[str, str]:
    return {
        "threshold": "Alerts at",
        "admitted": f"Stays alerted{scale}",
        "caught": f"Events caught in time{scale}",
        "missed": f"Events missed{scale}",
        "warning": "Median hours of warning",
        "alerts": "Alerts a day" if per_week else "Alerts for each 100 stays",
        "per_case": "Stays alerted for each true case",
    }


def rate(value: float) -> str:
    return formats.number(value, 0 if value >= 100 or not value else 1 if value >= 0.1 else 2)


def figures(key: str, counts: Counts, found: Alerting | None, per_week: float | None) -> dict[str, list[str]]:
    """The last three figures of a strategy's row. The median of a few events is one patient's own."""
    positions, per_case = len(counts.ratios), formats.each(stays_per_case(counts))

    def span(text: str) -> str:
        return text and f"({text})"

    slots = {
        "per_case": [rate(each.estimate) for each in per_case],
        "per_case.note": [
            span(formats.span(each, rate)) if math.isfinite(each.estimate) else "" for each in per_case
        ],
    }
    if found is None:
        slots |= dict.fromkeys(["warning", "alerts"], [""] * positions)
        slots |= dict.fromkeys(["warning.note", "alerts.note"], ["not known"] * positions)
    else:
        caught = counts.count(CAUGHT)
        why_not = np.where(np.isnan(caught), "hidden", np.where(caught > LARGEST_HIDDEN_COUNT, "", "too few"))
        shown = list(zip(formats.each(found.warning), why_not.tolist(), strict=True))
        each_stay = found.alerts / counts.count(ALL)
        slots |= {
            "warning": [formats.NONE if why else rate(hours.estimate) for hours, why in shown],
            "warning.note": [why or span(formats.span(hours, rate)) for hours, why in shown],
            "alerts": list(map(rate, (each_stay * (per_week / 7 if per_week else 100)).tolist())),
            "alerts.note": [f"{formats.count(each)} in all" for each in found.alerts.tolist()],
        }
    return {f"{key}.{name}": texts for name, texts in slots.items()}


def how_counted(source: Source) -> str:
    """Beside the headline, because each event that is set aside flatters the share that is caught."""
    if source.plan.repeats is None:
        return ""
    aside = [f"{step.reason.lower()} ({formats.count(step.rows)})" for step in source.set_aside]
    where = " over all sites" if source.plan.site else ""
    text = f"{repeats_in_words(source.plan.repeats)}."
    return f"{text} Set aside{where}: {'; '.join(aside)}." if aside else text


def workload(said: dict[str, str], per_week: float | None) -> str:
    """From the headline figures, for a paper."""
    if said["a.alerts"] == formats.NONE:
        return ""
    text = f"That is {said['a.alerts']} alerts {'a day' if per_week else 'for each 100 stays'}"
    if said["a.warning"] != formats.NONE:
        text += f", and half of the events caught have {said['a.warning']} hours of warning or more"
    return f"{text}."


def bars(sweep: Sweep) -> dict[str, list[float]]:
    """The length of each band's bar at each position, on an axis that holds still."""
    counts = sweep.alerts[sweep.a_label].by_warning
    return {f"band{at}": draw.values(band / max(counts.max(), 1)) for at, band in enumerate(counts.T)}


def band_slots(sweep: Sweep) -> dict[str, list[str]]:
    counts = sweep.alerts[sweep.a_label].by_warning
    return {f"band{at}": list(map(formats.count, band.tolist())) for at, band in enumerate(counts.T)}


def chart(decision: Decision) -> draw.Chart | None:
    """None in a circulation copy, and for so few events that a bar would be one patient."""
    found = decision.sweep.alerts.get(decision.sweep.a_label)
    if found is None or (counts := found.by_warning[decision.position]).sum() <= LARGEST_HIDDEN_COUNT:
        return None
    names = [f"{band}\n{formats.count(count)}" for band, count in zip(BANDS, counts, strict=True)]
    x = draw.named_axis(names, range=[-0.6, len(BANDS) - 0.4], showgrid=False)
    trace = draw.bars(np.arange(len(BANDS)), counts, draw.A.named(""), width=0.7)
    title = "Events caught, by how long before them the first alert came"
    figure = draw.figure([trace], x, draw.axis("Events", range=[0, 1.1 * counts.max()]), 220)
    return draw.Chart(title, f"{title}: {'; '.join(names)}.".replace("\n", ", "), figure)
