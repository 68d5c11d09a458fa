"""Whether a signed rule is followed."""

import re

import numpy as np
import pytest
from pytest import approx

from riskcore import Meeting, Minutes, make_record, run_review
from riskcore.present import followed, review_answer
from riskcore.present import review as review_words
from riskcore.study.results import review_summary
from riskcore.study.review_disclosure import circulated_review
from riskcore.study.review_evidence import review_evidence
from tests.study.reviews import PLAN, RATIO, THRESHOLD, rows, said
from tests.synthetic import analysed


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


def test_a_new_site_is_held_to_the_rule(record):
    frame = rows(1)
    is_new = frame.index % 12 == 0
    frame["site"] = frame["site"].mask(is_new, "east")
    assert run_review(record, frame).verdict == "keep"
    review = run_review(record, frame.assign(done=frame["done"].mask(is_new, 0)))
    assert said(review).startswith("Investigate. The rule was not followed at “Site: east”")
    review = run_review(record, frame.assign(done=frame["done"].mask(is_new, rows(1, follows=0.7)["done"])))
    assert "followed less often than before at “Site: east”" in said(review)


def test_agreement_says_on_how_many_decisions(record):
    frame = rows(1)
    found = review_evidence(run_review(record, frame.assign(done=frame["done"].where(frame.index < 152))))
    assert "of 152 recorded decisions" in review_answer.explanation(found)[0]
    assert "of 150 recorded decisions" in review_answer.explanation(circulated_review(found))[0]
