import datetime
import json

import numpy as np
import pandas as pd
import pytest
from pytest import approx
from scipy.stats import binom
from statsmodels.stats.proportion import confint_proportions_2indep

from riskcore import (
    Condition,
    InputError,
    Meeting,
    Minutes,
    Record,
    Split,
    make_record,
    reproduce,
    run_review,
    summary,
    tables,
)
from riskcore.core.estimate import difference, wilson
from riskcore.demo import LATER_SHIFT, demo_extract, demo_table
from riskcore.extract.cohort import positions
from riskcore.spec.history import Verdict
from riskcore.study.findings.record import changed_since
from riskcore.study.findings.triggers import SAFETY_LIMIT
from riskcore.study.inputs import drift_table
from riskcore.study.results import review_summary
from riskcore.study.review_evidence import review_evidence
from riskcore.study.strategies import model_a
from tests.public import GUSTO, assert_case, reference
from tests.synthetic import analysed, cohort, extract_of


@pytest.fixture(scope="module")
def record(demo):
    return make_record(demo)


@pytest.fixture(scope="module")
def later(record):
    return run_review(record, demo_extract(later=True))


@pytest.fixture(scope="module")
def small():
    return make_record(analysed(cohort(3000)), Meeting(ratio=6))


def test_a_model_from_gustos_us_rows_gives_the_reference_on_the_others(shared):
    frame = pd.read_csv(shared / "gusto.csv")
    abroad = frame[~frame["regl"].isin([1, 7, 9, 10, 11, 12, 14, 15])]
    regions = Condition(column="regl", values=[str(region) for region in set(abroad["regl"])])
    record = make_record(analysed(frame, GUSTO, split=Split(method="column", held_out=regions)))
    review, case = run_review(record, extract_of(abroad)), reference(shared)["cases"]["gusto"]
    assert summary(review.analysis)["evaluation"] == {"n": case["n"], "events": case["events"]}
    assert_case(case, tables(review.analysis)["measures"])
    assert review_evidence(review).comparison_table()["change"].tolist() == approx([0] * 7, abs=1e-9)


def test_a_difference_of_rates_gets_newcombes_interval():
    expected = confint_proportions_2indep(12, 400, 5, 900, method="newcomb")
    assert difference(wilson(12, 400), wilson(5, 900))[1:3] == approx(expected)


def test_nothing_is_learned_from_the_new_file(small):
    frame = cohort(seed=1).assign(x=lambda rows: (rows["x"] + 15).mask(rows.index < 100))
    frame["site"] = frame["site"].replace({"north": "west", "west": "north"})
    analysis = run_review(small, extract_of(frame)).analysis
    x, marker, south, west = small.model.terms
    log_odds = (
        small.model.intercept
        + x.coefficient * frame["x"].fillna(x.fill)
        + marker.coefficient * frame["marker"]
    )
    log_odds += sum(term.coefficient * (frame["site"] == term.level) for term in (south, west))
    assert analysis.frozen and analysis.model == small.model
    assert model_a(analysis).sample.risk == approx(
        1 / (1 + np.exp(-log_odds.to_numpy()[positions(analysis.judged)]))
    )


