"""What a strategy does in each group of the judged rows."""

from dataclasses import replace
from functools import partial

import pandas as pd

from riskcore.core.counts import ADMITTED, EVENT, count_at
from riskcore.core.decision import count_columns
from riskcore.core.discrimination import auc
from riskcore.core.estimate import columns
from riskcore.study.analysis import Analysis
from riskcore.study.breakdown import Breakdown, Measures, break_down
from riskcore.study.findings.groups import groups_finding
from riskcore.study.groups import Group, groups
from riskcore.study.memo import remembered
from riskcore.study.strategies import Strategy


@remembered
def _aucs(analysis: Analysis, strategy: Strategy) -> list[Measures]:
    return [{"auc": auc(strategy.sample.take(mask))} for _, mask in groups(analysis.judged, analysis.plan)]


@remembered
def group_counts(analysis: Analysis, strategy: Strategy, ratio: float) -> Breakdown:
    """Everyone, then each group."""
    masks = dict(groups(analysis.judged, analysis.plan))
    return break_down(list(masks), map(strategy.sample.take, masks.values()), partial(count_at, ratios=ratio))


def subgroups(analysis: Analysis, strategy: Strategy, ratio: float) -> Breakdown:
    """With each group's AUC, and the verdict on its risks, which is always about model A."""
    found, verdicts = group_counts(analysis, strategy, ratio), groups_finding(analysis).verdicts
    return replace(
        found,
        lines=found.lines.assign(verdict=[verdict.value for verdict in verdicts.values()]),
        measures=_aucs(analysis, strategy.ranked_as or strategy),
    )


def subgroups_table(found: Breakdown) -> pd.DataFrame:
    """Columns: column, group, n, events, verdict, admitted and missed; and, each with its interval, auc,
    event_rate, events_among_sent_home, oe_ratio, net_benefit, share_caught and admission_rate."""
    counts = found.counts
    return found.lines[["column", "group"]].assign(
        **count_columns(counts, "n", "events"),
        verdict=found.lines["verdict"],
        **columns(auc=found.measure("auc")),
        **count_columns(counts, "admitted", "missed"),
        **columns(
            event_rate=found.event_rate,
            events_among_sent_home=counts.rate(EVENT, ~ADMITTED),
            oe_ratio=found.oe_ratio,
            net_benefit=counts.net_benefit(),
            share_caught=counts.rate(ADMITTED, EVENT),
            admission_rate=counts.rate(ADMITTED),
        ),
    )


def within(analysis: Analysis, strategy: Strategy, group: Group) -> Strategy:
    """A strategy on one group's rows alone."""
    return Strategy(strategy.label, strategy.sample.take(dict(groups(analysis.judged, analysis.plan))[group]))
