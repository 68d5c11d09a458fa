"""Convert each of the Plan's columns, and settle what the Plan left open."""

from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from riskcore.extract import labels, numbers
from riskcore.extract.cells import Array, Sheet
from riskcore.extract.dates import read_dates
from riskcore.extract.practice import read_practice
from riskcore.extract.reading import Reading, Remarks
from riskcore.extract.scores import read_score
from riskcore.extract.spellings import is_id_name, label_key
from riskcore.extract.yes_no import read_yes_no
from riskcore.spec.model import Model
from riskcore.spec.plan import Column, Kind, Plan


class Converted(NamedTuple):
    """For each distinct text of a column: its meaning as a number, and as the cohort holds it."""

    numbers: Array
    values: Any


def _looks_like_id(column: Reading, values: Array) -> bool:
    rows, values = len(column.cells.codes), np.unique(values[~np.isnan(values)])
    if len(values) < max(50, rows / 2) or not (values == np.round(values)).all():
        return False
    return is_id_name(column.name) or (len(values) > 0.9 * rows and np.ptp(values) == len(values) - 1)


def _quartile_bands(values: Array) -> list[float]:
    known = values[~np.isnan(values)]
    return (
        sorted({float(f"{edge:.3g}") for edge in np.quantile(known, [0.25, 0.5, 0.75])}) if len(known) else []
    )


def _convert(column: Reading, plan: Plan, from_record: bool) -> tuple[Converted, Column]:
    name, spec = column.name, column.spec
    if name == plan.id:
        ranks = labels.read_ids(column)
        return Converted(ranks, ranks), spec
    if name == plan.date:
        days = read_dates(column)
        return Converted(days, pd.to_datetime(days, unit="D").as_unit("s").to_numpy()), spec
    if plan.is_score(name):
        risk, spec = read_score(column)
        return Converted(risk, risk), spec.but(kind="number")
    by_role: dict[str | None, Kind] = {plan.site: "category", plan.outcome: "yes_no", plan.practice: "yes_no"}
    kind = by_role.get(name) or spec.kind or labels.infer_kind(column.cells)
    if kind == "yes_no":
        yes, spec = (read_practice if name == plan.practice else read_yes_no)(column)
        return Converted(yes, yes.astype(np.float32)), spec.but(kind=kind)
    spec = spec.but(kind=kind)
    if kind == "category":
        position, levels = labels.read_category(column)
        named = pd.Categorical(levels, categories=list(dict.fromkeys(levels)))
        return Converted(
            position, named.take(np.nan_to_num(position, nan=-1).astype(int), allow_fill=True)
        ), spec
    values, factor = numbers.read_numbers(column)
    # Fixed at the first reading, so that a condition keeps its meaning on a later file in another unit.
    is_selecting = spec.typical and any(condition.column == name for condition in plan.conditions)
    if spec.condition_factor is None and (factor != 1 or is_selecting) and not from_record:
        spec = spec.but(condition_factor=factor)
    if name in plan.predictors and not column.spec.kind and (codes := labels.may_be_codes(column.cells)):
        text = f"{codes} whole numbers, read as a measurement. "
        text += "If they are codes, make it a category, in the form or with --categories"
        column.note(text, ~np.isnan(values))
    if _looks_like_id(column, values):
        column.refuse("It looks like an id or a row number, which says nothing about risk. Leave it out.")
    if name in plan.subgroups and not spec.bands:
        spec = spec.but(bands=_quartile_bands(values[column.cells.codes]))
    return Converted(values, values), spec


def convert(
    sheet: Sheet, headers: dict[str, str], plan: Plan, remarks: Remarks, model: Model | None = None
) -> tuple[pd.DataFrame, dict[str, Array], Plan]:
    """The sheet as a DataFrame, two digests of each row, and the Plan with kinds and scales filled in.

    The digest `modelled` is of the outcome, predictors and scores, and `whole` of all but the id. They
    order the rows, and so decide the split: saved records depend on every bit of them.
    """
    converted, specs = {}, dict(plan.columns)
    for name, header in headers.items():
        spec = plan.column(name).but(label=plan.column(name).label or sheet.titles.get(header, ""))
        named = [value for each in plan.conditions if each.column == name for value in each.values]
        named += model.levels.get(name, ()) if model else ()
        keys = frozenset(map(label_key, named))
        reading = Reading(name, spec, sheet.columns[header], sheet, remarks, name == plan.outcome, keys)
        converted[name], specs[name] = _convert(reading, plan, model is not None)
    codes = {name: sheet.columns[header].codes for name, header in headers.items()}

    def mixed(digest: Array, names: set[str]) -> Array:
        for name in sorted(names):
            hashes = pd.util.hash_array(np.nan_to_num(converted[name].numbers, nan=np.inf) + 0.0)
            digest = digest * np.uint64(1_000_003) + hashes[codes[name]]
        return digest

    modelled, digests = {plan.outcome, *plan.predictors, *plan.scores} & set(headers), {}
    if plan.repeats is None:  # stays are ordered by their ids
        digests["modelled"] = mixed(np.zeros(len(sheet.rows), np.uint64), modelled)
        digests["whole"] = mixed(
            digests["modelled"], set(headers) - modelled - {plan.id} - plan.only_compared
        )
    rows = pd.DataFrame({name: each.values.take(codes[name]) for name, each in converted.items()}, copy=False)
    return rows, digests, plan.but(columns=specs)
