"""The decision curve, with a ratio axis below and a threshold axis above."""

from typing import Any

import numpy as np

from riskcore.analysis import Analysis
from riskcore.decision.tally import ADMITTED, ALL, OTHER, Tally, threshold_at
from riskcore.estimate import Array, Estimate
from riskcore.present import figure as draw
from riskcore.present import formats as f
from riskcore.present.sweep import Sweep

TICKS = np.array([1, 2, 5, 10, 20, 40, 100, 200, 500])
MARGIN = {"l": 58, "r": 136, "t": 24, "b": 26}


def along_slider(ratios: Any) -> Array:
    """From 0 at a ratio of 1, to 1 at 500."""
    return np.log(ratios) / np.log(TICKS[-1])


def per_thousand(tally: Tally, avoided: bool, admitted: Array = ADMITTED) -> Estimate:
    return (tally.avoided(admitted) if avoided else tally.net_benefit(admitted)).times(1000)


def _axis_name(name: str, height: int, anchor: str) -> dict[str, Any]:
    """Beside the ticks, where it takes no height from the curve."""
    place = {"xref": "paper", "yref": "paper", "x": 1, "y": height, "xanchor": "left", "yanchor": anchor}
    return {**place, "text": f"<b>{name}</b>", "xshift": 24, "showarrow": False}


def curve_chart(analysis: Analysis, swept: Sweep, avoided: bool = False) -> draw.Chart:
    words, x = analysis.plan.wording, along_slider(swept.ratios)
    own, act = per_thousand(swept.a, avoided), f.capital(words.act)
    traces = [
        draw.band(x, own, draw.A),
        draw.line(x, own.estimate, draw.A.named("A" if swept.b or len(analysis.models) > 1 else "Score"), 3),
    ]
    series = [(draw.B.named("B"), swept.b, ADMITTED)] if swept.b else []
    for at, (name, model) in enumerate((n, m) for n, m in analysis.models.items() if n != analysis.plan.lead):
        look = draw.Look(
            analysis.plan.label(name)[:14], draw.OTHERS[at % 4], ["longdash", "longdashdot"][at % 2]
        )
        series.append((look, Tally(analysis.sample_of(model), swept.ratios), ADMITTED))
    if swept.practice:
        series.append((draw.Look("Today", draw.PRACTICE, "dashdot"), swept.practice, OTHER))
    series += [
        (draw.Look(f"{act} all", draw.GREY), swept.a, ALL),
        (draw.GUIDE.named(f"{act} none"), swept.a, ~ALL),
    ]
    traces += [draw.line(x, per_thousand(t, avoided, cells).estimate, look, 2) for look, t, cells in series]

    top = 1090.0 if avoided else max(float(np.nan_to_num(own.upper).max()), 1.0)
    fixed = {"range": [0, 1], "automargin": False, "positions": along_slider(TICKS)}
    below = draw.named_axis([str(tick) for tick in TICKS], **fixed)
    above = draw.named_axis(
        [f"{100 * t:.2g}%" for t in threshold_at(TICKS)],
        overlaying="x",
        side="top",
        **fixed,
    )
    measure = f"Net {words.actions} avoided" if avoided else "Net benefit"
    figure = draw.figure(
        [*traces, {"x": [0], "y": [None], "xaxis": "x2", "showlegend": False}],
        below,
        draw.axis(
            "Per 1,000" if avoided else "Net events per 1,000", range=[-0.12 * top, top], automargin=False
        ),
        300,
        xaxis2=above | {"showgrid": False},
        margin=MARGIN | {"autoexpand": False},
        legend={"x": 1.01, "y": 0.5, "traceorder": "normal"},
        annotations=[_axis_name("Risk threshold", 1, "bottom"), _axis_name("Cost ratio", 0, "top")],
        hovermode=False,
    )
    return draw.Chart(
        measure, f"{measure} per 1,000 at cost ratios from 1 to 500, for each strategy.", figure
    )
