"""The part of the mapping form that shows how each chosen column will be read, and changes it."""

from typing import Any

import streamlit as st

from pages.shared import widgets
from riskcore import Column, InputError
from riskcore.extract.cells import Sheet
from riskcore.extract.labels import infer_kind, may_be_codes

# A kind, and for a number its transform.
READINGS = {
    "none": "Number: one slope",
    "log": "Number: log scale",
    "spline": "Number: a curve",
    "category": "Category",
    "yes_no": "Yes or no",
}
SUBGROUP_READINGS = {"none": "Number: in bands", "category": "Category", "yes_no": "Yes or no"}
SCALES = {
    "": "Score: work out its scale",
    "probability": "A probability, 0 to 1",
    "percent": "A percentage, 0 to 100",
    "points": "Points or a marker",
}
MISSING = {"keep": "Keep the row", "exclude": "Leave the row out"}
IN_A_ROW = 5


def _pick(label: str, options: dict[str, str], start: str, key: str) -> str:
    position = list(options).index(start) if start in options else 0
    return str(st.selectbox(widgets.plain(label), options, position, options.__getitem__, key=key))


def _reading(sheet: Sheet, name: str, spec: Column, is_fitted: bool, key: str) -> Column:
    kind = spec.kind or infer_kind(sheet.columns[name])
    options = READINGS if is_fitted else SUBGROUP_READINGS
    chosen = _pick(name, options, spec.transform if kind == "number" else kind, f"{key}/{is_fitted}")
    if chosen in ("category", "yes_no"):
        return spec.but(kind=chosen, transform="none")
    if codes := may_be_codes(sheet.columns[name]):
        widgets.note(f"{codes} whole numbers. If they are codes, choose Category.")
    return spec.but(kind="number", transform=chosen)


def readings(sheet: Sheet, fields: dict[str, Any], key: str) -> dict[str, Column]:
    """A box for each score, predictor and subgroup."""
    names = list(dict.fromkeys([*fields["scores"], *fields["predictors"], *fields["subgroups"]]))
    settled = [fields["site"], *(fields["scores"] if fields.get("repeats") else [])]
    names = [name for name in names if name not in settled]
    if names:
        widgets.heading("How each column will be read")
    specs = {}
    for first in range(0, len(names), IN_A_ROW):
        for place, name in zip(st.columns(IN_A_ROW), names[first:], strict=False):
            spec = fields["columns"].get(name, Column())
            with place:
                if name in fields["scores"]:
                    scale = _pick(f"Scale of {name}", SCALES, spec.scale or "", f"{key}/scale/{name!r}")
                    specs[name] = spec.but(scale=scale or None)
                else:
                    own = f"{key}/reading/{name!r}"
                    specs[name] = _reading(sheet, name, spec, name in fields["predictors"], own)
    return specs


def _bands(name: str, typed: str) -> list[float]:
    try:
        return sorted({float(edge) for edge in typed.replace(",", " ").split()})
    except ValueError:
        raise InputError(f"The bands of “{name}” must be numbers, such as 45, 65.") from None


def column_settings(specs: dict[str, Column], key: str) -> dict[str, Column]:
    """One column at a time, in plain boxes that the keyboard reaches."""
    if not specs:
        widgets.note("Choose predictors first.")
        return {}
    with st.container(horizontal=True):
        name = st.selectbox("Column", specs, key=f"{key}/described")
        spec, key = specs[name], f"{key}/settings/{name!r}"
        changes: dict[str, Any] = {
            "label": st.text_input("Name to show", spec.label, 80, f"{key}/label").strip(),
            "missing": _pick("If it is missing", MISSING, spec.missing, f"{key}/missing"),
        }
    if spec.kind == "number":
        with st.container(horizontal=True):
            changes["unit"] = st.text_input("Unit", spec.unit, 20, f"{key}/unit").strip()
            changes["low"] = st.number_input("Lowest valid", value=spec.low, format="%g", key=f"{key}/low")
            changes["high"] = st.number_input(
                "Highest valid", value=spec.high, format="%g", key=f"{key}/high"
            )
            edges = ", ".join(f"{edge:g}" for edge in spec.bands)
            typed = st.text_input(
                "Subgroup bands start at", edges, key=f"{key}/bands", placeholder="Quartiles"
            )
        changes["bands"] = _bands(name, typed)
        if None not in (changes["low"], changes["high"]) and changes["low"] > changes["high"]:
            raise InputError(f"The lowest valid value of “{name}” is above the highest. Swap them.")
    return {name: spec.but(**changes)}
