"""Whom do we miss?"""

import pandas as pd

from riskcore.core.estimate import estimate_in
from riskcore.present import figure as draw
from riskcore.present import formats, measures
from riskcore.present.figure import Chart
from riskcore.present.source import group_label, group_labels
from riskcore.spec.plan import Plan
from riskcore.study.findings.groups import FEWEST_TO_JUDGE, GroupsFinding, Level
from riskcore.study.groups import EVERYONE
from riskcore.study.record import GROUP_MEASURES
from riskcore.study.roles import Label

SIGNS = {Level.TOO_FEW: " (few events)", Level.MORE: " ▲", Level.FEWER: " ▼", Level.AS_PREDICTED: ""}


def answer(finding: GroupsFinding, plan: Plan) -> str:
    groups, few = len(finding.verdicts) - 1, len(finding.named(Level.TOO_FEW))
    if not groups:
        return "The plan has no categories or bands to compare. Choose subgroups on the Data page."
    if few == groups:
        return f"No group can be judged: each of the {few} has fewer than {FEWEST_TO_JUDGE} events."
    rest = f" {few} {'has' if few == 1 else 'have'} too few events to judge." if few else ""
    called = [
        f"{verdict} in {formats.listing(f'“{group_label(plan, *group)}”' for group in named)}"
        for verdict in (Level.MORE, Level.FEWER)
        if (named := finding.named(verdict))
    ]
    if not called:
        return (
            f"No group stands out: in the {groups - few} that can be judged, "
            f"events match the predicted risks within chance.{rest}"
        )
    overall = (
        " The whole cohort is off too." if finding.verdicts[EVERYONE] in (Level.MORE, Level.FEWER) else ""
    )
    return f"Beyond chance, there are {', and '.join(called)}.{overall}{rest}"


def forest(tables: dict[Label, pd.DataFrame], plan: Plan, measure: str) -> Chart:
    first, title = next(iter(tables.values())), measures.name_of(measure, plan.wording)
    names = [
        name + SIGNS[verdict]
        for name, verdict in zip(group_labels(plan, first), first["verdict"], strict=True)
    ]
    series = [
        (draw.LOOKS[label.role], estimate_in(table, measure).times(1000 if measure == "net_benefit" else 1))
        for label, table in tables.items()
    ]
    axis = draw.axis()
    if measure in ("events_among_sent_home", "oe_ratio"):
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
            formats.capital(plan.wording.acted): formats.count(row["admitted"]),
            "Missed": formats.count(row["missed"]),
            **measures.cells(row, plan.wording, *GROUP_MEASURES),
            **({"Verdict": row["verdict"]} if verdicts else {}),
        }
        for row in found.to_dict("records")
    ]
