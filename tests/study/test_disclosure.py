"""A circulation copy gives no hidden count back, and never says something that the exact copy does not."""

import io
import re

import numpy as np
import pandas as pd
import pytest
from pytest import approx
from scipy.optimize import LinearConstraint, milp
from statsmodels.stats.proportion import proportion_confint

from riskcore import Meeting, analyse, make_record, run_review, tables
from riskcore.demo import demo_table
from riskcore.pack import report_files
from riskcore.present.panel import at_ratio
from riskcore.study.disclosure import circulated_answers
from riskcore.study.evidence import gather_answers
from riskcore.study.review_disclosure import circulated_review
from riskcore.study.review_evidence import review_evidence
from riskcore.study.rounding import disclose
from riskcore.study.strategies import model_a
from riskcore.study.sweep import SLIDER_RATIOS
from tests.synthetic import SUPPLIED_PLAN, WARD_PLAN, analysed, cohort, extract_of, ward


def test_the_rule():
    assert disclose(np.arange(14)) == approx([0, *[np.nan] * 7, 10, 10, 10, 10, 10, 15], nan_ok=True)


def both_copies(analysis, meeting):
    exact = gather_answers(analysis, meeting)
    return [at_ratio(answers.decision, answers.source) for answers in (exact, circulated_answers(exact))]


def assert_same_verdicts(exact, copy, limit):
    opening = [re.split(r"[.;,] ", said["verdict"] + " ")[0] for said in (exact, copy)]
    if "how surely is not shown" in copy["verdict"]:
        assert re.search("beats both|is ahead of both", exact["verdict"])
    elif "does no better" in copy["verdict"]:
        assert opening[1] == opening[0].replace("does worse", "does no better")
    elif "cannot be compared" not in copy["verdict"]:
        assert opening[0] == opening[1]
    assert copy["a.missed"] == "hidden" or opening[0] == opening[1]

    verdicts = [re.search(r": (.*?)\.", said["safety"])[1] for said in (exact, copy)]
    assert verdicts[0] == verdicts[1] or ("not shown" in verdicts[1] and copy["a.missed"] == "hidden")
    if verdicts[1] == "met" and (upper := re.search(r"to ([\d.]+)%", copy["a.home.note"])):
        assert float(upper[1]) <= round(100 * limit, 6)
    none_does = "No ratio satisfies both" in exact["both"] and "not shown" not in verdicts[1]
    assert none_does == ("No ratio satisfies both" in copy.get("both", ""))
    assert ("within the limit" in exact["beds"]) == ("within the limit" in copy["beds"])
    assert copy["practice"].partition("At this ratio")[2] in (
        "",
        exact["practice"].partition("At this ratio")[2],
    )


@pytest.mark.parametrize(
    ("seed", "step"), [(3, 6), *(pytest.param(seed, 1, marks=pytest.mark.slow) for seed in range(1, 9))]
)
def test_the_two_copies_agree_in_verdict_along_the_slider(seed, step):
    analysis = analyse(demo_table(seed=seed).to_pandas())
    for ratio in [100, *SLIDER_RATIOS[::step]]:
        meeting = Meeting(ratio=ratio, stay_days=1.5, beds=14, safety_limit=0.018)
        assert_same_verdicts(*both_copies(analysis, meeting), 0.018)


def test_the_plain_demonstration_keeps_its_comparison_with_today(demo):
    _, copy = both_copies(demo, Meeting())
    assert "about 5 fewer admissions and about 5 fewer missed events. At this ratio" in copy["practice"]


def missing(missed, home):
    counts = [50, 200, missed, home - missed]
    frame = pd.DataFrame(
        {"y": np.repeat([1, 0, 1, 0], counts), "risk": np.repeat([0.2, 0.2, 0.001, 0.001], counts)}
    )
    return analyse(frame, SUPPLIED_PLAN)


