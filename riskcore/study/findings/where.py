"""Has one site or group moved, or everyone?"""

import numpy as np

from riskcore.core.calibration import observed_over_expected
from riskcore.core.counts import count_at
from riskcore.core.estimate import Array, Estimate, difference
from riskcore.spec.history import Alarm
from riskcore.spec.record import Record
from riskcore.study.analysis import Analysis
from riskcore.study.findings.groups import Level, groups_finding
from riskcore.study.findings.triggers import EITHER, GROUP, quiet_range
from riskcore.study.groups import EVERYONE, Group, groups
from riskcore.study.saved import as_estimate
from riskcore.study.strategies import model_a

SMALLEST_REST = 1 / 3  # of the expected events: a smaller rest shows no change only for want of evidence


def _oe_ratio(analysis: Analysis, mask: Array) -> Estimate:
    part = model_a(analysis).sample.take(mask)
    return observed_over_expected(count_at(part, 1), part.risk.mean(keepdims=True)).at(0)


def _has_moved(record: Record, group: Group, relative: Estimate) -> bool:
    """`relative` is its observed/expected over everyone's. It may have stood as far apart at signing."""
    promised = {(each.column, each.group.casefold()): each for each in record.promised.groups}
    everyone = record.promised.measures["oe_ratio"].estimate
    if everyone and (then := promised.get((group.column, group.group.casefold()))):
        before = as_estimate(then.measures["oe_ratio"]).times(1 / everyone)
        if before.excludes(1):
            return bool(difference(relative, before).excludes(0))
    return bool(abs(relative.estimate - 1) > (record.minutes.triggers.oe_ratio or 0))


def groups_moved(record: Record, analysis: Analysis, looks: int = 1) -> list[Alarm]:
    """The groups that Subgroups would name, allowing for `looks` reviews, less those that were always so."""
    finding = groups_finding(analysis, looks)
    if not finding.off:
        return []
    masks = dict(groups(analysis.judged, analysis.plan))
    everyone = _oe_ratio(analysis, masks[EVERYONE]).estimate
    return [
        Alarm(trigger=GROUP, rose=finding.verdicts[group] is Level.MORE, **group._asdict())
        for group in finding.off
        if _has_moved(record, group, _oe_ratio(analysis, masks[group]).times(1 / everyone))
    ]


def rest_is_as_promised(record: Record, analysis: Analysis, moved: list[Group]) -> bool:
    """Whether no change in the level of risk is shown outside these groups."""
    masks = dict(groups(analysis.judged, analysis.plan))
    rest = ~np.any([masks[group] for group in moved if group in masks] or [~masks[EVERYONE]], axis=0)
    risk = model_a(analysis).sample.risk
    if risk[rest].sum() < SMALLEST_REST * risk.sum():
        return False
    now, then = _oe_ratio(analysis, rest), as_estimate(record.promised.measures["oe_ratio"])
    quiet = quiet_range(now, then, record.minutes.triggers.oe_ratio or 0, EITHER, looks=2)
    return not quiet.excludes(now.estimate)
