"""A review's verdict, and what a record remembers of it."""

import io
import json
import re
from pathlib import Path

import docx
import numpy as np
import pandas as pd
import pytest
from pytest import approx

from riskcore import InputError, Minutes, Plan, Record, make_record, run_review
from riskcore.pack import review_files
from riskcore.present import history, review_answer
from riskcore.present import review as review_words
from riskcore.present.terminal import review_text
from riskcore.study.results import review_summary
from riskcore.study.review_disclosure import circulated_review
from riskcore.study.review_evidence import review_evidence
from tests.study.reviews import (
    LATER,
    first_quarter,
    labels,
    rows,
    said,
    second_quarter,
    with_sites_moved,
)
from tests.synthetic import analysed, cohort, extract_of


@pytest.mark.parametrize("decision", ["reject", "defer"])
def test_a_rule_that_was_not_adopted_is_never_kept(record, decision):
    review = run_review(record.but(minutes=Minutes(decision=decision)), rows(1))
    assert review.verdict == review.periods[0].verdict == "not adopted" and "Keep" not in said(review)


def test_a_falling_auc_is_marked_as_falling(record):
    frame = rows(1)
    review = run_review(record, frame.assign(y=frame["y"].to_numpy()[::-1]))
    marks = {
        row["The rule"]: row["Trigger"] for row in review_words.comparison_table(review_evidence(review))
    }
    assert marks["AUC"] == "▼ fell"


def test_a_small_shift_that_no_period_shows_is_shown_by_the_periods_together(record):
    periods = [rows(seed, 1000, shift=0.2) for seed in range(31, 35)]
    assert {run_review(record, each).verdict for each in periods} == {"keep"}
    review = run_review(record, *periods)
    assert said(review).startswith("Investigate. Over the last 4 periods together, there were more")


def test_a_long_extract_is_cut_into_quarters_and_a_stub_joins_its_neighbour(dated):
    review = run_review(dated, rows(1, 6000, start="2026-03-25", days=311))
    labels = [history.label(period, at) for at, period in enumerate(review.periods)]
    assert labels == ["25 Mar–30 Jun 2026", "Jul–Sep 2026", "1 Oct–30 Dec 2026"]
    assert sum(period.counts["n"] for period in review.periods) == len(review.analysis.cohort)
    chart = review_words.months_chart(review_evidence(review).months_table())
    assert "too few rows to draw: 2026-03" in chart.title and "of 9 months" in chart.alt


def test_a_saved_history_keeps_the_reference_and_gives_what_all_the_extracts_give(dated):
    first, second = rows(1, start="2026-01-01"), rows(2, start="2026-03-01")
    saved = Record.checked(run_review(dated, first).with_history().to_json())
    assert saved.reference == dated.reference and len(saved.history) == 1
    assert run_review(saved, second).periods == run_review(dated, first, second).periods
    assert run_review(saved, second).periods[1].first_date > saved.history[0].last_date


@pytest.mark.parametrize(
    "edit",
    [
        lambda fields: fields["history"][0].update(verdict="keep"),
        lambda fields: fields["history"].pop(0),
        lambda fields: fields.pop("history_seal"),
    ],
)
def test_an_edited_history_is_refused(record, edit):
    fields = json.loads(run_review(record, rows(1, shift=1), rows(2)).with_history().to_json())
    edit(fields)
    with pytest.raises(InputError, match="history was changed"):
        Record.checked(json.dumps(fields))


def test_a_record_of_format_1_starts_a_history():
    signed = Record.checked((Path(__file__).parent / "record-v1.json").read_bytes())
    saved = Record.checked(run_review(signed, cohort(seed=5)).with_history().to_json())
    assert saved.reference == signed.reference
    assert len(run_review(saved, cohort(seed=6)).periods) == 2


@pytest.mark.parametrize(
    "frame",
    [
        rows(1, start="2026-01-01").drop(columns="y"),
        rows(1, start="2026-01-01").assign(y=None),
        rows(1, start="2026-01-01", days=28),
        pd.concat([rows(0, start="2025-01-01"), rows(1, start="2026-01-01").assign(y=None)]),
    ],
)
def test_before_outcomes_arrive_all_else_is_shown_and_nothing_about_events(dated, frame):
    review = run_review(dated, extract_of(frame))
    found, text = review_summary(review), review_text(review_evidence(review))
    assert (found["verdict"], found["evaluation"]) == ("no outcomes yet", {"n": 3000, "events": None})
    assert found["followed"]["estimate"] == approx(0.9, abs=0.02) and "Beds that they would need" in text
    assert not re.search(r"\d events?|Events|hidden|Keep", text) and not review.with_history().history
    assert all(b"0 events" not in review_files(review, exact)["review.html"]() for exact in (True, False))
    with pytest.raises(InputError, match="no outcomes yet"):
        review.adopt("level")


