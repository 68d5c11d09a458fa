"""Turn the distinct texts of a column into yes or no. In an outcome, this decides who counts as an event."""

import numpy as np

from riskcore.extract import spellings
from riskcore.extract.cells import Array, Note
from riskcore.extract.labels import among, choices, keys_of
from riskcore.extract.reading import QUOTED, Reading, askable, digest, quotable, shareable
from riskcore.extract.spellings import GRADES, NO, NO_EVENT, YES, label_key
from riskcore.spec import limits
from riskcore.spec.plan import Column

USUAL = "usual"
_NONE = frozenset(spellings.NONE.split("|"))


def answered_events(name: str, answers: dict[str, str]) -> set[str]:
    """The values of a column that were answered to mean yes."""
    listed = [answer for key, answer in answers.items() if key.startswith(f"{name}:yes(")]
    return {value for answer in listed for value in answer.split("|")} - {USUAL}


def _same_meaning(words: tuple[str, ...]) -> set[str]:
    """`Yes` stands for `Y` and `1` too. An `F` may be for fatal, and so stands for itself."""
    keys = {label_key(word) for word in words}
    return keys.union(*(group for group in (YES, NO) if keys & group - {"t", "f"}))


def _none_as_a_grade(column: Reading, keys: Array, rest: Array) -> Array:
    """`None` is a result beside `Minor`, or alone. Beside `Alive` it may be an export's word for a gap."""
    none = column.matching(spellings.NONE) & rest
    others = rest & ~column.matching(spellings.NO_RESULT)
    return none & bool(among(keys, GRADES)[others].all() and not column.remarks.as_signed)


def _may_be_no(column: Reading, rest: Array) -> Array:
    return rest & ~column.matching(f"{spellings.NO_RESULT}|{spellings.NOT_FOLLOWED}")


def _plainly_no(column: Reading, keys: Array, yes: Array, rest: Array) -> Array:
    """Once the event is named: words for no event, the steps of a scale, or the only other value."""
    if column.remarks.as_signed:
        return rest
    possible = _may_be_no(column, rest) & ~among(keys, spellings.UNKNOWN_CODES)
    plain, others = set(NO_EVENT | GRADES | NO), set(keys[possible])
    if len(others) == 1 and askable(min(others), column.count(possible)):
        plain |= others
    steps = sorted({int(key) for key in keys[possible | yes] if key.isdecimal()})
    unused = 1 if len(steps) > 3 else 0  # a longer scale may have a step that no patient is on
    if steps and steps[-1] - steps[0] < len(steps) + unused:
        plain |= set(map(str, steps))
    return (possible & among(keys, plain)) | _none_as_a_grade(column, keys, rest)


def _settle(column: Reading, keys: Array, yes: Array, no: Array, unsettled: Array) -> tuple[Array, Array]:
    """Ask what each remaining value means. Those in one or two rows are asked about together."""
    yes, no, unsettled = yes.copy(), no.copy(), unsettled.copy()
    options = {"yes": "Yes", "no": "No", "missing": "Not known"}
    if column.is_outcome:
        options = {"yes": "The event", "no": "No event", "missing": "Not known: leave these rows out"}
    values = sorted(set(keys[unsettled]))
    is_worded = column.is_outcome or column.spec.yes
    for key in values if is_worded and len(values) <= QUOTED and not column.remarks.as_signed else []:
        spelled = keys == key
        text, count = column.cells.texts[int(spelled.argmax())].as_py(), column.count(spelled)
        if count < 3 or not quotable(text, count):
            continue
        topic = f"value({key.replace('=', '') if shareable(text, count) else digest({key})})"
        shown = f"“{text}”" if askable(text, count) else "one text that is too rare to show"
        answer = column.ask(topic, f"{count:,} rows hold {shown}. What does it mean?", options, spelled)
        yes |= spelled & (answer == "yes")
        no |= spelled & (answer == "no")
        unsettled &= ~spelled
        column.note_each("confirmed as missing", spelled & (answer == "missing"))
    other = {"no": "Count them as no"} if is_worded else {}
    no |= unsettled & (column.unreadable(unsettled, "yes or no", other) == "no")
    return yes, no


def _is_settled(spec: Column) -> bool:
    """Whether an analysis may have filled the column in, so that its values are those of an earlier file."""
    return bool(spec.no or spec.kind)


def _with_lists_split(column: Reading) -> Column:
    """`4,5` names two values, and `Died, in hospital` one: a cell holds it whole."""
    if _is_settled(column.spec) or not column.spec.yes:
        return column.spec
    held = {text.casefold() for text in column.cells.texts.to_pylist()}
    lists = ([value] if value.strip().casefold() in held else value.split(",") for value in column.spec.yes)
    return column.spec.but(yes=[part.strip() for parts in lists for part in parts if part.strip()])


def _stated(column: Reading, keys: Array, missing: Array) -> tuple[Array, Array, Array]:
    """Yes, no and unsettled, by the values that the Plan names."""
    spec = column.spec
    stated_no = among(keys, set(map(label_key, spec.no)))
    yes = among(keys, set(map(label_key, spec.yes))) | (among(keys, _same_meaning(spec.yes)) & ~stated_no)
    rest = ~yes & ~missing
    absent = " or ".join(f"“{value}”" for value in spec.yes if _same_meaning((value,)).isdisjoint(keys))
    if absent and not (spec.no or (_is_settled(spec) and yes.any())):
        column.refuse(f"No cell holds {absent}{column.quote(rest)}. Name another value.")
        return yes, ~yes, np.zeros(len(yes), bool)
    if absent and not column.remarks.as_signed:
        column.remarks.notes.append(
            Note(column.name, f"No cell holds {absent}, which the plan counts as yes")
        )
    no = ~yes & among(keys, _same_meaning(spec.no)) if spec.no else _plainly_no(column, keys, yes, rest)
    return yes, no, rest & ~no


