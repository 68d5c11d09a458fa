"""A Chart as a still picture: the description that Plotly draws on screen, drawn by matplotlib.

Sizes are in points. matplotlib is imported at the first picture, so that start-up does not pay for it.
"""

import io
import re
import threading
from typing import TYPE_CHECKING

import numpy as np

from riskcore.present import lettering
from riskcore.present.figure import Chart
from riskcore.present.still_marks import Panel, Spec, font, placed, plain

if TYPE_CHECKING:
    from matplotlib.artist import Artist
    from matplotlib.axes import Axes
    from matplotlib.axis import Axis
    from matplotlib.figure import Figure

GRID = "#e4e7eb"
PIXELS_TO_THE_EM = 26  # sharp in print at 9 pt, and on a projector at 16
POINTS_PER_PIXEL = 0.75
TALLEST_ON_PAPER = 640
_DRAWING = threading.Lock()  # matplotlib shares its caches of fonts and text between threads

Ticks = list[tuple[float, str]]


def height_on_paper(chart: Chart) -> float:
    """The chart's height on screen, as far as an A4 page allows."""
    return min(chart.figure["layout"].get("height", 400) * POINTS_PER_PIXEL, TALLEST_ON_PAPER)


def as_png(chart: Chart, width: float, height: float, font_size: float = 9) -> bytes:
    file = io.BytesIO()
    with _DRAWING:
        picture = drawing(chart, width, height, font_size)
        dpi = 72 * PIXELS_TO_THE_EM / font_size
        picture.savefig(file, format="png", dpi=dpi, metadata={"Software": None})
    return file.getvalue()


def as_svg(chart: Chart, width: float, height: float, font_size: float = 9) -> bytes:
    """Letters are outlines, so the picture needs no font."""
    file, unsaid = io.StringIO(), dict.fromkeys(["Creator", "Date", "Format", "Type"])
    with _DRAWING:
        drawing(chart, width, height, font_size).savefig(file, format="svg", metadata=unsaid)
    svg = re.sub(r"<!--.*?-->", "", file.getvalue()[file.getvalue().index("<svg") :], flags=re.DOTALL)
    # matplotlib's ids are random, unless a setting of the whole process says otherwise.
    numbers: dict[str, int] = {}
    svg = re.sub(
        r'(?:(?<=id=")|(?<=#))(?:[hmp]|C\w+_\w+_)[0-9a-f]{10}\b',
        lambda found: f"id{numbers.setdefault(found[0], len(numbers))}",
        svg,
    )
    return re.sub(r"\s+", " ", svg).encode()


def drawing(chart: Chart, width: float, height: float, font_size: float) -> "Figure":
    """The chart as a matplotlib figure, with all its labels inside the given size."""
    from matplotlib.backends.backend_agg import FigureCanvasAgg
    from matplotlib.figure import Figure

    picture, layout = Figure((width / 72, height / 72), dpi=72, facecolor="white"), chart.figure["layout"]
    FigureCanvasAgg(picture)
    panels = {
        name.replace("axis", ""): Panel(picture.add_axes((0, 0, 1, 1)), layout["xaxis"], axis, font_size)
        for name, axis in sorted(layout.items())
        if name.startswith("yaxis")
    }
    main, entries = panels["y"], []
    for trace in chart.figure["data"]:
        if trace.get("xaxis", "x") != "x":  # there only to make Plotly show the top axis
            continue
        drawn = panels[trace.get("yaxis", "y")].draw(trace)
        if trace.get("showlegend", True) and trace.get("name") and trace.get("x"):
            entries.append((drawn, plain(trace["name"])))
    for shape in layout.get("shapes", []):
        main.guide(shape)
    for note in layout.get("annotations", []):
        main.annotate(note)
    _set_ranges(list(panels.values()))
    for shape in layout.get("shapes", []):
        main.name_guide(shape)
    has_legend = entries and layout.get("showlegend", True)
    _frame(picture, list(panels.values()), layout, entries if has_legend else [])
    return picture


