"""All that a review shows, as aggregates."""

from dataclasses import dataclass, field

import numpy as np
import pandas as pd
from scipy.stats import binom

from riskcore.core.counts import ALL, Counts
from riskcore.core.decision import count_columns
from riskcore.core.estimate import columns, difference, unknown
from riskcore.spec.meeting import Meeting
from riskcore.spec.record import GROUP_MEASURES, Record
from riskcore.study.analysis import Analysis
from riskcore.study.breakdown import Breakdown, Measures, break_down, no_lines
from riskcore.study.findings.decision import Decision, decide
from riskcore.study.findings.review import ReviewFinding
from riskcore.study.groups import Group
from riskcore.study.inputs import Drift, drift
from riskcore.study.memo import remembered
from riskcore.study.performance import headline
from riskcore.study.record import promised_measures, watched
from riskcore.study.remedies import compare_remedies
from riskcore.study.review import Review
from riskcore.study.source import Source, source_of
from riskcore.study.strategies import model_a
from riskcore.study.subgroups import subgroups, subgroups_table
from riskcore.study.sweep import counts_of

CONTROL = 0.001  # each tail of a month's limits


@dataclass(frozen=True)
class ReviewEvidence:
    """`counts`, `mean_risk` and `measures` are model A's on the new rows, at the signed ratio.

    A circulation copy has no groups, months or remedies.
    """

    record: Record
    finding: ReviewFinding
    source: Source
    decision: Decision
    counts: Counts
    mean_risk: float
    measures: Measures
    promised: Measures
    inputs: list[Drift]
    groups: Breakdown = field(default_factory=no_lines)
    promised_by_group: dict[Group, Measures] = field(default_factory=dict)
    months: Breakdown = field(default_factory=no_lines)
    remedies: Breakdown = field(default_factory=no_lines)

    def comparison_table(self) -> pd.DataFrame:
        """Columns: measure; promised, observed and change, each with its interval; triggered."""
        return pd.DataFrame(
            {"measure": name}
            | columns(promised=self.promised[name], observed=now, change=difference(now, self.promised[name]))
            | {"triggered": name in self.finding.triggered}
            for name, now in watched(self.counts, self.measures).items()
        )

    def groups_table(self) -> pd.DataFrame:
        """The table of subgroups, with a `promised_` column for each measure that the record holds."""
        before = {
            (group.column, group.group.casefold()): then for group, then in self.promised_by_group.items()
        }
        table = []
        for row in subgroups_table(self.groups).to_dict("records"):
            then = before.get((row["column"], row["group"].casefold()), {})
            promised = {f"promised_{name}": then.get(name, unknown("a new group")) for name in GROUP_MEASURES}
            table.append(row | columns(**promised))
        return pd.DataFrame(table)

    def months_table(self) -> pd.DataFrame:
        """Columns: month, n, events, the expected and observed rates, and the control limits low and high."""
        months, rows = self.months, self.months.counts.count(ALL)
        low, high = (
            binom.ppf(tail, rows, months.mean_risk).clip(0) / rows for tail in (CONTROL, 1 - CONTROL)
        )
        return months.lines.assign(
            **count_columns(months.counts, "n", "events"),
            expected=months.mean_risk,
            observed=months.event_rate.estimate,
            low=low,
            high=high,
        )


@remembered
def _months(analysis: Analysis) -> Breakdown:
    if analysis.plan.date is None:
        return no_lines()
    month = analysis.judged[analysis.plan.date].to_numpy().astype("datetime64[M]")
    months, sample = np.unique(month[~np.isnat(month)]), model_a(analysis).sample
    return break_down({"month": months.astype(str)}, (sample.take(month == each) for each in months))


def review_evidence(review: Review) -> ReviewEvidence:
    record, analysis, a = review.record, review.analysis, model_a(review.analysis)
    ratio = record.meeting.ratio
    return ReviewEvidence(
        record=record,
        finding=review.finding,
        source=source_of(analysis),
        decision=decide(analysis, Meeting(ratio=ratio, per_week=record.meeting.per_week)),
        counts=counts_of(a, ratio),
        mean_risk=float(a.sample.risk.mean()),
        measures=headline(a),
        promised=promised_measures(record.promised),
        groups=subgroups(analysis, a, ratio),
        promised_by_group={
            Group(each.column, each.group): promised_measures(each) for each in record.promised.groups
        },
        inputs=[drift(analysis, name, then) for name, then in record.inputs.items()],
        months=_months(analysis),
        remedies=compare_remedies(analysis, ratio),
    )
