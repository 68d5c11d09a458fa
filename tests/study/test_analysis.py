import copy
import dataclasses
import sqlite3
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import numpy as np
import pandas as pd
import pytest

from riskcore import InputError, Meeting, analyse, make_record, run_review, summary, tables
from riskcore.core.sample import Sample
from riskcore.demo import demo_extract, demo_table
from riskcore.extract.cells import Extract
from riskcore.study.analysis import Analysis
from riskcore.study.evidence import gather_answers, gather_evidence
from riskcore.study.memo import Memo
from riskcore.study.review_evidence import review_evidence
from riskcore.study.roles import Role
from riskcore.study.strategies import Strategy, model_a, model_b, strategies
from tests.synthetic import analysed, cohort


def test_a_dataframe_from_a_database_gives_what_its_file_gives(demo):
    frame = demo_table().to_pandas().astype({"arrival_date": str})
    with closing(sqlite3.connect(":memory:")) as database:
        frame.to_sql("visits", database, index=False)
        rows = pd.read_sql("select * from visits", database, parse_dates=["arrival_date"])
    before = rows.copy()
    assert summary(analyse(rows)) == summary(demo)
    pd.testing.assert_frame_equal(rows, before)


@pytest.mark.parametrize("source", [[1, 2], None, pd.Series([1]), np.zeros((2, 2))])
def test_what_is_no_table_is_refused_in_words(source):
    with pytest.raises(InputError, match="Give a pandas DataFrame"):
        analyse(source)


def test_a_score_called_fitted_model_stands_beside_the_fitted_model():
    frame = cohort().rename(columns={"risk": "Fitted model"})
    both = analysed(frame, scores=["Fitted model"])
    assert both.model.columns == ["x", "marker", "site"]
    assert tables(both)["scores"]["model"].tolist() == ["Fitted model", "Fitted model (the file's column)"]


def test_every_way_of_deciding_is_in_one_list(demo):
    roles = [each.label.role for each in strategies(demo, model_b(demo, 0.95))]
    assert roles == [Role.A, Role.B, Role.TODAY, Role.ADMIT_ALL, Role.ADMIT_NONE]


def test_a_result_is_the_callers_to_change():
    analysis = analysed(cohort(), subgroups=["site"])
    record, before = make_record(analysis), copy.deepcopy(tables(analysis))
    signed = record.to_json()
    for table in tables(analysis).values():
        table[list(table.select_dtypes("number"))] = 0
    record.promised.counts.clear()
    record.model.levels.clear()
    assert make_record(analysis).to_json() == signed
    for name, table in tables(analysis).items():
        pd.testing.assert_frame_equal(table, before[name])


def test_threads_that_want_one_result_compute_it_once():
    memo, runs, together = Memo(), [], threading.Barrier(8)

    def compute():
        runs.append(threading.Event().wait(0.05))
        return [1]

    def recall(_):
        together.wait()
        return memo.recall("key", compute)

    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(recall, range(8))) == [[1]] * 8
    assert len(runs) == 1


def parts(value):
    yield value
    if dataclasses.is_dataclass(value):
        value = vars(value)
    if isinstance(value, dict | list | tuple):
        for part in value.values() if isinstance(value, dict) else value:
            yield from parts(part)


def test_what_is_handed_to_the_words_and_charts_holds_no_row(demo):
    review = run_review(make_record(demo), demo_extract(later=True))
    handed = [
        gather_answers(demo, Meeting(), model_b(demo, 0.95)),
        gather_evidence(demo, model_a(demo), 40),
        review_evidence(review),
    ]
    found = list(parts(handed))
    assert not [part for part in found if isinstance(part, Analysis | Extract | Sample | Strategy)]
    assert 200 < max(len(part) for part in found if isinstance(part, np.ndarray | pd.DataFrame)) <= 300
