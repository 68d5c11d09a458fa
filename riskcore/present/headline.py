"""The headline figures and sentences of the decision, as text for every position of the slider."""

import math

import numpy as np

from riskcore.analysis import Analysis
from riskcore.decision.curve import advantage, runs
from riskcore.decision.tally import ADMITTED, ALL, EVENT, GAINED, LOST, OTHER, Tally, event_rate, threshold_at
from riskcore.estimate import Array
from riskcore.evidence.calibration import ratio_applied
from riskcore.evidence.performance import auc, calibration_line
from riskcore.present import formats as f
from riskcore.present.sweep import Scale, Sweep

Slots = dict[str, list[str]]


def _figures(key: str, tally: Tally, admitted: Array, scale: Scale) -> Slots:
    events, total = (scale.counts(tally, tally.count(cells))[0] for cells in (EVENT, ALL))
    home = f.each(tally.rate(EVENT, ~admitted))
    return {
        f"{key}.admitted": scale.counts(tally, tally.count(admitted)),
        f"{key}.admitted.note": [
            f"{f.percent(share)} of {total}" for share in tally.rate(admitted).estimate.tolist()
        ],
        f"{key}.caught": scale.counts(tally, tally.count(admitted & EVENT)),
        f"{key}.caught.note": [f"of {events}"] * len(home),
        f"{key}.missed": scale.counts(tally, tally.count(~admitted & EVENT)),
        f"{key}.missed.note": [f"of {events}"] * len(home),
        f"{key}.home": [f.percent(rate.estimate) for rate in home],
        f"{key}.home.note": [
            f"({f.span(rate, f.percent)}) of {size}"
            if f.span(rate)
            else "nobody"
            if size == "0"
            else f"of {size}"
            for rate, size in zip(home, scale.counts(tally, tally.count(~admitted)), strict=True)
        ],
    }


def _threshold_notes(analysis: Analysis, swept: Sweep) -> list[str]:
    plan = analysis.plan
    cuts = (
        analysis.model.points_at(threshold_at(swept.ratios))
        if plan.column(plan.lead).scale == "points"
        else None
    )
    if cuts is None:
        return ["risk, or by a rule" if plan.rules else "risk"] * len(swept.ratios)
    rises = analysis.model.terms[0].coefficient > 0
    if (np.nan_to_num(analysis.cohort.columns[plan.lead].distinct) % 1 == 0).all():
        cuts = np.ceil(cuts) if rises else np.floor(cuts)
    return [f"score {f.short(cut)} or {'more' if rises else 'less'}" for cut in cuts.tolist()]


def figures(analysis: Analysis, swept: Sweep, shift: float, scale: Scale) -> Slots:
    thresholds = [f.threshold(value) for value in threshold_at(swept.ratios).tolist()]
    slots = _figures("a", swept.a, ADMITTED, scale)
    slots |= {"a.threshold": thresholds, "a.threshold.note": _threshold_notes(analysis, swept)}
    if b := swept.b:
        slots |= _figures("b", b, ADMITTED, scale) | {"b.threshold": thresholds}
        slots["b.threshold.note"] = [
            f"acts as ratio {f.short(k * math.exp(shift))}" for k in swept.ratios.tolist()
        ]
        for name, among, sign in [("admitted", ALL, 1), ("caught", EVENT, 1), ("missed", EVENT, -1)]:
            change = sign * (b.count(GAINED & among) - b.count(LOST & among))
            slots[f"b.{name}.note"] = [f"{f.signed(text)} against A" for text in scale.counts(b, change)]
    if swept.practice:
        slots |= _figures("today", swept.practice, OTHER, scale)
    return slots


def in_ranges(stretches: list[tuple[float, float]]) -> str:
    parts = [f.short(a) if a == b else f"{f.short(a)} to {f.short(b)}" for a, b in stretches]
    if len(parts) > 2:
        longest = max(range(len(parts)), key=lambda at: stretches[at][1] / stretches[at][0])
        return f"{parts[longest]}, and in some shorter stretches"
    return " and ".join(parts)


