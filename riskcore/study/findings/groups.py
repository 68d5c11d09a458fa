"""Are any group's risks wrong in a way that the rest's are not?"""

from collections.abc import Callable
from dataclasses import dataclass
from enum import StrEnum
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from riskcore.core.calibration import levelled_by_odds, levelled_by_risk
from riskcore.core.estimate import Array
from riskcore.core.groups import beyond_chance, chi_squared_against_rest, chi_squared_of_level, membership
from riskcore.core.sample import Sample
from riskcore.study.analysis import Analysis
from riskcore.study.findings.calibration import Check
from riskcore.study.groups import EVERYONE, Group, comparisons, groups
from riskcore.study.memo import remembered
from riskcore.study.predict import term_values
from riskcore.study.strategies import model_a

FEWEST_TO_JUDGE = 10


class Level(StrEnum):
    """A group's events for its predicted risks: against the rest's, or for everyone against the risks."""

    TOO_FEW = "too few events to judge"
    IN_LINE = "no difference shown"
    MORE = "more events for its risks"
    FEWER = "fewer events for its risks"


class Events(NamedTuple):
    observed: int
    expected: float


@dataclass(frozen=True)
class GroupsFinding:
    """The verdicts on model A: for everyone, then for each group.

    off: the groups that differ from the rest, strongest first. events: by group; empty if withheld.
    """

    verdicts: dict[Group, Level]
    off: list[Group]
    events: dict[Group, Events]
    is_of_a_rule: bool


def _variance_of_expected(analysis: Analysis, members: csr_array) -> Array:
    """For each group against the rest: the variance of its expected events from the model's coefficients.

    It is 0 where the model learned from these rows, because their errors are then its own.
    """
    model, risk = analysis.model, model_a(analysis).sample.risk
    if model.training is None or analysis.plan.split.method == "every-row":
        return np.zeros(members.shape[0])
    weight, gradients = model.slope * risk * (1 - risk), []
    for term in model.terms:
        values = term_values(term, analysis.judged[term.column], model.levels)
        gradients.append(members @ (weight * (values - weight @ values / weight.sum())))
    return np.einsum("ig,ij,jg->g", gradients, np.array(model.training.covariance)[1:, 1:], gradients)


def _allowing_for(sample: Sample, mask: Array, level: Callable[[Sample], Sample]) -> Sample:
    """With the group and the rest each set to its own level."""
    risk = np.empty(len(sample))
    for side in (mask, ~mask):
        risk[side] = level(sample.take(side)).risk
    return sample.with_risk(risk)


def _stand_out(analysis: Analysis, candidates: dict[Group, Array], looks: int) -> dict[Group, Level]:
    """Allow for everyone's level. Then name the strongest group, allow for it too, and look again.

    Everyone's odds may have moved alike, or everyone's risk. A group must stand out either way.
    """
    listed, masks = list(candidates), list(candidates.values())
    # A group's test is that of its rest, so the smaller of the two is summed.
    smaller = [mask if 2 * np.count_nonzero(mask) <= len(mask) else ~mask for mask in masks]
    variances = _variance_of_expected(analysis, members := membership(smaller))
    levelled = {level: level(model_a(analysis).sample) for level in (levelled_by_odds, levelled_by_risk)}
    named: dict[Group, Level] = {}
    while True:
        tests = [chi_squared_against_rest(each, smaller, members, variances) for each in levelled.values()]
        strength = np.where([group in named for group in listed], 0, np.min(tests, axis=0))
        if not beyond_chance(strength.max(), looks * len(candidates)):
            return named
        strongest, mask = listed[strength.argmax()], masks[strength.argmax()]
        part = levelled[levelled_by_odds].take(mask)
        named[strongest] = Level.MORE if part.events > part.risk.sum() else Level.FEWER
        levelled = {level: _allowing_for(sample, mask, level) for level, sample in levelled.items()}


@remembered
def groups_finding(analysis: Analysis, looks: int = 1) -> GroupsFinding:
    """`looks` is how often the same question is asked of other rows, as it is by a run of reviews."""
    masks, sample = dict(groups(analysis.judged, analysis.plan)), model_a(analysis).sample
    events = {
        group: Events(int(np.count_nonzero(sample.outcome & mask)), sample.risk @ mask)
        for group, mask in masks.items()
    }
    verdicts = {
        group: Level.TOO_FEW if max(each) < FEWEST_TO_JUDGE else Level.IN_LINE
        for group, each in events.items()
    }

    def distance_from_its_risks(group: Group) -> float:
        return float(abs(np.log((events[group].observed + 0.5) / (events[group].expected + 0.5))))

    # Of two groups that are each other's rest, the one that is further off is the one to name.
    candidates = [
        max(sides, key=distance_from_its_risks)
        for sides in comparisons(masks)
        if all(verdicts[side] is not Level.TOO_FEW for side in sides)
    ]
    can_be_off = candidates and not analysis.model.is_rule  # a fixed rule states no risks
    named = _stand_out(analysis, {group: masks[group] for group in candidates}, looks) if can_be_off else {}
    if beyond_chance(chi_squared_of_level(sample), len(Check)):
        verdicts[EVERYONE] = Level.MORE if sample.events > sample.risk.sum() else Level.FEWER
    return GroupsFinding(verdicts | named, list(named), events, analysis.model.is_rule)
