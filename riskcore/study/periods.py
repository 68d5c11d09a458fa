"""Cut a long extract into quarters, and sum one period up."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from riskcore.core.counts import ADMITTED
from riskcore.core.decision import count_columns
from riskcore.spec.history import Alarm, Period, Verdict
from riskcore.spec.record import PROMISED_COUNTS, Record
from riskcore.study.analysis import Analysis
from riskcore.study.findings import triggers
from riskcore.study.findings.where import groups_moved
from riskcore.study.followed import adherence
from riskcore.study.performance import headline
from riskcore.study.record import watched
from riskcore.study.saved import as_estimate, as_interval
from riskcore.study.strategies import model_a
from riskcore.study.sweep import counts_of

SHORTEST_TO_CUT_DAYS = 140  # half a year, less a month of follow-up
STUB = 1 / 3  # a quarter with less than this share of the fullest one's rows joins its neighbour
LOOKS_AT_GROUPS = 2  # times the period's allowance: a group must stand out further to fire than to be named


def quarters(analysis: Analysis) -> list[Analysis]:
    """The rows of each calendar quarter, or the analysis itself if it is short or has no dates."""
    if analysis.plan.date is None:
        return [analysis]
    dates = analysis.cohort[analysis.plan.date]
    if dates.isna().any() or (dates.max() - dates.min()).days < SHORTEST_TO_CUT_DAYS:
        return [analysis]
    quarter = dates.to_numpy().astype("datetime64[M]").astype(int) // 3
    found, rows = np.unique(quarter, return_counts=True)
    starts = found[rows >= STUB * rows.max()]
    if len(starts) == 1:
        return [analysis]
    part = np.searchsorted(starts[1:], quarter, "right")
    masks = [part == each for each in range(len(starts))]
    return [replace(analysis, cohort=analysis.cohort[mask], held_out=mask[mask]) for mask in masks]


def verdict_on(record: Record, alarms: Sequence[Alarm], events: int) -> Verdict:
    if record.minutes.decision in ("reject", "defer"):
        return Verdict.NOT_ADOPTED
    if alarms:
        return Verdict.INVESTIGATE
    return Verdict.TOO_FEW if events < record.minutes.triggers.fewest_events else Verdict.KEEP


def judge(
    record: Record, earlier: Sequence[Period], analysis: Analysis, *, is_first: bool, has_outcomes: bool
) -> Period:
    """These rows alone, against the promise. Without outcomes, only what needs none is counted."""
    a, plan, looks = model_a(analysis), analysis.plan, triggers.looks_in(record, is_first=is_first)
    counts, done = counts_of(a, record.meeting.ratio), adherence(analysis, record.meeting)
    totals = count_columns(counts, *(PROMISED_COUNTS if has_outcomes else ["n", "admitted"]))
    observed = (
        watched(counts, headline(a)) if has_outcomes else {"admission_rate": counts.rate(ADMITTED).at(0)}
    )
    if done:
        observed[triggers.FOLLOWED] = as_estimate(done.overall.share)
    limits = triggers.control_limits(record, earlier, observed, done, looks)
    alarms = triggers.own_alarms(record, observed, limits, looks)
    if done:
        alarms += triggers.adherence_alarms(record, earlier, done, looks)
    if has_outcomes and record.minutes.triggers.oe_ratio is not None:
        alarms += groups_moved(
            record, analysis, LOOKS_AT_GROUPS * triggers.allowance(record, is_first=is_first)
        )
    dates = analysis.judged[plan.date].dropna() if plan.date else None
    return Period(
        first_date=None if dates is None or dates.empty else dates.min().date(),
        last_date=None if dates is None or dates.empty else dates.max().date(),
        counts={name: int(count[0]) for name, count in totals.items()},
        measures={name: as_interval(value) for name, value in observed.items()},
        limits={name: as_interval(value) for name, value in limits.items()},
        adherence=done,
        verdict=verdict_on(record, alarms, a.sample.events) if has_outcomes else Verdict.NO_OUTCOMES,
        alarms=tuple(alarms),
    )


def with_drift(record: Record, earlier: Sequence[Period], period: Period) -> Period:
    """With any alarm that it raises only together with the periods before it."""
    own = {alarm.trigger for alarm in period.alarms}
    together = triggers.alarms_together(record, [*earlier, period])
    alarms = (*period.alarms, *(alarm for alarm in together if alarm.trigger not in own))
    return period.but(alarms=alarms, verdict=verdict_on(record, alarms, period.counts["events"]))
