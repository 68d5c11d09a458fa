"""A first look at the cohort."""

from typing import Any

import pandas as pd

from riskcore.core.counts import ALL, EVENT
from riskcore.core.estimate import estimate_in
from riskcore.present import figure as draw
from riskcore.present import formats
from riskcore.present.figure import Chart
from riskcore.present.source import feature_label, group_label, group_labels
from riskcore.spec.plan import Plan
from riskcore.study.breakdown import Breakdown
from riskcore.study.description import event_rates_table
from riskcore.study.findings.cohort import CohortFinding

MOST_DRAWN = 30


def _features(table: pd.DataFrame, plan: Plan) -> list[str]:
    return [
        feature_label(plan, column, level)
        for column, level in zip(table["column"], table["level"], strict=True)
    ]


def answer(finding: CohortFinding, plan: Plan) -> str:
    rows, events = (formats.count(finding.rates.counts.count(cells)[0]) for cells in (ALL, EVENT))
    rate = formats.interval(finding.rates.event_rate.at(0), formats.percent)
    opening = f"Of all {rows} {plan.wording.rows} analysed, {events} had an event: {rate}."
    if finding.differing.empty:
        return f"{opening} Nothing clearly sets them apart."
    largest = formats.listing(_features(finding.differing[:3], plan))
    return f"{opening} They differ most from the rest in {largest}."


def differences_chart(finding: CohortFinding, plan: Plan) -> Chart:
    names, drawn = _features(finding.ranked, plan), finding.ranked[:MOST_DRAWN]
    axis = draw.axis("Standardised difference, event less no event")
    figure = draw.forest(names[:MOST_DRAWN], [(draw.A, estimate_in(drawn, "difference"))], axis, 0)
    return Chart(
        "What sets the events apart",
        f"Standardised differences, largest first: {formats.listing(names)}.",
        figure,
    )


def rates_chart(found: Breakdown, plan: Plan) -> Chart:
    rates, axis = found.event_rate, draw.share_axis("", rangemode="tozero")
    figure = draw.forest(group_labels(plan, found.lines), [(draw.A, rates)], axis, rates.estimate[0])
    return Chart(
        "Event rate by group", "The event rate in each band and with each marker, with intervals.", figure
    )


def distribution_chart(table: pd.DataFrame, plan: Plan, name: str) -> Chart:
    label = plan.label(name)
    looks = {"events": draw.EVENTS.named("With an event"), "others": draw.Look("Without", draw.GREY, "dash")}
    traces = [draw.line(table["value"], table[side], look, fill="tozeroy") for side, look in looks.items()]
    figure = draw.figure(
        traces, draw.column_axis(label, plan.column(name)), draw.share_axis("Share of the group"), 320
    )
    return Chart(f"{label} by outcome", f"The distribution of {label} with and without an event.", figure)


def _summary(row: dict[str, Any], side: str) -> str:
    if row["level"]:
        count, rows = formats.count(row[f"{side}_count"]), formats.count(row[f"{side}_n"])
        return f"{count} of {rows} ({formats.percent(row[f'{side}_share'])})"
    median, low, high = (formats.short(row[f"{side}_{part}"]) for part in ("median", "q1", "q3"))
    return f"{median} ({low} to {high})"


def characteristics_table(table: pd.DataFrame, plan: Plan) -> formats.Table:
    return [
        {
            "Count, or median (quartiles)": feature_label(plan, row["column"], row["level"]),
            "With an event": _summary(row, "events"),
            "Without": _summary(row, "others"),
            "Standardised difference": formats.interval(estimate_in(row, "difference")),
        }
        for row in table.to_dict("records")
    ]


def rates_table(found: Breakdown, plan: Plan) -> formats.Table:
    return [
        {
            "Group": group_label(plan, row["column"], row["group"]),
            "Rows": formats.count(row["n"]),
            "Events": formats.count(row["events"]),
            "Event rate": formats.interval(estimate_in(row, "rate"), formats.percent),
        }
        for row in event_rates_table(found).to_dict("records")
    ]


def gaps_table(table: pd.DataFrame, plan: Plan) -> formats.Table:
    return [
        {
            "Gap": group_label(plan, row["column"], plan.column(row["column"]).missing_label),
            "Rows": formats.count(row["missing"]),
            "Their event rate": formats.interval(estimate_in(row, "rate_missing"), formats.percent),
            "Everyone else's": formats.interval(estimate_in(row, "rate_recorded"), formats.percent),
            "They differ most in": feature_label(plan, row["differs_most"], row["level"]),
            "Standardised difference": formats.interval(estimate_in(row, "difference")),
        }
        for row in table.to_dict("records")
    ]
