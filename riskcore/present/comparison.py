"""Several models on the same patients: supplied scores, or the updates of one."""

from riskcore.analysis import Analysis
from riskcore.evidence import performance
from riskcore.present import formats as f
from riskcore.tidy import estimate_in

REMEDIES = {
    "none": "As it stands",
    "level": "Update the level",
    "level and slope": "Update level and slope",
    "refit": "Refit",
}


def _against(row: dict, name: str, show: f.Format) -> str:
    difference = estimate_in(row, name)
    return "none" if difference[:3] == (0, 0, 0) else f.interval(difference, show)


def _common(analysis: Analysis, row: dict, against: str) -> dict[str, str]:
    return {
        "Observed/expected": f.interval(estimate_in(row, "oe_ratio")),
        "Slope": f.interval(estimate_in(row, "calibration_slope")),
        f.capital(analysis.plan.wording.acted): f.count(row["admitted"]),
        "Missed": f"{f.count(row['missed'])} of {f.count(row['events'])}",
        "Net benefit per 1,000": f.interval(estimate_in(row, "net_benefit"), f.per_thousand),
        f"Net benefit against {against}": _against(row, "net_benefit_difference", f.per_thousand),
    }


def scores_table(analysis: Analysis, ratio: float) -> f.Table:
    return [
        {
            "Score": analysis.plan.label(row["model"]) + ("" if at else " (A)"),
            "AUC": f.interval(estimate_in(row, "auc"), f.fine),
            "AUC against A": _against(row, "auc_difference", f.fine),
            **_common(analysis, row, "A"),
        }
        for at, row in enumerate(performance.compare_scores(analysis, ratio).to_dict("records"))
    ]


def remedies_table(analysis: Analysis, ratio: float) -> f.Table:
    return [
        {"Model": REMEDIES[row["model"]], **_common(analysis, row, "the first")}
        for row in performance.compare_remedies(analysis, ratio).to_dict("records")
    ]


def remedies_note(analysis: Analysis) -> str:
    found = performance.remedies(analysis)
    if not found:
        return "There are too few events to learn an update and judge it on other rows."
    judged = f.count(found["none"].sample.size)
    return f"Each update is learned on some of the rows, and all are judged on the other {judged}."
