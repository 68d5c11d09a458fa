"""Whom do we miss?"""

import numpy as np
import pandas as pd

from riskcore.core.counts import ADMITTED, CAUGHT, EVENT, MISSED, Counts, threshold_at
from riskcore.core.estimate import Array, estimate_in
from riskcore.present import figure as draw
from riskcore.present import formats, measures
from riskcore.present.figure import Chart
from riskcore.present.source import group_label
from riskcore.spec.plan import Plan
from riskcore.spec.record import GROUP_MEASURES
from riskcore.study.findings.groups import FEWEST_TO_JUDGE, GroupsFinding, Level
from riskcore.study.findings.missed import MissedFinding
from riskcore.study.groups import EVERYONE, Group
from riskcore.study.roles import Label

MARKS_NOTE = (
    "The dashed line is everyone. ▲ and ▼ mark a group that the sentence above names, as higher or lower "
    "beyond chance. ▶ is off the scale."
)
Marks = dict[Group, str]


def _quoted(groups: list[Group], plan: Plan) -> str:
    return formats.listing(f"“{group_label(plan, *group)}”" for group in groups)


def _share(counts: Counts, cells: Array, among: Array) -> str:
    inside, total = (formats.count(part[0]) for part in counts.fraction(cells, among))
    rate = counts.rate(cells, among).at(0)
    return f"{inside} of {total} ({formats.percent(rate.estimate)}; {formats.span(rate, formats.percent)})"


def _least_caught(finding: MissedFinding, group: Group, plan: Plan, who: str) -> str:
    name, words = _quoted([group], plan), plan.wording
    text = f"{formats.capital(who)} catches a smaller share of the events in {name} than in the rest"
    if counts := finding.counts.get(group):
        everyone = finding.counts[EVERYONE]
        rest = (everyone.count(CAUGHT) - counts.count(CAUGHT)) / (everyone.count(EVENT) - counts.count(EVENT))
        text += f": {_share(counts, ADMITTED, EVENT)}, against {formats.percent(rest[0])}"
        admitted = formats.percent(counts.rate(ADMITTED).estimate[0])
        return f"{text}. Of that group, {admitted} are {words.acted}."
    return f"{text}."


def _none_caught_less(finding: MissedFinding, plan: Plan, who: str) -> str:
    everyone = finding.counts[EVERYONE]
    if everyone.count(EVENT)[0] == 0:
        return "There are no events in these rows, so nobody's are missed."
    if everyone.count(MISSED)[0] == 0:
        return f"{formats.capital(who)} misses no event in these rows, in any group."
    if everyone.count(CAUGHT)[0] == 0:
        return f"{formats.capital(who)} catches no event in these rows, in any group."
    text = f"Allowing for the number of groups, {who} is not shown to catch a smaller share of events in any."
    if finding.lowest:
        share = _share(finding.counts[finding.lowest], ADMITTED, EVENT)
        text += f" The lowest share in these rows is in {_quoted([finding.lowest], plan)}: {share}."
    return text


def _above_threshold(finding: MissedFinding, plan: Plan) -> str:
    if not finding.above_threshold:
        return ""
    first, *others = finding.above_threshold
    threshold = formats.threshold(threshold_at(finding.counts[EVERYONE].ratios[0]))
    where = "" if first == EVERYONE else f" in {_quoted([first], plan)}"
    text = f"Events among those {plan.wording.spared}{where} are above the {threshold} threshold"
    if (counts := finding.counts.get(first)) and np.isfinite(counts.rate(EVENT, ~ADMITTED).estimate[0]):
        text += f": {_share(counts, EVENT, ~ADMITTED)}"
    return f"{text}. So they are in {_quoted(others, plan)}." if others else f"{text}."


def missed_answer(finding: MissedFinding, plan: Plan, who: str) -> tuple[str, str]:
    """What was found, and what helps to weigh it. `who` is model A with its rules."""
    if not finding.has_groups:
        return (
            "The plan has no categories or bands to compare. Choose subgroups on Data, or with --subgroups.",
            "",
        )
    above = _above_threshold(finding, plan)
    if finding.least_caught is None:
        shares = _none_caught_less(finding, plan, who)
        return (above, shares) if above else (shares, "")
    more = []
    if others := finding.caught_less[1:]:
        more.append(f"The share caught is also lower in {_quoted(others, plan)}.")
    if finding.low_risk_explains:
        more.append(
            "Even a correct score catches fewer where risks are low, "
            "so whether that is acceptable is for you to judge."
        )
    return f"{_least_caught(finding, finding.least_caught, plan, who)} {above}".strip(), " ".join(more)


