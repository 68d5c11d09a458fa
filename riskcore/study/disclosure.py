"""Disclosure control: the one step between exact results and a circulation copy.

Counts of 1 to 7 are hidden and the others rounded to 5, before any rate is worked out. Verdicts are those
of the exact counts, or are withheld.
"""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from riskcore.core.calibration import observed_over_expected
from riskcore.core.counts import ADMITTED, ALL, EVENT, MISSED, Counts
from riskcore.core.estimate import SUFFIXES, Array, Estimate, estimate_in, unknown, widened, wilson
from riskcore.core.sample_size import rows_for_level
from riskcore.spec.plan import Plan
from riskcore.spec.record import GroupPromise, Promise
from riskcore.study.breakdown import Breakdown, Measures
from riskcore.study.evidence import Answers, Evidence
from riskcore.study.findings.calibration import CalibrationFinding, Risks
from riskcore.study.findings.decision import (
    Decision,
    Safety,
    Standing,
    _against_today,
    gain_on_defaults,
    safety_verdicts,
)
from riskcore.study.findings.model import LEVEL_GOAL, ModelFinding
from riskcore.study.findings.ranking import Accuracy, Ranking
from riskcore.study.groups import EVERYONE, Group
from riskcore.study.record import counted_measures, promised_measures
from riskcore.study.review_evidence import ReviewEvidence
from riskcore.study.roles import Role
from riskcore.study.source import Source
from riskcore.study.sweep import Applied

LARGEST_HIDDEN_COUNT = 7
HIDDEN = "small counts are hidden"


def disclose(count: Any) -> Any:
    """A count, or an array of them, as it may circulate. NaN is hidden.

    >>> disclose(np.array([0, 7, 8, 123]))
    array([  0.,  nan,  10., 125.])
    """
    hidden = (count != 0) & (np.abs(count) <= LARGEST_HIDDEN_COUNT)
    return np.where(hidden, np.nan, np.round(count / 5) * 5)[()]


class RoundedCounts(Counts):
    """Counts from which no figure can be had but through `disclose`."""

    def count(self, cells: Array) -> Array:
        return disclose(super().count(cells))

    def fraction(self, cells: Array, among: Array) -> tuple[Array, Array]:
        inside, total = super().fraction(cells, among)
        rest = self.count(~cells & among)  # if that is hidden, the rate would give it away
        return np.where(np.isnan(rest), np.nan, np.minimum(inside, total)), total

    def design_effect(self, values: Array, among: Array) -> Array:
        return super().design_effect(values, among).round(2)  # its digits depend on exact counts

    def explained(self, value: Estimate, reason: str = HIDDEN) -> Estimate:
        return super().explained(value, reason)


def _rounded(counts: Counts) -> RoundedCounts:
    return RoundedCounts(counts.ratios, counts.cells, counts.pairs)


def _few_events(counts: Counts) -> Array:
    """For each line: whether its events, or the rest, are a hidden count."""
    return np.isnan(_rounded(counts).count(EVENT) + _rounded(counts).count(~EVENT))


def _coarse(value: Estimate, hidden: bool) -> Estimate:
    """A measure that needs the rows, to three decimals: a fraction in full gives its counts back."""
    return unknown(HIDDEN) if hidden else value.map(lambda part: np.round(part, 3))


def _measures(measures: Measures, counts: Counts, mean_risk: float) -> Measures:
    """Of one line of counts."""
    shown = {name: _coarse(value, _few_events(counts)[0]) for name, value in measures.items()}
    return shown | {"oe_ratio": observed_over_expected(_rounded(counts), np.array([mean_risk])).at(0)}


def _breakdown(found: Breakdown) -> Breakdown:
    measures = [
        {name: _coarse(value, hidden) for name, value in line.items()}
        for line, hidden in zip(found.measures, _few_events(found.counts), strict=True)
    ]
    return replace(found, counts=_rounded(found.counts), measures=measures)


def _source(source: Source) -> Source:
    flow = source.flow.assign(rows=disclose(source.flow["rows"]), events=disclose(source.flow["events"]))
    notes = [
        note if note.count_ is None else note._replace(count_=disclose(note.count_)) for note in source.notes
    ]
    return replace(
        source,
        n=disclose(source.n),
        events=disclose(source.events),
        flow=flow,
        notes=notes,
        patients_on_both_sides=disclose(source.patients_on_both_sides),
    )


def _ranking(ranking: Ranking, hidden: bool) -> Ranking:
    return Ranking(_coarse(ranking.auc, hidden), ranking.looks_reversed and not hidden)


