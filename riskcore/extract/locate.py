"""Find the Plan's columns in a file."""

import re
from collections.abc import Callable
from dataclasses import replace
from difflib import SequenceMatcher
from functools import partial

from riskcore.extract.cells import Extract, Fault, Note, Sheet
from riskcore.extract.reading import Remarks
from riskcore.extract.spellings import header_key
from riskcore.extract.suggest import is_personal
from riskcore.spec import limits
from riskcore.spec.plan import Plan
from riskcore.spec.problems import InputError, Problem

ALIKE_ENOUGH_TO_SUGGEST = 0.7
OWN = "scores"  # as an answer, for the one sheet of a file that has no sheets


def _namesakes(sheet: Sheet, name: str) -> list[str]:
    if name in sheet.twins and name in sheet.columns:
        return [name]
    key = header_key(name)
    alike = [header for header, own in sheet.header_keys.items() if own == key]
    alike = alike or [
        header for header in sheet.columns if header_key(sheet.second_names.get(header, "")) == key
    ]
    # `Neutrophils %` and `Neutrophils #` are two measurements.
    return [
        header for header in alike if re.findall("[%#+<>]", header) == re.findall("[%#+<>]", name)
    ] or alike


def _share(plan: Plan, has: Callable[[str], object]) -> float:
    required = [name for name in plan.used if not plan.may_lack(name)]
    if plan.repeats:  # the rest may be on the sheet of events
        required = [plan.repeats.stay, plan.repeats.time, *plan.scores]
    return sum(bool(has(name)) for name in required) / len(required)


def has_column(sheet: Sheet, plan: Plan, name: str) -> bool:
    return bool(_namesakes(sheet, name)) or plan.answers.get(f"{name}:column") in sheet.columns


def share_found(sheet: Sheet, plan: Plan) -> float:
    return _share(plan, partial(has_column, sheet, plan))


def _likeness(header: str, names: list[str]) -> float:
    key = header_key(header)
    names = [*names, *(["gender"] if "sex" in map(header_key, names) else [])]
    initials = ["".join(word[0] for word in name.lower().replace("_", " ").split()) for name in names]
    contained = any(len(key) > 2 and (key in header_key(name) or header_key(name) in key) for name in names)
    similarity = max(SequenceMatcher(None, key, header_key(name)).ratio() for name in names)
    letters = ".*".join(map(re.escape, key)) if 2 < len(key) < 6 else None  # as in SBP, for systolic_bp
    abbreviates = bool(letters and any(re.fullmatch(letters, header_key(name)) for name in names))
    return similarity + (key in initials or contained or abbreviates)


def _candidates(extract: Extract, plan: Plan, as_signed: bool) -> list[str]:
    """The sheets that fit the plan best. A hidden one may be stale, so it is never chosen unasked."""
    sheets = extract.sheets
    found = {name: share_found(sheet, plan) for name, sheet in sheets.items()}
    visible = [name for name in sheets if as_signed or not sheets[name].hidden]
    most = max((found[name] for name in visible), default=0)
    best = [name for name in (visible if most else sheets) if found[name] >= most]

    def is_workings(name: str) -> bool:
        plain = [other for other in best if not sheets[other].twins]
        return bool(sheets[name].twins) and any(len(sheets[o].rows) >= len(sheets[name].rows) for o in plain)

    stated = plan.answers.get("sheet", "")
    best = [name for name in best if not is_workings(name)]
    if stated in sheets and stated not in best and found[stated] >= most:
        best.append(stated)
    # With its main sheet unreadable, a workbook must not be analysed on a lesser one unasked.
    rows = max(len(sheets[name].rows) for name in best)

    def is_rival(fault: Fault) -> bool:
        if (keys := fault.header_keys) is None:
            return True
        return fault.rows > rows + 1 and _share(plan, lambda name: header_key(name) in keys) >= most

    return best + [name for name, fault in extract.faults.items() if is_rival(fault)]


def choose_sheet(extract: Extract, plan: Plan, remarks: Remarks) -> str:
    best = _candidates(extract, plan, remarks.as_signed)
    if len(best) == 1 and not (extract.sheets[best[0]].hidden and extract.faults):
        chosen: str | None = best[0]
    else:
        options = {name: describe_sheet(extract, name) for name in best}
        chosen = remarks.ask(Problem("Which sheet holds the rows to analyse?", key="sheet", options=options))
    if chosen is None:
        raise InputError(*remarks.problems)
    if chosen in extract.faults:
        raise InputError(*extract.faults[chosen].problems)
    if not share_found(extract.sheets[chosen], plan):
        remarks.problems += [problem for fault in extract.faults.values() for problem in fault.problems]
    for name, fault in extract.faults.items():
        if fault.rows > len(extract.sheets[chosen].rows) + 1:
            remarks.notes.append(
                Note("", f"The sheet “{name}” is longer, and holds no table that can be read")
            )
    return chosen


