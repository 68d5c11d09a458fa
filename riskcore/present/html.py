"""The one place where HTML is made. Every value is escaped."""

from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from riskcore.present import formats

TEMPLATES = Environment(
    loader=PackageLoader("riskcore.present"),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    auto_reload=False,
)
TEMPLATES.filters["capital"] = formats.capital


def render(template: str, /, **values: Any) -> str:
    return TEMPLATES.get_template(template).render(values)


def part(macro: str, /, *values: Any) -> str:
    return str(getattr(TEMPLATES.get_template("parts.html").module, macro)(*values))
