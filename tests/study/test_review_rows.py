"""Which rows a review may judge, and when it doubts them."""

import re

import numpy as np
import pandas as pd
import pytest

from riskcore import InputError, Meeting, Record, analyse, make_record, reproduce, run_review
from riskcore.present import review_answer
from riskcore.study.findings.record import changed_since
from riskcore.study.review_evidence import review_evidence
from tests.study.reviews import (
    LATER,
    PLAN,
    RATIO,
    first_quarter,
    labels,
    rows,
    said,
    second_quarter,
    workbook,
)
from tests.synthetic import SUPPLIED_PLAN, analysed, cohort


@pytest.mark.parametrize("version", [1, 2])
def test_the_signed_rows_saved_again_in_another_order_give_no_assurance(record, version):
    signed = record if version == 2 else record.but(version=1, baseline=None)
    again = rows(0, 9000).sample(frac=1, random_state=0).to_csv(float_format="%.15g").encode()
    review = run_review(signed, again)
    assert review.verdict == "too few events to tell" and "the very rows" in said(review)
    assert review.with_history() == signed


@pytest.mark.parametrize("order", [1, -1])
def test_old_rows_do_not_dilute_the_drifted_ones_added_to_them(record, order):
    new = rows(1, 600, shift=0.95)
    review = run_review(record, pd.concat([rows(0, 9000)[::-1], new][::order]))
    assert (review.verdict, len(review.analysis.cohort)) == ("investigate", 600)
    assert "Rows already used, at signing or in a review (9,000)" in review_answer.rows_used(
        review_evidence(review)
    )
    adopted = Record.checked(review.adopt("level").to_json())
    assert changed_since(adopted, reproduce(adopted, review.analysis.extract), adopted.meeting) == []


def test_a_file_that_grows_each_quarter_is_reviewed_on_its_new_rows(record):
    parts = [rows(0, 9000), rows(1, 1000), rows(2, 1200)]
    review = run_review(record, pd.concat(parts[:2]), pd.concat(parts))
    assert [period.counts["n"] for period in review.periods] == [1000, 1200]
    assert run_review(review.with_history(), parts[1]).finding.nothing_new


def test_the_verdict_says_when_overlap_cannot_be_checked(record, dated):
    assert re.match("Keep the rule.*overlap .* cannot be ruled out", said(run_review(record, rows(1))))
    assert "overlap" not in said(run_review(dated, rows(1, start="2026-01-01")))


def test_the_sheet_is_asked_for_again():
    book = workbook(Q1=rows(0, 300), Q2=rows(1, 400))
    signed = make_record(analyse(book, SUPPLIED_PLAN.but(answers={"sheet": "Q1"})))
    with pytest.raises(InputError, match="Which sheet"):
        run_review(signed, book)
    assert run_review(signed, book, answers={"sheet": "Q1"}).same_file
    review = run_review(signed, book, answers={"sheet": "Q2"})
    assert not review.same_file and len(review.analysis.cohort) == 400


@pytest.mark.parametrize(
    ("column", "words"),
    [("y", "70% of the new rows have no outcome"), ("risk", "70% of the new rows lack a value")],
)
def test_a_mostly_blank_extract_gets_no_verdict_no_remedy_and_no_place_in_the_history(record, column, words):
    frame = rows(1)
    review = run_review(record, frame.assign(**{column: frame[column].mask(frame.index % 10 < 7)}))
    assert review.verdict == "check the data" and words in said(review) and "Keep" not in said(review)
    assert not review_evidence(review).remedies and not review.with_history().history
    with pytest.raises(InputError, match="Too much is missing"):
        review.adopt("level")


def test_a_predictor_that_goes_missing_is_a_doubt_though_its_rows_are_kept():
    frame = cohort(seed=1).assign(x=lambda each: each["x"].mask(each.index < 900))
    assert "X is missing in 60%" in said(run_review(make_record(analysed(cohort())), frame))


def test_an_outcome_of_all_zeros_or_in_new_words_stops_the_review(record):
    with pytest.raises(InputError, match="one outcome only"):
        run_review(record, rows(1).assign(y=0))
    with pytest.raises(InputError, match="Died in ED"):
        run_review(record, rows(1).assign(y=(["Died in ED", "1"] + ["0"] * 8) * 300))


