"""Turn the distinct texts of a column into numbers."""

import re

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from riskcore.estimate import Array
from riskcore.extract import spellings
from riskcore.extract.cells import matches
from riskcore.extract.reading import Reading

_PARTS = (
    r"^'?(?P<bound>[<>≤≥]?)=?[\s\x{a0}]*(?P<digits>[-+−]?[\d.,](?:[\d.,'’\s\x{a0}\x{202f}]*\d)?\.?(?:[eE][-+]?\d+)?)"
    r"(?P<over>\s*/\s*\d+)?[\s\x{a0}\x{202f}]*(?P<unit>%|[\pL/][\pL/ ²2]*)?$"
)
_POINT = r"[-+]?(\d+\.?\d*|\.\d+|[1-9]\d{0,2}(,\d{3})+(\.\d*)?|[1-9]\d?(,\d\d)+,\d{3}(\.\d*)?)(e[-+]?\d+)?"
_COMMA = r"[-+]?(\d+|\d*,\d+|[1-9]\d{0,2}(\.\d{3})+(,\d+)?)(e[-+]?\d+)?"
_SPACED = r"[-+−]?[1-9]\d{0,2}(['’\s\x{a0}\x{202f}]\d{3})+([.,]\d+)?"
EPIC_STAND_IN = 9_999_999
_STAND_INS = [int(digit * length) for digit in "189" for length in range(3, 10)]
_NEGATIVE_STAND_INS = [-1, -9, -99, -999, -9999]
OUTSIDE_TYPICAL = 0.05


def _floats(texts: pa.Array, valid: Array) -> Array:
    return pc.cast(pc.if_else(valid, texts, None), pa.float64()).to_numpy(zero_copy_only=False)


def _digits(column: Reading, digits: pa.Array, bounded: Array) -> Array:
    """Read each number with a decimal point or a decimal comma, as its own shape or its column shows."""
    ungrouped = pc.replace_substring_regex(digits, r"['’\s\x{a0}\x{202f}]", "")
    digits = pc.replace_substring(pc.if_else(matches(digits, _SPACED), ungrouped, digits), "−", "-")
    point = _floats(pc.replace_substring(digits, ",", ""), matches(digits, _POINT))
    swapped = pc.replace_substring(pc.replace_substring(digits, ".", ""), ",", ".")
    comma = _floats(swapped, matches(digits, _COMMA) & ~(bounded & matches(digits, r"[1-9]\d*,000")))
    only_point, only_comma = np.isnan(comma) & ~np.isnan(point), np.isnan(point) & ~np.isnan(comma)
    either = (point != comma) & ~np.isnan(point + comma)
    has_comma = matches(digits, ".*,.*")
    points, commas = (only_point & ~(bounded & has_comma)).any(), only_comma.any()
    # A workbook's true numbers are written with a point, so 1.234 is taken as 1234 only beside semicolons.
    dotted = (either & ~has_comma).any()
    if commas and not points and (column.sheet.semicolons or not dotted):
        only_comma |= either
    elif either.any() and (commas or not points and (column.sheet.semicolons or has_comma[either].any())):
        mark = "1,234" if has_comma[either].any() else "1.234"
        readings = ["1234", "1.234"] if mark == "1,234" else ["1.234", "1234"]
        answer = column.ask(
            "decimal",
            f"{column.count(either):,} cells such as {mark} can be read in two ways. Which is the decimal mark?",
            {"point": f"The point: it means {readings[0]}", "comma": f"The comma: it means {readings[1]}"},
            either,
        )
        only_comma |= either & (answer == "comma")
    column.note("Decimal commas, converted", only_comma)
    return np.where(only_comma, comma, point)


def _foreign_units(column: Reading, units: pa.Array) -> Array:
    """Cells whose written unit is not the Plan's or, where it has none, the column's commonest."""
    coded = units.dictionary_encode()
    keys = np.array([spellings.unit_key(unit) for unit in coded.dictionary.to_pylist()])[
        coded.indices.to_numpy()
    ]
    written = keys != ""
    if not written.any():
        return written
    names, positions = np.unique(keys[written], return_inverse=True)
    usual = spellings.unit_key(column.spec.unit) or names[np.bincount(positions).argmax()]
    column.note("Unit written in the cell, dropped", written & (keys == usual))
    return written & (keys != usual)


def parse(column: Reading) -> tuple[Array, Array]:
    """The number in each text (NaN where missing), and which were written as percentages."""
    texts = column.cells.texts
    plain = matches(texts, r"-?\d+(\.\d+)?(e[-+]?\d+)?")
    if not column.sheet.semicolons and matches(texts.filter(~plain), spellings.NO_RESULT).all():
        column.note_missing(~plain)
        return _floats(texts, plain), np.zeros(len(texts), bool)
    missing, infinite = column.matching(spellings.NO_RESULT), column.matching(r"[-+]?(inf|infinity|∞)")
    column.note_missing(missing)
    parts = pc.extract_regex(texts, _PARTS)
    bound, digits, over, unit = (part.fill_null("") for part in parts.flatten())
    below, above, paired = matches(bound, "[<≤]"), matches(bound, "[>≥]"), matches(over, ".+")
    values = _digits(column, digits, below | above)
    values = np.where(below & (values > 0), values / 2, values)
    column.note("Below the limit of detection, read as half the limit", below)
    column.note("Above the measuring range, read as the limit", above)
    if re.search("sys|sbp", column.name + column.spec.label, re.IGNORECASE):
        column.note("Written as systolic/diastolic, first number taken", paired)
    else:
        values[paired] = np.nan
    values[_foreign_units(column, unit)] = np.nan
    wanted = f"numbers in {column.spec.unit}" if column.spec.unit else "numbers"
    column.unreadable(np.isnan(values) & ~missing & ~infinite, wanted)
    return np.where(infinite, np.inf, values), matches(unit, "%")


