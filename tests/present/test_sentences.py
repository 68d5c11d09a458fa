"""What each headline claims, and what it must not."""

import re

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pytest import approx
from scipy.special import expit, logit

from riskcore import Meeting, Plan, Split, analyse, cross_validate, findings, summary, tables
from riskcore.present import accuracy, calibration, model, source, subgroups
from riskcore.present.decision_curve import curve_chart
from riskcore.present.panel import at_ratio, panel
from riskcore.present.terminal import analysis_text
from riskcore.study.calibration import calibration_plot
from riskcore.study.evidence import gather_answers
from riskcore.study.findings.decision import decide
from riskcore.study.findings.model import split_finding
from riskcore.study.strategies import model_a, model_b
from riskcore.study.trade_off import trade_off
from tests.synthetic import SUPPLIED_PLAN, WARD_PLAN, analysed, cohort, ward

WEST = {"column": "site", "group": "West"}


def said(analysis, ratio=40):
    answers, plan = gather_answers(analysis, Meeting(ratio=ratio), model_b(analysis, 0.95)), analysis.plan
    return at_ratio(answers.beside_b, answers.source) | {
        "calibration": calibration.answer(answers.calibration, "it"),
        "b": calibration.answer(answers.calibration_of_b, "model B"),
        "missed": " ".join(subgroups.missed_answer(answers.missed, plan, "it")),
        "groups": subgroups.risks_answer(answers.groups, plan, "the score"),
        "accuracy": accuracy.answer(answers.accuracy, plan.wording, "the score"),
        "all": " ".join(analysis_text(answers).split()),
    }


def test_a_correct_score_that_misses_the_young_says_so_and_why():
    frame = ward(12_000)
    analysis, young = analyse(frame, WARD_PLAN), frame.query("age < 45 and y == 1")
    assert findings(analysis) == {
        "calibration": "right",
        "groups_off": [],
        "least_caught": {"column": "age", "group": "under 45"},
        "above_threshold": [],
    }
    text = said(analysis)["missed"]
    assert f"“Age: under 45” than in the rest: {(young['risk'] >= 1 / 41).sum()} of {len(young)} (" in text
    assert "Even a correct score catches fewer" in text


def test_a_group_sent_home_above_the_threshold_is_named(demo):
    assert {"column": "prior_mi", "group": "yes"} in findings(demo)["above_threshold"]
    assert "“Previous heart attack: yes” are above the 2.44% threshold" in said(demo)["missed"]


@pytest.mark.parametrize(("west", "word"), [(2, "more"), (0.08, "fewer"), (0, "fewer")])
def test_a_site_that_is_off_is_named_alone_even_with_few_events(west, word):
    analysis = analyse(ward(west=west), WARD_PLAN)
    assert findings(analysis)["groups_off"] == [WEST]
    assert f"“Site: West” has {word} events" in said(analysis)["groups"]
    assert not re.search("Age|Sex|too few", said(analysis)["groups"])


def test_a_shift_in_everyone_names_no_group():
    analysis = analyse(ward(everyone=2), WARD_PLAN)
    assert (findings(analysis)["calibration"], findings(analysis)["groups_off"]) == ("off", [])
    assert "For everyone together they are too low" in said(analysis)["groups"]


def test_risks_that_are_off_only_near_the_threshold_are_not_called_right():
    frame = ward(30_000)
    bend = np.exp(-((logit(frame["risk"]) + 3.7) ** 2))
    true_risk = frame["risk"] * (1.12 - 0.55 * bend)
    frame["y"] = (np.random.default_rng(0).random(30_000) < true_risk).astype(int)
    text = said(analyse(frame, SUPPLIED_PLAN))["calibration"]
    assert "too high near the threshold" in text and "are right" not in text and "overall" not in text


