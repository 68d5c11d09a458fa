"""The brief, the technical report, the workbook and the review's report. Circulation copies by default."""

import io
from collections.abc import Callable
from functools import partial
from typing import Any

import pandas as pd
from markupsafe import Markup
from plotly.offline import get_plotlyjs

from riskcore import results
from riskcore.analysis import Analysis
from riskcore.decision.meeting import options_table
from riskcore.extract.clean import describe
from riskcore.extract.dates import in_words
from riskcore.present import (
    accuracy,
    calibration,
    cohort,
    comparison,
    formats,
    model,
    review,
    source,
    subgroups,
    tools,
)
from riskcore.present.decision_curve import along_slider, curve_chart
from riskcore.present.figure import View, upright
from riskcore.present.html import render
from riskcore.present.panel import at_ratio
from riskcore.present.sweep import Scale, positions, sweep, volume
from riskcore.record import Record, software
from riskcore.review import Review
from riskcore.tidy import plain

ROUNDED = (
    "Circulation copy: counts of 1 to 7 are hidden and the others rounded to 5, "
    "and rates come from those, so they can differ a little from the screen. A dash rests on a hidden count."
)
RESTRICTED = "RESTRICTED: this copy holds exact small counts. Do not forward it."
TOPICS = {
    topic.__name__.rpartition(".")[2]: topic
    for topic in (accuracy, calibration, cohort, comparison, formats, model, review, source, subgroups, tools)
}


def _document(template: str, analysis: Analysis, record: Record, **values: Any) -> bytes:
    meeting = record.meeting
    curve = curve_chart(analysis, sweep(analysis, positions(meeting.ratio), 0.0))
    curve.figure["layout"] |= {
        "height": 240,
        "shapes": [upright(float(along_slider(meeting.ratio)), "Chosen")],
    }
    return render(
        template,
        **TOPICS,
        **values,
        analysis=analysis,
        plan=analysis.plan,
        words=analysis.plan.wording,
        record=record,
        view=View(meeting.ratio),
        said=at_ratio(analysis, meeting),
        weekly=at_ratio(analysis, meeting, scale="week") if volume(analysis, meeting) else None,
        options=tools.options(analysis, meeting, Scale()),
        rules=[describe(rule, analysis.plan) for rule in analysis.plan.rules],
        curve=curve,
        marking=ROUNDED if analysis.rounded else RESTRICTED,
        synthetic=analysis.extract.synthetic or record.synthetic,
        software=software(),
        in_words=in_words,
        plotly=Markup(get_plotlyjs()),
    ).encode()


def _workbook(analysis: Analysis, record: Record) -> bytes:
    from openpyxl import Workbook
    from openpyxl.cell.cell import ILLEGAL_CHARACTERS_RE

    meeting, minutes = record.meeting, record.minutes
    about = {
        "Copy": ROUNDED if analysis.rounded else RESTRICTED,
        "Data": "Synthetic demonstration data" if analysis.extract.synthetic else f"SHA-256 {record.sha256}",
        "Plan": analysis.plan.name,
        "Figures are for": source.status(analysis),
        "Cost ratio": meeting.ratio,
        "Decision": minutes.decision,
        "Reasons": minutes.reasons,
        "Dissent": minutes.dissent,
        "Names": minutes.names,
        "Empty cells": "Hidden, or not estimable. Columns ending in _lower and _upper are 95% intervals.",
        "Limits": source.limits(analysis),
    }
    tables = {"about": pd.DataFrame(about.items(), columns=["item", "value"])} | results.tables(
        analysis, meeting.ratio
    )
    if meeting.options:
        tables["options"] = options_table(analysis.sample, meeting.options)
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


def report_files(
    analysis: Analysis, record: Record, restricted: bool = False
) -> dict[str, Callable[[], bytes]]:
    """Each file's name, and a function that makes it."""
    shown = analysis if restricted else analysis.circulated
    files: dict[str, Callable[[], bytes]] = {
        "brief.html": partial(_document, "brief.html", shown, record),
        "technical-report.html": partial(_document, "technical.html", shown, record),
        "tables.xlsx": partial(_workbook, shown, record),
    }
    return files | ({"record.json": lambda: record.to_json().encode()} if restricted else {})


def review_report(found: Review, restricted: bool = False) -> bytes:
    shown = found if restricted else found.circulated
    return _document("review.html", shown.analysis, found.record, found=shown)
