"""All that the papers and the terminal show of an analysis, gathered as aggregates."""

from dataclasses import dataclass
from typing import NamedTuple

import pandas as pd

from riskcore.core.accuracy import accuracy_measures
from riskcore.core.counts import Counts
from riskcore.core.decision import curve_table
from riskcore.core.estimate import long_table
from riskcore.spec.meeting import Meeting, Option
from riskcore.study import description, effects, performance, policy
from riskcore.study.alerts import alerts_of, alerts_table
from riskcore.study.analysis import Analysis
from riskcore.study.breakdown import Breakdown, Measures
from riskcore.study.calibration import CalibrationPlot, bins_table, calibration_plot, smooth_curve
from riskcore.study.findings.calibration import CalibrationFinding, calibration_finding
from riskcore.study.findings.decision import Decision, decide
from riskcore.study.findings.groups import GroupsFinding, groups_finding
from riskcore.study.findings.missed import MissedFinding, missed_finding
from riskcore.study.findings.model import ModelFinding, model_finding, sample_size_table
from riskcore.study.findings.ranking import Accuracy, accuracy_finding
from riskcore.study.remedies import compare_remedies
from riskcore.study.sites import Sites, at_site, meeting_at, site_names, sites
from riskcore.study.source import Source, source_of
from riskcore.study.strategies import Strategy, model_a, models, today
from riskcore.study.subgroups import subgroups, subgroups_table
from riskcore.study.sweep import counts_of, slider_ratios
from riskcore.study.trade_off import AtTodaysRate, trade_off
from riskcore.study.validation import decoys


class SiteBeds(NamedTuple):
    site: str
    needed: float
    limit: float
    fits: bool


@dataclass(frozen=True)
class Answers:
    """Each page's finding about model A, and the few tables that go beside them.

    beside_b: the decision again, with model B among its strategies. What is None does not apply, or is
    no part of a circulation copy.
    """

    source: Source
    decision: Decision
    beside_b: Decision | None
    calibration: CalibrationFinding
    calibration_of_b: CalibrationFinding | None
    missed: MissedFinding
    groups: GroupsFinding
    options: Breakdown
    beds_at_sites: list[SiteBeds]
    accuracy: Accuracy | None = None
    model: ModelFinding | None = None
    markers: Breakdown | None = None
    scores: Breakdown | None = None
    at_todays_rate: AtTodaysRate | None = None


def _scores(analysis: Analysis, ratio: float) -> Breakdown | None:
    return performance.compare(listed, ratio) if len(listed := models(analysis)) > 1 else None


def _beds_at_sites(analysis: Analysis, meeting: Meeting) -> list[SiteBeds]:
    found = []
    for site in (name for name in site_names(analysis) if name in meeting.sites):
        own = decide(view := at_site(analysis, site), meeting_at(view, meeting))
        if (beds := own.beds) and beds.limit is not None and beds.fits is not None:
            found.append(SiteBeds(site, beds.needed[own.position], beds.limit, beds.fits[own.position]))
    return found


def _with_the_chosen(meeting: Meeting) -> tuple[Option, ...]:
    """The options that were weighed make sense only beside the one that was taken."""
    if not meeting.options or any(option.ratio == meeting.ratio for option in meeting.options):
        return meeting.options
    return (*meeting.options, Option(name="Chosen", ratio=meeting.ratio))


def gather_answers(analysis: Analysis, meeting: Meeting, b: Strategy | None = None) -> Answers:
    a, ratio = model_a(analysis), meeting.ratio
    return Answers(
        source=source_of(analysis),
        decision=decide(analysis, meeting),
        beside_b=decide(analysis, meeting, b) if b else None,
        calibration=calibration_finding(a, ratio),
        calibration_of_b=calibration_finding(b, ratio) if b else None,
        accuracy=accuracy_finding(a, ratio),
        missed=missed_finding(analysis, ratio),
        groups=groups_finding(analysis),
        model=model_finding(analysis),
        beds_at_sites=_beds_at_sites(analysis, meeting),
        at_todays_rate=trade_off(analysis).at_todays_rate,
        options=policy.options(a, _with_the_chosen(meeting)),
        markers=policy.markers(analysis, ratio),
        scores=_scores(analysis, ratio),
    )


@dataclass(frozen=True)
class Evidence:
    """The statistician's tables for one strategy. `curve` is at the slider's ratios, and the rest at one."""

    source: Source
    curve: Counts
    counts: Counts
    measures: Measures
    calibration: CalibrationPlot
    subgroups: Breakdown
    markers: Breakdown
    today: Counts | None
    event_rates: Breakdown
    odds_ratios: pd.DataFrame
    equation: pd.DataFrame
    decoys: pd.DataFrame
    scores: Breakdown | None
    sites: Sites | None
    other_tables: dict[str, pd.DataFrame]

    def tables(self) -> dict[str, pd.DataFrame]:
        """Every table that has a row, by name."""
        accuracy = {name: value.at(0) for name, value in accuracy_measures(self.counts).items()}
        changes = policy.against_today(self.today) if self.today else {}
        (deciles,) = self.calibration.bins.values()
        found = {
            "flow": self.source.flow.drop(columns="is_total"),
            "decision_curve": curve_table(self.curve),
            "measures": long_table(self.measures | accuracy),
            "deciles": bins_table(deciles),
            "subgroups": subgroups_table(self.subgroups),
            "markers": policy.markers_table(self.markers),
            "current_practice": long_table({name: value.at(0) for name, value in changes.items()}),
            "event_rates": description.event_rates_table(self.event_rates),
            "odds_ratios": self.odds_ratios,
            "equation": self.equation,
            "decoys": self.decoys,
        }
        if self.sites:
            found["sites"] = self.sites.each
        if self.scores:
            found["scores"] = performance.comparison_table(self.scores)
        return {name: table for name, table in (found | self.other_tables).items() if len(table)}


def _other_tables(analysis: Analysis, strategy: Strategy, ratio: float) -> dict[str, pd.DataFrame]:
    found = {
        "smooth_calibration": smooth_curve(strategy),
        "ranking_curves": performance.ranking_curves(strategy),
        "characteristics": description.characteristics(analysis),
        "missing_values": description.gaps(analysis),
        "sample_size": sample_size_table(model_finding(analysis).goals),
        "chance_of_being_best": pd.DataFrame([performance.chances(strategy, ratio)]),
    }
    if analysis.model.training is None and not analysis.model.is_rule:
        found["recalibration"] = performance.comparison_table(compare_remedies(analysis, ratio))
    if timed := alerts_of(analysis, strategy.label, slider_ratios(ratio)):
        found["alerts"] = alerts_table(timed, counts_of(strategy, slider_ratios(ratio), None))
    return found


def gather_evidence(analysis: Analysis, strategy: Strategy, ratio: float) -> Evidence:
    practice = today(analysis)
    return Evidence(
        source=source_of(analysis),
        curve=counts_of(strategy, slider_ratios(ratio), None),
        counts=counts_of(strategy, ratio),
        measures=performance.measures(strategy),
        calibration=calibration_plot([strategy], ratio),
        subgroups=subgroups(analysis, strategy, ratio),
        markers=policy.markers(analysis, ratio),
        today=counts_of(practice, ratio, model_a(analysis)) if practice else None,
        event_rates=description.event_rates(analysis),
        odds_ratios=effects.odds_ratios(analysis),
        equation=effects.equation(analysis),
        decoys=decoys(analysis),
        scores=_scores(analysis, ratio),
        sites=sites(analysis),
        other_tables=_other_tables(analysis, strategy, ratio),
    )
