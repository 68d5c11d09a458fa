"""The tables as a workbook, after a sheet that says what they are."""

import io
import math
import textwrap

import pandas as pd
from openpyxl import Workbook
from openpyxl.cell.cell import ILLEGAL_CHARACTERS_RE
from openpyxl.styles import Alignment, Font
from openpyxl.worksheet.worksheet import Worksheet

from riskcore.core.counts import CAUGHT
from riskcore.core.decision import curve_table
from riskcore.core.estimate import long_table
from riskcore.present import formats, source
from riskcore.present.document import Marking
from riskcore.present.papers import shared
from riskcore.spec.record import LARGEST_HIDDEN_COUNT, Record
from riskcore.study.alerts import alerts_table
from riskcore.study.evidence import Answers, Evidence
from riskcore.study.policy import options_table
from riskcore.study.results import plain

WRAPPED = Alignment(wrap_text=True, vertical="top", horizontal="left")
CIRCULATED_COLUMNS = "^(option|ratio|threshold|admitted|caught|missed|events_among|net_benefit(?!_all))"


def _about(answers: Answers, record: Record, marking: Marking) -> pd.DataFrame:
    found, meeting, minutes = answers.source, record.meeting, record.minutes
    about = {
        "Copy": marking.in_full,
        "Record": record.reference,
        "Data": "Synthetic demonstration data" if found.synthetic else f"SHA-256 {record.sha256}",
        "Plan": found.plan.name,
        "Figures are for": source.status(found),
        "Cost ratio": meeting.ratio,
        "Ratio for admitting": meeting.admit_ratio,
        "The room's views": ", ".join(map(formats.short, sorted(meeting.views))),
        "The rule": formats.capital(shared.the_rule(answers.decision, answers.source.plan)),
        "Decision": minutes.decision,
        "Reasons": minutes.reasons,
        "Dissent": minutes.dissent,
        "Names": minutes.names,
        "Number a week, as stated": meeting.per_week,
        "Length of stay (days)": meeting.stay_days,
        "Stay of those observed (days)": meeting.observed_stay_days,
        "Bed limit": meeting.beds,
        "Safety limit": meeting.safety_limit and formats.threshold(meeting.safety_limit),
        "Findings": " ".join(shared.said(answers, "counted", "verdict", "beds", "safety", "both")),
        "Review and triggers": formats.capital(shared.review_terms(record)),
        "Empty cells": "Hidden, or not estimable. Columns ending in _lower and _upper are 95% intervals.",
        "Limits": source.limits(found),
    }
    return pd.DataFrame(about.items(), columns=["item", "value"])


def _circulated_tables(answers: Answers) -> dict[str, pd.DataFrame]:
    """The figures of the circulation brief, and no others."""
    sweep, slope = answers.decision.sweep, answers.calibration.slope
    found = {
        "flow": answers.source.flow.drop(columns="is_total"),
        "measures": long_table(
            {"auc": answers.decision.ranking.auc} | ({"calibration_slope": slope} if slope else {})
        ),
        "decision_curve": curve_table(sweep.a).filter(regex=CIRCULATED_COLUMNS),
        "options": options_table(answers.options).filter(regex=CIRCULATED_COLUMNS),
    }
    return {name: table.round(3 if name == "measures" else 4) for name, table in found.items()}


def _set_for_printing(sheet: Worksheet, title: str, marking: Marking) -> None:
    sheet.freeze_panes, sheet.print_title_rows = "A2", "1:1"
    sheet.page_setup.orientation, sheet.page_setup.paperSize = "landscape", sheet.PAPERSIZE_A4
    sheet.sheet_properties.pageSetUpPr.fitToPage, sheet.page_setup.fitToHeight = True, 0
    sheet.page_setup.fitToWidth = math.ceil(sheet.max_column / 16)
    sheet.oddHeader.left.text, sheet.oddFooter.left.text, sheet.oddFooter.right.text = (
        title,
        marking.word,
        "&P",
    )
    for header, *cells in sheet.columns:
        longest = max((len(cell.value) for cell in cells if isinstance(cell.value, str)), default=0)
        sheet.column_dimensions[header.column_letter].width = min(max(longest, 13) + 3, 100)
        header.font, header.alignment = Font(bold=True), WRAPPED
    for row in sheet.rows:  # a spreadsheet does not grow a row for wrapped text when it opens the file
        lines = max(
            len(
                textwrap.wrap(
                    cell.value if cell.data_type == "s" else "",
                    int(sheet.column_dimensions[cell.column_letter].width) - 3,
                )
            )
            for cell in row
        )
        sheet.row_dimensions[row[0].row].height = min(15 * max(lines, 1), 409)


def workbook(answers: Answers, evidence: Evidence | None, record: Record, marking: Marking) -> bytes:
    sweep = answers.decision.sweep
    found = (
        evidence.tables() | {"options": options_table(answers.options)}
        if evidence
        else _circulated_tables(answers)
    )
    if sweep.alerts:
        found["alerts"] = alerts_table(sweep.alerts[sweep.a_label], sweep.a).round(2)
        few = ~(sweep.a.count(CAUGHT) > LARGEST_HIDDEN_COUNT)
        found["alerts"].loc[few, found["alerts"].filter(like="warning").columns] = math.nan
    found["zones"] = pd.DataFrame(shared.zones(answers).rows)
    tables = {"about": _about(answers, record, marking)} | {
        name: table for name, table in found.items() if len(table)
    }
    book, file = Workbook(), io.BytesIO()
    book.remove(book.active)
    for name, table in tables.items():
        sheet = book.create_sheet(name)
        for number, row in enumerate([list(table.columns), *(row.values() for row in plain(table))], 1):
            for position, value in enumerate(row, 1):
                cell = sheet.cell(number, position)
                if isinstance(value, str | list):
                    cell.value = ILLEGAL_CHARACTERS_RE.sub("", str(value))
                    cell.data_type = "s"  # text that starts with = is not a formula
                    cell.alignment = WRAPPED
                else:
                    cell.value, cell.number_format = (
                        value,
                        "General" if value is None or value == round(value) else "0.0000",
                    )
                    cell.alignment = WRAPPED if name == "about" else Alignment()
        _set_for_printing(sheet, f"{name} · record {record.reference}", marking)
    book.save(file)
    return file.getvalue()
