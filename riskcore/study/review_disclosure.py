"""A review's circulation copy: a short, fixed list of figures, which docs/methods.md gives."""

from dataclasses import replace

import numpy as np

from riskcore.core.calibration import observed_over_expected
from riskcore.core.counts import EVENT, Counts
from riskcore.core.estimate import Estimate, unknown, widened, wilson
from riskcore.spec.history import Followed, Period
from riskcore.spec.record import Promise
from riskcore.study.breakdown import Measures
from riskcore.study.disclosure import (
    circulated_decision,
    circulated_source,
    has_few_events,
    two_figures,
    unless_hidden,
)
from riskcore.study.findings.review import ReviewFinding
from riskcore.study.inputs import Drift, shift_in
from riskcore.study.record import counted_measures, promised_measures
from riskcore.study.review_evidence import ReviewEvidence
from riskcore.study.rounding import HIDDEN, disclose, rounded
from riskcore.study.saved import as_estimate

SAME_SHIFT = 0.005


def _measures(measures: Measures, counts: Counts, mean_risk: float) -> Measures:
    shown = {name: unless_hidden(value, has_few_events(counts)) for name, value in measures.items()}
    return shown | {
        "oe_ratio": observed_over_expected(rounded(counts), np.array([two_figures(mean_risk)])).at(0)
    }


def _promise(promise: Promise, ratio: float) -> Measures:
    """A record's figures, rebuilt from its rounded counts or hidden."""
    totals = {name: count for name, count in promise.counts.items() if name != "events"}
    exact, stored = Counts.of(ratio, **totals), promised_measures(promise)
    with np.errstate(invalid="ignore"):
        mean_risk = np.nan_to_num(exact.rate(EVENT).estimate[0] / stored["oe_ratio"].estimate)
    shown, before = _measures(stored, exact, mean_risk), counted_measures(exact)
    before["oe_ratio"] = observed_over_expected(exact, np.array([mean_risk])).at(0)
    shown |= counted_measures(rounded(exact))
    for name, by_row in before.items():
        # Counts alone know nothing of re-attendances, so the stored interval's extra width is kept.
        shown[name] = widened(shown[name], round(stored[name].error / by_row.error, 1) if by_row.error else 1)
    return shown


def _verdict_alone(period: Period) -> Period:
    """With no figure for a period, none can be subtracted from the total."""
    return period.but(counts={}, measures={}, limits={}, adherence=None, fingerprints=(), sites={})


def _finding(finding: ReviewFinding) -> ReviewFinding:
    return replace(
        finding,
        whole=_verdict_alone(finding.whole),
        timeline=[_verdict_alone(period) for period in finding.timeline],
        decisions=disclose(finding.decisions),
        doubts=[doubt._replace(share=np.nan) for doubt in finding.doubts],
    )


def _followed(done: Followed) -> Estimate:
    overridden = done.more + done.less
    agreed = disclose(done.n - overridden, overridden)
    if np.isnan(agreed):
        return unknown(HIDDEN)
    extra_width = as_estimate(done.share).error / wilson(done.n - overridden, done.n).error
    return widened(wilson(agreed, disclose(done.n)), round(extra_width, 1))


def _input(exact: Drift) -> Drift:
    """Its shift is the committee's own figure, if the rounded counts bear that out, and is else hidden."""
    counts, totals = exact.counts.map(disclose), exact.totals.map(disclose)
    shift = exact.shift if abs(shift_in(counts, totals) - exact.shift) <= SAME_SHIFT else np.nan
    return exact._replace(counts=counts, totals=totals, unseen=disclose(exact.unseen), shift=shift)


def circulated_review(found: ReviewEvidence) -> ReviewEvidence:
    done = found.finding.whole.adherence
    return ReviewEvidence(
        record=found.record,
        finding=_finding(found.finding),
        source=circulated_source(found.source),
        decision=found.decision and circulated_decision(found.decision, found.source),
        counts=rounded(found.counts),
        mean_risk=two_figures(found.mean_risk),
        measures=_measures(found.measures, found.counts, found.mean_risk) if found.measures else {},
        promised=_promise(found.record.promised, found.record.meeting.ratio),
        inputs=[_input(each) for each in found.inputs],
        followed=_followed(done.overall) if done else None,
    )