def events_sheet(extract: Extract, own: Sheet, plan: Plan, remarks: Remarks) -> str | None:
    """The sheet that has the events' times, unless it is the scores' `own`."""
    if (repeats := plan.repeats) is None:
        return None
    sheets = {
        title: each for title, each in extract.sheets.items() if has_column(each, plan, repeats.event_time)
    }
    # Another sheet of scores is another period's, and no table of events.
    found = [title for title, each in sheets.items() if each is own or share_found(each, plan) < 1]
    if len(found) > 1 or any(sheets[title].hidden and sheets[title] is not own for title in found):
        options = {title or OWN: describe_sheet(extract, title) for title in found}
        answer = remarks.ask(Problem("Which table holds the events?", key="events", options=options))
        found = ["" if answer == OWN else answer] if answer else found
    return next((title for title in found[:1] if sheets[title] is not own), None)


def takes_events(extract: Extract, plan: Plan) -> bool:
    """Whether a second file is needed for the events' times, or one was given that may need replacing."""
    if (repeats := plan.repeats) is None:
        return False
    found = any(has_column(sheet, plan, repeats.event_time) for sheet in extract.sheets.values())
    return extract.joined is not None or not found


def describe_sheet(extract: Extract, name: str) -> str:
    if name in extract.faults:
        return f"{name} (cannot be read: choose it to see why)"
    sheet = extract.sheets[name]
    return f"{name or 'The first file'} ({len(sheet.rows):,} rows{', hidden' if sheet.hidden else ''})"


def _absent(sheet: Sheet, plan: Plan, name: str, spare: list[str]) -> Problem:
    if header_key(name) in map(header_key, sheet.unread):
        most = f"{limits.COLUMN_BYTES // 2**20} MB"
        return Problem(f"It holds lists, or is over {most} unpacked. Choose another column.", name)
    if header_key(name) in map(header_key, sheet.forgotten):
        return Problem(
            "It was dropped as an identifier or free text. To use it, upload the file again.", name
        )
    likely = sorted(spare, key=lambda header: -_likeness(header, [name, plan.label(name)]))
    text = "The file has no such column"
    text += ", and a predictor or score cannot be optional" if name in plan.optional else ""
    is_alike = likely and _likeness(likely[0], [name, plan.label(name)]) >= ALIKE_ENOUGH_TO_SUGGEST
    hint = f" (perhaps “{likely[0]}”)" if is_alike else ""
    text += f". Add it, or say which column holds it{hint}." if likely else ". Add it."
    if plan.repeats and name == plan.repeats.event_time:
        text += " If the events are in a second file, add that file (--events on the command line)."
    if sheet.encoding:
        text += f" If the names look garbled, its encoding is not {sheet.encoding}: save it as CSV UTF-8."
    return Problem(text, name, key=f"{name}:column", options={header: header for header in likely})


def locate(sheet: Sheet, plan: Plan, remarks: Remarks, names: list[str] | None = None) -> dict[str, str]:
    """The file's header for each of the Plan's columns that it has, or for each of `names`."""
    namesakes = {name: _namesakes(sheet, name) for name in names or plan.used}
    spare = [header for header in sheet.columns if not any(header in found for found in namesakes.values())]
    headers = {}
    for name, found in namesakes.items():
        if len(found) > 1 and not all(header in plan.used for header in found):
            text = f"{len(found)} columns have this name ({', '.join(found)}). Rename or delete all but one."
            remarks.problems.append(Problem(text, name))
        elif found and plan.may_lack(name) and not sheet.columns[found[0]].filled.any():
            remarks.notes.append(Note(name, "Optional and empty, so left out"))
        elif found:
            headers[name] = name if name in found else found[0]
        elif plan.may_lack(name) and plan.answers.get(f"{name}:column") not in spare:
            continue
        elif answer := remarks.ask(_absent(sheet, plan, name, spare)):
            headers[name] = answer
    return headers


def _used_headers(sheet: Sheet, plan: Plan) -> set[str]:
    located = locate(sheet, plan, Remarks(plan.answers)).values()
    return {*located, *(header for name in plan.used for header in _namesakes(sheet, name))}


def spare_columns(sheet: Sheet, plan: Plan) -> list[str]:
    used = _used_headers(sheet, plan)
    return [header for header in sheet.columns if header not in used]


def _without_personal(sheet: Sheet, plan: Plan) -> Sheet:
    personal = {header for header in spare_columns(sheet, plan) if is_personal(header, sheet.columns[header])}
    return sheet.only(set(sheet.columns) - personal)


def narrow(extract: Extract, plan: Plan) -> Extract:
    """The Plan's sheets alone, without the identifiers and free text that the Plan does not use."""
    own = choose_sheet(extract, plan, Remarks(plan.answers))
    names = [own, events_sheet(extract, extract.sheets[own], plan, Remarks(plan.answers))]
    sheets = {name: _without_personal(extract.sheets[name], plan) for name in names if name is not None}
    return replace(extract, sheets=sheets, faults={})
