"""Signed records for the tests of a review."""

import pytest

from riskcore import Meeting, Minutes, make_record
from tests.study.reviews import PLAN, RATIO, rows
from tests.synthetic import analysed


@pytest.fixture(scope="module")
def record():
    return make_record(analysed(rows(0, 9000), PLAN), Meeting(ratio=RATIO), Minutes(decision="adopt"))


@pytest.fixture(scope="module")
def dated():
    signed = analysed(rows(0, 9000, start="2025-01-01", days=365), PLAN)
    return make_record(signed, Meeting(ratio=RATIO, stay_days=2))