def _set_ranges(panels: list[Panel]) -> None:
    """Every panel has the first one's x axis."""
    for panel in panels:
        axes = panel.axes
        axes.autoscale_view()
        for axis, (low, high), set_limits in (
            (panel.x, panels[0].axes.get_xlim(), axes.set_xlim),
            (panel.y, axes.get_ylim(), axes.set_ylim),
        ):
            if axis.get("rangemode") == "tozero":
                low = 0
            stated = np.array(axis.get("range", [np.nan, np.nan]), float)
            if np.isfinite(stated).all() and stated[0] != stated[1]:
                low, high = stated
            elif axis.get("autorange") == "reversed":
                low, high = high, low
            set_limits(low, high)
        axes.set_axisbelow(True)
        axes.patch.set_visible(False)
        axes.spines[:].set_visible(False)


def _ticks(axis: Spec, limits: tuple[float, float], most: int) -> Ticks:
    """The place and label of each tick in view: the axis's own, or about `most` round numbers."""
    from matplotlib.ticker import LogLocator, MaxNLocator

    low, high = sorted(limits)
    if "tickvals" in axis:
        values = axis["tickvals"]
    elif axis.get("type") == "log":
        values = LogLocator(subs=(1, 2, 5), numticks=99).tick_values(10**low, 10**high)
    else:
        steps = MaxNLocator(max(most, 2), steps=[1, 2, 5, 10]).tick_values(low, high)
        values = np.round(steps, 12) + 0.0  # never a negative zero
    factor, sign = (100, "%") if axis.get("tickformat", "").endswith("%") else (1, "")
    labels = axis.get("ticktext") or [f"{factor * value:,.8g}{sign}".replace("-", "−") for value in values]
    slack = 1e-4 * (high - low)
    return [
        (float(np.clip(place, low, high)), plain(label))
        for place, label in zip(placed(values, axis), labels, strict=False)
        if low - slack <= place <= high + slack
    ]


def _folded(text: str, room: float, size: float, most_lines: int) -> str:
    """The text's own line breaks are kept if there is room for them."""
    if len(lettering.wrap(text, room, size)) > most_lines:
        text = text.replace("\n", " ")
    return "\n".join(line.rstrip() for line in lettering.shorten(text, room, size, most_lines))


def _gap(ticks: Ticks, limits: tuple[float, float], length: float) -> float:
    """The distance between the closest ticks."""
    gaps = np.diff(np.unique([place for place, _ in ticks]))
    return float(gaps.min() / np.ptp(limits) * length) if len(gaps) else length


def _label(side: "Axis", axis: Spec, ticks: Ticks, size: float, font_size: float) -> None:
    side.set_tick_params(length=0, pad=0.4 * font_size)
    side.set_ticks([place for place, _ in ticks], [label for _, label in ticks], **font(size))
    if axis.get("showgrid", True):
        side.grid(True, color=GRID, linewidth=font_size / 12)


def _title(axis: Spec, length: float, size: float) -> str:
    return _folded(plain(axis.get("title", {}).get("text", "")).strip(), length, size, 2)


def _line_count(text: str) -> int:
    return len(text.splitlines())


def _label_y(panel: Panel, length: float, widest: float) -> float:
    """Returns the width taken. No row loses its label: crowded ones are set smaller."""
    limits, em = panel.axes.get_ylim(), panel.font_size
    ticks = _ticks(panel.y, limits, int(length / (2.2 * em)))
    gap = _gap(ticks, limits, length)
    size = max(min(em, gap / 1.05), 1)
    if any(lettering.width(label.replace("\n", " "), size) > widest for _, label in ticks):
        size = min(size, max(gap / 2.3, 0.8 * em))
    ticks = [
        (place, _folded(label, widest, size, max(int(gap / (1.14 * size)), 1))) for place, label in ticks
    ]
    _label(panel.axes.yaxis, panel.y, ticks, size, em)
    title = _title(panel.y, length + 2 * em, em)
    panel.axes.set_ylabel(title, labelpad=0.5 * em, **font(em))
    labels = max((lettering.width(label, size) for _, label in ticks), default=0)
    return labels + em * (1.5 * _line_count(title) + 0.8)


