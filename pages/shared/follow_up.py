"""The date of the extract, in the same place for a first analysis and for a review."""

import datetime

import streamlit as st

from pages.shared import widgets
from riskcore import Analysis, Plan

EARLIEST = datetime.date(1980, 1, 1)


def date_input(given: datetime.date | None, key: str) -> datetime.date | None:
    return st.date_input(
        "Date of the extract", given, EARLIEST, datetime.date(2199, 1, 1), key=key, width=180
    )


def date_box(plan: Plan, given: datetime.date | None, key: str) -> datetime.date | None:
    """The date that the user gives. There is no box where the date would change nothing."""
    return date_input(given, f"extracted-{key}") if plan.date and plan.follow_up_days else given


def follow_up_line(analysis: Analysis, given: datetime.date | None) -> datetime.date | None:
    """The box, beside what was assumed and how many rows that left out."""
    plan, days = analysis.plan, analysis.plan.follow_up_days
    if not days:
        return given
    recent = analysis.ledger.too_recent
    left_out = f"{recent:,} rows are too recent for {days} days of follow-up, and are left out."
    if given and plan.date:
        text = left_out if recent else f"Every row has had its {days} days of follow-up."
    elif recent:
        text = f"With no date given, the extract is taken to be as old as its last row. {left_out}"
    else:
        text = f"With no date given, every row is taken to have had its {days} days of follow-up."
    with st.container(horizontal=True, vertical_alignment="bottom"):
        taken = date_box(plan, given, f"{analysis.extract.sha256}-{given}")
        widgets.say(text)
    return taken
