"""The parts of a Plotly figure. The colours hold on light and on dark."""

import html
import json
import math
import textwrap
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
import plotly.graph_objects as go

from riskcore.core.estimate import Estimate
from riskcore.spec.plan import Column
from riskcore.study.roles import Label, Role

Trace = dict[str, Any]
GREY, GRID, ALERT, PRACTICE = "#7d8590", "rgba(125,133,144,0.18)", "#e0384b", "#12957f"
LABEL_WIDTH = 36  # characters; longer names would leave a forest no room
OTHERS = ["#4a9c2d", "#9a63d8", "#b08a00", "#d6569b"]


class Look(NamedTuple):
    """How one series is drawn. Its dash and symbol tell it apart without its colour."""

    name: str
    colour: str
    dash: str = "solid"
    symbol: str = "circle"

    def named(self, name: str) -> "Look":
        return self._replace(name=name)


A = Look("", "#2b7bd9")
B = Look("", "#d9690f", "dash", "diamond")
GUIDE = Look("", GREY, "dot", "square-open")
EVENTS = Look("", ALERT, "solid", "x")


def look_of(label: Label) -> Look:
    """A strategy's one colour, dash and symbol."""
    if label.role is Role.RIVAL:
        at = label.number % len(OTHERS)
        dash, symbol = ["longdash", "longdashdot"][at % 2], ["square", "triangle-up"][at % 2]
        return Look(label.title, OTHERS[at], dash, symbol)
    today, admit_all = Look("", PRACTICE, "dashdot", "star"), Look("", GREY)
    looks = {Role.A: A, Role.B: B, Role.TODAY: today, Role.ADMIT_ALL: admit_all, Role.ADMIT_NONE: GUIDE}
    return looks[label.role].named(label.title)


class Chart(NamedTuple):
    title: str
    alt: str
    figure: dict[str, Any]


def text(label: str) -> str:
    """Plotly reads tags in its labels."""
    return html.escape(label, quote=False).replace("\n", "<br>")


def wrapped(label: str, width: int, most_lines: int | None = None) -> str:
    return textwrap.fill(label, width, max_lines=most_lines, placeholder="…")


def values(array: Any) -> list[Any]:
    return [
        float(f"{x:.5g}") if math.isfinite(x) else None
        for x in np.atleast_1d(np.asarray(array, float)).tolist()
    ]


def _trace(x: Any, y: Any, look: Look, **rest: Any) -> Trace:
    named = {"name": text(look.name), "showlegend": bool(look.name)}
    return {"type": "scatter", "x": values(x), "y": values(y), **named, **rest}


def line(x: Any, y: Any, look: Look, width: float = 2.5, **rest: Any) -> Trace:
    return _trace(
        x, y, look, mode="lines", line={"color": look.colour, "dash": look.dash, "width": width}, **rest
    )


def band(x: Any, value: Estimate, look: Look) -> Trace:
    known = np.isfinite(np.asarray(value.lower, float) + np.asarray(value.upper, float))
    x, low, high = (np.asarray(part)[known] for part in (x, value.lower, value.upper))
    style = {"fill": "toself", "fillcolor": look.colour, "opacity": 0.17, "mode": "none", "hoverinfo": "skip"}
    return _trace(np.r_[x, x[::-1]], np.r_[low, high[::-1]], look.named(""), **style)


def dots(x: Any, y: Any, look: Look, size: int = 9, **rest: Any) -> Trace:
    """Either coordinate may be an Estimate, which gets its interval."""
    for axis, value in (("error_x", x), ("error_y", y)):
        if isinstance(value, Estimate):
            reach = {
                "array": values(value.upper - value.estimate),
                "arrayminus": values(value.estimate - value.lower),
            }
            rest[axis] = {**reach, "color": look.colour, "thickness": 1.5, "width": 0}
    x, y = (value.estimate if isinstance(value, Estimate) else value for value in (x, y))
    marker = {"color": look.colour, "symbol": look.symbol, "size": size}
    outline = {"line": {"width": size / 6}} if look.symbol.endswith("-open") else {}
    return _trace(x, y, look, mode="markers", marker=marker | outline, **rest)


def bars(x: Any, y: Any, look: Look, **rest: Any) -> Trace:
    return _trace(x, y, look, type="bar", marker={"color": look.colour}, **rest)


def axis(title: str = "", **rest: Any) -> dict[str, Any]:
    plain = {"gridcolor": GRID, "zerolinecolor": GRID, "fixedrange": True, "automargin": True}
    return {**plain, "title": {"text": text(title), "standoff": 8}, **rest}


