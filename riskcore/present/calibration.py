"""When it says 2%, is it 2%?"""

import numpy as np
import pandas as pd
from scipy.special import expit

from riskcore.analysis import Analysis, remembered
from riskcore.decision.tally import event_rate, threshold_at
from riskcore.evidence import calibration, performance
from riskcore.evidence.subgroups import group_sample
from riskcore.present import figure as draw
from riskcore.present import formats as f
from riskcore.present.figure import Chart, View
from riskcore.tidy import estimate_in

# Each measure's name, its format, its ideal value, and whether it notices model B.
MEASURES: dict[str, tuple[str, f.Format, str, bool]] = {
    "oe_ratio": ("Observed/expected events", f.number, "1", True),
    "calibration_in_the_large": ("Level (calibration-in-the-large)", f.number, "0", True),
    "calibration_slope": ("Calibration slope", f.number, "1", False),
    "calibration_intercept": ("Intercept of the joint fit (a level only at slope 1)", f.number, "0", True),
    "brier": ("Brier score", lambda value: f.number(value, 4), "0", True),
    "scaled_brier": ("Scaled Brier score", f.fine, "1", True),
    "log_loss": ("Log loss", f.fine, "0", True),
    "eavg": ("Average error in risk (Eavg)", f.percent, "0", True),
    "e90": ("90th centile of error (E90)", f.percent, "0", True),
    "emax": ("Largest error (Emax)", f.percent, "0", True),
    "auc": ("AUC", f.fine, "1", False),
    "average_precision": ("Average precision", f.fine, "1", False),
}
RANKS_NOTE = (
    "A and B rank every patient alike (rank correlation 1), so their ROC curves are one line. AUC, average "
    "precision and the slope cannot notice B. Observed/expected, the level, Brier and net benefit do."
)


@remembered
def _smooth(analysis: Analysis) -> calibration.Smooth | None:
    return calibration.smooth(analysis.sample)


@remembered
def answer(analysis: Analysis, view: View) -> str:
    sample, threshold = analysis.sample, threshold_at(view.ratio)
    found = performance.headline(analysis, 0.0)
    level, slope = found["oe_ratio"], found["calibration_slope"]
    faults = [f"too {'low' if level.estimate > 1 else 'high'} overall"] if level.excludes(1) else []
    faults += [f"too {'cautious' if slope.estimate > 1 else 'extreme'}"] if slope.excludes(1) else []
    verdict = f"The risks are {' and '.join(faults)}" if faults else "The risks are right within chance"
    if np.isnan(level.estimate) or not sample.outcome.any():
        verdict = "There are too few events to judge the risks"
    text = (
        f"{verdict}: the score predicts {f.percent(sample.risk.mean())} on average, and "
        f"{f.interval(event_rate(sample), f.percent)} had an event."
    )
    if (
        (curve := _smooth(analysis))
        and sample.risk.min() <= threshold <= sample.risk.max()
        and not analysis.rounded
    ):
        truth = curve.log_odds(np.array([threshold])).at(0).map(expit)
        text += (
            f" When it says {f.threshold(threshold)}, the threshold, it is {f.interval(truth, f.percent)}."
        )
    if view.shift:
        text += f" Model B predicts {f.percent(analysis.shifted(view.shift).risk.mean())}."
    return text


@remembered
def notes(analysis: Analysis) -> list[str]:
    found = []
    if not analysis.held_out.all() and analysis.plan.split.method in ("patient", "file-order"):
        found.append(
            "A stratified split all but forces the average to be right. Only later data test the level."
        )
    if (certain := performance.certain_risks(analysis)) and not analysis.rounded:
        found.append(
            f"{certain:,} risks of exactly 0 or 1 are in every count, but not in the level and slope fits."
        )
    return found


@remembered
def _binned(analysis: Analysis, shift: float, group: int) -> tuple[pd.DataFrame, pd.DataFrame]:
    sample = group_sample(analysis, group, shift) if group else analysis.shifted(shift)
    return calibration.bins(sample, 5 if group else 10), calibration.smooth_curve(sample)


@remembered
def chart(analysis: Analysis, view: View, zoom: bool, group: int = 0) -> Chart:
    """Of everyone in tenths, or of one row of the subgroups table in fifths."""
    threshold = float(threshold_at(view.ratio))
    first = group_sample(analysis, group, 0.0) if group else analysis.sample
    traces, reach = [], [threshold * 1.3]
    for look, shift in view.models:
        table, curve = _binned(analysis, shift, group)
        observed = estimate_in(table, "observed")
        if not first.rounded:
            fitted = estimate_in(curve, "observed")
            traces += [
                draw.band(curve["predicted"], fitted, look),
                draw.line(curve["predicted"], fitted.estimate, look.named("")),
            ]
        traces.append(draw.dots(table["predicted"], observed, look))
        reach += [table["predicted"].max() * 1.15, np.nan_to_num(observed.upper).max() * 1.05]
    top = min(1.0, 4 * threshold if zoom else float(max(reach)))
    traces.append(draw.line([0, 1], [0, 1], draw.GUIDE.named("Perfect"), 1.5))
    beneath = {}
    if not first.rounded:
        spread = calibration.spread(first, top)
        traces += [
            draw.bars(spread["risk"], spread["events"], draw.EVENTS, yaxis="y2", hoverinfo="skip"),
            draw.bars(spread["risk"], -spread["others"], draw.GUIDE, yaxis="y2", hoverinfo="skip"),
        ]
        tallest = max(spread["events"].max(), spread["others"].max(), 1e-9)
        sides = draw.named_axis(["Events", "Others"], [tallest / 2, -tallest / 2], range=[-tallest, tallest])
        beneath = {"yaxis2": sides | {"domain": [0, 0.17], "showgrid": False}, "barmode": "overlay"}
    figure = draw.figure(
        traces,
        draw.share_axis("Predicted risk", range=[0, top], anchor="y2" if beneath else "y"),
        draw.share_axis("Observed event rate", range=[0, top], domain=[0.22 if beneath else 0, 1]),
        430 if beneath else 340,
        shapes=[draw.upright(threshold, "Threshold")],
        **beneath,
    )
    title = "Where the decision is made" if zoom else "Predicted against observed"
    return Chart(
        title, "Observed event rates against predicted risk, in equal groups, with their intervals.", figure
    )


def measures_table(analysis: Analysis, view: View) -> f.Table:
    found = {look.name: performance.measures(analysis, shift) for look, shift in view.models}
    return [
        {
            "Measure": label,
            **{name: f.interval(values[key], show) for name, values in found.items()},
            "Ideal": ideal,
        }
        | ({"Notices B": "yes" if notices else "no"} if view.shift else {})
        for key, (label, show, ideal, notices) in MEASURES.items()
    ]


def decile_table(analysis: Analysis, view: View) -> f.Table:
    return [
        {
            "Group": f"{look.name}, {number}" if view.shift else str(number),
            "Rows": f.count(row["n"]),
            "Events": f.count(row["events"]),
            "Predicted": f.percent(row["predicted"]),
            "Observed": f.interval(estimate_in(row, "observed"), f.percent),
        }
        for look, shift in view.models
        for number, row in enumerate(_binned(analysis, shift, 0)[0].to_dict("records"), 1)
    ]
