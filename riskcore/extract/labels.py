"""Turn the distinct texts of a column into a category or a patient, and tell which kind a column is."""

from collections.abc import Callable
from unicodedata import normalize

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from riskcore.extract import spellings
from riskcore.extract.cells import Array, Cells, matches
from riskcore.extract.numbers import share_numeric
from riskcore.extract.reading import FEWEST_SHARING, QUOTED, Reading, askable, is_code, shareable
from riskcore.extract.spellings import NO, SYNONYMS, YES, label_key
from riskcore.spec import limits
from riskcore.spec.plan import Kind

POOLED = "Other (rare values)"
SAMPLED = 200
MOST_CODES = 10
_BAND = r"\d+ ?(\+|[-–] ?\d+|to \d+)|\d\w* (or|and) \pL+|(over|under) \d+"
_ROUNDED_ID = r"\d[.,]\d+e\+?\d+|\de\+\d+"


def keys_of(cells: Cells) -> Array:
    return np.array([label_key(text) for text in cells.texts.to_pylist()], object)


def among(keys: Array, words: frozenset[str] | set[str]) -> Array:
    return np.array([key in words for key in keys], bool)


def has_bands(cells: Cells) -> bool:
    """`80+` or `9th or later` is the last of a few bands, and no unreadable number."""
    return len(cells.texts) <= QUOTED + 2 and bool((matches(cells.texts, _BAND) & (cells.counts >= 3)).any())


