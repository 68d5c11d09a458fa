"""Every page, with every detail open, on the extracts that most easily break one."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import streamlit as st
from streamlit.testing.v1 import AppTest

from pages.shared import widgets
from pages.shared.desk import Desk, Papers, Sitting, View
from pages.shared.store import STORE
from pages.shared.tab import Tab
from riskcore import CHEST_PAIN, Meeting, Plan, analyse, make_record, run_review
from riskcore.demo import as_csv, demo_table
from riskcore.pack import report_files, review_report

ROOT = Path(__file__).parents[2]
PAGES = ["decision", "calibration", "accuracy", "subgroups", "cohort", "model", "data", "record", "review"]
ROWS = 400
RANDOM = np.random.default_rng(3)
RISK = RANDOM.beta(1, 5, ROWS)
BASE = pd.DataFrame(
    {"y": (RANDOM.random(ROWS) < RISK) * 1, "risk": RISK, "site": RANDOM.choice(list("abc"), ROWS)}
)
SCORE = Plan(outcome="y", scores=["risk"], subgroups=["site"])
FITTED = Plan(outcome="y", predictors=["risk", "site"])
CASES = {
    "every risk the same": (BASE.assign(risk=0.1), SCORE),
    "every risk zero": (BASE.assign(risk=0.0), SCORE),
    "risks of 0 and 1": (BASE.assign(risk=(RISK * 1.6).round(1).clip(0, 1)), SCORE),
    "a perfect score": (BASE.assign(risk=BASE.y * 0.8 + 0.1), SCORE),
    "risks that differ in their last digits": (BASE.assign(risk=0.1 + RISK * 1e-14), SCORE),
    "a reversed score": (BASE.assign(risk=1 - RISK), SCORE),
    "one event": (BASE.assign(y=(BASE.index == 0) * 1), SCORE),
    "all but one are events": (BASE.assign(y=(BASE.index > 0) * 1), SCORE),
    "a group with one outcome": (BASE.assign(y=BASE.y.mask(BASE.site == "a", 0)), FITTED),
    "every subgroup too small": (BASE[:30], SCORE),
    "three rows": (BASE[:3].assign(y=[0, 0, 1]), SCORE.but(subgroups=[])),
    "two scores with gaps": (
        BASE.assign(risk=BASE.risk.mask(BASE.index < 9), other=BASE.risk.mask(BASE.index > 390) / 2),
        SCORE.but(scores=["risk", "other"]),
    ),
    "points": (BASE.assign(risk=(RISK * 10).round()), SCORE.with_column("risk", scale="points")),
    "a spline, gaps and a constant": (
        BASE.assign(risk=BASE.risk.mask(BASE.index < 20), site=BASE.site.mask(BASE.index > 380), same=5),
        FITTED.but(predictors=["risk", "site", "same"]).with_column("risk", transform="spline"),
    ),
}


def points_in(figure):
    json.dumps(figure, allow_nan=False)
    return sum(len(trace["x"]) for trace in figure["data"])


@pytest.fixture
def visit(monkeypatch):
    """Runs every page on an analysis, and gives the figures that they send."""
    figures = []

    def mount(data, **_):
        figures.extend(chart["figure"] for chart in data.get("curves", [data]) if "figure" in chart)

    monkeypatch.setattr(widgets, "component", lambda *_: mount)
    monkeypatch.setattr(
        widgets, "detail", lambda label: st.expander(label, True, key=label, on_change="rerun")
    )
    monkeypatch.setattr(st, "page_link", lambda *_, **__: None)

    def run(**desk):
        STORE.slot("test").desk = Desk(**desk, view=View(show_b=True))
        for name in PAGES:
            page = AppTest.from_file(str(ROOT / "pages" / f"{name}.py"), default_timeout=60)
            page.session_state.tab = Tab(STORE, "test")
            assert [(error.value, error.stack_trace[-3:]) for error in page.run().exception] == [], name
            assert not any(" nan" in element.proto.body for element in page.get("html")), name
        return figures

    yield run
    STORE.forget("test")


@pytest.mark.parametrize("case", CASES)
def test_no_page_or_report_fails(visit, case):
    table, plan = CASES[case]
    analysis = analyse(table.to_csv(index=False).encode(), plan)
    meeting = (
        Meeting(ratio=4, per_week=100, stay_days=2, beds=3, safety_limit=0.05)
        .pin("x")
        .but(ratio=900)
        .pin("y")
    )
    assert max(map(points_in, visit(own=Sitting(analysis, plan, Papers(meeting))))) < 4000
    record = make_record(analysis, meeting)
    assert report_files(analysis, record)["slides.pptx"]()
    for restricted in (False, True):
        files = report_files(analysis, record, restricted)
        assert all(files[name]() for name in ("brief.html", "technical-report.html", "tables.xlsx"))
    found = run_review(record, table[::2].to_csv(index=False).encode())
    assert review_report(found)
    visit(review=found, reviewed=Sitting(found.analysis, plan, Papers(meeting, record.minutes, record)))


def test_charts_stay_small_on_a_large_extract(visit):
    figures = visit(own=Sitting(analyse(as_csv(demo_table(150_000))), CHEST_PAIN))
    assert len(figures) > 15
    assert max(map(points_in, figures)) < 4000
