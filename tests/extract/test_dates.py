"""Dates, and the follow-up that they allow."""

import datetime
import functools

import pytest

from riskcore import Plan
from tests.extract.files import (
    as_csv,
    as_xlsx,
    cohort_of,
    column,
    column_cohort,
    notes,
    question,
    refusal,
)

dates = functools.partial(column, role="date")
APRIL = [datetime.datetime(2026, 4, day) for day in (3, 25)]


@pytest.mark.parametrize(
    "cells",
    [
        ["03/04/2026", "25/04/2026"],
        ["4/3/2026 1:05 PM", "4/25/2026 11:00 AM"],
        ["2026-04-03", "2026-04-25T23:59:00Z"],
        ["03-APR-26", "25-APR-26"],
        [46115, 46137.75],
        ["20260403", "20260425"],
        ["03APR2026", "25APR2026"],
        ["3.4.26", "25.4.26"],
        ["April 3, 2026", "April 25, 2026"],
        [datetime.date(2026, 4, 3), datetime.datetime(2026, 4, 25, 9)],
    ],
)
@pytest.mark.parametrize("write", [as_csv, as_xlsx])
def test_dates(cells, write):
    assert dates(cells, write=write) == APRIL
    assert "Dates from 3 April 2026 to 25 April 2026" in notes(column_cohort(cells, role="date", write=write))


def test_day_and_month_that_cannot_be_told_apart_are_asked():
    cells = ["03/04/2026", "05/04/2026"]
    assert question(dates, cells).options == {
        "day": "The day: 3 April 2026 to 5 April 2026",
        "month": "The month: 4 March 2026 to 4 May 2026",
    }
    assert dates(cells, "day")[0] == APRIL[0]
    assert dates(cells, "month")[0] == APRIL[0] - datetime.timedelta(30)


@pytest.mark.parametrize("odd", ["04/27/2026", "2026-04-27"])
def test_a_column_has_one_date_format(odd):
    assert "row 4: These dates are in another format" in str(
        refusal(dates, ["25/04/2026", "26/04/2026", odd])
    )


def test_a_date_years_from_the_rest_is_asked():
    assert dates(["2026-04-03"] * 120 + ["2062-04-03"], "missing")[-2:] == [APRIL[0], None]


def test_recent_attendances_are_excluded_whatever_their_outcome():
    rows = [["y", "x", "day"], [0, 1, "2026-03-31"], [1, 2, "2026-04-01"], [0, 3, "2026-04-20"]]
    plan = Plan(outcome="y", predictors=["x"], date="day", follow_up_days=30, extracted_on="2026-04-30")
    assert cohort_of(rows, plan).ledger.steps == [
        ("Too recent for 30 days of follow-up by 30 April 2026", 2, 1)
    ]
