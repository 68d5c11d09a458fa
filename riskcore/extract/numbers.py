"""Turn the distinct texts of a column into numbers."""

import re
from collections import Counter

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from riskcore.extract import spellings
from riskcore.extract.cells import Array, matches
from riskcore.extract.reading import Reading
from riskcore.spec import limits

_GAP = r"\s\x{a0}\x{202f}"
_PARTS = (
    rf"^'?(?P<bound>[<>≤≥]?)=?[{_GAP}]*"
    rf"(?P<digits>[-+−]?[\d.,](?:[\d.,'’{_GAP}]*\d)?\.?(?:[eE][-+]?\d+)?)"
    rf"(?P<over>\s*/\s*\d+)?[{_GAP}]*(?P<unit>%|[\pL/°][\pL/ ²2]*)?$"
)
_PLAIN = r"-?\d+(\.\d+)?(e[-+]?\d+)?"
_POINT = r"[-+]?(\d+\.?\d*|\.\d+|[1-9]\d{0,2}(,\d{3})+(\.\d*)?|[1-9]\d?(,\d\d)+,\d{3}(\.\d*)?)(e[-+]?\d+)?"
_COMMA = r"[-+]?(\d+|\d*,\d+|[1-9]\d{0,2}(\.\d{3})+(,\d+)?)(e[-+]?\d+)?"
_THOUSANDS = r"-?[1-9]\d{0,2},\d{3}"
_SPACED = r"[-+−]?[1-9]\d{0,2}(['’\s\x{a0}\x{202f}]\d{3})+([.,]\d+)?"
_CAPPED = r"(?i)^([\d.,]+) ?(?:\+|(?:or|and) (?:more|over|older|above))$"
_ORDINAL = r"(st|nd|rd|th)( .*)?"
EPIC_STAND_IN = 9_999_999
_STAND_INS = [88, 99] + [int(digit * length) for digit in "189" for length in range(3, 10)]
_NEGATIVE_STAND_INS = [-1, -9, -99, -999, -9999]
# Format 1 never asked about these, so its answers do not cover them.
_LATER_STAND_INS = [99.9, 99.99, 777, 888.8, 997, 998, 999.9, 999.99, 7777, 9997, 9998, 9999.9, 9999.99]
_LATER_NEGATIVE_STAND_INS = [-99.9, -99.99, -999.9, -999.99, -9999.9, -9999.99]
STRAY_SHARE = 0.01
OUTSIDE_TYPICAL = 0.05


def _floats(texts: pa.Array, valid: Array) -> Array:
    return pc.cast(pc.if_else(valid, texts, None), pa.float64()).to_numpy(zero_copy_only=False)


def _parts(texts: pa.Array) -> list[pa.Array]:
    return [part.fill_null("") for part in pc.extract_regex(texts, _PARTS).flatten()]


def share_numeric(texts: pa.Array, counts: Array) -> float:
    """The share of rows that hold a number, bare or in one unit. `3a` and `2 North` are labels."""
    _, digits, _, unit = _parts(texts)
    units = pc.value_counts(unit.filter(matches(unit, "%|..+") & ~matches(unit, _ORDINAL)))
    words, uses = units.field("values"), units.field("counts").to_numpy()
    # An unknown word is a unit only after more numbers than a category may have levels.
    repeated = words.filter(uses > np.where(matches(words, spellings.UNIT), 1, limits.LEVELS)).to_pylist()
    numeric = matches(digits, ".+") & pc.is_in(unit, pa.array(["", *repeated])).to_numpy(zero_copy_only=False)
    return float(counts[numeric].sum() / counts.sum())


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
    # Elsewhere, and in a workbook's true numbers, 1.234 is simply a decimal.
    points_may_group = column.sheet.decimal_commas
    if commas and not points and (points_may_group or has_comma[either].all()):
        only_comma |= either
    elif either.any() and (commas or (not points and (points_may_group or has_comma[either].any()))):
        mark, as_point, as_comma = (
            ("1,234", 1234, 1.234) if has_comma[either].any() else ("1.234", 1.234, 1234)
        )
        answer = column.ask(
            "decimal",
            f"{column.count(either):,} cells such as {mark} can be read in two ways. "
            "Which is the decimal mark?",
            {"point": f"The point: it means {as_point}", "comma": f"The comma: it means {as_comma}"},
            either,
        )
        only_comma |= either & (answer == "comma")
    column.note("Decimal commas, converted", only_comma)
    return np.where(only_comma, comma, point)