def test_two_events_get_no_verdict():
    frame = ward(60)
    frame["y"] = frame.index.isin(frame["risk"].nsmallest(20).index[[0, -1]]).astype(int)
    analysis = analyse(frame, SUPPLIED_PLAN)
    assert findings(analysis)["calibration"] == "cannot tell"
    assert not re.search(
        "spread|slope|are right[,.] as|really applies",
        said(analysis)["calibration"] + said(analysis)["applied"],
    )


def test_a_fault_in_the_spread_is_not_set_beside_an_average_that_is_right():
    frame = ward(20_000)
    flat = expit(0.6 * logit(frame["risk"]))
    text = said(analyse(frame.assign(risk=flat * frame["y"].mean() / flat.mean()), SUPPLIED_PLAN))[
        "calibration"
    ]
    assert "not spread widely enough" in text and "slope is 1." in text and "On average" not in text


def test_model_b_gets_its_own_figure_at_the_threshold(demo):
    assert re.search(r"When model B says 2.44%, the threshold, it is 1.0\d?% ", said(demo)["b"])
    assert "Allowing for the number of groups, the fitted model is not shown" in said(demo)["all"]


def test_a_score_with_three_values_is_judged_at_a_risk_that_it_gives():
    frame = ward().assign(
        risk=lambda rows: (
            rows.groupby(pd.qcut(rows["risk"], 3, labels=False))["risk"].transform("mean").round(3)
        )
    )
    analysis, middle = analyse(frame, SUPPLIED_PLAN), frame["risk"].median()
    assert f"says {100 * middle:.3g}%, its nearest risk" in said(analysis)["calibration"]
    plot = calibration_plot([model_a(analysis)], 40)
    assert plot.by_value and [len(bins) for bins in plot.bins.values()] == [3]
    assert all(curve.empty for curve in plot.curves.values())


def test_the_zoom_keeps_the_sentences_point_when_a_score_is_six_times_too_low():
    frame = ward().assign(risk=lambda rows: rows["risk"] / 6)
    plot = calibration_plot([model_a(analyse(frame, SUPPLIED_PLAN))], 40, zoom=True)
    (point,) = plot.points.values()
    assert (
        4 * plot.threshold
        < point.observed.upper
        < calibration.chart(plot).figure["layout"]["yaxis"]["range"][1]
    )


def test_today_with_gaps_is_drawn_and_counted_beside_the_model_on_the_same_rows():
    """Today is known only at high risk, where any strategy's net benefit is high."""
    frame = ward().assign(done=lambda rows: (rows["risk"] > 0.1).astype(float).mask(rows["risk"] < 0.05))
    analysis, known = analyse(frame, SUPPLIED_PLAN.but(practice="done")), frame.dropna()
    decision = decide(analysis, Meeting())
    lines = {
        trace.get("name"): trace["y"] for trace in curve_chart(decision.sweep, analysis.plan).figure["data"]
    }
    assert lines["Risk"][decision.position] == approx(
        1000 * (known["y"] - (1 - known["y"]) / 40).mean(), rel=1e-4
    )
    assert lines["Today"][decision.position] < lines["Risk"][decision.position]
    text = said(analysis)
    assert text["today.threshold.note"] == f"known for {len(known):,} of 6,000"
    assert text["known.admitted"] == f"{len(known):,}"


def test_a_site_where_the_model_fails_is_not_called_unlucky():
    frame = cohort(3000)
    frame.loc[frame["site"] == "west", "x"] = 100 - frame["x"]
    analysis = analysed(frame, split=Split(method="column", held_out={"column": "site", "values": ["west"]}))
    text = model.split_answer(split_finding(analysis, cross_validate(analysis, repeats=1)), analysis.plan)
    assert "ranks worse where Site is west" in text and "lucky" not in text


@pytest.mark.parametrize("everyone", [0.3, 1, 3])
def test_enough_data_means_that_the_width_beside_it_meets_its_goal(everyone):
    goals = gather_answers(analyse(ward(9000, everyone=everyone), SUPPLIED_PLAN), Meeting()).model.goals
    for row in model.size_tables(goals)[1]:
        met = float(row["Width here"]) <= 0.2
        assert (
            (row["Enough"] == "yes") == met == (int(row["Rows like these needed"].replace(",", "")) <= 9000)
        )


