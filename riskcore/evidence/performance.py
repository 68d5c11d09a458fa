"""The overall measures of a model, and comparisons between models on the same rows."""

from contextlib import suppress
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from riskcore.analysis import Analysis, remembered
from riskcore.decision.tally import ADMITTED, CAUGHT, EVENT, MISSED, OTHER, tally_at
from riskcore.estimate import Estimate
from riskcore.evidence import calibration, discrimination
from riskcore.model.fit import fit
from riskcore.model.logistic import Fit
from riskcore.model.recalibrate import recalibrate
from riskcore.model.split import held_out
from riskcore.sample import Sample
from riskcore.spec.plan import Split
from riskcore.spec.problems import InputError
from riskcore.tidy import columns, long_table


def performance(outcome: Any, risk: Any, *, patient: Any = None) -> pd.DataFrame:
    """Every overall measure of some risks, with its interval."""
    sample = Sample.of(outcome, risk, patient=patient)
    return long_table(
        {"auc": discrimination.auc(sample), "average_precision": discrimination.average_precision(sample)}
        | calibration.level_and_slope(sample)
        | calibration.scoring_rules(sample)
        | calibration.calibration_errors(sample)
    )


@remembered
def auc(analysis: Analysis) -> Estimate:
    """One number for A and B, because B keeps A's ranks."""
    return discrimination.auc(analysis.sample)


@remembered
def average_precision(analysis: Analysis) -> Estimate:
    return discrimination.average_precision(analysis.sample)


@remembered
def ranking_curves(analysis: Analysis) -> pd.DataFrame:
    return discrimination.ranking_curves(analysis.sample)


@remembered
def calibration_line(analysis: Analysis, slope: bool = True) -> Fit | None:
    return calibration.fit_line(analysis.sample, slope=slope)


@remembered
def headline(analysis: Analysis, shift: float) -> dict[str, Estimate]:
    sample = analysis.shifted(shift)
    fits = [
        calibration.shifted_fit(fit, shift)
        for fit in (calibration_line(analysis, False), calibration_line(analysis))
    ]
    return (
        {"auc": auc(analysis)} | calibration.level_and_slope(sample, fits) | calibration.scoring_rules(sample)
    )


@remembered
def measures(analysis: Analysis, shift: float) -> dict[str, Estimate]:
    errors = calibration.calibration_errors(analysis.shifted(shift))
    return headline(analysis, shift) | errors | {"average_precision": average_precision(analysis)}


def _judged(sample: Sample, ratio: float, reference: Sample) -> dict[str, Any]:
    tally = tally_at(sample, ratio, reference.policy)
    difference, p_value = discrimination.auc_difference(sample, reference.risk)
    counts = {"admitted": ADMITTED, "caught": CAUGHT, "missed": MISSED}
    return (
        {name: tally.count(cells)[0] for name, cells in counts.items()}
        | columns(
            auc=discrimination.auc(sample),
            auc_difference=difference,
            **calibration.level_and_slope(sample),
            events_among_sent_home=tally.rate(EVENT, ~ADMITTED).at(0),
            net_benefit=tally.net_benefit().at(0),
            net_benefit_difference=tally.net_benefit(over=OTHER).at(0),
        )
        | {"auc_p_value": p_value, "n": sample.size, "events": sample.events}
    )


@remembered
def compare_scores(analysis: Analysis, ratio: float) -> pd.DataFrame:
    """Each model on the same rows; differences are from model A, and paired."""
    models = {analysis.plan.lead: analysis.model} | analysis.models
    return pd.DataFrame(
        {"model": name, **_judged(analysis.sample_of(model), ratio, analysis.sample)}
        for name, model in models.items()
    )


@remembered
def points_auc(analysis: Analysis) -> Estimate:
    """Of a points score as supplied, on every row: ranking needs nothing learned."""
    rows = analysis.cohort
    points = rows.columns[analysis.plan.lead].array
    return discrimination.auc(Sample(rows.outcome, points, rows.returning, rounded=analysis.rounded))


UNCHANGED, REFIT = "none", "refit"


@remembered
def remedies(analysis: Analysis) -> dict[str, Analysis]:
    """Model A as it stands and each update that can be learned, all judged on the same held-out rows."""
    plan, cohort = analysis.plan, analysis.cohort
    if plan.split.method == "none":
        cohort = replace(cohort, plan=plan.but(split=Split(share=plan.split.share, seed=plan.split.seed)))
    standing = analysis.model if analysis.frozen else analysis.model.but(shift=0, slope=1)
    try:
        held = held_out(cohort)
    except InputError:
        return {}
    training, models = cohort.take(~held), {UNCHANGED: standing}
    for name, slope in [("level", False), ("level and slope", True)]:
        with suppress(InputError):
            models[name] = recalibrate(standing, training, slope=slope)
    if analysis.frozen and standing.training:
        with suppress(InputError):
            predictors = [plan.lead] if plan.lead in plan.scores else plan.predictors
            models[REFIT] = fit(training, predictors, standing.name)
    if len(models) == 1:
        return {}
    return {
        name: Analysis(analysis.extract, cohort, held, {plan.lead: model}, analysis.frozen, analysis.rounded)
        for name, model in models.items()
    }


@remembered
def compare_remedies(analysis: Analysis, ratio: float) -> pd.DataFrame:
    found = remedies(analysis)
    return pd.DataFrame(
        {"model": name, **_judged(remedy.sample, ratio, found[UNCHANGED].sample)}
        for name, remedy in found.items()
    )


def certain_risks(analysis: Analysis) -> int:
    """Rows with a risk of exactly 0 or 1, which count everywhere but in the fits on the log-odds."""
    return int(np.isin(analysis.sample.risk, [0, 1]).sum())
