"""All that a review shows, as aggregates."""

from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.stats import binom

from riskcore.core.counts import ADMITTED, ALL, Counts
from riskcore.core.decision import beds_occupied, count_columns
from riskcore.core.estimate import Estimate, columns, difference, unknown
from riskcore.spec.history import AlertLoad, Period
from riskcore.spec.meeting import Meeting
from riskcore.spec.record import GROUP_MEASURES, Record
from riskcore.study.analysis import Analysis
from riskcore.study.breakdown import Breakdown, Measures, break_down, no_lines
from riskcore.study.findings.decision import Decision, decide
from riskcore.study.findings.review import ReviewFinding
from riskcore.study.groups import Group
from riskcore.study.inputs import Drift, drifts
from riskcore.study.memo import remembered
from riskcore.study.performance import compare, headline
from riskcore.study.record import alert_load, promised_measures, watched
from riskcore.study.remedies import compare_remedies
from riskcore.study.review import Review
from riskcore.study.saved import as_estimate
from riskcore.study.source import Source, source_of
from riskcore.study.strategies import model_a
from riskcore.study.subgroups import subgroups, subgroups_table
from riskcore.study.sweep import counts_of
from riskcore.study.zones import zone_counts

CONTROL = 0.001  # each tail of a month's limits
SHORT_MONTH = 0.25  # of the median month's rows
ZoneTotals = dict[str, dict[str, int]]


class Workload(NamedTuple):
    """An average week: rows, how many of them the rule would admit, and their beds. NaN if not known."""

    rows: float
    admitted: float
    beds: float


@dataclass(frozen=True)
class ReviewEvidence:
    """`counts`, `mean_risk` and `measures` are model A's on the new rows, at the signed ratio.

    followed: the share of decisions that agreed with the rule, if known.
    workload, zones, alerting: at signing and now.
    Before outcomes arrive there is no `decision` and there are no `measures`.
    A circulation copy has none of those three, no groups, months or remedies, and only each period's verdict.
    """

    record: Record
    finding: ReviewFinding
    source: Source
    decision: Decision | None
    counts: Counts
    mean_risk: float
    measures: Measures
    promised: Measures
    inputs: list[Drift]
    followed: Estimate | None
    workload: tuple[Workload, Workload] | None = None
    zones: tuple[ZoneTotals, ZoneTotals] | None = None
    alerting: tuple[AlertLoad, AlertLoad] | None = None
    groups: Breakdown = field(default_factory=no_lines)
    promised_by_group: dict[Group, Measures] = field(default_factory=dict)
    months: Breakdown = field(default_factory=no_lines)
    remedies: Breakdown = field(default_factory=lambda: compare([], 1))

    @property
    def periods(self) -> list[Period]:
        """All since signing."""
        return self.finding.timeline

    @property
    def observed(self) -> Measures:
        if self.finding.has_outcomes:
            return watched(self.counts, self.measures)
        return {"admission_rate": self.counts.rate(ADMITTED).at(0)}

    def comparison_table(self) -> pd.DataFrame:
        """Columns: measure; promised, observed and change, each with its interval; triggered."""
        return pd.DataFrame(
            {"measure": name}
            | columns(promised=self.promised[name], observed=now, change=difference(now, self.promised[name]))
            | {"triggered": name in self.finding.triggered}
            for name, now in self.observed.items()
        )

    def groups_table(self) -> pd.DataFrame:
        """The table of subgroups, with a `promised_` column for each measure that the record holds."""
        if not self.groups:
            return pd.DataFrame()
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
        """Columns: month, n, events, the expected and observed rates, the control limits low and high, and
        is_short, for a month of which the extract holds only a few days."""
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
            is_short=rows < SHORT_MONTH * np.median(rows) if len(rows) else False,
        )


@remembered
def _months(analysis: Analysis) -> Breakdown:
    if analysis.plan.date is None:
        return no_lines()
    month = analysis.judged[analysis.plan.date].to_numpy().astype("datetime64[M]")
    months, sample = np.unique(month[~np.isnat(month)]), model_a(analysis).sample
    return break_down({"month": months.astype(str)}, (sample.take(month == each) for each in months))


def _workload(share_kept_in: float, zones: ZoneTotals, per_week: float | None, meeting: Meeting) -> Workload:
    rows, stays = per_week or np.nan, [(share_kept_in, meeting.stay_days)]
    if zones:
        everyone = sum(zone["n"] for zone in zones.values())
        days = {"observe": meeting.observed_stay_days, "admit": meeting.stay_days}
        stays = [(zones[zone]["n"] / everyone, days[zone]) for zone in days]
    beds = sum(beds_occupied(share, rows, stay or np.nan) for share, stay in stays)
    return Workload(rows, share_kept_in * rows, beds)


def _before_outcomes(review: Review) -> ReviewEvidence:
    """All that needs no outcome."""
    record, meeting, source = review.record, review.record.meeting, source_of(review.rows)
    a, done = model_a(review.rows), review.finding.whole.adherence
    promised = promised_measures(record.promised)
    counts = counts_of(a, meeting.ratio)
    signed_volume = meeting.per_week or (record.baseline.per_week if record.baseline else None)
    signed_zones = record.baseline.zones if record.baseline else {}
    zones = zone_counts(review.rows, meeting.ratio, meeting.admit_ratio) if meeting.admit_ratio else {}
    then, now = record.baseline and record.baseline.alerting, alert_load(review.rows, meeting.ratio)
    return ReviewEvidence(
        alerting=(then, now) if then and now else None,
        record=record,
        finding=review.finding,
        source=replace(source, events=np.nan, flow=source.flow.assign(events=np.nan)),
        decision=None,
        counts=counts,
        mean_risk=float(a.sample.risk.mean()),
        measures={},
        promised=promised,
        inputs=drifts(review.rows, record),
        followed=as_estimate(done.overall.share) if done else None,
        zones=(signed_zones, zones) if zones and signed_zones else None,
        workload=(
            _workload(promised["admission_rate"].estimate, signed_zones, signed_volume, meeting),
            _workload(counts.rate(ADMITTED).estimate[0], zones, source.per_week or meeting.per_week, meeting),
        ),
    )


def review_evidence(review: Review) -> ReviewEvidence:
    found = _before_outcomes(review)
    if not review.has_outcomes:
        return found
    record, analysis, a = review.record, review.analysis, model_a(review.analysis)
    meeting, ratio = record.meeting, record.meeting.ratio
    return replace(
        found,
        source=source_of(analysis),
        decision=decide(
            analysis, Meeting(ratio=ratio, per_week=meeting.per_week, safety_limit=meeting.safety_limit)
        ),
        measures=headline(a),
        groups=subgroups(analysis, a, ratio),
        promised_by_group={
            Group(each.column, each.group): promised_measures(each) for each in record.promised.groups
        },
        months=_months(analysis),
        remedies=compare_remedies(analysis, ratio) if review.finding.allows_a_remedy else found.remedies,
    )
