"""The headline figures and sentences of the decision, as text for every position of the slider."""

import math

from riskcore.core.counts import ADMITTED, ALL, CAUGHT, EVENT, MISSED, Counts, threshold_at
from riskcore.core.estimate import Array, Estimate
from riskcore.present import formats
from riskcore.present.scale import Scale
from riskcore.present.source import strategy_name, subject
from riskcore.spec.plan import Plan, Wording
from riskcore.study.findings.decision import AgainstDefaults, Decision, Standing, Stretches
from riskcore.study.roles import Role
from riskcore.study.source import Source
from riskcore.study.sweep import Sweep

# Text by the name of its place on the screen, with one element for each ratio.
Slots = dict[str, list[str]]
OR_BY_A_RULE = ", or by a rule"
A_WHERE_KNOWN = "known"  # model A on the rows where today's practice is known


def _figures(role: str, counts: Counts, scale: Scale) -> Slots:
    events, total = (scale.each(counts.count(cells), counts)[0] for cells in (EVENT, ALL))
    rates, home = formats.each(counts.rate(EVENT, ~ADMITTED)), counts.count(~ADMITTED)
    shares = counts.rate(ADMITTED).estimate.tolist()

    def among(rate: Estimate, sent_home: float, shown: str) -> str:
        if sent_home == 0:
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
        return ["risk" + (OR_BY_A_RULE if plan.rules else "")] * len(sweep.ratios)
    points, rising, all_reach, none_reach = sweep.cut_offs
    side, by_rule = "more" if rising else "less", OR_BY_A_RULE if plan.rules else ""
    return [
        ("any score" if every else "no score reaches it" if none else f"score {cut:.4g} or {side}") + by_rule
        for cut, every, none in zip(points.tolist(), all_reach, none_reach, strict=True)
    ]


def _extra(counts: Counts, among: Array) -> Array:
    """How many more of these rows the strategy admits than the other does."""
    return counts.count(ADMITTED & among) - counts.swapped().count(ADMITTED & among)


def _no_threshold(key: str, note: str, sweep: Sweep) -> Slots:
    return {f"{key}.threshold": [""] * len(sweep.ratios), f"{key}.threshold.note": [note] * len(sweep.ratios)}


def figure_titles(words: Wording, scale: str = "") -> dict[str, str]:
    """The title of each headline figure, by its key."""
    return {
        "threshold": f"{formats.capital(words.act)} at or above",
        "admitted": formats.capital(words.acted) + scale,
        "caught": f"Events caught{scale}",
        "missed": f"Events missed{scale}",
        "home": f"Events among those {words.spared}",
    }


def rows(sweep: Sweep, plan: Plan) -> dict[str, str]:
    """The name of each row of the headline figures, by the key of its slots."""
    labels = [label for role in (Role.A, Role.B, Role.TODAY) if (label := sweep.label(role))]
    names = {str(label.role): strategy_name(label, plan) for label in labels}
    return names | ({A_WHERE_KNOWN: names[Role.A]} if sweep.has_gaps else {})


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
        note = "current practice"
        if sweep.has_gaps:
            known, rows = (formats.count(counts.count(ALL)[0]) for counts in (today, sweep.a))
            note = f"known for {known} of {rows}"
            slots |= _figures(A_WHERE_KNOWN, today.swapped(), scale) | _no_threshold(
                A_WHERE_KNOWN, "on those rows", sweep
            )
        slots |= _figures(Role.TODAY, today, scale) | _no_threshold(Role.TODAY, note, sweep)
    return slots


def in_ranges(stretches: Stretches) -> str:
    parts = [
        formats.short(a) if a == b else f"{formats.short(a)} to {formats.short(b)}" for a, b in stretches
    ]
    if len(parts) > 2:
        longest = max(range(len(parts)), key=lambda at: stretches[at][1] / stretches[at][0])
        return f"{parts[longest]}, and in some shorter stretches"
    return " and ".join(parts)


def _range_of_the_lead(finding: AgainstDefaults) -> str:
    if finding.ahead_at is None:
        return ""
    if not finding.ahead_at:
        return "There is no range of ratios over which it leads both beyond chance."
    text, outside = (
        f"Its lead is beyond chance from {in_ranges(finding.ahead_at)}",
        set(finding.verdicts) - {Standing.AHEAD},
    )
    if not outside:
        return f"{text}."
    return (
        f"{text}; elsewhere it is {'level, behind' if Standing.BEHIND in outside else 'level'} or in doubt."
    )


def verdicts(decision: Decision, source: Source) -> list[str]:
    """Whether model A beats both defaults here, and over which ratios it does."""
    finding, act = decision.against_defaults, source.plan.wording.act
    who = subject(source, beside_b=decision.b_against_a is not None, with_rules=True)
    overall, both = [_range_of_the_lead(finding)], f"both “{act} all” and “{act} none”"
    if decision.ranking.looks_reversed:
        overall.append(
            f"Its AUC is {formats.number(decision.ranking.auc.estimate)}, under 0.5: is it reversed?"
        )

    def sentence(ratio: float, verdict: Standing, admit_all_is_better: bool) -> str:
        better = f"“{act} {'all' if admit_all_is_better else 'none'}”"
        state = {
            Standing.AHEAD: f"beats {both}",
            Standing.AHEAD_IN_PATCHES: f"beats {both}, but not steadily as the ratio moves",
            Standing.AHEAD_WITHIN_CHANCE: f"is ahead of {both} in these rows, but within chance",
            Standing.AHEAD_IN_THESE_ROWS: f"is ahead of {both} in these rows; how surely is not shown here",
            Standing.NO_BETTER: f"does no better than {better}",
            Standing.BEHIND: f"does worse than {better}",
            Standing.WITHHELD: "cannot be compared with the defaults, because small counts are hidden",
        }[verdict]
        return " ".join(filter(None, [f"At a ratio of {formats.short(ratio)} {who} {state}.", *overall]))

    return list(map(sentence, decision.sweep.ratios.tolist(), finding.verdicts, finding.admit_all_is_better))


