"""What sets those with an event apart?"""

from dataclasses import dataclass

import pandas as pd

from riskcore.core.estimate import estimate_in
from riskcore.study.analysis import Analysis
from riskcore.study.breakdown import Breakdown
from riskcore.study.description import characteristics, event_rates


@dataclass(frozen=True)
class CohortFinding:
    """Rows of the table of characteristics, largest difference first: all, and those beyond chance."""

    rates: Breakdown
    ranked: pd.DataFrame
    differing: pd.DataFrame


def cohort_finding(analysis: Analysis) -> CohortFinding:
    ranked = characteristics(analysis).sort_values("difference", key=lambda size: -size.abs(), kind="stable")
    return CohortFinding(event_rates(analysis), ranked, ranked[estimate_in(ranked, "difference").excludes(0)])