def test_an_interval_from_rounded_counts_never_stands_over_a_limit_that_is_met():
    # 18 of 1,824 has an upper limit of 1.555%; rounded to 20 of 1,825 it would be 1.69%.
    _, copy = both_copies(missing(18, 1824), Meeting(safety_limit=0.016))
    assert (copy["safety"].endswith(": met."), copy["a.home.note"]) == (True, "of 1,825")


@pytest.mark.parametrize(
    ("ratio", "limit"), [(40, 0.02), (100, 0.006), (150, 0.0075), (170, 0.013), (300, 0.001), (40, 0.014)]
)
def test_the_verdicts_together_never_leave_a_hidden_count_one_value(ratio, limit):
    copies = [
        both_copies(missing(missed, 1000), Meeting(ratio=ratio, safety_limit=limit))[1]
        for missed in range(1, 8)
    ]
    said = pd.Series([(copy["verdict"], copy["safety"]) for copy in copies])
    assert said.value_counts().min() >= 2


def ranges_left_open(sheets, small):
    """The least and most that each small count can be, by integer programming on every printed count.

    The unknowns are each ratio's caught, missed, unnecessary and safe, then each step's events and others.
    """
    curve, flow = sheets["decision_curve"], sheets["flow"]
    size, limits = 4 * len(curve) + 2 * len(flow), []

    def between(weights, low, high):
        row = np.zeros(size)
        row[list(weights)] = list(weights.values())
        limits.append(LinearConstraint(row, low, high))

    def printed(positions, count):
        if not np.isnan(count):
            between(dict.fromkeys(positions, 1), count - 2, count + 2 if count else 0)

    for step, (rows, events) in enumerate(zip(flow["rows"], flow["events"], strict=True)):
        judged = 4 * len(curve) + 2 * step
        printed([judged, judged + 1], rows), printed([judged], events)
    for line, row in curve.iterrows():
        caught, missed, unnecessary, safe = range(4 * line, 4 * line + 4)
        printed([caught], row["caught"]), printed([missed], row["missed"])
        printed([caught, unnecessary], row["admitted"])
        (
            between({caught: 1, missed: 1, judged: -1}, 0, 0),
            between({unnecessary: 1, safe: 1, judged + 1: -1}, 0, 0),
        )
        if line:
            (
                between({caught: 1, caught - 4: -1}, 0, np.inf),
                between({unnecessary: 1, unnecessary - 4: -1}, 0, np.inf),
            )
    for position in small:  # the solver is even told which counts are the small ones
        between({position: 1}, 1, 7)
    for position in small:
        goal = np.eye(size)[position]
        yield [
            sign * milp(sign * goal, constraints=limits, integrality=np.ones(size)).fun for sign in (1, -1)
        ]


@pytest.mark.parametrize("seeds", [range(6), pytest.param(range(6, 120), marks=pytest.mark.slow)])
def test_a_solver_given_every_printed_count_fixes_no_hidden_one(seeds):
    tried = 0
    for seed in seeds:
        frame = ward([300, 1000, 4000][seed % 3], seed)
        analysis = analyse(frame.assign(risk=frame["risk"].mask(frame.index < seed % 9)), WARD_PLAN)
        record = make_record(analysis, Meeting(ratio=[30, 60, 125, 7][seed % 4]))
        sheets = pd.read_excel(
            io.BytesIO(report_files(analysis, record)["tables.xlsx"]()), sheet_name=None, engine="openpyxl"
        )
        assert set(sheets) == {"about", "flow", "measures", "decision_curve"}

        # Every other number of the curve follows from the printed counts, so it tells the solver nothing.
        curve, rows = sheets["decision_curve"], sheets["flow"]["rows"].iloc[-1]
        benefit = (
            curve["caught"] - (curve["admitted"] - curve["caught"]).clip(lower=0) / curve["ratio"]
        ) / rows
        assert curve["net_benefit"].tolist() == approx(benefit.tolist(), abs=1e-4, nan_ok=True)
        shown = curve.dropna(subset="events_among_sent_home")
        _, upper = proportion_confint(shown["missed"], rows - shown["admitted"], method="wilson")
        assert shown["events_among_sent_home_upper"].tolist() == approx(upper.tolist(), abs=1e-4)

        exact = (
            tables(analysis, record.meeting.ratio)["decision_curve"].set_index("ratio").loc[curve["ratio"]]
        )
        cells = exact[["caught", "missed", "unnecessary", "safe"]].to_numpy()
        is_hidden = np.c_[curve[["caught", "missed"]].isna(), np.zeros((len(curve), 2), bool)]
        small = np.flatnonzero(is_hidden & (cells >= 1) & (cells <= 7))
        for position, (least, most) in zip(small, ranges_left_open(sheets, small), strict=True):
            assert least <= cells.flat[position] <= most and round(most - least) >= 1, (seed, position)
            tried += 1
    assert tried >= len(seeds)


