"""Is the rule followed? What was done, against what the rule says."""

from dataclasses import replace

import numpy as np

from riskcore.core.counts import EVENT, count_at, threshold_at
from riskcore.core.estimate import Array
from riskcore.core.sample import Sample
from riskcore.extract.cohort import as_numbers
from riskcore.extract.practice import OBSERVED
from riskcore.spec.history import Adherence, Followed
from riskcore.spec.meeting import Meeting
from riskcore.study.analysis import Analysis
from riskcore.study.groups import divide
from riskcore.study.saved import as_interval
from riskcore.study.strategies import model_a

HOME, ADMIT = 0.0, 1.0


def _followed(sample: Sample, advised: Array, done: Array, zones: int) -> Followed:
    more, less = done > advised, done < advised
    agreement = count_at(replace(sample, outcome=done == advised), 1).rate(EVENT).at(0)
    return Followed(
        n=len(sample),
        share=as_interval(agreement),
        more=int(more.sum()),
        less=int(less.sum()),
        events_in_more=int(sample.outcome[more].sum()),
        events_in_less=int(sample.outcome[less].sum()),
        by_rule=int((advised > HOME).sum()),
        acted=int((done > HOME).sum()),
        kept_in=int((more & (advised == HOME)).sum()),
        zones=zones,
    )


def adherence(analysis: Analysis, meeting: Meeting) -> Adherence | None:
    """For everyone and for each site, or None if the extract does not say what was done."""
    plan, rows, sample = analysis.plan, analysis.judged, model_a(analysis).sample
    if plan.practice is None:
        return None
    done = as_numbers(rows[plan.practice])
    if not (known := ~np.isnan(done)).any():
        return None
    advised = np.where(sample.effective_risk >= threshold_at(meeting.ratio), ADMIT, HOME)
    if meeting.admit_ratio and plan.column(plan.practice).observed:
        zones = 3
        advised[(advised > HOME) & (sample.effective_risk < threshold_at(meeting.admit_ratio))] = OBSERVED
    else:
        zones, done = 2, np.ceil(done)  # the observed were not sent home

    def among(mask: Array) -> Followed:
        return _followed(sample.take(mask), advised[mask], done[mask], zones)

    sites = divide(rows[plan.site], plan.column(plan.site)) if plan.site else {}
    return Adherence(
        overall=among(known),
        sites={site: among(mask & known) for site, mask in sites.items() if (mask & known).any()},
    )
