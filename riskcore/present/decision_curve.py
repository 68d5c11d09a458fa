"""The decision curve, with a ratio axis below and a threshold axis above."""

from typing import Any

import numpy as np

from riskcore.core.counts import Counts, threshold_at
from riskcore.core.estimate import Array, Estimate
from riskcore.present import figure as draw
from riskcore.spec.plan import Plan
from riskcore.study.roles import Label, Role
from riskcore.study.sweep import TICKS, Sweep

MARGIN = {"l": 58, "r": 160, "t": 24, "b": 26}


def along_slider(ratios: Any) -> Array:
    """From 0 at a ratio of 1, to 1 at 500."""
    return np.log(ratios) / np.log(TICKS[-1])


def per_thousand(counts: Counts, avoided: bool) -> Estimate:
    return (counts.admissions_avoided() if avoided else counts.net_benefit()).times(1000)


def _axis_name(name: str, height: int, anchor: str) -> dict[str, Any]:
    """Beside the ticks, where it takes no height from the curve."""
    place = {"xref": "paper", "yref": "paper", "x": 1, "y": height, "xanchor": "left", "yanchor": anchor}
    return {**place, "text": f"<b>{name}</b>", "xshift": 24, "showarrow": False}


def on_which_rows(sweep: Sweep) -> str:
    return ", on the rows known to all" if sweep.has_gaps else ""


def short_look(label: Label) -> draw.Look:
    """With a name that fits beside a chart."""
    return draw.look_of(label).named(draw.wrapped(label.title, 16, 2))


def _lines(sweep: Sweep, x: Array, avoided: bool) -> list[draw.Trace]:
    return [
        draw.line(
            x, per_thousand(counts, avoided).estimate, short_look(label), 3.5 if label.role is Role.A else 2
        )
        for label, counts in sweep.drawn.items()
    ]


def by_threshold_chart(sweep: Sweep, chosen: float) -> draw.Chart:
    """As journals draw it: net benefit against a plain axis of thresholds."""
    x, own = threshold_at(sweep.ratios), per_thousand(next(iter(sweep.drawn.values())), False)
    top, widest = (
        max(float(np.nan_to_num(own.upper).max()), 1.0),
        min(max(4 * threshold_at(chosen), 0.2), x.max()),
    )
    figure = draw.figure(
        [draw.band(x, own, draw.A), *_lines(sweep, x, False)],
        draw.share_axis("Threshold probability", range=[0, float(widest)]),
        draw.axis("Net benefit per 1,000", range=[-0.12 * top, top]),
        340,
        shapes=[draw.upright(threshold_at(chosen), "Chosen")],
    )
    return draw.Chart(
        f"Decision curve{on_which_rows(sweep)}", "Net benefit by threshold, for each strategy.", figure
    )


def curve_chart(
    sweep: Sweep, plan: Plan, *, avoided: bool = False, chosen: float | None = None
) -> draw.Chart:
    """Net benefit, or net admissions `avoided`. On paper, the `chosen` ratio is marked."""
    x, own = along_slider(sweep.ratios), per_thousand(next(iter(sweep.drawn.values())), avoided)
    lines = _lines(sweep, x, avoided)
    top = 1090.0 if avoided else max(float(np.nan_to_num(own.upper).max()), 1.0)
    fixed = {"range": [0, 1], "automargin": False, "tickangle": 0, "positions": along_slider(TICKS)}
    thresholds = [f"{round(100 * threshold, 1):.2g}%" for threshold in threshold_at(TICKS)]
    measure = f"Net {plan.wording.actions} avoided" if avoided else "Net benefit"
    figure = draw.figure(
        [draw.band(x, own, draw.A), *lines, {"x": [0], "y": [None], "xaxis": "x2", "showlegend": False}],
        draw.named_axis([str(tick) for tick in TICKS], **fixed),
        draw.axis(
            "Per 1,000" if avoided else "Net events per 1,000", range=[-0.12 * top, top], automargin=False
        ),
        300 if chosen is None else 240,
        xaxis2=draw.named_axis(
            thresholds, overlaying="x", side="top", showgrid=False, tickfont={"size": 12}, **fixed
        ),
        margin=MARGIN | {"autoexpand": False},
        legend={"x": 1.01, "y": 0.5, "maxheight": 400, "traceorder": "normal"},
        annotations=[_axis_name("Risk threshold", 1, "bottom"), _axis_name("Cost ratio", 0, "top")],
        shapes=[] if chosen is None else [draw.upright(float(along_slider(chosen)), "Chosen")],
        hovermode=False,
    )
    return draw.Chart(
        measure + on_which_rows(sweep),
        f"{measure} per 1,000 at cost ratios from 1 to 500, for each strategy.",
        figure,
    )