def _against_predicted(observed: float, expected: float) -> str:
    return f"{formats.counted(observed, 'event')} against {formats.count(expected)} predicted"


def _off(finding: GroupsFinding, group: Group, plan: Plan) -> str:
    more = "more" if finding.verdicts[group] is Level.MORE else "fewer"
    text = f"{_quoted([group], plan)} has {more} events for its risks than the rest"
    if own := finding.events.get(group):
        rest = np.subtract(finding.events[EVERYONE], own)
        text += f": {_against_predicted(*own)}, where the rest have {_against_predicted(*rest)}"
    return f"{text}."


def risks_answer(finding: GroupsFinding, plan: Plan, who: str) -> str:
    """Whether any group's risks are wrong in a way that the rest's are not."""
    overall, *verdicts = finding.verdicts.values()
    few = verdicts.count(Level.TOO_FEW)
    if not verdicts or finding.is_of_a_rule:
        return ""
    if few == len(verdicts):
        return f"No group's risks can be judged: each has, and expects, under {FEWEST_TO_JUDGE} events."
    sentences = [f"No group is shown to differ from the rest in how right {who}'s risks are."]
    if finding.off:
        sentences = [f"{formats.capital(who)}'s risks do not suit every group."]
        sentences += [_off(finding, group, plan) for group in finding.off[:2]]
        sentences += [f"Others that differ: {_quoted(finding.off[2:], plan)}."] if finding.off[2:] else []
    if overall in (Level.MORE, Level.FEWER):
        sentences.append(f"For everyone together they are too {'low' if overall is Level.MORE else 'high'}.")
    if few:
        sentences.append(f"{formats.counted(few, 'group has', 'groups have')} too few events to judge.")
    return " ".join(sentences)


def marks(missed: MissedFinding, risks: GroupsFinding) -> dict[str, Marks]:
    """For each measure's chart, what stands after the names of the groups that a sentence names."""
    signs = {Level.TOO_FEW: " (few events)", Level.MORE: " ▲", Level.FEWER: " ▼", Level.IN_LINE: ""}
    return {
        "share_caught": dict.fromkeys(missed.caught_less, " ▼"),
        "events_among_sent_home": dict.fromkeys(missed.above_threshold, " ▲"),
        "oe_ratio": {group: signs[verdict] for group, verdict in risks.verdicts.items()},
    }


def forest(tables: dict[Label, pd.DataFrame], plan: Plan, measure: str, marked: Marks) -> Chart:
    first, title = next(iter(tables.values())), measures.name_of(measure, plan.wording)
    groups = map(Group, first["column"], first["group"])
    names = [group_label(plan, *group) + marked.get(group, "") for group in groups]
    series = [
        (draw.look_of(label), estimate_in(table, measure).times(1000 if measure == "net_benefit" else 1))
        for label, table in tables.items()
    ]
    axis = draw.axis()
    if measure in ("share_caught", "admission_rate"):
        axis = draw.share_axis("", range=[-0.02, 1.02])
    elif measure in ("events_among_sent_home", "oe_ratio"):
        # A tiny group would squash all the others, so the axis follows model A's estimates.
        top = 2 * first[measure].fillna(0).max() or first[f"{measure}_upper"].fillna(0.01).max()
        axis = (draw.axis if measure == "oe_ratio" else draw.share_axis)("", range=[-0.02 * top, float(top)])
    figure = draw.forest(names, series, axis, series[0][1].estimate[0])
    return Chart(
        title,
        f"{title} in each group, with intervals, against the whole cohort. The table has the figures.",
        figure,
    )


def table(found: pd.DataFrame, plan: Plan, *, verdicts: bool = True) -> formats.Table:
    return [
        {
            "Group": group_label(plan, row["column"], row["group"]),
            "Rows": formats.count(row["n"]),
            "Events": formats.count(row["events"]),
            "Missed": formats.count(row["missed"]),
            **measures.cells(row, plan.wording, "share_caught", "admission_rate", *GROUP_MEASURES),
            **({"Its risks": row["verdict"]} if verdicts else {}),
        }
        for row in found.to_dict("records")
    ]
