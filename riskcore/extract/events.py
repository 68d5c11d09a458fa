"""Which stays had the event, and when: from the scores' own sheet, or from a second one."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from riskcore.extract.cells import Array, Cells
from riskcore.extract.reading import Remarks
from riskcore.extract.times import DAY, Times
from riskcore.extract.traces import highest, lowest
from riskcore.spec.plan import Plan, Repeats
from riskcore.spec.problems import Problem

MANY_UNMATCHED = 0.2
FEWEST_AT_MIDNIGHT = 3  # so many events never all fall on the stroke of it


def _as_a_spreadsheet_leaves_it(ids: pa.Array) -> pa.Array:
    return pc.replace_substring_regex(pc.utf8_upper(ids), r"^0*(\d+?)(\.0+)?$", r"\1")


def join(own: Cells, stay_of_text: Array, other: Cells) -> Array:
    """The stay of each row of the second sheet, or -1. `007` and `7` are one, unless that makes two alike."""
    known, wanted = map(_as_a_spreadsheet_leaves_it, (own.texts, other.texts))
    if pc.count_distinct(known).as_py() < len(known):
        known, wanted = own.texts, other.texts
    return np.append(stay_of_text, -1)[pc.index_in(wanted, known).fill_null(-1).to_numpy()][other.codes]


def check_matched(stay: Array, has_time: Array, name: str, remarks: Remarks) -> int:
    """How many events belong to no stay that has a score."""
    lost, events = int((has_time & (stay < 0)).sum()), int(has_time.sum())
    text = f"{lost:,} of the {events:,} events belong to no stay that has a score."
    if lost and lost == events:
        remarks.problems.append(Problem(f"{text} Export the stays' ids alike in both tables.", name))
    elif lost > MANY_UNMATCHED * events:
        text += " If their ids are only written differently, correct the file: they would count as no event."
        options = {"aside": "They were never scored: set them aside"}
        remarks.ask(Problem(text, name, key=f"{name}:unmatched({lost})", options=options))
    return lost


def check_clocks(scores: Times, events: Times, repeats: Repeats, remarks: Remarks) -> None:
    name, known = repeats.event_time, events.seconds[~np.isnan(events.seconds)]
    if not len(known):
        return
    has_days_only = len(np.unique(known)) >= FEWEST_AT_MIDNIGHT and not (known % DAY).any()
    if events.clock != scores.clock:
        text = f"It holds {events.clock}, and “{repeats.time}” holds {scores.clock}. Export both alike."
        remarks.problems.append(Problem(text, name))
    elif has_days_only and (scores.seconds % DAY > 0).any():
        text = "It has days and no times, so scores on the day of the event cannot be placed. Add them."
        options = {"midnight": "There are none: count only the scores of the days before"}
        remarks.ask(Problem(text, name, key=f"{name}:no-time", options=options))


def first_events(stay: Array, seconds: Array, stays: int) -> tuple[Array, int]:
    """Each stay's first event, and how many stays had a later one."""
    dated = (stay >= 0) & ~np.isnan(seconds)
    first, last = (each(stay[dated], seconds[dated], stays) for each in (lowest, highest))
    return first, int((last > first).sum())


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
