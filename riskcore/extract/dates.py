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
LONGEST_LIKELY_DAYS = 10 * 365
_TIME = r"(?i)[T\s,:]+\d{1,2}:\d\d(:\d\d([.,]\d+)?)?\s*([ap]\.?m\.?)?\s*(z|utc|gmt|[-+]\d\d(:?\d\d)?)?$"
_YEAR_FIRST = {"%Y %m %d": r"\d{4} .*", "%Y%m%d": r"\d{8}", "%Y %b %d": r"\d{4} .*"}
_YEAR_LAST = ["%d %m", "%m %d", "%d %b", "%d %B", "%b %d", "%B %d"]
_SHORT_YEAR_FIRST = ["%y %m %d", "%y %b %d"]
_FORMATS = (
    _YEAR_FIRST
    | {f"{start} %Y": r".* \d{4}" for start in _YEAR_LAST}
    | {f"{start} %y": r"\w{1,9} \w+ \d\d" for start in _YEAR_LAST}
    | dict.fromkeys(_SHORT_YEAR_FIRST, r"\d\d \w+ \d\d")
    | {"%d%b%Y": rf"\d+{spellings.LETTER}+\d{{4}}"}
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


def _chosen(column: Reading, readings: dict[str, Array]) -> Array:
    """Among formats that read equally many cells, by asking which part comes first."""
    orders: dict[str, Array] = {}
    for form, days in readings.items():
        first = "year" if form in _SHORT_YEAR_FIRST else "day" if form.startswith("%d") else "month"
        if not any(np.array_equal(days, other, equal_nan=True) for other in orders.values()):
            orders.setdefault(first, days)
    if "year" in orders and len(orders) > 1:
        # Days taken for years spread over decades, which the other reading shows that they do not.
        spans = {first: np.nanmax(days) - np.nanmin(days) for first, days in orders.items()}
        if spans["year"] > max(LONGEST_LIKELY_DAYS, min(spans.values())):
            del orders["year"]
    usual = next(iter(orders))
    if len(orders) == 1:
        return orders[usual]
    parts = " and ".join([", ".join(list(orders)[:-1]), list(orders)[-1]]).capitalize()
    answer = column.ask(
        "order",
        f"{parts} cannot be told apart in these {column.count(~np.isnan(orders[usual])):,} dates. "
        "Which comes first?",
        {first: f"The {first}: {_span(days)}" for first, days in orders.items()},
        signed=usual,
    )
    return orders[answer or usual]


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
    values = _chosen(
        column, {form: days for form, days in readings.items() if read[form] == max(read.values())}
    )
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
