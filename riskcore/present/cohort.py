"""A first look at the cohort."""

import numpy as np

from riskcore.analysis import Analysis, remembered
from riskcore.evidence import description
from riskcore.present import figure as draw
from riskcore.present import formats as f
from riskcore.present.figure import Chart
from riskcore.present.source import group_label
from riskcore.present.subgroups import labels
from riskcore.tidy import estimate_in


def _feature(analysis: Analysis, column: str, level: str) -> str:
    return group_label(analysis.plan, column, "" if level == "yes" else level)


def _ranked(analysis: Analysis) -> tuple[list[str], np.ndarray]:
    table = description.characteristics(analysis)
    order = np.argsort(-table["difference"].abs().fillna(-1).to_numpy(), kind="stable")
    return [_feature(analysis, table["column"][at], table["level"][at]) for at in order], order


@remembered
def answer(analysis: Analysis) -> str:
    everyone, words = description.event_rates(analysis).iloc[0], analysis.plan.wording
    names, order = _ranked(analysis)
    clear = estimate_in(description.characteristics(analysis), "difference").excludes(0)[order]
    differing = [name for name, shown in zip(names, clear, strict=True) if shown][:3]
    return (
        f"Of all {f.count(everyone['n'])} {words.rows} analysed, {f.count(everyone['events'])} had an event: "
        f"{f.interval(estimate_in(everyone, 'rate'), f.percent)}. "
        + (
            f"They differ most from the rest in {f.listing(differing)}."
            if differing
            else "Nothing clearly sets them apart."
        )
    )


@remembered
def differences_chart(analysis: Analysis) -> Chart:
    names, order = _ranked(analysis)
    series = [(draw.A, estimate_in(description.characteristics(analysis).iloc[order[:30]], "difference"))]
    figure = draw.forest(
        names[:30], series, draw.axis("Standardised difference (higher in those with an event →)"), 0
    )
    return Chart(
        "What sets the events apart", f"Standardised differences, largest first: {f.listing(names)}.", figure
    )


@remembered
def rates_chart(analysis: Analysis) -> Chart:
    table = description.event_rates(analysis)
    rates = estimate_in(table, "rate")
    axis = draw.share_axis("", rangemode="tozero")
    figure = draw.forest(labels(analysis.plan, table), [(draw.A, rates)], axis, rates.estimate[0])
    return Chart(
        "Event rate by group", "The event rate in each band and with each marker, with intervals.", figure
    )


def distribution_chart(analysis: Analysis, name: str) -> Chart:
    table, spec, label = (
        description.distribution(analysis, name),
        analysis.plan.column(name),
        analysis.plan.label(name),
    )
    looks = {"events": draw.EVENTS.named("With an event"), "others": draw.Look("Without", draw.GREY, "dash")}
    traces = [draw.line(table["value"], table[side], look, fill="tozeroy") for side, look in looks.items()]
    x = draw.column_axis(label, spec)
    figure = draw.figure(traces, x, draw.share_axis("Share of the group"), 320)
    return Chart(f"{label} by outcome", f"The distribution of {label} with and without an event.", figure)


def characteristics_table(analysis: Analysis) -> f.Table:
    def shown(row: dict, side: str) -> str:
        if row["level"]:
            return (
                f"{f.count(row[f'{side}_count'])} of {f.count(row[f'{side}_n'])} "
                f"({f.percent(row[f'{side}_share'])})"
            )
        return (
            f"{f.short(row[f'{side}_median'])} ({f.short(row[f'{side}_q1'])} to {f.short(row[f'{side}_q3'])})"
        )

    return [
        {
            "Count, or median (quartiles)": _feature(analysis, row["column"], row["level"]),
            "With an event": shown(row, "events"),
            "Without": shown(row, "others"),
            "Standardised difference": f.interval(estimate_in(row, "difference")),
        }
        for row in description.characteristics(analysis).to_dict("records")
    ]


def rates_table(analysis: Analysis) -> f.Table:
    table = description.event_rates(analysis)
    return [
        {"Group": label, "Rows": f.count(row["n"]), "Events": f.count(row["events"])}
        | {"Event rate": f.interval(estimate_in(row, "rate"), f.percent)}
        for label, row in zip(labels(analysis.plan, table), table.to_dict("records"), strict=True)
    ]


def gaps_table(analysis: Analysis) -> f.Table:
    plan = analysis.plan
    return [
        {
            "Gap": group_label(plan, row["column"], plan.column(row["column"]).missing_label),
            "Rows": f.count(row["missing"]),
            "Their event rate": f.interval(estimate_in(row, "rate_missing"), f.percent),
            "Everyone else's": f.interval(estimate_in(row, "rate_recorded"), f.percent),
            "They differ most in": _feature(analysis, row["differs_most"], row["level"]),
            "Standardised difference": f.interval(estimate_in(row, "difference")),
        }
        for row in description.gaps(analysis).to_dict("records")
    ]
