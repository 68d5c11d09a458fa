import hashlib

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from pytest import approx
from sklearn.model_selection import train_test_split

from riskcore import (
    CHEST_PAIN,
    Condition,
    InputError,
    Plan,
    Split,
    analyse,
    make_record,
    reproduce,
    summary,
    tables,
)
from riskcore.demo import demo_extract
from riskcore.extract.cohort import patients, positions
from riskcore.present.source import split_in_words
from riskcore.study import split
from riskcore.study.source import source_of
from riskcore.study.strategies import model_a
from tests.synthetic import analysed, cohort


@pytest.fixture
def frame():
    days = pd.Timestamp("2024-01-01") + pd.to_timedelta(np.arange(1500) % 300, "D")
    return cohort().assign(id=[f"P{row // 3 if row < 600 else row}" for row in range(1500)], day=days)


def held(frame, **changes):
    return frame.iloc[positions(analysed(frame, **changes).judged)]


def test_a_patient_stays_on_one_side_and_events_are_shared_evenly(frame):
    rows = held(frame, id="id")
    assert not frame.drop(rows.index)["id"].isin(rows["id"]).any()
    for outcome in (0, 1):
        inside, total = ((part.groupby("id")["y"].max() == outcome).sum() for part in (rows, frame))
        assert inside == approx(0.35 * total, abs=0.5)


@pytest.mark.parametrize("patient", ["id", None])
def test_sorting_the_file_changes_nothing_and_the_seed_does(frame, patient):
    def values(rows, **changes):
        return sorted(held(rows, id=patient, **changes)[["y", "x", "marker", "site"]].to_numpy().tolist())

    assert values(frame.sample(frac=1, random_state=0)) == values(frame)
    assert values(frame, split=Split(seed=8)) != values(frame)


def test_file_order_is_scikit_learns_split(frame):
    _, test = train_test_split(frame, test_size=0.3, random_state=42, stratify=frame["y"])
    assert set(held(frame, split=Split(method="file-order", share=0.3, seed=42)).index) == set(test.index)


def test_a_split_by_date_holds_out_the_latest_whole_days(frame):
    rows = held(frame, date="day", split=Split(method="date"))
    assert rows["day"].min() > frame.drop(rows.index)["day"].max()
    assert len(rows) == approx(0.35 * len(frame), abs=5)
    with pytest.raises(InputError, match="needs a date column"):
        held(frame, split=Split(method="date"))


def test_a_split_by_column_holds_out_the_rows_it_names(frame):
    def by_site(site):
        return held(frame, split=Split(method="column", held_out=Condition(column="site", values=[site])))

    assert set(by_site("west").index) == set(frame.index[frame["site"] == "west"])
    with pytest.raises(InputError, match="names “east”, and its values are north, south, west"):
        by_site("east")


@pytest.mark.parametrize(("patient", "digest"), [("patient_id", "1ff3bb117db9"), (None, "914baf6d0712")])
def test_the_patient_split_holds_out_the_rows_that_the_first_release_did(patient, digest):
    """Signed records rest on these rows. Never rewrite the digests."""
    rows = np.sort(positions(analyse(demo_extract(), CHEST_PAIN.but(id=patient)).judged))
    assert hashlib.sha256(rows.astype("<i8").tobytes()).hexdigest().startswith(digest)


def test_every_row_is_judged_by_a_fit_that_never_saw_its_patient(frame):
    analysis = analysed(frame, id="id", split=Split(method="every-row"))
    rows = frame.iloc[positions(analysis.cohort)].assign(
        fold=split.fold_of_each_row(analysis.cohort, analysis.plan)
    )
    assert (rows.groupby("id")["fold"].nunique() == 1).all()
    assert np.ptp(rows.groupby(["fold", "id"])["y"].max().groupby("fold").sum()) <= 1
    expected = pd.concat(
        smf.logit("y ~ x + marker + site", rows[rows["fold"] != fold]).fit(disp=0).predict(part)
        for fold, part in rows.groupby("fold")
    )
    assert model_a(analysis).sample.risk == approx(expected[rows.index].to_numpy())
    assert analysis.model.intercept == approx(
        smf.logit("y ~ x + marker + site", rows).fit(disp=0).params.iloc[0]
    )
    assert summary(analysed(frame[::-1], analysis.plan)) == summary(analysis)
    assert summary(reproduce(make_record(analysis), analysis.extract)) == summary(analysis)


def test_a_new_plan_judges_every_row_up_to_a_size_and_says_so(frame, monkeypatch):
    plan = Plan(outcome="y", predictors=["x"])
    assert make_record(analyse(frame, plan)).plan.split.method == "every-row"
    monkeypatch.setattr(split, "MOST_ROWS_FOR_EVERY_ROW", 1499)
    assert analyse(frame, plan).plan.split.method == CHEST_PAIN.split.method == "patient"


@pytest.mark.parametrize("more", ["", ', "version": 1', ', "version": 1, "split": {"seed": 7}'])
def test_a_format_1_plan_keeps_its_hold_out(more):
    assert Plan.checked(f'{{"outcome": "y", "predictors": ["x"]{more}}}').split == Split(method="patient")


@pytest.mark.parametrize(
    "chosen", [Split(method="date"), Split(method="column", held_out={"column": "site", "values": ["west"]})]
)
def test_no_patient_is_on_both_sides_and_their_other_rows_are_counted(frame, chosen):
    analysis = analysed(
        frame.assign(id=[f"P{row // 7}" for row in range(1500)]),
        id="id",
        date="day",
        split=chosen,
        answers={"repeats": "separate"},
    )
    assert not set(patients(analysis.training)) & set(patients(analysis.judged))
    *_, analysed_rows, fitted, judged, neither = tables(analysis)["flow"]["rows"]
    assert (fitted + judged + neither, neither > 0) == (analysed_rows, True)


def test_a_split_in_file_order_says_how_many_patients_it_shares(frame):
    analysis = analysed(frame, id="id", split=Split(method="file-order"))
    shared = set(patients(analysis.training)) & set(patients(analysis.judged))
    assert f"leaves {len(shared)} patients on both sides" in split_in_words(source_of(analysis))
