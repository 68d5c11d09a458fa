"""Has one site or group moved, or everyone? And is any site missing?"""

from collections.abc import Sequence

import numpy as np

from riskcore.core.calibration import fit_level, oe_ratio
from riskcore.core.estimate import Array, Estimate, allowing_for, difference
from riskcore.extract.labels import POOLED
from riskcore.spec.history import Alarm, Period
from riskcore.spec.record import Record
from riskcore.study.analysis import Analysis
from riskcore.study.findings.groups import Level, groups_finding
from riskcore.study.findings.triggers import EITHER, GROUP, quiet_range
from riskcore.study.groups import EVERYONE, Group, groups
from riskcore.study.saved import as_estimate
from riskcore.study.strategies import model_a

FEWEST_DUE, SHARE_OF_DUE = 20, 0.25  # a site is absent with under this share of the rows that were due


def _oe_ratio(analysis: Analysis, mask: Array) -> Estimate:
    return oe_ratio(model_a(analysis).sample.take(mask))


def _if_it_stood_apart(record: Record, group: Group) -> Estimate | None:
    """Its observed/expected at signing, if that differed from everyone's."""
    promised = {(each.column, each.group.casefold()): each for each in record.promised.groups}
    everyone = record.promised.measures["oe_ratio"].estimate
    if everyone and (then := promised.get((group.column, group.group.casefold()))):
        own = as_estimate(then.measures["oe_ratio"])
        return own if own.excludes(everyone) else None
    return None


def _has_moved(record: Record, analysis: Analysis, group: Group, mask: Array) -> bool:
    """Whether it is further from the rest than the tolerance, or than it stood apart at signing."""
    now, promised = _oe_ratio(analysis, mask), record.promised.measures["oe_ratio"].estimate
    if promised and (then := _if_it_stood_apart(record, group)):
        everyone = _oe_ratio(analysis, np.ones_like(mask)).estimate
        return bool(difference(now.times(1 / everyone), then.times(1 / promised)).excludes(0))
    rest = _oe_ratio(analysis, ~mask).estimate
    return bool(abs(now.estimate - rest) > rest * (record.minutes.triggers.oe_ratio or 0))


def _left_its_promise(record: Record, now: Estimate, group: Group = EVERYONE) -> bool:
    then = _if_it_stood_apart(record, group) or as_estimate(record.promised.measures["oe_ratio"])
    quiet = quiet_range(now, then, record.minutes.triggers.oe_ratio or 0, EITHER, looks=2)
    return bool(quiet.excludes(now.estimate))


def _alarm(group: Group, *, rose: bool) -> Alarm:
    return Alarm(trigger=GROUP, rose=rose, column=group.column, group=group.group)


def _those_that_moved(
    record: Record, analysis: Analysis, masks: dict[Group, Array], apart: dict[Group, bool]
) -> dict[Group, bool]:
    """Within one column, a group also stands apart by staying as promised while the others move.

    `apart` and the result say of each group whether it rose.
    """

    def left(group: Group) -> bool:
        return _left_its_promise(record, _oe_ratio(analysis, masks[group]), group)

    stayed, others = [group for group in apart if not left(group)], [g for g in masks if g not in apart]
    if not (stayed and others):
        return apart
    rest = _oe_ratio(analysis, np.any([masks[group] for group in others], axis=0))
    rose = bool(rest.estimate > as_estimate(record.promised.measures["oe_ratio"]).estimate)
    if not _left_its_promise(record, rest) or any(apart[group] == rose for group in stayed):
        return apart
    steady = _oe_ratio(analysis, np.any([masks[group] for group in stayed], axis=0))
    differing = [
        group
        for group in filter(left, others)
        if difference(_oe_ratio(analysis, masks[group]), steady).excludes(0)
    ]
    instead = dict.fromkeys(differing or others, rose)
    return {group: way for group, way in apart.items() if group not in stayed} | instead


def groups_moved(record: Record, analysis: Analysis, looks: int = 1) -> list[Alarm]:
    """The groups that Subgroups would name, allowing for `looks` reviews, less those that were always so."""
    finding = groups_finding(analysis, looks)
    if not finding.off:
        return []
    masks = dict(groups(analysis.judged, analysis.plan))
    apart: dict[str, dict[Group, bool]] = {}
    for group in finding.off:
        if _has_moved(record, analysis, group, masks[group]):
            apart.setdefault(group.column, {})[group] = finding.verdicts[group] is Level.MORE
    moved: dict[Group, bool] = {}
    for column, named in apart.items():
        own = {group: mask for group, mask in masks.items() if group.column == column}
        moved |= _those_that_moved(record, analysis, own, named)
    return [_alarm(group, rose=rose) for group, rose in moved.items()]


def _if_moved_alike(analysis: Analysis, group: Array, rest: Array) -> list[float]:
    """The rest's observed/expected, had its risks moved as the group's did, or its odds."""
    sample, found = model_a(analysis).sample, [_oe_ratio(analysis, group).estimate]
    if (level := fit_level(sample.take(group))) and (expected := sample.risk[rest].sum()):
        found.append(sample.take(rest).recalibrated(level.coefficients[0]).risk.sum() / expected)
    return found


def rest_is_as_promised(record: Record, analysis: Analysis, moved: list[Group]) -> bool:
    """Whether the rows outside these groups show no change in the level of risk, and could have shown one.

    They could if their interval rules out half of a group's change, on the log scale. If they are the
    smaller part, they were in effect picked for standing out, and the interval allows for that choice.
    """
    masks = dict(groups(analysis.judged, analysis.plan))
    named = [masks[group] for group in moved if group in masks]
    if not named or not (rest := ~np.any(named, axis=0)).any():
        return False
    now, then = _oe_ratio(analysis, rest), as_estimate(record.promised.measures["oe_ratio"]).estimate
    risk, choices = model_a(analysis).sample.risk, (len(masks) - 1) ** len({each.column for each in moved})
    interval = allowing_for(now, choices if risk[rest].sum() < risk[~rest].sum() else 1)
    could_show = any(
        all(interval.excludes(np.sqrt(then * each)) for each in _if_moved_alike(analysis, group, rest))
        for group in named
    )
    return could_show and not _left_its_promise(record, now)


def sites_absent(record: Record, earlier: Sequence[Period], period: Period) -> list[str]:
    """The sites, known at signing or since, that have few of the rows due from their first share, or none."""
    if not (period.sites and (column := record.plan.site)):
        return []
    signed = {each.group: each.counts["n"] for each in record.promised.groups if each.column == column}
    now = {site.casefold(): rows for site, rows in period.sites.items()}
    seen, absent = {POOLED.casefold(), record.plan.column(column).missing_label.casefold()}, []
    for sites in (signed, *(each.sites for each in earlier)):
        for site, rows in sites.items():
            due, key = period.counts["n"] * rows / sum(sites.values()), site.casefold()
            if key not in seen and due >= FEWEST_DUE and now.get(key, 0) < SHARE_OF_DUE * due:
                absent.append(site)
            seen.add(key)
    return absent
