"""The technical report, for the statistician who signs. Without `Evidence` it is the circulation copy."""

from riskcore.present import (
    accuracy,
    calibration,
    cohort,
    comparison,
    equation,
    formats,
    model,
    policy,
    sites,
    source,
    subgroups,
)
from riskcore.present.decision_curve import by_threshold_chart
from riskcore.present.document import Block, Bullets, Document, Heading, Marking, Paragraph, Strong, Table
from riskcore.present.papers import shared
from riskcore.spec.plan import Plan
from riskcore.spec.record import Record
from riskcore.study.evidence import Answers, Evidence
from riskcore.study.record import software
from riskcore.study.sites import Sites
from riskcore.study.source import Origin
from riskcore.study.subgroups import subgroups_table

METHODS = (
    "Proportions have Wilson intervals, the AUC has DeLong's, and other measures have Wald intervals. "
    "Differences between strategies are paired, with limits from the rows where they differ (MOVER). "
    "Where a patient has several rows, the patient is the unit. "
    "Net benefit is (caught − unnecessary / ratio) / rows."
)
TRIPOD = {
    7: "data preparation", 10: "sample size", 11: "missing data", 12: "analytical methods",
    13: "class imbalance", 15: "model output", 20: "participant flow and characteristics",
    21: "numbers in each analysis", 22: "the full model", 23: "performance, with subgroups",
}  # fmt: skip
TO_SUPPLY = (
    " title, abstract, background and objectives (1 to 4), the source of the data, setting and eligibility "
    "(5, 6), how the outcome and predictors were defined and measured (8, 9), the approach to fairness (14), "
    "differences between training and evaluation data (16), ethical approval (17), open science (18), "
    "patient and public involvement (19), any model updating (24), and interpretation, limitations and "
    "usability (25 to 27)."
)


def _tripod(answers: Answers, evidence: Evidence | None) -> list[Block]:
    """Only the items that this copy holds."""
    covered, fitted_here = (
        {12, 15},
        answers.source.origin in (Origin.FITTED, Origin.POINTS) and not answers.source.frozen,
    )
    if evidence:
        covered |= {7, 10, 11, 20, 21}
        covered |= {13} if fitted_here else set()
        covered |= {22} if answers.source.origin in (Origin.FITTED, Origin.POINTS) else set()
        covered |= {23} if answers.missed.has_groups else set()
    here, elsewhere = (
        ", ".join(f"{name} ({item})" for item, name in TRIPOD.items() if (item in covered) == wanted)
        for wanted in (True, False)
    )
    return [
        Paragraph(Strong("Covered here:"), f" {here}."),
        *([Paragraph(Strong("Not in this copy, or only in part:"), f" {elsewhere}.")] if elsewhere else []),
        Paragraph(Strong("People must supply:"), TO_SUPPLY),
    ]


def _cohort(evidence: Evidence) -> list[Block]:
    plan, tables = evidence.source.plan, evidence.other_tables
    return [
        Table(cohort.characteristics_table(tables["characteristics"], plan)),
        Table(cohort.gaps_table(tables["missing_values"], plan)),
        Table(cohort.rates_table(evidence.event_rates, plan)),
    ]


def _model(answers: Answers, evidence: Evidence | None) -> list[Block]:
    about, plan = answers.source, answers.source.plan
    if evidence is None or answers.model is None:
        area = formats.interval(answers.decision.ranking.auc)
        return [
            Paragraph(f"The AUC is {area}. The equation and every other measure are in the committee's copy.")
        ]
    weights = "No weighting or resampling was used." if answers.model.fitting else ""
    return [
        *shared.sentences(
            model.answer(answers.model, about), *model.fitting_notes(answers.model, about), weights
        ),
        Paragraph(equation.note(evidence.equation, about)),
        Table(equation.table(evidence.equation, plan)),
        Table(model.odds_table(evidence.odds_ratios, plan)),
        Table(model.decoy_table(evidence.decoys, plan), dense=True),
    ]


