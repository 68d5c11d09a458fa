"""All that the live panel shows, as text for every position of the slider. The browser only looks it up."""

from typing import Any

import numpy as np

from riskcore.core.counts import ADMITTED, ALL, MISSED, Counts
from riskcore.core.decision import count_columns, stretches
from riskcore.core.estimate import Array
from riskcore.present import alerts, decision_curve, formats, headline, policy, trade_off, verdicts, zones
from riskcore.present import figure as draw
from riskcore.present.decision_curve import along_slider, curve_chart, on_which_rows, per_thousand
from riskcore.present.html import part
from riskcore.present.scale import Scale
from riskcore.present.source import subject
from riskcore.spec.plan import Plan
from riskcore.study.findings.decision import Decision
from riskcore.study.roles import Label, Role
from riskcore.study.source import Source
from riskcore.study.sweep import TICKS, Sweep
from riskcore.study.trade_off import TradeOff

ICON_KINDS = ("missed", "caught", "unnecessary", "safe")


def _slots(decision: Decision, source: Source, scale: Scale) -> headline.Slots:
    sentences = {
        "verdict": verdicts.verdicts(decision, source),
        "applied": verdicts.applied_sentences(decision, source, scale),
        "model_b": verdicts.model_b_sentences(decision, source, scale),
        "practice": verdicts.practice_sentences(decision, source, scale),
        "rivals": verdicts.rival_sentences(decision, source),
        "views": [verdicts.views_sentence(decision, source, scale)] * len(decision.sweep.ratios),
        "counted": [alerts.how_counted(source)] * len(decision.sweep.ratios),
    }
    figures = headline.figures(decision, source.plan, scale) | zones.along_the_cost_ratio(decision, scale)
    return figures | policy.limit_slots(decision) | sentences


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


def _marked(counts: dict[Label, Counts]) -> dict[str, Counts]:
    """Model A, and B if it is shown: the two that have icons and markers."""
    return {label.key: each for label, each in counts.items() if label.role in (Role.A, Role.B)}


def _with_markers(
    chart: draw.Chart, margin: dict[str, int], places: dict[str, tuple[Array, Array]]
) -> dict[str, Any]:
    """With where each marker stands at each position, as shares of the plot's width and height."""
    ranges = [chart.figure["layout"][axis]["range"] for axis in ("xaxis", "yaxis")]
    markers = {
        key: [
            draw.values(((along - low) / (high - low)).clip(0, 1))
            for along, (low, high) in zip(place, ranges, strict=True)
        ]
        for key, place in places.items()
    }
    return chart._asdict() | {"margin": margin, "markers": markers}


def _curve(sweep: Sweep, plan: Plan, avoided: bool) -> dict[str, Any]:
    x = along_slider(sweep.ratios)
    places = {
        key: (x, per_thousand(counts, avoided).estimate) for key, counts in _marked(sweep.drawn).items()
    }
    return _with_markers(curve_chart(sweep, plan, avoided=avoided), decision_curve.MARGIN, places)


def _trade_off(found: TradeOff, sweep: Sweep, plan: Plan, scale: Scale) -> dict[str, Any]:
    total = scale.total or found.rows
    places = {
        key: (total * counts.rate(ADMITTED).estimate, total * counts.rate(MISSED).estimate)
        for key, counts in _marked(sweep.drawn).items()
    }
    return _with_markers(trade_off.chart(found, plan.wording, scale), trade_off.MARGIN, places)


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


def scales(decision: Decision) -> dict[str, str]:
    """The name on screen of each scale that can be offered."""
    return {"rows": "counts", "thousand": "per 1,000"} | ({"week": "per week"} if decision.per_week else {})


def _second_handle(decision: Decision, scale: Scale) -> dict[str, Any] | None:
    if (found := decision.zones) is None:
        return None
    ratios = decision.sweep.ratios
    slots = zones.slots(found, found.by_admit_ratio, ratios[decision.position], ratios, scale)
    slots |= {"beds": policy.beds_by_admit_ratio(found, decision.beds)} if decision.beds else {}
    return {"position": found.position, "slots": slots}


