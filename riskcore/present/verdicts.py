"""The sentences of the decision, as text for every position of the slider."""

import math

from riskcore.core.counts import ADMITTED, ALL, EVENT, MISSED, Counts
from riskcore.core.estimate import Estimate
from riskcore.present import formats
from riskcore.present.headline import more_admitted, more_caught
from riskcore.present.scale import Scale
from riskcore.present.source import subject
from riskcore.present.trade_off import kept
from riskcore.spec.plan import Wording
from riskcore.study.findings.decision import AgainstDefaults, Decision, Standing, Stretches
from riskcore.study.roles import Label, Role
from riskcore.study.source import Source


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
    who = subject(source, with_rules=True)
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

    def more(change: float) -> str:
        if math.isnan(change):
            return "a hidden change in"
        return f"{scale.show(abs(change), rows)} {'fewer' if change < 0 else 'more'}"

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
        map(trade, more_admitted(counts).tolist(), more_caught(counts).tolist(), formats.each(counts.price()))
    )


def model_b_sentences(decision: Decision, source: Source, scale: Scale) -> list[str]:
    words, who = source.plan.wording, subject(source)
    sweep, label = decision.sweep, decision.sweep.label(Role.B)
    if label is None or decision.b_against_a is None:
        return [""] * len(sweep.ratios)
    opening = (
        f"Model B, a simulation, has the same AUC ({formats.number(decision.ranking.auc.estimate)}) but "
        f"predicts {formats.percent(sweep.mean_risk[label])} on average where "
        f"{formats.percent(sweep.a.rate(EVENT).estimate[0])} had an event."
    )
    acts = f"acts as {who} does at" if sweep.applied else "really applies"  # an import may be off itself
    ahead = {
        Standing.AHEAD: " Here B does better, beyond chance.",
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
            else f"{text}, which is within chance of that."
        )

    trades = _trades(applied.counts, words, scale)
    return list(map(sentence, ratios, formats.each(applied.ratio), decision.applies_another_ratio, trades))


def _change(share: Estimate, what: str, rows: float, scale: Scale) -> str:
    def amount(part: float) -> str:
        return scale.show(abs(part) * rows, rows)

    def side(part: float) -> str:
        return "fewer" if part < 0 else "more"

    if math.isnan(share.estimate):
        return f"a hidden change in {what}"
    text = f"{amount(share.estimate)} {side(share.estimate)} {what}" if share.estimate else f"as many {what}"
    text = text.removesuffix("s") if amount(share.estimate) == "1" else text
    if math.isnan(share.lower):
        return f"about {text}{scale.words}"
    if share.excludes(0):
        near, far = sorted(share[1:3], key=abs)
        return f"{text}{scale.words} ({amount(near)} to {amount(far)} {side(near)})"
    return f"{text}{scale.words} ({amount(share.lower)} fewer to {amount(share.upper)} more)"


def _named(label: Label) -> str:
    return "today" if label.role is Role.TODAY else f"“{label.title}”"


def paired_sentences(decision: Decision, label: Label, source: Source, scale: Scale) -> list[str]:
    """Model A against today or against one rival, on the same rows."""
    finding, other, words = decision.against[label], _named(label), source.plan.wording
    known, opening = float(decision.sweep.counts[label].count(ALL)[0]), f"Against {_named(label)}"
    if known != decision.sweep.a.count(ALL)[0]:
        opening += f", on the {formats.count(known)} rows where it is known"
    # With rivals in the table, "against today" alone would not say which of them is meant.
    opening += (
        f", {subject(source, with_rules=True)} means"
        if len(decision.against) > 1 or label.role is Role.RIVAL
        else ":"
    )
    actions = kept(source.plan) if label.role is Role.TODAY else words.actions
    actions = f"observed or {words.acted}" if decision.zones else actions
    on_balance = {
        Standing.AHEAD: f"At this ratio that is clearly better than {other}.",
        Standing.BEHIND: f"At this ratio that is clearly worse than {other}.",
        Standing.WITHHELD: "",
    }

    def sentence(admitted: Estimate, missed: Estimate, verdict: Standing) -> str:
        if admitted[:3] == (0, 0, 0):
            return f"{opening} no change for anyone."
        changes = (
            f"{_change(admitted, actions, known, scale)} and {_change(missed, 'missed events', known, scale)}"
        )
        ending = on_balance.get(verdict, "At this ratio, neither is clearly better.")
        return f"{opening} {changes}. {ending}".strip()

    return list(map(sentence, formats.each(finding.admitted), formats.each(finding.missed), finding.verdicts))


def practice_sentences(decision: Decision, source: Source, scale: Scale) -> list[str]:
    if today := decision.sweep.label(Role.TODAY):
        return paired_sentences(decision, today, source, scale)
    text = "The extract does not say what was actually done, so there is no comparison with today."
    return [text] * len(decision.sweep.ratios)


def rival_sentences(decision: Decision, source: Source) -> list[str]:
    """How model A stands against all its rivals at once."""
    rivals = {label: each.verdicts for label, each in decision.against.items() if label.role is Role.RIVAL}
    more = f" The rivals have the always-{source.plan.wording.act} rules too." if source.plan.rules else ""
    if backwards := [_named(label) for label in rivals if decision.against[label].looks_reversed]:
        more += f" Those with an event get lower risks from {formats.listing(backwards)}: is it reversed?"
    ways = {
        "beats {}, beyond chance": [Standing.AHEAD],
        "does worse than {}, beyond chance": [Standing.BEHIND],
        "is not shown to differ from {}": [Standing.AHEAD_WITHIN_CHANCE, Standing.NO_BETTER],
    }

    def sentence(at: int) -> str:
        named = {
            way: [_named(label) for label in rivals if rivals[label][at] in among]
            for way, among in ways.items()
        }
        parts = [way.format(formats.listing(names)) for way, names in named.items() if names]
        return (
            f"At this ratio {subject(source, with_rules=True)} {'; it '.join(parts)}.{more}" if parts else ""
        )

    return list(map(sentence, range(len(decision.sweep.ratios))))


def views_sentence(decision: Decision, source: Source, scale: Scale) -> str:
    """Whether the members' disagreement changes the choice, and how far it moves the figures."""
    if (views := decision.views) is None:
        return ""
    a, ends, who = decision.sweep.a, [views.lowest, views.highest], subject(source, with_rules=True)
    low, high = (formats.short(decision.sweep.ratios[at]) for at in ends)
    span = f"The room's views run from {low} to {high}" if low != high else f"The room agrees on {low}"
    best = [who if label.role is Role.A else _named(label) for label in views.best]
    choice = f": in these rows {best[0]} is best throughout" if len(best) == 1 else ""
    if len(best) > 1:
        choice = (
            f": in these rows the best strategy changes, from {best[0]} to {formats.listing(best[1:], 3)}"
        )
    if best and best != [who] and not views.a_is_beaten:
        choice += f", but nothing beats {who} beyond chance"
    if low == high or decision.sweep.a_label.is_fixed:
        return f"{span}{choice}."
    admitted, missed = (
        " to ".join(scale.each(a.count(cells)[ends], a.lines(ends))) for cells in (ADMITTED, MISSED)
    )
    acted = f"observed or {source.plan.wording.acted}" if decision.zones else source.plan.wording.acted
    return f"{span}{choice}. Those {acted}{scale.words} go from {admitted}, and missed events from {missed}."