def top_line(decision):
    heights = {
        label: counts.net_benefit().estimate[decision.position]
        for label, counts in decision.sweep.drawn.items()
    }
    return max(heights, key=heights.get, default=None)


def test_a_curve_is_left_out_where_it_would_have_the_wrong_line_on_top():
    analysis, drawn = analyse(demo_table(seed=3).to_pandas()), []
    for ratio in SLIDER_RATIOS[100::4]:
        exact = gather_answers(analysis, Meeting(ratio=ratio))
        tops = [top_line(answers.decision) for answers in (exact, circulated_answers(exact))]
        assert tops[1] in (tops[0], None)
        drawn.append(tops[1] is not None)
    assert any(drawn) and not all(drawn)


def test_a_circulation_copy_is_its_fixed_list_and_nothing_more(demo):
    answers = circulated_answers(gather_answers(demo, Meeting(ratio=33)))
    assert answers.decision.sweep.ratios.tolist() == [1, 2, 5, 10, 20, 33, 40, 100, 200, 500]
    assert (answers.accuracy, answers.model, answers.markers, answers.scores) == (None,) * 4
    assert (len(answers.missed.counts), answers.groups.events) == (1, {})
    assert answers.calibration.mean_risk == round(model_a(demo).sample.risk.mean(), 3)
    assert "Rows read" not in answers.source.flow["step"].tolist()


def test_a_lone_lab_value_is_in_no_paper_and_no_record():
    frame = cohort().assign(assay=np.nan)
    frame.loc[frame.index[frame["y"] == 1][:3], "assay"] = [8317.5, 8317.5, 9100]
    analysis = analysed(
        frame, predictors=["x", "assay"], columns={"assay": {"kind": "number"}}, split={"method": "every-row"}
    )
    files = report_files(analysis, make_record(analysis), restricted=True)
    for name in ("technical-report.html", "record.json"):
        assert not re.search(rb"8,?31[78]\b|9,?100\b", re.sub(rb"base64,[^\"]*", b"", files[name]())), name


def test_a_circulated_review_keeps_its_verdict_and_the_width_that_re_attendances_add():
    rows = cohort(1000)
    frame = pd.concat([rows.assign(id=[f"P{n}" for n in range(1000)], visit=visit) for visit in range(3)])
    record = make_record(analysed(frame, SUPPLIED_PLAN, id="id"), Meeting(ratio=6))
    review = run_review(record, extract_of(cohort(shift=1).assign(id=[f"Q{n}" for n in range(1500)])))
    copies = review_evidence(review), circulated_review(review_evidence(review))
    assert copies[1].finding.triggered == review.triggered != []
    assert not (copies[1].groups or copies[1].months or copies[1].remedies)
    exact, copy = (each.comparison_table().filter(like="promised").to_numpy() for each in copies)
    assert copy[:, 2] - copy[:, 1] == approx(exact[:, 2] - exact[:, 1], rel=0.06)
