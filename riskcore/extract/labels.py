"""Turn the distinct texts of a column into yes or no, a category, or a patient."""

import numpy as np
import pyarrow.compute as pc

from riskcore import limits
from riskcore.estimate import Array
from riskcore.extract import spellings
from riskcore.extract.cells import Cells, matches
from riskcore.extract.plan import Kind
from riskcore.extract.reading import QUOTED, Reading, quotable
from riskcore.extract.spellings import NO, SYNONYMS, YES, label_key

USUAL = "usual"


def _keys(cells: Cells) -> Array:
    return np.array([label_key(text) for text in cells.texts.to_pylist()], object)


def _among(keys: Array, words: frozenset[str] | set[str]) -> Array:
    return np.array([key in words for key in keys], bool)


def infer_kind(cells: Cells) -> Kind:
    texts, counts = cells.texts[:2000], cells.counts[:2000]
    present = ~matches(texts, spellings.NO_RESULT)
    keys = {label_key(text) for text in texts.filter(present)[:50].to_pylist()}
    if keys <= YES | NO and keys != {"f"}:
        return "yes_no"
    numeric = matches(
        texts, r"'?[<>≤≥]?=?\s*[-+−]?[\d.,][\d.,'’\s\x{a0}\x{202f}]*(e[-+]?\d+)?(/\d+)?(\s.*|%)?|-?inf"
    )
    return "number" if counts[numeric].sum() > counts[present].sum() / 2 and len(keys) > 2 else "category"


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


def read_yes_no(column: Reading) -> Array:
    missing = column.matching(spellings.NO_RESULT)
    options = choices(column.cells)
    if len(missing) > 4 * limits.LEVELS:
        column.refuse(
            f"It has {len(missing):,} different values, and should hold yes or no. Choose another column."
        )
        return np.full(len(missing), np.nan)
    keys = _keys(column.cells)
    yes, no = _among(keys, YES), _among(keys, NO)
    if column.spec.yes:
        yes = _among(keys, _same_meaning(column.spec.yes))
        no = ~yes & (_among(keys, _same_meaning(column.spec.no)) if column.spec.no else ~missing)
        if not yes.any() and not no[~missing].all() or not (yes.any() or column.spec.no):
            column.refuse(
                f"No cell holds “{', '.join(column.spec.yes)}”{column.quote(~missing)}. Name another value."
            )
            return np.full(len(missing), np.nan)
        column.note(f"Read as yes: {', '.join(column.spec.yes)}", yes)
        column.note("Other values, read as no", no)
    missing &= ~yes & ~no
    other = ~(yes | no | missing)
    coded = not (yes.any() and no.any()) or matches(column.cells.texts, r"\d+(\.0)?")[other].all()
    if other.any() and options and coded and not column.spec.yes:
        usual = (
            {USUAL: "The usual yes and no; the other values are missing"} if yes.any() and no.any() else {}
        )
        answer = column.ask(
            f"yes({'/'.join(options).replace('=', '')})", "Which values mean yes? The others will mean no.",
            options | usual, several=True,
        )  # fmt: skip
        if answer and USUAL not in answer.split("|"):
            yes = _among(keys, set(answer.split("|")))
            no = ~yes & ~missing
            column.note(f"Read as yes: {answer.replace('|', ', ')}", yes)
        missing = ~yes & ~no
    else:
        column.unreadable(other, "yes or no")
    blank = keys == ""
    if blank.any() and yes.any() and not no.any() and not other.any():
        text = f"It holds only yes ({column.count(yes):,}) and blank ({column.count(blank):,}). Does blank mean no?"
        if column.ask("blank", text, {"no": "Blank means no", "missing": "Blank means not known"}) == "no":
            column.note("Blank, read as no", blank)
            no, missing = blank, missing & ~blank
    column.note_missing(missing)
    return np.where(yes, 1.0, np.where(no, 0.0, np.nan))


def _stated_levels(column: Reading, keys: Array) -> Array:
    """Positions among the Plan's levels. Anything else is missing, and never one of them."""
    levels = column.spec.levels
    values = np.full(len(keys), np.nan)
    for position, level in enumerate(levels):
        values[_among(keys, SYNONYMS.get(label_key(level), frozenset()) | {label_key(level)})] = position
    unmatched = np.isnan(values) & ~column.matching(spellings.NO_RESULT)
    if column.count(unmatched) > column.count(~np.isnan(values)) / 4:
        codes = sorted(sorted(set(keys[unmatched]), key=lambda key: -column.count(keys == key))[:2])
        if len(levels) != 2 or len(codes) != 2 or not np.isnan(values).all() or not column.quote(unmatched):
            column.unreadable(unmatched, " or ".join(levels))
        elif answer := column.ask(
            f"codes({'/'.join(codes)})", f"What do its codes mean{column.quote(unmatched)}?",
            {a: f"{a} is {levels[1]} and {b} is {levels[0]}" for a, b in (codes, codes[::-1])},
        ):  # fmt: skip
            for code in codes:
                values[keys == code] = code == answer
    column.note(f"Neither {' nor '.join(levels)}, read as missing", np.isnan(values))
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
        key: text if key == text.casefold() or key[:1].isalpha() else key for _, text, key in commonest_last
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
    mangled = column.matching(r"\d([.,]\d+)?e\+\d+")
    if mangled.any():
        column.refuse(
            "A spreadsheet has turned these ids into numbers like 1.23E+15 and lost their last digits, so "
            "different patients look alike. Export the ids again as text.", mangled,
        )  # fmt: skip
    blank = column.matching(spellings.NO_RESULT)
    column.note("No id, so each row counts as its own patient", blank)
    ranks = np.empty(len(blank), np.int32)
    ranks[pc.sort_indices(column.cells.texts).to_numpy()] = np.arange(len(blank))
    return np.where(blank, -1, ranks)
