"""The brief, the technical report and the review's report, each as a Document."""

from riskcore.extract.dates import in_words
from riskcore.present import (
    accuracy,
    calibration,
    cohort,
    comparison,
    equation,
    formats,
    model,
    policy,
    review,
    source,
    subgroups,
)
from riskcore.present.decision_curve import curve_chart
from riskcore.present.document import (
    Block,
    Bullets,
    Document,
    Figures,
    Heading,
    Marking,
    Paragraph,
    Strong,
    Table,
)
from riskcore.present.headline import rows
from riskcore.present.panel import at_ratio
from riskcore.present.scale import Scale
from riskcore.spec.record import Record
from riskcore.study.evidence import Answers, Evidence
from riskcore.study.record import software
from riskcore.study.review_evidence import ReviewEvidence
from riskcore.study.source import Source
from riskcore.study.subgroups import subgroups_table

METHODS = (
    "Proportions have Wilson intervals, the AUC has DeLong's, and other measures have Wald intervals. "
    "Differences between strategies are paired, with limits from the rows where they differ (MOVER). "
    " Where a patient has several rows, the patient is the unit. "
    "Net benefit is (caught − unnecessary / ratio) / rows."
)
TRIPOD_COVERED = (
    " data preparation (item 7), sample size (10), missing data (11), analytical methods (12), class "
    "imbalance (13: no weighting or resampling), model output (15), participant flow and characteristics "
    "(20), numbers in each analysis (21), the full model (22) and its performance, also by subgroup (23)."
)
TRIPOD_TO_SUPPLY = (
    " title, abstract, background and objectives (1 to 4), the source of the data, setting and eligibility "
    "(5, 6), how the outcome and predictors were defined and measured (8, 9), the approach to fairness (14), "
    "differences between training and evaluation data (16), ethical approval (17), open science (18), "
    "patient and public involvement (19), any model updating (24), and interpretation, limitations and "
    "usability (25 to 27)."
)


def _sentences(*texts: str) -> Paragraph:
    return Paragraph(" ".join(filter(None, texts)))


def _paper(kind: str, about: Source, record: Record, marking: Marking, blocks: list[Block]) -> Document:
    byline = [f"{source.status(about)} · Record {record.reference}"]
    if about.synthetic or record.synthetic:
        byline.insert(0, Strong("Synthetic demonstration data. "))
    if record.replaces:
        byline.append(f", replacing {record.replaces}")
    limits = Paragraph(f"{source.limits(about)} Ranges in brackets are 95% intervals.", style="small")
    return Document(
        f"{about.plan.name}: {kind}",
        Paragraph(*byline, style="small"),
        marking,
        [*blocks, Heading("Limits"), limits],
    )


def _minutes(record: Record) -> list[Block]:
    minutes = record.minutes
    written = {"Reasons": minutes.reasons, "Dissent": minutes.dissent, "Decided by": minutes.names}
    date = f"on {in_words(minutes.review_date)}" if minutes.review_date else "date not set"
    triggers = "; ".join(review.triggers_in_words(record)) or "no trigger is set"
    return [
        Heading(f"Decision: {minutes.decision or 'not yet made'}"),
        *(
            Paragraph(Strong(f"{title}."), f" {text}", style="written")
            for title, text in written.items()
            if text
        ),
        Paragraph(
            Strong("Review"),
            f" {date}. Investigate if, beyond chance: {triggers}. {minutes.triggers.other}",
            style="written",
        ),
    ]


def _rule(answers: Answers, ratio: float, marking: Marking) -> list[Block]:
    """The rule and what it does: the heart of both reports."""
    decision, plan, words = answers.decision, answers.source.plan, answers.source.plan.wording
    said, always = at_ratio(decision, answers.source), "; ".join(map(plan.describe, plan.rules))
    blocks: list[Block] = [
        Paragraph(
            f"Missing one {words.event} is taken to be as bad as ",
            Strong(formats.short(ratio)),
            f" unnecessary {words.actions}. So the rule is to ",
            Strong(f"{words.act} at a risk of {said['a.threshold']} or above"),
            f", and always with: {always}." if always else ".",
            style="lead",
        ),
        Figures(words, rows(decision.sweep, plan), said),
    ]
    if marking is Marking.CIRCULATION:
        blocks.append(Paragraph("Counts are rounded to 5, so they may not add up.", style="small"))
    points = [
        said[name] for name in ("verdict", "applied", "practice", "beds", "safety", "both") if said.get(name)
    ]
    if decision.per_week:
        weekly = at_ratio(decision, answers.source, "week")
        caught_and_missed = f"events caught {weekly['a.caught']}, missed {weekly['a.missed']}"
        points.insert(0, f"In an average week: {weekly['a.admitted']} {words.acted}; {caught_and_missed}.")
    return [*blocks, Bullets(points)]


def _options(answers: Answers) -> Table:
    return Table(policy.options(answers.options, answers.source.plan.wording, answers.decision.beds, Scale()))


def _groups(answers: Answers) -> list[Block]:
    about, plan = answers.source, answers.source.plan
    return [
        _sentences(*subgroups.missed_answer(answers.missed, plan, source.subject(about, with_rules=True))),
        Paragraph(subgroups.risks_answer(answers.groups, plan, source.subject(about))),
    ]


