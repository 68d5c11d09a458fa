"""What follows from the counts: decision curves, beds, and the chance that a strategy is the best."""

from typing import Any

import numpy as np
import pandas as pd

from riskcore.core.counts import (
    ADMITTED,
    ALL,
    CAUGHT,
    EVENT,
    MISSED,
    SAFE,
    UNNECESSARY,
    Counts,
    net_benefit,
    threshold_at,
)
from riskcore.core.estimate import Array, columns
from riskcore.core.sample import Sample

DRAWS = 2000
COUNTED = {
    "n": ALL, "events": EVENT, "admitted": ADMITTED, "caught": CAUGHT, "missed": MISSED,
    "unnecessary": UNNECESSARY, "safe": SAFE,
}  # fmt: skip


def count_columns(counts: Counts, *names: str) -> dict[str, Array]:
    """Table columns for some of the counts in `COUNTED`."""
    return {name: counts.count(COUNTED[name]) for name in names}


def curve_table(counts: Counts) -> pd.DataFrame:
    """One row for each line of the counts.

    Columns: ratio, threshold; the counts admitted, caught, missed, unnecessary and safe; and, each with
    its interval, net_benefit, net_benefit_all (of admitting all), avoided (net admissions avoided for
    each row) and events_among_sent_home.
    """
    return pd.DataFrame(
        {"ratio": counts.ratios, "threshold": threshold_at(counts.ratios)}
        | count_columns(counts, "admitted", "caught", "missed", "unnecessary", "safe")
        | columns(
            net_benefit=counts.net_benefit(),
            net_benefit_all=counts.net_benefit(ALL),
            avoided=counts.admissions_avoided(),
            events_among_sent_home=counts.rate(EVENT, ~ADMITTED),
        )
    )


def stretches(ratios: Array, holds: Array) -> list[tuple[float, float]]:
    """The first and last ratio of each unbroken stretch over which something holds."""
    edges = np.flatnonzero(np.diff(np.r_[0, holds, 0]))
    return [(float(ratios[start]), float(ratios[stop - 1])) for start, stop in edges.reshape(-1, 2)]


def beds_occupied(share_admitted: Any, per_week: float, stay_days: float) -> Any:
    """On an average day, by Little's law."""
    return share_admitted * per_week * stay_days / 7


def admissions_against_misses(sample: Sample, points: int = 150) -> pd.DataFrame:
    """The shares of all rows that are admitted, and that are missed events, as the threshold falls."""
    _, rank = np.unique(-sample.effective_risk, return_inverse=True)
    admitted, caught = (np.r_[0, np.bincount(rank, weights).cumsum()] for weights in (None, sample.outcome))
    kept = np.unique(np.searchsorted(admitted, np.linspace(0, len(sample), points)))
    return pd.DataFrame({"admitted": admitted[kept], "missed": sample.events - caught[kept]}) / len(sample)


def admitting_at_most(sample: Sample, most: int) -> Sample:
    """With the highest risks admitted, as many as can be without parting rows that tie."""
    risk = sample.effective_risk
    first_left_out = np.partition(risk, -most - 1)[-most - 1] if most < len(risk) else -np.inf
    return Sample(sample.outcome, (risk > first_left_out).astype(float), sample.patient_ids)


def chance_of_being_best(sample: Sample, ratio: float) -> dict[str, float]:
    """A bootstrap of patients, at one ratio.

    Returns the share of draws in which each of `none`, `all` and `score` has the highest net benefit,
    and `value_of_perfect_information`: the net benefit that knowing the best strategy would add.
    """
    patient_ids = np.arange(len(sample)) if sample.patient_ids is None else sample.patient_ids
    admitted = sample.effective_risk >= threshold_at(ratio)
    shape = (patient_ids.max() + 1, 2, 2)
    cell = np.ravel_multi_index((patient_ids, sample.outcome, admitted), shape)
    by_patient = np.bincount(cell, minlength=np.prod(shape)).reshape(-1, 4)
    # Patients with the same counts are interchangeable, so the draws are multinomial over those kinds.
    kinds = pd.DataFrame(by_patient[by_patient.any(axis=1)]).value_counts().sort_index()
    # Half a patient in each cell of a side that is used leaves an empty cell its doubt.
    side_is_used = np.tile([not admitted.all(), admitted.any()], 2)
    weights = np.r_[kinds, 0.5 * side_is_used]
    drawn_kinds = np.random.RandomState(0).multinomial(kinds.sum(), weights / weights.sum(), DRAWS)
    drawn = drawn_kinds @ np.vstack([kinds.index.to_list(), np.eye(4)])
    safe, unnecessary, missed, caught = (drawn / drawn.sum(axis=1, keepdims=True)).T
    benefit = pd.DataFrame(
        {
            "none": 0.0,
            "all": net_benefit(caught + missed, safe + unnecessary, ratio),
            "score": net_benefit(caught, unnecessary, ratio),
        }
    )
    best = benefit.idxmax(axis=1)  # a tie goes to the default
    value = max(float(benefit.max(axis=1).mean() - benefit.mean().max()), 0.0)
    return {name: float((best == name).mean()) for name in benefit} | {"value_of_perfect_information": value}
