"""Find the Plan's columns in a file."""

import re
from dataclasses import replace
from difflib import SequenceMatcher

from riskcore.extract.cells import Extract, Note, Sheet
from riskcore.extract.reading import Remarks
from riskcore.extract.spellings import header_key
from riskcore.spec.plan import Plan
from riskcore.spec.problems import InputError, Problem


def _namesakes(sheet: Sheet, name: str) -> list[str]:
    key = header_key(name)
    alike = [header for header, own in sheet.header_keys.items() if own == key]
    # `Neutrophils %` and `Neutrophils #` are two measurements.
    return [
        header for header in alike if re.findall("[%#+<>]", header) == re.findall("[%#+<>]", name)
    ] or alike


def share_found(sheet: Sheet, plan: Plan) -> float:
    required = [name for name in plan.used if name not in plan.optional]
    return sum(bool(_namesakes(sheet, name)) for name in required) / max(len(required), 1)


def _likeness(header: str, names: list[str]) -> float:
    key = header_key(header)
    initials = ["".join(word[0] for word in name.lower().replace("_", " ").split()) for name in names]
    contained = any(len(key) > 2 and (key in header_key(name) or header_key(name) in key) for name in names)
    similarity = max(SequenceMatcher(None, key, header_key(name)).ratio() for name in names)
    return similarity + (key in initials or contained)


def choose_sheet(extract: Extract, plan: Plan, remarks: Remarks) -> str:
    found = {name: share_found(sheet, plan) for name, sheet in extract.sheets.items()}
    best = [name for name in found if found[name] == max(found.values())]
    if max(found.values()) == 0 and not any(key.endswith(":column") for key in plan.answers):
        remarks.problems += extract.faults
    options = {name: f"{name} ({len(extract.sheets[name].rows):,} rows)" for name in best}
    question = Problem("Which sheet holds the rows to analyse?", key="sheet", options=options)
    if (chosen := best[0] if len(best) == 1 else remarks.ask(question)) is None:
        raise InputError(*remarks.problems)
    return chosen


def locate(sheet: Sheet, plan: Plan, remarks: Remarks) -> dict[str, str]:
    """The file's header for each of the Plan's columns that it has."""
    namesakes = {name: _namesakes(sheet, name) for name in plan.used}
    spare = [header for header in sheet.columns if not any(header in found for found in namesakes.values())]
    headers = {}
    for name, found in namesakes.items():
        if len(found) > 1 and not all(header in plan.used for header in found):
            text = f"{len(found)} columns have this name ({', '.join(found)}). Rename or delete all but one."
            remarks.problems.append(Problem(text, name))
        elif found and name in plan.optional and not sheet.columns[found[0]].filled.any():
            remarks.notes.append(Note(name, "Optional and empty, so left out"))
        elif found:
            headers[name] = name if name in found else found[0]
        elif name not in plan.optional or plan.answers.get(f"{name}:column") in spare:
            likely = sorted(spare, key=lambda header: -_likeness(header, [name, plan.label(name)]))
            text = "The file has no such column. Add it, or change the plan"
            text += f", or say which column holds it (perhaps “{likely[0]}”)." if likely else "."
            question = Problem(
                text, name, key=f"{name}:column", options={header: header for header in likely}
            )
            if answer := remarks.ask(question):
                headers[name] = answer
    return headers


def narrow(extract: Extract, plan: Plan) -> Extract:
    """The extract without the sheets and columns that the Plan does not use."""
    remarks = Remarks(plan.answers)
    name = choose_sheet(extract, plan, remarks)
    sheet = extract.sheets[name]
    used = {*locate(sheet, plan, remarks).values(), *(h for n in plan.used for h in _namesakes(sheet, n))}
    return replace(extract, sheets={name: sheet.only(used)}, faults=[])