def infer_kind(cells: Cells) -> Kind:
    if len(cells.texts) > SAMPLED:
        cells = Cells(cells.texts[:: len(cells.texts) // SAMPLED], np.arange(SAMPLED))
    if len(cells.texts) > limits.LEVELS and matches(cells.texts, r"|-?\d+(\.\d+)?").all():
        return "number"
    present = ~matches(cells.texts, spellings.NO_RESULT)
    keys = set(keys_of(cells)[present])
    known = keys - spellings.UNKNOWN_CODES
    if (keys and keys <= YES | NO and keys != {"f"}) or known == {"0", "1"}:
        return "yes_no"
    if cells.is_category and len(known) <= limits.LEVELS:
        return "category"
    if has_bands(cells):
        return "category"
    # Beside 1, 2 and 3, `None` is the first step and no gap.
    if may_be_codes(cells) and "0" not in keys and matches(cells.texts, spellings.NONE).any():
        return "category"
    numeric = len(known) > 2 and share_numeric(cells.texts.filter(present), cells.counts[present]) > 0.5
    return "number" if numeric else "category"


def may_be_codes(cells: Cells) -> int:
    """How many numbers a column holds, if they are so few and so whole that they may be codes; or else 0."""
    if len(cells.texts) > 2 * MOST_CODES:
        return 0
    present = cells.texts.filter(~matches(cells.texts, spellings.NO_RESULT))
    return len(present) if 2 < len(present) <= MOST_CODES and matches(present, r"\d+(\.0)?").all() else 0


def choices(cells: Cells, may_show: Callable[[str, int], bool] = askable) -> dict[str, str]:
    """The values of a column with few of them, for a user to choose from, with their counts."""
    if len(cells.texts) > 4 * QUOTED:
        return {}
    keys, present = keys_of(cells), ~matches(cells.texts, spellings.UNRECORDED)
    found = {}
    for key in sorted(set(keys[present])):
        count, text = cells.counts[keys == key].sum(), cells.texts[int((keys == key).argmax())].as_py()
        if may_show(text, count):
            found[key] = f"{text} ({count:,} rows)"
    return found if len(found) <= QUOTED else {}


def _stated_levels(column: Reading, keys: Array) -> Array:
    """Positions among the Plan's levels. Anything else is missing, and never one of them."""
    levels = column.spec.levels
    values = np.full(len(keys), np.nan)
    for position, level in enumerate(levels):
        values[among(keys, SYNONYMS.get(label_key(level), frozenset()) | {label_key(level)})] = position
    unmatched = np.isnan(values) & ~column.matching(spellings.NO_RESULT)
    if column.count(unmatched) > column.count(~np.isnan(values)) / 4:
        codes = sorted(sorted(set(keys[unmatched]), key=lambda key: (-column.count(keys == key), key))[:2])
        are_shared = all(shareable(code, column.count(keys == code)) for code in codes)
        may_ask = column.quote(unmatched) and (are_shared or column.remarks.as_signed)
        if len(levels) != 2 or len(codes) != 2 or not np.isnan(values).all() or not may_ask:
            column.unreadable(unmatched, " or ".join(levels))
        elif answer := column.ask(
            f"codes({'/'.join(codes)})", f"What do its codes mean{column.quote(unmatched)}?",
            {a: f"{a} is {levels[1]} and {b} is {levels[0]}" for a, b in (codes, codes[::-1])},
        ):  # fmt: skip
            for code in codes:
                values[keys == code] = code == answer
                column.note(f"“{code}”, read as {levels[code == answer]}", keys == code)
    neither = np.isnan(values)
    spelled = column.quote(neither & (keys != ""), counted=False)
    column.note(f"Neither {' nor '.join(levels)}, read as missing{spelled}", neither)
    return values


def _gaps(column: Reading, keys: Array) -> Array:
    """The texts of a category that are no level. A dash is one, as beside `+` and `++`."""
    if column.remarks.as_signed:
        return column.matching(spellings.BLANK)
    missing = column.matching(spellings.EMPTY) & ~(among(keys, column.named) & (keys != ""))
    # Among two-letter codes, `NA` may be North America or sodium.
    doubtful, others = missing & (keys == "na"), keys[~missing]
    if not doubtful.any() or max(map(len, others), default=0) != 2 or not "".join(others).isalpha():
        return missing
    text = f"{column.count(doubtful):,} rows hold “NA”. What does it mean?"
    answer = column.ask("level(na)", text, {"level": "One of its values", "missing": "Missing"}, doubtful)
    return missing & ~doubtful if answer == "level" else missing


def _rare(column: Reading, keys: Array, missing: Array) -> set[str]:
    """Levels so rare that they may be a name or a remark. Codes, and what the plan names, cannot be."""
    if column.remarks.as_signed:
        return set()
    rows = pd.Series(column.cells.counts[~missing]).groupby(keys[~missing]).sum()
    safe = column.named | set(SYNONYMS)
    return {key for key in rows.index[rows < FEWEST_SHARING] if not is_code(key) and key not in safe}


def _refuse_as_text(column: Reading) -> tuple[Array, tuple[str, ...]]:
    distinct = len(column.cells.texts)
    column.refuse(
        f"It has {distinct:,} different values, like an id or free text. A category may have at most "
        f"{limits.LEVELS}, each shared by several rows. Group them, or leave the column out."
    )
    return np.full(distinct, np.nan), ()


def read_category(column: Reading) -> tuple[Array, tuple[str, ...]]:
    """The position of each text's level, and the levels' names. Rare levels share one name."""
    if len(column.cells.texts) > 20 * limits.LEVELS:
        return _refuse_as_text(column)
    keys = keys_of(column.cells)
    if column.spec.levels:
        return _stated_levels(column, keys), column.spec.levels
    missing = _gaps(column, keys)
    commonest_last = sorted(zip(column.cells.counts, column.cells.texts.to_pylist(), keys, strict=True))
    names = {
        key: key if key.lstrip("-").isdigit() else normalize("NFC", text) for _, text, key in commonest_last
    }
    sexes = {level: among(keys, words) for level, words in SYNONYMS.items()}
    if column.count(sexes["male"] | sexes["female"]) > 0.8 * column.count(~missing):
        for level, spelled in sexes.items():
            keys[spelled], names[level] = level, level.title()
    levels = sorted(set(keys[~missing]), key=lambda key: key.zfill(12) if key.isdigit() else key)
    rare = _rare(column, keys, missing)
    pooled = among(keys, rare)
    is_mostly_rare = column.count(pooled) > column.count(~missing) / 2
    shown = len(levels) if is_mostly_rare else len(levels) - len(rare)
    if shown > min(limits.LEVELS, max(10, len(column.cells.codes) / 3)):
        return _refuse_as_text(column)
    column.note_missing(missing)
    column.note(f"Values that fewer than {FEWEST_SHARING} rows share, pooled and not shown", pooled)
    position = {key: at for at, key in enumerate(levels)}
    values = np.array([np.nan if gone else position[key] for key, gone in zip(keys, missing, strict=True)])
    return values, tuple(POOLED if key in rare else names[key] for key in levels)


def is_blank_id(texts: pa.Array) -> Array:
    return matches(texts, f"{spellings.NO_RESULT}|{_ROUNDED_ID}")


def read_ids(column: Reading, if_blank: str = "No id, so each row counts as its own patient") -> Array:
    """Each id's rank as text, which no row order changes; -1 where there is no id."""
    blank = is_blank_id(column.cells.texts)
    if blank.any() and (mangled := column.matching(_ROUNDED_ID)).any():
        column.refuse(
            "A spreadsheet has turned these ids into numbers like 1.23E+15 and lost their last digits, so "
            "different patients look alike. Export the ids again as text.", mangled,
        )  # fmt: skip
    column.note(if_blank, blank)
    ranks = np.empty(len(blank), np.int32)
    ranks[pc.sort_indices(column.cells.texts).to_numpy()] = np.arange(len(blank))
    return np.where(blank, -1, ranks)
