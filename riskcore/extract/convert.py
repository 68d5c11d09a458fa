"""Convert each of the Plan's columns, and settle what the Plan left open."""

import numpy as np

from riskcore.estimate import Array
from riskcore.extract import labels, numbers
from riskcore.extract.cells import Sheet, small
from riskcore.extract.cohort import Values
from riskcore.extract.dates import read_dates
from riskcore.extract.reading import Findings, Reading
from riskcore.extract.spellings import is_id_name
from riskcore.spec.plan import Column, Plan


def _looks_like_id(column: Reading, values: Array) -> bool:
    rows, values = len(column.cells.codes), values[~np.isnan(values)]
    if len(values) < max(50, rows / 2) or not (values == np.round(values)).all():
        return False
    return is_id_name(column.name) or (len(values) > 0.9 * rows and np.ptp(values) == len(values) - 1)


def _values(column: Reading, per_text: Array, levels: tuple[str, ...] = ()) -> Values:
    """Sorted and merged, so that sums over them do not depend on spelling or row order, to the last digit."""
    distinct, positions = np.unique(per_text, return_inverse=True)
    return Values(distinct, small(positions, len(distinct))[column.cells.codes], levels)


def _convert(column: Reading, plan: Plan) -> tuple[Values, Column]:
    name, spec = column.name, column.spec
    if name == plan.id:
        return Values(labels.read_ids(column), column.cells.codes), spec
    if name == plan.date:
        return _values(column, read_dates(column)), spec
    if name in plan.scores:
        risk, scale = numbers.read_score(column)
        return _values(column, risk), spec.but(kind="number", scale=scale)
    kind = "yes_no" if name in (plan.outcome, plan.practice) else spec.kind or labels.infer_kind(column.cells)
    spec = spec.but(kind=kind)
    if kind == "yes_no":
        return _values(column, labels.read_yes_no(column)), spec
    if kind == "category":
        return _values(column, *labels.read_category(column)), spec
    values = _values(column, numbers.read_numbers(column))
    if _looks_like_id(column, values.distinct):
        column.refuse("It looks like an id or a row number, which says nothing about risk. Leave it out.")
    if name in plan.subgroups and not spec.bands:
        edges = {float(f"{edge:.3g}") for edge in values.quantiles([0.25, 0.5, 0.75]) if np.isfinite(edge)}
        spec = spec.but(bands=sorted(edges))
    return values, spec


def convert(
    sheet: Sheet, headers: dict[str, str], plan: Plan, findings: Findings
) -> tuple[dict[str, Values], Plan]:
    """The values by column, and the Plan with each column's kind and scale filled in."""
    columns, specs = {}, dict(plan.columns)
    for name, header in headers.items():
        reading = Reading(name, plan.column(name), sheet.columns[header], sheet, findings)
        columns[name], specs[name] = _convert(reading, plan)
    return columns, plan.but(columns=specs)
