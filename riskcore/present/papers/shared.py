"""The passages that several papers have."""

import math

from riskcore.core.counts import threshold_at
from riskcore.extract.dates import in_words
from riskcore.present import alerts, calibration, formats, headline, policy, review, source, subgroups
from riskcore.present import zones as in_zones
from riskcore.present.document import Block, Document, FigureRow, Figures, Marking, Paragraph, Strong, Table
from riskcore.present.panel import at_ratio
from riskcore.present.scale import Scale
from riskcore.spec.plan import Plan
from riskcore.spec.record import Record
from riskcore.study.evidence import Answers
from riskcore.study.findings.decision import Decision
from riskcore.study.roles import Role
from riskcore.study.source import Source


def sentences(*texts: str) -> list[Block]:
    """One paragraph, or none if there is nothing to say."""
    return [Paragraph(" ".join(filter(None, texts)))] if any(texts) else []


def limits(about: Source) -> Paragraph:
    return Paragraph(f"{source.limits(about)} Ranges in brackets are 95% intervals.", style="small")


def paper(kind: str, about: Source, record: Record, marking: Marking, blocks: list[Block]) -> Document:
    byline = [f"{source.status(about)} · Record {record.reference}"]
    if about.synthetic or record.synthetic:
        byline.insert(0, Strong("Synthetic demonstration data. "))
    if about.plan.site:
        byline.append(f" · For {source.which_sites(about)}")
    if record.replaces:
        byline.append(f", replacing {record.replaces}")
    return Document(f"{about.plan.name}: {kind}", Paragraph(*byline, style="small"), marking, blocks)


def decision_title(record: Record) -> str:
    return f"Decision: {record.minutes.decision or 'not yet made'}"


def review_terms(record: Record) -> str:
    minutes = record.minutes
    date = f"on {in_words(minutes.review_date)}" if minutes.review_date else "date not set"
    triggers = "; ".join(review.triggers_in_words(record)) or "no trigger is set"
    return f"{date}. Investigate if, beyond chance: {triggers}. {minutes.triggers.other}".strip()


def minutes(record: Record) -> list[Block]:
    written = record.minutes
    texts = {
        "Reasons.": written.reasons,
        "Dissent.": written.dissent,
        "Decided by.": written.names,
        "Review": review_terms(record),
    }
    return [Paragraph(Strong(title), f" {text}", style="written") for title, text in texts.items() if text]


def the_rule(decision: Decision, plan: Plan) -> str:
    """Such as "admit at a risk of 2.44% or above"."""
    sweep, act = decision.sweep, plan.wording.act

    def from_risk(position: int) -> str:
        text = f"at a risk of {formats.threshold(threshold_at(sweep.ratios[position]))} or above"
        cut_offs = sweep.cut_offs.get(sweep.a_label)
        if cut_offs is None:
            return text
        points = headline.cut_offs_in_words(cut_offs)[position]
        if plan.repeats and points.startswith("score "):
            return f"at a {points.replace('score', 'score of', 1)} ({text.removeprefix('at ')}, in the stay)"
        return f"{text} ({points})"

    text = f"{act} {from_risk(decision.position)}"
    if sweep.a_label.is_fixed:
        text = f"{act} with: {sweep.a_label.title}"
    elif decision.zones:
        text = f"observe {from_risk(decision.position)}, and {act} {from_risk(decision.zones.position)}"
    return f"{text}, and always with: {'; '.join(map(plan.describe, plan.rules))}" if plan.rules else text


def trade_off(answers: Answers, record: Record) -> Paragraph:
    words, admit_ratio = answers.source.plan.wording, record.meeting.admit_ratio
    the = "The" if answers.decision.sweep.a_label.is_fixed else "So the"
    second = f", and only observing one as bad as {formats.short(admit_ratio)}" if admit_ratio else ""
    return Paragraph(
        f"Missing one {words.event} is taken to be as bad as ",
        Strong(formats.short(record.meeting.ratio)),
        f" unnecessary {words.actions}{second}. {the} rule is to ",
        Strong(the_rule(answers.decision, answers.source.plan)),
        ".",
        style="lead",
    )