def brief(answers: Answers, record: Record, marking: Marking) -> Document:
    about, plan, ratio = answers.source, answers.source.plan, record.meeting.ratio
    question = "Is it better than the alternatives? At each ratio, the highest line is the best strategy."
    blocks = [
        *_minutes(record),
        Heading("What the rule does"),
        *_rule(answers, ratio, marking),
        curve_chart(answers.decision.sweep, plan, chosen=ratio)._replace(title=question),
    ]
    if answers.options:
        blocks += [Heading("Options considered"), _options(answers)]
    blocks += [
        Heading("Are the risks right?"),
        _sentences(calibration.answer(answers.calibration, source.subject(about)), calibration.forced(about)),
        Heading("Whom do we miss?"),
        *_groups(answers),
        Table(policy.markers(answers.markers, plan)[:6]),
        Heading("Who was left out?"),
        Table(source.flow_table(about)),
        *(Paragraph(Strong(warning)) for warning in source.file_warnings(about)),
    ]
    return _paper("brief", about, record, marking, blocks)


def _cohort(evidence: Evidence) -> list[Block]:
    plan, restricted = evidence.source.plan, evidence.restricted
    rates = Table(cohort.rates_table(evidence.event_rates, plan))
    if not restricted:
        return [rates]
    characteristics = cohort.characteristics_table(restricted["characteristics"], plan)
    return [Table(characteristics), Table(cohort.gaps_table(restricted["missing_values"], plan)), rates]


def _certainty(evidence: Evidence, ratio: float) -> list[Block]:
    if not evidence.restricted:
        return []
    chances = evidence.restricted["chance_of_being_best"].iloc[0].to_dict()
    return [Paragraph(model.certainty(chances, ratio, evidence.source))]


def technical_report(answers: Answers, evidence: Evidence, record: Record, marking: Marking) -> Document:
    about, plan, ratio = answers.source, answers.source.plan, record.meeting.ratio
    (a,) = evidence.calibration.bins
    blocks = [
        *_minutes(record),
        Heading("1. Plan"),
        Table(source.plan_table(about)),
        Heading("2. Flow of rows"),
        Table(source.flow_table(about)),
        Table(source.notes_table(about)),
        Heading("3. Cohort"),
        *_cohort(evidence),
        Heading("4. Model"),
        _sentences(model.answer(answers.model, about), *model.fitting_notes(answers.model, about)),
        Paragraph(equation.note(evidence.equation, about)),
        Table(equation.table(evidence.equation, plan)),
        Table(model.odds_table(evidence.odds_ratios, plan)),
        Table(model.decoy_table(evidence.decoys, plan), dense=True),
        Heading("5. Calibration and discrimination"),
        _sentences(
            calibration.answer(answers.calibration, source.subject(about)),
            calibration.forced(about),
            *calibration.notes(answers.calibration),
        ),
        Table(calibration.measures_table({a: evidence.measures}, plan.wording)),
        calibration.chart(evidence.calibration),
        Table(calibration.decile_table(evidence.calibration)),
        Table(comparison.scores_table(answers.scores, plan), dense=True),
        Heading("6. The policy"),
        *_rule(answers, ratio, marking),
        curve_chart(answers.decision.sweep, plan, chosen=ratio),
        *_certainty(evidence, ratio),
        Table(
            accuracy.measures_table({a: answers.accuracy.chosen}, answers.accuracy.customary, plan.wording)
        ),
        _options(answers),
        Table(policy.markers(answers.markers, plan)),
        Heading("7. Subgroups"),
        *_groups(answers),
        Table(subgroups.table(subgroups_table(evidence.subgroups), plan), dense=True),
        Heading("8. Sample size"),
        *map(Table, model.size_tables(answers.model.goals)),
        Paragraph(model.planning_note(answers.model.goals)),
        Heading("9. Methods and provenance"),
        Paragraph(METHODS),
        Paragraph(f"SHA-256 of the file: {record.sha256}"),
        Paragraph(f"Software: {', '.join(f'{name} {number}' for name, number in software().items())}."),
        Heading("10. TRIPOD+AI"),
        Paragraph(Strong("Covered here:"), TRIPOD_COVERED),
        Paragraph(Strong("People must supply:"), TRIPOD_TO_SUPPLY),
    ]
    return _paper("technical report", about, record, marking, blocks)


def review_report(found: ReviewEvidence, marking: Marking) -> Document:
    plan, months = found.source.plan, review.months_chart(found.months_table())
    blocks: list[Block] = [
        Paragraph(Strong(review.answer(found)), f" {review.applied(found)}", style="lead"),
        Paragraph(review.checked(found.record), style="small"),
        Heading("Have the inputs changed?"),
        Table(review.inputs_table(found.inputs, plan)),
        Paragraph(" ".join([review.INPUTS_NOTE, *review.unseen(found.inputs, plan)]), style="small"),
        Heading("Promised against observed"),
        Table(review.comparison_table(found.comparison_table(), plan.wording)),
        *([months] if months else []),
        Heading("By subgroup"),
        Table(review.groups_table(found.groups_table(), plan), dense=True),
        Heading("Remedies"),
        Paragraph(comparison.remedies_note(found.remedies)),
        Table(comparison.remedies_table(found.remedies, plan.wording), dense=True),
        Heading("Rows"),
        Table(source.flow_table(found.source)),
        Paragraph(f"SHA-256 of the new file: {found.source.sha256}", style="small"),
    ]
    return _paper("review", found.source, found.record, marking, blocks)
