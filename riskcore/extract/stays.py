"""Reduce a score that is written many times to one row a stay: its highest before the event."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from riskcore.extract.cells import Array, Note
from riskcore.extract.checks import check_conditions
from riskcore.extract.cohort import Step, as_numbers, levels, meets
from riskcore.extract.events import after_the_stay, first_events, reconciled
from riskcore.extract.reading import Remarks
from riskcore.extract.stay_tables import Table, Tables
from riskcore.extract.times import DAY, HOUR, Clock
from riskcore.extract.traces import Trace, highest, lowest, trace
from riskcore.spec.plan import Plan, Repeats
from riskcore.spec.problems import InputError, Problem

# What becomes of a score. Each stay is carried on by one of its scores, of the lowest kind that it has.
COUNTS, TOO_LATE, NO_TIME, NOT_INCLUDED = range(4)


class Stays(NamedTuple):
    """steps: how the scores became stays. unjudged: a reason, and the stays that it sets aside.

    unmatched: the events of a second sheet that belong to no stay, if there are any.
    """

    rows: pd.DataFrame
    plan: Plan
    steps: list[Step]
    unjudged: list[tuple[str, Array]]
    unmatched: list[Step]
    traces: dict[str, Trace]


def _with_a_stay(table: Table) -> Table:
    if (known := table.stay >= 0).all():
        return table
    rows = table.rows[known] if len(table.rows) else table.rows
    return Table(rows, table.stay[known], table.times.take(known))


def _unlisted_had_none(outcome: Array, unlisted: Array, name: str, remarks: Remarks) -> bool:
    """Plainly so if the second sheet lists events alone."""
    if not (unlisted.any() and (outcome == 0).any()):
        return True
    text = f"{unlisted.sum():,} of the {len(unlisted):,} stays are not in the table of events. What of them?"
    options = {"no": "They had no event", "missing": "It is not known: leave them out"}
    return remarks.ask(Problem(text, name, key=f"{name}:unlisted", options=options)) != "missing"


def _events(tables: Tables, name: str, remarks: Remarks) -> tuple[Array, Array]:
    """Each stay's outcome, which is an event if any of its rows says so, and the time of its event."""
    plan, scores, events, stays = tables.plan, tables.scores, tables.events, tables.stays
    holder = next((table for table in (events, scores) if plan.outcome in table.rows), None)
    stated = holder.rows[plan.outcome].to_numpy() if holder else np.empty(0)
    beside = stated if holder is events or (holder and not tables.is_joined) else None
    event_at, with_a_second = first_events(events.stay, events.times.seconds, beside, stays)
    if with_a_second:
        remarks.notes.append(Note(name, "Stays with several times: the first is used", with_a_second))
    if holder is None:
        remarks.notes.append(Note(name, "A stay had the event if it has a time for one"))
        outcome = 1.0 * ~np.isnan(event_at)
    else:
        outcome = highest(holder.stay, stated, stays)
        unlisted = (
            np.bincount(events.stay, minlength=stays) == 0 if holder is events else np.zeros(stays, bool)
        )
        outcome[unlisted & _unlisted_had_none(outcome, unlisted, plan.outcome, remarks)] = 0
        outcome = reconciled(outcome, event_at, plan, name, remarks)
    event_at[outcome != 1] = np.nan
    late = after_the_stay(event_at, highest(scores.stay, scores.times.seconds, stays), name, remarks)
    return np.where(late, 0, outcome), np.where(late, np.nan, event_at)


def _check_known_of_all(tables: Tables, outcome: Array, remarks: Remarks) -> None:
    is_listed = np.bincount(tables.events.stay, minlength=tables.stays) > 0 if tables.is_joined else None
    if is_listed is not None and (~is_listed & (outcome == 0)).sum() > (outcome == 0).sum() / 2:
        text = "It is only in the table of events, which lacks most other stays. Export it with the scores."
        remarks.problems += [
            Problem(text, name) for name in tables.events.rows if name != tables.plan.outcome
        ]


