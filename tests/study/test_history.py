"""What must not be taken for "keep the rule", and what a record remembers."""

import io
import json
import re
from pathlib import Path

import docx
import numpy as np
import pandas as pd
import pytest
from pytest import approx

from riskcore import InputError, Meeting, Minutes, Plan, Record, analyse, make_record, reproduce, run_review
from riskcore.pack import review_files
from riskcore.present import followed, history, review_answer
from riskcore.present import review as review_words
from riskcore.present.terminal import review_text
from riskcore.study.findings.record import changed_since
from riskcore.study.findings.where import _those_that_moved, rest_is_as_promised
from riskcore.study.groups import Group
from riskcore.study.results import review_summary
from riskcore.study.review_disclosure import circulated_review
from riskcore.study.review_evidence import review_evidence
from tests.synthetic import SUPPLIED_PLAN, WARD_PLAN, analysed, cohort, extract_of, ward

RATIO, THRESHOLD = 6, 1 / 7
PLAN = SUPPLIED_PLAN.but(site="site", practice="done", date="day", follow_up_days=30, optional=["day"])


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


@pytest.fixture(scope="module")
def record():
    return make_record(analysed(rows(0, 9000), PLAN), Meeting(ratio=RATIO), Minutes(decision="adopt"))


@pytest.fixture(scope="module")
def dated():
    signed = analysed(rows(0, 9000, start="2025-01-01", days=365), PLAN)
    return make_record(signed, Meeting(ratio=RATIO, stay_days=2))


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


@pytest.mark.parametrize("decision", ["reject", "defer"])
def test_a_rule_that_was_not_adopted_is_never_kept(record, decision):
    review = run_review(record.but(minutes=Minutes(decision=decision)), rows(1))
    assert review.verdict == review.periods[0].verdict == "not adopted" and "Keep" not in said(review)


@pytest.mark.parametrize("changes", [{}, {"version": 1, "baseline": None, "minutes": Minutes()}])
def test_admitting_everyone_is_not_following_the_rule(record, changes):
    review = run_review(record.but(**changes), rows(1).assign(done=1))
    assert said(review).startswith("Investigate. The rule was not followed: most of those who would be sent")
    assert "In fact 100% were admitted" in followed.answer(review_evidence(review))
    assert not review.finding.score_has_moved


def test_overrides_are_counted_each_way_and_by_site(record):
    frame = rows(1)
    review = run_review(record, frame)
    for site, done in review.finding.whole.adherence.sites.items():
        own = frame[frame["site"] == site]
        more, less = (own[(own["done"] == side) & ((own["risk"] >= THRESHOLD) != side)] for side in (1, 0))
        assert (done.more, done.events_in_more) == (len(more), more["y"].sum())
        assert (done.less, done.events_in_less) == (len(less), less["y"].sum())
    agreed = (frame["done"] == (frame["risk"] >= THRESHOLD)).mean()
    assert review_summary(review)["followed"]["estimate"] == approx(agreed)
    assert len(followed.table(review_evidence(review))) == 4


def test_adherence_that_falls_from_its_best_fires_and_its_site_is_named(record):
    best, slipped = rows(1, follows=0.99), rows(2, follows=0.9)
    assert run_review(record, slipped).verdict == "keep"
    assert run_review(record, best, slipped).triggered == ["followed"]
    one_site = rows(2, follows=0.99).mask(slipped["site"] == "west", rows(2, follows=0.85), axis=0)
    assert "followed less often than before at “Site: west”." in said(run_review(record, best, one_site))


def test_a_falling_auc_is_marked_as_falling(record):
    frame = rows(1)
    review = run_review(record, frame.assign(y=frame["y"].to_numpy()[::-1]))
    marks = {
        row["The rule"]: row["Trigger"] for row in review_words.comparison_table(review_evidence(review))
    }
    assert marks["AUC"] == "▼ fell"


def test_one_sites_fault_is_named_and_gets_no_remedy_for_everyone():
    signed = make_record(analysed(ward(9000), WARD_PLAN))
    review = run_review(signed, ward(9000, 1, west=2.5))
    assert review_summary(review)["groups_off"] == [{"column": "site", "group": "West"}]
    assert said(review).startswith("Investigate. “Site: West” had more events")
    assert not review_evidence(review).remedies
    with pytest.raises(InputError, match="confined to one site"):
        review.adopt("level")
    everywhere = run_review(signed, ward(9000, 1, west=2, everyone=2))
    assert review_evidence(everywhere).remedies and "Elsewhere" not in said(everywhere)


