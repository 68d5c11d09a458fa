"""The meeting's tools in words: beds, the safety limit, options and markers."""

import math

from riskcore.core.counts import ALL, EVENT
from riskcore.core.estimate import estimate_in
from riskcore.present import formats, measures
from riskcore.present.headline import Slots
from riskcore.present.scale import Scale
from riskcore.present.verdicts import in_ranges
from riskcore.spec.plan import Plan, Wording
from riskcore.study.breakdown import Breakdown
from riskcore.study.findings.decision import BedsFinding, Decision, SafetyFinding
from riskcore.study.policy import markers_table, options_table
from riskcore.study.sweep import Sweep
from riskcore.study.zones import Zones


def _bed_sentences(sweep: Sweep, beds: BedsFinding) -> list[str]:
    weekly = Scale.named("week", beds.per_week)

    def sentence(at: int, needed: float) -> str:
        text = f"Beds needed: {'not shown' if math.isnan(needed) else formats.number(needed, 1)}"
        if beds.limit is None or beds.fits is None:
            return f"{text}."
        text += f", {'within' if beds.fits[at] else 'over'} the limit of {formats.short(beds.limit)}."
        if beds.highest is None:
            return f"{text} No ratio fits."
        text += f" The highest ratio that fits is {formats.short(beds.highest)}"
        if beds.extra_missed is not None and beds.extra_missed[at] > 0:
            text += f", which misses {weekly.show(beds.extra_missed[at], 1)} more events a week"
        return f"{text}."

    return list(map(sentence, range(len(sweep.ratios)), beds.needed.tolist()))


def _safety_sentences(safety: SafetyFinding) -> list[str]:
    where = ""
    if safety.met_at:
        where = f" The lowest ratio that meets it is {formats.short(safety.met_at[0][0])}."
    elif safety.met_at is not None:
        where = " No ratio is shown to meet it."
    return [
        f"Safety limit of {formats.threshold(safety.limit)}: {verdict}.{where}" for verdict in safety.verdicts
    ]


def beds_by_admit_ratio(zones: Zones, beds: BedsFinding) -> list[str]:
    """While the second handle moves. The full sentence returns when it is let go."""
    limit = "" if beds.limit is None else f", against a limit of {formats.short(beds.limit)}"
    return [
        f"Beds needed: {formats.number(each, 1)}{limit}."
        for each in zones.all_beds(zones.by_admit_ratio).tolist()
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


def options(found: Breakdown, words: Wording, decision: Decision, scale: Scale) -> formats.Table:
    if not found:
        return []
    rows, events = (float(found.counts.count(cells)[0]) for cells in (ALL, EVENT))
    table, counted, zones = [], options_table(found), decision.zones
    if decision.beds:
        beds = (
            zones.beds_keeping(found.counts, decision.position)
            if zones
            else decision.beds.needed_by(found.counts)
        )
    acted = f"Observed or {words.acted}" if zones else formats.capital(words.acted)
    has_prices = counted["price"].notna().any()
    for at, row in enumerate(counted.to_dict("records")):
        shown = {
            "Option": row["option"],
            "Ratio": formats.short(row["ratio"]),
            "Threshold": formats.threshold(row["threshold"]),
            acted + (scale.words or f", of {formats.count(rows)}"): scale.show(row["admitted"], rows),
            "Missed" + (scale.words or f", of {formats.count(events)}"): scale.show(row["missed"], rows),
            **measures.cells(row, words, "events_among_sent_home"),
        }
        if decision.beds:
            shown["Beds"] = formats.number(beds[at], 1)
        if has_prices:
            price = (
                "no extra event"
                if row["price"] == math.inf
                else formats.interval(estimate_in(row, "price"), formats.short)
            )
            shown[f"Extra unnecessary {words.actions} for each extra event"] = price if at else ""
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