def _first_known(column: pd.Series, stay: Array, order: Array, stays: int) -> tuple[pd.Series, int]:
    """Each stay's value where `order` is lowest, and the number of stays in which it changes."""
    is_date = column.dtype.kind == "M"
    values = (column - pd.Timestamp(0)).dt.total_seconds().to_numpy() if is_date else as_numbers(column)
    first = lowest(stay, values, stays)
    if changing := int((highest(stay, values, stays) > first).sum()):
        order = np.where(np.isnan(values), np.nan, order)
        first = lowest(stay, np.where(order == lowest(stay, order, stays)[stay], values, np.nan), stays)
    if levels(column):
        codes = np.nan_to_num(first, nan=-1).astype(int)
        return pd.Series(pd.Categorical.from_codes(codes, dtype=column.dtype)), changing
    return pd.Series(_as_dates(first) if is_date else first.astype(column.dtype)), changing


def _as_dates(seconds: Array) -> Array:
    return pd.to_datetime(seconds // DAY, unit="D").as_unit("s").to_numpy()


def _patients(table: Table, plan: Plan, name: str, stays: int) -> Array:
    ranks = table.rows[plan.id].to_numpy()
    ranks = np.where(ranks < 0, np.nan, ranks)
    patient = lowest(table.stay, ranks, stays)
    if shared := int((highest(table.stay, ranks, stays) > patient).sum()):
        text = f"{shared:,} stays have more than one “{plan.id}”. If stays are numbered within each patient, "
        raise InputError(Problem(f"{text}export a column that joins the two.", name))
    return np.nan_to_num(patient, nan=-1).astype(np.int32)


def _describing(tables: Tables, kind: Array, name: str, remarks: Remarks) -> dict[str, pd.Series | Array]:
    """The columns that are no score, as they stood at the stay's first score."""
    plan, found = tables.plan, dict[str, pd.Series | Array]()
    seconds = tables.scores.times.seconds
    order = np.nan_to_num(seconds, nan=0) + kind * 1e11  # any row comes after those of a lower kind
    for table, in_order in [
        (tables.scores, order),
        (tables.events, np.nan_to_num(tables.events.times.seconds)),
    ]:
        for column in (each for each in table.rows if each not in (plan.outcome, *plan.rivals)):
            if column == plan.id:
                found[column] = _patients(table, plan, name, tables.stays)
            elif column == plan.practice:
                done = as_numbers(table.rows[column])  # what was done after the event caught nothing
                done = np.where(kind == COUNTS, done, np.nan) if table is tables.scores else done
                found[column] = highest(table.stay, done, tables.stays)
            else:
                found[column], changing = _first_known(table.rows[column], table.stay, in_order, tables.stays)
                if changing and column not in plan.only_compared:
                    remarks.notes.append(
                        Note(column, "Stays in which it changes: the first value is used", changing)
                    )
    return found


def _kinds(scores: Table, deadline: Array, plan: Plan) -> Array:
    kind = np.where(scores.times.seconds >= deadline[scores.stay], np.int8(TOO_LATE), np.int8(COUNTS))
    kind[np.isnan(scores.times.seconds)] = NO_TIME
    for condition in plan.include:
        if condition.column in scores.rows:
            kind[~meets(scores.rows, condition, plan)] = NOT_INCLUDED
    return kind


def _steps(kind: Array, carried: Array, without_a_stay: int, repeats: Repeats) -> list[Step]:
    late = f"less than {repeats.warning_hours:g} hours before" if repeats.warning_hours else "at or after"
    reasons = {
        NOT_INCLUDED: "Scores outside the rows to include",
        NO_TIME: "Scores with no time",
        TOO_LATE: f"Scores written {late} the event{', or after it' if repeats.warning_hours else ''}",
        COUNTS: "Scores other than the highest of their stay",
    }
    gone = np.bincount(kind, minlength=len(reasons)) - np.bincount(carried, minlength=len(reasons))
    steps = [
        Step("Scores with no stay", without_a_stay, 0),
        *(Step(reasons[k], int(gone[k]), 0) for k in reasons),
    ]
    return [step for step in steps if step.rows]


def _over_time(scores: Table, name: str, plan: Plan) -> tuple[Array, int]:
    """A score's or a fixed rule's value on each row, and -1 if a lower one is worse."""
    if rule := plan.rule_named(name):
        return np.where(scores.rows[rule.column].isna(), np.nan, meets(scores.rows, rule, plan)), 1
    if levels(scores.rows[name]):
        raise InputError(f"“{name}” is a category. Compare with a rule that names its values.")
    return as_numbers(scores.rows[name]), -1 if plan.answers.get(f"{name}:direction") == "reversed" else 1


def _unjudged(
    scores: Table, kind: Array, outcome: Array, event_at: Array, plan: Plan, repeats: Repeats
) -> list[tuple[str, Array]]:
    """By the plan's own scores, so that a rival moves no stay."""
    names = plan.scores or [plan.compare[0].column]
    is_scored = scores.rows[list(names)].notna().all(axis=1).to_numpy() & (kind <= TOO_LATE)
    first = lowest(scores.stay, np.where(is_scored, scores.times.seconds, np.nan), len(outcome))
    hours = f"{repeats.warning_hours:g} hours"
    return [
        ("Stays with no time for their event", (outcome == 1) & np.isnan(event_at)),
        ("Stays with an event and no score", (outcome == 1) & np.isnan(first)),
        ("Stays whose event came before any score", first >= event_at),
        (
            f"Stays whose event came within {hours} of the first score",
            first >= event_at - repeats.warning_hours * HOUR,
        ),
    ]


def reduce_to_stays(tables: Tables, repeats: Repeats, remarks: Remarks, *, from_record: bool) -> Stays:
    read, stays = len(tables.scores.stay), tables.stays
    tables = tables._replace(scores=_with_a_stay(tables.scores), events=_with_a_stay(tables.events))
    scores, plan = tables.scores, tables.plan
    if not stays:
        raise InputError(
            Problem("It is empty. Choose the column that names each score's stay.", repeats.stay)
        )
    outcome, event_at = _events(tables, repeats.event_time, remarks)
    _check_known_of_all(tables, outcome, remarks)
    check_conditions(scores.rows, plan, remarks, from_record=from_record)
    remarks.stop_at_problems()

    kind = _kinds(scores, event_at - repeats.warning_hours * HOUR, plan)
    rows, traces = {plan.outcome: outcome} | _describing(tables, kind, repeats.stay, remarks), {}
    for name in plan.rivals:
        values, sign = _over_time(scores, name, plan)
        counts = (kind == COUNTS) & ~np.isnan(values)
        traces[name] = trace(
            scores.stay[counts], scores.times.seconds[counts], values[counts], event_at,
            repeats.hours_between_alerts, sign,
        )  # fmt: skip
        blocks = traces[name].blocks
        peak = sign * highest(blocks["stay"].to_numpy(), sign * blocks["value"].to_numpy(), stays)
        rows[name] = np.nan_to_num(peak).astype(np.float32) if plan.rule_named(name) else peak
    if plan.date in (None, repeats.time):
        plan = plan.but(date=None if scores.times.clock is Clock.ELAPSED else repeats.time)
        rows |= {plan.date: _as_dates(lowest(scores.stay, scores.times.seconds, stays))} if plan.date else {}
    steps = _steps(kind, lowest(scores.stay, kind, stays).astype(int), read - len(kind), repeats)
    unjudged, lost = _unjudged(scores, kind, outcome, event_at, plan, repeats), tables.unmatched
    unmatched = [Step("Events in stays that were never scored", lost, lost)] if lost else []
    return Stays(pd.DataFrame(rows), plan, steps, unjudged, unmatched, traces)
