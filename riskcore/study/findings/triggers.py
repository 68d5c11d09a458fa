"""Which of a record's triggers fire: in one period, in the periods together, and in what was done."""

from collections.abc import Sequence

import numpy as np

from riskcore.core.estimate import Estimate, allowing_for, difference, normal, stacked, wilson
from riskcore.spec.history import Adherence, Alarm, Followed, Period
from riskcore.spec.record import Record
from riskcore.study.breakdown import Measures
from riskcore.study.record import promised_measures
from riskcore.study.saved import as_estimate

SAFETY_LIMIT, FOLLOWED, OVERRIDDEN, GROUP = "safety_limit", "followed", "overridden", "group"
AMONG_SENT_HOME, LEVEL = "events_among_sent_home", "calibration_in_the_large"
OF_THE_LEVEL = ("oe_ratio", AMONG_SENT_HOME, SAFETY_LIMIT, GROUP)
RISE, FALL, EITHER = 1, -1, 0
DIRECTION_THAT_MATTERS = {
    "admission_rate": EITHER,
    AMONG_SENT_HOME: RISE,
    "oe_ratio": EITHER,
    "calibration_slope": EITHER,
    "auc": FALL,
    FOLLOWED: FALL,
}
# A year of reviews shares one false alarm in 20. The test of drift gets most of it, then the first look.
FIRST_LOOK, LATER_LOOK, LOOKS_AT_DRIFT = 3, 15, 4
PERIODS_TOGETHER = 8
MOST, NEARLY_ALL = 0.5, 0.9


def allowance(record: Record, *, is_first: bool) -> int:
    """How many times stricter a period's tests are than a lone review's, as format 1 promised its first."""
    if not is_first:
        return LATER_LOOK
    return 1 if record.version == 1 else FIRST_LOOK


def looks_in(record: Record, *, is_first: bool) -> int:
    """How many looks a period's intervals allow for: those of every trigger on the rule."""
    triggers = record.minutes.triggers
    on_the_rule = [name for name in DIRECTION_THAT_MATTERS if name != FOLLOWED]
    watched = sum(getattr(triggers, name) is not None for name in on_the_rule)
    return max(watched + (record.meeting.safety_limit is not None), 1) * allowance(record, is_first=is_first)


def quiet_range(now: Estimate, then: Estimate, tolerance: float, direction: int, looks: int) -> Estimate:
    """`then`, with the limits beyond which `now` has moved by more than both chance and the tolerance."""
    change = allowing_for(difference(now, then), looks)
    lower = then.estimate - np.maximum(tolerance, change.upper - change.estimate)
    upper = then.estimate + np.maximum(tolerance, change.estimate - change.lower)
    return Estimate(
        then.estimate, np.nan if direction == RISE else lower, np.nan if direction == FALL else upper
    )


def _best_so_far(record: Record, earlier: Sequence[Period], zones: int, site: str | None = None) -> Estimate:
    """Adherence should rise once a rule is signed, so a fall is measured from its best."""
    known = [record.baseline and record.baseline.adherence, *(period.adherence for period in earlier)]
    each = [found.overall if site is None else found.sites.get(site) for found in known if found]
    shares = [found.share for found in each if found and found.zones == zones]
    # By its lower limit, so that a small, lucky period sets no standard.
    return as_estimate(max(shares, key=lambda share: share.lower or 0, default=None))


def control_limits(
    record: Record, earlier: Sequence[Period], observed: Measures, done: Adherence | None, looks: int
) -> Measures:
    """The quiet range of each observed measure that is watched."""
    then = promised_measures(record.promised)
    if done:
        then[FOLLOWED] = _best_so_far(record, earlier, done.overall.zones)
    return {
        name: quiet_range(observed[name], then[name], tolerance, direction, looks)
        for name, direction in DIRECTION_THAT_MATTERS.items()
        if name in observed and (tolerance := getattr(record.minutes.triggers, name)) is not None
    }


def own_alarms(record: Record, observed: Measures, limits: Measures, looks: int) -> list[Alarm]:
    alarms = [
        Alarm(trigger=name, rose=bool(observed[name].estimate > quiet.estimate))
        for name, quiet in limits.items()
        if quiet.excludes(observed[name].estimate)
    ]
    limit = record.meeting.safety_limit
    if limit and AMONG_SENT_HOME in observed and allowing_for(observed[AMONG_SENT_HOME], looks).lower > limit:
        alarms.append(Alarm(trigger=SAFETY_LIMIT, rose=True))
    return alarms


def _overridden(done: Followed, share: float, looks: int) -> list[bool]:
    """True if over `share` of those it would send home were kept in, and False for the reverse."""
    sent_home_against_it = done.kept_in + done.by_rule - done.acted
    sides = {True: (done.kept_in, done.n - done.by_rule), False: (sent_home_against_it, done.by_rule)}
    return [
        side
        for side, (count, total) in sides.items()
        if total and allowing_for(wilson(count, total), looks).lower > share
    ]


