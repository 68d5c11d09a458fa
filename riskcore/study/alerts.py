"""The alerts and the warning of each strategy, where scores repeat within a stay."""

import numpy as np
import pandas as pd

from riskcore.core.alerts import Alerting, alerting
from riskcore.core.counts import ADMITTED, CAUGHT, Counts, threshold_at
from riskcore.core.estimate import Array, Estimate, columns
from riskcore.extract.cohort import positions
from riskcore.study.analysis import Analysis
from riskcore.study.memo import remembered
from riskcore.study.predict import predict
from riskcore.study.roles import Label, Role


@remembered
def _alerting(analysis: Analysis, score: str, ratios: tuple[float, ...]) -> Alerting:
    model, judged = analysis.models[score], positions(analysis.judged)
    blocks, rises = (part[np.isin(part["stay"], judged)] for part in analysis.traces[score])

    def risk(part: pd.DataFrame) -> Array:
        return (
            part["value"].to_numpy()
            if model.is_rule
            else predict(model, part.rename(columns={"value": score}))
        )

    thresholds = threshold_at(np.array(ratios))
    return alerting(
        thresholds, risk(blocks), rises["stay"].to_numpy(), risk(rises), rises["hours"].to_numpy()
    )


def alerts_of(analysis: Analysis, label: Label, ratios: tuple[float, ...]) -> Alerting | None:
    """None if scores do not repeat, or the strategy has no times, as today's practice has not."""
    score = analysis.plan.primary_score if label.role is Role.B else label.name
    if label.role not in (Role.A, Role.B, Role.RIVAL) or score not in analysis.traces:
        return None
    # Model B alerts just when model A does at a higher ratio.
    return _alerting(analysis, score, tuple(ratio * label.odds_multiplier for ratio in ratios))


def stays_per_case(counts: Counts) -> Estimate:
    """The stays alerted for each event that is caught."""
    estimate, lowest, highest, _ = counts.rate(CAUGHT, ADMITTED).map(np.reciprocal)
    return Estimate(estimate, highest, lowest)


def alerts_table(found: Alerting, counts: Counts) -> pd.DataFrame:
    """Columns: ratio, alerts, and median_warning_hours and stays_per_case, each with its interval."""
    return pd.DataFrame(
        {"ratio": counts.ratios, "alerts": found.alerts}
        | columns(median_warning_hours=found.warning, stays_per_case=stays_per_case(counts))
    )
