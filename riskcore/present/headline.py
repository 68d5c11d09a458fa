"""The headline figures of each strategy, as text for every position of the slider."""

import math

from riskcore.core.counts import ADMITTED, ALL, CAUGHT, EVENT, MISSED, Counts, threshold_at
from riskcore.core.estimate import Array, Estimate
from riskcore.present import alerts, formats
from riskcore.present.scale import Scale
from riskcore.spec.plan import Plan, Wording
from riskcore.study.findings.decision import Decision
from riskcore.study.roles import Label, Role
from riskcore.study.sweep import CutOffs, Sweep

# Text by the name of its place on the screen, with one element for each ratio.
Slots = dict[str, list[str]]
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


def _thresholds(sweep: Sweep, label: Label, plan: Plan) -> tuple[list[str], list[str]]:
    """The first figure of a strategy's row, and its note."""
    positions, counts = len(sweep.ratios), sweep.counts[label]
    risks = [formats.threshold(value) for value in threshold_at(sweep.ratios).tolist()]
    figures, notes = risks, ["risk"] * positions
    if label.role is Role.B:
        notes = [f"acts as ratio {formats.short(ratio)}" for ratio in sweep.ratios * label.odds_multiplier]
    elif label.role is Role.TODAY:
        observes = plan.practice and plan.column(plan.practice).observed
        figures, notes = (
            [""] * positions,
            ["with those observed" if observes else "current practice"] * positions,
        )
    elif label.is_fixed:
        blank = f"; {formats.count(label.without_a_value)} blank" if label.without_a_value else ""
        figures, notes = [""] * positions, [f"fixed rule{blank}"] * positions
    elif label in sweep.cut_offs:
        notes = cut_offs_in_words(sweep.cut_offs[label])
        if label.role is Role.A and plan.repeats:
            figures, notes = (
                [note.removeprefix("score ") for note in notes],
                [f"{risk} risk" for risk in risks],
            )
        elif label.role is Role.RIVAL:  # the risk is the same on every row, so its points say more
            figures, notes = [note.removeprefix("score ") for note in notes], [""] * positions
    if (known := counts.count(ALL)[0]) != (rows := sweep.a.count(ALL)[0]):
        known_for = f"known for {formats.count(known)} of {formats.count(rows)}"
        notes = [f"{note}; {known_for}" if note and not label.is_fixed else known_for for note in notes]
    if plan.rules and label.role in (Role.A, Role.RIVAL):
        notes = [f"{note}, or by a rule".removeprefix(", ") for note in notes]
    return figures, notes


def cut_offs_in_words(cut_offs: CutOffs) -> list[str]:
    def reached(cut: float) -> str:
        if cut_offs.grades:
            return f"{cut_offs.grades[math.ceil(cut) - 1]} or {'higher' if cut_offs.rising else 'lower'}"
        return f"score {cut:.4g} or {'more' if cut_offs.rising else 'less'}"

    return [
        "any score" if every else "no score reaches it" if none else reached(cut)
        for cut, every, none in zip(
            cut_offs.points.tolist(), cut_offs.all_reach, cut_offs.none_reach, strict=True
        )
    ]


def more_admitted(counts: Counts) -> Array:
    """Than by the other strategy."""
    return counts.count(ADMITTED) - counts.swapped().count(ADMITTED)


def more_caught(counts: Counts) -> Array:
    return counts.swapped().count(MISSED) - counts.count(MISSED)


def figure_titles(decision: Decision, words: Wording, scale: str = "") -> dict[str, str]:
    """The title of each headline figure, by its key."""
    if decision.sweep.alerts:
        return alerts.titles(scale, decision.per_week)
    in_zones = decision.zones is not None
    return {
        "threshold": "Observe at or above" if in_zones else f"{formats.capital(words.act)} at or above",
        "admitted": (f"Observed or {words.acted}" if in_zones else formats.capital(words.acted)) + scale,
        "caught": f"Events caught{scale}",
        "missed": f"Events missed{scale}",
        "home": f"Events among those {words.spared}",
    }


def _today_with_gaps(sweep: Sweep) -> Counts | None:
    today = sweep.of(Role.TODAY)
    return today if today and today.count(ALL)[0] != sweep.a.count(ALL)[0] else None


def rows(sweep: Sweep) -> dict[str, Label]:
    """The strategy of each row of the headline figures, by the key of its slots."""
    listed = {
        label.key: label for label in sweep.counts if label.role not in (Role.ADMIT_ALL, Role.ADMIT_NONE)
    }
    return listed | ({A_WHERE_KNOWN: listed[Role.A]} if _today_with_gaps(sweep) else {})


def figures(decision: Decision, plan: Plan, scale: Scale) -> Slots:
    sweep, slots, positions = decision.sweep, Slots(), len(decision.sweep.ratios)
    for key, label in rows(sweep).items():
        counts, first = sweep.counts[label], _thresholds(sweep, label, plan)
        if key == A_WHERE_KNOWN and (today := _today_with_gaps(sweep)):
            counts, first = today.swapped(), ([""] * positions, ["on those rows"] * positions)
        slots |= _figures(key, counts, scale) | {
            f"{key}.threshold": first[0],
            f"{key}.threshold.note": first[1],
        }
        if sweep.alerts:
            timed = None if key == A_WHERE_KNOWN else sweep.alerts.get(label)
            slots |= alerts.figures(key, counts, timed, decision.per_week)
    if b := sweep.of(Role.B):
        for name, change in {
            "admitted": more_admitted(b),
            "caught": more_caught(b),
            "missed": -more_caught(b),
        }.items():
            slots[f"b.{name}.note"] = [f"({text})" for text in scale.each(change, b, signed=True)]
    return slots
