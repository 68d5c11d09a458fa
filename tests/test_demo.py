import pytest
from pytest import approx
from scipy.special import expit

from riskcore import analyse, summary, tables
from riskcore.core.calibration import fit_level, fit_line, level_and_slope
from riskcore.demo import as_csv, demo_extract, demo_table, true_log_odds
from riskcore.extract.cohort import patient_ids
from riskcore.study.arrays import checked_sample
from riskcore.study.predict import contribution
from riskcore.study.source import source_of


def test_the_demo_has_its_stated_defects(demo):
    rows = summary(demo)["rows"]
    copies, *faults = rows["left_out"]
    assert (rows["read"], copies["rows"], sum(step["rows"] for step in faults)) == (9060, 60, 62)
    assert demo.cohort["troponin_ng_l"].isna().sum() == 138
    assert demo.extract.synthetic and patient_ids(demo.cohort) is not None


def test_the_demo_has_its_stated_event_rate_and_auc(demo):
    assert demo.cohort["major_event_30d"].mean() == approx(0.04, abs=0.005)
    assert summary(demo)["model_a"]["auc"]["estimate"] == approx(0.81, abs=0.02)
    assert source_of(demo).per_week == approx(len(demo.cohort) * 7 / 365)


def test_age_troponin_and_the_ecg_are_strongest_and_the_month_adds_nothing(demo):
    spread = {name: contribution(demo.model, name, demo.cohort[name]).std() for name in demo.model.columns}
    assert set(sorted(spread, key=spread.get)[-3:]) == {"age", "troponin_ng_l", "ecg_ischemia"}
    assert tables(demo)["decoys"]["p_value"].item() > 0.05


def test_outcomes_follow_the_true_model():
    rows = demo_table(60_000).to_pandas().dropna().query("systolic_bp > 0 and heart_rate < 999")
    sample = checked_sample(rows["major_event_30d"], expit(true_log_odds(rows)))
    found = level_and_slope(sample, fit_level(sample), fit_line(sample))
    for name in ("oe_ratio", "calibration_slope"):
        assert found[name].estimate == approx(1, abs=3 * found[name].error)


@pytest.mark.parametrize("later", [False, True])
def test_the_built_in_extract_is_the_written_file(later):
    built_in, written = analyse(demo_extract(later=later)), analyse(as_csv(demo_table(later=later)))
    assert built_in.extract.sha256 == written.extract.sha256
    assert summary(built_in) == summary(written)