def _ticks_across(axis: Spec, limits: tuple[float, float], length: float, size: float) -> Ticks:
    """Names are folded to fit side by side. A number or date that would touch its neighbour is left out."""
    ticks = _ticks(axis, limits, int(length / (4 * size)))
    if any(character.isalpha() for _, label in ticks for character in label):
        room = max(_gap(ticks, limits, length) - 0.5 * size, 2 * size)
        ticks = [(place, _folded(label, room, size, 3)) for place, label in ticks]
    kept, taken_to = [], -np.inf
    for place, label in sorted(ticks):
        middle, half = place / np.ptp(limits) * length, lettering.width(label, size) / 2
        fits = middle - half >= taken_to + 0.3 * size
        kept.append((place, label if fits else ""))
        taken_to = middle + half if fits else taken_to
    return kept


def _label_x(axes: "Axes", axis: Spec, limits: tuple[float, float], length: float, em: float) -> float:
    """Returns the height taken."""
    ticks, title = _ticks_across(axis, limits, length, em), _title(axis, length, em)
    _label(axes.xaxis, axis, ticks, em, em)
    axes.set_xlabel(title, labelpad=0.4 * em, **font(em))
    lines = max((_line_count(label) for _, label in ticks), default=0)
    return em * (1.2 * lines + 1.5 * _line_count(title) + 0.6)


def _legend(
    picture: "Figure", entries: list[tuple["Artist", str]], is_above: bool, em: float
) -> tuple[float, float]:
    """Draws it above the panels or to their right. Returns its width and height."""
    width = picture.bbox.width
    names = [_folded(name, width * (0.7 if is_above else 0.25), em, 2) for _, name in entries]
    widths = [lettering.width(name, em) + 3.8 * em for name in names]
    columns = 1
    if is_above:
        columns = len(names) if sum(widths) < width else max(int(width / max(widths)), 1)
    legend = picture.legend(
        [drawn for drawn, _ in entries],
        ["name"] * len(names),  # set below, where they can be marked as plain text
        loc="upper center" if is_above else "center right",
        ncols=columns,
        fontsize=em,
        frameon=False,
        borderpad=0.1,
        borderaxespad=0.1,
        columnspacing=1.2,
        handletextpad=0.5,
        labelspacing=0.35,
    )
    for text, name in zip(legend.get_texts(), names, strict=True):
        text.set(text=name, **font(em))
    box = legend.get_window_extent()
    return box.width, box.height


def _frame(picture: "Figure", panels: list[Panel], layout: Spec, entries: list[tuple["Artist", str]]) -> None:
    """Labels the axes, and leaves the panels what room remains."""
    (width, height), main = picture.bbox.size, panels[0]
    em, limits, upper = main.font_size, main.axes.get_xlim(), layout.get("xaxis2")
    top, right = 0.7 * em, 1.6 * em
    if entries:
        is_above = layout.get("legend", {}).get("orientation") == "h"
        across, down = _legend(picture, entries, is_above, em)
        top, right = (top + down, right) if is_above else (top, across + em)
    for note in main.axes.texts:  # what hangs over the right edge, as the name of an axis may
        if getattr(note, "xycoords", None) == ("axes fraction", "axes fraction"):
            right = max(right, note.get_window_extent().x1 - width + 0.3 * em)
    domains = [panel.y.get("domain", [0, 1]) for panel in panels]
    likely_height = height - top - em * (1.8 + 1.5 * bool(_title(main.x, width, em)) + 1.8 * bool(upper))
    left = max(
        _label_y(panel, likely_height * (end - start), 0.5 * width)
        for panel, (start, end) in zip(panels, domains, strict=True)
    )
    length, lowest = max(width - left - right, 1), min(domains)
    for panel, domain in zip(panels, domains, strict=True):
        if domain is lowest:
            bottom = _label_x(panel.axes, panel.x, limits, length, em)
        else:
            unlabelled = [(place, "") for place, _ in _ticks_across(panel.x, limits, length, em)]
            _label(panel.axes.xaxis, panel.x, unlabelled, em, em)
    if upper:
        twin, upper_limits = main.axes.twiny(), upper.get("range", limits)
        twin.set_xlim(*upper_limits)
        twin.spines[:].set_visible(False)
        top += _label_x(twin, upper, upper_limits, length, em) - 0.5 * em
    tall = max(height - top - bottom, 1)
    for panel, (start, end) in zip(panels, domains, strict=True):
        box = (left / width, (bottom + start * tall) / height, length / width, (end - start) * tall / height)
        panel.axes.set_position(box)
