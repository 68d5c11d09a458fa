"""Notice a file in which a score is written again and again in one stay."""

import re
from typing import NamedTuple

import numpy as np

from riskcore.extract.cells import Cells, Sheet
from riskcore.extract.labels import is_blank_id
from riskcore.extract.reading import Reading, Remarks
from riskcore.extract.spellings import header_key
from riskcore.extract.suggest import is_date
from riskcore.extract.times import DAY, read_times
from riskcore.spec.plan import Column
from riskcore.spec.problems import InputError, Problem

# So many rows of one id within so many days, for such a share of the file. No re-attendances come near it.
RUN, RUN_DAYS, SHARE_IN_RUNS = 4, 3, 0.1
FEWEST_IDS, ROWS_LOOKED_AT = 10, 50_000
KEY, YES, NO = "repeats", "stays", "separate"
_NUMBER = "(csn)?(id|no|num|number|key)?"
_STAY = f"(icu|hosp|hospital|pat)?(stay|encounter|enc|visit|admission|episode|spell|csn|hadm){_NUMBER}"
_PATIENT = f"(patient|pat|subject|person|record|case|mrn|id){_NUMBER}"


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
    """Judged on whole ids, of a large file only some. A time that never changes in an id is no score's."""
    every = len(ids.codes) // ROWS_LOOKED_AT + 1
    chosen = (np.arange(len(ids.texts)) % every == 0) & ~is_blank_id(ids.texts)
    rows = np.flatnonzero(chosen[ids.codes])
    if len(rows) < RUN:
        return False
    answers = {"time:elapsed": "hours"}  # its questions are asked when it is read in earnest
    seconds = read_times(Reading("time", Column(), times.take(rows), sheet, Remarks(answers))).seconds
    order = np.lexsort((seconds, ids.codes[rows]))
    who, when = ids.codes[rows][order], seconds[order]
    span = when[RUN - 1 :] - when[: 1 - RUN]
    in_a_run = (who[RUN - 1 :] == who[: 1 - RUN]) & (span > 0) & (span <= RUN_DAYS * DAY)
    return bool(in_a_run.sum() >= SHARE_IN_RUNS * len(rows))


def notice(sheet: Sheet, identifier: str | None = None, date: str | None = None) -> Noticed | None:
    """`identifier` and `date` are headers that a plan names. Others are tried by their names and shapes."""
    columns, rows = sheet.columns, len(sheet.rows)
    named = [
        name for pattern in (_STAY, _PATIENT) for name in columns if re.fullmatch(pattern, header_key(name))
    ]
    ids = [name for name in named if len(columns[name].texts) >= FEWEST_IDS] + list(
        filter(None, [identifier])
    )
    ids = [name for name in dict.fromkeys(ids) if len(columns[name].texts) <= (1 - 2 * SHARE_IN_RUNS) * rows]
    if not ids:
        return None
    dates = [name for name in columns if name == date or is_date(columns[name])]
    hours = [
        name for name in columns if re.fullmatch(r"hours?|hr|iculos|hours?(since|from).*", header_key(name))
    ]
    for stay in ids:
        for time in sorted(dates, key=lambda name: -len(columns[name].texts)) + hours:
            if _runs_in_time(columns[stay], columns[time], sheet):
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
