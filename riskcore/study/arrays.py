"""The Python API for outcomes and risks that the caller already has."""

from typing import Any

import numpy as np
import pandas as pd

from riskcore.core import calibration, discrimination
from riskcore.core.counts import count_at
from riskcore.core.decision import curve_table
from riskcore.core.estimate import long_table
from riskcore.core.sample import Sample
from riskcore.spec.meeting import checked_ratio
from riskcore.spec.problems import InputError
from riskcore.study.sweep import SLIDER_RATIOS


def checked_sample(outcome: Any, risk: Any, patient: Any = None) -> Sample:
    outcome, risk = np.asarray(outcome), np.asarray(risk, float)
    if outcome.shape != risk.shape or outcome.ndim != 1 or not len(risk):
        raise InputError(
            f"Found {outcome.size} outcomes and {risk.size} risks. Give one of each for every row."
        )
    if patient is not None and np.shape(patient) != risk.shape:
        raise InputError(f"Found {np.size(patient)} patients for {len(risk)} rows. Give one for each.")
    if not ((outcome == 0) | (outcome == 1)).all():
        raise InputError("Outcomes must be 0 or 1. Leave out the rows where they are missing.")
    if not (risk.min() >= 0 and risk.max() <= 1):
        raise InputError("Risks must lie between 0 and 1. Leave out the rows where they are missing.")
    return Sample(outcome == 1, risk, None if patient is None else np.unique(patient, return_inverse=True)[1])


def decision_curve(
    outcome: Any, risk: Any, *, ratios: Any = SLIDER_RATIOS, patient: Any = None, intervals: bool = True
) -> pd.DataFrame:
    """What admitting at or above each cost ratio's threshold does.

    Takes an outcome (0 or 1) and a risk (0 to 1) for each row and, if patients return, an id for each.
    Returns one row for each ratio, in rising order: ratio, threshold, admitted, caught, missed,
    unnecessary, safe and net_benefit. With `intervals` it also has net_benefit_all, avoided and
    events_among_sent_home, and `_lower` and `_upper` columns for those four.

    >>> decision_curve([1, 0, 0], [0.2, 0.3, 0.1], ratios=[4])[["admitted", "caught", "net_benefit"]]
       admitted  caught  net_benefit
    0         2       1         0.25
    """
    ratios = [checked_ratio(ratio) for ratio in np.unique(np.asarray(ratios, float))]
    table = curve_table(count_at(checked_sample(outcome, risk, patient), ratios))
    return table if intervals else table.loc[:, :"net_benefit"]


def performance(outcome: Any, risk: Any, *, patient: Any = None) -> pd.DataFrame:
    """Every overall measure of some risks: ranking, calibration and scoring rules.

    Takes an outcome (0 or 1) and a risk (0 to 1) for each row and, if patients return, an id for each.
    Returns one row for each measure: measure, estimate, lower, upper, and the reason if it has no estimate.
    """
    sample = checked_sample(outcome, risk, patient)
    return long_table(
        {"auc": discrimination.auc(sample), "average_precision": discrimination.average_precision(sample)}
        | calibration.level_and_slope(sample, calibration.fit_level(sample), calibration.fit_line(sample))
        | calibration.scoring_rules(sample)
        | calibration.calibration_errors(sample)
    )