def _trades(counts: Counts, words: Wording, scale: Scale) -> list[str]:
    """What one strategy does that the other does not, and the price of each event between them."""
    rows = float(counts.count(ALL)[0])

    def more(extra: float) -> str:
        if math.isnan(extra):
            return "a hidden change in"
        return f"{scale.show(abs(extra), rows)} {'fewer' if extra < 0 else 'more'}"

    def trade(admitted: float, caught: float, price: Estimate) -> str:
        if admitted == 0 and caught == 0:
            return "the same counts"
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
    if label is None or decision.b_against_a is None:
        return [""] * len(sweep.ratios)
    opening = (
        f"Model B, a simulation, has the same AUC ({formats.number(decision.ranking.auc.estimate)}) but "
        f"predicts {formats.percent(sweep.mean_risk[label])} on average where "
        f"{formats.percent(sweep.a.rate(EVENT).estimate[0])} had an event."
    )
    acts = "acts as A does at" if sweep.applied else "really applies"  # an imported A may be off itself
    ahead = {
        Standing.AHEAD: " Here B does better than A, beyond chance.",
        Standing.AHEAD_WITHIN_CHANCE: " In these rows B comes out ahead, within chance.",
    }

    def sentence(ratio: float, trade: str, standing: Standing) -> str:
        real = formats.short(ratio * label.odds_multiplier)
        text = f"{opening} Set to {formats.short(ratio)}, it {acts} {real}: {trade}."
        return text + ahead.get(standing, "")

    return list(
        map(sentence, sweep.ratios.tolist(), _trades(sweep.counts[label], words, scale), decision.b_against_a)
    )


def applied_sentences(decision: Decision, source: Source, scale: Scale, opening: str = "Set to") -> list[str]:
    """For a supplied or frozen score: the ratio that it really applies, and what the difference costs."""
    ratios, applied = decision.sweep.ratios.tolist(), decision.sweep.applied
    words, who = source.plan.wording, subject(source)
    if applied is None or decision.applies_another_ratio is None:
        return [""] * len(ratios)

    def sentence(ratio: float, real: Estimate, differs: bool, trade: str) -> str:
        text = f"{opening} {formats.short(ratio)}, {who} really applies a ratio of "
        text += formats.interval(real, formats.short)
        return (
            f"{text}. Against a calibrated score that means {trade}."
            if differs
            else f"{text}, a gap that may be chance."
        )

    trades = _trades(applied.counts, words, scale)
    return list(map(sentence, ratios, formats.each(applied.ratio), decision.applies_another_ratio, trades))


def practice_sentences(decision: Decision, words: Wording, scale: Scale) -> list[str]:
    sweep, finding = decision.sweep, decision.against_today
    if finding is None or (today := sweep.of(Role.TODAY)) is None:
        text = "The extract does not say what was actually done, so there is no comparison with today."
        return [text] * len(sweep.ratios)
    known = float(today.count(ALL)[0])
    where = f", on the {formats.count(known)} rows where it is known" if sweep.has_gaps else ""
    on_balance = {
        Standing.AHEAD: "At this ratio that is better than today, beyond chance.",
        Standing.BEHIND: "At this ratio that is worse than today, beyond chance.",
        Standing.AHEAD_WITHIN_CHANCE: "At this ratio, neither is shown to be better.",
        Standing.NO_BETTER: "At this ratio, neither is shown to be better.",
        Standing.WITHHELD: "",
    }

    def amount(share: float) -> str:
        return scale.show(abs(share) * known, known)

    def side(share: float) -> str:
        return "fewer" if share < 0 else "more"

    def change(share: Estimate, what: str) -> str:
        if math.isnan(share.estimate):
            return f"a hidden change in {what}"
        text = (
            f"{amount(share.estimate)} {side(share.estimate)} {what}" if share.estimate else f"as many {what}"
        )
        if math.isnan(share.lower):
            return f"about {text}{scale.words}"
        if share.excludes(0):
            near, far = sorted(share[1:3], key=abs)
            return f"{text}{scale.words} ({amount(near)} to {amount(far)} {side(near)})"
        return f"{text}{scale.words} ({amount(share.lower)} fewer to {amount(share.upper)} more)"

    def sentence(admitted: Estimate, missed: Estimate, verdict: Standing) -> str:
        if admitted[:3] == (0, 0, 0):
            return f"Against today{where}: no change for anyone."
        changes = f"{change(admitted, words.actions)} and {change(missed, 'missed events')}"
        return f"Against today{where}: {changes}. {on_balance[verdict]}".strip()

    return list(map(sentence, formats.each(finding.admitted), formats.each(finding.missed), finding.verdicts))
