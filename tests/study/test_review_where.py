"""Which site or group a review names."""

import numpy as np
import pandas as pd
import pytest

from riskcore import InputError, make_record, run_review
from riskcore.present import review_answer
from riskcore.study.findings.where import _those_that_moved, rest_is_as_promised
from riskcore.study.groups import Group
from riskcore.study.results import review_summary
from riskcore.study.review_evidence import review_evidence
from tests.study.reviews import PLAN, rows, said, with_sites_moved
from tests.synthetic import WARD_PLAN, analysed, ward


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


def test_an_absent_site_is_named_and_blocks_nothing(record, dated):
    review = run_review(record, rows(1).query("site != 'west'"))
    assert "This does not cover “Site: west”," in said(review) and review.with_history().history
    year = rows(1, 8000, start="2026-01-01", days=365).query("site != 'west' or index < 6000")
    assert "“Site: west” for part of the time" in said(run_review(dated, year))
    assert "cover" not in said(run_review(record, rows(1, 40)))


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
