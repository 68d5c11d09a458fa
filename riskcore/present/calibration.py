"""When it says 2%, is it 2%?"""

from typing import Any

import pandas as pd

from riskcore.core.counts import EVENT
from riskcore.core.estimate import estimate_in
from riskcore.present import figure as draw
from riskcore.present import formats, measures
from riskcore.present.figure import Chart
from riskcore.spec.plan import Wording
from riskcore.study.breakdown import Measures
from riskcore.study.calibration import CalibrationPlot, bins_table
from riskcore.study.findings.calibration import CalibrationFinding, Risks
from riskcore.study.roles import Label
from riskcore.study.source import Source

IDEAL = {
    "oe_ratio": 1, "calibration_in_the_large": 0, "calibration_slope": 1, "calibration_intercept": 0,
    "brier": 0, "scaled_brier": 1, "log_loss": 0, "eavg": 0, "e90": 0, "emax": 0, "auc": 1,
    "average_precision": 1,
}  # fmt: skip
BLIND_TO_B = {"calibration_slope", "auc", "average_precision"}
RANKS_NOTE = (
    "A and B rank every patient alike (rank correlation 1), so their ROC curves are one line. AUC, average "
    "precision and the slope cannot notice B. Observed/expected, the level, Brier and net benefit do."
)


def answer(finding: CalibrationFinding, of_b: CalibrationFinding | None = None) -> str:
    verdict = {
        Risks.RIGHT: "The risks are right within chance",
        Risks.OFF: f"The risks are {' and '.join(finding.faults)}",
        Risks.CANNOT_TELL: "There are too few events to judge the risks",
    }[finding.verdict]
    text = (
        f"{verdict}: the score predicts {formats.percent(finding.mean_risk)} on average, and "
        f"{formats.interval(finding.counts.rate(EVENT).at(0), formats.percent)} had an event."
    )
    if finding.at_threshold:
        truth = formats.interval(finding.at_threshold, formats.percent)
        text += f" When it says {formats.threshold(finding.threshold)}, the threshold, it is {truth}."
    return f"{text} Model B predicts {formats.percent(of_b.mean_risk)}." if of_b else text


def notes(finding: CalibrationFinding, source: Source) -> list[str]:
    found = []
    if source.is_split and source.plan.split.method in ("patient", "file-order"):
        found.append(
            "A stratified split all but forces the average to be right. Only later data test the level."
        )
    if finding.certain_risks:
        found.append(
            f"{finding.certain_risks:,} risks of exactly 0 or 1 are in every count, "
            "but not in the level and slope fits."
        )
    return found


def _beneath(histogram: pd.DataFrame) -> tuple[list[draw.Trace], dict[str, Any]]:
    """Bars of where the risks lie, events above and others below, on an axis of their own."""
    bars = [
        draw.bars(histogram["risk"], histogram["events"], draw.EVENTS, yaxis="y2", hoverinfo="skip"),
        draw.bars(histogram["risk"], -histogram["others"], draw.GUIDE, yaxis="y2", hoverinfo="skip"),
    ]
    tallest = max(histogram["events"].max(), histogram["others"].max(), 1e-9)
    sides = draw.named_axis(["Events", "Others"], [tallest / 2, -tallest / 2], range=[-tallest, tallest])
    return bars, {"yaxis2": sides | {"domain": [0, 0.17], "showgrid": False}, "barmode": "overlay"}


def chart(plot: CalibrationPlot) -> Chart:
    traces, top = [], plot.top
    for label, bins in plot.bins.items():
        look = draw.LOOKS[label.role]
        if (curve := plot.curves.get(label)) is not None:
            fitted = estimate_in(curve, "observed")
            traces.append(draw.band(curve["predicted"], fitted, look))
            traces.append(draw.line(curve["predicted"], fitted.estimate, look.named("")))
        traces.append(draw.dots(bins.mean_risk, bins.event_rate, look))
    traces.append(draw.line([0, 1], [0, 1], draw.GUIDE.named("Perfect"), 1.5))
    bars, beneath = ([], {}) if plot.histogram is None else _beneath(plot.histogram)
    figure = draw.figure(
        traces + bars,
        draw.share_axis("Predicted risk", range=[0, top], anchor="y2" if beneath else "y"),
        draw.share_axis("Observed event rate", range=[0, top], domain=[0.22 if beneath else 0, 1]),
        430 if beneath else 340,
        shapes=[draw.upright(plot.threshold, "Threshold")],
        **beneath,
    )
    title = "Where the decision is made" if plot.zoom else "Predicted against observed"
    return Chart(
        title, "Observed event rates against predicted risk, in equal groups, with their intervals.", figure
    )


def measures_table(found: dict[Label, Measures], words: Wording) -> formats.Table:
    table = []
    for measure, ideal in IDEAL.items():
        row = {"Measure": measures.name_of(measure, words)}
        row |= {
            draw.LOOKS[label.role].name: measures.shown(measure, values[measure])
            for label, values in found.items()
        }
        row["Ideal"] = str(ideal)
        if len(found) > 1:
            row["Notices B"] = "no" if measure in BLIND_TO_B else "yes"
        table.append(row)
    return table


def decile_table(plot: CalibrationPlot) -> formats.Table:
    return [
        {
            "Group": f"{draw.LOOKS[label.role].name}, {number}" if len(plot.bins) > 1 else str(number),
            "Rows": formats.count(row["n"]),
            "Events": formats.count(row["events"]),
            "Predicted": formats.percent(row["predicted"]),
            "Observed": formats.interval(estimate_in(row, "observed"), formats.percent),
        }
        for label, bins in plot.bins.items()
        for number, row in enumerate(bins_table(bins).to_dict("records"), 1)
    ]