def figures(answers: Answers, scale: str = "rows", *, with_rivals: bool = True) -> Figures:
    decision, plan = answers.decision, answers.source.plan
    said = at_ratio(decision, answers.source, scale)
    titles = headline.figure_titles(decision, plan.wording, Scale.named(scale, decision.per_week).words)
    rows = [
        FigureRow(
            key,
            label.title,
            {figure: (said[f"{key}.{figure}"], said[f"{key}.{figure}.note"]) for figure in titles},
        )
        for key, label in headline.rows(decision.sweep).items()
        if with_rivals or label.role is not Role.RIVAL
    ]
    return Figures(list(titles.values()), rows)


def zones(answers: Answers, scale: str = "rows") -> Table:
    decision = answers.decision
    return Table(in_zones.table(decision, answers.source.plan.wording, Scale.named(scale, decision.per_week)))


def each_week(answers: Answers) -> str:
    """Or in each 1,000, where the volume is not known."""
    words, per_week = answers.source.plan.wording, answers.decision.per_week
    said = at_ratio(answers.decision, answers.source, "week")
    opening = f"In an average week of {formats.count(per_week)}" if per_week else "Of every 1,000"
    admitted, caught, missed = (said[f"a.{name}"] for name in ("admitted", "caught", "missed"))
    acted = f"observed or {words.acted}" if answers.decision.zones else words.acted
    events = f"{caught} events are caught and {missed} missed"
    if formats.HIDDEN in (caught, missed):
        events = "events caught and missed are not shown, because one of those counts is small"
    number = f"the number {acted} is not shown" if admitted == formats.HIDDEN else f"{admitted} are {acted}"
    alerting = alerts.workload(said, per_week) if answers.decision.sweep.alerts else ""
    return f"{opening} {words.rows}, {number}; {events}. {alerting}".strip()


def warning(answers: Answers) -> list[Block]:
    """For a score that repeats: how it was counted, and the chart of warning."""
    return [*sentences(*said(answers, "counted")), *filter(None, [alerts.chart(answers.decision)])]


def said(answers: Answers, *names: str) -> list[str]:
    """Some of the Decision screen's sentences, where it has them."""
    found = at_ratio(answers.decision, answers.source)
    return [found[name] for name in names if found.get(name)]


def options(answers: Answers) -> Table:
    return Table(policy.options(answers.options, answers.source.plan.wording, answers.decision, Scale()))


def who_is_missed(answers: Answers) -> tuple[str, str]:
    about = answers.source
    return subgroups.missed_answer(answers.missed, about.plan, source.subject(about, with_rules=True))


def risks(answers: Answers) -> list[str]:
    """Whether they are right, overall and then by group."""
    about, who = answers.source, source.subject(answers.source)
    overall = f"{calibration.answer(answers.calibration, who)} {calibration.forced(about)}".strip()
    return list(filter(None, [overall, subgroups.risks_answer(answers.groups, about.plan, who)]))


def model_b(answers: Answers) -> str:
    return at_ratio(answers.beside_b, answers.source)["model_b"] if answers.beside_b else ""


def beds_at_sites(answers: Answers) -> list[str]:
    """For each site that has a bed limit of its own."""
    return [
        f"At {site}, the beds needed{f' ({formats.number(needed, 1)})' if math.isfinite(needed) else ''} are "
        f"{'within' if fits else 'over'} its own limit of {formats.short(limit)}."
        for site, needed, limit, fits in answers.beds_at_sites
    ]


def bed_assumptions(answers: Answers, record: Record) -> str:
    if (beds := answers.decision.beds) is None:
        if answers.source.plan.repeats:
            return ""
        return "Beds were not estimated: that needs the number a week and a length of stay."
    words, origin = (
        answers.source.plan.wording,
        "as stated" if record.meeting.per_week else "from the extract's dates",
    )
    stay = "1 day" if beds.stay_days == 1 else f"{formats.short(beds.stay_days)} days"
    observed = record.meeting.observed_stay_days if answers.decision.zones else None
    also = f", and {formats.short(24 * observed)} hours for each one observed" if observed else ""
    return (
        f"Beds assume {formats.count(beds.per_week)} {words.rows} a week ({origin}), patients like "
        f"these, and a stay of {stay} for each one "
        f"{words.acted}{also}. They are an average: a busy day needs more."
    )
