"""An analysis or a review as plain data: what the command line prints and the workbook holds."""

from typing import Any

import pandas as pd

from riskcore.analysis import Analysis
from riskcore.decision.curve import chance_of_being_best, strategy_table, with_slider
from riskcore.decision.meeting import DEFAULT_SHIFT
from riskcore.decision.practice import against_practice
from riskcore.decision.tally import ADMITTED, CAUGHT, EVENT, MISSED, Tally, tally_at, threshold_at
from riskcore.estimate import disclose
from riskcore.evidence import calibration, description, effects, performance
from riskcore.evidence.accuracy import accuracy_measures
from riskcore.evidence.sample_size import sample_size
from riskcore.evidence.subgroups import markers, subgroups
from riskcore.evidence.validation import decoys
from riskcore.review import Review
from riskcore.tidy import long_table, plain


def flow(analysis: Analysis) -> pd.DataFrame:
    """Rows and events read, left out at each step, analysed, and on each side of the split."""
    cohort, ledger, held = analysis.cohort, analysis.cohort.ledger, analysis.held_out
    rows = [("Rows read", False, ledger.rows_read, ledger.events_read)]
    rows += [(step.reason, True, step.rows, step.events) for step in ledger.steps]
    rows += [("Analysed", False, len(cohort), cohort.outcome.sum())]
    for side, mask in [] if held.all() else [("Used to fit", ~held), ("Held out to judge", held)]:
        rows.append((side, False, mask.sum(), cohort.outcome[mask].sum()))
    table = pd.DataFrame(rows, columns=["step", "left_out", "rows", "events"])
    return table.assign(
        **{name: disclose(table[name].to_numpy(), analysis.rounded) for name in ("rows", "events")}
    )


def _model(analysis: Analysis, ratio: float, shift: float) -> dict[str, Any]:
    tally, measures = tally_at(analysis.shifted(shift), ratio), performance.headline(analysis, shift)
    counts = {"admitted": ADMITTED, "caught": CAUGHT, "missed": MISSED}
    decision = {
        "ratio": ratio,
        "threshold": threshold_at(ratio),
        **{name: tally.count(cells)[0] for name, cells in counts.items()},
        "net_benefit": tally.net_benefit().at(0),
        "events_among_sent_home": tally.rate(EVENT, ~ADMITTED).at(0),
    }
    if not shift:
        line = performance.calibration_line(analysis)
        decision["ratio_applied"] = (
            calibration.ratio_applied(line, tally.ratios).at(0).coarse(analysis.rounded)
        )
        if analysis.plan.column(analysis.plan.lead).scale == "points":
            decision["threshold_in_points"] = analysis.model.points_at(decision["threshold"])
    return {**measures, "brier": measures["brier"].estimate, "decision": decision}


def summary(
    analysis: Analysis, ratio: float = 40.0, *, shift: float | None = DEFAULT_SHIFT
) -> dict[str, Any]:
    """The headline figures, as strict JSON holds them. With `shift=None` there is no model B."""
    steps = flow(analysis).rename(columns={"step": "reason"})
    read, analysed = steps.loc[~steps["left_out"], "rows"].iloc[:2]
    return plain(
        {
            "rows": {
                "read": read,
                "analysed": analysed,
                "left_out": steps.loc[steps["left_out"], ["reason", "rows", "events"]],
            },
            "evaluation": {"n": analysis.sample.size, "events": analysis.sample.events},
            "model_a": _model(analysis, ratio, 0.0),
        }
        | ({} if shift is None else {"model_b": _model(analysis, ratio, shift)})
    )


def tables(analysis: Analysis, ratio: float = 40.0, *, shift: float = 0.0) -> dict[str, pd.DataFrame]:
    """Every table of evidence that applies, for model A or, with a shift, for model B."""
    sample = analysis.shifted(shift)
    accuracy = {name: value.at(0) for name, value in accuracy_measures(tally_at(sample, ratio)).items()}
    found = {
        "flow": flow(analysis),
        "decision_curve": strategy_table(Tally(sample, with_slider(ratio))),
        "measures": long_table(performance.measures(analysis, shift) | accuracy),
        "deciles": calibration.bins(sample),
        "subgroups": subgroups(analysis, ratio, shift),
        "markers": markers(analysis, ratio),
        "current_practice": long_table(against_practice(analysis, ratio)),
        "event_rates": description.event_rates(analysis),
        "odds_ratios": effects.odds_ratios(analysis),
        "equation": effects.equation(analysis),
        "decoys": decoys(analysis),
    }
    if len(analysis.models) > 1:
        found["scores"] = performance.compare_scores(analysis, ratio)
    if not analysis.rounded:  # these cannot be rebuilt from rounded counts
        chances, value = chance_of_being_best(sample, ratio)
        found |= {
            "smooth_calibration": calibration.smooth_curve(sample),
            "ranking_curves": performance.ranking_curves(analysis),
            "characteristics": description.characteristics(analysis),
            "missing_values": description.gaps(analysis),
            "sample_size": sample_size(analysis),
            "chance_of_being_best": pd.DataFrame([chances | {"value_of_perfect_information": value}]),
        }
        if analysis.model.training is None:
            found["recalibration"] = performance.compare_remedies(analysis, ratio)
    return {name: table for name, table in found.items() if len(table)}


def review_summary(review: Review) -> dict[str, Any]:
    found = {
        "verdict": review.verdict,
        "triggered": review.triggered,
        "same_file": review.same_file,
        "record": review.record.reference,
        "inputs": review.inputs,
        "promised_and_observed": review.comparison,
        "subgroups": review.groups,
        "months": review.months,
        "remedies": performance.compare_remedies(review.analysis, review.ratio),
    }
    return summary(review.analysis, review.ratio, shift=None) | plain(found)
