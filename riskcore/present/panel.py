"""All that the live panel shows, computed for every position of the slider. The browser only looks it up."""

from typing import Any

import numpy as np

from riskcore.analysis import Analysis, remembered
from riskcore.decision.curve import runs
from riskcore.decision.meeting import Meeting
from riskcore.decision.tally import CAUGHT, MISSED, SAFE, UNNECESSARY, Tally
from riskcore.present import figure as draw
from riskcore.present import formats as f
from riskcore.present import headline, tools
from riskcore.present.decision_curve import MARGIN, TICKS, along_slider, curve_chart, per_thousand
from riskcore.present.html import part
from riskcore.present.sweep import Scale, Sweep, positions, sweep, volume

KINDS = {"missed": MISSED, "caught": CAUGHT, "unnecessary": UNNECESSARY, "safe": SAFE}


@remembered
def _slots(
    analysis: Analysis, stops: tuple[float, ...], limits: Meeting, shift: float, scale: Scale
) -> headline.Slots:
    swept = sweep(analysis, stops, shift)
    return (
        headline.figures(analysis, swept, shift, scale)
        | tools.limit_slots(analysis, swept, limits)
        | {
            "verdict": headline.verdicts(analysis, swept),
            "applied": headline.applied_sentences(analysis, swept, scale),
            "model_b": headline.model_b_sentences(analysis, swept, shift, scale),
            "practice": tools.practice_sentences(analysis, swept, scale),
        }
    )


def _limits(meeting: Meeting) -> Meeting:
    return meeting.model_copy(update={"ratio": 1.0, "options": ()})


def at_ratio(analysis: Analysis, meeting: Meeting, shift: float = 0.0, scale: str = "rows") -> dict[str, str]:
    """What the panel says at the meeting's ratio, for the reports and the command line."""
    stops = positions(meeting.ratio)
    slots = _slots(analysis, stops, _limits(meeting), shift, Scale.named(scale, volume(analysis, meeting)))
    return {name: texts[stops.index(meeting.ratio)] for name, texts in slots.items()}


def _icons(tally: Tally) -> list[list[int]]:
    """Whole icons out of 1,000, by largest remainder."""
    exact = 1000 * np.array([tally.count(cells) for cells in KINDS.values()]).T / len(tally.sample)
    whole = np.floor(exact)
    rank = np.argsort(np.argsort(whole - exact, axis=1), axis=1)
    return (whole + (rank < 1000 - whole.sum(axis=1, keepdims=True))).astype(int).tolist()


def _curve(analysis: Analysis, swept: Sweep, tallies: dict[str, Tally], avoided: bool) -> dict[str, Any]:
    chart = curve_chart(analysis, swept, avoided)
    low, high = chart.figure["layout"]["yaxis"]["range"]
    heights = {key: (per_thousand(t, avoided).estimate - low) / (high - low) for key, t in tallies.items()}
    return chart._asdict() | {"heights": {key: draw.values(y.clip(0, 1)) for key, y in heights.items()}}


@remembered
def _panel(
    analysis: Analysis, stops: tuple[float, ...], limits: Meeting, shift: float, scale: str
) -> dict[str, Any]:
    swept, words, per_week = sweep(analysis, stops, shift), analysis.plan.wording, volume(analysis, limits)
    tallies = {"a": swept.a} | ({"b": swept.b} if swept.b else {})
    slots = dict(_slots(analysis, stops, limits, shift, Scale.named(scale, per_week)))
    icons = {key: _icons(tally) for key, tally in tallies.items()}
    for key, tally in tallies.items():
        for at, (kind, cells) in enumerate(KINDS.items()):
            pairs = zip(icons[key], tally.count(cells), strict=True)
            slots[f"{key}.icons.{kind}"] = [
                f.count(row[at]) if row[at] or not count else "<1" for row, count in pairs
            ]
    scales = {"rows": "all rows" if analysis.held_out.all() else "held out", "thousand": "per 1,000"}
    marks = [
        (limit, *along_slider(stretch).clip(0, 1).tolist())
        for limit, holds in tools.allowed(analysis, swept, limits).items()
        for stretch in runs(swept.ratios, holds)
    ]
    rows = [*tallies, *["today"] * bool(swept.practice)]
    return {
        "ratios": stops,
        "ratioTexts": [f"{ratio:.6g}" for ratio in stops],
        "places": draw.values(along_slider(swept.ratios).clip(0, 1)),
        "slots": slots,
        "icons": icons,
        "curves": [_curve(analysis, swept, tallies, avoided) for avoided in (False, True)],
        "margin": MARGIN,
        "parts": {
            "before": part("text", f"Missing one {words.event} is as bad as"),
            "after": part("text", f"unnecessary {words.actions}"),
            "scales": part("choices", "scale", scales | ({"week": "per week"} if per_week else {})),
            "views": part("choices", "view", {"0": "Net benefit", "1": f"Net {words.actions} avoided"}),
            "marks": part(
                "marks", marks, list(zip(TICKS.tolist(), along_slider(TICKS).tolist(), strict=True))
            ),
            "limits": part("limits", [name for name in ("beds", "safety", "both") if name in slots]),
            "figures": part("figures", words, rows, Scale.named(scale, per_week).words, None),
            "icons": part("icons", words, list(tallies)),
        },
    }


def panel(analysis: Analysis, meeting: Meeting, shift: float, scale: str) -> dict[str, Any]:
    stops = positions(meeting.ratio)
    scale = "thousand" if scale == "week" and not volume(analysis, meeting) else scale
    shown = _panel(analysis, stops, _limits(meeting), shift, scale)
    return shown | {"position": stops.index(meeting.ratio), "scale": scale}
