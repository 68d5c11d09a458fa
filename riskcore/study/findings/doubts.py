"""Is a new extract really new, whole enough to bear a verdict, and like the signed one?"""

from enum import Enum, auto
from typing import NamedTuple

from scipy.stats import chi2_contingency

from riskcore.core.estimate import ALPHA
from riskcore.spec.record import LARGEST_HIDDEN_COUNT, Record
from riskcore.study.analysis import Analysis
from riskcore.study.inputs import MISSING, Drift, drifts, profile
from riskcore.study.record import share_incomplete, share_incomplete_by_site

MORE_LEFT_OUT = 0.1  # than at signing; a format 1 record does not say, and is allowed as much again
MORE_LEFT_OUT_AT_A_SITE = 0.2
MORE_FILLED_IN = 0.2
SHIFT_THAT_MATTERS = 0.05  # the share of rows that would have to change decile or level
FEWEST_TO_RECOGNISE = 100


class Gap(Enum):
    NO_OUTCOME = auto()
    NO_DATE = auto()
    LEFT_OUT = auto()
    AT_A_SITE = auto()
    FILLED_IN = auto()
    UNSEEN = auto()


class Doubt(NamedTuple):
    """`share` is of the new rows, or of those in `group`, and NaN where it is withheld."""

    gap: Gap
    share: float
    column: str = ""
    group: str = ""


def _left_out(analysis: Analysis, at_signing: float) -> list[Doubt]:
    """A row with no date may be new, so it counts as one."""
    ledger, incomplete = analysis.ledger, share_incomplete(analysis)
    followed_up = len(analysis.cohort) + ledger.incomplete
    undated = ledger.no_date / (ledger.no_date + ledger.too_recent + followed_up)
    if undated + (1 - undated) * incomplete <= at_signing + MORE_LEFT_OUT:
        return []
    if undated > incomplete - at_signing:
        return [Doubt(Gap.NO_DATE, undated)]
    if ledger.no_outcome > ledger.incomplete / 2:
        return [Doubt(Gap.NO_OUTCOME, ledger.no_outcome / followed_up)]
    return [Doubt(Gap.LEFT_OUT, incomplete)]


def _left_out_by_site(record: Record, analysis: Analysis, at_signing: float) -> list[Doubt]:
    by_site = record.baseline.incomplete_by_site if record.baseline else {}
    then = {site.casefold(): share for site, share in by_site.items()}
    return [
        Doubt(Gap.AT_A_SITE, share, analysis.plan.site or "", site)
        for site, share in share_incomplete_by_site(analysis).items()
        if share > then.get(site.casefold(), at_signing) + MORE_LEFT_OUT_AT_A_SITE
        and analysis.ledger.incomplete_by_site[site] > LARGEST_HIDDEN_COUNT
    ]


def doubts(record: Record, analysis: Analysis) -> list[Doubt]:
    """Gaps so much larger than at signing that the rows which remain may not stand for the period."""
    at_signing, rows = record.baseline.incomplete if record.baseline else MORE_LEFT_OUT, len(analysis.cohort)
    found, by_site = _left_out(analysis, at_signing), _left_out_by_site(record, analysis, at_signing)
    if not found or len(by_site) == 1:
        found += by_site
    for each in drifts(analysis, record):
        missing = each.counts.loc[MISSING] / each.totals
        if missing["now"] > missing["then"] + MORE_FILLED_IN:
            found.append(Doubt(Gap.FILLED_IN, missing["now"], each.column))
        if each.unseen > MORE_FILLED_IN * rows:
            found.append(Doubt(Gap.UNSEEN, each.unseen / rows, each.column))
    return found


def inputs_moved(inputs: list[Drift]) -> list[str]:
    """The inputs whose mix has changed beyond chance, and by enough to matter. It fires no trigger."""
    moved = []
    for each in inputs:
        counts = each.counts[each.counts.sum(axis=1) > 0]
        if each.shift > SHIFT_THAT_MATTERS and chi2_contingency(counts).pvalue * len(inputs) < ALPHA:
            moved.append(each.column)
    return moved


def repeats_earlier_rows(record: Record, analysis: Analysis) -> bool:
    """By their fingerprint. A format 1 record has none, but has its events and each input's exact counts."""
    if analysis.ledger.nothing_new:
        return True
    cohort, plan, training = analysis.cohort, analysis.plan, record.model.training
    if record.baseline or plan.after or len(cohort) < FEWEST_TO_RECOGNISE:
        return False
    judged = record.promised.counts["events"]
    if cohort[plan.outcome].sum() not in (judged, judged + (training.events if training else 0)):
        return False
    return all(
        profile(cohort[name], plan.column(name), then.edges).counts == then.counts
        for name, then in record.inputs.items()
    )
