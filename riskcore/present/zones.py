"""Home, observe, admit: each zone's patients, events and beds."""

import math

import numpy as np

from riskcore.core.counts import ALL, EVENT, Counts, threshold_at
from riskcore.core.estimate import Array
from riskcore.present import formats
from riskcore.present.headline import Slots
from riskcore.present.scale import Scale
from riskcore.spec.plan import Wording
from riskcore.study.findings.decision import Decision
from riskcore.study.zones import ZONES, Zones


def names(words: Wording) -> dict[str, str]:
    return {
        "home": formats.capital(words.spared),
        "observe": "Observed",
        "admit": formats.capital(words.acted),
    }


def titles(zones: Zones, words: Wording, scale: Scale) -> dict[str, str]:
    """The title of each of a zone's figures, by its key."""
    found = {
        "risk": "Risk",
        "n": formats.capital(words.rows) + scale.words,
        "events": "Events",
        "rate": "Event rate",
    }
    return found | ({"beds": "Beds"} if zones.per_week and zones.stay_days else {})


def _figures(zones: Zones, counts: Counts, zone: str, scale: Scale) -> Slots:
    cells = ZONES[zone]
    return {
        "n": scale.each(counts.count(cells), counts),
        "events": scale.each(counts.count(cells & EVENT), counts),
        "rate": [formats.interval(rate, formats.percent) for rate in formats.each(counts.rate(EVENT, cells))],
        "beds": [
            "" if math.isnan(beds) else formats.number(beds, 1) for beds in zones.beds(counts, zone).tolist()
        ],
    }


def slots(
    zones: Zones, counts: Counts, ratios: Array | float, admit_ratios: Array | float, scale: Scale
) -> Slots:
    """Along one handle's positions, with the other's ratio fixed. Today's slots start `today.`."""
    lines, found = len(counts.ratios), Slots()
    low, high = (
        [formats.threshold(risk) for risk in np.broadcast_to(threshold_at(each), lines).tolist()]
        for each in (ratios, admit_ratios)
    )
    risks = {
        "home": [f"under {risk}" for risk in low],
        "observe": [f"{start} to {end}" for start, end in zip(low, high, strict=True)],
        "admit": [f"{risk} or above" for risk in high],
    }
    for zone in ZONES:
        own = _figures(zones, counts, zone, scale) | {"risk": risks[zone]}
        found |= {f"zone.{zone}.{figure}": texts for figure, texts in own.items()}
        if zones.today:
            today = _figures(zones, zones.today, zone, scale) | {"risk": [""]}
            found |= {f"zone.{zone}.today.{figure}": texts * lines for figure, texts in today.items()}
    return found


def along_the_cost_ratio(decision: Decision, scale: Scale) -> Slots:
    if (zones := decision.zones) is None:
        return {}
    ratios = decision.sweep.ratios
    return slots(zones, zones.by_ratio, ratios, ratios[zones.position], scale)


def today_note(decision: Decision) -> str:
    zones, rows = decision.zones, decision.sweep.a.count(ALL)[0]
    if zones is None or zones.today is None or (known := zones.today.count(ALL)[0]) == rows:
        return "today"
    return f"today, of {formats.count(known)}"


def table(decision: Decision, words: Wording, scale: Scale) -> formats.Table:
    """At the meeting's two ratios. Empty if it has one."""
    if (zones := decision.zones) is None:
        return []
    said = {name: texts[decision.position] for name, texts in along_the_cost_ratio(decision, scale).items()}
    rows = {f"zone.{zone}": name for zone, name in names(words).items()}
    if zones.today:
        rows |= {f"{key}.today": f"{name} {today_note(decision)}" for key, name in rows.items()}
    return [
        {"Zone": rows[key]}
        | {title: said[f"{key}.{figure}"] for figure, title in titles(zones, words, scale).items()}
        for key in sorted(rows, key=lambda key: list(ZONES).index(key.split(".")[1]))
    ]