def test_a_cut_off_is_a_score_that_a_patient_can_have():
    frame = ward().assign(risk=lambda rows: (logit(rows["risk"]) + 4.5).clip(0, 3).mul(2).round() / 2)
    analysis = analyse(frame, Plan(outcome="y", scores=["risk"]).with_column("risk", scale="points"))
    notes = panel(
        decide(analysis, Meeting()), trade_off(analysis), gather_answers(analysis, Meeting()).source, "rows"
    )["slots"]
    for note, admitted in zip(notes["a.threshold.note"], notes["a.admitted"], strict=True):
        cut = {"any score": 0, "no score reaches it": np.inf}.get(note)
        if cut is None:
            assert (cut := float(note.split()[1])) in set(frame["risk"])
        assert admitted == f"{(frame['risk'] >= cut).sum():,}"
    assert {"any score", "no score reaches it"} < set(notes["a.threshold.note"])
    assert "learned 1 term from" in said(analysis)["all"]
    assert "learned from these same rows" in said(analysis)["all"]


def test_a_rules_catches_are_not_credited_to_the_score():
    frame = ward()
    events = frame.query("y == 1")
    alone, ruled = (
        said(analyse(frame, WARD_PLAN.but(rules=rules)), 5)
        for rules in ([], [{"column": "age", "at_least": 60}])
    )
    share = re.search(r"catches (.*?) of events", alone["accuracy"])[1]
    together = ((events["risk"] >= 1 / 6) | (events["age"] >= 60)).mean()
    assert (
        f"alone catches {share} of events, and with the always-admit rules {together:.0%}"
        in ruled["accuracy"]
    )
    assert "with its rule " in ruled["verdict"]


def test_a_recalibrated_score_is_labelled_so():
    plan = Plan(outcome="y", scores=["risk", "other"]).with_column("risk", recalibrate="level")
    analysis = analyse(ward(everyone=2).assign(other=lambda rows: rows["risk"] / 2), plan)
    answers = gather_answers(analysis, Meeting())
    assert (
        analysis_text(answers).count("recalibrated") >= 6
        and "the score" not in analysis_text(answers).split("estimates a rate")[0]
    )
    assert "recalibrated" in curve_chart(answers.decision.sweep, plan).figure["data"][1]["name"]
    assert source.feature_label(plan, "doctor", "Reyes") == "Doctor: Reyes"


def numbers(pattern, text):
    return [float(part.replace(",", "")) for part in re.search(pattern, text).groups()]