def _spelled(column: Reading, keys: Array, missing: Array) -> tuple[Array, Array, Array]:
    """Yes, no and unsettled, by the usual spellings or, where the column holds other codes, by asking."""
    yes, no, no_result = among(keys, YES), among(keys, NO), column.matching(spellings.NO_RESULT)
    other = ~(yes | no | (no_result if yes.any() != no.any() else missing))
    both, as_signed = yes.any() and no.any(), column.remarks.as_signed
    options = choices(column.cells, quotable if as_signed else askable) if other.any() else {}
    if not options or (both and not column.matching(r"-?\d+(\.0)?")[other].all()):
        return yes, no, other
    usual = {USUAL: "The usual yes and no; the other values are missing"} if both else {}
    results = {key for key in keys[~no_result] if as_signed or shareable(key, column.count(keys == key))}
    topic = f"yes({'/'.join(key for key in options if key in results).replace('=', '')})"
    text = f"Which values mean {'the event' if column.is_outcome else 'yes'}?"
    answer = column.ask(topic, text, options | usual, several=True)
    if answer is None:
        return yes, ~yes, np.zeros(len(yes), bool)
    offered = among(keys, set(options))
    if USUAL in answer.split("|"):
        column.note_each("read as missing", other & offered)
        return yes, no, other & ~offered
    yes = among(keys, set(answer.split("|")))
    rest = ~yes & ~missing
    if as_signed:
        no = offered & rest
    elif column.is_outcome:
        no = _plainly_no(column, keys, yes, rest)
    else:  # a value too rare to be shown was never offered, so it cannot be taken for a no
        no = (offered & _may_be_no(column, rest)) | _none_as_a_grade(column, keys, rest)
    return yes, no, rest & ~no


def _blank_may_be_no(column: Reading, keys: Array, blank: Array, no: Array) -> bool:
    """Whether the column may list events alone, as `MI`, `Stroke` and blank do."""
    if not no.any():
        return True
    if column.remarks.as_signed or not column.is_outcome or among(keys, NO | NO_EVENT | _NONE)[no].any():
        return False
    return column.count(blank) > column.count(no) or f"{column.name}:blank" in column.remarks.answers


def _blanks_that_mean_no(column: Reading, blank: Array, yes: Array, no: Array) -> Array:
    others = f", other named values ({column.count(no):,})" if no.any() else ""
    counts = f"yes ({column.count(yes):,}){others} and blank ({column.count(blank):,})"
    options = {"no": "Blank means no", "missing": "Blank means not known"}
    text = f"It holds only {counts}{column.quote(blank & ~column.matching(''))}. Does blank mean no?"
    if column.ask("blank", text, options, signed="missing") != "no":
        return np.zeros(len(blank), bool)
    column.note("Blank, read as no", blank)
    return blank


def read_yes_no(column: Reading) -> tuple[Array, Column]:
    """1, 0 or NaN; and the column's spec with the values that meant no, so that a new one is noticed."""
    spec, distinct = column.spec, len(column.cells.texts)
    if distinct > 4 * limits.LEVELS:
        column.refuse(
            f"It has {distinct:,} different values, and should hold yes or no. Choose another column."
        )
        return np.full(distinct, np.nan), spec
    column.spec = spec = _with_lists_split(column)
    keys, no_result = keys_of(column.cells), column.matching(spellings.NO_RESULT)
    # `None`, `-` and `Declined` can be answers. Only what says that nothing is known cannot.
    missing = no_result if column.remarks.as_signed else column.matching(spellings.UNRECORDED)
    if among(keys, YES).any() and among(keys, NO).any() and not spec.no and not column.is_outcome:
        missing = no_result
    yes, no, unsettled = (_stated if spec.yes else _spelled)(column, keys, missing)
    if spec.yes and not spec.no and not column.remarks.as_signed:
        known = NO_EVENT | GRADES | NO | _NONE
        named = {key for key in keys[no] if key in known or shareable(key, column.count(keys == key))}
        spec = spec.but(no=sorted(named) if named == set(keys[no]) else ())
    asked = len(column.remarks.problems)
    yes, no = _settle(column, keys, yes, no, unsettled)
    column.note_each("read as yes", yes & (bool(spec.yes) | ~among(keys, YES)))
    column.note_each("read as no", no & (bool(spec.yes) | ~among(keys, NO)))
    gaps = no_result & ~yes & ~no & ~unsettled
    blank = gaps & column.matching(f"{spellings.BLANK}|{spellings.NONE}")
    is_clear = len(column.remarks.problems) == asked
    if blank.any() and yes.any() and is_clear and _blank_may_be_no(column, keys, blank, no):
        no = no | _blanks_that_mean_no(column, blank, yes, no)
    column.note_missing(gaps & ~no)
    return np.where(yes, 1.0, np.where(no, 0.0, np.nan)), spec
