"""Extracts for the tests of a review."""

import io

import numpy as np
import pandas as pd

from riskcore.present import history, review_answer
from riskcore.study.review_evidence import review_evidence
from tests.synthetic import SUPPLIED_PLAN, cohort

RATIO, THRESHOLD = 6, 1 / 7


PLAN = SUPPLIED_PLAN.but(site="site", practice="done", date="day", follow_up_days=30, optional=["day"])


LATER = pd.Timestamp("2027-06-01").date()


def rows(seed, n=3000, *, shift=0.0, follows=0.9, start=None, days=90):
    """The rule is followed on a share of the rows, and overridden on the others."""
    frame, random = cohort(n, seed, shift=shift), np.random.default_rng([seed, 1])
    frame["done"] = ((frame["risk"] >= THRESHOLD) == (random.random(n) < follows)).astype(int)
    if start:
        frame["day"] = pd.Timestamp(start) + pd.to_timedelta(np.arange(n) * days // n, "D")
    return frame


def said(review):
    return review_answer.answer(review_evidence(review))


def workbook(**sheets):
    file = io.BytesIO()
    with pd.ExcelWriter(file) as book:
        for name, frame in sheets.items():
            frame.to_excel(book, sheet_name=name, index=False)
    return file.getvalue()


def labels(review):
    return [history.label(period, at) for at, period in enumerate(review.periods)]


def first_quarter(march=0.0):
    march_rows = rows(11, 1000, shift=march, start="2026-03-02", days=30)
    return pd.concat([rows(1, 2000, start="2026-01-01", days=60), march_rows], ignore_index=True)


def second_quarter(shift=0.0):
    return rows(2, shift=shift, start="2026-04-01", days=91)


def with_sites_moved(seed, *sites, n=3000, shift=1.5):
    frame = rows(seed, n)
    return frame.mask(frame["site"].isin(sites), rows(seed, n, shift=shift), axis=0)
