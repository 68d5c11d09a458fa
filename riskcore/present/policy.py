"""The meeting's tools in words: beds, the safety limit, options and markers."""

import math

import numpy as np

from riskcore.core.counts import ALL, EVENT, MISSED
from riskcore.core.estimate import estimate_in
from riskcore.present import formats, measures
from riskcore.present.headline import Slots, in_ranges
from riskcore.present.scale import Scale
from riskcore.spec.plan import Plan, Wording
from riskcore.study.breakdown import Breakdown
from riskcore.study.findings.decision import BedsFinding, Decision, SafetyFinding
from riskcore.study.policy import markers_table, options_table
from riskcore.study.sweep import Sweep


def _bed_sentences(sweep: Sweep, beds: BedsFinding) -> list[str]:
    needed = [f"Beds needed: {formats.number(value, 1)}" for value in beds.needed(sweep.a).tolist()]
    if beds.limit is None or beds.fits is None:
        return [f"{text}." for text in needed]
    needed = [f"{text}, limit {formats.short(beds.limit)}." for text in needed]
    if not beds.fits.any():
        return [f"{text} No ratio fits." for text in needed]
    highest, missed, sentences = np.flatnonzero(beds.fits)[-1], sweep.a.count(MISSED), []
    more_missed = Scale.named("week", beds.per_week).each(missed[highest] - missed, sweep.a)
    for at, text in enumerate(needed):
        text += f" The highest ratio that fits is {formats.short(sweep.ratios[highest])}"
        if at > highest and not math.isnan(missed[highest] - missed[at]):
            text += f", which misses {more_missed[at]} more events a week"
        sentences.append(f"{text}.")
    return sentences


def _safety_sentences(safety: SafetyFinding) -> list[str]:
    where = ""
    if safety.met_at:
        where = f" The lowest ratio that meets it is {formats.short(safety.met_at[0][0])}."
    elif safety.met_at is not None:
        where = " No ratio is shown to meet it."
    return [
        f"Safety limit of {formats.threshold(safety.limit)}: {verdict}.{where}" for verdict in safety.verdicts
    ]


def limit_slots(decision: Decision) -> Slots:
    """A sentence for each limit that was set: `beds`, `safety`, and `both`."""
    slots = {}
    if decision.beds:
        slots["beds"] = _bed_sentences(decision.sweep, decision.beds)
    if decision.safety:
        slots["safety"] = _safety_sentences(decision.safety)
    if (both := decision.both_hold_at) is not None:
        text = f"Both hold at {in_ranges(both)}." if both else "No ratio satisfies both beds and safety."
        slots["both"] = [text] * len(decision.sweep.ratios)
    return slots


def options(found: Breakdown, words: Wording, beds: BedsFinding | None, scale: Scale) -> formats.Table:
    if not found:
        return []
    rows, events = (float(found.counts.count(cells)[0]) for cells in (ALL, EVENT))
    table = []
    for at, row in enumerate(options_table(found).to_dict("records")):
        shown = {
            "Option": row["option"],
            "Ratio": formats.short(row["ratio"]),
            "Threshold": formats.threshold(row["threshold"]),
            formats.capital(words.acted) + (scale.words or f", of {formats.count(rows)}"): scale.show(
                row["admitted"], rows
            ),
            "Missed" + (scale.words or f", of {formats.count(events)}"): scale.show(row["missed"], rows),
            **measures.cells(row, words, "events_among_sent_home"),
        }
        if beds:
            shown["Beds"] = formats.number(beds.needed(found.counts)[at], 1)
        price = formats.interval(estimate_in(row, "price"), formats.short) if at else ""
        shown[f"Extra unnecessary {words.actions} for each extra event"] = (
            "no extra event" if row["price"] == math.inf else price
        )
        table.append(shown)
    return table


def markers(found: Breakdown, plan: Plan) -> formats.Table:
    spared, table = formats.capital(plan.wording.spared), []
    for row in markers_table(found).to_dict("records"):
        shown = {
            "Marker": f"{row['marker']} (a rule)" if row["is_rule"] else row["marker"],
            "With it": formats.count(row["n"]),
            f"{spared} by the score": formats.count(row["sent_home_by_score"]),
            "Events among them": formats.count(row["events_among_them"]),
        }
        if plan.rules:
            shown[f"{spared} with the rules"] = formats.count(row["sent_home_by_policy"])
        table.append(shown)
    return table
