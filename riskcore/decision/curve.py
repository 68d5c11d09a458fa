"""Decision curves, as tidy tables."""

from typing import Any

import numpy as np
import pandas as pd

from riskcore.decision.tally import (
    ADMITTED,
    ALL,
    CAUGHT,
    EVENT,
    MISSED,
    SAFE,
    UNNECESSARY,
    Tally,
    threshold_at,
)
from riskcore.estimate import Array, Estimate
from riskcore.sample import Sample
from riskcore.tidy import columns

# Round numbers, never more than 5% apart, so that the slider feels continuous and stops on 40.
_DECADE = np.r_[100:200:5, 200:500:10, 500:1000:20]
SLIDER_RATIOS = np.r_[_DECADE / 100, _DECADE / 10, _DECADE[:51]]
DRAWS = 2000


def with_slider(*ratios: float) -> Array:
    return np.union1d(SLIDER_RATIOS, ratios)


def strategy_table(tally: Tally, *, intervals: bool = True) -> pd.DataFrame:
    counts = {
        "admitted": ADMITTED,
        "caught": CAUGHT,
        "missed": MISSED,
        "unnecessary": UNNECESSARY,
        "safe": SAFE,
    }
    table = {"ratio": tally.ratios, "threshold": threshold_at(tally.ratios)}
    table |= {name: tally.count(cells) for name, cells in counts.items()}
    if not intervals:
        gain = table["caught"] - table["unnecessary"] / tally.ratios
        return pd.DataFrame(table | {"net_benefit": gain / tally.count(ALL)})
    estimates = {
        "net_benefit": tally.net_benefit(),
        "net_benefit_all": tally.net_benefit(ALL),
        "avoided": tally.avoided(),
        "events_among_sent_home": tally.rate(EVENT, ~ADMITTED),
    }
    return pd.DataFrame(table | columns(**estimates))


def decision_curve(
    outcome: Any, risk: Any, *, ratios: Any = SLIDER_RATIOS, patient: Any = None, intervals: bool = True
) -> pd.DataFrame:
    """Counts and net benefit at each cost ratio, in rising order.

    >>> decision_curve([1, 0, 0], [0.2, 0.3, 0.1], ratios=[4])[["admitted", "caught", "net_benefit"]]
       admitted  caught  net_benefit
    0         2       1         0.25
    """
    tally = Tally(Sample.of(outcome, risk, patient=patient), np.unique(np.asarray(ratios, float)))
    return strategy_table(tally, intervals=intervals)


def advantage(tally: Tally) -> Estimate:
    """Net benefit over the better of admitting all and admitting none."""
    all_is_better = tally.net_benefit(ALL).estimate > 0
    return Estimate(*np.where(all_is_better, tally.net_benefit(over=ALL)[:3], tally.net_benefit()[:3]))


def runs(ratios: Array, holds: Array) -> list[tuple[float, float]]:
    """The first and last ratio of each unbroken stretch over which something holds."""
    edges = np.flatnonzero(np.diff(np.r_[0, holds, 0]))
    return [(float(ratios[start]), float(ratios[stop - 1])) for start, stop in edges.reshape(-1, 2)]


def chance_of_being_best(sample: Sample, ratio: float) -> tuple[dict[str, float], float]:
    """Each strategy's share of bootstrap draws, and the net benefit that perfect knowledge would add.

    Patients with the same counts are interchangeable, so the draws are multinomial over those kinds.
    """
    patient = np.arange(len(sample)) if sample.patient is None else sample.patient
    cell = 2 * sample.outcome + (sample.policy >= threshold_at(ratio))
    counts = np.bincount(4 * patient + cell, minlength=4 * patient.max() + 4).reshape(-1, 4)
    kinds = pd.DataFrame(counts[counts.any(axis=1)]).value_counts().sort_index()
    random = np.random.RandomState(0)
    drawn = random.multinomial(kinds.sum(), kinds / kinds.sum(), DRAWS) @ np.array(kinds.index.to_list())
    safe, unnecessary, missed, caught = (drawn / drawn.sum(axis=1, keepdims=True)).T
    benefit = np.array(
        [0 * safe, caught + missed - (safe + unnecessary) / ratio, caught - unnecessary / ratio]
    )
    wins = np.bincount(benefit.argmax(axis=0), minlength=3) / DRAWS  # a tie goes to the default
    value = benefit.max(axis=0).mean() - benefit.mean(axis=1).max()
    return dict(zip(["none", "all", "score"], wins.tolist(), strict=True)), max(float(value), 0.0)
