import json

import numpy as np
import pandas as pd
import pytest
from pytest import approx

from riskcore import InputError, Meeting, Record, decision_curve, make_record, run_review, summary, tables
from riskcore.study.effects import risk_along
from riskcore.study.findings.calibration import calibration_finding
from riskcore.study.findings.groups import Level
from riskcore.study.results import review_summary
from riskcore.study.review_disclosure import circulated_review
from riskcore.study.review_evidence import review_evidence
from riskcore.study.strategies import model_a
from tests.synthetic import SUPPLIED_PLAN, analysed, cohort, extract_of

pytestmark = pytest.mark.filterwarnings("error")
PLAN = SUPPLIED_PLAN.but(subgroups=["site"], id="id")
BASE = cohort(300).assign(id=[f"P{row // 2}" for row in range(300)], risk=lambda rows: rows["risk"].round(6))
AWKWARD = {
    "last digits": BASE.assign(risk=0.25 + BASE["y"] * np.spacing(0.25)),
    "group without events": BASE.assign(y=BASE["y"] * (BASE["site"] != "west")),
    "group of events": BASE.assign(y=BASE["y"] | (BASE["site"] == "west")),
    "same risk": BASE.assign(risk=0.1),
    "all zero": BASE.assign(risk=0.0),
    "all one": BASE.assign(risk=1.0),
    "some certain": BASE.assign(risk=np.r_[[0] * 5, [1] * 5, BASE["risk"][10:]]),
    "only certain": BASE.assign(risk=BASE["marker"]),
    "separated": BASE.assign(risk=0.4 * BASE["risk"] + 0.5 * BASE["y"]),
    "reversed": BASE.assign(risk=1 - BASE["risk"]),
    "tiny risks": BASE.assign(risk=BASE["risk"] ** 60),
    "missing risks": BASE.assign(risk=BASE["risk"].mask(BASE.index < 20)),
    "one event": BASE.assign(y=(BASE.index == 0).astype(int)),
    "small groups": BASE[:30],
    "two rows": BASE[:2].assign(y=[0, 1]),
}


def awkward(name):
    return analysed(AWKWARD[name], PLAN)


def measure(analysis, name):
    return tables(analysis)["measures"].set_index("measure").loc[name]


@pytest.mark.parametrize("name", AWKWARD)
def test_every_output_is_made_without_an_error_or_a_warning(name):
    analysis = awkward(name)
    for measures in (tables(analysis)["measures"], tables(analysis, shift=0.95)["measures"]):
        assert (measures["estimate"].notna() | (measures["reason"] != "")).all()
    assert json.dumps(summary(analysis), allow_nan=False)
    assert np.isfinite(risk_along(analysis, "risk").risk).all()
    record = make_record(analysis)
    assert Record.checked(record.to_json()) == record
    review = run_review(record, extract_of(AWKWARD[name][::-1]))
    assert (
        review_summary(review)["triggered"]
        == circulated_review(review_evidence(review)).finding.triggered
        == []
    )


@pytest.mark.parametrize("ratio", [0, -1, -0.5, np.inf, np.nan])
def test_a_ratio_without_a_threshold_is_refused(demo, ratio):
    for use in (summary, tables, lambda _, ratio: decision_curve([0, 1], [0.1, 0.2], ratios=[ratio])):
        with pytest.raises(InputError, match="strictly between 0 and 1"):
            use(demo, ratio)
    with pytest.raises(InputError, match="ratio"):
        Meeting().but(ratio=ratio)


def test_risks_that_differ_in_their_last_digits_are_ranked_exactly():
    found = summary(awkward("last digits"))
    assert found["model_a"]["auc"]["estimate"] == found["model_b"]["auc"]["estimate"] == 1


def test_an_infinite_score_is_refused_with_its_column_and_row():
    with pytest.raises(InputError, match="“risk”, row 5:"):
        analysed(BASE.assign(risk=BASE["risk"].mask(BASE.index == 3, np.inf)), PLAN)


def test_a_group_with_one_outcome_keeps_its_counts():
    west = tables(awkward("group without events"))["subgroups"].set_index("group").loc["west"]
    assert west["events"] == 0 and np.isnan(west["auc"]) and west["event_rate_upper"] > 0


def test_one_risk_for_everyone_gives_one_bin_and_no_slope():
    analysis = awkward("same risk")
    assert measure(analysis, "auc")["estimate"] == 0.5
    assert "do not vary" in measure(analysis, "calibration_slope")["reason"]
    assert tables(analysis)["deciles"]["n"].tolist() == [300]
    assert summary(analysis)["model_a"]["decision"]["admitted"] == 300


def test_risks_of_0_and_1_are_counted_and_stay_out_of_the_logit_fits():
    analysis, without = awkward("some certain"), analysed(BASE[10:], PLAN)
    assert (len(model_a(analysis).sample), calibration_finding(model_a(analysis), 40).certain_risks) == (
        300,
        10,
    )
    assert measure(analysis, "calibration_slope")["estimate"] == approx(
        measure(without, "calibration_slope")["estimate"]
    )


def test_a_missing_risk_is_set_aside_and_counted():
    found = summary(awkward("missing risks"))
    assert found["evaluation"]["n"] == 280
    assert [(step["rows"], step["events"]) for step in found["rows"]["left_out"]] == [
        (20, BASE["y"][:20].sum())
    ]


def test_two_scores_are_compared_on_their_common_rows():
    frame = AWKWARD["missing risks"].assign(other=BASE["risk"].mask(BASE.index >= 290))
    found = tables(analysed(frame, PLAN, scores=["risk", "other"]))
    assert found["scores"]["n"].tolist() == [270, 270]
    assert found["flow"].query("left_out")["rows"].tolist() == [20, 10]


def test_small_groups_get_intervals_and_no_verdict():
    groups = tables(awkward("small groups"))["subgroups"][1:]
    assert set(groups["verdict"]) == {Level.TOO_FEW} and groups["event_rate_upper"].notna().all()


def test_one_figure_is_the_same_in_every_table(demo):
    found, expected = tables(demo), summary(demo)["model_a"]
    assert measure(demo, "auc")["estimate"] == found["subgroups"]["auc"][0] == expected["auc"]["estimate"]
    benefit = expected["decision"]["net_benefit"]["estimate"]
    assert found["decision_curve"].query("ratio == 40")["net_benefit"].item() == benefit
    assert found["subgroups"]["net_benefit"][0] == benefit


def test_turning_model_b_on_moves_nothing_about_a():
    plain, shown = analysed(BASE, PLAN), analysed(BASE, PLAN)
    tables(shown, shift=0.95)
    assert summary(shown)["model_a"] == summary(plain, shift=None)["model_a"]
    for name, table in tables(plain).items():
        pd.testing.assert_frame_equal(tables(shown)[name], table)