def _sentences(decision: Decision, slots: headline.Slots) -> tuple[list[str], list[str]]:
    """Those beside the figures, and those beneath the charts. Today matters more than the defaults do."""
    first = ["practice"] if decision.sweep.label(Role.TODAY) else ["verdict"]
    first += ["applied", "rivals", "views", "model_b", "counted"]
    return [name for name in first if any(slots[name])], [
        name for name in ("verdict", "practice") if name not in first
    ]


def _parts(
    decision: Decision, found: TradeOff, source: Source, scale: Scale, slots: headline.Slots
) -> dict[str, str]:
    """The markup that the slots stand in."""
    sweep, words, in_zones = decision.sweep, source.plan.wording, decision.zones
    rows = {key: draw.look_of(label) for key, label in headline.rows(sweep).items()}
    ticks = list(zip(TICKS.tolist(), along_slider(TICKS).tolist(), strict=True))
    views = along_slider(decision.views.ratios).clip(0, 1).tolist() if decision.views else []
    pictures = {"zones": "Zones"} if in_zones else {"warning": "Warning"} if sweep.alerts else {}
    pictures |= {
        "icons": "Stays" if sweep.alerts else "Patients",
        "trade": f"{formats.capital(words.actions)} against misses",
    }
    beside, beneath = _sentences(decision, slots)
    everyone = (
        f"{scale.each(sweep.a.count(ALL), sweep.a)[0]} {words.rows}{scale.words.replace(' per 1,000', '')}"
    )
    return {
        "before": part("text", f"Missing one {words.event} is as bad as"),
        "after": part("text", f"unnecessary {words.actions}"),
        "second-before": part("text", "Only observing one is as bad as"),
        "second-after": part("text", f"unnecessary {words.actions}"),
        "scales": part("choices", "scale", scales(decision)),
        "views": part(
            "choices", "view", {"0": "Net benefit", "1": f"{formats.capital(words.actions)} avoided"}
        ),
        "pictures": part("choices", "picture", pictures),
        "curve": part("text", f"The highest line is best{on_which_rows(sweep)}"),
        "marks": part("marks", _limit_marks(decision), ticks, views),
        "limits": part("limits", [name for name in ("beds", "safety", "both") if name in slots]),
        "figures": part("figures", headline.figure_titles(decision, words, scale.words), rows),
        "beside": part("sentences", beside),
        "beneath": part("sentences", beneath),
        "icons": part("icons", words, {key: rows[key].name for key in _marked(sweep.counts)}, everyone),
        "warning": part("bars", f"Events caught by {subject(source)}, by their warning", alerts.BANDS)
        if sweep.alerts
        else "",
        "trade": part("text", trade_off.answer(found.at_todays_rate, source.plan, scale)),
        "zones": part(
            "zones",
            zones.titles(in_zones, words, scale),
            zones.names(words),
            in_zones.today and zones.today_note(decision),
        )
        if in_zones
        else "",
    }


def panel(decision: Decision, found: TradeOff, source: Source, scale_name: str) -> dict[str, Any]:
    """What `panel.js` is given. Every list has one element for each of `ratios`."""
    sweep, plan, marked = decision.sweep, source.plan, _marked(decision.sweep.counts)
    scale = Scale.named(scale_name, decision.per_week)
    slots = _slots(decision, source, scale)
    for key, counts in marked.items():
        slots |= {
            f"{key}.icons.{kind}": scale.each(rows, counts)
            for kind, rows in count_columns(counts, *ICON_KINDS).items()
        }
    return {
        "ratios": sweep.ratios.tolist(),
        "ratioTexts": [f"{ratio:.6g}" for ratio in sweep.ratios.tolist()],
        "places": draw.values(along_slider(sweep.ratios).clip(0, 1)),
        "position": decision.position,
        "second": _second_handle(decision, scale),
        "scale": scale.name,
        "slots": slots | (alerts.band_slots(sweep) if sweep.alerts else {}),
        "bars": alerts.bars(sweep) if sweep.alerts else {},
        "icons": {key: _icons(counts) for key, counts in marked.items()},
        "curves": [_curve(sweep, plan, avoided) for avoided in (False, True)],
        "trade": _trade_off(found, sweep, plan, scale),
        "parts": _parts(decision, found, source, scale, slots),
    }
