"""Read the scores of a repeating plan, and the events that go with them, row by row."""

from difflib import get_close_matches
from typing import NamedTuple

import numpy as np
import pandas as pd

from riskcore.extract import events, labels
from riskcore.extract.cells import Array, Extract, Note, Sheet
from riskcore.extract.checks import patient_rows
from riskcore.extract.convert import convert
from riskcore.extract.locate import events_sheet, has_column, locate, spare_columns
from riskcore.extract.reading import Reading, Remarks
from riskcore.extract.times import Times, read_times
from riskcore.extract.yes_no import read_yes_no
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
    is_joined: bool


def _on_the_second_sheet(own: Sheet, other: Sheet, plan: Plan, repeats: Repeats) -> list[str]:
    if not has_column(other, plan, repeats.stay):
        text = "The table of events has no such column. Name it alike in both."
        raise InputError(Problem(text, repeats.stay))
    over_time = {repeats.time, *plan.rivals, *(rule.column for rule in plan.compare)}
    names = [name for name in plan.used if name not in over_time and has_column(other, plan, name)]
    of_the_event = (repeats.event_time, plan.outcome)
    return [name for name in names if name in of_the_event or not has_column(own, plan, name)]


def _needs_no_outcome(own: Sheet, other: Sheet, plan: Plan) -> bool:
    """A list of events needs no column to say so, unless the plan's outcome may only be misspelt."""
    if has_column(own, plan, plan.outcome):
        return False
    spare = {header: sheet.columns[header] for sheet in (own, other) for header in spare_columns(sheet, plan)}
    flags = [
        header for header in spare if header in other.columns and labels.infer_kind(spare[header]) == "yes_no"
    ]
    if likely := get_close_matches(plan.outcome, spare) or flags:
        text = f"Neither table has this column (perhaps “{likely[0]}”). Name another, or none."
        raise InputError(Problem(text, plan.outcome))
    return True


def _event_times(column: Reading, scores: Times | None) -> Times:
    """Among the scores, it may be a label that turns to yes when the event comes."""
    if scores is None or not column.cells.filled.any() or labels.infer_kind(column.cells) != "yes_no":
        return read_times(column)
    is_on = read_yes_no(column)[0][column.cells.codes] == 1
    column.remarks.notes.append(Note(column.name, "The event is taken to come at a stay's first yes"))
    return scores._replace(
        seconds=np.where(is_on, scores.seconds, np.nan), at_midnight=scores.at_midnight & is_on
    )


def _as_points(plan: Plan) -> Plan:
    """The highest of many probabilities is no probability."""
    for name in filter(plan.is_score, [*plan.scores, *plan.rival_scores]):
        plan = plan.with_column(name, scale="points")
    return plan


def _located(
    extract: Extract, own: Sheet, plan: Plan, repeats: Repeats, remarks: Remarks
) -> list[tuple[Sheet, dict[str, str]]]:
    """The sheet of scores and then any sheet of events, each with its headers for the plan's columns."""
    wanted = [(own, plan.used)]
    if (title := events_sheet(extract, own, plan, remarks)) is not None:
        elsewhere = _on_the_second_sheet(own, other := extract.sheets[title], plan, repeats)
        implied = plan.outcome not in elsewhere and _needs_no_outcome(own, other, plan)
        here = [
            name for name in plan.used if name not in elsewhere and not (implied and name == plan.outcome)
        ]
        wanted = [(own, here), (other, [repeats.stay, *elsewhere])]
    found = [(patient_rows(sheet, remarks), locate(sheet, plan, remarks, names)) for sheet, names in wanted]
    remarks.stop_at_problems()
    return found


def read_tables(
    extract: Extract, sheet: Sheet, plan: Plan, repeats: Repeats, remarks: Remarks, model: Model | None
) -> Tables:
    plan = _as_points(plan.but(id=None) if plan.id == repeats.stay else plan)
    located = _located(extract, sheet, plan, repeats, remarks)
    is_joined, frames = len(located) > 1, []
    for each, headers in located:
        others = {name: header for name, header in headers.items() if name not in repeats.columns}
        rows, _, plan = convert(each, others, plan, remarks, model)
        frames.append(rows)

    def reading(name: str, each: Sheet, headers: dict[str, str]) -> Reading:
        return Reading(name, plan.column(name), each.columns[headers[name]], each, remarks)

    ids, times = reading(repeats.stay, *located[0]), read_times(reading(repeats.time, *located[0]))
    ranks = labels.read_ids(ids, "No stay")
    stay_of_text = np.where(ranks < 0, -1, np.searchsorted(np.sort(ranks[ranks >= 0]), ranks)).astype(
        np.int32
    )
    scores = Table(frames[0], stay_of_text[ids.cells.codes], times)
    event_times = _event_times(reading(repeats.event_time, *located[-1]), None if is_joined else times)
    listed = Table(pd.DataFrame(), scores.stay, events.on_one_clock(times, event_times, repeats, remarks))
    unmatched = 0
    if is_joined:
        stay = events.join(ids.cells, stay_of_text, reading(repeats.stay, *located[1]).cells)
        listed = listed._replace(rows=frames[1], stay=stay)
        unmatched = events.check_matched(stay, ~np.isnan(event_times.seconds), repeats.stay, remarks)
    remarks.stop_at_problems()
    notes = [note for each, _ in located for note in each.notes]
    return Tables(scores, listed, int(stay_of_text.max()) + 1, plan, notes, unmatched, is_joined)