def _safety(verdicts: list[Safety], counts: RoundedCounts, limit: float) -> list[Safety]:
    """A verdict is withheld where it would narrow a hidden count of missed events."""
    home = counts.count(~ADMITTED)
    with_fewest, with_most = (
        safety_verdicts(wilson(np.minimum(missed, home), home), limit) for missed in (1, LARGEST_HIDDEN_COUNT)
    )
    telling = np.isnan(counts.count(MISSED)) & (np.array(with_fewest) != np.array(with_most))
    return [Safety.WITHHELD if tells else verdict for verdict, tells in zip(verdicts, telling, strict=True)]


def _decision(decision: Decision) -> Decision:
    """Ranges of ratios go, because hidden counts would leave false gaps in them."""
    sweep, hidden = decision.sweep, bool(_few_events(decision.sweep.a)[0])
    a, applied, safety = _rounded(sweep.a), None, None
    if sweep.applied and not hidden:
        applied = Applied(sweep.applied.ratio, _rounded(sweep.applied.counts))
    common = sweep.on_common_rows and {label: _rounded(each) for label, each in sweep.on_common_rows.items()}
    today = _rounded(counts) if (counts := sweep.of(Role.TODAY)) else None
    if decision.safety:
        verdicts = _safety(decision.safety.verdicts, a, decision.safety.limit)
        safety = replace(decision.safety, verdicts=verdicts, met_at=None)
    unknown_gain, exact = np.isnan(gain_on_defaults(a).estimate), decision.against_defaults.verdicts
    standing = [Standing.WITHHELD if hide else each for hide, each in zip(unknown_gain, exact, strict=True)]
    return replace(
        decision,
        sweep=replace(
            sweep,
            counts={label: _rounded(each) for label, each in sweep.counts.items()},
            applied=applied,
            on_common_rows=common,
        ),
        ranking=_ranking(decision.ranking, hidden),
        against_defaults=replace(decision.against_defaults, verdicts=standing, ahead_at=None),
        against_today=_against_today(today) if today else None,
        safety=safety,
        both_hold_at=None,
    )


def _calibration(finding: CalibrationFinding) -> CalibrationFinding:
    if _few_events(finding.counts)[0]:
        finding = replace(finding, verdict=Risks.CANNOT_TELL, gaps={}, slope=None)
    return replace(finding, counts=_rounded(finding.counts), at_threshold=None, certain_risks=0)


def _model(finding: ModelFinding, counts: Counts, mean_risk: float) -> ModelFinding:
    hidden, goals = bool(_few_events(counts)[0]), []
    for goal in finding.goals:
        if goal.goal == LEVEL_GOAL:  # both of these are functions of the count of events
            level = _measures({}, counts, mean_risk)["oe_ratio"]
            needed = rows_for_level(_rounded(counts).rate(EVENT).estimate[0])
            goal = goal._replace(needed=needed, width_achieved=level.upper - level.lower)
        if hidden and goal.purpose == "validate":
            goal = goal._replace(width_achieved=np.nan)
        goals.append(goal._replace(available=disclose(goal.available)))
    return ModelFinding(
        auc=_coarse(finding.auc, hidden),
        log_loss=_coarse(finding.log_loss, hidden),
        points_auc=None if finding.points_auc is None else _coarse(finding.points_auc, False),
        fitting=finding.fitting._replace(events=disclose(finding.fitting.events))
        if finding.fitting
        else None,
        goals=goals,
    )


def circulated_answers(answers: Answers) -> Answers:
    accuracy = answers.accuracy
    return Answers(
        source=_source(answers.source),
        decision=_decision(answers.decision),
        calibration=_calibration(answers.calibration),
        accuracy=Accuracy(
            _ranking(accuracy.ranking, _few_events(accuracy.chosen)[0]),
            _rounded(accuracy.chosen),
            _rounded(accuracy.customary),
            _rounded(accuracy.with_rules) if accuracy.with_rules else None,
        ),
        missed=replace(
            answers.missed, counts={EVERYONE: _rounded(answers.missed.counts[EVERYONE])}, lowest=None
        ),
        groups=replace(answers.groups, events={}),
        calibration_of_b=None,
        model=_model(answers.model, accuracy.chosen, answers.calibration.mean_risk),
        options=_breakdown(answers.options),
        markers=_breakdown(answers.markers),
        scores=_breakdown(answers.scores) if answers.scores else None,
    )


def _without_few(table: pd.DataFrame, name: str, is_indicator: Any, error: Any) -> pd.DataFrame:
    """Hide the coefficient of an indicator whose variance, about one over its events, would give those."""
    few = is_indicator & (error**2 > 1 / (LARGEST_HIDDEN_COUNT + 1))
    return table.assign(**{name + suffix: table[name + suffix].mask(few) for suffix in SUFFIXES})


def _is_not_a_number(table: pd.DataFrame, plan: Plan) -> Array:
    return np.array([plan.column(name).kind in ("yes_no", "category") for name in table["column"]])


