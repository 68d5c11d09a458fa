"""Turn the distinct texts of a column into days, in one format for the whole column."""

import datetime

import numpy as np
import pandas as pd
import pyarrow.compute as pc

from riskcore.extract import spellings
from riskcore.extract.cells import Array, matches
from riskcore.extract.reading import Reading

EPOCH = datetime.date(1970, 1, 1)
EXCEL_EPOCH_DAYS = 25_569
FAR_DAYS = 2 * 365
_TIME = r"(?i)[T\s,:]+\d{1,2}:\d\d(:\d\d([.,]\d+)?)?\s*([ap]\.?m\.?)?\s*(z|utc|gmt|[-+]\d\d(:?\d\d)?)?$"
_YEAR_FIRST = {"%Y %m %d": r"\d{4} .*", "%Y%m%d": r"\d{8}", "%Y %b %d": r"\d{4} .*"}
_YEAR_LAST = ["%d %m", "%m %d", "%d %b", "%d %B", "%b %d", "%B %d"]
_FORMATS = (
    _YEAR_FIRST
    | {f"{start} %Y": r".* \d{4}" for start in _YEAR_LAST}
    | {f"{start} %y": r"\w{1,9} \w+ \d\d" for start in _YEAR_LAST}
    | {"%d%b%Y": r"\d+\pL+\d{4}"}
)


def to_date(days: float) -> datetime.date:
    return EPOCH + datetime.timedelta(days=int(days))


def in_words(date: datetime.date) -> str:
    return f"{date.day} {date:%B %Y}"


def _span(days: Array) -> str:
    return f"{in_words(to_date(np.nanmin(days)))} to {in_words(to_date(np.nanmax(days)))}"


def _stragglers(column: Reading, days: Array) -> Array:
    """Dates years beyond all the others. One such slip would move the follow-up cut-off."""
    known = np.unique(days[~np.isnan(days)])
    far = np.zeros(len(days), bool)
    for gap in np.flatnonzero(np.diff(known) > FAR_DAYS):
        for side in (days <= known[gap], days > known[gap]):
            if column.count(side) <= len(column.cells.codes) / 100:
                far |= side
    options = {"missing": "Treat them as missing", "keep": "They are right: keep them"}
    text = "These dates lie years from all the others. Are they mistakes?"
    return far & bool(far.any() and column.ask("far", text, options, far) == "missing")


def read_dates(column: Reading) -> Array:
    """Days since 1970; the time of day is dropped."""
    missing = column.matching(spellings.NO_RESULT)
    column.note_missing(missing)
    days = pc.replace_substring_regex(column.cells.texts, _TIME, "")
    days = pc.replace_substring_regex(days, r"^(\d{5})[.,]\d+$", r"\1")
    coded = pc.replace_substring_regex(days, r"[-/.,\s]+", " ").dictionary_encode()
    texts, positions = coded.dictionary, coded.indices.to_numpy()

    serial = pc.cast(pc.if_else(matches(texts, r"[1-7]\d{4}"), texts, None), "float64")
    readings = {"serial": serial.to_numpy(zero_copy_only=False)[positions] - EXCEL_EPOCH_DAYS}
    for form, shape in _FORMATS.items():
        if (shaped := matches(texts, shape)).any():
            parsed = pd.to_datetime(pc.if_else(shaped, texts, "").to_pylist(), format=form, errors="coerce")
            parsed = parsed.where((parsed.year > 1900) & (parsed.year < 2200))
            readings[form] = ((parsed - pd.Timestamp(EPOCH)) / pd.Timedelta(days=1)).to_numpy()[positions]
    read = {form: column.count(~np.isnan(values)) for form, values in readings.items()}
    best = [form for form in readings if read[form] == max(read.values())]
    values = readings[best[0]]
    if len(best) > 1 and not np.array_equal(values, readings[best[1]], equal_nan=True):
        orders = {"day": values, "month": readings[best[1]]}
        answer = column.ask(
            "order",
            f"Day and month cannot be told apart in these {read[best[0]]:,} dates. Which comes first?",
            {first: f"The {first}: {_span(days)}" for first, days in orders.items()},
        )
        values = orders[answer or "day"]
    unread = np.isnan(values) & ~missing
    if (other_format := unread & ~np.isnan(list(readings.values())).all(axis=0)).any():
        column.refuse(
            "These dates are in another format than the rest. Export them all as YYYY-MM-DD.", other_format
        )
    else:
        column.unreadable(unread, "dates")
    far = _stragglers(column, values)
    column.note("Dates far from the others, confirmed as missing", far)
    values = np.where(far, np.nan, values)
    if not np.isnan(values).all():
        column.note(f"Dates from {_span(values)}", ~np.isnan(values))
    return values
