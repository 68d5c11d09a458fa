"""A record's promise and triggers, and the tables that set a review beside them."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd

from riskcore.core.estimate import Estimate, estimate_in
from riskcore.present import figure as draw
from riskcore.present import formats, measures, source, zones
from riskcore.present.figure import Chart
from riskcore.present.source import feature_label, group_label
from riskcore.spec.plan import Plan, Wording
from riskcore.spec.record import GROUP_MEASURES, Record
from riskcore.study.findings.review import ReviewFinding
from riskcore.study.findings.triggers import DIRECTION_THAT_MATTERS, EITHER, FALL, FOLLOWED, RISE
from riskcore.study.inputs import Drift, drift_table
from riskcore.study.record import promised_measures
from riskcore.study.review_evidence import ReviewEvidence, ZoneTotals
from riskcore.study.saved import as_estimate

INPUTS_NOTE = (
    "Medians with quartiles, or shares. Shift is the share of patients who would "
    "have to change decile or level to look as before."
)
VERBS = {RISE: "rises", FALL: "falls", EITHER: "moves"}
IN_POINTS = ("admission_rate", "events_among_sent_home", FOLLOWED)


def words_of(record: Record) -> Wording:
    """A review's main figures part home from the rest, who with a second threshold are not all admitted."""
    words = record.plan.wording
    if record.meeting.admit_ratio is None:
        return words
    return words.but(act=f"observe or {words.act}"[:60], acted=f"observed or {words.acted}"[:60])


def be_spared(words: Wording) -> str:
    """To follow "would": "be sent home", or "not be alerted"."""
    return f"not be {words.spared[4:]}" if words.spared.startswith("not ") else f"be {words.spared}"


def checked(record: Record) -> str:
    """Which rule is under review."""
    recalibrated = ", recalibrated," if record.model.recalibrated else ""
    ratios = f" at ratio {formats.short(record.meeting.ratio)}"
    if record.meeting.admit_ratio:
        ratios += f", and {formats.short(record.meeting.admit_ratio)} to {record.plan.wording.act}"
    if record.model.is_rule:
        ratios = f", by the fixed rule {record.plan.label(record.model.name)}"
    data = ", from synthetic data" if record.synthetic else ""
    return (
        f"The rule: {record.plan.name}{recalibrated}{ratios}{data} "
        f"({record.minutes.decision or 'no decision recorded'}; record {record.reference})."
    )


def awaits_its_file(record: Record) -> str:
    needed = (
        f"“{record.file_name}”" if record.file_name else f"the one whose SHA-256 starts {record.sha256[:12]}"
    )
    return (
        f"The record {record.reference} does not match the file that is open, and nothing here comes from "
        f"it. To restore its meeting, upload its own file on the Data page: {needed}. To check a later one, "
        "go to Review."
    )


def trigger_labels(words: Wording) -> dict[str, str]:
    return {
        name: measures.name_of(name, words) + (", in percentage points" if name in IN_POINTS else "")
        for name in DIRECTION_THAT_MATTERS
    }


def promised_table(record: Record) -> formats.Table:
    words = record.plan.wording
    counts = {
        "n": "Rows judged", "events": "Events", "admitted": formats.capital(words.acted),
        "caught": "Events caught", "missed": "Events missed",
    }  # fmt: skip
    shown = {title: formats.count(record.promised.counts[name]) for name, title in counts.items()}
    for name, value in promised_measures(record.promised).items():
        shown[measures.name_of(name, words)] = measures.shown(name, value)
    return [{"Measure": title, "Promised": value} for title, value in shown.items()]


def triggers_in_words(record: Record) -> list[str]:
    found = []
    for name, direction in DIRECTION_THAT_MATTERS.items():
        size = getattr(record.minutes.triggers, name)
        if size is None or (name == FOLLOWED and not record.plan.practice):
            continue
        title = measures.name_of(name, record.plan.wording)
        text = f"{title if name == 'auc' else title.lower()} {VERBS[direction]}"
        amount = f"{100 * size:.3g} points" if name in IN_POINTS else f"{size:.3g}"
        found.append(f"{text} by over {amount}" if size else text)
    if record.minutes.triggers.oe_ratio is not None:
        found.append("one site or group moves apart")
    if record.meeting.safety_limit:
        found.append("the safety limit is broken")
    return found


def _mark(finding: ReviewFinding, measure: str) -> str:
    for alarm, period in finding.fired:
        if alarm.trigger == measure:
            when = " over time" if alarm.together > 1 else "" if period is None else " in one quarter"
            return ("▲ rose" if alarm.rose else "▼ fell") + when
    return ""


def comparison_table(found: ReviewEvidence) -> formats.Table:
    words = words_of(found.record)
    would = {
        "admission_rate": f"Share that it would {words.act}",
        "events_among_sent_home": f"Events among those who would {be_spared(words)}",
    }
    return [
        {
            "The rule": would.get(name) or measures.name_of(name, words),
            "Promised": measures.shown(name, found.promised[name]),
            "On the new rows": measures.shown(name, now),
            "Trigger": _mark(found.finding, name),
        }
        for name, now in found.observed.items()
    ]