def test_a_site_that_rose_is_not_contradicted_by_a_fall_in_everyone():
    signed = make_record(analysed(ward(9000), WARD_PLAN))
    both = said(run_review(signed, ward(20_000, 1, west=2, everyone=0.35)))
    assert "“Site: West” had more events" in both and ", and overall there were fewer events" in both
    assert "overall" not in said(run_review(signed, ward(20_000, 1, everyone=0.35)))


def test_a_change_is_not_called_confined_if_the_rest_could_not_have_shown_it():
    signed = make_record(analysed(ward(9000), WARD_PLAN))

    def is_confined(rows_in_the_east):
        later = ward(9000, 1, everyone=1.8).assign(site="West")
        east = ward(rows_in_the_east, 2).assign(site="East")
        analysis = run_review(signed, pd.concat([later, east])).analysis
        return rest_is_as_promised(signed, analysis, [Group("site", "West")])

    assert is_confined(4000) and not is_confined(150)


def test_a_site_that_stood_apart_at_signing_has_not_moved():
    review = run_review(make_record(analysed(ward(9000, west=2.5), WARD_PLAN)), ward(9000, 1, west=2.5))
    assert (review.verdict, review.finding.groups_off) == ("keep", [])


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


def test_one_month_is_reviewed_once_its_date_is_given_and_a_renamed_outcome_is_asked_for(dated):
    month = rows(1, start="2026-01-01", days=28)
    assert run_review(dated, month, extracted_on=pd.Timestamp("2026-04-01").date()).verdict == "keep"
    with pytest.raises(InputError, match="say which column holds it"):
        run_review(dated, month.rename(columns={"y": "y2"}))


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


def test_a_few_overrides_do_not_circulate(record):
    frame = rows(1, follows=1)
    frame.loc[:2, "done"] = 1 - frame["done"][:3]
    copy = circulated_review(review_evidence(run_review(record, frame)))
    assert not re.search(r"\d", followed.answer(copy))


def test_with_three_zones_a_decision_agrees_only_in_its_own_zone():
    def in_zones(seed):
        frame = rows(seed)
        zone = np.digitize(frame["risk"], [THRESHOLD, 1 / 3])
        return frame.assign(done=np.array(["Home", "Observed", "Admitted"])[zone])

    meeting = Meeting(ratio=RATIO, admit_ratio=2, per_week=700, stay_days=3, observed_stay_days=1)
    analysis, frame = analysed(in_zones(0), PLAN), in_zones(1)
    observed, admitted = ((frame["done"] == zone).sum() for zone in ("Observed", "Admitted"))
    frame["done"] = frame["done"].replace("Observed", "Admitted")
    found = review_evidence(run_review(make_record(analysis, meeting), frame))
    assert (found.finding.triggered[0], found.finding.whole.adherence.overall.more) == ("followed", observed)
    assert review_words.zones_table(found)[1]["Events"].endswith(f"of {observed:,}")
    assert found.workload[1].beds == approx(100 * (observed + 3 * admitted) / len(frame))
    assert "would observe or admit" in review_answer.explanation(found)[0]
    assert review_evidence(run_review(make_record(analysis, Meeting(ratio=RATIO)), frame)).followed[0] == 1


def test_a_fixed_rule_is_reviewed_and_offered_no_remedy():
    plan = Plan(outcome="y", compare=[{"name": "x>=55", "column": "x", "at_least": 55}])
    signed = make_record(analysed(cohort(3000), plan))
    assert run_review(signed, cohort(3000)[::-1]).finding.nothing_new
    assert run_review(signed, cohort(3000, 1)).verdict == "keep"
    review = run_review(signed, cohort(3000, 1, shift=0.95))
    assert review.verdict == "investigate" and "update" not in review_text(review_evidence(review))
    assert review_files(review)["review.html"]()


LATER = pd.Timestamp("2027-06-01").date()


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


