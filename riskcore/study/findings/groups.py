"""Are any group's risks wrong beyond chance?"""

from dataclasses import dataclass
from enum import StrEnum

import numpy as np

from riskcore.core.estimate import ALPHA, Array
from riskcore.core.groups import p_value_of_level
from riskcore.study.analysis import Analysis
from riskcore.study.groups import EVERYONE, Group, groups
from riskcore.study.memo import remembered
from riskcore.study.predict import term_values
from riskcore.study.strategies import model_a

FEWEST_TO_JUDGE = 10


class Level(StrEnum):
    TOO_FEW = "too few events to judge"
    AS_PREDICTED = "as predicted"
    MORE = "more events than predicted"
    FEWER = "fewer events than predicted"


@dataclass(frozen=True)
class GroupsFinding:
    """The verdicts on model A: for everyone, then for each group."""

    verdicts: dict[Group, Level]

    def named(self, *wanted: Level) -> list[Group]:
        return [group for group, verdict in self.verdicts.items() if verdict in wanted and group != EVERYONE]


def _variance_of_expected(analysis: Analysis, masks: list[Array]) -> Array:
    """For each group: the variance of its expected events that comes from the model's own coefficients."""
    model, risk = analysis.model, model_a(analysis).sample.risk
    if model.training is None:
        return np.zeros(len(masks))
    weight, rows = model.slope * risk * (1 - risk), [np.flatnonzero(mask) for mask in masks]
    gradients = [[weight[group].sum() for group in rows]]
    for term in model.terms:
        by_row = weight * term_values(term, analysis.judged[term.column], model.levels)
        gradients.append([by_row[group].sum() for group in rows])
    return np.einsum("ig,ij,jg->g", gradients, model.training.covariance, gradients)


@remembered
def groups_finding(analysis: Analysis) -> GroupsFinding:
    masks, sample, verdicts = dict(groups(analysis.judged, analysis.plan)), model_a(analysis).sample, {}
    variances = _variance_of_expected(analysis, list(masks.values()))
    for (group, mask), variance in zip(masks.items(), variances, strict=True):
        part = sample.take(mask)
        if part.events < FEWEST_TO_JUDGE:
            verdicts[group] = Level.TOO_FEW
        elif p_value_of_level(part, variance) * len(masks) < ALPHA:
            verdicts[group] = Level.MORE if part.events > part.risk.sum() else Level.FEWER
        else:
            verdicts[group] = Level.AS_PREDICTED
    return GroupsFinding(verdicts)
