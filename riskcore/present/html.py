"""The one place where HTML is made. Every value is escaped."""

import base64
from functools import cache
from pathlib import Path
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from riskcore.present import formats, lettering, still
from riskcore.present.document import Document
from riskcore.present.figure import Chart

TEXT_WIDTH = 510  # in points: A4 less its margins

TEMPLATES = Environment(
    loader=PackageLoader("riskcore.present"),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    auto_reload=False,
)
TEMPLATES.filters["capital"] = formats.capital
TEMPLATES.filters["kind"] = lambda value: type(value).__name__


@cache
def asset(name: str) -> str:
    """One of the live panel's own files."""
    return (Path(__file__).parent / "web" / name).read_text(encoding="utf-8")


def part(macro: str, /, *values: Any) -> str:
    """One of the macros of parts.html."""
    return str(getattr(TEMPLATES.get_template("parts.html").module, macro)(*values))


def _picture(chart: Chart) -> str:
    svg = still.as_svg(chart, TEXT_WIDTH, still.height_on_paper(chart))
    return f"data:image/svg+xml;base64,{base64.b64encode(svg).decode()}"


def as_html(document: Document) -> bytes:
    """One file that needs no network and has no script."""
    page = TEMPLATES.get_template("document.html").render(document=document, picture=_picture)
    return lettering.printable(page).encode()
