"""Whom the rule misses, and whether any group's risks are wrong beyond chance."""

import numpy as np
import pandas as pd
from scipy.special import ndtr, xlogy

from riskcore.analysis import Analysis, remembered
from riskcore.decision.tally import ADMITTED, CAUGHT, EVENT, MISSED, OTHER, tally_at
from riskcore.estimate import Array, standard_error
from riskcore.evidence.calibration import observed_over_expected
from riskcore.evidence.discrimination import auc
from riskcore.evidence.groups import groups
from riskcore.extract.clean import describe
from riskcore.sample import Sample
from riskcore.spec.plan import Condition
from riskcore.tidy import columns

FEWEST_TO_JUDGE = 10
FALSE_ALARMS = 0.05
TOO_FEW, AS_PREDICTED = "too few events to judge", "as predicted"
MORE, FEWER = "more events than predicted", "fewer events than predicted"


def _with_everyone(analysis: Analysis) -> list[tuple[str, str, Array]]:
    return [("", "Everyone", np.ones(len(analysis.sample), bool)), *groups(analysis.evaluation)]


def _doubt_in_expected(analysis: Analysis, rows: Array, risk: Array) -> float:
    """The variance of a group's expected events that comes from the model's own coefficients."""
    model, weight = analysis.model, risk * (1 - risk)
    if model.training is None:
        return 0.0
    held = {name: analysis.evaluation.columns[name] for name in model.columns}
    totals = {name: np.bincount(v.codes[rows], weight, len(v.distinct)) for name, v in held.items()}
    slopes = [totals[term.column] @ model.term_values(term, held[term.column]) for term in model.terms]
    gradient = model.slope * np.array([weight.sum(), *slopes])
    return float(gradient @ np.array(model.training.covariance) @ gradient)


def _p_value(part: Sample, doubt: float) -> float:
    """Observed against expected events, by the binomial deviance, which holds for small counts."""
    n, observed, expected = len(part), part.outcome.sum(), part.risk.sum()
    if not 0 < expected < n:
        return float(observed == expected)
    residual = part.outcome - part.risk
    residual = residual - residual.mean()
    clustering = max(
        (standard_error(residual, part.patient) / max(standard_error(residual, None), 1e-12)) ** 2, 1
    )
    dispersion = (clustering * (part.risk @ (1 - part.risk)) + doubt) / (expected * (1 - expected / n))
    deviance = 2 * (
        xlogy(observed, observed / expected) + xlogy(n - observed, (n - observed) / (n - expected))
    )
    return float(2 * ndtr(-np.sqrt(max(deviance, 0) / max(dispersion, 1e-12))))


@remembered
def _judged(analysis: Analysis) -> pd.DataFrame:
    everyone, rows = _with_everyone(analysis), []
    for column, group, mask in everyone:
        part = analysis.sample.take(mask)
        p_value = _p_value(part, _doubt_in_expected(analysis, np.flatnonzero(mask), part.risk))
        verdict = AS_PREDICTED
        if part.outcome.sum() < FEWEST_TO_JUDGE:
            verdict = TOO_FEW
        elif p_value * len(everyone) < FALSE_ALARMS:
            verdict = MORE if part.outcome.sum() > part.risk.sum() else FEWER
        rows.append(
            {"column": column, "group": group, "n": part.size, "events": part.events, "verdict": verdict}
            | columns(auc=auc(part))
        )
    return pd.DataFrame(rows)


@remembered
def subgroups(analysis: Analysis, ratio: float, shift: float = 0.0) -> pd.DataFrame:
    """Everyone, then each group. The verdict is always about model A."""
    sample, rows = analysis.shifted(shift), []
    for _, _, mask in _with_everyone(analysis):
        part = sample.take(mask)
        tally = tally_at(part, ratio)
        rate = tally.rate(EVENT).at(0)
        estimates = columns(
            event_rate=rate,
            events_among_sent_home=tally.rate(EVENT, ~ADMITTED).at(0),
            oe_ratio=observed_over_expected(part, rate),
            net_benefit=tally.net_benefit().at(0),
        )
        rows.append({"admitted": tally.count(ADMITTED)[0], "missed": tally.count(MISSED)[0], **estimates})
    return pd.concat([_judged(analysis), pd.DataFrame(rows)], axis=1)


def group_sample(analysis: Analysis, position: int, shift: float) -> Sample:
    """The rows behind one row of the subgroups table."""
    return analysis.shifted(shift).take(_with_everyone(analysis)[position][2])


@remembered
def markers(analysis: Analysis, ratio: float) -> pd.DataFrame:
    """For each yes/no marker and each rule: who the score alone would send home, and who the policy does."""
    plan, sample, rows = analysis.plan, analysis.sample, []
    flags = [
        Condition(column=c) for c in (*plan.predictors, *plan.subgroups) if plan.column(c).kind == "yes_no"
    ]
    for marker in dict.fromkeys([*plan.rules, *flags]):
        part = sample.take(analysis.evaluation.columns[marker.column].meets(marker))
        tally = tally_at(part, ratio, part.risk)
        counts = {
            "sent_home_by_score": ~OTHER,
            "events_among_them": ~OTHER & EVENT,
            "sent_home_by_policy": ~ADMITTED,
        }
        rows.append(
            {"marker": describe(marker, plan), "is_rule": marker in plan.rules, "n": part.size}
            | {name: tally.count(cells)[0] for name, cells in (counts | {"caught": CAUGHT}).items()}
        )
    return pd.DataFrame(rows)
