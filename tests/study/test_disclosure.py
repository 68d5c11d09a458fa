"""A circulation copy gives no hidden count back."""

import numpy as np
import pandas as pd
import pytest
from pytest import approx

from riskcore import Meeting, make_record, run_review, tables
from riskcore.demo import demo_extract
from riskcore.study.disclosure import HIDDEN, circulated_review, disclose
from riskcore.study.inputs import drift_table
from riskcore.study.review_evidence import review_evidence
from tests.synthetic import SUPPLIED_PLAN, analysed, circulated_tables, cohort, extract_of

COUNTS = {
    "n", "rows", "read", "analysed", "events", "admitted", "caught", "missed", "unnecessary", "safe",
    "unseen", "sent_home_by_score", "events_among_them", "sent_home_by_policy",
}  # fmt: skip
PLAN = SUPPLIED_PLAN.but(subgroups=["site"], practice="done", date="day")


def counts_in(value, key=""):
    if isinstance(value, pd.DataFrame):
        value = value.to_dict("records")
    if isinstance(value, dict):
        return [count for name, part in value.items() for count in counts_in(part, name)]
    if isinstance(value, list):
        return [count for part in value for count in counts_in(part)]
    return [value] if key in COUNTS and pd.notna(value) else []


def hiding(missed, day="2024-01-15"):
    """Whatever `missed` is, 2 or 4, the west has that many events and every other count rounds alike."""
    cells = [
        ("west", 0.01, 1, missed),
        ("west", 0.01, 0, 302 - missed),
        ("west", 0.3, 0, 40),
        ("north", 0.3, 1, 61),
        ("north", 0.3, 0, 140),
        ("north", 0.01, 0, 200),
    ]
    frame = pd.DataFrame([cell[:3] for cell in cells for _ in range(cell[3])], columns=["site", "risk", "y"])
    return frame.assign(done=(frame["risk"] > 0.1).astype(int), day=day)


def test_the_rule():
    assert disclose(np.arange(14)) == approx([0, *[np.nan] * 7, 10, 10, 10, 10, 10, 15], nan_ok=True)


def test_every_count_is_hidden_or_rounded(demo):
    review = circulated_review(review_evidence(run_review(make_record(demo), demo_extract(later=True))))
    reviewed = [review.source.flow, review.groups_table(), review.months_table(), drift_table(review.inputs)]
    counts = np.array(counts_in([circulated_tables(demo), circulated_tables(demo, shift=0.95), *reviewed]))
    assert len(counts) > 1000 and (counts % 5 == 0).all() and (counts != 5).all()


def test_rates_come_from_the_rounded_counts_and_go_with_the_hidden_ones(demo):
    found = circulated_tables(demo)
    for name, rate in [("deciles", "observed"), ("subgroups", "event_rate"), ("event_rates", "rate")]:
        table = found[name]
        assert table["events"].isna().any()
        assert table[rate].tolist() == approx((table["events"] / table["n"]).tolist(), nan_ok=True)
        assert table[table["events"].isna()].filter(regex=f"^({rate}|oe_|auc)").isna().all(axis=None)
    curve = found["decision_curve"]
    benefit = (curve["caught"] - curve["unnecessary"] / curve["ratio"]) / disclose(len(demo.judged))
    assert curve["net_benefit"].tolist() == approx(benefit.tolist(), nan_ok=True)
    assert curve["missed"].isna().any()
    assert curve[curve["missed"].isna()].filter(regex="^(avoided|events_among)").isna().all(axis=None)


def test_two_extracts_that_differ_in_a_hidden_count_give_the_same_rates():
    def circulated(missed):
        analysis = analysed(hiding(missed), PLAN)
        review = circulated_review(
            review_evidence(run_review(make_record(analysis), hiding(missed, "2024-06-15")))
        )
        found = circulated_tables(analysis) | {
            "groups": review.groups_table(),
            "months": review.months_table(),
        }
        found["comparison"] = review.comparison_table().query("measure.str.contains('rate|home|benefit')")
        found["measures"] = found["measures"].query("measure.str.contains('sens|spec|pv|f1|accuracy')")
        # What also depends on the risks themselves is no function of counts alone.
        return {
            name: table.filter(regex="^(?!.*(auc|oe_|expected|low$|high$))") for name, table in found.items()
        }

    two, four = circulated(2), circulated(4)
    assert two["measures"].set_index("measure")["reason"]["sensitivity"] == HIDDEN
    for name in two:
        pd.testing.assert_frame_equal(two[name], four[name], obj=name, rtol=1e-9)


def test_an_auc_has_too_few_digits_to_give_its_counts_back(demo):
    """In full it is a fraction over events times non-events, and exact counts subtract to a hidden one."""
    found = circulated_tables(demo)
    for areas in (found["subgroups"].filter(like="auc"), found["decoys"].filter(regex="with|gain")):
        pd.testing.assert_frame_equal(areas, areas.round(3), check_exact=True)


@pytest.mark.parametrize("rare_is_yes", [True, False])
def test_a_term_that_rests_on_few_events_is_hidden(rare_is_yes):
    frame = cohort()
    rare = frame.index.isin([*frame.index[frame["y"] == 1][:6], *frame.index[frame["y"] == 0][:150]])
    analysis = analysed(
        frame.assign(rare=(rare == rare_is_yes).astype(int)), predictors=["x", "marker", "rare"]
    )
    exact, copy = tables(analysis), circulated_tables(analysis)
    for name, figures in [("odds_ratios", "odds_ratio"), ("equation", "coefficient|error|fill")]:
        hidden = copy[name]["column"] == "rare"
        assert copy[name][hidden].filter(regex=figures).isna().all(axis=None)
        shown = figures.split("|")[0]
        assert copy[name][shown][~hidden].tolist() == exact[name][shown][~hidden].tolist()


def test_a_circulated_review_keeps_its_verdict_and_the_width_that_re_attendances_add():
    rows = cohort(1000)
    frame = pd.concat([rows.assign(id=[f"P{n}" for n in range(1000)], visit=visit) for visit in range(3)])
    record = make_record(analysed(frame, SUPPLIED_PLAN, id="id"), Meeting(ratio=6))
    review = run_review(record, extract_of(cohort(shift=1).assign(id=[f"Q{n}" for n in range(1500)])))
    copies = review_evidence(review), circulated_review(review_evidence(review))
    assert copies[1].finding.triggered == review.triggered != []
    exact, copy = (each.comparison_table().filter(like="promised").to_numpy() for each in copies)
    assert copy[:, 2] - copy[:, 1] == approx(exact[:, 2] - exact[:, 1], rel=0.05)