def test_an_absent_site_is_named_and_blocks_nothing(record, dated):
    review = run_review(record, rows(1).query("site != 'west'"))
    assert "This does not cover “Site: west”," in said(review) and review.with_history().history
    year = rows(1, 8000, start="2026-01-01", days=365).query("site != 'west' or index < 6000")
    assert "“Site: west” for part of the time" in said(run_review(dated, year))
    assert "cover" not in said(run_review(record, rows(1, 40)))


def test_a_new_site_is_held_to_the_rule(record):
    frame = rows(1)
    is_new = frame.index % 12 == 0
    frame["site"] = frame["site"].mask(is_new, "east")
    assert run_review(record, frame).verdict == "keep"
    review = run_review(record, frame.assign(done=frame["done"].mask(is_new, 0)))
    assert said(review).startswith("Investigate. The rule was not followed at “Site: east”")
    review = run_review(record, frame.assign(done=frame["done"].mask(is_new, rows(1, follows=0.7)["done"])))
    assert "followed less often than before at “Site: east”" in said(review)


def test_a_fault_that_was_put_right_is_no_evidence_of_drift(record):
    for first in (rows(1, shift=1), with_sites_moved(1, "south")):
        review = run_review(record, first, rows(2), rows(3))
        assert [each.verdict for each in review.periods] == ["investigate", "keep", "keep"]


def test_a_fault_that_goes_on_stays_in_the_evidence(record):
    small = rows(3, 250, shift=0.3)
    assert run_review(record, small).verdict == "keep"
    assert "last 2 periods together" in said(run_review(record, rows(1, shift=0.4), small))


def test_the_sites_that_moved_are_named_and_not_the_one_that_stayed(record):
    review = run_review(record, with_sites_moved(1, "north", "south", n=6000))
    assert said(review).startswith("Investigate. “Site: north” and “Site: south” had more events for their")
    assert "west" not in said(review) and not review_evidence(review).remedies


def test_a_small_site_that_plainly_did_not_move_gets_no_update(record):
    frame = with_sites_moved(1, "north", n=9000, shift=0.9).query("site == 'north' or index % 2 == 0")
    review = run_review(record, frame.query("site != 'south'"))
    assert review.finding.confined and [group.group for group in review.finding.groups_off] == ["north"]


def test_what_happened_at_several_sites_is_said_once(record):
    found = review_evidence(run_review(record, rows(1, follows=0.7)))
    assert " ".join([review_answer.answer(found), *review_answer.explanation(found)]).count("less often") == 1


def test_agreement_says_on_how_many_decisions(record):
    frame = rows(1)
    found = review_evidence(run_review(record, frame.assign(done=frame["done"].where(frame.index < 152))))
    assert "of 152 recorded decisions" in review_answer.explanation(found)[0]
    assert "of 150 recorded decisions" in review_answer.explanation(circulated_review(found))[0]


@pytest.mark.parametrize(("n", "is_hidden"), [(50, True), (3000, False)])
def test_a_circulated_shift_is_the_same_or_hidden(record, n, is_hidden):
    exact = review_evidence(run_review(record, rows(1, n)))
    shift = circulated_review(exact).inputs[0].shift
    assert np.isnan(shift) if is_hidden else shift == exact.inputs[0].shift


def test_a_hidden_number_of_rows_is_said_in_plain_words(record):
    paper = review_files(run_review(record, rows(1, 6).assign(y=[0, 1] * 3)))["review.html"]().decode()
    assert "On too few attendances to show" in paper and "hidden attendances" not in paper


def test_a_site_a_little_over_its_promise_is_not_named_with_the_one_that_moved(record):
    frame = rows(1, 6000)
    for site, factor in {"north": 1.0, "south": 2.2, "west": 1.25}.items():
        risk = frame.loc[frame["site"] == site, "risk"][: 400 if site == "north" else None]
        frame = frame[(frame["site"] != site) | frame.index.isin(risk.index)].copy()
        events = np.diff(np.floor(np.minimum(factor * risk, 1).cumsum()), prepend=0)
        frame.loc[risk.index, PLAN.outcome] = events.astype(int)
    analysis = run_review(record, frame).analysis
    masks = {Group("site", site): (analysis.judged["site"] == site).to_numpy() for site in set(frame["site"])}
    assert _those_that_moved(record, analysis, masks, {Group("site", "north"): False}) == {
        Group("site", "south"): True
    }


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