def _equation(table: pd.DataFrame, plan: Plan) -> pd.DataFrame:
    is_indicator = _is_not_a_number(table, plan) | (table["form"] == "missing").to_numpy()
    is_indicator[0] = is_indicator[1:].all()  # the intercept is then one group's log-odds
    table = _without_few(table, "coefficient", is_indicator, table["standard_error"])
    hidden = table["coefficient"].isna()
    shares = table["fill"].round(2).mask(hidden)  # an indicator's fill is a share of the training rows
    return table.assign(
        fill=table["fill"].mask(is_indicator, shares),
        value_if_missing=table["value_if_missing"].mask(is_indicator, shares),
        standard_error=table["standard_error"].mask(hidden),
    )


def _odds_ratios(table: pd.DataFrame, plan: Plan) -> pd.DataFrame:
    if table.empty:
        return table
    is_gap = table["contrast"] == [plan.column(name).missing_label for name in table["column"]]
    error = estimate_in(table, "odds_ratio").map(np.log).error
    return _without_few(table, "odds_ratio", _is_not_a_number(table, plan) | is_gap, error)


def _decoys(table: pd.DataFrame, plan: Plan, hidden: bool) -> pd.DataFrame:
    if table.empty:
        return table
    table = table.assign(**table.filter(regex="^(training|held_out|gain)").round(3))
    if hidden:
        table[list(table.filter(regex="^(held_out|gain|p_value)"))] = np.nan
    return _without_few(
        table, "coefficient", _is_not_a_number(table, plan), estimate_in(table, "coefficient").error
    )


def circulated_evidence(evidence: Evidence) -> Evidence:
    plan, plot = evidence.source.plan, evidence.calibration
    bins = {label: _breakdown(found) for label, found in plot.bins.items()}
    return Evidence(
        source=_source(evidence.source),
        curve=_rounded(evidence.curve),
        counts=_rounded(evidence.counts),
        mean_risk=evidence.mean_risk,
        measures=_measures(evidence.measures, evidence.counts, evidence.mean_risk),
        calibration=replace(plot, bins=bins, curves={}, histogram=None),
        subgroups=_breakdown(evidence.subgroups),
        markers=_breakdown(evidence.markers),
        today=_rounded(evidence.today) if evidence.today else None,
        event_rates=_breakdown(evidence.event_rates),
        odds_ratios=_odds_ratios(evidence.odds_ratios, plan),
        equation=_equation(evidence.equation, plan),
        decoys=_decoys(evidence.decoys, plan, _few_events(evidence.counts)[0]),
        scores=_breakdown(evidence.scores) if evidence.scores else None,
        restricted={},
    )


def _promise(promise: Promise | GroupPromise, ratio: float) -> Measures:
    """A record's figures, rebuilt from its rounded counts or hidden."""
    n, events, admitted, missed = (promise.counts[name] for name in ("n", "events", "admitted", "missed"))
    exact = Counts.of(ratio, caught=events - missed, missed=missed, admitted=admitted, n=n)
    stored, before, after = (
        promised_measures(promise),
        counted_measures(exact),
        counted_measures(_rounded(exact)),
    )
    if events:
        per_expected = stored["oe_ratio"].estimate * n / events
        before["oe_ratio"] = exact.rate(EVENT, ALL).at(0).times(per_expected)
        after["oe_ratio"] = _rounded(exact).rate(EVENT, ALL).at(0).times(per_expected)
    shown = {name: _coarse(value, _few_events(exact)[0]) for name, value in stored.items()}
    for name in stored.keys() & after.keys():
        # Counts alone know nothing of re-attendances, so the stored interval's extra width is kept.
        extra_width = round(stored[name].error / before[name].error, 2) if before[name].error else 1
        shown[name] = widened(after[name], extra_width)
    return shown


def circulated_review(found: ReviewEvidence) -> ReviewEvidence:
    promised, ratio = found.record.promised, found.record.meeting.ratio
    inputs = [
        each._replace(
            counts=each.counts.map(disclose), totals=each.totals.map(disclose), unseen=disclose(each.unseen)
        )
        for each in found.inputs
    ]
    return ReviewEvidence(
        record=found.record,
        finding=found.finding,
        source=_source(found.source),
        decision=_decision(found.decision),
        counts=_rounded(found.counts),
        mean_risk=found.mean_risk,
        measures=_measures(found.measures, found.counts, found.mean_risk),
        promised=_promise(promised, ratio),
        groups=_breakdown(found.groups),
        promised_by_group={Group(each.column, each.group): _promise(each, ratio) for each in promised.groups},
        inputs=inputs,
        months=_breakdown(found.months),
        remedies=_breakdown(found.remedies),
    )
