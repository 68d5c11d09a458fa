"""Read the scores of a repeating plan, and the events that go with them, row by row."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from riskcore.extract import events, labels
from riskcore.extract.cells import Array, Extract, Note, Sheet
from riskcore.extract.checks import patient_rows
from riskcore.extract.convert import convert
from riskcore.extract.locate import events_sheet, has_column, locate
from riskcore.extract.reading import Reading, Remarks
from riskcore.extract.times import Times, read_times
from riskcore.spec.model import Model
from riskcore.spec.plan import Plan, Repeats
from riskcore.spec.problems import InputError, Problem


class Table(NamedTuple):
    """One sheet's columns, and for each row its stay, or -1, and its time."""

    rows: pd.DataFrame
    stay: Array
    times: Times


class Tables(NamedTuple):
    """`events` holds the events' times and, if they are on a second sheet, the columns that only it has."""

    scores: Table
    events: Table
    stays: int
    plan: Plan
    notes: list[Note]
    unmatched: int


def _on_the_second_sheet(own: Sheet, other: Sheet, plan: Plan, repeats: Repeats) -> list[str]:
    if not has_column(other, plan, repeats.stay):
        raise InputError(
            Problem("The table of events has no such column. Name it alike in both.", repeats.stay)
        )
    over_time = {repeats.time, *plan.rivals, *(rule.column for rule in plan.compare)}
    names = [name for name in plan.used if name not in over_time and not has_column(own, plan, name)]
    return [name for name in names if has_column(other, plan, name)]


def _as_points(plan: Plan) -> Plan:
    """The highest of many probabilities is no probability."""
    for name in filter(plan.is_score, [*plan.scores, *plan.rival_scores]):
        plan = plan.with_column(name, scale="points")
    return plan


def read_tables(
    extract: Extract, sheet: Sheet, plan: Plan, repeats: Repeats, remarks: Remarks, model: Model | None
) -> Tables:
    plan = _as_points(plan.but(id=None) if plan.id == repeats.stay else plan)
    second = (
        extract.sheets[name] if (name := events_sheet(extract, sheet, plan, remarks)) is not None else None
    )
    elsewhere = _on_the_second_sheet(sheet, second, plan, repeats) if second else []
    wanted = [name for name in plan.used if name not in elsewhere]
    if second and not has_column(sheet, plan, plan.outcome):  # a list of events needs no column to say so
        wanted = [name for name in wanted if name != plan.outcome]
    headers = locate(sheet, plan, remarks, wanted)
    remarks.stop_at_problems()
    sheet = patient_rows(sheet, remarks)
    other, other_headers = sheet, headers
    if second:
        other, other_headers = (
            patient_rows(second, remarks),
            locate(second, plan, remarks, [repeats.stay, *elsewhere]),
        )
        remarks.stop_at_problems()

    def reading(name: str, on: Sheet = sheet, found: dict[str, str] = headers) -> Reading:
        return Reading(name, plan.column(name), on.columns[found[name]], on, remarks)

    def own_columns(found: dict[str, str]) -> dict[str, str]:
        return {name: header for name, header in found.items() if name not in repeats.columns}

    ids = reading(repeats.stay)
    ranks = labels.read_ids(ids, "No stay")
    stay_of_text = np.where(ranks < 0, -1, np.searchsorted(np.sort(ranks[ranks >= 0]), ranks))
    stay = of_events = stay_of_text[ids.cells.codes]
    times, event_times = (
        read_times(reading(repeats.time)),
        read_times(reading(repeats.event_time, other, other_headers)),
    )
    rows, _, plan = convert(sheet, own_columns(headers), plan, remarks, model)
    joined, unmatched = pd.DataFrame(), 0
    if second:
        joined, _, plan = convert(other, own_columns(other_headers), plan, remarks, model)
        of_events = events.join(ids.cells, stay_of_text, other.columns[other_headers[repeats.stay]])
        unmatched = events.check_matched(of_events, ~np.isnan(event_times.seconds), repeats.stay, remarks)
        remarks.notes.append(
            Note("", "Rows of the table of events, joined by the stay", int((of_events >= 0).sum()))
        )
        if lost := int((of_events < 0).sum()):
            remarks.notes.append(Note("", "Rows of the table of events that match no stay", lost))
    events.check_clocks(times, event_times, repeats, remarks)
    remarks.stop_at_problems()
    stays = int(stay_of_text.max()) + 1
    return Tables(
        Table(rows, stay, times),
        Table(joined, of_events, event_times),
        stays,
        plan,
        sheet.notes + (other.notes if second else []),
        unmatched,
    )
