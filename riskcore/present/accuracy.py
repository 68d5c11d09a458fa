"""What a headline number hides."""

import numpy as np

from riskcore.analysis import Analysis, remembered
from riskcore.decision.tally import (
    CAUGHT,
    MISSED,
    SAFE,
    UNNECESSARY,
    Tally,
    event_rate,
    tally_at,
    threshold_at,
)
from riskcore.estimate import Estimate
from riskcore.evidence import performance
from riskcore.evidence.accuracy import accuracy_measures, at_event_rate
from riskcore.present import figure as draw
from riskcore.present import formats as f
from riskcore.present.figure import Chart, View
from riskcore.present.sweep import positions, sweep

NAMES = {
    "sensitivity": "Sensitivity",
    "specificity": "Specificity",
    "ppv": "Positive predictive value",
    "npv": "Negative predictive value",
    "f1": "F1",
}


@remembered
def _tally(analysis: Analysis, ratio: float, shift: float) -> Tally:
    return tally_at(analysis.shifted(shift), ratio)


@remembered
def _at(analysis: Analysis, ratio: float, shift: float) -> dict[str, Estimate]:
    return {name: value.at(0) for name, value in accuracy_measures(_tally(analysis, ratio, shift)).items()}


@remembered
def answer(analysis: Analysis, view: View) -> str:
    area, chosen, customary = (
        performance.auc(analysis),
        _at(analysis, view.ratio, 0.0),
        _at(analysis, 1.0, 0.0),
    )
    if np.isnan(area.estimate):
        return f"The ranking cannot be judged: {area.reason}."
    text = f"The AUC is {f.interval(area)}" + (
        ", under 0.5: is the score reversed?" if area.estimate < 0.5 else "."
    )
    return (
        f"{text} At {f.threshold(threshold_at(view.ratio))} the score catches "
        f"{f.interval(chosen['sensitivity'], f.percent)} of events; at the customary 50% it would catch "
        f"{f.percent(customary['sensitivity'].estimate)} and be "
        f"{f.percent(customary['accuracy'].estimate)} accurate, "
        f"against {f.percent(customary['accuracy_of_admitting_nobody'].estimate)} "
        f"with nobody {analysis.plan.wording.acted}."
    )


@remembered
def ranking_chart(analysis: Analysis, view: View, precision: bool) -> Chart:
    curves = performance.ranking_curves(analysis)
    x, y = ("sensitivity", "ppv") if precision else ("false_positive_rate", "sensitivity")
    chance = [event_rate(analysis.sample).estimate] * 2 if precision else [0, 1]
    traces = [draw.line(curves[x], curves[y], look, 2 if shift else 4) for look, shift in view.models]
    traces.append(draw.line([0, 1], chance, draw.GUIDE, 1.5))
    for look, shift in view.models:
        point = dict(_at(analysis, view.ratio, shift))
        share, low, high, _ = point["specificity"]
        point["false_positive_rate"] = Estimate(1 - share, 1 - high, 1 - low)
        marker = draw.dots(point[x], point[y], look.named(""), 14)
        place = "top left" if precision else "bottom right"
        traces.append(
            marker | ({} if shift else {"mode": "markers+text", "text": " Chosen ", "textposition": place})
        )
    acted = analysis.plan.wording.acted
    titles = {
        "sensitivity": "Events caught (sensitivity)",
        "ppv": f"Events among those {acted} (precision)",
        "false_positive_rate": f"{f.capital(acted)} among those with no event",
    }
    axes = (draw.share_axis(titles[name], range=[-0.01, 1.02]) for name in (x, y))
    title = (
        f"Precision and recall: average precision {f.interval(performance.average_precision(analysis))}"
        if precision
        else f"ROC curve: AUC {f.interval(performance.auc(analysis))}"
    )
    return Chart(
        title,
        f"{title}, with the current threshold marked.",
        draw.figure(traces, next(axes), next(axes), 430, showlegend=True),
    )


def thresholds_chart(analysis: Analysis, view: View) -> Chart:
    swept = sweep(analysis, positions(view.ratio), 0.0)
    x, found = threshold_at(swept.ratios), accuracy_measures(swept.a)
    dashes, traces = ["solid", "dash", "dot", "dashdot", "longdash"], []
    for (key, name), colour, dash in zip(NAMES.items(), [draw.ALERT, *draw.OTHERS], dashes, strict=True):
        look = draw.Look(name, colour, dash)
        traces += [draw.band(x, found[key], look), draw.line(x, found[key].estimate, look)]
    ticks = [0.002, 0.005, 0.01, 0.02, 0.05, 0.1, 0.2, 0.5]
    axis = draw.share_axis("Risk threshold", type="log", tickvals=ticks, range=[-2.7, -0.05])
    guides = [draw.upright(float(threshold_at(view.ratio)), "Chosen"), draw.upright(0.5, "Customary")]
    figure = draw.figure(traces, axis, draw.share_axis("", range=[0, 1.1]), 360, shapes=guides)
    return Chart(
        "Model A across thresholds",
        "Sensitivity, specificity, predictive values and F1 by threshold.",
        figure,
    )


def confusion_table(analysis: Analysis, view: View) -> f.Table:
    words, table = analysis.plan.wording, []
    for look, shift in view.models:
        tally, prefix = _tally(analysis, view.ratio, shift), f"{look.name}: " if view.shift else ""
        for side, event, none, names in [
            (words.acted, CAUGHT, UNNECESSARY, ("caught", f"unnecessary {words.actions}")),
            (words.spared, MISSED, SAFE, ("missed", f"safely {words.spared}")),
        ]:
            table.append(
                {
                    f"Of {f.count(analysis.sample.size)}": f.capital(prefix + side),
                    "Had an event": f"{f.count(tally.count(event)[0])} {names[0]}",
                    "Had none": f"{f.count(tally.count(none)[0])} {names[1]}",
                }
            )
    return table


def measures_table(analysis: Analysis, view: View) -> f.Table:
    chosen = f.threshold(threshold_at(view.ratio))
    found = {f"{look.name}, chosen {chosen}": _at(analysis, view.ratio, shift) for look, shift in view.models}
    found["Model A, customary 50%"] = _at(analysis, 1.0, 0.0)
    names = NAMES | {
        "accuracy": "Accuracy",
        "accuracy_of_admitting_nobody": f"Accuracy with nobody {analysis.plan.wording.acted}",
    }
    return [
        {"Measure": name, **{title: f.interval(values[key], f.percent) for title, values in found.items()}}
        for key, name in names.items()
    ]


def event_rate_table(analysis: Analysis, view: View, rate: float) -> f.Table:
    words, table = analysis.plan.wording, []
    counts = {"caught": "Caught", "missed": "Missed", "unnecessary": f"{f.capital(words.acted)}, no event"}
    counts["safe"] = f"Safely {words.spared}"
    for look, shift in view.models:
        here = _at(analysis, view.ratio, shift)
        there = at_event_rate(here["sensitivity"], here["specificity"], rate)
        table.append(
            {"Out of 10,000": look.name}
            | {name: f.interval(there[key].times(10_000), f.count) for key, name in counts.items()}
            | {NAMES[key]: f.interval(there[key], f.percent) for key in ("ppv", "npv")}
        )
    return table
