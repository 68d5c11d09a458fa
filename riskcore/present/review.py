"""Is the rule that we signed still safe?"""

import numpy as np

from riskcore.decision.meeting import Meeting
from riskcore.present import figure as draw
from riskcore.present import formats as f
from riskcore.present import subgroups
from riskcore.present.figure import Chart
from riskcore.present.panel import at_ratio
from riskcore.present.source import group_label, rows_judged
from riskcore.record import Record
from riskcore.review import INVESTIGATE, KEEP, SAFETY_LIMIT, Review
from riskcore.spec.plan import Plan
from riskcore.tidy import estimate_in


def measures(plan: Plan) -> dict[str, tuple[str, f.Format]]:
    return {
        "admission_rate": (f"Share {plan.wording.acted}", f.percent),
        "events_among_sent_home": (f"Events among those {plan.wording.spared}", f.percent),
        "oe_ratio": ("Observed/expected ratio", f.number),
        "calibration_in_the_large": ("Level, in log-odds", f.number),
        "calibration_slope": ("Calibration slope", f.number),
        "auc": ("AUC", f.number),
        "net_benefit": ("Net benefit per 1,000", f.per_thousand),
    }


def answer(review: Review) -> str:
    analysis = review.analysis
    rows = f"{rows_judged(analysis)} with {f.count(analysis.sample.events)} events"
    if review.same_file:
        return (
            "This is the very file that the model was fitted on, so it says nothing new. "
            "A review needs a later extract."
        )
    if review.verdict == INVESTIGATE:
        names = {name: label for name, (label, _) in measures(analysis.plan).items()} | {
            SAFETY_LIMIT: "The safety limit"
        }
        return (
            f"Investigate. On {rows}, these triggers fired: "
            f"{f.listing((names[n] for n in review.triggered), 6)}."
        )
    if review.verdict == KEEP:
        return f"Keep the rule. On {rows}, no trigger fired."
    return (
        f"Too few events to tell. On {rows} no trigger fired, but a verdict needs "
        f"{review.record.minutes.triggers.fewest_events}."
    )


def applied(review: Review) -> str:
    """The ratio really being applied, against the one that was signed."""
    meeting = Meeting(ratio=review.ratio, per_week=review.record.meeting.per_week)
    said = at_ratio(review.analysis, meeting, scale="week")["applied"]
    return said.replace("Set to", "Signed at", 1) if review.record.minutes.decision else said


def checked(record: Record) -> str:
    """Which rule is under review."""
    decision, data = (
        record.minutes.decision or "no decision recorded",
        ", from synthetic data" * record.synthetic,
    )
    return (
        f"The rule: {record.plan.name} at ratio {f.short(record.meeting.ratio)}{data} ({decision}; "
        f"record {record.reference})."
    )


def promised_table(record: Record) -> f.Table:
    counts = {"n": "Rows judged", "events": "Events", "admitted": f.capital(record.plan.wording.acted)}
    counts |= {"caught": "Events caught", "missed": "Events missed"}
    shown = {label: f.count(record.promised.counts[name]) for name, label in counts.items()}
    shown |= {
        label: f.interval(record.promised.measures[name].value, show)
        for name, (label, show) in measures(record.plan).items()
    }
    return [{"Measure": label, "Promised": value} for label, value in shown.items()]


def triggers_in_words(record: Record) -> list[str]:
    triggers, found = record.minutes.triggers, []
    for name, (label, show) in measures(record.plan).items():
        if (size := getattr(triggers, name, None)) is not None:
            verb = {"auc": "falls", "events_among_sent_home": "rises"}.get(name, "moves")
            found.append(
                f"{label if name == 'auc' else label.lower()} {verb}"
                + (f" by over {show(size).replace('%', ' points')}" if size else "")
            )
    return found + ["the safety limit is broken"] * bool(record.meeting.safety_limit)


def comparison_table(review: Review) -> f.Table:
    known = measures(review.analysis.plan)
    return [
        {"Measure": known[row["measure"]][0]}
        | {
            side.title(): f.interval(estimate_in(row, side), known[row["measure"]][1])
            for side in ("promised", "observed")
        }
        | {"Trigger": "▲ fired" if row["triggered"] else ""}
        for row in review.comparison.to_dict("records")
    ]


def inputs_table(review: Review) -> f.Table:
    def shown(row: dict, side: str) -> str:
        if not row[f"{side}_quartiles"]:
            return f.percent(row[f"{side}_share"])
        low, median, high = map(f.short, row[f"{side}_quartiles"])
        return f"{median} ({low} to {high})"

    return [
        {
            "Input": group_label(review.analysis.plan, row["column"], row["level"].replace("yes", "")),
            "Then": shown(row, "then"),
            "Now": shown(row, "now"),
            "Missing": f"{f.percent(row['then_missing'])} → {f.percent(row['now_missing'])}",
            "Shift": f.percent(row["moved"]),
        }
        for row in review.inputs.to_dict("records")
    ]


INPUTS_NOTE = (
    "Medians with quartiles, or shares. Shift is the share of patients who would "
    "have to change decile or level to look as before."
)


def unseen(review: Review) -> list[str]:
    return [
        f"{review.analysis.plan.label(row['column'])}: "
        f"{f.count(row['unseen'])} rows have a category that the model "
        "never saw. They were given that predictor's average effect."
        for row in review.inputs.to_dict("records")
        if row["unseen"] != 0
    ]


def groups_table(review: Review) -> f.Table:
    plan = review.analysis.plan
    return [
        {"Promised → observed": label, "Events": f.count(row["events"])}
        | {
            title: " → ".join(
                f.interval(estimate_in(row, side + key), subgroups.SHOW[key]) for side in ("promised_", "")
            )
            for key, title in subgroups.measures(plan).items()
        }
        for label, row in zip(
            subgroups.labels(plan, review.groups), review.groups.to_dict("records"), strict=True
        )
    ]


def months_chart(review: Review) -> Chart | None:
    table = review.months
    if table.empty:
        return None
    x, limits = np.arange(len(table)), draw.Estimate(table["expected"], table["low"], table["high"])
    outside = ((table["observed"] < table["low"]) | (table["observed"] > table["high"])).to_numpy()
    traces = [
        draw.band(x, limits, draw.A),
        draw.line(x, table["expected"], draw.A.named("Predicted, with control limits")),
        draw.dots(x[~outside], table["observed"][~outside], draw.Look("Observed", draw.GREY)),
        draw.dots(x[outside], table["observed"][outside], draw.EVENTS.named("Outside the limits"), 12),
    ]
    every = len(x) // 13 + 1
    months = draw.named_axis(list(table["month"][::every]), x[::every])
    # A month of a few days has limits so wide that they would flatten the rest.
    top = 1.15 * np.nanmax([table["high"].median(), *table["observed"], *table["expected"], 1e-4])
    figure = draw.figure(traces, months, draw.share_axis("Event rate", range=[0, float(top)]), 280)
    return Chart(
        "Month by month", f"{outside.sum()} of {len(x)} months lie outside the control limits.", figure
    )
