"""Does the room's disagreement matter? Over the members' ratios: which strategy is best, and what moves."""

from dataclasses import dataclass

import numpy as np

from riskcore.core.counts import OTHER
from riskcore.study.roles import Label, Role
from riskcore.study.sweep import Sweep


@dataclass(frozen=True)
class Views:
    """`lowest` and `highest` are positions in the sweep.

    best: the strategies that have the highest net benefit somewhere between them, in order; empty if
    withheld. a_is_beaten: somewhere there, another beats model A beyond chance.
    """

    ratios: tuple[float, ...]
    lowest: int
    highest: int
    best: list[Label]
    a_is_beaten: bool


def views_finding(sweep: Sweep, ratios: tuple[float, ...]) -> Views | None:
    if not ratios:
        return None
    lowest, highest = np.searchsorted(sweep.ratios, [min(ratios), max(ratios)]).tolist()
    within = slice(lowest, highest + 1)
    # A default comes first, so that it takes a tie. Model B is no choice.
    choices = [label for label in reversed(sweep.drawn) if label.role is not Role.B]
    benefit = np.array([sweep.drawn[label].net_benefit().estimate[within] for label in choices])
    best = list(dict.fromkeys(choices[at] for at in benefit.round(12).argmax(axis=0)))
    gains = [sweep.counts[label].net_benefit(over=OTHER) for label in choices if label.role is not Role.A]
    return Views(ratios, lowest, highest, best, any((gain.lower[within] > 0).any() for gain in gains))
