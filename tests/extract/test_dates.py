"""Dates, and the follow-up that they allow."""

import datetime
import functools

import pytest

from riskcore import Plan
from tests.extract.files import (
    USUAL,
    as_csv,
    as_xlsx,
    cohort_of,
    column,
    column_cohort,
    notes,
    question,
    refusal,
    ward,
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


def test_a_short_year_that_may_come_first_is_asked():
    cells = ["25-06-30", "25-10-03", "25-02-20"]
    assert question(dates, cells).options["year"] == "The year: 20 February 2025 to 3 October 2025"
    assert dates(cells, "year")[0] == datetime.datetime(2025, 6, 30)


@pytest.mark.parametrize("copies", ["whole row", "plan columns"])
@pytest.mark.parametrize("times", [["2026-04-03 08:00", "2026-04-03 19:30"], [46115.25, 46115.75]])
def test_rows_that_differ_only_in_the_time_of_day_are_not_copies(times, copies):
    rows = [["id", "y", "x", "day"], *(["a", 1, 5, time] for time in [*times, times[0]])]
    plan = Plan(outcome="y", predictors=["x"], id="id", date="day", copies=copies)
    assert cohort_of(rows, plan).ledger.steps == [("Exact copies of another row", 1, 1)]


FOLLOWED = USUAL.but(date="day", follow_up_days=30)
DATED = ward(600).assign(day=[datetime.date(2026, 1, 1) + datetime.timedelta(at // 5) for at in range(600)])


def test_without_the_extracts_date_the_assumption_is_stated():
    found = cohort_of(DATED, FOLLOWED)
    assert len(found.cohort) == 600
    assert "No date of the extract, so 30 days of follow-up are assumed for every row" in notes(found)


def test_too_few_events_in_the_last_weeks_are_asked_about():
    short = DATED.assign(died=DATED.died.mask(DATED.index >= 480, 0))
    asked = question(cohort_of, short, FOLLOWED)
    assert "hold 6 events where about 30 would be expected" in asked.text
    assert len(cohort_of(short, FOLLOWED, {asked.key: "exclude"}).cohort) == 450
    assert len(cohort_of(short, FOLLOWED, {asked.key: "keep"}).cohort) == 600
    assert len(cohort_of(short, FOLLOWED.but(extracted_on="2026-05-10")).cohort) == 500
