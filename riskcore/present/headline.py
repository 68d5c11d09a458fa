"""The headline figures and sentences of the decision, as text for every position of the slider."""

import math

from riskcore.core.counts import ADMITTED, ALL, CAUGHT, EVENT, GAINED, LOST, MISSED, Counts, threshold_at
from riskcore.core.estimate import Array, Estimate
from riskcore.present import formats
from riskcore.present.scale import Scale
from riskcore.spec.plan import Plan, Wording
from riskcore.study.findings.decision import Decision, Standing, Stretches
from riskcore.study.policy import against_today
from riskcore.study.roles import Role
from riskcore.study.sweep import Sweep

# Text by the name of its place on the screen, with one element for each ratio.
Slots = dict[str, list[str]]


def _figures(role: Role, counts: Counts, scale: Scale) -> Slots:
    events, total = (scale.each(counts.count(cells), counts)[0] for cells in (EVENT, ALL))
    rates, home = formats.each(counts.rate(EVENT, ~ADMITTED)), counts.count(~ADMITTED)
    shares = counts.rate(ADMITTED).estimate.tolist()

    def among(rate: Estimate, rows: float, shown: str) -> str:
        if rows == 0:
            return "nobody"
        return (
            f"of {shown}" if math.isnan(rate.lower) else f"({formats.span(rate, formats.percent)}) of {shown}"
        )

    return {
        f"{role}.admitted": scale.each(counts.count(ADMITTED), counts),
        f"{role}.admitted.note": [f"{formats.percent(share)} of {total}" for share in shares],
        f"{role}.caught": scale.each(counts.count(CAUGHT), counts),
        f"{role}.caught.note": [f"of {events}"] * len(rates),
        f"{role}.missed": scale.each(counts.count(MISSED), counts),
        f"{role}.missed.note": [f"of {events}"] * len(rates),
        f"{role}.home": [formats.percent(rate.estimate) for rate in rates],
        f"{role}.home.note": list(map(among, rates, home, scale.each(home, counts))),
    }


def _threshold_notes(sweep: Sweep, plan: Plan) -> list[str]:
    if sweep.cut_offs is None:
        return ["risk, or by a rule" if plan.rules else "risk"] * len(sweep.ratios)
    side = "more" if sweep.cut_offs.rising else "less"
    return [f"score {formats.short(points)} or {side}" for points in sweep.cut_offs.points.tolist()]


def _extra(counts: Counts, among: Array) -> Array:
    """How many more of these rows the strategy admits than the other does."""
    return counts.count(GAINED & among) - counts.count(LOST & among)


def figures(sweep: Sweep, plan: Plan, scale: Scale) -> Slots:
    """The headline row of model A, and those of B and today where there are such."""
    thresholds = [formats.threshold(value) for value in threshold_at(sweep.ratios).tolist()]
    slots = _figures(Role.A, sweep.a, scale)
    slots |= {"a.threshold": thresholds, "a.threshold.note": _threshold_notes(sweep, plan)}
    if label := sweep.label(Role.B):
        b, acts_as = sweep.counts[label], (sweep.ratios * label.odds_multiplier).tolist()
        slots |= _figures(Role.B, b, scale) | {"b.threshold": thresholds}
        slots["b.threshold.note"] = [f"acts as ratio {formats.short(ratio)}" for ratio in acts_as]
        changes = {"admitted": _extra(b, ALL), "caught": _extra(b, EVENT), "missed": -_extra(b, EVENT)}
        for name, change in changes.items():
            slots[f"b.{name}.note"] = [f"{text} against A" for text in scale.each(change, b, signed=True)]
    if today := sweep.of(Role.TODAY):
        slots |= _figures(Role.TODAY, today, scale)
    return slots


def in_ranges(stretches: Stretches) -> str:
    parts = [
        formats.short(a) if a == b else f"{formats.short(a)} to {formats.short(b)}" for a, b in stretches
    ]
    if len(parts) > 2:
        longest = max(range(len(parts)), key=lambda at: stretches[at][1] / stretches[at][0])
        return f"{parts[longest]}, and in some shorter stretches"
    return " and ".join(parts)


