"""Sensitivity, specificity and predictive values at a threshold, and the curves that they lie on."""

import math

import pandas as pd

from riskcore.core.accuracy import accuracy_measures, at_event_rate
from riskcore.core.counts import ALL, CAUGHT, EVENT, MISSED, SAFE, UNNECESSARY, Counts, threshold_at
from riskcore.core.estimate import Estimate
from riskcore.present import figure as draw
from riskcore.present import formats, measures
from riskcore.present.figure import Chart
from riskcore.spec.plan import Wording
from riskcore.study.findings.ranking import Accuracy
from riskcore.study.roles import Label, Role

ACROSS_THRESHOLDS = ["sensitivity", "specificity", "ppv", "npv", "f1"]
# Model A, and B if it is shown, each counted at the chosen ratio.
Chosen = dict[Label, Counts]


def _measures(counts: Counts) -> dict[str, Estimate]:
    return {name: value.at(0) for name, value in accuracy_measures(counts).items()}


def _threshold(counts: Counts) -> str:
    return formats.threshold(threshold_at(counts.ratios[0]))


def answer(finding: Accuracy, words: Wording, who: str) -> str:
    area, chosen, customary = finding.ranking.auc, _measures(finding.chosen), _measures(finding.customary)
    if math.isnan(area.estimate):
        return f"The ranking cannot be judged: {area.reason}."
    ending = ", under 0.5: is the score reversed?" if finding.ranking.looks_reversed else "."
    if finding.is_of_a_rule:
        specificity = formats.interval(chosen["specificity"], formats.percent)
        share = formats.interval(chosen["sensitivity"], formats.percent)
        return f"{formats.capital(who)} catches {share} of events, and spares {specificity} of the others."
    catches = f"catches {formats.interval(chosen['sensitivity'], formats.percent)} of events"
    if finding.with_rules:
        together = formats.percent(_measures(finding.with_rules)["sensitivity"].estimate)
        catches = f"alone {catches}, and with the always-{words.act} rules {together}"
    return (
        f"The AUC is {formats.interval(area)}{ending} At {_threshold(finding.chosen)} {who} {catches}. "
        f"At the customary 50% it{' alone' if finding.with_rules else ''} would catch "
        f"{formats.percent(customary['sensitivity'].estimate)} and be "
        f"{formats.percent(customary['accuracy'].estimate)} accurate, against "
        f"{formats.percent(customary['accuracy_of_admitting_nobody'].estimate)} with nobody {words.acted}."
    )


def _ranking_chart(
    title: str, curves: pd.DataFrame, chosen: Chosen, axes: dict[str, str], chance: list[float], label_at: str
) -> Chart:
    x, y = axes
    traces = [
        draw.line(curves[x], curves[y], draw.look_of(label), 4 if label.role is Role.A else 2)
        for label in chosen
    ]
    traces.append(draw.line([0, 1], chance, draw.GUIDE, 1.5))
    for label, counts in chosen.items():
        point = _measures(counts)
        point["false_positive_rate"] = point["specificity"].subtracted_from(1)
        marker = draw.dots(point[x], point[y], draw.look_of(label).named(""), 14)
        if label.role is Role.A:
            marker |= {"mode": "markers+text", "text": " Chosen ", "textposition": label_at}
        traces.append(marker)
    x_axis, y_axis = (draw.share_axis(name, range=[-0.01, 1.02]) for name in axes.values())
    figure = draw.figure(traces, x_axis, y_axis, 400, showlegend=True)
    return Chart(title, f"{title}, with the current threshold marked.", figure)


def roc_chart(curves: pd.DataFrame, area: Estimate, chosen: Chosen, words: Wording) -> Chart:
    axes = {
        "false_positive_rate": f"{formats.capital(words.acted)} among those with no event",
        "sensitivity": "Events caught (sensitivity)",
    }
    return _ranking_chart(
        f"ROC curve: AUC {formats.interval(area)}", curves, chosen, axes, [0, 1], "bottom right"
    )


def precision_chart(curves: pd.DataFrame, average: Estimate, chosen: Chosen, words: Wording) -> Chart:
    axes = {
        "sensitivity": "Events caught (sensitivity)",
        "ppv": f"Events among those {words.acted} (precision)",
    }
    event_rate = next(iter(chosen.values())).rate(EVENT).estimate[0]
    title = f"Precision and recall: average precision {formats.interval(average)}"
    return _ranking_chart(title, curves, chosen, axes, [event_rate] * 2, "top left")


def thresholds_chart(counts: Counts, ratio: float, words: Wording) -> Chart:
    """From model A's counts at every position of the slider."""
    x, found, traces = threshold_at(counts.ratios), accuracy_measures(counts), []
    dashes = ["solid", "dash", "dot", "dashdot", "longdash"]
    for measure, colour, dash in zip(ACROSS_THRESHOLDS, [draw.ALERT, *draw.OTHERS], dashes, strict=True):
        look = draw.Look(measures.name_of(measure, words), colour, dash)
        traces += [draw.band(x, found[measure], look), draw.line(x, found[measure].estimate, look)]
    ticks = [0.002, 0.005, 0.01, 0.02, 0.05, 0.1, 0.2, 0.5]
    axis = draw.share_axis("Risk threshold", type="log", tickvals=ticks, range=[-2.7, -0.05])
    guides = [draw.upright(threshold_at(ratio), "Chosen"), draw.upright(0.5, "Customary")]
    figure = draw.figure(traces, axis, draw.share_axis("", range=[0, 1.1]), 360, shapes=guides)
    return Chart(
        "Across thresholds",
        "Sensitivity, specificity, predictive values and F1 by threshold.",
        figure,
    )


def confusion_table(chosen: Chosen, words: Wording) -> formats.Table:
    sides = [
        (words.acted, CAUGHT, "caught", UNNECESSARY, f"unnecessary {words.actions}"),
        (words.spared, MISSED, "missed", SAFE, f"safely {words.spared}"),
    ]
    return [
        {
            f"Of {formats.count(counts.count(ALL)[0])}": formats.capital(
                f"{label.title}: {side}" if len(chosen) > 1 else side
            ),
            "Had an event": f"{formats.count(counts.count(events)[0])} {events_are}",
            "Had none": f"{formats.count(counts.count(others)[0])} {others_are}",
        }
        for label, counts in chosen.items()
        for side, events, events_are, others, others_are in sides
    ]


def measures_table(chosen: Chosen, customary: Counts, words: Wording) -> formats.Table:
    found = {
        f"{label.title}, chosen {_threshold(counts)}": _measures(counts) for label, counts in chosen.items()
    }
    found[f"{next(iter(chosen)).title}, customary 50%"] = _measures(customary)
    return [
        {"Measure": measures.name_of(measure, words)}
        | {title: measures.shown(measure, values[measure]) for title, values in found.items()}
        for measure in _measures(customary)
    ]


def event_rate_table(chosen: Chosen, rate: float, words: Wording) -> formats.Table:
    titles = {
        "caught": "Caught",
        "missed": "Missed",
        "unnecessary": f"{formats.capital(words.acted)}, no event",
        "safe": f"Safely {words.spared}",
    }
    table = []
    for label, counts in chosen.items():
        here = _measures(counts)
        there = at_event_rate(here["sensitivity"], here["specificity"], rate)
        table.append(
            {"Out of 10,000": label.title}
            | {
                title: formats.interval(there[cell].times(10_000), formats.count)
                for cell, title in titles.items()
            }
            | {
                measures.name_of(measure, words): measures.shown(measure, there[measure])
                for measure in ("ppv", "npv")
            }
        )
    return table
