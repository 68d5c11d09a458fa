"""Disclosure control: the one step between exact results and a circulation copy.

That copy is a short, fixed list of figures, which docs/methods.md gives. Its verdicts are those of the exact
counts. It may say less than the screen, and never something else.
"""

from collections import Counter
from dataclasses import replace
from itertools import product

import numpy as np

from riskcore.core.alerts import Alerting
from riskcore.core.counts import ADMITTED, ALL, CAUGHT, EVENT, MISSED, OTHER, SAFE, UNNECESSARY, Counts
from riskcore.core.estimate import Array, Estimate, unknown
from riskcore.extract.cohort import Step
from riskcore.spec.record import LARGEST_HIDDEN_COUNT
from riskcore.study.evidence import Answers
from riskcore.study.findings.calibration import CalibrationFinding, Check
from riskcore.study.findings.decision import (
    AgainstDefaults,
    BedsFinding,
    Decision,
    Paired,
    Safety,
    SafetyFinding,
    Standing,
    gain_on_defaults,
    safety_verdicts,
    standings,
)
from riskcore.study.findings.missed import MissedFinding
from riskcore.study.findings.ranking import Ranking
from riskcore.study.findings.views import Views
from riskcore.study.groups import EVERYONE
from riskcore.study.roles import Label, Role
from riskcore.study.rounding import HIDDEN, ZoneCounts, disclose, for_drawing, is_small, rounded
from riskcore.study.source import Source
from riskcore.study.sweep import TICKS, Applied, CutOffs, Sweep
from riskcore.study.zones import Zones

AHEAD = (Standing.AHEAD, Standing.AHEAD_IN_PATCHES, Standing.AHEAD_WITHIN_CHANCE)


def has_few_events(counts: Counts) -> bool:
    return bool(np.isnan(rounded(counts).count(EVENT)[0]))


def unless_hidden(value: Estimate, hidden: bool) -> Estimate:
    """A measure that needs the rows. No copy prints it to more than three decimals."""
    return unknown(HIDDEN) if hidden else value


def two_figures(value: float) -> float:
    return float(f"{value:.2g}")


def circulated_source(source: Source) -> Source:
    """The parts of the flow without their totals, from which a hidden part would follow."""
    parts = source.flow[~source.flow["is_total"]]
    flow = parts.assign(
        rows=disclose(parts["rows"]), events=disclose(parts["events"], parts["rows"] - parts["events"])
    )
    return replace(
        source,
        n=disclose(source.n),
        events=disclose(source.events, source.n - source.events),
        patients_on_both_sides=disclose(source.patients_on_both_sides),
        per_week=None,
        flow=flow,
        set_aside=[Step(step.reason, *[disclose(step.rows)] * 2) for step in source.set_aside],
        notes=[note._replace(count_=None) for note in source.notes if note.is_warning],
    )


def _volume(source: Source, per_week: float | None) -> float | None:
    """A volume that was worked out from the dates would give the exact count of rows back."""
    if per_week is None or per_week != source.per_week:
        return per_week
    analysed = source.flow.query("not is_total and not left_out")["rows"]
    return per_week * float(np.nansum(disclose(analysed)) / analysed.sum())


def _with_each_hidden_count(line: Counts) -> Counts | None:
    """One line for each value that the hidden count of missed, or caught, events could have."""
    missed, caught = line.count(MISSED)[0], line.count(CAUGHT)[0]
    if not (is_small(missed) or is_small(caught)):
        return None
    values = np.arange(1, LARGEST_HIDDEN_COUNT + 1)
    more_missed = values - missed if is_small(missed) else caught - values
    moves = (1 * (MISSED | UNNECESSARY) - (CAUGHT | SAFE)) * ~OTHER
    cells = line.cells + more_missed[:, None] * moves
    possible = cells[(cells >= 0).all(axis=1)]
    return replace(line.lines([0] * len(possible)), cells=possible)


def _verdicts(line: Counts, standing: Standing, limit: float | None) -> tuple[Standing, bool]:
    """How much may be said: the standing, and whether the safety verdict may be given.

    No verdicts may leave a hidden count one value. The choice ignores the true value, or it would tell.
    """
    if (possible := _with_each_hidden_count(line)) is None:
        return standing, True
    if has_few_events(line):
        return Standing.WITHHELD, False

    def coarse(exact: Standing) -> Standing:
        return Standing.AHEAD_IN_THESE_ROWS if exact in AHEAD else Standing.NO_BETTER

    ways = [lambda exact: exact, coarse, lambda _: Standing.WITHHELD]
    each_standing = standings(gain_on_defaults(possible))
    each_safety = safety_verdicts(possible.rate(EVENT, ~ADMITTED), limit or 1)
    for with_safety, way in product((True, False), ways):
        said = Counter(
            (way(one), with_safety and other) for one, other in zip(each_standing, each_safety, strict=True)
        )
        if min(said.values()) > 1:
            return way(standing), with_safety
    return Standing.WITHHELD, False