def _measures(answers: Answers, evidence: Evidence) -> list[Block]:
    plan, (a,) = answers.source.plan, evidence.calibration.bins
    return [
        Table(calibration.measures_table({a: evidence.measures}, plan.wording)),
        calibration.chart(evidence.calibration),
        Table(calibration.decile_table(evidence.calibration)),
        Table(comparison.scores_table(answers.scores, plan), dense=True),
    ]


def _policy(answers: Answers, evidence: Evidence | None, record: Record) -> list[Block]:
    about, ratio, sweep = answers.source, record.meeting.ratio, answers.decision.sweep
    blocks: list[Block] = [
        shared.trade_off(answers, record),
        shared.figures(answers),
        *shared.warning(answers),
        Bullets(
            shared.said(
                answers, "verdict", "applied", "practice", "rivals", "views", "beds", "safety", "both"
            )
        ),
        *shared.sentences(*shared.beds_at_sites(answers)),
        shared.zones(answers),
        *([by_threshold_chart(sweep, ratio)] if sweep.drawn else []),
        shared.options(answers),
    ]
    if evidence and answers.accuracy:
        chances, (a,) = (
            evidence.other_tables["chance_of_being_best"].iloc[0].to_dict(),
            evidence.calibration.bins,
        )
        alone = (
            "These measures are of the score alone, without its rules." if answers.accuracy.with_rules else ""
        )
        blocks += [
            *shared.sentences(model.certainty(chances, ratio, about), alone),
            Table(
                accuracy.measures_table(
                    {a: answers.accuracy.chosen}, answers.accuracy.customary, about.plan.wording
                )
            ),
            Table(policy.markers(evidence.markers, about.plan)),
        ]
    return blocks


def _sites(found: Sites, plan: Plan) -> list[Block]:
    return [Paragraph(sites.answer(found)), Table(sites.table(found, plan.wording))]


def technical_report(
    answers: Answers, evidence: Evidence | None, record: Record, marking: Marking
) -> Document:
    about, goals = answers.source, answers.model.goals if answers.model else []
    overall, *by_group = shared.risks(answers)
    by_row = subgroups.table(subgroups_table(evidence.subgroups), about.plan) if evidence else []
    versions = ", ".join(f"{name} {number}" for name, number in software().items())
    sections: dict[str, list[Block]] = {
        "Plan": [Table(source.plan_table(about))],
        "Flow of rows": [Table(source.flow_table(about)), Table(source.notes_table(about))],
        "Cohort": _cohort(evidence) if evidence else [],
        "Model": _model(answers, evidence),
        "Calibration and discrimination": [
            *shared.sentences(overall, *calibration.notes(answers.calibration)),
            *(_measures(answers, evidence) if evidence else []),
        ],
        "The policy": _policy(answers, evidence, record),
        "Subgroups": [
            *shared.sentences(*shared.who_is_missed(answers)),
            *shared.sentences(*by_group),
            Table(by_row, dense=True),
        ],
        "Sites": _sites(evidence.sites, about.plan) if evidence and evidence.sites else [],
        "Sample size": [*map(Table, model.size_tables(goals)), Paragraph(model.planning_note(goals))]
        if goals
        else [],
        "Methods and provenance": [
            Paragraph(METHODS),
            Paragraph(f"SHA-256 of the file: {record.sha256}"),
            Paragraph(f"Software: {versions}."),
        ],
        "TRIPOD+AI": _tripod(answers, evidence),
        "Limits": [shared.limits(about)],
    }
    blocks = [Heading(shared.decision_title(record)), *shared.minutes(record)]
    for number, title in enumerate(filter(sections.get, sections), 1):
        blocks += [Heading(f"{number}. {title}"), *sections[title]]
    return shared.paper("technical report", about, record, marking, blocks)