@settings(max_examples=60)
@given(
    rows=st.sampled_from([25, 150, 900, 5000]),
    seed=st.integers(0, 1000),
    ratio=st.sampled_from([1, 4, 15, 40, 110, 500]),
    everyone=st.sampled_from([0.5, 1, 1, 1.3]),
    west=st.sampled_from([0.2, 1, 1, 2]),
    slope=st.sampled_from([0.6, 1, 1, 1.5]),
    digits=st.sampled_from([1, 2, 6]),
)
def test_no_sentence_contradicts_a_figure_beside_it(rows, seed, ratio, everyone, west, slope, digits):
    frame = ward(rows, seed, west=west, everyone=everyone)
    frame["done"] = (frame["age"] > 55).astype(int)
    frame["risk"] = expit(slope * (logit(frame["risk"]) + 3) - 3).round(digits)
    frame.loc[0, "y"] = 1
    analysis = analyse(frame, WARD_PLAN.but(practice="done"))
    text, found = said(analysis, ratio), tables(analysis, ratio)
    assert not re.search(r"\bnan\b|\binf\b|\b1 (events|terms|rows|groups)\b|\(0 to 0\)", text["all"])

    curve = found["decision_curve"].set_index("ratio")
    ahead = (curve["net_benefit_lower"] > 0) & (curve["avoided_lower"] > 0)
    assert (" beats both" in text["verdict"]) == ahead[ratio]
    if "does no better" in text["verdict"] or "does worse" in text["verdict"]:
        assert min(curve["net_benefit"][ratio], curve["avoided"][ratio]) < 1e-9
    if "Its lead is" in text["verdict"]:
        low, high = numbers(r"from ([\d.]+) to (\d+\.?\d*)", text["verdict"])
        assert ahead[low:high].all() and high >= 1.5 * low

    today = found["current_practice"].set_index("measure").loc["net_benefit"]
    assert ("better than today" in text["practice"]) == (today["lower"] > 0)
    assert ("worse than today" in text["practice"]) == (today["upper"] < 0)

    measures, words = summary(analysis, ratio)["model_a"], text["calibration"]
    for name, too_small, too_large, place in [
        ("oe_ratio", "too high overall", "too low overall", "on average"),
        ("calibration_slope", "spread too widely", "not spread widely", "in the slope"),
    ]:
        lower, upper = (measures[name][end] for end in ("lower", "upper"))
        assert too_small not in words or upper < 1
        assert too_large not in words or (lower or np.inf) > 1
        if "are right, as far" in words and lower is not None and not lower <= 1 <= upper:
            assert place in words.partition("chance can explain")[2]
    if "When it says" in words:
        says, lower, upper = numbers(r"says ([\d.]+)%, .*?\(<?([\d.]+) to ([\d.]+)%", words)
        assert ("near the threshold" in words) or 0.95 * lower <= says <= 1.05 * upper
    assert "are right, as far" not in words or frame["y"].sum() >= 30

    groups, named = found["subgroups"].set_index(["column", "group"]), findings(analysis, ratio)
    above = groups["events_among_sent_home_lower"] > 1 / (1 + ratio)
    assert ("above the" in text["missed"]) == above.any()
    if least := named["least_caught"]:
        row = groups.loc[least["column"], least["group"]]
        assert row["share_caught"] < groups["share_caught"].iloc[0]
        assert numbers(r"the rest: (\d+) of (\d+)", text["missed"]) == [
            row["events"] - row["missed"],
            row["events"],
        ]
    for group in named["groups_off"]:
        assert (
            source.group_label(analysis.plan, *group.values()) in text["groups"] or "more." in text["groups"]
        )


def triage(seed):
    random = np.random.default_rng(seed)
    level = random.choice(3, 3000, p=[0.6, 0.3, 0.1])
    event = random.random(3000) < np.array([0.022, 0.08, 0.3])[level]
    return pd.DataFrame({"y": event.astype(int), "triage": np.array(["green", "amber", "red"])[level]})


def test_a_fitted_model_with_few_values_treats_like_patients_alike():
    for seed in range(12):
        analysis = analyse(frame := triage(seed), Plan(outcome="y", predictors=["triage"]))
        assert findings(analysis)["calibration"] == "right"
        assert set(tables(analysis)["decision_curve"]["admitted"]) <= {
            0,
            *frame["triage"].value_counts()[::-1].cumsum(),
        }
    assert "the same that it learned from" in said(analysis)["all"]


def test_an_age_among_the_predictors_is_always_looked_at_and_a_fit_is_never_called_reversed():
    assert (
        findings(analyse(ward(12_000), Plan(outcome="y", predictors=["age", "sex"])))["least_caught"][
            "column"
        ]
        == "age"
    )
    frame = cohort(3000)
    frame.loc[frame["site"] == "west", "x"] = 100 - frame["x"]
    failing = analysed(frame, split=Split(method="column", held_out={"column": "site", "values": ["west"]}))
    assert summary(failing)["model_a"]["auc"]["estimate"] < 0.5 and "reversed" not in said(failing)["all"]
