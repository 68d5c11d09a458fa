"""Which stays had the event, and when: from the scores' own sheet, or from a second one."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from scipy.special import bdtrc

from riskcore.extract.cells import Array, Cells, Note
from riskcore.extract.reading import Remarks
from riskcore.extract.times import DAY, Times
from riskcore.extract.traces import highest, lowest
from riskcore.spec.plan import Plan, Repeats
from riskcore.spec.problems import Problem

MANY_UNMATCHED = 0.2
BY_CHANCE = 1e-4
LONG_AFTER_DAYS = 7


def _as_a_spreadsheet_leaves_it(ids: pa.Array) -> pa.Array:
    return pc.replace_substring_regex(pc.utf8_upper(ids), r"^0*(\d+?)(\.0+)?$", r"\1")


def join(own: Cells, stay_of_text: Array, other: Cells) -> Array:
    """The stay of each row of the second sheet, or -1. `007` and `7` are one, unless that makes two alike."""
    known, wanted = map(_as_a_spreadsheet_leaves_it, (own.texts, other.texts))
    if pc.count_distinct(known).as_py() < len(known):
        known, wanted = own.texts, other.texts
    found = pc.index_in(wanted, known).fill_null(-1).to_numpy()
    return np.concatenate([stay_of_text, [-1]])[found][other.codes]


def check_matched(stay: Array, has_time: Array, name: str, remarks: Remarks) -> int:
    """How many events belong to no stay that has a score."""
    for rows, text in [(stay >= 0, "joined by the stay"), (stay < 0, "that match no stay")]:
        if rows.any():
            remarks.notes.append(Note("", f"Rows of the table of events, {text}", int(rows.sum())))
    lost, events = int((has_time & (stay < 0)).sum()), int(has_time.sum())
    text = f"{lost:,} of the {events:,} events belong to no stay that has a score."
    if lost and lost == events:
        remarks.problems.append(Problem(f"{text} Export the stays' ids alike in both tables.", name))
    elif lost > MANY_UNMATCHED * events:
        text += " If their ids are only written differently, correct the file: they would count as no event."
        options = {"aside": "They were never scored: set them aside"}
        remarks.ask(Problem(text, name, key=f"{name}:unmatched({lost})", options=options))
    return lost


def _often_at_midnight(events: Times) -> bool:
    """More often than if they were recorded to the hour."""
    timed = events.take(np.flatnonzero(~np.isnan(events.seconds)))
    found = timed.at_midnight[np.unique(timed.seconds, return_index=True)[1]]
    return bool(found.any() and bdtrc(found.sum() - 1, len(found), 1 / 24) < BY_CHANCE)


def on_one_clock(scores: Times, events: Times, repeats: Repeats, remarks: Remarks) -> Times:
    """The events' times, once it is settled that the scores can be placed before them or after."""
    name, is_timed = repeats.event_time, ~np.isnan(events.seconds)
    scores_have_days_only = (scores.at_midnight | np.isnan(scores.seconds)).all()
    options = {"midnight": "They are not known: count only the scores of the days before"}
    if is_timed.any() and events.clock != scores.clock:
        text = f"It holds {events.clock}, and “{repeats.time}” holds {scores.clock}. Export both alike."
        remarks.problems.append(Problem(text, name))
    elif scores_have_days_only and not events.at_midnight[is_timed].all():
        text = (
            "It has days and no times, so a score on the day of the event may have come after it. "
            "Export the date and the time of day in one column."
        )
        remarks.ask(Problem(text, repeats.time, key=f"{repeats.time}:no-time", options=options))
        start_of_day = np.nanmin(scores.seconds) % DAY
        return events._replace(seconds=events.seconds - (events.seconds - start_of_day) % DAY)
    elif not scores_have_days_only and _often_at_midnight(events):
        text = "Many events have days and no times, so that day's scores cannot be placed. Add the times."
        remarks.ask(Problem(text, name, key=f"{name}:no-time", options=options))
    return events


def first_events(stay: Array, seconds: Array, outcome: Array | None, stays: int) -> tuple[Array, int]:
    """Each stay's first event, and how many stays had a later one. A time that was ruled out comes last."""
    dated = np.flatnonzero(~np.isnan(seconds))
    if outcome is not None:
        is_sure = outcome[dated] != 0
        dated = dated[is_sure | (np.bincount(stay[dated], is_sure, stays) == 0)[stay[dated]]]
    first, last = (each(stay[dated], seconds[dated], stays) for each in (lowest, highest))
    return first, int((last > first).sum())


def after_the_stay(event_at: Array, last_score: Array, name: str, remarks: Remarks) -> Array:
    """The events that count as none, for having come long after the stay's last score."""
    late = event_at > last_score + LONG_AFTER_DAYS * DAY
    if not late.any():
        return late
    text = (
        f"In {late.sum():,} of the stays it is over {LONG_AFTER_DAYS} days after the last score. "
        "Should an alert so long before count as catching it?"
    )
    options = {"no": "No: it came after the stay, which had no event", "keep": "Yes: keep them as events"}
    if remarks.ask(Problem(text, name, key=f"{name}:late", options=options)) != "no":
        return np.zeros_like(late)
    remarks.notes.append(
        Note(name, "Stays whose event came long after them, counted as none", int(late.sum()))
    )
    return late


def reconciled(outcome: Array, event_at: Array, plan: Plan, name: str, remarks: Remarks) -> Array:
    """Each stay's outcome, once it is settled where the outcome and the event's time disagree."""
    has_time = ~np.isnan(event_at)
    if untimed := int(((outcome == 1) & ~has_time).sum()):
        text = f"It is blank for {untimed:,} of the stays with an event, so no score is known to precede it."
        options = {"aside": "Set them aside, and count them beside the figures"}
        remarks.ask(Problem(f"{text} Fill it in.", name, key=f"{name}:untimed({untimed})", options=options))
    if timed := int(((outcome == 0) & has_time).sum()):
        text = f"It has a time for {timed:,} of the stays in which “{plan.outcome}” says no. Which is right?"
        options = {"ignore": "The outcome: ignore those times", "event": "The time: they had the event"}
        if remarks.ask(Problem(text, name, key=f"{name}:timed", options=options)) == "event":
            return np.where(has_time, 1, outcome)
    return np.where(np.isnan(outcome) & has_time, 1, outcome)
