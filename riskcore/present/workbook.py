"""The tables as a workbook, after a sheet that says what they are."""

import io

import pandas as pd
from openpyxl import Workbook
from openpyxl.cell.cell import ILLEGAL_CHARACTERS_RE

from riskcore.present import source
from riskcore.present.document import Marking
from riskcore.spec.record import Record
from riskcore.study.evidence import Answers, Evidence
from riskcore.study.policy import options_table
from riskcore.study.results import plain
from riskcore.study.source import Source


def _about(found: Source, record: Record, marking: Marking) -> pd.DataFrame:
    about = {
        "Copy": marking.in_full,
        "Data": "Synthetic demonstration data" if found.synthetic else f"SHA-256 {record.sha256}",
        "Plan": found.plan.name,
        "Figures are for": source.status(found),
        "Cost ratio": record.meeting.ratio,
        "Decision": record.minutes.decision,
        "Reasons": record.minutes.reasons,
        "Dissent": record.minutes.dissent,
        "Names": record.minutes.names,
        "Empty cells": "Hidden, or not estimable. Columns ending in _lower and _upper are 95% intervals.",
        "Limits": source.limits(found),
    }
    return pd.DataFrame(about.items(), columns=["item", "value"])


def workbook(answers: Answers, evidence: Evidence, record: Record, marking: Marking) -> bytes:
    tables = {"about": _about(answers.source, record, marking)} | evidence.tables()
    if answers.options:
        tables["options"] = options_table(answers.options)
    book, file = Workbook(), io.BytesIO()
    book.remove(book.active)
    for name, table in tables.items():
        sheet = book.create_sheet(name)
        sheet.freeze_panes = "A2"
        for number, row in enumerate([list(table.columns), *(row.values() for row in plain(table))], 1):
            for position, value in enumerate(row, 1):
                cell = sheet.cell(number, position)
                if isinstance(value, str | list):
                    cell.value = ILLEGAL_CHARACTERS_RE.sub("", str(value))
                    cell.data_type = "s"  # text that starts with = is not a formula
                else:
                    cell.value = value
        for cells in sheet.columns:
            longest = max(len(cell.value) if isinstance(cell.value, str) else 10 for cell in cells)
            sheet.column_dimensions[cells[0].column_letter].width = min(longest + 2, 100)
    book.save(file)
    return file.getvalue()
