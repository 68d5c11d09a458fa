"""The parts of the mapping form that most files never need."""

from collections.abc import Sequence
from typing import Any

import streamlit as st

from pages.shared import widgets
from riskcore import Condition, Plan, Split
from riskcore.extract.cells import Sheet
from riskcore.extract.labels import choices
from riskcore.extract.spellings import label_key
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
    options = choices(cells)
    chosen = [label_key(value) for value in start.values]
    if options and start.at_least is None and start.at_most is None and set(chosen) <= set(options):
        label = widgets.plain(f"{name} is one of")
        values = st.multiselect(label, options, chosen, options.__getitem__, key=f"{key}/values")
        return Condition(column=name, values=tuple(values))
    with st.container(horizontal=True, vertical_alignment="bottom"):
        label = widgets.plain(f"{name} is one of (a, b, …)")
        typed = st.text_input(label, ", ".join(start.values), key=f"{key}/typed")
        low = st.number_input("At least", value=start.at_least, format="%g", key=f"{key}/low")
        high = st.number_input("At most", value=start.at_most, format="%g", key=f"{key}/high")
        both = low is not None and high is not None
        either = st.checkbox(
            "Either end",
            start.either,
            f"{key}/either",
            disabled=not both,
            help=None if both else "This needs both numbers",
        )
    values = [value.strip() for value in typed.split(",") if value.strip()]
    return Condition(column=name, values=tuple(values), at_least=low, at_most=high, either=both and either)


def rows_to_include(sheet: Sheet, start: Sequence[Condition], key: str) -> list[Condition]:
    before = {condition.column: condition for condition in start}
    names = st.multiselect(
        "Include only some rows, by", list(sheet.columns), list(before), key=f"{key}/include"
    )
    found = [
        _condition(sheet, before.get(name, Condition(column=name)), f"{key}/only/{name!r}") for name in names
    ]
    return [condition for condition in found if condition != Condition(column=condition.column)]


def rules_to_keep(plan: Plan, start: Sequence[Condition], key: str) -> list[Condition]:
    """Rules are added on the Decision page. One that no longer fits the plan must be removable here."""
    return [
        rule
        for rule in start
        if st.checkbox(widgets.plain(f"Keep the rule: {plan.describe(rule)}"), True, f"{key}/rule/{rule!r}")
    ]


def split_settings(sheet: Sheet, start: dict[str, Any], key: str) -> Split:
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
            help="Every row is judged, so none is held out" if method == "every-row" else None,
        )
        seed = st.number_input("Seed", 0, 2**32 - 1, split.seed, key=f"{key}-seed")
    if method == "column":
        before = split.held_out
        names = sorted(sheet.columns, key=lambda name: len(choices(sheet.columns[name])) < 2)
        first = names.index(before.column) if before and before.column in names else 0
        name = st.selectbox("Hold out by", names, first, key=f"{key}-held")
        before = before if before and before.column == name else Condition(column=name)
        held_out = _condition(sheet, before, f"{key}/held/{name!r}")
    return Split.checked({"method": method, "share": share, "seed": seed, "held_out": held_out})
