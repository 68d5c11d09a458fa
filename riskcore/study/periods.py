"""Cut a long extract into quarters, and sum one period up."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from riskcore.core.counts import ADMITTED
from riskcore.core.decision import count_columns
from riskcore.core.estimate import Array
from riskcore.spec.history import Alarm, Period, Verdict
from riskcore.spec.record import PROMISED_COUNTS, Record
from riskcore.study.analysis import Analysis
from riskcore.study.days import before, spans_in
from riskcore.study.findings import triggers
from riskcore.study.findings.where import groups_moved
from riskcore.study.followed import adherence
from riskcore.study.groups import divide
from riskcore.study.performance import headline
from riskcore.study.record import watched
from riskcore.study.saved import as_estimate, as_interval
from riskcore.study.strategies import model_a
from riskcore.study.sweep import counts_of

SHORTEST_TO_CUT_DAYS = 140  # half a year, less a month of follow-up
STUB = 1 / 3  # a quarter with less than this share of the fullest one's rows joins its neighbour
FEWEST_LATE_ROWS = 50  # to be a period of their own
LOOKS_AT_GROUPS = 2  # times the period's allowance: a group must stand out further to fire than to be named


def _joining_stubs(part: Array, fewest: float) -> Array:
    """The parts renumbered from 0. One with too few rows joins the one before it, or else the first."""
    found, rows = np.unique(part, return_counts=True)
    return np.searchsorted(found[rows >= fewest][1:], part, "right")


def _quarters(dates: pd.Series) -> Array:
    if (dates.max() - dates.min()).days < SHORTEST_TO_CUT_DAYS:
        return np.zeros(len(dates), int)
    quarter = dates.to_numpy().astype("datetime64[M]").astype(int) // 3
    return _joining_stubs(quarter, STUB * np.unique(quarter, return_counts=True)[1].max())


def cut(analysis: Analysis, history: Sequence[Period]) -> list[Analysis]:
    """The rows of each new period, oldest first, or the analysis itself if it makes only one.

    Rows on either side of a period of the history are parted, and each long run is cut into quarters.
    """
    if analysis.plan.date is None or (dates := analysis.cohort[analysis.plan.date]).isna().any():
        return [analysis]
    starts = np.array(sorted(each.first_date for each in history if each.first_date), "datetime64[D]")
    run = _joining_stubs(np.searchsorted(starts, dates.to_numpy().astype("datetime64[D]")), FEWEST_LATE_ROWS)
    part = np.full(len(dates), -1)
    for each in range(run.max() + 1):
        part[run == each] = part.max() + 1 + _quarters(dates[run == each])
    if not part.any():
        return [analysis]
    masks = [part == each for each in range(part.max() + 1)]
    return [replace(analysis, cohort=analysis.cohort[mask], held_out=mask[mask]) for mask in masks]


def verdict_on(record: Record, alarms: Sequence[Alarm], events: int) -> Verdict:
    if record.minutes.decision in ("reject", "defer"):
        return Verdict.NOT_ADOPTED
    if alarms:
        return Verdict.INVESTIGATE
    return Verdict.TOO_FEW if events < record.minutes.triggers.fewest_events else Verdict.KEEP


def judge(
    record: Record, history: Sequence[Period], analysis: Analysis, *, is_first: bool, has_outcomes: bool
) -> Period:
    """These rows alone, against the promise. Without outcomes, only what needs none is counted."""
    a, plan, looks = model_a(analysis), analysis.plan, triggers.looks_in(record, is_first=is_first)
    spans = spans_in(analysis.judged[plan.date]) if plan.date else ()
    first_date, last_date = (spans[0][0], spans[-1][1]) if spans else (None, None)
    earlier = before(history, first_date)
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
    sites = divide(analysis.judged[plan.site], plan.column(plan.site)) if plan.site else {}
    return Period(
        first_date=first_date,
        last_date=last_date,
        parts=spans if len(spans) > 1 else (),
        sites={site: int(rows.sum()) for site, rows in sites.items()},
        counts={name: int(count[0]) for name, count in totals.items()},
        measures={name: as_interval(value) for name, value in observed.items()},
        limits={name: as_interval(value) for name, value in limits.items()},
        adherence=done,
        verdict=verdict_on(record, alarms, a.sample.events) if has_outcomes else Verdict.NO_OUTCOMES,
        alarms=tuple(alarms),
    )


def with_drift(record: Record, history: Sequence[Period], period: Period) -> Period:
    """With any alarm that it raises only together with the periods before it."""
    own = {alarm.trigger for alarm in period.alarms}
    together = triggers.alarms_together(record, [*before(history, period.first_date), period])
    alarms = (*period.alarms, *(alarm for alarm in together if alarm.trigger not in own))
    return period.but(alarms=alarms, verdict=verdict_on(record, alarms, period.counts["events"]))
