"""The minutes, as a form that sends each keystroke: Streamlit's own boxes report only on losing focus."""

from typing import Any

from pages.shared.desk import Desk, Subject
from riskcore import InputError, Minutes
from riskcore.present.review import IN_POINTS
from riskcore.study.findings.triggers import DIRECTION_THAT_MATTERS

TEXTS = ("reasons", "dissent", "names")


def _per_unit(trigger: str) -> int:
    return 100 if trigger in IN_POINTS else 1


def as_typed(minutes: Minutes) -> dict[str, str]:
    """The text of each of the form's fields."""
    fields = {name: str(getattr(minutes, name) or "") for name in ("decision", "review_date", *TEXTS)}
    for name in DIRECTION_THAT_MATTERS:
        size = getattr(minutes.triggers, name)
        fields[name] = "" if size is None else f"{_per_unit(name) * size:.12g}"
    return fields | {"other": minutes.triggers.other}


def _tolerance(trigger: str, text: str) -> float | None:
    try:
        return round(float(text.replace(",", ".")) / _per_unit(trigger), 15) if text.strip() else None
    except ValueError:
        raise InputError("A trigger is a number, or blank. What stood there before still holds.") from None


def with_typed(desk: Desk, subject: Subject, name: str, text: str) -> Desk:
    triggers, changes = desk.papers_of(subject).minutes.triggers, dict[str, Any]()
    if name in DIRECTION_THAT_MATTERS:
        changes["triggers"] = triggers.but(**{name: _tolerance(name, text)})
    elif name == "other":
        changes["triggers"] = triggers.but(other=text)
    else:
        changes[name] = text if name in TEXTS else text or None
    return desk.with_minutes(subject, **changes)