def test_a_circulation_copy_has_each_verdict_and_no_figure_of_a_period_or_site(dated):
    review = run_review(dated, rows(1, 4003, shift=0.9, start="2026-01-01", days=365))
    exact = review_evidence(review)
    copy = circulated_review(exact)
    assert [each.verdict for each in copy.periods] == [each.verdict for each in exact.periods]
    assert review_answer.answer(copy) == review_answer.answer(exact)
    paper = docx.Document(io.BytesIO(review_files(review)["review.docx"]()))
    tables = [[cell.text for cell in table.rows[0].cells] for table in paper.tables]
    assert ["Period", "Verdict"] in tables and not any("Decisions" in titles for titles in tables)
    assert "history.json" not in review_files(review)


def test_a_fixed_rule_is_reviewed_and_offered_no_remedy():
    plan = Plan(outcome="y", compare=[{"name": "x>=55", "column": "x", "at_least": 55}])
    signed = make_record(analysed(cohort(3000), plan))
    assert run_review(signed, cohort(3000)[::-1]).finding.nothing_new
    assert run_review(signed, cohort(3000, 1)).verdict == "keep"
    review = run_review(signed, cohort(3000, 1, shift=0.95))
    assert review.verdict == "investigate" and "update" not in review_text(review_evidence(review))
    assert review_files(review)["review.html"]()


def test_late_rows_do_not_clear_the_latest_verdict(dated):
    review = run_review(dated, second_quarter(shift=1), first_quarter())
    assert said(review).startswith("Investigate. In Apr–May 2026, ")


def test_a_corrected_quarter_takes_its_place_also_from_a_cumulative_extract(dated):
    bad, third = rows(1, shift=1, start="2026-01-01"), rows(3, start="2026-07-01", days=92)
    extracts = [bad.assign(y=bad["y"].mask(bad.index % 2 == 0)), second_quarter()]
    assert "Not yet reviewed: Jan–Mar 2026" in said(run_review(dated, *extracts, extracted_on=LATER))
    review = run_review(dated, *extracts, pd.concat([bad, second_quarter(), third]), extracted_on=LATER)
    assert labels(review) == ["Jan–Mar 2026", "Apr–Jun 2026", "Jul–Sep 2026"]
    assert [each.verdict for each in review.periods] == ["investigate", "keep", "keep"]
    assert review.verdict == "investigate"


def test_a_fault_that_was_put_right_is_no_evidence_of_drift(record):
    for first in (rows(1, shift=1), with_sites_moved(1, "south")):
        review = run_review(record, first, rows(2), rows(3))
        assert [each.verdict for each in review.periods] == ["investigate", "keep", "keep"]


def test_a_fault_that_goes_on_stays_in_the_evidence(record):
    small = rows(3, 250, shift=0.3)
    assert run_review(record, small).verdict == "keep"
    assert "last 2 periods together" in said(run_review(record, rows(1, shift=0.4), small))


@pytest.mark.parametrize(("n", "is_hidden"), [(50, True), (3000, False)])
def test_a_circulated_shift_is_the_same_or_hidden(record, n, is_hidden):
    exact = review_evidence(run_review(record, rows(1, n)))
    shift = circulated_review(exact).inputs[0].shift
    assert np.isnan(shift) if is_hidden else shift == exact.inputs[0].shift


def test_a_hidden_number_of_rows_is_said_in_plain_words(record):
    paper = review_files(run_review(record, rows(1, 6).assign(y=[0, 1] * 3)))["review.html"]().decode()
    assert "On too few attendances to show" in paper and "hidden attendances" not in paper


def test_a_review_gives_the_state_of_the_signed_safety_limit(record):
    def with_limit(limit, frame):
        return run_review(record.but(meeting=record.meeting.but(safety_limit=limit)), frame)

    rate = review_evidence(run_review(record, rows(1))).observed["events_among_sent_home"]
    assert said(with_limit(0.2, rows(1))).count("These rows meet the safety limit of 20%.") == 1
    assert "cannot tell whether the safety limit" in said(with_limit(rate.estimate, rows(1)))
    over = said(with_limit(rate.lower * 0.99, rows(1)))
    assert over.startswith("Keep") and "are over the safety limit" in over
    assert "safety limit" not in said(run_review(record, rows(1)))
    broken = with_limit(rate.estimate, with_sites_moved(1, "north", n=9000, shift=2.5))
    assert said(broken).startswith("Investigate. The safety limit was broken, and “Site: north”")
