"""The meeting's tools in words: beds, the safety limit, current practice, options and rules."""

import numpy as np

from riskcore.analysis import Analysis
from riskcore.decision.curve import runs
from riskcore.decision.meeting import Meeting, beds_occupied, options_table, safety_verdicts, verdict_on
from riskcore.decision.practice import changes
from riskcore.decision.tally import ADMITTED, GAINED, LOST, MISSED, Tally
from riskcore.estimate import LARGEST_HIDDEN_COUNT, Array, Estimate, wilson
from riskcore.evidence.subgroups import markers
from riskcore.present import formats as f
from riskcore.present.headline import Slots, in_ranges
from riskcore.present.sweep import Scale, Sweep, volume
from riskcore.tidy import estimate_in


def _beds(analysis: Analysis, swept: Sweep, meeting: Meeting) -> Array | None:
    per_week = volume(analysis, meeting)
    if not (per_week and meeting.stay_days):
        return None
    return beds_occupied(swept.a.rate(ADMITTED).estimate, per_week, meeting.stay_days)


def allowed(analysis: Analysis, swept: Sweep, meeting: Meeting) -> dict[str, Array]:
    """For each limit that was set, the ratios that satisfy it."""
    beds, found = _beds(analysis, swept, meeting), {}
    if beds is not None and meeting.beds is not None:
        found["beds"] = beds <= meeting.beds
    if meeting.safety_limit:
        found["safety"] = safety_verdicts(swept.a, meeting.safety_limit) == "met"
    return found


def _bed_sentences(analysis: Analysis, swept: Sweep, meeting: Meeting, beds: Array) -> list[str]:
    used = [f"Beds needed: {f.number(value, 1)}" for value in beds.tolist()]
    if meeting.beds is None:
        return [f"{text}." for text in used]
    fits = np.flatnonzero(beds <= meeting.beds)
    if not len(fits):
        return [f"{text}, limit {f.short(meeting.beds)}. No ratio fits." for text in used]
    top, missed = fits[-1], swept.a.count(MISSED)
    costs = Scale.named("week", volume(analysis, meeting)).counts(swept.a, missed[top] - missed)
    return [
        f"{text}, limit {f.short(meeting.beds)}. The highest ratio that fits is {f.short(swept.ratios[top])}"
        + (f", which misses {cost} more events a week." if at > top and cost != f.HIDDEN else ".")
        for at, (text, cost) in enumerate(zip(used, costs, strict=True))
    ]


def _circulated_safety(analysis: Analysis, swept: Sweep, limit: float) -> list[str]:
    """Rounding must never turn a verdict, so it is the exact one, unless that would narrow a hidden count."""
    exact = safety_verdicts(Tally(analysis.exact.sample, swept.ratios), limit)
    home = swept.a.count(~ADMITTED)
    fewest, most = (verdict_on(wilson(np.minimum(n, home), home), limit) for n in (1, LARGEST_HIDDEN_COUNT))
    telling = np.isnan(swept.a.count(MISSED)) & (fewest != most)
    return np.where(telling, "not shown, because it rests on a hidden count", exact).tolist()


def limit_slots(analysis: Analysis, swept: Sweep, meeting: Meeting) -> Slots:
    slots, within, size = {}, allowed(analysis, swept, meeting), len(swept.ratios)
    if (beds := _beds(analysis, swept, meeting)) is not None:
        slots["beds"] = _bed_sentences(analysis, swept, meeting, beds)
    if not (limit := meeting.safety_limit):
        return slots
    opening = f"Safety limit of {f.threshold(limit)}"
    if analysis.rounded:  # hidden counts would leave false gaps in any range of ratios
        return slots | {
            "safety": [f"{opening}: {verdict}." for verdict in _circulated_safety(analysis, swept, limit)]
        }
    met = swept.ratios[within["safety"]]
    where = (
        f"The lowest ratio that meets it is {f.short(met[0])}."
        if len(met)
        else "No ratio is shown to meet it."
    )
    slots["safety"] = [f"{opening}: {verdict}. {where}" for verdict in safety_verdicts(swept.a, limit)]
    if "beds" in within:
        both = in_ranges(runs(swept.ratios, within["beds"] & within["safety"]))
        slots["both"] = [
            f"Both hold at {both}." if both else "No ratio satisfies both beds and safety."
        ] * size
    return slots


def practice_sentences(analysis: Analysis, swept: Sweep, scale: Scale) -> list[str]:
    tally, words = swept.practice, analysis.plan.wording
    if tally is None:
        text = (
            "The extract does not say what was actually done, "
            "so no comparison with current practice was made."
        )
        return [text] * len(swept.ratios)
    size, change = float(tally.sample.size), changes(tally)
    among = ""
    if len(tally.sample) < len(analysis.sample):
        among = f", among the {f.count(size)} rows where it is known"

    def show(value: Estimate) -> str:
        if np.isnan(value.estimate):
            return f.HIDDEN
        return f.interval(value, lambda share: f.signed(scale.show(share * size, size)))

    return [
        f"Against today{scale.words}{among}: {words.actions} {show(admitted)}, missed events "
        f"{show(missed)}. Changing sides: {gained} newly {words.acted}, "
        f"{lost} newly {words.spared}."
        for admitted, missed, gained, lost in zip(
            f.each(change["admitted"]),
            f.each(change["missed"]),
            scale.counts(tally, tally.count(GAINED)),
            scale.counts(tally, tally.count(LOST)),
            strict=True,
        )
    ]


def options(analysis: Analysis, meeting: Meeting, scale: Scale) -> f.Table:
    if not meeting.options:
        return []
    words, size, per_week = analysis.plan.wording, float(analysis.sample.size), volume(analysis, meeting)
    table: f.Table = []
    for row in options_table(analysis.sample, meeting.options).to_dict("records"):
        shown = {
            "Option": row["option"],
            "Ratio": f.short(row["ratio"]),
            "Threshold": f.threshold(row["threshold"]),
            f.capital(words.acted) + (scale.words or f", of {f.count(size)}"): scale.show(
                row["admitted"], size
            ),
            "Missed" + (scale.words or f", of {f.count(analysis.sample.events)}"): scale.show(
                row["missed"], size
            ),
            f"Events among those {words.spared}": f.interval(
                estimate_in(row, "events_among_sent_home"), f.percent
            ),
        }
        if per_week and meeting.stay_days:
            shown["Beds"] = f.number(beds_occupied(row["admitted"] / size, per_week, meeting.stay_days), 1)
        price = "no extra event" if row["price"] == np.inf else f.interval(estimate_in(row, "price"), f.short)
        table.append(
            shown | {f"Extra unnecessary {words.actions} for each extra event": price if table else ""}
        )
    return table


def marker_table(analysis: Analysis, ratio: float) -> f.Table:
    spared = analysis.plan.wording.spared
    return [
        {
            "Marker": row["marker"] + (" (a rule)" if row["is_rule"] else ""),
            "With it": f.count(row["n"]),
            f"{f.capital(spared)} by the score": f.count(row["sent_home_by_score"]),
            "Events among them": f.count(row["events_among_them"]),
        }
        | (
            {f"{f.capital(spared)} with the rules": f.count(row["sent_home_by_policy"])}
            if analysis.plan.rules
            else {}
        )
        for row in markers(analysis, ratio).to_dict("records")
    ]