def verdicts(decision: Decision, words: Wording) -> list[str]:
    """Whether the score beats both defaults here, and over which ratios it does."""
    finding, everyone, nobody = decision.against_defaults, f"“{words.act} all”", f"“{words.act} none”"
    overall = []
    if finding.ahead_at:
        overall.append(f"It is ahead of both at ratios {in_ranges(finding.ahead_at)}.")
    elif finding.ahead_at is not None:
        overall.append("It is ahead at no ratio from 1 to 500.")
    if decision.ranking.looks_reversed:
        overall.append(
            f"Its AUC is {formats.number(decision.ranking.auc.estimate)}, under 0.5: is it reversed?"
        )

    def sentence(ratio: float, verdict: Standing, admit_all_is_better: bool) -> str:
        state = {
            Standing.AHEAD: f"beats both {everyone} and {nobody}",
            Standing.AHEAD_WITHIN_CHANCE: f"beats both {everyone} and {nobody}, though within chance",
            Standing.NO_BETTER: f"does no better than {everyone if admit_all_is_better else nobody}",
            Standing.WITHHELD: "cannot be compared with the defaults, because small counts are hidden",
        }[verdict]
        return " ".join([f"At a ratio of {formats.short(ratio)} the score {state}.", *overall])

    return list(map(sentence, decision.sweep.ratios.tolist(), finding.verdicts, finding.admit_all_is_better))


def _trades(counts: Counts, words: Wording, scale: Scale) -> list[str]:
    """What one strategy does that the other does not, and the price of each event between them."""
    rows = float(counts.count(ALL)[0])

    def more(extra: float) -> str:
        if math.isnan(extra):
            return "a hidden number of"
        return f"{scale.show(abs(extra), rows)} {'fewer' if extra < 0 else 'more'}"

    def trade(admitted: float, caught: float, price: Estimate) -> str:
        if admitted == 0 and caught == 0:
            return "no change for anyone"
        text = f"{more(admitted)} {words.actions} and {more(caught)} events caught{scale.words}"
        if not math.isfinite(price.estimate):
            return text
        return (
            f"{text}, or {formats.interval(price, formats.short)} unnecessary {words.actions} for each event"
        )

    return list(
        map(trade, _extra(counts, ALL).tolist(), _extra(counts, EVENT).tolist(), formats.each(counts.price()))
    )


def model_b_sentences(decision: Decision, words: Wording, scale: Scale) -> list[str]:
    sweep, label = decision.sweep, decision.sweep.label(Role.B)
    if label is None or decision.b_is_ahead is None:
        return [""] * len(sweep.ratios)
    opening = (
        f"Model B, a simulation, has the same AUC ({formats.number(decision.ranking.auc.estimate)}) but "
        f"predicts {formats.percent(sweep.mean_risk[label])} on average where "
        f"{formats.percent(sweep.a.rate(EVENT).estimate[0])} had an event."
    )
    acts = "acts as A does at" if sweep.applied else "really applies"  # an imported A may be off itself

    def sentence(ratio: float, trade: str, is_ahead: bool) -> str:
        real = formats.short(ratio * label.odds_multiplier)
        text = f"{opening} Set to {formats.short(ratio)}, it {acts} {real}: {trade}."
        return f"{text} In these rows B happens to come out ahead." if is_ahead else text

    return list(
        map(sentence, sweep.ratios.tolist(), _trades(sweep.counts[label], words, scale), decision.b_is_ahead)
    )


def applied_sentences(decision: Decision, words: Wording, scale: Scale, opening: str = "Set to") -> list[str]:
    """For a supplied or frozen score: the ratio that it really applies, and what the difference costs."""
    ratios, applied = decision.sweep.ratios.tolist(), decision.sweep.applied
    if applied is None or decision.applies_another_ratio is None:
        return [""] * len(ratios)

    def sentence(ratio: float, real: Estimate, differs: bool, trade: str) -> str:
        text = f"{opening} {formats.short(ratio)}, the score really applies a ratio of "
        text += formats.interval(real, formats.short)
        return (
            f"{text}. Against a calibrated score that means {trade}."
            if differs
            else f"{text}, which agrees within chance."
        )

    trades = _trades(applied.counts, words, scale)
    return list(map(sentence, ratios, formats.each(applied.ratio), decision.applies_another_ratio, trades))


def practice_sentences(sweep: Sweep, words: Wording, scale: Scale) -> list[str]:
    if (today := sweep.of(Role.TODAY)) is None:
        text = (
            "The extract does not say what was actually done, "
            "so no comparison with current practice was made."
        )
        return [text] * len(sweep.ratios)
    rows, change, a = float(today.count(ALL)[0]), against_today(today), today.swapped()
    among = (
        f", among the {formats.count(rows)} rows where it is known" if rows != sweep.a.count(ALL)[0] else ""
    )

    def show(share: Estimate) -> str:
        if math.isnan(share.estimate):
            return formats.HIDDEN
        return formats.interval(share, lambda part: scale.show(part * rows, rows, signed=True))

    return [
        f"Against today{scale.words}{among}: {words.actions} {show(admitted)}, missed events {show(missed)}. "
        f"Changing sides: {gained} newly {words.acted}, {lost} newly {words.spared}."
        for admitted, missed, gained, lost in zip(
            formats.each(change["admitted"]),
            formats.each(change["missed"]),
            scale.each(a.count(GAINED), a),
            scale.each(a.count(LOST), a),
            strict=True,
        )
    ]