def _rounding_agrees(decision: Decision) -> bool:
    """Intervals from rounded counts are left out if the chosen one would belie the safety verdict."""
    rate = rounded(decision.sweep.a.lines(decision.position)).rate(EVENT, ~ADMITTED)
    if decision.safety is None or np.isnan(rate.estimate[0]):
        return True
    return safety_verdicts(rate, decision.safety.limit) == [decision.safety.verdicts[decision.position]]


def _curve_agrees(sweep: Sweep, at: int) -> bool:
    """Whether, at the chosen ratio, a curve would rest on printed counts and have the true line on top."""
    exact = [counts.lines(at) for counts in sweep.drawn.values()]
    tops = [
        np.argmax([each.net_benefit().estimate[0] for each in lines])
        for lines in (exact, map(for_drawing, exact))
    ]
    return bool(np.isfinite(rounded(exact[0]).count(MISSED)[0]) and tops[0] == tops[1])


def _sweep(sweep: Sweep, kept: Array, at: int, with_intervals: bool) -> Sweep:
    applied, drawn = None, sweep.drawn if _curve_agrees(sweep, at) else {}
    if sweep.applied and not has_few_events(sweep.a):
        ratio = Estimate(*(part[kept] for part in sweep.applied.ratio[:3]))
        applied = Applied(ratio, rounded(sweep.applied.counts.lines(kept)))
    return Sweep(
        ratios=sweep.ratios[kept],
        counts={
            _label(label): rounded(each.lines(kept), with_intervals) for label, each in sweep.counts.items()
        },
        drawn={_label(label): for_drawing(each.lines(kept)) for label, each in drawn.items()},
        has_gaps=sweep.has_gaps,
        mean_risk={_label(label): two_figures(risk) for label, risk in sweep.mean_risk.items()},
        cut_offs={
            label: CutOffs(points[kept], rising, all_reach[kept], none_reach[kept], grades)
            for label, (points, rising, all_reach, none_reach, grades) in sweep.cut_offs.items()
        },
        applied=applied,
        alerts={
            _label(label): _alerts(each, kept, rounded(sweep.counts[label].lines(kept)))
            for label, each in sweep.alerts.items()
        },
    )


def _alerts(found: Alerting, kept: Array, counts: Counts) -> Alerting:
    """Without the bands of warning, whose counts would add up to the events caught."""
    alerts = np.where(np.isnan(counts.count(ADMITTED)), np.nan, disclose(found.alerts[kept]))
    median = np.where(np.isnan(counts.count(CAUGHT)), np.nan, found.warning.estimate[kept])
    return Alerting(alerts, Estimate(median, median * np.nan, median * np.nan), np.empty((len(kept), 0)))


def _label(label: Label) -> Label:
    """Infinity stands for a hidden count here, because NaN would make it unequal to itself."""
    return label._replace(without_a_value=float(np.nan_to_num(disclose(label.without_a_value), nan=np.inf)))


def _zones(zones: Zones, kept: Array, at: int, per_week: float | None, with_intervals: bool) -> Zones:
    line = ZoneCounts(**vars(zones.by_ratio.lines([at] * len(kept))), with_intervals=with_intervals)
    today = zones.today and ZoneCounts(**vars(zones.today))
    return Zones(line, line, kept.tolist().index(zones.position), today, per_week, zones.stay_days)


def _views(views: Views, kept: Array, a: Counts) -> Views:
    lowest, highest = (kept.tolist().index(at) for at in (views.lowest, views.highest))
    is_hidden = np.isnan(a.count(MISSED)[lowest : highest + 1]).any()
    return replace(
        views, lowest=lowest, highest=highest, best=[] if is_hidden else list(map(_label, views.best))
    )


def _beds(beds: BedsFinding, kept: Array, a: Counts, zones: Zones | None, per_week: float) -> BedsFinding:
    beds = replace(beds, per_week=per_week, extra_missed=None)
    needed = zones.all_beds(zones.by_ratio) if zones else beds.needed_by(a)
    if beds.fits is None or beds.limit is None:
        return replace(beds, needed=needed)
    agrees = (needed.round(1) <= beds.limit) == beds.fits[kept]
    return replace(beds, needed=np.where(agrees, needed, np.nan), fits=beds.fits[kept])