def test_dates_already_used_and_too_recent_are_left_out():
    def dated(seed, start):
        return cohort(seed=seed).assign(day=pd.Timestamp(start) + pd.to_timedelta(np.arange(1500) // 5, "D"))

    old = dated(0, "2024-01-01")
    record = make_record(analysed(old, date="day", follow_up_days=30))
    new = dated(1, old["day"].max() - pd.Timedelta(days=9))
    for extracted_on, recent in [(None, 150), (new["day"].max().date() + datetime.timedelta(20), 50)]:
        steps = run_review(record, extract_of(new), extracted_on=extracted_on).analysis.ledger.steps
        assert [(step.reason[:10], step.rows) for step in steps] == [
            ("Dates alre", 50),
            ("Too recent", recent),
        ]


def test_an_unseen_category_is_counted_and_ranks_as_the_largest_change(small):
    frame = cohort(seed=1).assign(site=lambda rows: rows["site"].mask(rows.index < 400, "east"))
    review = run_review(small, extract_of(frame))
    assert drift_table(review_evidence(review).inputs).iloc[0][["column", "unseen"]].tolist() == ["site", 400]
    assert drift_table(review_evidence(review).inputs)["moved"][0] == approx(400 / 1500, abs=0.02)
    assert len(model_a(review.analysis).sample) == 1500
    assert review_evidence(review).groups_table().set_index("group")["promised_auc"].isna().to_dict()["east"]


def test_a_troponin_a_thousand_times_smaller_stops_with_a_question(record, later):
    frame = demo_table(later=True).to_pandas()
    extract = extract_of(frame.assign(troponin_ng_l=(frame["troponin_ng_l"] / 1000).round(6)))
    with pytest.raises(InputError, match="1,000 times smaller") as stopped:
        run_review(record, extract)
    answered = run_review(record, extract, answers={stopped.value.problems[0].key: "1000"})
    assert np.sort(model_a(answered.analysis).sample.risk) == approx(
        np.sort(model_a(later.analysis).sample.risk)
    )


def test_the_same_file_is_recognised_and_gives_no_assurance(record):
    review = run_review(record, demo_extract())
    assert review.same_file and review.verdict == Verdict.TOO_FEW
    assert (review_evidence(review).comparison_table()["change"] == 0).all()


@pytest.mark.parametrize(
    ("rows", "shift", "verdict"),
    [(3000, 0, Verdict.KEEP), (100, 0, Verdict.TOO_FEW), (3000, 0.95, Verdict.INVESTIGATE)],
)
def test_verdicts(small, rows, shift, verdict):
    assert run_review(small, extract_of(cohort(rows, 1, shift=shift))).verdict == verdict


def test_only_the_triggers_that_the_record_watches_can_fire(small):
    extract = extract_of(cohort(3000, 1, shift=0.95))
    unwatched = small.but(minutes=Minutes(triggers={"oe_ratio": None, "events_among_sent_home": 0.5}))
    assert run_review(small, extract).triggered == ["events_among_sent_home", "oe_ratio"]
    assert run_review(unwatched, extract).triggered == []
    limited = unwatched.but(meeting=small.meeting.but(safety_limit=0.05))
    assert run_review(limited, extract).triggered == [SAFETY_LIMIT]


def test_the_demos_drift_is_found_and_measured(later):
    level = review_evidence(later).comparison_table().set_index("measure").loc["calibration_in_the_large"]
    assert later.verdict == Verdict.INVESTIGATE and "oe_ratio" in later.triggered
    assert level["change_lower"] < LATER_SHIFT < level["change_upper"]
    assert drift_table(review_evidence(later).inputs)["column"][0] == "age"
    assert json.loads(json.dumps(review_summary(later), allow_nan=False))["verdict"] == Verdict.INVESTIGATE


def test_monthly_limits_are_binomial_quantiles(later):
    months = review_evidence(later).months_table()
    assert months["n"].sum() == len(model_a(later.analysis).sample)
    for name, tail in [("low", 0.001), ("high", 0.999)]:
        assert (months[name] * months["n"]).tolist() == approx(
            binom.ppf(tail, months["n"], months["expected"])
        )


@pytest.mark.parametrize("remedy", ["level", "level and slope", "refit"])
def test_an_adopted_remedy_is_a_record_that_reproduces_and_can_be_reviewed(small, remedy):
    extract = extract_of(cohort(3000, 1, shift=0.95))
    adopted = Record.checked(run_review(small, extract).adopt(remedy).to_json())
    assert adopted.replaces == small.reference != adopted.reference
    assert adopted.promised.counts["n"] == approx(0.35 * 3000, abs=1)
    assert changed_since(adopted, reproduce(adopted, extract), small.meeting) == []
    assert run_review(adopted, extract).same_file
    again = run_review(adopted, extract_of(cohort(3000, 2, shift=0.95)))
    assert again.verdict == Verdict.KEEP and len(model_a(again.analysis).sample) == 3000
    assert again.adopt("level").replaces == adopted.reference


def test_an_adopted_record_with_dates_reproduces_and_moves_the_dates_on(record, later):
    adopted = later.adopt("level")
    assert changed_since(adopted, reproduce(adopted, demo_extract(later=True)), record.meeting) == []
    assert adopted.last_date > record.last_date
    with pytest.raises(InputError, match="Dates already used"):
        run_review(adopted, demo_extract())


def test_a_remedy_that_cannot_be_learned_is_refused(small):
    with pytest.raises(InputError, match="too few events"):
        run_review(small, extract_of(cohort(40, 1))).adopt("level")
