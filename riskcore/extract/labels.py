"""Turn the distinct texts of a column into yes or no, a category, or a patient."""

from unicodedata import normalize

import numpy as np
import pyarrow.compute as pc

from riskcore.extract import spellings
from riskcore.extract.cells import Array, Cells, matches
from riskcore.extract.numbers import share_numeric
from riskcore.extract.reading import QUOTED, Reading, quotable
from riskcore.extract.spellings import NO, SYNONYMS, YES, label_key
from riskcore.spec import limits
from riskcore.spec.plan import Kind

USUAL = "usual"
SAMPLED = 200
_ROUNDED_ID = r"\d[.,]\d+e\+?\d+|\de\+\d+"


def _keys(cells: Cells) -> Array:
    return np.array([label_key(text) for text in cells.texts.to_pylist()], object)


def _among(keys: Array, words: frozenset[str] | set[str]) -> Array:
    return np.array([key in words for key in keys], bool)


def infer_kind(cells: Cells) -> Kind:
    if len(cells.texts) > SAMPLED:
        cells = Cells(cells.texts[:: len(cells.texts) // SAMPLED], np.arange(SAMPLED))
    if len(cells.texts) > limits.LEVELS and matches(cells.texts, r"|-?\d+(\.\d+)?").all():
        return "number"
    present = ~matches(cells.texts, spellings.NO_RESULT)
    keys = set(_keys(cells)[present])
    known = keys - spellings.UNKNOWN_CODES
    if (keys <= YES | NO and keys != {"f"}) or known == {"0", "1"}:
        return "yes_no"
    numeric = len(known) > 2 and share_numeric(cells.texts.filter(present), cells.counts[present]) > 0.5
    return "number" if numeric else "category"


def choices(cells: Cells) -> dict[str, str]:
    """The values of a column with few of them, for a user to choose from, with their counts."""
    if len(cells.texts) > 4 * QUOTED:
        return {}
    keys, present = _keys(cells), ~matches(cells.texts, spellings.NO_RESULT)
    found = {}
    for key in sorted(set(keys[present])):
        count, text = cells.counts[keys == key].sum(), cells.texts[int((keys == key).argmax())].as_py()
        if quotable(text, count):
            found[key] = f"{text} ({count:,} rows)"
    return found if len(found) <= QUOTED else {}


def _same_meaning(words: tuple[str, ...] | list[str]) -> set[str]:
    keys = {label_key(word) for word in words}
    return keys.union(*(group for group in (YES, NO) if keys & group))


def _stated_yes_no(column: Reading, keys: Array, missing: Array) -> tuple[Array, Array]:
    """By the values that the Plan names."""
    spec = column.spec
    yes = _among(keys, _same_meaning(spec.yes))
    no = ~yes & (_among(keys, _same_meaning(spec.no)) if spec.no else ~missing)
    if not yes.any() and not (spec.no and no[~missing].all()):
        column.refuse(f"No cell holds “{', '.join(spec.yes)}”{column.quote(~missing)}. Name another value.")
    else:
        column.unreadable(~(yes | no | missing), "yes or no")
    column.note(f"Read as yes: {', '.join(spec.yes)}", yes)
    column.note(f"Read as no{column.quote(no, counted=False)}", no)
    return yes, no


def _spelled_yes_no(column: Reading, keys: Array, missing: Array) -> tuple[Array, Array]:
    """By the usual spellings or, where the column holds other codes, by asking."""
    yes, no = _among(keys, YES), _among(keys, NO)
    other, both = ~(yes | no | missing), yes.any() and no.any()
    options = choices(column.cells)
    if not (other.any() and options) or (both and not column.matching(r"-?\d+(\.0)?")[other].all()):
        column.unreadable(other, "yes or no")
        return yes, no
    usual = {USUAL: "The usual yes and no; the other values are missing"} if both else {}
    topic = f"yes({'/'.join(options).replace('=', '')})"
    answer = column.ask(
        topic, "Which values mean yes? The others will mean no.", options | usual, several=True
    )
    if answer is None:
        return yes, ~yes
    if USUAL in answer.split("|"):
        column.note(f"Neither yes nor no, read as missing{column.quote(other, counted=False)}", other)
        return yes, no
    yes, offered = _among(keys, set(answer.split("|"))), _among(keys, set(options))
    # A value too rare to be shown was never offered, so it cannot be taken for a no.
    column.unreadable(~offered & ~missing, "one of the listed values")
    column.note(f"Read as yes: {answer.replace('|', ', ')}", yes)
    return yes, offered & ~yes


def read_yes_no(column: Reading) -> Array:
    distinct = len(column.cells.texts)
    if distinct > 4 * limits.LEVELS:
        column.refuse(
            f"It has {distinct:,} different values, and should hold yes or no. Choose another column."
        )
        return np.full(distinct, np.nan)
    keys, missing = _keys(column.cells), column.matching(spellings.NO_RESULT)
    yes, no = (_stated_yes_no if column.spec.yes else _spelled_yes_no)(column, keys, missing)
    blank = column.matching(spellings.BLANK) & ~yes
    if blank.any() and yes.any() and not no.any():
        counts = f"yes ({column.count(yes):,}) and blank ({column.count(blank):,})"
        options = {"no": "Blank means no", "missing": "Blank means not known"}
        if column.ask("blank", f"It holds only {counts}. Does blank mean no?", options) == "no":
            column.note("Blank, read as no", blank)
            no = blank
    column.note_missing(missing & ~yes & ~no)
    return np.where(yes, 1.0, np.where(no, 0.0, np.nan))


def _stated_levels(column: Reading, keys: Array) -> Array:
    """Positions among the Plan's levels. Anything else is missing, and never one of them."""
    levels = column.spec.levels
    values = np.full(len(keys), np.nan)
    for position, level in enumerate(levels):
        values[_among(keys, SYNONYMS.get(label_key(level), frozenset()) | {label_key(level)})] = position
    unmatched = np.isnan(values) & ~column.matching(spellings.NO_RESULT)
    if column.count(unmatched) > column.count(~np.isnan(values)) / 4:
        codes = sorted(sorted(set(keys[unmatched]), key=lambda key: (-column.count(keys == key), key))[:2])
        if len(levels) != 2 or len(codes) != 2 or not np.isnan(values).all() or not column.quote(unmatched):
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


def read_category(column: Reading) -> tuple[Array, tuple[str, ...]]:
    """The position of each text's level, and the levels."""
    distinct = len(column.cells.texts)
    keys = _keys(column.cells) if distinct <= 20 * limits.LEVELS else None
    if keys is not None and column.spec.levels:
        return _stated_levels(column, keys), column.spec.levels
    missing = column.matching(spellings.BLANK)
    if keys is None or len(set(keys[~missing])) > min(limits.LEVELS, max(10, len(column.cells.codes) / 3)):
        column.refuse(
            f"It has {distinct:,} different values, like an id or free text. A category may have at most "
            f"{limits.LEVELS}, each shared by several rows. Group them, or leave the column out."
        )
        return np.full(distinct, np.nan), ()
    column.note_missing(missing)
    commonest_last = sorted(zip(column.cells.counts, column.cells.texts.to_pylist(), keys, strict=True))
    names = {
        key: key if key.lstrip("-").isdigit() else normalize("NFC", text) for _, text, key in commonest_last
    }
    sexes = {level: _among(keys, words) for level, words in SYNONYMS.items()}
    if column.count(sexes["male"] | sexes["female"]) > 0.8 * column.count(~missing):
        for level, spelled in sexes.items():
            keys[spelled], names[level] = level, level.title()
    levels = sorted(set(keys[~missing]), key=lambda key: key.zfill(12) if key.isdigit() else key)
    values = np.array(
        [np.nan if gone else levels.index(key) for key, gone in zip(keys, missing, strict=True)]
    )
    return values, tuple(names[key] for key in levels)


def read_ids(column: Reading) -> Array:
    """Each id's rank as text, which no row order changes; -1 where there is no id."""
    blank = column.matching(f"{spellings.NO_RESULT}|{_ROUNDED_ID}")
    if blank.any() and (mangled := column.matching(_ROUNDED_ID)).any():
        column.refuse(
            "A spreadsheet has turned these ids into numbers like 1.23E+15 and lost their last digits, so "
            "different patients look alike. Export the ids again as text.", mangled,
        )  # fmt: skip
    column.note("No id, so each row counts as its own patient", blank)
    ranks = np.empty(len(blank), np.int32)
    ranks[pc.sort_indices(column.cells.texts).to_numpy()] = np.arange(len(blank))
    return np.where(blank, -1, ranks)
