"""Every strategy, counted at every position of the slider."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd

from riskcore.core.alerts import Alerting
from riskcore.core.calibration import ratio_applied
from riskcore.core.counts import Counts, count_at, threshold_at
from riskcore.core.estimate import Array, Estimate
from riskcore.core.sample import Sample
from riskcore.extract.cohort import as_numbers
from riskcore.spec.meeting import checked_ratio
from riskcore.spec.problems import InputError
from riskcore.study.alerts import alerts_of
from riskcore.study.analysis import Analysis
from riskcore.study.memo import remembered
from riskcore.study.performance import calibration_line
from riskcore.study.predict import predict, value_at_risk
from riskcore.study.roles import Label, Role
from riskcore.study.strategies import Strategy, model_a, strategies, strategy_of

# Round numbers, never more than 5% apart, so that the slider feels continuous and stops on 40.
_DECADE = np.r_[100:200:5, 200:500:10, 500:1000:20]
SLIDER_RATIOS = np.r_[_DECADE / 100, _DECADE / 10, _DECADE[:51]]
TICKS = np.array([1, 2, 5, 10, 20, 40, 100, 200, 500])


def slider_ratios(*typed: float) -> tuple[float, ...]:
    """The slider's own ratios, and any that were typed."""
    return tuple(np.union1d(SLIDER_RATIOS, typed).tolist())


@remembered
def counts_of(strategy: Strategy, ratios: float | tuple[float, ...], other: Strategy | None = None) -> Counts:
    """A strategy at one ratio or at several, beside another if given, on the rows where it is known."""
    sample, other_risk = strategy.sample, other.sample.effective_risk if other else None
    if not (known := ~np.isnan(sample.risk)).all():
        sample, other_risk = sample.take(known), None if other_risk is None else other_risk[known]
    return count_at(sample, ratios, other_risk)


class CutOffs(NamedTuple):
    """Each ratio's threshold in a score's own points, and whether higher points mean a higher risk.

    Where the threshold lies beyond every score in the extract, `all_reach` or `none_reach` is True.
    grades: the words that 1, 2, 3 and so on stand for, if the score is in words.
    """

    points: Array
    rising: bool
    all_reach: Array
    none_reach: Array
    grades: tuple[str, ...]


class Applied(NamedTuple):
    """The ratio that model A really applies, and its counts beside those of a calibrated copy of it."""

    ratio: Estimate
    counts: Counts


@dataclass(frozen=True)
class Sweep:
    """`counts` has one line for each ratio. Every strategy but model A has A as its other strategy.

    drawn: what the curve shows. If a strategy `has_gaps`, that is the rows where all are known.
    alerts: empty unless scores repeat within a stay.
    """

    ratios: Array
    counts: dict[Label, Counts]
    drawn: dict[Label, Counts]
    has_gaps: bool
    mean_risk: dict[Label, float]
    cut_offs: dict[Label, CutOffs]
    applied: Applied | None
    alerts: dict[Label, Alerting]

    def label(self, role: Role) -> Label | None:
        return next((label for label in self.counts if label.role == role), None)

    def of(self, role: Role) -> Counts | None:
        return self.counts[label] if (label := self.label(role)) else None

    @property
    def a_label(self) -> Label:
        return next(iter(self.counts))

    @property
    def a(self) -> Counts:
        return next(iter(self.counts.values()))


def points_scores(analysis: Analysis) -> list[str]:
    """The scores that were mapped to risk by a straight line."""
    return [
        score
        for score, model in analysis.models.items()
        if score and model.training and [term.form for term in model.terms] == ["linear"]
    ]


def _cut_offs(analysis: Analysis, score: str, ratios: Array) -> CutOffs:
    model, everywhere = analysis.models[score], (analysis.whole or analysis).cohort
    points = value_at_risk(model, threshold_at(ratios))
    rising, values = model.terms[0].coefficient > 0, np.unique(as_numbers(everywhere[score].dropna()))
    above, below = points > values[-1], points < values[0]
    step = np.diff(values).min(initial=np.inf).round(9)
    steps = (values - values[0]) / step if step else values
    if 0 < step < np.inf and np.allclose(
        steps, steps.round(), rtol=0, atol=1e-4
    ):  # whole or half points, say
        points = values[0] + step * (np.ceil if rising else np.floor)((points - values[0]) / step)
    all_reach, none_reach = (below, above) if rising else (above, below)
    return CutOffs(points, rising, all_reach, none_reach, analysis.plan.column(score).levels)


def ratio_at_cut_off(analysis: Analysis, value: float) -> float:
    """The roundest ratio at which model A, a points score, acts from this value on."""
    if (score := analysis.plan.primary_score) is None or score not in points_scores(analysis):
        raise InputError("Only a points score, or a score that repeats, has a cut-off in its own units.")
    risk = float(predict(analysis.model, pd.DataFrame({score: [value]}))[0])
    exact = checked_ratio((1 - risk) / risk if risk else 0)
    steps = 10.0 ** (np.floor(np.log10(exact)) - np.arange(1, 10))
    # Rounded up, so that the value itself is at or above the threshold.
    ratios = np.array([float(f"{ratio:.10g}") for ratio in (exact // steps + 1) * steps])
    fits = np.isclose(_cut_offs(analysis, score, ratios).points, value, rtol=1e-5, atol=1e-9)
    return float(ratios[fits][0] if fits.any() else ratios[-1])


@remembered
def _applied(a: Strategy, ratios: tuple[float, ...]) -> Applied | None:
    line = calibration_line(a)
    if line is None or line.coefficients[1] <= 0:
        return None
    calibrated = a.sample.recalibrated(*line.coefficients)
    return Applied(
        ratio_applied(line, np.array(ratios)), count_at(a.sample, ratios, calibrated.effective_risk)
    )


def on_common_rows(listed: list[Strategy]) -> dict[Label, Sample]:
    """Each strategy on the rows that are known to all. If there are none, those that have no gaps."""
    known = ~np.any([np.isnan(each.sample.risk) for each in listed], axis=0)
    if known.all() or not known.any():
        return {each.label: each.sample for each in listed if not np.isnan(each.sample.risk).any()}
    return {each.label: each.sample.take(known) for each in listed}


@remembered
def sweep(analysis: Analysis, ratios: tuple[float, ...], b: Strategy | None = None) -> Sweep:
    a, listed = model_a(analysis), strategies(analysis, b)
    # Only a model from elsewhere can be far off, so only its error is priced.
    from_elsewhere = (analysis.frozen or analysis.model.training is None) and not analysis.model.is_rule
    counts = {each.label: counts_of(each, ratios, None if each.label == a.label else a) for each in listed}
    common = on_common_rows(listed)
    has_gaps = len(common[a.label]) < len(a.sample)
    return Sweep(
        ratios=np.array(ratios),
        counts=counts,
        drawn={
            label: count_at(sample, ratios) if has_gaps else counts[label] for label, sample in common.items()
        },
        has_gaps=has_gaps,
        mean_risk={each.label: float(each.sample.risk.mean()) for each in listed},
        cut_offs={
            strategy_of(analysis, score).label: _cut_offs(analysis, score, np.array(ratios))
            for score in points_scores(analysis)
        },
        applied=_applied(a, ratios) if from_elsewhere else None,
        alerts={label: found for label in counts if (found := alerts_of(analysis, label, ratios))},
    )
