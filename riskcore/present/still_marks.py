"""Plotly's traces, guides and annotations, drawn on matplotlib's axes.

A log axis is drawn as a linear axis of logarithms, which is also how Plotly states its range.
"""

import html
import re
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from riskcore.core.estimate import Array
from riskcore.present import lettering
from riskcore.present.figure import GREY, Trace

if TYPE_CHECKING:
    from matplotlib.artist import Artist
    from matplotlib.axes import Axes

Spec = dict[str, Any]
INK = "#1b2430"
PLOTLY_FONT_SIZE = 12
FAR_BELOW = -99  # stands for the logarithm of 0
DASHES = {
    "dot": (1, 1.6), "dash": (3.5, 2), "longdash": (6, 2.5), "dashdot": (3.5, 1.5, 1, 1.5),
    "longdashdot": (6, 2, 1, 2),
}  # fmt: skip
SYMBOLS = {
    "circle": "o", "square": "s", "diamond": "D", "x": "X", "cross": "P", "star": "*", "triangle-up": "^",
    "triangle-down": "v", "triangle-left": "<", "triangle-right": ">",
}  # fmt: skip
OPPOSITE = {"top": "bottom", "bottom": "top", "left": "right", "right": "left"}


def plain(label: object) -> str:
    """A Plotly label as plain text. Users' own angle brackets arrive escaped, so every tag is ours."""
    untagged = re.sub(r"<[^>]*>", "", re.sub(r"<br ?/?>", "\n", str(label)))
    return lettering.drawable(html.unescape(untagged))


def font(size: float, colour: str = INK) -> Spec:
    """The properties of every text. A dollar sign is not the start of a formula."""
    families = list(lettering.installed_fonts())
    return {"family": families, "size": size, "color": colour, "parse_math": False, "usetex": False}


def placed(values: Any, axis: Spec) -> Array:
    """Where values lie along an axis, with NaN for a gap."""
    numbers = np.array(values, float)
    if axis.get("type") != "log":
        return numbers
    return np.log10(np.where(numbers > 0, numbers, np.nan))