def _standings(verdicts: list[Standing], kept: Array, counts: Counts) -> list[Standing]:
    """Of a pair of strategies, whose verdict could close in on the hidden count of either."""
    hidden = np.isnan(counts.count(MISSED) + counts.swapped().count(MISSED))
    return [Standing.WITHHELD if hide else verdicts[at] for at, hide in zip(kept, hidden, strict=True)]


def _paired(finding: Paired, kept: Array, other: Counts) -> Paired:
    """The differences of the printed totals. Their intervals rest on the few rows that differ."""

    def change(cells: Array) -> Estimate:
        share = (other.swapped().count(cells) - other.count(cells)) / other.count(ALL)
        return Estimate(share, share * np.nan, share * np.nan)

    return Paired(
        change(ADMITTED),
        change(MISSED),
        _standings(finding.verdicts, kept, other),
        finding.looks_reversed,
    )


def circulated_decision(decision: Decision, source: Source) -> Decision:
    """At the chosen ratio and the slider's few marked ones: a fine curve would give hidden counts away."""
    zones, views = decision.zones, decision.views
    exact, at, safety = decision.sweep, decision.position, decision.safety
    stated = [at, *([zones.position] if zones else []), *([views.lowest, views.highest] if views else [])]
    kept = np.union1d(np.flatnonzero(np.isin(exact.ratios, TICKS)), stated)
    line, per_week = exact.a.lines(at), _volume(source, decision.per_week)
    standing, with_safety = _verdicts(
        line, decision.against_defaults.verdicts[at], safety.limit if safety else None
    )
    if safety:
        verdicts = [safety.verdicts[each] if each == at and with_safety else Safety.WITHHELD for each in kept]
        safety = SafetyFinding(safety.limit, verdicts, [] if with_safety and not safety.met_at else None)
    with_intervals = _rounding_agrees(decision)
    sweep, differs = _sweep(exact, kept, at, with_intervals), decision.applies_another_ratio
    b, hidden = sweep.of(Role.B), has_few_events(line)
    zones = zones and _zones(zones, kept, at, per_week, with_intervals)
    return Decision(
        sweep=sweep,
        position=kept.tolist().index(at),
        per_week=per_week,
        ranking=Ranking(
            unless_hidden(decision.ranking.auc, hidden), decision.ranking.looks_reversed and not hidden
        ),
        against_defaults=AgainstDefaults(
            [standing if each == at else Standing.WITHHELD for each in kept],
            decision.against_defaults.admit_all_is_better[kept],
            None,
        ),
        applies_another_ratio=None if differs is None else differs[kept],
        b_against_a=_standings(decision.b_against_a, kept, b) if b and decision.b_against_a else None,
        against={
            _label(label): _paired(each, kept, sweep.counts[_label(label)])
            for label, each in decision.against.items()
        },
        zones=zones,
        views=views and _views(views, kept, sweep.a),
        beds=_beds(decision.beds, kept, sweep.a, zones, per_week) if decision.beds and per_week else None,
        safety=safety,
        both_hold_at=[] if with_safety and decision.both_hold_at == [] else None,
    )


def _calibration(finding: CalibrationFinding) -> CalibrationFinding:
    counts, point, mean_risk = rounded(finding.counts), finding.at_threshold, two_figures(finding.mean_risk)
    # A rate from rounded counts is left out if it would belie the verdict.
    agrees = counts.rate(EVENT).at(0).excludes(mean_risk) == (Check.LEVEL in finding.gaps)
    return replace(
        finding,
        counts=counts,
        mean_risk=mean_risk if agrees and not has_few_events(counts) else np.nan,
        at_threshold=point if point and point.risk == finding.threshold and not point.is_counted else None,
        certain_risks=0,
    )


def _missed(finding: MissedFinding) -> MissedFinding:
    """Groups are named without their figures, and not if the name would speak of a few patients."""
    above = [
        group for group in finding.above_threshold if not is_small(finding.counts[group].count(~ADMITTED)[0])
    ]
    return replace(
        finding, counts={EVERYONE: rounded(finding.counts[EVERYONE])}, lowest=None, above_threshold=above
    )


def circulated_answers(answers: Answers) -> Answers:
    decision, of_b = circulated_decision(answers.decision, answers.source), answers.calibration_of_b
    return Answers(
        source=circulated_source(answers.source),
        decision=decision,
        beside_b=answers.beside_b and circulated_decision(answers.beside_b, answers.source),
        calibration=_calibration(answers.calibration),
        calibration_of_b=of_b and _calibration(of_b),
        missed=_missed(answers.missed),
        beds_at_sites=[each._replace(needed=np.nan) for each in answers.beds_at_sites],
        groups=replace(answers.groups, events={}),
        options=replace(
            answers.options, counts=rounded(answers.options.counts, _rounding_agrees(answers.decision))
        ),
    )