def _foreign_units(column: Reading, units: pa.Array) -> Array:
    """Cells whose written unit is not the column's: an age of `6 months` is not 6."""
    coded = units.dictionary_encode()
    keys, positions = (
        [spellings.unit_key(unit) for unit in coded.dictionary.to_pylist()],
        coded.indices.to_numpy(),
    )
    rows: Counter[str] = Counter()
    for key, count in zip(keys, np.bincount(positions, column.cells.counts), strict=True):
        rows[key] += count if key else 0
    usual = max(sorted(rows), key=lambda key: rows[key])
    named = usual in re.split(r"[\s_()\[\]]+", column.name.lower())
    if column.spec.unit or not (
        named or usual in spellings.IMPLIED_UNITS or rows[usual] > len(column.cells.codes) / 2
    ):
        usual = spellings.unit_key(column.spec.unit)
    written, same = np.array([key != "" for key in keys]), np.array([key == usual for key in keys])
    column.note("Unit written in the cell, dropped", (written & same)[positions])
    return (written & ~same)[positions]


def _plain(column: Reading) -> Array | None:
    """The usual column, of bare numbers and gaps, at a fraction of the cost. None for any other."""
    texts = column.cells.texts
    plain, commas = matches(texts, _PLAIN), np.zeros(len(texts), bool)
    if column.sheet.decimal_commas:
        if matches(texts.filter(plain), r".*\..*").any():
            return None
        commas = matches(texts, r"-?\d+,\d+")
        if commas.any() and matches(texts.filter(commas)[:100], _THOUSANDS).all():
            return None
        texts = pc.replace_substring(texts, ",", ".")
    rest = ~(plain | commas)
    if not matches(column.cells.texts.filter(rest), spellings.NO_RESULT).all():
        return None
    column.note_missing(rest)
    column.note("Decimal commas, converted", commas)
    return _floats(texts, ~rest)


def parse(column: Reading) -> tuple[Array, Array]:
    """The number in each text (NaN where missing), and which were written as percentages."""
    if (values := _plain(column)) is not None:
        return values, np.zeros(len(values), bool)
    missing, infinite = column.matching(spellings.NO_RESULT), column.matching(spellings.INFINITE)
    column.note_missing(missing)
    texts = column.cells.texts
    if not column.remarks.as_signed:
        texts = pc.replace_substring_regex(texts, _CAPPED, r">\1")
    bound, digits, over, unit = _parts(texts)
    below, above, paired = matches(bound, "[<≤]"), matches(bound, "[>≥]"), matches(over, ".+")
    values = _digits(column, digits, below | above)
    values = np.where(below & (values > 0), values / 2, values)
    column.note("Below the limit of detection, read as half the limit", below)
    column.note("Above the measuring range, read as the limit", above)
    if re.search(spellings.SYSTOLIC, f"{column.name} {column.spec.label}", re.IGNORECASE):
        column.note("Written as systolic/diastolic, first number taken", paired)
    else:
        values[paired] = np.nan
    values[_foreign_units(column, unit)] = np.nan
    wanted = f"numbers in {column.spec.unit}" if column.spec.unit else "numbers"
    column.unreadable(np.isnan(values) & ~missing & ~infinite, wanted)
    return np.where(infinite, np.inf, values), matches(unit, "%")


def _is_spike(column: Reading, values: Array, code: int) -> bool:
    """Whether far more rows hold a code than hold any value near it."""
    near = (np.abs(values - code) < code / 5) & (values != code)
    return column.count(values == code) >= 5 * max(1, column.cells.counts[near].max(initial=0))


def _stand_ins(column: Reading, values: Array) -> Array:
    """Codes such as 999 and -1 that lie far from every real value, or stand out among them."""
    high, negative = np.isin(values, _STAND_INS), np.isin(values, _NEGATIVE_STAND_INS)
    if not column.remarks.as_signed:
        high |= np.isin(values, _LATER_STAND_INS)
        negative |= np.isin(values, _LATER_NEGATIVE_STAND_INS)
    real = values[~high & ~negative & ~np.isnan(values)]
    suspect = values == EPIC_STAND_IN
    if not len(real):
        return suspect
    far = np.abs(values) > 2 * np.abs(real).max()
    if column.spec.high is None:
        nines = [code for code in np.unique(values[high]) if code >= 999 and str(code)[0] == "9"]
        spikes = [code for code in nines if _is_spike(column, values, code)]
        suspect |= (high & far) | np.isin(values, spikes)
    if column.spec.low is None:
        suspect |= negative & (far | ((real.min() >= 0) & (len(real) > 1)))
    return suspect


def _without_labelled_codes(column: Reading, values: Array) -> Array:
    options = {"missing": "A code: treat it as missing", "keep": "A measurement: keep it"}
    for code, label in column.cells.labels.items():
        if not (coded := values == code).any():
            continue
        text = f"{column.count(coded):,} rows hold {code:.10g}, which the file labels “{label}”. What is it?"
        if column.ask(f"value({code:.10g})", text, options, coded) != "keep":
            column.note(f"{code:.10g}, labelled “{label}”, confirmed as missing", coded)
            values = np.where(coded, np.nan, values)
    return values


