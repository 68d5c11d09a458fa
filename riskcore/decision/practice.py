"""Current practice as a strategy, compared with the score on the rows where it is known."""

import numpy as np

from riskcore.analysis import Analysis
from riskcore.decision.tally import EVENT, GAINED, LOST, OTHER, Tally
from riskcore.estimate import Array, Estimate


def practice_tally(analysis: Analysis, ratios: Array) -> Tally | None:
    """Model A's policy, with what was actually done as the other strategy."""
    if analysis.plan.practice is None:
        return None
    done = analysis.evaluation.columns[analysis.plan.practice].array
    known = ~np.isnan(done)
    return Tally(analysis.sample.take(known), ratios, done[known]) if known.any() else None


def changes(tally: Tally) -> dict[str, Estimate]:
    """The score less current practice, as shares of all rows, paired."""
    caught = tally.change(EVENT)
    return {
        "admitted": tally.change(),
        "missed": Estimate(-caught.estimate, -caught.upper, -caught.lower),
        "net_benefit": tally.net_benefit(over=OTHER),
        "newly_admitted": tally.rate(GAINED),
        "newly_sent_home": tally.rate(LOST),
    }


def against_practice(analysis: Analysis, ratio: float) -> dict[str, Estimate]:
    tally = practice_tally(analysis, np.array([ratio], float))
    return {name: value.at(0) for name, value in changes(tally).items()} if tally else {}
