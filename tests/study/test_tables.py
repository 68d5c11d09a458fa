import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from pytest import approx
from sklearn.metrics import roc_auc_score

from riskcore import InputError, cross_validate, tables
from riskcore.core.sample_size import rows_to_fit
from riskcore.extract.cohort import patients, positions
from riskcore.study import description, validation
from riskcore.study.findings.groups import Level
from riskcore.study.fit import fit
from tests.synthetic import SUPPLIED_PLAN, analysed, cohort


def test_subgroups_equal_a_group_by_with_missing_as_a_group():
    frame = cohort()
    frame.loc[::9, "site"] = None
    plan = SUPPLIED_PLAN.with_column("x", bands=[45, 55]).but(subgroups=["site", "x"])
    table = tables(analysed(frame, plan), 5)["subgroups"].set_index("group")
    bands = pd.cut(frame["x"], [0, 45, 55, 200], right=False, labels=["under 45", "45 to under 55", "55+"])
    for by in (frame["site"].fillna("not recorded"), bands):
        for group, rows in frame.groupby(by, observed=True):
            y, home = rows["y"], rows["risk"] < 1 / 6
            found = table.loc[group, ["n", "events", "admitted", "missed", "oe_ratio", "auc"]].tolist()
            expected = [len(y), y.sum(), (~home).sum(), y[home].sum(), y.sum() / rows["risk"].sum()]
            assert found == approx([*expected, roc_auc_score(y, rows["risk"])])
    assert table.groupby("column")["n"].sum().tolist() == [1500] * 3


def test_a_group_whose_risk_is_really_doubled_is_called_out():
    frame = cohort(4000)
    frame.loc[frame["site"] == "west", "risk"] /= 2
    table = tables(analysed(frame, SUPPLIED_PLAN, subgroups=["site"]), 5)["subgroups"].set_index("group")
    assert table.loc["west", "verdict"] == Level.MORE
    assert table.loc["north", "verdict"] == Level.IN_LINE


def test_the_cohort_tables_equal_pandas():
    frame = cohort()
    frame.loc[frame.index[frame["marker"] == 1][:150], "x"] = np.nan
    analysis, events = analysed(frame), frame[frame["y"] == 1]
    table = description.characteristics(analysis).set_index(["column", "level"])
    assert table.loc[("x", ""), "events_median"] == events["x"].median()
    assert table.loc[("site", "west"), "events_share"] == approx((events["site"] == "west").mean())
    rates = tables(analysis)["event_rates"].query("column == 'site'").set_index("group")["rate"]
    assert rates.to_dict() == approx(frame.groupby("site")["y"].mean().to_dict())
    gap = description.gaps(analysis).iloc[0]
    assert gap[["column", "missing", "differs_most"]].tolist() == ["x", 150, "marker"]
    assert gap["rate_missing"] == approx(frame["y"][frame["x"].isna()].mean())
    assert description.distribution(analysis, "x")[["events", "others"]].sum().tolist() == approx([1, 1])


def test_several_scores_are_judged_on_the_same_rows():
    frame = cohort()
    analysis = analysed(frame, scores=["risk"])
    table, held = tables(analysis, 5)["scores"], frame.iloc[positions(analysis.judged)]
    assert table["model"].tolist() == ["Fitted model", "risk"]
    assert table["auc"][1] == approx(roc_auc_score(held["y"], held["risk"]))
    for name in ("auc", "net_benefit"):
        assert table[f"{name}_difference"].tolist() == approx([0, table[name][1] - table[name][0]])


def test_a_level_update_repairs_a_supplied_score_on_rows_it_did_not_learn_from():
    table = tables(analysed(cohort(4000, shift=-1), SUPPLIED_PLAN), 5)["recalibration"].set_index("model")
    assert table["n"].tolist() == [1400] * 3
    assert table["oe_ratio_upper"]["none"] < 1
    assert table["oe_ratio_lower"]["level"] < 1 < table["oe_ratio_upper"]["level"]


def test_a_decoy_is_refitted_and_never_enters_the_model():
    frame = cohort().assign(month=np.arange(1500) % 12 + 1)
    analysis = analysed(frame, decoys=["month"], columns={"month": {"kind": "number"}})
    theirs = smf.logit("y ~ x + marker + site + month", frame.iloc[positions(analysis.training)]).fit(disp=0)
    found, held = validation.decoys(analysis).iloc[0], frame.iloc[positions(analysis.judged)]
    assert found[["coefficient_lower", "coefficient_upper"]].tolist() == approx(
        theirs.conf_int().loc["month"].tolist()
    )
    assert found["held_out_with"] == approx(roc_auc_score(held["y"], theirs.predict(held)))
    assert "month" not in analysis.model.columns


def test_cross_validation_keeps_each_patient_out_of_the_fold_that_judges_them(monkeypatch):
    analysis = analysed(cohort().assign(id=[f"P{row // 3}" for row in range(1500)]), id="id")
    seen = []
    monkeypatch.setattr(
        validation, "fit", lambda rows, *rest, like: seen.append(patients(rows)) or fit(rows, *rest)
    )
    assert cross_validate(analysis, repeats=1)["fold"].tolist() == [1, 2, 3, 4, 5]
    assert all(set(np.bincount(ids)) == {0, 3} for ids in seen)
    assert set(np.bincount(np.concatenate(seen))) == {4 * 3}
    with pytest.raises(InputError, match="needs a model fitted here"):
        cross_validate(analysed(cohort(), SUPPLIED_PLAN))


def test_the_rows_needed_to_fit_use_the_optimism_adjusted_r_squared():
    frame = cohort()
    analysis = analysed(frame)
    rows = frame.iloc[positions(analysis.training)]
    gain = smf.logit("y ~ x + marker + site", rows).fit(disp=0).llr
    adjusted = (1 - 4 / gain) * (1 - np.exp(-gain / len(rows)))
    assert tables(analysis)["sample_size"]["needed"][:3].tolist() == rows_to_fit(
        adjusted, 4, rows["y"].mean()
    )


def test_the_flow_accounts_for_every_row(demo):
    flow = tables(demo)["flow"].set_index("step")
    for name in ("rows", "events"):
        counts = flow[name]
        assert counts["Rows read"] - counts[flow["left_out"]].sum() == counts["Analysed"]
        assert counts["Used to fit"] + counts["Held out to judge"] == counts["Analysed"]
