"""Read an extract whose outcomes have not arrived yet."""

from dataclasses import replace
from difflib import get_close_matches

import numpy as np
import pyarrow as pa

from riskcore.extract import spellings
from riskcore.extract.cells import Array, Cells, Extract, Note, matches
from riskcore.extract.clean import Cleaned, clean
from riskcore.extract.locate import choose_sheet, events_sheet, has_column, locate, spare_columns
from riskcore.extract.reading import Remarks
from riskcore.extract.suggest import likely_event_time
from riskcore.spec.model import Model
from riskcore.spec.plan import Plan


def rows_with_outcomes(extract: Extract, plan: Plan) -> Array:
    """Which of the sheet's rows may hold an outcome. All may, if its column seems only to be renamed."""
    sheet = extract.sheets[choose_sheet(extract, plan, Remarks(plan.answers))]
    if repeats := plan.repeats:
        is_renamed = not has_column(sheet, plan, repeats.event_time) and likely_event_time(
            extract, repeats.time
        )
        if is_renamed or events_sheet(extract, sheet, plan, Remarks(plan.answers)) is not None:
            return np.ones(len(sheet.rows), bool)
    if header := locate(sheet, plan, Remarks(plan.answers)).get(plan.outcome):
        cells = sheet.columns[header]
        return ~matches(cells.texts, spellings.UNRECORDED)[cells.codes]
    spare = [spellings.header_key(header) for header in spare_columns(sheet, plan)]
    return np.full(len(sheet.rows), bool(get_close_matches(spellings.header_key(plan.outcome), spare)))


def clean_without_outcomes(extract: Extract, plan: Plan, model: Model) -> Cleaned:
    """The cohort of every new row, however recent. Its outcome column only keeps the place: never read it."""
    name = choose_sheet(extract, plan, Remarks(plan.answers))
    sheet = extract.sheets[name]
    headers, everywhere = locate(sheet, plan, Remarks(plan.answers)), np.zeros(len(sheet.rows), np.uint8)
    texts = {plan.outcome: "0"} | ({plan.repeats.event_time: ""} if plan.repeats else {})
    stand_ins = {headers.get(own, own): Cells.of(pa.array([text]), everywhere) for own, text in texts.items()}
    sheet = replace(sheet, columns=sheet.columns | stand_ins)
    reading = plan.with_column(plan.outcome, yes=(), no=()).but(follow_up_days=0)
    cleaned = clean(replace(extract, sheets={name: sheet}, faults={}), reading, model)
    notes = [note for note in cleaned.ledger.notes if note.column not in texts]
    if plan.repeats and plan.repeats.event_time not in headers:
        text = f"the file has no “{plan.repeats.event_time}”. If the events are in a second file, add it"
        notes.append(Note("", text, is_warning=True))
    ledger = replace(cleaned.ledger, notes=notes)
    return cleaned._replace(plan=cleaned.plan.but(follow_up_days=plan.follow_up_days), ledger=ledger)
