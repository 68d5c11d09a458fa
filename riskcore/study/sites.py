"""Several sites: the view of one, and all of them side by side."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from scipy.special import expit

from riskcore.core.decision import count_columns
from riskcore.core.discrimination import auc, logit_auc
from riskcore.core.estimate import columns, stacked
from riskcore.core.pooling import Pooled, pool
from riskcore.core.sample import Sample
from riskcore.extract.cohort import is_level, levels
from riskcore.spec.meeting import Meeting
from riskcore.spec.problems import InputError
from riskcore.study.analysis import Analysis
from riskcore.study.breakdown import break_down
from riskcore.study.fit import fit
from riskcore.study.memo import remembered
from riskcore.study.predict import predict, sample_of
from riskcore.study.split import shares_a_patient
from riskcore.study.strategies import model_a


@remembered
def site_names(analysis: Analysis) -> list[str]:
    """The sites that have rows to judge."""
    if (column := analysis.plan.site) is None:
        return []
    present = set(analysis.judged[column].dropna().unique())
    return [name for name in levels(analysis.cohort[column]) if name in present]


@remembered
def at_site(analysis: Analysis, site: str) -> Analysis:
    """The same models and risks, on one site's rows."""
    rows = is_level(analysis.cohort[analysis.plan.site], site)
    return replace(
        analysis, cohort=analysis.cohort[rows], held_out=analysis.held_out[rows], site=site, whole=analysis
    )


def meeting_at(analysis: Analysis, meeting: Meeting) -> Meeting:
    """The limits that apply to this view."""
    if analysis.site is None or analysis.whole is None:
        return meeting
    return meeting.at_site(analysis.site, len(analysis.cohort) / len(analysis.whole.cohort))


@dataclass(frozen=True)
class Sites:
    """`each` has the columns site, n, events, and oe_ratio and auc with intervals, which are `pooled`.

    A model that was fitted here is judged at each site by a refit that never saw it, and `as_used` then has
    the same columns for the model itself.
    """

    each: pd.DataFrame
    pooled: dict[str, Pooled]
    as_used: pd.DataFrame | None


def _table(samples: dict[str, Sample]) -> pd.DataFrame:
    found = break_down({"site": list(samples)}, samples.values())
    measures = columns(oe_ratio=found.oe_ratio, auc=stacked(map(auc, samples.values())))
    return found.lines.assign(**count_columns(found.counts, "n", "events"), **measures)


def _each_left_out(analysis: Analysis, column: str) -> dict[str, Sample] | None:
    """None if the other sites have too few events to fit on."""
    cohort, plan, samples = analysis.cohort, analysis.plan, {}
    for name in cohort[column].cat.remove_unused_categories().cat.categories:
        own = is_level(cohort[column], name)
        try:
            model = fit(cohort[~own & ~shares_a_patient(cohort, own)], plan, plan.predictors)
        except InputError:
            return None
        samples[name] = sample_of(cohort[own], plan, predict(model, cohort[own]))
    return samples


@remembered
def sites(analysis: Analysis) -> Sites | None:
    if (column := analysis.plan.site) is None or not (names := site_names(analysis)):
        return None
    own = {name: model_a(analysis).sample.take(is_level(analysis.judged[column], name)) for name in names}
    is_fitted_here = analysis.plan.primary_score is None and not analysis.frozen
    left_out = _each_left_out(analysis, column) if is_fitted_here else None
    if len(samples := left_out or own) < 2:
        return None
    table = _table(samples)
    with np.errstate(divide="ignore"):
        log_ratio, variance = np.log(table["oe_ratio"]), 1 / table["events"] - 1 / table["n"]
    log_odds, variances = np.array([logit_auc(sample) for sample in samples.values()]).T
    pooled = {
        "oe_ratio": pool(log_ratio.to_numpy(), variance.to_numpy(), np.exp),
        "auc": pool(log_odds, variances, expit),
    }
    return Sites(table, pooled, _table(own) if left_out else None)