@dataclass(frozen=True)
class Panel:
    """A pair of axes, with Plotly's description of each."""

    axes: "Axes"
    x: Spec
    y: Spec
    font_size: float

    def points(self, pixels: float) -> float:
        """Lines and markers grow with the font."""
        return pixels * self.font_size / PLOTLY_FONT_SIZE

    def draw(self, trace: Trace) -> "Artist":
        """Returns what stands for the trace in a legend."""
        x, y = placed(trace.get("x", []), self.x), placed(trace.get("y", []), self.y)
        if trace.get("type") == "bar":
            return self._bars(trace, x, y)
        mode, line, marker = trace.get("mode", "lines"), trace.get("line", {}), trace.get("marker", {})
        style = self._stroke(line) if "lines" in mode else {"linestyle": "none"}
        if "markers" in mode:
            style |= self._marker(marker)
        (drawn,) = self.axes.plot(x, y, alpha=trace.get("opacity"), **style)
        for direction in ("x", "y"):
            if f"error_{direction}" in trace:
                self._intervals(trace, direction)
        if "text" in mode:
            self._texts(trace, x, y)
        if trace.get("fill") == "tozeroy":
            self.axes.fill_between(x, y, color=line.get("color", GREY), alpha=0.3, linewidth=0)
        elif trace.get("fill") == "toself" and len(x):
            colour, opacity = trace.get("fillcolor", GREY), trace.get("opacity")
            return self.axes.fill(x, y, color=colour, alpha=opacity, linewidth=0)[0]
        return drawn

    def _stroke(self, line: Spec) -> Spec:
        dashes = DASHES.get(line.get("dash", "solid"))
        return {
            "color": line.get("color", GREY),
            "linewidth": self.points(line.get("width", 2)),
            "linestyle": (0, dashes) if dashes else "solid",
            "drawstyle": {"hv": "steps-post", "vh": "steps-pre"}.get(line.get("shape", ""), "default"),
        }

    def _marker(self, marker: Spec) -> Spec:
        symbol, colour = marker.get("symbol", "circle"), marker.get("color", GREY)
        is_open = symbol.endswith("-open")
        return {
            "marker": SYMBOLS.get(symbol.removesuffix("-open"), "o"),
            "markersize": self.points(marker.get("size", 6)) * (0.85 if is_open else 1),
            "markeredgecolor": colour,
            "markeredgewidth": self.points(1.2) if is_open else 0,
            "markerfacecolor": "white" if is_open else colour,
            "zorder": 3,
        }

    def _bars(self, trace: Trace, x: Array, y: Array) -> "Artist":
        from matplotlib.collections import PolyCollection
        from matplotlib.patches import Patch

        known, colour = np.isfinite(x + y), trace.get("marker", {}).get("color", GREY)
        gaps = np.diff(np.unique(x[np.isfinite(x)]))
        half = 0.4 * gaps.min() if len(gaps) else 0.01 * np.ptp(self.x.get("range", [0, 40]))
        half = trace["width"] / 2 if "width" in trace else half
        corners = [
            [(middle - half, 0), (middle - half, top), (middle + half, top), (middle + half, 0)]
            for middle, top in zip(x[known], y[known], strict=True)
        ]
        # One collection is many times quicker to draw than a patch for each bar.
        self.axes.add_collection(PolyCollection(corners, facecolors=colour, linewidths=0))
        return Patch(color=colour)

    def _intervals(self, trace: Trace, direction: str) -> None:
        from matplotlib.collections import LineCollection

        error, axis = trace[f"error_{direction}"], self.x if direction == "x" else self.y
        starts = np.column_stack([placed(trace["x"], self.x), placed(trace["y"], self.y)])
        above, below = error.get("array", []), error.get("arrayminus", error.get("array", []))
        for reach in (np.array(above, float), -np.array(below, float)):
            bounds, ends = np.array(trace[direction], float) + reach, starts.copy()
            along = ends[:, "xy".index(direction)]
            along[:] = placed(bounds, axis)
            self.axes.update_datalim(ends)
            along[np.isnan(along) & (bounds <= 0)] = FAR_BELOW
            arms = [arm for arm in np.stack([starts, ends], axis=1) if np.isfinite(arm).all()]
            colour, thickness = error.get("color", GREY), self.points(error.get("thickness", 1.5))
            self.axes.add_collection(LineCollection(arms, colors=colour, linewidths=thickness), autolim=False)

    def _texts(self, trace: Trace, x: Array, y: Array) -> None:
        labels = trace.get("text", "")
        vertical, horizontal = trace.get("textposition", "middle center").split()
        gap = self.points(trace.get("marker", {}).get("size", 0)) / 2 + 1
        steps = {"left": -gap, "right": gap, "bottom": -gap, "top": gap}
        for label, *point in zip(
            [labels] * len(x) if isinstance(labels, str) else labels, x, y, strict=False
        ):
            if np.isfinite(point).all():
                self.axes.annotate(
                    plain(label),
                    (point[0], point[1]),
                    (steps.get(horizontal, 0), steps.get(vertical, 0)),
                    textcoords="offset points",
                    horizontalalignment=OPPOSITE.get(horizontal, "center"),
                    verticalalignment=OPPOSITE.get(vertical, "center"),
                    **font(self.font_size, trace.get("textfont", {}).get("color", INK)),
                )

    def guide(self, shape: Spec) -> None:
        """A line across the whole panel, upright or level."""
        stroke = self._stroke(shape.get("line", {}))
        if shape.get("yref") == "paper":
            self.axes.axvline(float(placed(shape["x0"], self.x)), **stroke)
        else:
            self.axes.axhline(float(placed(shape["y0"], self.y)), **stroke)

    def name_guide(self, shape: Spec) -> None:
        """At the guide's top or right end, on the side that has room. The ranges must be set first."""
        is_upright = shape.get("yref") == "paper"
        at = placed(shape["x0"], self.x) if is_upright else placed(shape["y0"], self.y)
        low, high = self.axes.get_xlim() if is_upright else self.axes.get_ylim()
        share = float((at - low) / (high - low))
        if not 0 <= share <= 1:
            return
        x, y = (share, 1.0) if is_upright else (1.0, share)
        self.axes.annotate(
            plain(shape.get("label", {}).get("text", "")),
            (x, y),
            (-3 if x > 0.8 else 3, -3),
            xycoords="axes fraction",
            textcoords="offset points",
            horizontalalignment="right" if x > 0.8 else "left",
            verticalalignment="top",
            **font(self.font_size),
        )

    def annotate(self, note: Spec) -> None:
        on_paper = [note.get(f"{direction}ref") == "paper" for direction in "xy"]
        # Beyond the panel's top or bottom a note stands in line with the ticks' labels.
        lift = {(1, "bottom"): 0.4, (0, "top"): -0.4}.get((note["y"], note.get("yanchor", "")), 0)
        across, up = ("axes fraction" if paper else "data" for paper in on_paper)
        self.axes.annotate(
            plain(note.get("text", "")),
            (note["x"], note["y"]),
            (
                self.points(note.get("xshift", 0)),
                self.points(note.get("yshift", 0)) + (lift * self.font_size if on_paper[1] else 0),
            ),
            xycoords=(across, up),
            textcoords="offset points",
            horizontalalignment=note["xanchor"] if note.get("xanchor") in OPPOSITE else "center",
            verticalalignment=note["yanchor"] if note.get("yanchor") in OPPOSITE else "center",
            **font(self.font_size, note.get("font", {}).get("color", INK)),
        )
