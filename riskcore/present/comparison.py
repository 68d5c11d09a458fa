"""Several models on the same patients: supplied scores, or the updates of one."""

from typing import Any

from riskcore.core.counts import ALL
from riskcore.core.estimate import estimate_in
from riskcore.present import formats, measures
from riskcore.spec.plan import Plan, Wording
from riskcore.study.breakdown import Breakdown
from riskcore.study.performance import comparison_table
from riskcore.study.remedies import LEVEL, LEVEL_AND_SLOPE, REFIT, UNCHANGED

REMEDIES = {
    UNCHANGED: "As it stands",
    LEVEL: "Update the level",
    LEVEL_AND_SLOPE: "Update level and slope",
    REFIT: "Refit",
}


def _against(row: dict[str, Any], measure: str) -> str:
    difference = estimate_in(row, f"{measure}_difference")
    return "none" if difference[:3] == (0, 0, 0) else measures.shown(measure, difference)


def _common(row: dict[str, Any], words: Wording, against: str) -> dict[str, str]:
    return {
        **measures.cells(row, words, "oe_ratio", "calibration_slope"),
        formats.capital(words.acted): formats.count(row["admitted"]),
        "Missed": f"{formats.count(row['missed'])} of {formats.count(row['events'])}",
        **measures.cells(row, words, "net_benefit"),
        f"Net benefit against {against}": _against(row, "net_benefit"),
    }


def scores_table(found: Breakdown | None, plan: Plan) -> formats.Table:
    if not found:
        return []
    return [
        {
            "Score": found.lines["label"][at].title,
            **measures.cells(row, plan.wording, "auc"),
            "AUC against the first": _against(row, "auc"),
            **_common(row, plan.wording, "the first"),
        }
        for at, row in enumerate(comparison_table(found).to_dict("records"))
    ]


def remedies_table(found: Breakdown, words: Wording) -> formats.Table:
    rows = comparison_table(found).to_dict("records")
    return [{"Model": REMEDIES[row["model"]], **_common(row, words, "the first")} for row in rows]


def remedies_note(found: Breakdown) -> str:
    if not found:
        return "There are too few events to learn an update and judge it on other rows."
    judged = formats.count(found.counts.count(ALL)[0])
    return f"Each update is learned on some of the rows, and all are judged on the other {judged}."
