"""Whom do we miss?"""

from dataclasses import dataclass

import numpy as np

from riskcore.core.counts import ADMITTED, EVENT, Counts, threshold_at
from riskcore.core.estimate import ALPHA
from riskcore.core.groups import p_values_of_fewer_caught
from riskcore.study.analysis import Analysis
from riskcore.study.findings.groups import Level, groups_finding
from riskcore.study.groups import EVERYONE, Group, comparisons
from riskcore.study.strategies import model_a
from riskcore.study.subgroups import group_counts


@dataclass(frozen=True)
class MissedFinding:
    """Model A at one ratio. `counts` has a line for everyone and, unless withheld, for each group.

    caught_less: groups with a lower share of events caught than the rest, beyond chance; the lowest first.
    lowest: the group with the lowest share in these rows, whether or not it differs.
    low_risk_explains: the first of `caught_less` has lower risks than the rest, not shown to be too low.
    above_threshold: groups, or everyone, whose events among those sent home lie wholly above the threshold.
    """

    counts: dict[Group, Counts]
    has_groups: bool
    caught_less: list[Group]
    lowest: Group | None
    low_risk_explains: bool
    above_threshold: list[Group]

    @property
    def least_caught(self) -> Group | None:
        return self.caught_less[0] if self.caught_less else None


def missed_finding(analysis: Analysis, ratio: float) -> MissedFinding:
    found = group_counts(analysis, model_a(analysis), ratio)
    names, counts = [Group(*line) for line in found.lines.itertuples(index=False)], found.counts
    caught, among_sent_home = counts.rate(ADMITTED, EVENT).estimate, counts.rate(EVENT, ~ADMITTED)
    lowest_first = [at for at in np.argsort(caught, kind="stable") if at and not np.isnan(caught[at])]
    p_values = p_values_of_fewer_caught(counts, counts.lines(0)) * max(len(comparisons(names)), 1)
    fewer = [at for at in lowest_first if p_values[at] < ALPHA]
    surest_first = np.argsort(-among_sent_home.lower, kind="stable")
    above = [names[at] for at in surest_first if among_sent_home.lower[at] > threshold_at(ratio)]
    return MissedFinding(
        counts={name: counts.lines(at) for at, name in enumerate(names)},
        has_groups=len(names) > 1,
        caught_less=[names[at] for at in fewer],
        lowest=names[lowest_first[0]] if lowest_first and 0 < caught[0] < 1 else None,
        low_risk_explains=bool(fewer and not analysis.model.is_rule)
        and found.mean_risk[fewer[0]] < found.mean_risk[0]
        and groups_finding(analysis).verdicts[names[fewer[0]]] is not Level.MORE,
        above_threshold=[EVERYONE] if EVERYONE in above else above,
    )
