"""Each measure's name and format, the same on every page and paper."""

from functools import partial
from typing import Any, NamedTuple

from riskcore.core.estimate import Estimate, estimate_in
from riskcore.present import formats
from riskcore.spec.plan import Wording


class Measure(NamedTuple):
    name: str
    show: formats.Format


# A name may use the plan's words, such as {acted}.
MEASURES = {
    "admission_rate": Measure("Share {acted}", formats.percent),
    "events_among_sent_home": Measure("Events among those {spared}", formats.percent),
    "share_caught": Measure("Share of events caught", formats.percent),
    "followed": Measure("Share of decisions that follow the rule", formats.percent),
    "event_rate": Measure("Event rate", formats.percent),
    "net_benefit": Measure("Net benefit per 1,000", formats.per_thousand),
    "auc": Measure("AUC", formats.fine),
    "average_precision": Measure("Average precision", formats.fine),
    "oe_ratio": Measure("Observed/expected events", formats.number),
    "calibration_in_the_large": Measure("Level (calibration-in-the-large)", formats.number),
    "calibration_slope": Measure("Calibration slope", formats.number),
    "calibration_intercept": Measure("Intercept of the joint fit (a level only at slope 1)", formats.number),
    "brier": Measure("Brier score", partial(formats.number, digits=4)),
    "scaled_brier": Measure("Scaled Brier score", formats.fine),
    "log_loss": Measure("Log loss", formats.fine),
    "eavg": Measure("Average error in risk (Eavg)", formats.percent),
    "e90": Measure("90th centile of error (E90)", formats.percent),
    "emax": Measure("Largest error (Emax)", formats.percent),
    "sensitivity": Measure("Sensitivity", formats.percent),
    "specificity": Measure("Specificity", formats.percent),
    "ppv": Measure("Positive predictive value", formats.percent),
    "npv": Measure("Negative predictive value", formats.percent),
    "f1": Measure("F1", formats.percent),
    "accuracy": Measure("Accuracy", formats.percent),
    "accuracy_of_admitting_nobody": Measure("Accuracy with nobody {acted}", formats.percent),
}


def name_of(measure: str, words: Wording) -> str:
    return MEASURES[measure].name.format_map(dict(words))


def shown(measure: str, value: Estimate) -> str:
    return formats.interval(value, MEASURES[measure].show)


def cells(row: Any, words: Wording, *wanted: str) -> dict[str, str]:
    """Some measures of one row of a tidy table, each with its interval, under their names."""
    return {name_of(measure, words): shown(measure, estimate_in(row, measure)) for measure in wanted}