def workload_table(found: ReviewEvidence) -> formats.Table:
    if found.workload is None:
        return []
    words = words_of(found.record)
    titles = [formats.capital(words.rows), f"The rule would {words.act}", "Beds that they would need"]
    lines = {
        title: [formats.short(then), formats.short(now)]
        for title, then, now in zip(titles, *found.workload, strict=True)
        if np.isfinite(now)
    }
    if found.alerting:
        sides = list(zip(found.alerting, found.workload, strict=True))
        if lines:
            lines["Alerts a day"] = [
                formats.short(load.for_each_stay * week.rows / 7) for load, week in sides
            ]
        lines["Alerts for each 100 stays"] = [formats.short(100 * load.for_each_stay) for load, _ in sides]
        hours = (as_estimate(load.warning_hours) for load, _ in sides)
        lines["Median hours of warning"] = [formats.interval(each, formats.short) for each in hours]
    return [
        {"In an average week": title, "At signing": then, "Now": now} for title, (then, now) in lines.items()
    ]


def zones_table(found: ReviewEvidence) -> formats.Table:
    if found.zones is None:
        return []

    def then_and_now(figure: Callable[[ZoneTotals, str], str], zone: str) -> str:
        return " → ".join(figure(side, zone) for side in found.zones or ())

    def share(side: ZoneTotals, zone: str) -> str:
        return formats.percent(side[zone]["n"] / sum(each["n"] for each in side.values()))

    def events(side: ZoneTotals, zone: str) -> str:
        return f"{formats.count(side[zone]['events'])} of {formats.count(side[zone]['n'])}"

    def rate(side: ZoneTotals, zone: str) -> str:
        return formats.percent(side[zone]["events"] / side[zone]["n"]) if side[zone]["n"] else formats.NONE

    figures = {"Share": share} | (
        {"Events": events, "Event rate": rate} if found.finding.has_outcomes else {}
    )
    return [
        {"Promised → on the new rows": name}
        | {title: then_and_now(figure, zone) for title, figure in figures.items()}
        for zone, name in zones.names(found.record.plan.wording).items()
    ]


def flow_table(found: ReviewEvidence) -> formats.Table:
    shown = ("Step", "Rows", "Events") if found.finding.has_outcomes else ("Step", "Rows")
    return [{title: row[title] for title in shown} for row in source.flow_table(found.source)]


def _input(row: dict[str, Any], side: str) -> str:
    if not row[f"{side}_quartiles"]:
        return formats.percent(row[f"{side}_share"])
    low, median, high = map(formats.short, row[f"{side}_quartiles"])
    return f"{median} ({low} to {high})"


def inputs_answer(moved: list[str], plan: Plan) -> str:
    return (
        f"The inputs: {formats.listing(map(plan.label, moved))} {'has' if len(moved) == 1 else 'have'} moved"
    )


def inputs_table(inputs: list[Drift], plan: Plan) -> formats.Table:
    return [
        {
            "Input": feature_label(plan, row["column"], row["level"]),
            "Then": _input(row, "then"),
            "Now": _input(row, "now"),
            "Missing": f"{formats.percent(row['then_missing'])} → {formats.percent(row['now_missing'])}",
            "Shift": formats.percent(row["moved"]),
        }
        for row in drift_table(inputs).to_dict("records")
    ]


def unseen(inputs: list[Drift], plan: Plan) -> list[str]:
    return [
        f"{plan.label(each.column)}: {formats.count(each.unseen)} rows have a category that the model "
        "never saw. They were given that predictor's average effect."
        for each in inputs
        if each.unseen != 0
    ]


def groups_table(table: pd.DataFrame, plan: Plan) -> formats.Table:
    def then_and_now(row: dict[str, Any], measure: str) -> str:
        return " → ".join(
            measures.shown(measure, estimate_in(row, name)) for name in (f"promised_{measure}", measure)
        )

    return [
        {
            "Promised → observed": group_label(plan, row["column"], row["group"]),
            "Events": formats.count(row["events"]),
        }
        | {measures.name_of(measure, plan.wording): then_and_now(row, measure) for measure in GROUP_MEASURES}
        for row in table.to_dict("records")
    ]


def months_chart(table: pd.DataFrame) -> Chart | None:
    if len(table) < 2:
        return None
    short, table = list(table["month"][table["is_short"]]), table[~table["is_short"]]
    x, limits = np.arange(len(table)), Estimate(table["expected"], table["low"], table["high"])
    outside = limits.excludes(table["observed"]).to_numpy()
    traces = [
        draw.band(x, limits, draw.A),
        draw.line(x, table["expected"], draw.A.named("Predicted, with control limits")),
        draw.dots(x[~outside], table["observed"][~outside], draw.Look("Observed", draw.GREY)),
        draw.dots(x[outside], table["observed"][outside], draw.EVENTS.named("Outside the limits"), 12),
    ]
    every = len(x) // 13 + 1
    months = draw.named_axis(list(table["month"][::every]), x[::every])
    top = 1.15 * np.nanmax([*table["high"], *table["observed"], *table["expected"], 1e-4])
    figure = draw.figure(traces, months, draw.share_axis("Event rate", range=[0, float(top)]), 280)
    title = f"Month by month (too few rows to draw: {formats.listing(short)})" if short else "Month by month"
    return Chart(title, f"{outside.sum()} of {len(x)} months lie outside the control limits.", figure)
