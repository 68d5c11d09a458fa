"""The rule at the committee's own ratios: pinned options, markers, and the comparison with today."""

from dataclasses import replace

import numpy as np
import pandas as pd

from riskcore.core.counts import (
    ADMITTED,
    ALL,
    CAUGHT,
    EVENT,
    GAINED,
    LOST,
    OTHER,
    Counts,
    count_at,
    joined,
    threshold_at,
)
from riskcore.core.decision import curve_table
from riskcore.core.estimate import Estimate, columns
from riskcore.extract.cohort import meets
from riskcore.spec.meeting import Option
from riskcore.spec.plan import Condition
from riskcore.study.analysis import Analysis
from riskcore.study.breakdown import Breakdown, break_down
from riskcore.study.memo import remembered
from riskcore.study.strategies import Strategy, model_a


def against_today(today: Counts) -> dict[str, Estimate]:
    """From today's or a rival's counts beside A's: A less the other, paired, as shares of all rows."""
    a = today.swapped()
    return {
        "admitted": a.change(),
        "missed": a.change(EVENT).subtracted_from(0),
        "net_benefit": a.net_benefit(over=OTHER),
        "newly_admitted": a.rate(GAINED),
        "newly_sent_home": a.rate(LOST),
    }


@remembered
def options(strategy: Strategy, pinned: tuple[Option, ...]) -> Breakdown:
    """Each option by rising ratio, with the one before it as its other strategy."""
    sample, ordered = strategy.sample, sorted(pinned, key=lambda option: option.ratio)
    counts, before = [], None
    for option in ordered:
        counts.append(count_at(sample, option.ratio, before))
        before = (sample.effective_risk >= threshold_at(option.ratio)).astype(float)
    lines = pd.DataFrame({"option": [option.name for option in ordered]})
    return Breakdown(lines, joined(counts), np.full(len(counts), sample.risk.mean()), [{} for _ in counts])


def options_table(found: Breakdown) -> pd.DataFrame:
    """The columns of a decision curve, then option and price: the unnecessary admissions that an option
    adds for each extra event over the one before it."""
    price = found.counts.price().times(np.where(np.arange(len(found)) == 0, np.nan, 1))
    return curve_table(found.counts).assign(**found.lines, **columns(price=price))


@remembered
def markers(analysis: Analysis, ratio: float) -> Breakdown:
    """The rows with each rule or yes/no marker. The other strategy is the score alone, without rules."""
    plan, sample = analysis.plan, model_a(analysis).sample
    flags = [name for name in (*plan.predictors, *plan.subgroups) if plan.column(name).kind == "yes_no"]
    conditions = list(dict.fromkeys([*plan.rules, *(Condition(column=name) for name in flags)]))
    return break_down(
        [{"marker": plan.describe(each), "is_rule": each in plan.rules} for each in conditions],
        (sample.take(meets(analysis.judged, each, plan)) for each in conditions),
        lambda part: count_at(part, ratio, replace(part, admitted_by_rule=None).effective_risk),
    )


def markers_table(found: Breakdown) -> pd.DataFrame:
    """Columns: marker, is_rule, n, sent_home_by_score, events_among_them, sent_home_by_policy, caught."""
    counted = {
        "n": ALL,
        "sent_home_by_score": ~OTHER,
        "events_among_them": ~OTHER & EVENT,
        "sent_home_by_policy": ~ADMITTED,
        "caught": CAUGHT,
    }
    return found.lines.assign(**{name: found.counts.count(cells) for name, cells in counted.items()})