def _set_aside(record: Record, done: Followed, then: Followed | None, looks: int) -> list[bool]:
    if record.minutes.decision == "adopt":
        return _overridden(done, MOST, looks)
    # It may not be in use, so what was already so at signing is no news.
    as_before = _overridden(then, MOST, 1) if then else []
    return [side for side in _overridden(done, NEARLY_ALL, looks) if side not in as_before]


def adherence_alarms(record: Record, earlier: Sequence[Period], done: Adherence, looks: int) -> list[Alarm]:
    """A rule that is set aside, everywhere or at a site, and each site at which adherence has fallen.

    A site with no past of its own is held to everyone's.
    """
    if (tolerance := record.minutes.triggers.followed) is None:
        return []
    signed = record.baseline.adherence if record.baseline else None
    everywhere = _set_aside(record, done.overall, signed.overall if signed else None, looks)
    alarms = [Alarm(trigger=OVERRIDDEN, rose=side) for side in everywhere]
    looks, column = looks * len(done.sites), record.plan.site or ""
    for site, found in done.sites.items():
        then = signed.sites.get(site, signed.overall) if signed else None
        sides = [side for side in _set_aside(record, found, then, looks) if side not in everywhere]
        alarms += [Alarm(trigger=OVERRIDDEN, rose=side, column=column, group=site) for side in sides]
        now, best = as_estimate(found.share), _best_so_far(record, earlier, found.zones, site)
        if np.isnan(best.estimate):
            best = _best_so_far(record, earlier, found.zones)
        if not sides and quiet_range(now, best, tolerance, FALL, looks).excludes(now.estimate):
            alarms.append(Alarm(trigger=FOLLOWED, rose=False, column=column, group=site))
    return alarms


def _level_together(levels: Estimate) -> Estimate:
    """Weighted by precision and by place in the order, which is the best test of a steady drift."""
    weights = np.arange(1, len(levels.estimate) + 1) / levels.error**2
    weights /= weights.sum()
    return normal(weights @ levels.estimate, np.linalg.norm(weights * levels.error))


def _among_sent_home_together(periods: Sequence[Period]) -> Estimate:
    missed = sum(period.counts["missed"] for period in periods)
    sent_home = sum(period.counts["n"] - period.counts["admitted"] for period in periods)
    return wilson(np.float64(missed), np.float64(sent_home))


def _since_put_right(periods: Sequence[Period], measure: str, promised: float) -> Sequence[Period]:
    """The periods after the last fault that was reported and has gone, which is then no evidence of drift.

    It has gone if the later periods lie nearer to the promise than to the one that raised the alarm.
    """
    values = stacked(as_estimate(period.measures[measure]) for period in periods).estimate
    rows = np.array([period.counts["n"] for period in periods])
    for at in reversed(range(len(periods) - 1)):
        later = np.isfinite(values) & (np.arange(len(periods)) > at)
        if later.any() and any(alarm.trigger in OF_THE_LEVEL for alarm in periods[at].alarms):
            since = np.average(values[later], weights=rows[later])
            if abs(since - promised) < abs(since - values[at]):
                return periods[at + 1 :]
    return periods


def _drift_in_level(record: Record, periods: Sequence[Period], promised: Estimate) -> list[Alarm]:
    periods = _since_put_right(periods, LEVEL, promised.estimate)
    levels = [as_estimate(period.measures[LEVEL]) for period in periods]
    levels = [level for level in levels if level.error > 0]
    if len(levels) < 2 or (tolerance := record.minutes.triggers.oe_ratio) is None:
        return []
    change = allowing_for(difference(_level_together(stacked(levels)), promised), LOOKS_AT_DRIFT)
    if change.excludes(0) and abs(np.expm1(change.estimate)) > tolerance:
        return [Alarm(trigger="oe_ratio", rose=bool(change.estimate > 0), together=len(periods))]
    return []


def _drift_among_sent_home(record: Record, periods: Sequence[Period], promised: Estimate) -> list[Alarm]:
    if len(periods := _since_put_right(periods, AMONG_SENT_HOME, promised.estimate)) < 2:
        return []
    pooled, looks = {AMONG_SENT_HOME: _among_sent_home_together(periods)}, looks_in(record, is_first=False)
    alarms = own_alarms(record, pooled, control_limits(record, [], pooled, None, looks), looks)
    return [alarm.but(together=len(periods)) for alarm in alarms]


def alarms_together(record: Record, periods: Sequence[Period]) -> list[Alarm]:
    """What the latest periods show together: in the level of risk, and in events among those sent home."""
    periods, promised = periods[-PERIODS_TOGETHER:], promised_measures(record.promised)
    return [
        *_drift_in_level(record, periods, promised[LEVEL]),
        *_drift_among_sent_home(record, periods, promised[AMONG_SENT_HOME]),
    ]