def share_axis(title: str, **rest: Any) -> dict[str, Any]:
    return axis(title, tickformat=".3~%", **rest)


def named_axis(labels: list[str], positions: Any = None, **rest: Any) -> dict[str, Any]:
    positions = list(range(len(labels))) if positions is None else values(positions)
    return axis(tickvals=positions, ticktext=[text(label) for label in labels], zeroline=False, **rest)


def log_axis(title: str, **rest: Any) -> dict[str, Any]:
    ticks = [0.01, 0.1, 0.25, 0.5, 1, 2, 4, 10, 30, 100, 300, 1000, 10_000]
    return axis(title, type="log", tickvals=ticks, ticktext=[f"{tick:g}" for tick in ticks], **rest)


def column_axis(label: str, spec: Column) -> dict[str, Any]:
    """For a measurement, in its unit and on the scale that the model uses."""
    return (log_axis if spec.transform == "log" else axis)(f"{label} {spec.unit and f'({spec.unit})'}")


def upright(x: float, label: str = "") -> dict[str, Any]:
    """A vertical guide."""
    shape = {"type": "line", "x0": x, "x1": x, "yref": "paper", "y0": 0, "y1": 1}
    caption = {
        "text": text(label),
        "textposition": "end",
        "textangle": 0,
        "xanchor": "left",
        "yanchor": "top",
    }
    return {**shape, "line": {"color": GREY, "width": 1.5, "dash": "dash"}, "label": caption}


def _outline(part: Any, name: str = "") -> Any:
    """Without its numbers and its words, so that all figures of one kind have the same."""
    if isinstance(part, dict):
        return {key: _outline(each, key) for key, each in part.items()}
    if isinstance(part, list | tuple):
        return [_outline(each) for each in part] if part and isinstance(part[0], dict) else None
    return None if isinstance(part, float) or name in ("name", "text") else part


@lru_cache(maxsize=256)
def _validate(outline: str) -> None:
    """Once for each kind of figure, because it takes longer than all else on a page."""
    go.Figure(json.loads(outline))


def figure(
    traces: list[Trace], x: dict[str, Any], y: dict[str, Any], height: int = 400, **layout: Any
) -> dict[str, Any]:
    """A figure that Plotly has validated, as the JSON that its script draws."""
    clear = "rgba(0,0,0,0)"
    base = {
        "template": {},
        "height": height,
        "margin": {"l": 10, "r": 18, "t": 8, "b": 10},
        "paper_bgcolor": clear,
        "plot_bgcolor": clear,
        "legend": {"orientation": "h", "x": 0, "y": 1.0, "yanchor": "bottom", "traceorder": "normal"},
        "hovermode": "closest",
    }
    made: dict[str, Any] = {"data": traces, "layout": {**base, "xaxis": x, "yaxis": y, **layout}}
    # A line hidden by a stray click would make the next one look best.
    made["layout"]["legend"] = made["layout"]["legend"] | {"itemclick": False, "itemdoubleclick": False}
    _validate(json.dumps(_outline(made)))
    return made


def forest(
    labels: list[str],
    series: list[tuple[Look, Estimate]],
    x: dict[str, Any],
    guide: float,
) -> dict[str, Any]:
    rows = np.arange(len(labels))
    gaps = (np.arange(len(series)) - (len(series) - 1) / 2) * 0.3
    traces = [
        dots(value, rows + gap, look if len(series) > 1 else look.named(""), hoverinfo="x")
        for gap, (look, value) in zip(gaps, series, strict=True)
    ]
    if "range" in x:  # what lies off the scale gets an arrow at the edge
        for gap, (look, value) in zip(gaps, series, strict=True):
            beyond, arrow = (
                rows[value.estimate > x["range"][1]],
                Look("", look.colour, symbol="triangle-right"),
            )
            traces.append(dots(np.full(len(beyond), 0.99 * x["range"][1]), beyond + gap, arrow))
    labels = [wrapped(label, LABEL_WIDTH) for label in labels]
    row_height = max(22 if len(labels) > 12 else 34, *(17 * (label.count("\n") + 1) + 3 for label in labels))
    y = named_axis(labels, range=[len(labels) - 0.4, -0.6], showgrid=True)
    shapes = [upright(float(guide))] if np.isfinite(guide) else []
    return figure(traces, x, y, max(220, 70 + row_height * len(labels)), shapes=shapes)
