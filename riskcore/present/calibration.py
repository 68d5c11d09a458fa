"""When it says 2%, is it 2%?"""

import math
from collections.abc import Iterator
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
from riskcore.study.findings.calibration import CalibrationFinding, Check, Risks
from riskcore.study.roles import Label
from riskcore.study.source import Judged, Origin, Source
from riskcore.study.split import is_random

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


# For each check, what it means when its figure is below its ideal, and when it is above.
FAULTS = {
    Check.LEVEL: ("too high overall", "too low overall"),
    Check.SLOPE: ("spread too widely", "not spread widely enough"),
    Check.AT_THRESHOLD: ("too high near the threshold", "too low near the threshold"),
}
PLACES = {Check.LEVEL: "on average", Check.SLOPE: "in the slope", Check.AT_THRESHOLD: "near the threshold"}


def _figures(finding: CalibrationFinding, who: str) -> Iterator[str]:
    """The average is left out where it is right and the fault lies elsewhere: it would read as a denial."""
    if point := finding.at_threshold:
        where = "the threshold" if point.risk == finding.threshold else "its nearest risk to the threshold"
        observed = formats.interval(point.observed, formats.percent)
        yield f"When {who} says {formats.threshold(point.risk)}, {where}, it is {observed}."
    if math.isfinite(finding.mean_risk) and (finding.verdict is not Risks.OFF or Check.LEVEL in finding.gaps):
        observed = formats.interval(finding.counts.rate(EVENT).at(0), formats.percent)
        predicted = formats.percent(finding.mean_risk)
        yield f"On average {'it' if point else who} says {predicted}, and {observed} had an event."
    if finding.slope and Check.SLOPE in finding.gaps:
        yield f"The calibration slope is {formats.interval(finding.slope)}, where 1 is right."


def answer(finding: CalibrationFinding, who: str) -> str:
    """`who` is the model, as a sentence speaks of it."""
    if finding.is_of_a_rule:
        return f"{formats.capital(who)} states no risks, so there are none to be right or wrong."
    faults = [FAULTS[check][gap.above_ideal] for check, gap in finding.gaps.items() if gap.is_fault]
    events, its_risks = formats.counted(finding.counts.count(EVENT)[0], "event"), f"{who}'s risks"
    verdict = {
        Risks.RIGHT: f"{formats.capital(its_risks)} are right, as far as {events} can show.",
        Risks.OFF: f"{formats.capital(its_risks)} are {formats.listing(faults)}.",
        Risks.CANNOT_TELL: f"These rows, with {events}, cannot tell whether {its_risks} are right.",
    }[finding.verdict]
    sentences = [verdict, *_figures(finding, who)]
    if doubts := [PLACES[check] for check, gap in finding.gaps.items() if not gap.is_fault]:
        sentences.append(f"Allowing for three checks, chance can explain the gap {formats.listing(doubts)}.")
    return " ".join(sentences)


def forced(source: Source) -> str:
    """What these rows cannot test, because the model learned it from them or from rows just like them."""
    if source.origin is Origin.RULE:
        return ""
    if source.judged is Judged.ON_ITS_OWN_ROWS:
        return (
            "Its map to risk was learned from these same rows, which makes it look right. "
            "Only later data test it."
        )
    if source.judged is Judged.NOTHING_LEARNED or not is_random(source.plan):
        return ""
    if source.origin is Origin.SUPPLIED and not source.recalibrated:
        return ""
    return "The random split all but forces the average to be right. Only later data test that."


def notes(finding: CalibrationFinding) -> list[str]:
    if not finding.certain_risks:
        return []
    rows = formats.counted(finding.certain_risks, "row")
    return [f"Risks of exactly 0 or 1 ({rows}) are in every count, but not in the level and slope fits."]


def dots_are(plot: CalibrationPlot) -> str:
    return "one for each risk that the score gives" if plot.by_value else "groups of about equal size"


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
        look = draw.look_of(label)
        if (curve := plot.curves.get(label)) is not None:
            fitted = estimate_in(curve, "observed")
            traces.append(draw.band(curve["predicted"], fitted, look))
            traces.append(draw.line(curve["predicted"], fitted.estimate, look.named("")))
        traces.append(draw.dots(bins.mean_risk, bins.event_rate, look))
    for label, point in plot.points.items():
        ring = draw.look_of(label)._replace(name="", symbol="circle-open")
        traces.append(draw.dots(point.risk, point.observed, ring, 18))
    traces.append(draw.line([0, 1], [0, 1], draw.GUIDE.named("Perfect"), 1.5))
    bars, beneath = ([], {}) if plot.histogram is None else _beneath(plot.histogram)
    figure = draw.figure(
        traces + bars,
        draw.share_axis("Predicted risk", range=[0, top], anchor="y2" if beneath else "y"),
        draw.share_axis(
            "Observed event rate", range=[0, plot.top_observed], domain=[0.22 if beneath else 0, 1]
        ),
        400 if beneath else 340,
        shapes=[draw.upright(plot.threshold, "Threshold")],
        **beneath,
    )
    title = "Where the decision is made" if plot.zoom else "Predicted against observed"
    return Chart(
        title,
        f"Observed event rates against predicted risk, with intervals. Dots are {dots_are(plot)}.",
        figure,
    )


def measures_table(found: dict[Label, Measures], words: Wording) -> formats.Table:
    table = []
    for measure, ideal in IDEAL.items():
        row = {"Measure": measures.name_of(measure, words)}
        row |= {label.title: measures.shown(measure, values[measure]) for label, values in found.items()}
        row["Ideal"] = str(ideal)
        if len(found) > 1:
            row["Notices B"] = "no" if measure in BLIND_TO_B else "yes"
        table.append(row)
    return table


def decile_table(plot: CalibrationPlot) -> formats.Table:
    return [
        {
            "Group": f"{label.title}, {number}" if len(plot.bins) > 1 else str(number),
            "Rows": formats.count(row["n"]),
            "Events": formats.count(row["events"]),
            "Predicted": formats.percent(row["predicted"]),
            "Observed": formats.interval(estimate_in(row, "observed"), formats.percent),
        }
        for label, bins in plot.bins.items()
        for number, row in enumerate(bins_table(bins).to_dict("records"), 1)
    ]
