"""The one place where HTML is made. Every value is escaped."""

from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup
from plotly.offline import get_plotlyjs

from riskcore.present import formats
from riskcore.present.document import Document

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


def part(macro: str, /, *values: Any) -> str:
    """One of the macros of parts.html."""
    return str(getattr(TEMPLATES.get_template("parts.html").module, macro)(*values))


def as_html(document: Document) -> bytes:
    """One file that needs no network."""
    return (
        TEMPLATES.get_template("document.html")
        .render(document=document, plotly=Markup(get_plotlyjs()))
        .encode()
    )
