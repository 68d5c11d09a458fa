"""All that the live panel shows, as text for every position of the slider. The browser only looks it up."""

from typing import Any

import numpy as np

from riskcore.core.counts import ALL, Counts
from riskcore.core.decision import count_columns, stretches
from riskcore.present import figure as draw
from riskcore.present import formats, headline, policy
from riskcore.present.decision_curve import (
    MARGIN,
    along_slider,
    curve_chart,
    on_which_rows,
    per_thousand,
)
from riskcore.present.html import part
from riskcore.present.scale import Scale
from riskcore.spec.plan import Plan
from riskcore.study.findings.decision import Decision
from riskcore.study.roles import Role
from riskcore.study.source import Source
from riskcore.study.sweep import TICKS, Sweep

ICON_KINDS = ("missed", "caught", "unnecessary", "safe")


def _slots(decision: Decision, source: Source, scale: Scale) -> headline.Slots:
    plan = source.plan
    sentences = {
        "verdict": headline.verdicts(decision, source),
        "applied": headline.applied_sentences(decision, source, scale),
        "model_b": headline.model_b_sentences(decision, plan.wording, scale),
        "practice": headline.practice_sentences(decision, plan.wording, scale),
    }
    return headline.figures(decision.sweep, plan, scale) | policy.limit_slots(decision) | sentences


def at_ratio(decision: Decision, source: Source, scale: str = "rows") -> dict[str, str]:
    """What the panel says at the meeting's ratio, for the papers and the terminal."""
    slots = _slots(decision, source, Scale.named(scale, decision.per_week))
    return {name: texts[decision.position] for name, texts in slots.items()}


def _icons(counts: Counts) -> list[list[int]]:
    """For each ratio, whole icons of each kind out of 1,000, by largest remainder."""
    exact = 1000 * np.array([*count_columns(counts, *ICON_KINDS).values()]).T / counts.count(ALL)[:, None]
    whole = np.floor(exact)
    rank = np.argsort(np.argsort(whole - exact, axis=1), axis=1)
    return (whole + (rank < 1000 - whole.sum(axis=1, keepdims=True))).astype(int).tolist()


def _icon_slots(role: Role, counts: Counts, icons: list[list[int]]) -> headline.Slots:
    return {
        f"{role}.icons.{kind}": [
            "<1" if count and not row[at] else formats.count(row[at])
            for row, count in zip(icons, rows, strict=True)
        ]
        for at, (kind, rows) in enumerate(count_columns(counts, *ICON_KINDS).items())
    }


def _curve(sweep: Sweep, plan: Plan, avoided: bool) -> dict[str, Any]:
    chart = curve_chart(sweep, plan, avoided=avoided)
    marked = {label.role: counts for label, counts in sweep.drawn.items() if label.role in (Role.A, Role.B)}
    low, high = chart.figure["layout"]["yaxis"]["range"]
    heights = {
        role: (per_thousand(counts, avoided).estimate - low) / (high - low) for role, counts in marked.items()
    }
    return chart._asdict() | {"heights": {role: draw.values(y.clip(0, 1)) for role, y in heights.items()}}


def _limit_marks(decision: Decision) -> list[tuple[Any, ...]]:
    """The name of a limit, and the start and end of each stretch of the slider over which it holds."""
    allowed = {}
    if decision.beds and decision.beds.fits is not None:
        allowed["beds"] = stretches(decision.sweep.ratios, decision.beds.fits)
    if decision.safety:
        allowed["safety"] = decision.safety.met_at or []
    return [
        (limit, *along_slider(each).clip(0, 1).tolist()) for limit, found in allowed.items() for each in found
    ]


def scales(decision: Decision, source: Source) -> dict[str, str]:
    """The name on screen of each scale that can be offered."""
    found = {"rows": "held out" if source.is_split else "all rows", "thousand": "per 1,000"}
    return found | ({"week": "per week"} if decision.per_week else {})


def panel(decision: Decision, source: Source, scale_name: str) -> dict[str, Any]:
    """What `panel.js` is given. Every list has one element for each of `ratios`."""
    sweep, plan, words = decision.sweep, source.plan, source.plan.wording
    scale, ratios = Scale.named(scale_name, decision.per_week), sweep.ratios.tolist()
    marked = {role: counts for role in (Role.A, Role.B) if (counts := sweep.of(role))}
    slots, icons = _slots(decision, source, scale), {role: _icons(counts) for role, counts in marked.items()}
    for role, counts in marked.items():
        slots |= _icon_slots(role, counts, icons[role])
    ticks = list(zip(TICKS.tolist(), along_slider(TICKS).tolist(), strict=True))
    return {
        "ratios": ratios,
        "ratioTexts": [f"{ratio:.6g}" for ratio in ratios],
        "places": draw.values(along_slider(sweep.ratios).clip(0, 1)),
        "position": decision.position,
        "scale": scale.name,
        "slots": slots,
        "icons": icons,
        "curves": [_curve(sweep, plan, avoided) for avoided in (False, True)],
        "margin": MARGIN,
        "parts": {
            "before": part("text", f"Missing one {words.event} is as bad as"),
            "after": part("text", f"unnecessary {words.actions}"),
            "scales": part("choices", "scale", scales(decision, source)),
            "views": part("choices", "view", {"0": "Net benefit", "1": f"Net {words.actions} avoided"}),
            "curve": part("text", f"Decision curve{on_which_rows(sweep)}"),
            "marks": part("marks", _limit_marks(decision), ticks),
            "limits": part("limits", [name for name in ("beds", "safety", "both") if name in slots]),
            "figures": part(
                "figures", headline.figure_titles(words, scale.words), headline.rows(sweep, plan)
            ),
            "icons": part("icons", words, list(marked)),
        },
    }
