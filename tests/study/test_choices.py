"""Rival rules and scores, three zones, sites and the room's views, against plain pandas and R."""

import json
import re

import numpy as np
import pandas as pd
import pytest
from pytest import approx

from riskcore import InputError, Meeting, Record, Rule, analyse, make_record, reproduce, run_review, summary
from riskcore.demo_trust import TRUST, trust_table
from riskcore.extract.cohort import positions
from riskcore.pack import report_files
from riskcore.present import trade_off as words_for
from riskcore.present.panel import at_ratio, panel
from riskcore.present.scale import Scale
from riskcore.study.evidence import gather_answers
from riskcore.study.findings.decision import decide
from riskcore.study.findings.record import changed_since
from riskcore.study.results import findings, sites_summary
from riskcore.study.sites import at_site, meeting_at
from riskcore.study.source import source_of
from riskcore.study.strategies import model_a
from riskcore.study.trade_off import by_points, trade_off
from tests.public import GUSTO
from tests.synthetic import FITTED_PLAN, SUPPLIED_PLAN, cohort, ward


@pytest.fixture(scope="module")
def trust():
    frame = trust_table(12_000).to_pandas()
    analysis = analyse(frame, TRUST)
    rows = frame.iloc[positions(analysis.judged)].rename(columns={"major_event_30d": "y"})
    return analysis, rows.assign(risk=model_a(analysis).sample.risk)


def by_name(analysis, ratio=40):
    return {each["name"]: each for each in summary(analysis, ratio)["strategies"]}


def counted(rows, admitted):
    return {
        "admitted": admitted.sum(),
        "caught": rows["y"][admitted].sum(),
        "missed": rows["y"][~admitted].sum(),
    }


def said(analysis, meeting):
    return at_ratio(decide(analysis, meeting), source_of(analysis))


@pytest.mark.parametrize(
    ("text", "query"),
    [
        ("x>=55", "x >= 55"),
        ("x <= 42.5", "x <= 42.5"),
        ("site=north,West", "site != 'south'"),
        ("marker=yes", "marker == 1"),
    ],
)
def test_a_fixed_rule_is_counted_as_pandas_counts_it(text, query):
    frame = cohort().assign(x=lambda rows: rows["x"].mask(rows.index < 30))
    found = by_name(analyse(frame, SUPPLIED_PLAN.but(compare=[Rule.parse(text)])), 5)
    admitted, worth = frame.eval(query), np.where(frame["y"], 1, -1 / 5)
    assert counted(frame, admitted).items() <= found[text].items()
    assert found[text]["against_a"]["estimate"] == approx(
        (worth * (1 * admitted - (frame["risk"] >= 1 / 6))).mean()
    )


@pytest.mark.parametrize("text", ["x>14", "x>=high", "=3", "x>=1,5", "x"])
def test_a_rule_that_cannot_be_read_is_refused_with_its_form(text):
    with pytest.raises(InputError, match="Write"):
        Rule.parse(text)