def test_a_rule_on_another_percent_score_keeps_its_meaning():
    plan = SUPPLIED_PLAN.but(scores=["risk", "x"], rules=[{"column": "x", "at_least": 70}])
    signed = make_record(analysed(cohort(3000), plan.with_column("x", scale="percent")), Meeting(ratio=RATIO))
    assert run_review(signed, cohort(3000, 1)).verdict == "keep"


def test_one_month_is_reviewed_once_its_date_is_given_and_a_renamed_outcome_is_asked_for(dated):
    month = rows(1, start="2026-01-01", days=28)
    assert run_review(dated, month, extracted_on=pd.Timestamp("2026-04-01").date()).verdict == "keep"
    with pytest.raises(InputError, match="say which column holds it"):
        run_review(dated, month.rename(columns={"y": "y2"}))


def test_rows_with_no_date_are_a_doubt(dated):
    frame = first_quarter()
    review = run_review(dated, frame.assign(day=frame["day"].mask(frame.index % 5 > 0)))
    assert review.verdict == "check the data" and "80% of the rows that may be new have no date" in said(
        review
    )
    assert run_review(dated, frame.assign(day=frame["day"].mask(frame.index % 50 == 0))).verdict == "keep"


def test_days_that_were_too_recent_are_named_until_they_are_judged(dated):
    first = run_review(dated, first_quarter(march=1.5))
    assert said(first).endswith("Not yet reviewed: the days after 1 Mar 2026.")
    second = run_review(first.with_history(), second_quarter())
    assert said(second).endswith("Not yet reviewed: 2–31 Mar 2026 and the days after 31 May 2026.")
    late = run_review(second.with_history(), first_quarter(march=1.5), extracted_on=LATER)
    assert said(late).startswith("Investigate. In 2–31 Mar 2026, ") and "Not yet" not in said(late)
    assert labels(late) == ["1 Jan–1 Mar 2026", "2–31 Mar 2026", "Apr–May 2026"]
    assert list(late.with_history().history) == late.periods and not review_evidence(late).remedies


def test_a_later_review_does_not_complete_the_follow_up_of_an_older_extract(dated):
    in_order = run_review(dated, first_quarter(), second_quarter())
    out_of_order = run_review(dated, second_quarter(), first_quarter())
    assert [each.counts for each in out_of_order.periods] == [each.counts for each in in_order.periods]
    assert run_review(in_order.with_history(), first_quarter()).finding.nothing_new


def test_a_hole_in_an_extract_is_not_used(dated):
    frame = rows(1, start="2026-01-01")
    review = run_review(dated, frame[frame["day"].dt.month != 2], extracted_on=LATER)
    assert labels(review) == ["Jan–Mar 2026, in part"] and "Not yet reviewed: Feb 2026." in said(review)
    filled = run_review(review.with_history(), frame, extracted_on=LATER)
    assert sum(period.counts["n"] for period in filled.periods) == len(frame)


@pytest.mark.parametrize("taken", [None, LATER])
def test_the_same_quarter_twice_says_nothing_new(dated, taken):
    review = run_review(dated, first_quarter(), first_quarter()[::-1], extracted_on=taken)
    assert said(review).startswith("This extract was reviewed before") and len(review.periods) == 1
    assert ("the days after 1 Mar 2026" in said(review)) == (taken is None)


def test_new_rows_without_outcomes_are_found_among_old_ones_with_no_dates(record):
    review = run_review(record, pd.concat([rows(0, 9000), rows(1, 700).assign(y=np.nan)]))
    assert (review.verdict, len(review.rows.cohort)) == ("no outcomes yet", 700)


def test_a_site_without_outcomes_is_a_doubt_unless_it_had_none_at_signing(record):
    def blank(seed, n):
        frame = rows(seed, n)
        return frame.assign(y=frame["y"].mask(frame["site"] == "west")).query(
            "site != 'west' or index % 3 == 0"
        )

    review = run_review(record, blank(1, 3000))
    assert review.verdict == "check the data" and "100% of the new rows at “Site: west”" in said(review)
    signed = make_record(analysed(blank(0, 9000), PLAN), Meeting(ratio=RATIO))
    assert "“Site: west”" in said(kept := run_review(signed, blank(1, 3000))) and kept.verdict == "keep"
