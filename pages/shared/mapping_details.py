"""The parts of the mapping form that most files never need."""

import datetime
from collections.abc import Sequence
from typing import Any

import pandas as pd
import streamlit as st

from pages.shared import widgets
from riskcore import Column, Condition, InputError, Split
from riskcore.extract.cells import Sheet
from riskcore.extract.labels import choices, infer_kind
from riskcore.spec.plan import ACTIONS, Wording
from riskcore.study.split import settled

SPLITS = {
    "every-row": "Every row, in ten folds of patients",
    "patient": "A random share of the patients",
    "date": "The latest dates",
    "column": "A site or region",
    "file-order": "A random share, in file order",
}


def _condition(sheet: Sheet, start: Condition, key: str) -> Condition:
    name, cells = start.column, sheet.columns[start.column]
    if options := choices(cells):
        chosen = [value.casefold() for value in start.values if value.casefold() in options]
        values = st.multiselect(
            widgets.plain(f"{name} is one of"), options, chosen, options.__getitem__, key=key
        )
        return Condition(column=name, values=tuple(values))
    with st.container(horizontal=True):
        typed = st.text_input(widgets.plain(f"{name} is one of (a, b, …)"), ", ".join(start.values), key=key)
        low = st.number_input("At least", value=start.at_least, format="%g", key=f"{key}-low")
        high = st.number_input("At most", value=start.at_most, format="%g", key=f"{key}-high")
    values = [value.strip() for value in typed.split(",") if value.strip()]
    return Condition(column=name, values=tuple(values), at_least=low, at_most=high)


def rows_to_include(sheet: Sheet, start: Sequence[Condition], key: str) -> list[Condition]:
    before = {condition.column: condition for condition in start}
    names = st.multiselect(
        "Include only some rows, by", list(sheet.columns), list(before), key=f"{key}-include"
    )
    found = [
        _condition(sheet, before.get(name, Condition(column=name)), f"{key}-only-{name}") for name in names
    ]
    return [condition for condition in found if condition != Condition(column=condition.column)]


def column_settings(sheet: Sheet, specs: dict[str, Column], key: str) -> dict[str, Column]:
    if not specs:
        widgets.note("Choose predictors first.")
        return {}
    rows = [
        {
            field: getattr(spec, field)
            for field in ("label", "kind", "transform", "unit", "low", "high", "missing")
        }
        | {
            "kind": spec.kind or infer_kind(sheet.columns[name]),
            "bands": ", ".join(f"{edge:g}" for edge in spec.bands),
        }
        for name, spec in specs.items()
    ]
    # The editor holds its edits as changes to the table it was first given, which must therefore hold still.
    editor, config = f"{key}-columns-{list(specs)}", st.column_config
    if editor not in st.session_state:
        table = pd.DataFrame(rows, pd.Index(specs, name="Column"))
        st.session_state.column_table = table.astype({"low": float, "high": float})
    edited = st.data_editor(
        st.session_state.column_table,
        column_config={
            "_index": config.TextColumn(disabled=True),
            "label": "Name to show",
            "kind": config.SelectboxColumn("Kind", options=["number", "yes_no", "category"], required=True),
            "transform": config.SelectboxColumn(
                "Transform", options=["none", "log", "spline"], required=True
            ),
            "unit": "Unit",
            "low": "Lowest valid",
            "high": "Highest valid",
            "missing": config.SelectboxColumn("If missing", options=["keep", "exclude"], required=True),
            "bands": config.TextColumn("Subgroup bands", help="Where each band starts, such as 45, 65"),
        },
        placeholder="",
        key=editor,
        alt="How each column is read",
    )
    settings = {}
    for name, row in zip(
        specs, edited.astype(object).where(edited.notna(), None).to_dict("records"), strict=True
    ):
        try:
            bands = sorted({float(edge) for edge in (row["bands"] or "").replace(",", " ").split()})
        except ValueError:
            raise InputError(f"The bands of “{name}” must be numbers, such as 45, 65.") from None
        settings[name] = specs[name].but(
            **row | {"bands": bands, "label": row["label"] or "", "unit": row["unit"] or ""}
        )
    return settings


def split_settings(sheet: Sheet, start: dict[str, Any], key: str) -> dict[str, Any]:
    split, held_out = settled(start.get("split", Split(method="automatic")), len(sheet.rows)), None
    with st.container(horizontal=True):
        index = list(SPLITS).index(split.method) if split.method in SPLITS else 0
        method = st.selectbox("Rows judged", SPLITS, index, SPLITS.__getitem__, key=f"{key}-split")
        share = st.number_input(
            "Share held out",
            0.01,
            0.99,
            min(max(split.share, 0.01), 0.99),
            0.05,
            key=f"{key}-share",
            disabled=method == "every-row",
        )
        seed = st.number_input("Seed", 0, 2**32 - 1, split.seed, key=f"{key}-seed")
        days = st.number_input(
            "Days of follow-up", 0, 36_500, start.get("follow_up_days", 0), key=f"{key}-days"
        )
        taken = st.date_input(
            "Date of the extract", start.get("extracted_on"), datetime.date(1980, 1, 1), key=f"{key}-taken"
        )
    if method == "column":
        before = split.held_out
        names = sorted(sheet.columns, key=lambda name: len(choices(sheet.columns[name])) < 2)
        first = names.index(before.column) if before and before.column in names else 0
        name = st.selectbox("Hold out by", names, first, key=f"{key}-held")
        before = before if before and before.column == name else Condition(column=name)
        held_out = _condition(sheet, before, f"{key}-held-{name}")
    split = Split.checked({"method": method, "share": share, "seed": seed, "held_out": held_out})
    return {"split": split, "follow_up_days": days, "extracted_on": taken}


def wording_settings(start: dict[str, Any], key: str) -> dict[str, Any]:
    words = start.get("wording", Wording())
    actions = {"admit": ACTIONS["admit"]} | ACTIONS | {words.act: words}
    with st.container(horizontal=True):
        name = st.text_input("Name of the analysis", start.get("name", "Risk analysis"), 80, f"{key}-name")
        event = (
            st.text_input("The event, as in “missing one …”", words.event, 50, f"{key}-event").strip()
            or "event"
        )
        act = st.selectbox("The action", actions, list(actions).index(words.act), key=f"{key}-act")
    return {
        "name": name,
        "wording": actions[act].but(
            event=event, events=words.events if event == words.event else f"{event}s"
        ),
    }