def without_stand_ins(column: Reading, values: Array) -> Array:
    values = _without_labelled_codes(column, values)
    suspect = _stand_ins(column, values) & ~np.isin(values, list(column.cells.labels))
    if not suspect.any():
        return values
    codes = [f"{code:.10g}" for code in np.unique(values[suspect])]
    options = {"missing": "Treat them as missing"}
    if EPIC_STAND_IN in values:
        text = "9999999 stands for a result that is not a number. "
        text += "Export the text result, or confirm it as missing."
    else:
        text = f"These values look impossible: {', '.join(codes)}. Are they codes for a missing value?"
        options["keep"] = "They are real: keep them"
    topic = column.restate("impossible", "/".join(codes))
    if column.ask(topic, text, options, suspect, signed="keep") == "keep":
        return values
    column.note("Stand-in codes, confirmed as missing", suspect)
    return np.where(suspect, np.nan, values)


def _strays(column: Reading, values: Array) -> Array:
    """A few values that empty space parts from a compact, positive quantity, such as an age of 650 or -45.

    A skewed marker has no such space: its tail runs on past three times the median.
    """
    strays = np.zeros(len(values), bool)
    if column.remarks.as_signed or (values > 0).sum() < 20:
        return strays
    known = ~np.isnan(values)
    median = np.quantile(values[known], 0.5, weights=column.cells.counts[known], method="inverted_cdf")
    below, above = values < 0, values > 3 * median
    body = values[(values >= 0) & (values <= 3 * median)]
    if median <= 0 or column.count(below | above) > max(2, STRAY_SHARE * len(column.cells.codes)):
        return strays
    if column.spec.low is None and (values[below] < body.min() - median / 2).all():
        strays |= below
    if column.spec.high is None and column.spec.transform != "log" and (values[above] > 2 * body.max()).all():
        strays |= above
    return strays


def _without_strays(column: Reading, values: Array) -> Array:
    # Codes that were confirmed as real are not asked about twice.
    strays = _strays(column, np.where(_stand_ins(column, values), np.nan, values))
    if not strays.any():
        return values
    # A longer number may be an id in the wrong column.
    shown = ", ".join(f"{value:g}" for value in np.unique(values[strays & (np.abs(values) < 10_000)])[:5])
    text = f"Some values{f' ({shown})' if shown else ''} lie far from all the others. Are they mistakes?"
    options = {"missing": "Treat them as missing", "keep": "They are real: keep them"}
    if column.ask(column.covering("far", strays), text, options, strays) == "keep":
        return values
    column.note("Far from all other values, confirmed as missing", strays)
    return np.where(strays, np.nan, values)


def _unit_factor(column: Reading, values: Array) -> float:
    """What takes the file's values into the plan's unit."""
    if column.spec.typical is None:
        return 1
    low, high = column.spec.typical

    def outside(factor: float) -> Array:
        return (values > 0) & ((values * factor < low) | (values * factor > high))

    allowed = OUTSIDE_TYPICAL * column.count(values > 0)
    if column.count(outside(1)) <= max(allowed, 2):
        return 1
    smaller = column.count(outside(1) & (values < low)) > column.count(outside(1)) / 2
    factors = [10.0 ** (power if smaller else -power) for power in (3, 1, 2, 6)]
    fitting = [factor for factor in factors if column.count(outside(factor)) <= allowed][:1]
    times = f"{max(fitting[0], 1 / fitting[0]):,.0f}" if fitting else ""
    size = "smaller" if smaller else "larger"
    answer = column.ask(
        column.covering(f"unit-{size}", outside(1)),
        f"{column.count(outside(1)):,} of {column.count(values > 0):,} values look "
        f"{f'about {times} times' if fitting else 'much'} {size} than expected"
        f"{f' in {column.spec.unit}' if column.spec.unit else ''}. Are they in another unit? "
        "If the file mixes units, export it again in one.",
        {f"{factor:g}": f"Yes: {'multiply' if smaller else 'divide'} all by {times}" for factor in fitting}
        | {"keep": "No: keep them as they are"},
    )
    if answer in (None, "keep"):
        return 1
    column.note(f"Converted from another unit, times {answer}", ~np.isnan(values))
    return fitting[0]


def finite(column: Reading, values: Array) -> Array:
    infinite = np.abs(values) > 1e100
    if infinite.any():
        column.refuse("Infinite values. Replace them with a number, or leave them blank.", infinite)
    return np.where(infinite, np.nan, values)


def read_numbers(column: Reading) -> tuple[Array, float]:
    """The values in the plan's unit, and the factor that took them there."""
    values = without_stand_ins(column, finite(column, parse(column)[0]))
    values = _without_strays(column, values)
    if (factor := _unit_factor(column, values)) != 1:
        values = np.round(values * factor, 12)
    low = column.spec.low if column.spec.low is not None else -np.inf
    low = max(low, 0) if column.spec.transform == "log" else low
    invalid = (values < low) | (values > (np.inf if column.spec.high is None else column.spec.high))
    column.note("Impossible values, outside the valid range, read as missing", invalid)
    return np.where(invalid, np.nan, values), factor
