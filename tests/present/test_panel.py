import json

import numpy as np
import pandas as pd
import pytest

from riskcore import Meeting, Plan, analyse, summary
from riskcore.present.panel import at_ratio, panel
from riskcore.study.evidence import gather_answers
from riskcore.study.findings.decision import decide
from riskcore.study.source import source_of
from riskcore.study.strategies import model_b
from riskcore.study.trade_off import trade_off


def words(analysis, meeting, shift=None):
    answers = gather_answers(analysis, meeting, model_b(analysis, shift) if shift else None)
    return at_ratio(answers.beside_b or answers.decision, source_of(analysis))


def scored(outcome, risk, **more):
    table = pd.DataFrame({"y": outcome, "risk": risk, **more})
    return analyse(table.to_csv(index=False).encode(), Plan(outcome="y", scores=["risk"]))


@pytest.fixture(scope="module")
def worked_example():
    """A admits 1,305 with 105 events; B adds 951 with the other 18."""
    return scored(
        np.repeat([1, 0, 1, 0, 0], [105, 1200, 18, 933, 873]),
        np.repeat([0.08, 0.015, 0.004], [1305, 951, 873]),
    )


def test_the_worked_example_in_words(worked_example):
    said = words(worked_example, Meeting(), 0.95)
    assert [said[f"a.{name}"] for name in ("threshold", "admitted", "missed", "home")] == [
        "2.44%",
        "1,305",
        "18",
        "0.99%",
    ]
    assert said["b.home.note"] == "(0 to 0.44%) of 873"
    assert (
        "acts as the Risk score does at 103: 951 more admissions "
        "and 18 more events caught, or 51.8 (32.6 to 82.3)" in said["model_b"]
    )
    assert "no comparison with today" in said["practice"]


@pytest.mark.parametrize(("limit", "verdict"), [(0.016, "met"), (0.01, "cannot tell"), (0.006, "not met")])
def test_the_safety_limit_is_answered_from_the_interval(worked_example, limit, verdict):
    assert f"%: {verdict}." in words(worked_example, Meeting(safety_limit=limit))["safety"]


def test_beds_and_what_their_limit_costs(worked_example):
    said = words(worked_example, Meeting(ratio=100, per_week=3129, stay_days=0.7, beds=150))
    assert (
        said["beds"] == "Beds needed: 225.6, over the limit of 150. The highest ratio that fits is 64, "
        "which misses 18.0 more events a week."
    )


def test_an_inflated_score_is_priced_like_model_b():
    random = np.random.default_rng(1)
    log_odds = random.normal(-3.5, 1.2, 200_000)
    analysis = scored((random.logistic(size=200_000) < log_odds) * 1, 1 / (1 + np.exp(-log_odds - 0.95)))
    applied = summary(analysis)["model_a"]["decision"]["ratio_applied"]
    assert applied["lower"] < 40 * np.exp(0.95) < applied["upper"]
    assert "Against a calibrated score that means" in words(analysis, Meeting())["applied"]


def test_every_position_has_every_figure_and_a_thousand_icons(demo):
    shown = panel(
        decide(demo, Meeting(ratio=33.3), model_b(demo, 0.95)), trade_off(demo), source_of(demo), "rows"
    )
    json.dumps(shown, allow_nan=False)
    assert shown["ratios"][shown["position"]] == 33.3
    assert {len(texts) for texts in shown["slots"].values()} == {len(shown["ratios"])}
    assert {sum(icons) for model in shown["icons"].values() for icons in model} == {1000}
    for at in (0, 77, 201):
        expected = summary(demo, shown["ratios"][at])["model_b"]["decision"]["admitted"]
        assert shown["slots"]["b.admitted"][at] == f"{expected:,}"
