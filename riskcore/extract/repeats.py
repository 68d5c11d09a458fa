"""Notice a file in which a score is written again and again in one stay."""

import re
from itertools import product
from typing import NamedTuple

import numpy as np

from riskcore.extract.cells import Cells, Sheet
from riskcore.extract.labels import is_blank_id
from riskcore.extract.reading import Reading, Remarks
from riskcore.extract.suggest import is_date
from riskcore.extract.times import DAY, Clock, read_times
from riskcore.spec.plan import Column
from riskcore.spec.problems import InputError, Problem

# So many rows of one id within so many days, for such a share of the file. No re-attendances come near it.
RUN, RUN_DAYS, SHARE_IN_RUNS = 4, 3, 0.3
ROWS_EACH_WITHOUT_DATES = 8
FEWEST_IDS, ROWS_LOOKED_AT = 10, 50_000
UNIX_TIME = 5e8  # no count of hours or minutes is so large
KEY, YES, NO = "repeats", "stays", "separate"
_STAY = "stay|encounter|enc|visit|admission|hospitali[sz]ation|episode|spell|csn|hadm|fin|account"
_PATIENT = "patient|pat|subject|person|study|record|case|mrn|nhs|hosp(ital)?(?=n)|pseudo|pid|id"
_ID = "({0})|.*({0})(occurrence|epic)?(id|identifier|no|num|nbr|number|key|csn)"
_TIME = r"time|date|dttm|hour|minute|iculos|offset|_at$|^ts?$|^when$"


class Noticed(NamedTuple):
    """The columns that seem to hold the stay and the score's time."""

    stay: str
    time: str
    rows_each: float

    @property
    def question(self) -> Problem:
        text = (
            f"Each “{self.stay}” has about {self.rows_each:,.0f} rows, close together in “{self.time}”. "
            "Are these repeated scores in one stay?"
        )
        options = {YES: "Yes: judge each stay once", NO: "No: each row is an attendance of its own"}
        return Problem(text, key=KEY, options=options)


def _runs_in_time(ids: Cells, times: Cells, sheet: Sheet) -> bool:
    """Judged on whole ids, of a large file only some."""
    every = len(ids.codes) // ROWS_LOOKED_AT + 1
    chosen = (np.arange(len(ids.texts)) % every == 0) & ~is_blank_id(ids.texts)
    if len(rows := np.flatnonzero(chosen[ids.codes])) < RUN:
        return False
    remarks = Remarks({"time:elapsed": "seconds"})  # its questions are asked when it is read in earnest
    seconds, clock, _ = read_times(Reading("time", Column(), times.take(rows), sheet, remarks))
    order = np.lexsort((seconds, ids.codes[rows]))
    who, when = ids.codes[rows][order], seconds[order]
    if clock is Clock.ELAPSED and not (when > UNIX_TIME).any():
        # With no unit to go by, it takes many rows at even steps to tell a time from a measurement.
        steps = np.diff(when)[who[1:] == who[:-1]]
        even = np.unique(steps[steps > 0], return_counts=True)[1].max(initial=0)
        return bool(len(rows) >= ROWS_EACH_WITHOUT_DATES * chosen.sum() and even > len(rows) / 2)
    span = when[RUN - 1 :] - when[: 1 - RUN]
    in_a_run = (who[RUN - 1 :] == who[: 1 - RUN]) & (span <= RUN_DAYS * DAY)
    return bool(in_a_run.sum() >= SHARE_IN_RUNS * len(rows))


def notice(sheet: Sheet, identifier: str | None = None, date: str | None = None) -> Noticed | None:
    """`identifier` and `date` are headers that a plan names. Others are tried by their names and shapes."""
    columns, rows, keys = sheet.columns, len(sheet.rows), sheet.header_keys
    named = [
        name for words in (_STAY, _PATIENT) for name in keys if re.fullmatch(_ID.format(words), keys[name])
    ]
    ids = [
        name
        for name in dict.fromkeys(filter(None, [*named, identifier]))
        if FEWEST_IDS <= len(columns[name].texts) <= (1 - SHARE_IN_RUNS) * rows
    ]
    times = [
        name
        for name in (columns if ids else ())
        if name == date or is_date(columns[name]) or re.search(_TIME, name, re.IGNORECASE)
    ]
    times = [name for name in times if not re.search("birth|dob|death|died", name, re.IGNORECASE)]
    times.sort(key=lambda name: -len(columns[name].texts))
    # Of the dates, only the most varied: another, such as that of registration, is the same for a patient.
    dates = [name for name in times if is_date(columns[name])]
    for stay, time in product(ids, [name for name in times if name not in dates[1:] or name == date]):
        if stay != time and _runs_in_time(columns[stay], columns[time], sheet):
            return Noticed(stay, time, rows / len(columns[stay].texts))
    return None


def ask_if_repeated(sheet: Sheet, identifier: str | None, date: str | None, remarks: Remarks) -> None:
    """It comes alone and first: taking each score for a patient gives a confident, wrong answer."""
    if remarks.answers.get(KEY) == NO or not (found := notice(sheet, identifier, date)):
        return
    if remarks.answers.get(KEY) != YES:
        raise InputError(found.question)
    raise InputError(
        "Name the stay, the score's time and the event's time: under “Change the plan”, or with "
        f"--stay {found.stay} --time {found.time} --event-time COLUMN."
    )
