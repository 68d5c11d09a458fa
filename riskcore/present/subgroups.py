"""Whom do we miss?"""

import pandas as pd

from riskcore.analysis import Analysis, remembered
from riskcore.evidence import subgroups as evidence
from riskcore.present import figure as draw
from riskcore.present import formats as f
from riskcore.present.figure import Chart, View
from riskcore.present.source import group_label
from riskcore.spec.plan import Plan
from riskcore.tidy import estimate_in


def labels(plan: Plan, table: pd.DataFrame) -> list[str]:
    return [
        group_label(plan, column, group)
        for column, group in zip(table["column"], table["group"], strict=True)
    ]


def measures(plan: Plan) -> dict[str, str]:
    return {
        "events_among_sent_home": f"Events among those {plan.wording.spared}",
        "oe_ratio": "Observed/expected events",
        "auc": "AUC",
        "net_benefit": "Net benefit per 1,000",
    }


SHOW: dict[str, f.Format] = {
    "events_among_sent_home": f.percent,
    "oe_ratio": f.number,
    "auc": f.number,
    "net_benefit": f.per_thousand,
}


@remembered
def answer(analysis: Analysis, view: View) -> str:
    table = evidence.subgroups(analysis, view.ratio, 0.0)
    table = table.assign(label=labels(analysis.plan, table))
    groups = table[1:]
    few = int((groups["verdict"] == evidence.TOO_FEW).sum())
    if groups.empty:
        return "The plan has no categories or bands to compare. Choose subgroups on the Data page."
    if few == len(groups):
        return f"No group can be judged: each of the {few} has fewer than {evidence.FEWEST_TO_JUDGE} events."
    rest = f" {few} {'has' if few == 1 else 'have'} too few events to judge." if few else ""
    called = [
        f"{verdict} in {f.listing(f'“{label}”' for label in groups['label'][groups['verdict'] == verdict])}"
        for verdict in (evidence.MORE, evidence.FEWER)
        if (groups["verdict"] == verdict).any()
    ]
    if not called:
        return (
            f"No group stands out: in the {len(groups) - few} that can be judged, "
            f"events match the predicted risks within chance.{rest}"
        )
    overall = (
        " The whole cohort is off too." if table["verdict"][0] in (evidence.MORE, evidence.FEWER) else ""
    )
    return f"Beyond chance, there are {', and '.join(called)}.{overall}{rest}"


@remembered
def forest(analysis: Analysis, view: View, measure: str) -> Chart:
    tables = [(look, evidence.subgroups(analysis, view.ratio, shift)) for look, shift in view.models]
    first, title = tables[0][1], measures(analysis.plan)[measure]
    signs = {evidence.TOO_FEW: " (few events)", evidence.MORE: " ▲", evidence.FEWER: " ▼"}
    names = [
        name + signs.get(verdict, "")
        for name, verdict in zip(labels(analysis.plan, first), first["verdict"], strict=True)
    ]
    series = [
        (look, estimate_in(table, measure).times(1000 if measure == "net_benefit" else 1))
        for look, table in tables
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


def table(analysis: Analysis, ratio: float, shift: float) -> f.Table:
    found, plan = evidence.subgroups(analysis, ratio, shift), analysis.plan
    return [
        {"Group": label, "Rows": f.count(row["n"]), "Events": f.count(row["events"])}
        | {f.capital(plan.wording.acted): f.count(row["admitted"]), "Missed": f.count(row["missed"])}
        | {title: f.interval(estimate_in(row, key), SHOW[key]) for key, title in measures(plan).items()}
        | ({} if shift else {"Verdict": row["verdict"]})
        for label, row in zip(labels(plan, found), found.to_dict("records"), strict=True)
    ]