def _without_stand_ins(column: Reading, values: Array) -> Array:
    """Ask about codes such as 999 that lie far from every real value."""
    suspect = np.isin(values, _STAND_INS)
    real = values[~suspect & ~np.isin(values, _NEGATIVE_STAND_INS) & ~np.isnan(values)]
    if column.spec.high is not None or not len(real):
        suspect[:] = False
    suspect &= values > (np.inf if column.spec.transform == "log" else 2 * np.abs(real).max(initial=0))
    if column.spec.low is None and len(real) > 10 and real.min() >= 0:
        suspect |= np.isin(values, _NEGATIVE_STAND_INS) & (values < -1 + 0.5 * (real.min() > 1))
    suspect |= values == EPIC_STAND_IN
    if not suspect.any():
        return values
    options = {"missing": "Treat them as missing"}
    if EPIC_STAND_IN in values:
        text = "9999999 stands for a result that is not a number. Export the text result, or confirm it as missing."
    else:
        text = f"These values look impossible{column.quote(suspect)}. Are they codes for a missing value?"
        options["keep"] = "They are real: keep them"
    if column.ask("impossible", text, options, suspect) == "keep":
        return values
    column.note("Stand-in codes, confirmed as missing", suspect)
    return np.where(suspect, np.nan, values)


def _in_plan_unit(column: Reading, values: Array) -> Array:
    if column.spec.typical is None:
        return values
    low, high = column.spec.typical

    def outside(factor: float) -> Array:
        return (values > 0) & ((values * factor < low) | (values * factor > high))

    allowed = OUTSIDE_TYPICAL * column.count(values > 0)
    if column.count(outside(1)) <= max(allowed, 2):
        return values
    smaller = column.count(outside(1) & (values < low)) > column.count(outside(1)) / 2
    factors = [10.0 ** (power if smaller else -power) for power in (3, 1, 2, 6)]
    fitting = [factor for factor in factors if column.count(outside(factor)) <= allowed][:1]
    times = f"{max(fitting[0], 1 / fitting[0]):,.0f}" if fitting else ""
    size = "smaller" if smaller else "larger"
    answer = column.ask(
        f"unit-{size}",
        f"{column.count(outside(1)):,} of {column.count(values > 0):,} values look "
        f"{f'about {times} times' if fitting else 'much'} {size} than expected"
        f"{f' in {column.spec.unit}' if column.spec.unit else ''}. Are they in another unit? "
        "If the file mixes units, export it again in one.",
        {f"{factor:g}": f"Yes: {'multiply' if smaller else 'divide'} all by {times}" for factor in fitting}
        | {"keep": "No: keep them as they are"},
    )
    if answer in (None, "keep"):
        return values
    column.note(f"Converted from another unit, times {answer}", ~np.isnan(values))
    return np.round(values * fitting[0], 12)


def _finite(column: Reading, values: Array) -> Array:
    infinite = np.abs(values) > 1e100
    if infinite.any():
        column.refuse("Infinite values. Replace them with a number, or leave them blank.", infinite)
    return np.where(infinite, np.nan, values)


def read_numbers(column: Reading) -> Array:
    values = _in_plan_unit(column, _without_stand_ins(column, _finite(column, parse(column)[0])))
    low = column.spec.low if column.spec.low is not None else -np.inf
    low = max(low, 0) if column.spec.transform == "log" else low
    invalid = (values < low) | (values > (np.inf if column.spec.high is None else column.spec.high))
    column.note("Impossible values, outside the valid range, read as missing", invalid)
    return np.where(invalid, np.nan, values)


def read_score(column: Reading) -> tuple[Array, str | None]:
    """A score as a probability, or as points, with the scale that it turned out to have."""
    values, percent = parse(column)
    values, scale = _finite(column, values), column.spec.scale
    bare = ~percent & ~np.isnan(values)
    if scale is None and ((values[bare] > 1) | (values[bare] < 0)).any():
        scale = column.ask(  # type: ignore[assignment]
            "scale",
            f"The score runs from {np.nanmin(values):.3g} to {np.nanmax(values):.3g}. What is its scale?",
            {"percent": "A percentage, from 0 to 100", "points": "Points or a marker, to be mapped to risk"},
        )
        if scale is None:
            return values, None
    if scale == "points":
        return _without_stand_ins(column, values), scale
    risk = np.where(percent | (scale == "percent"), np.round(values / 100, 15), values)
    if (impossible := (risk < 0) | (risk > 1)).any():
        column.refuse(
            "A risk must lie between 0 and 100%. Correct these, or state another scale.", impossible
        )
    if scale == "percent" and bare.any() and not percent.any() and np.nanmax(values) <= 1:
        options = {"percent": "Percentages: every risk is at most 1%", "probability": "Probabilities"}
        if column.ask("fractions", "No value is above 1. What are they?", options) == "probability":
            return values, scale
    return risk, scale or "probability"