def verdicts(analysis: Analysis, swept: Sweep) -> list[str]:
    """Whether the score beats both defaults here, and over which ratios it does."""
    act, gain = analysis.plan.wording.act, advantage(swept.a)
    better = gain.estimate > 1e-12
    where = in_ranges(runs(swept.ratios, better))
    overall = f"It is ahead of both at ratios {where}." if where else "It is ahead at no ratio from 1 to 500."
    if analysis.rounded:  # hidden counts would leave false gaps in the range
        overall = ""
    if auc(analysis).estimate < 0.5:
        overall += f" Its AUC is {f.number(auc(analysis).estimate)}, under 0.5: is it reversed?"
    defaults = np.where(swept.a.net_benefit(ALL).estimate > 0, f"“{act} all”", f"“{act} none”")
    sentences = []
    for ratio, ahead, value, default in zip(
        swept.ratios.tolist(), better, f.each(gain), defaults, strict=True
    ):
        state = f"does no better than {default}"
        if ahead:
            state = f"beats both “{act} all” and “{act} none”" + (
                ", though within chance" if value.lower <= 0 else ""
            )
        elif math.isnan(value.estimate):
            state = "cannot be compared with the defaults, because small counts are hidden"
        sentences.append(f"At a ratio of {f.short(ratio)} the score {state}. {overall}".strip())
    return sentences


def _more(text: str) -> str:
    return (
        f"{text[1:]} fewer"
        if text.startswith("−")
        else "a hidden number"
        if text == f.HIDDEN
        else f"{text} more"
    )


def _trades(analysis: Analysis, tally: Tally, scale: Scale) -> list[str]:
    """What one strategy does that the other does not, and the price of each event between them."""
    words = analysis.plan.wording
    admitted, caught = (
        scale.counts(tally, tally.count(GAINED & among) - tally.count(LOST & among)) for among in (ALL, EVENT)
    )
    trades = []
    for more, events, price in zip(admitted, caught, f.each(tally.price()), strict=True):
        trade = f"{_more(more)} {words.actions} and {_more(events)} events caught{scale.words}"
        if math.isfinite(price.estimate):
            trade += f", or {f.interval(price, f.short)} unnecessary {words.actions} for each event"
        trades.append(trade if more != "0" or events != "0" else "no change for anyone")
    return trades


def model_b_sentences(analysis: Analysis, swept: Sweep, shift: float, scale: Scale) -> list[str]:
    if swept.b is None:
        return [""] * len(swept.ratios)
    opening = (
        f"Model B, a simulation, has the same AUC ({f.number(auc(analysis).estimate)}) but predicts "
        f"{f.percent(swept.b.sample.risk.mean())} on average where "
        f"{f.percent(event_rate(analysis.sample).estimate)} "
        "had an event."
    )
    acts = "acts as A does at" if swept.corrected else "really applies"  # an imported A may be off itself
    ahead = swept.b.net_benefit(over=OTHER).estimate > 1e-12
    return [
        f"{opening} Set to {f.short(ratio)}, it {acts} {f.short(ratio * math.exp(shift))}: {trade}."
        + (" In these rows B happens to come out ahead." if lucky else "")
        for ratio, trade, lucky in zip(
            swept.ratios.tolist(), _trades(analysis, swept.b, scale), ahead, strict=True
        )
    ]


def applied_sentences(analysis: Analysis, swept: Sweep, scale: Scale) -> list[str]:
    """For a supplied or frozen score: the ratio that it really applies, and what the difference costs."""
    if swept.corrected is None:
        return [""] * len(swept.ratios)
    applied = f.each(ratio_applied(calibration_line(analysis), swept.ratios))
    return [
        f"Set to {f.short(ratio)}, the score really applies a ratio of {f.interval(real, f.short)}"
        + (
            f". Against a calibrated score that means {trade}."
            if real.excludes(ratio)
            else ", which agrees within chance."
        )
        for ratio, real, trade in zip(
            swept.ratios.tolist(), applied, _trades(analysis, swept.corrected, scale), strict=True
        )
    ]