def test_a_rival_moves_nothing_about_a_and_its_gaps_are_said_on_its_row():
    frame = (
        cohort()
        .round(0)
        .assign(points=lambda rows: (rows["x"] // 8).mask(rows.index < 300), done=cohort(seed=1)["marker"])
    )
    plan = FITTED_PLAN.but(practice="done")
    alone = analyse(frame, plan)
    beside = analyse(frame, plan.but(rival_scores=["points"]).with_column("points", scale="points"))
    assert (
        summary(beside)["model_a"] == summary(alone)["model_a"]
        and by_name(beside)["Today"] == by_name(alone)["Today"]
    )
    known = frame.iloc[positions(beside.judged)].dropna()
    text = said(beside, Meeting(ratio=5))
    assert text["rival1.threshold.note"] == f"known for {len(known)} of {len(beside.judged)}"
    cut = float(text["rival1.threshold"].removesuffix(" or more"))
    assert counted(known, known["points"] >= cut).items() <= by_name(beside, 5)["points"].items()


def test_a_column_of_0_and_1_is_a_rule_and_no_probability():
    analysis = analyse(cohort(), SUPPLIED_PLAN.but(scores=["marker"], columns={}))
    assert said(analysis, Meeting())["a.threshold.note"] == "fixed rule"
    assert findings(analysis)["calibration"] == "cannot tell"


@pytest.mark.parametrize("chosen", ["troponin_ng_l>=14", "points"])
def test_any_rival_can_be_recorded_restored_and_reviewed(trust, chosen):
    analysis = analyse(trust[0].extract, TRUST.but(evaluate=chosen))
    assert by_name(analysis)[chosen]["missed"] == by_name(trust[0])[chosen]["missed"]
    record = Record.checked(make_record(analysis).to_json())
    assert changed_since(record, reproduce(record, analysis.extract), record.meeting) == []
    cut = np.ceil(summary(analysis)["model_a"]["decision"].get("threshold_in_points", 0))
    for restricted in (False, True):
        brief = report_files(analysis, record, restricted)["brief.html"]().decode()
        assert ("admit with: Troponin ≥ 14" if ">" in chosen else f"(score {cut:g} or more)") in brief
    later = trust_table(12_000, later=True).to_pandas()
    reviewed = run_review(record, later).analysis
    rows = later.iloc[positions(reviewed.judged)].rename(columns={"major_event_30d": "y"})
    admitted = rows.eval(chosen if ">" in chosen else "points >= @cut")
    assert counted(rows, admitted).items() <= summary(reviewed)["model_a"]["decision"].items()


def test_zones_equal_pandas_along_either_handle_and_beside_today(trust):
    analysis, rows = trust
    meeting = Meeting(admit_ratio=10, per_week=700, stay_days=2, observed_stay_days=0.5)

    def zone_of(ratio, admit_ratio):
        return pd.cut(
            rows["risk"],
            [0, 1 / (1 + ratio), 1 / (1 + admit_ratio), 2],
            right=False,
            labels=["home", "observe", "admit"],
        )

    expected = rows.groupby(zone_of(40, 10), observed=False)["y"].agg(n="size", events="sum")
    assert summary(analysis, admit_ratio=10)["zones"] == expected.to_dict("index")
    shown = panel(decide(analysis, meeting), trade_off(analysis), source_of(analysis), "rows")
    for slots, ratios in [(shown["slots"], (100, 10)), (shown["second"]["slots"], (40, 5))]:
        at = shown["ratios"].index(100 if ratios[0] == 100 else 5)
        for zone, size in zone_of(*ratios).value_counts().items():
            assert slots[f"zone.{zone}.n"][at] == f"{size:,}"
    text = said(analysis, meeting)
    beds = 100 * (0.5 * expected["n"]["observe"] + 2 * expected["n"]["admit"]) / len(rows)
    assert text["beds"] == f"Beds needed: {beds:.1f}."
    assert text["zone.observe.today.events"] == str(rows.query("disposition == 'Observed'")["y"].sum())
    for restricted in (False, True):
        brief = report_files(analysis, make_record(analysis, meeting), restricted)["brief.html"]().decode()
        assert "observe at a risk of 2.44% or above, and admit at a risk of 9.09% or above" in brief
        assert f"{expected['n']['admit'] if restricted else 5 * round(expected['n']['admit'] / 5):,}" in brief
    with pytest.raises(InputError, match="must be smaller than the cost ratio"):
        summary(analysis, 10, admit_ratio=40)


def test_practice_in_three_codes_is_asked_about():
    frame = cohort().assign(done=np.arange(1500) % 3)
    answers = {"done:observed(0/1/2)": "2"}
    with pytest.raises(InputError, match="Which means observed"):
        analyse(frame, SUPPLIED_PLAN.but(practice="done"))
    analysis = analyse(frame, SUPPLIED_PLAN.but(practice="done", answers=answers))
    assert analysis.cohort["done"].value_counts().to_dict() == {0: 500, 0.5: 500, 1: 500}
    assert by_name(analysis)["Today"]["admitted"] == 1000


def test_one_site_has_the_same_risks_and_its_own_volume_beds_and_today(trust):
    analysis, rows = trust
    west, own = at_site(analysis, "Westfield"), rows.query("site == 'Westfield'")
    assert counted(own, own["risk"] >= 1 / 41).items() <= by_name(west)["Fitted model"].items()
    assert counted(own, own["disposition"] != "Home").items() <= by_name(west)["Today"].items()
    assert source_of(west).per_week == approx(7 * len(own) / 365)
    meeting = meeting_at(west, Meeting(per_week=1000, beds=50, sites={"Westfield": {"beds": 9}}))
    assert (meeting.per_week, meeting.beds) == approx((1000 * len(own) / len(rows), 9))
    assert findings(analysis)["groups_off"] == [{"column": "site", "group": "Westfield"}]


def test_gustos_regions_equal_metafors(shared):
    expected = json.loads((shared / "reference" / "sites.json").read_text("utf-8"))
    found = sites_summary(analyse(shared / "gusto.csv", GUSTO.but(site="regl", split={"method": "patient"})))
    ours = {each["site"]: each for each in found["each"]}
    for theirs in expected["each"]:
        own = ours[str(theirs["site"])]
        figures = [own["n"], own["events"], own["oe_ratio"]["estimate"], own["auc"]["estimate"]]
        assert figures == approx([theirs[key] for key in ("n", "events", "oe_ratio", "auc")], abs=1e-6)
    for name, theirs in expected["pooled"].items():
        assert found["pooled"][name] == approx({key: theirs[key] for key in found["pooled"][name]}, abs=2e-5)
        new_site = [found["new_site"][name][end] for end in ("lower", "upper")]
        assert new_site == approx([theirs["new_site_lower"], theirs["new_site_upper"]], abs=2e-4)


def test_at_todays_rate_the_highest_risks_are_admitted(trust):
    analysis, rows = trust
    today = rows["disposition"] != "Home"
    missed = rows.sort_values("risk", ascending=False)["y"][today.sum() :].sum()
    text = words_for.answer(trade_off(analysis).at_todays_rate, analysis.plan, Scale())
    assert f"today's {today.sum():,}, “Fitted model” misses fewest: {missed}, " in text
    assert f"against {rows['y'][~today].sum()} today" in text
    table = words_for.points_table(by_points(analysis, "points"), analysis.plan, "points", True)
    for row in table:
        assert row["Missed"] == f"{rows['y'][rows['points'] < int(row['Points score'])].sum():,}"


def test_the_rooms_views_say_whether_the_choice_changes_and_name_no_best_ratio():
    frame = ward(20_000)
    analysis = analyse(frame, SUPPLIED_PLAN)
    text = said(analysis, Meeting(views=[10, 33, 12.5]))["views"]
    admitted = [f"{(frame['risk'] >= 1 / (1 + ratio)).sum():,}" for ratio in (10, 33)]
    assert "run from 10 to 33: in these rows the Risk score is best throughout" in text
    assert f"go from {admitted[0]} to {admitted[1]}" in text and not re.search("optimal|best ratio", text)
    too_low = analyse(frame.assign(risk=frame["risk"] / 3), SUPPLIED_PLAN)
    assert "changes, from the Risk score to “Admit all”." in said(too_low, Meeting(views=[10, 60]))["views"]
    assert gather_answers(analysis, make_record(analysis, Meeting(views=[10, 33])).meeting).decision.views


@pytest.fixture(scope="module")
def patchy():
    """Only the west records `local`; `good` is a perfect rule; `survival` is the risk turned round."""
    frame = ward().assign(day=pd.Timestamp("2025-01-01") + pd.to_timedelta(np.arange(6000) % 350, "D"))
    more = {
        "local": frame["risk"].where(frame["site"] == "West"),
        "survival": 1 - frame["risk"],
        "good": frame["y"],
    }
    return frame.assign(**more, done=(frame["age"] > 60).astype(int)), SUPPLIED_PLAN.but(
        date="day", site="site", practice="done"
    )


def test_judging_a_score_with_gaps_keeps_the_volume_and_says_whom_it_leaves_out(patchy):
    frame, plan = patchy
    analysis = analyse(frame, plan.but(rival_scores=["local"], evaluate="local"))
    assert source_of(analysis).per_week == approx(120)
    brief = report_files(analysis, make_record(analysis))["brief.html"]().decode()
    assert "all sites but East, North and South" in brief and "lack the score are left out" in brief


def test_a_rival_with_no_value_at_a_site_leaves_the_others_their_rows(patchy):
    frame, plan = patchy
    east = at_site(analyse(frame, plan.but(rival_scores=["local"])), "East")
    assert (
        "local" not in by_name(east) and "Risk score is best" in said(east, Meeting(views=[10, 30]))["views"]
    )


def test_a_rule_can_miss_fewest_and_a_reversed_rival_is_questioned(patchy):
    frame, plan = patchy
    analysis = analyse(frame, plan.but(rival_scores=["survival"], compare=[Rule.parse("good=yes")]))
    assert "misses fewest: 0" in words_for.answer(trade_off(analysis).at_todays_rate, plan, Scale())
    assert "lower risks from “Survival”: is it reversed?" in said(analysis, Meeting())["rivals"]


def test_options_and_sites_in_a_brief_have_the_zones_beds(trust):
    meeting = Meeting(
        admit_ratio=10, stay_days=2, observed_stay_days=0.5, sites={"Westfield": {"beds": 1}}
    ).pin("Ours")
    brief = report_files(trust[0], make_record(trust[0], meeting), True)["brief.html"]().decode()
    beds = re.search(r"Beds needed: ([\d.]+\d)", brief)[1]
    assert f">{beds}<" in brief.partition("Ours")[2] and "over its own limit of 1." in brief
