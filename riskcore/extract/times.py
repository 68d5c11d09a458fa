"""Turn the distinct texts of a column into moments, to the second."""

import re
from dataclasses import replace
from enum import StrEnum
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from riskcore.extract import spellings
from riskcore.extract.cells import Array, Cells, matches
from riskcore.extract.dates import read_dates
from riskcore.extract.reading import Reading

MINUTE, HOUR, DAY = 60, 3600, 86_400
UNITS = {"hours": HOUR, "minutes": MINUTE, "days": DAY, "seconds": 1}
_DAY_AND_HOUR = r"^(?P<day>.+?)[Tt\s,]+(?P<hour>\d{1,2})$"
_AFTER_THE_HOUR = (
    r"(?i)^(?P<minute>[0-5]\d)(?::(?P<second>[0-6]\d(?:[.,]\d+)?))?\s*(?:(?P<half>[ap])\.?m\.?)?\s*"
    r"(?P<zone>z|utc|gmt|(?P<sign>[-+])(?P<zone_hours>\d\d):?(?P<zone_minutes>\d\d)?)?$"
)
_OTHER_FORMS = {
    r"^(\d\d[A-Za-z]{3}\d+):": r"\1 ",  # SAS
    r"( \d\d?)\.(\d\d)\.(\d\d(\.\d+)?( ?[APap][Mm])?)$": r"\1:\2:\3",  # Oracle
    r"(\d \d\d?)\.(\d\d)$": r"\1:\2",
    r"^(\d{8})T?(\d\d)(\d\d)(\d\d)": r"\1 \2:\3:\4",  # HL7
    r"^(\d{8}|\S+[-/.]\d+ )T?(\d\d)(\d\d)$": r"\1 \2:\3",
}
_SERIAL_DAY = r"[1-7]\d{4}"


class Clock(StrEnum):
    """Moments can be compared only if they are on one kind of clock."""

    LOCAL = "dates and times with no time zone"
    ZONED = "dates and times with a time zone"
    ELAPSED = "plain numbers"


class Times(NamedTuple):
    """For each row, seconds since 1970 or since the start of its stay; NaN where missing.

    at_midnight: it is a bare day, or its own clock says 00:00.
    """

    seconds: Array
    clock: Clock
    at_midnight: Array

    def take(self, rows: Array) -> "Times":
        return Times(self.seconds[rows], self.clock, self.at_midnight[rows])


def _numbers(found: pa.StructArray, part: str) -> Array:
    """One group of a pattern: 0 where it was absent, and NaN where the pattern did not match."""
    texts = pc.replace_substring(pc.struct_field(found, part), ",", ".")
    return pc.cast(pc.if_else(pc.equal(texts, ""), "0", texts), "float64").to_numpy(zero_copy_only=False)


def _has(found: pa.StructArray, part: str, pattern: str) -> Array:
    return matches(pc.struct_field(found, part).fill_null(""), pattern)


def _elapsed(column: Reading) -> Array | None:
    """Plain numbers, such as the hours since admission. Those that could be dates are left to be so."""
    texts, number = column.cells.texts, r"-?\d{1,10}([.,]\d+)?"
    if not matches(texts[:100], f"{number}|{spellings.NO_RESULT}").all():
        return None
    is_number = column.matching(number)
    if column.matching(rf"{_SERIAL_DAY}([.,]\d+)?|(19|20)\d{{6}}")[is_number].all():
        return None
    column.unreadable(~is_number & ~column.matching(spellings.NO_RESULT), "numbers")
    text = "It holds plain numbers, and no dates. What do they count?"
    unit = column.ask("elapsed", text, {unit: unit.capitalize() for unit in UNITS})
    values = pc.cast(pc.replace_substring(pc.if_else(is_number, texts, None), ",", "."), "float64")
    return (values.to_numpy(zero_copy_only=False) * UNITS[unit or "hours"]).round(3)


def _cut_at_the_colon(texts: pa.Array) -> tuple[pa.Array, Array, Array]:
    """The distinct pieces, and for each text its piece before the first colon and after it, or -1.

    Millions of distinct times have only thousands of pieces, so no pattern is tried on the times themselves.
    """
    first = texts[:20].to_pylist()
    for pattern, with_colons in _OTHER_FORMS.items():
        if any(re.search(pattern, text) for text in first):
            texts = pc.replace_substring_regex(texts, pattern, with_colons)
            break
    halves = pc.split_pattern(texts, ":", max_splits=1)
    pieces, starts = halves.values.dictionary_encode(), halves.offsets.to_numpy()
    codes = pieces.indices.to_numpy()
    return pieces.dictionary, codes[starts[:-1]], np.where(np.diff(starts) == 2, codes[starts[1:] - 1], -1)


def _days(column: Reading, texts: pa.Array, of_each_text: Array) -> Array:
    """Read as any column of dates is, with its questions."""
    coded = texts.dictionary_encode()
    every = Cells(coded.dictionary, coded.indices.to_numpy()[of_each_text]).take(slice(None))
    return read_dates(replace(column, cells=Cells(every.texts, every.codes[column.cells.codes])))[every.codes]


def read_times(column: Reading) -> Times:
    """A time with a zone becomes UTC, so that a change of the clocks adds no hour and loses none."""
    if (elapsed := _elapsed(column)) is not None:
        return Times(elapsed, Clock.ELAPSED, np.zeros(len(elapsed), bool)).take(column.cells.codes)
    pieces, before, after = _cut_at_the_colon(column.cells.texts)
    has_time, start = after >= 0, pc.extract_regex(pieces, _DAY_AND_HOUR)
    days_alone = pc.coalesce(pc.struct_field(start, "day"), pieces)
    days = _days(column, pa.concat_arrays([pieces, days_alone]), before + has_time * len(pieces))

    rest = pc.extract_regex(pieces, _AFTER_THE_HOUR)
    zone = HOUR * _numbers(rest, "zone_hours") + MINUTE * _numbers(rest, "zone_minutes")
    zone *= np.where(_has(rest, "sign", "-"), -1, 1)
    past_the_hour = MINUTE * _numbers(rest, "minute") + _numbers(rest, "second") - zone
    hour, half = _numbers(start, "hour"), _has(rest, "half", "a") + 2 * _has(rest, "half", "p")
    # For each piece, its hour on the 24-hour clock, before noon and after noon.
    hours = np.where(hour <= 24, [hour, hour % 12, hour % 12 + 12], np.nan)
    in_the_day = HOUR * hours[half[after], before] + past_the_hour[after]
    serial = pc.extract_regex(pieces, rf"^{_SERIAL_DAY}(?P<fraction>[.,]\d+)$")
    without_a_colon = np.nan_to_num(DAY * _numbers(serial, "fraction")).round()
    seconds = DAY * days + np.where(has_time, in_the_day, without_a_colon[before])
    column.unreadable(np.isnan(seconds) & ~np.isnan(days), "times of day")

    is_zoned = has_time & _has(rest, "zone", ".+")[after]
    if is_zoned.any() and (bare := ~is_zoned & ~np.isnan(seconds)).any():
        column.refuse("These times have no time zone, and the others have one. Export them all alike.", bare)
    at_midnight = seconds + np.where(has_time, zone[after], 0) == DAY * days
    return Times(seconds, Clock.ZONED if is_zoned.any() else Clock.LOCAL, at_midnight).take(
        column.cells.codes
    )
