"""Is the rule that we signed still safe? A review's verdict in clinical words."""

import math
from collections.abc import Iterable
from itertools import groupby

from riskcore.present import comparison, formats, history, measures, review
from riskcore.present.scale import Scale
from riskcore.present.source import group_label, rows_judged
from riskcore.present.verdicts import applied_sentences
from riskcore.spec.history import Alarm, Verdict
from riskcore.spec.plan import Plan
from riskcore.study.findings.decision import Safety
from riskcore.study.findings.doubts import Doubt, Gap
from riskcore.study.findings.review import Fired
from riskcore.study.findings.triggers import AMONG_SENT_HOME, FOLLOWED, GROUP, OVERRIDDEN, SAFETY_LIMIT
from riskcore.study.groups import Group
from riskcore.study.review_evidence import ReviewEvidence

# For each trigger, gravest first: what is said if it fell, and if it rose.
CLAUSES = {
    SAFETY_LIMIT: ("", "the safety limit was broken"),
    OVERRIDDEN: (
        "the rule was not followed{at}: most of those it would {act} were {spared}",
        "the rule was not followed{at}: most of those who would {be_spared} were {acted}",
    ),
    GROUP: (
        "{where} had fewer events for {its} predicted risks than the rest",
        "{where} had more events for {its} predicted risks than the rest",
    ),
    AMONG_SENT_HOME: ("", "events among those who would {be_spared} were more common than promised"),
    "oe_ratio": (
        "{overall}there were fewer events for the same predicted risks than at signing",
        "{overall}there were more events for the same predicted risks than at signing",
    ),
    "admission_rate": (
        "the rule would {act} a smaller share than promised",
        "the rule would {act} a larger share than promised",
    ),
    FOLLOWED: ("the rule was followed less often than before{at}", ""),
    "auc": ("the score ranked patients less well than promised", ""),
    "calibration_slope": (
        "the same gap in predicted risk meant less than at signing",
        "the same gap in predicted risk meant more than at signing",
    ),
}
GAPS = {
    Gap.NO_OUTCOME: "{share} of the new rows have no outcome",
    Gap.NO_DATE: "{share} of the rows that may be new have no date, and were left out",
    Gap.AT_A_SITE: "{share} of the new rows at {where} lack the outcome or a value that is needed",
    Gap.LEFT_OUT: "{share} of the new rows lack a value that is needed, and were left out",
    Gap.FILLED_IN: "{column} is missing in {share} of the rows, far more than at signing",
    Gap.UNSEEN: "{column} has a category that the model never saw in {share} of the rows",
}
IN_THE_ANSWER, NOTES_SHOWN, SPANS_SHOWN = 2, 3, 6


def _where(places: Iterable[Alarm | Doubt | Group], plan: Plan) -> str:
    return formats.listing(f"“{group_label(plan, each.column, each.group)}”" for each in places)


def _clauses(alarms: Iterable[Alarm], found: ReviewEvidence) -> list[str]:
    """One for each thing that happened, with all the places where it did."""
    alike: dict[tuple[str, bool], list[Alarm]] = {}
    for alarm in alarms:
        alike.setdefault((alarm.trigger, alarm.rose), []).append(alarm)
    wording, overall = review.words_of(found.record), "overall " if GROUP in found.finding.triggered else ""
    words = dict(wording, be_spared=review.be_spared(wording), overall=overall)
    clauses = []
    for (trigger, rose), same in alike.items():
        placed = [alarm for alarm in same if alarm.group]
        where = _where(placed, found.source.plan)
        at = f" at {where}" if len(placed) == len(same) else f", overall and at {where}"
        places = {"where": where, "at": at if placed else "", "its": "their" if placed[1:] else "its"}
        clauses.append(CLAUSES[trigger][rose].format_map(words | places))
    return clauses


def _when(fired: Fired, found: ReviewEvidence) -> str:
    at = found.finding.new[-1] if fired.period is None else fired.period
    name = history.label(found.periods[at], at)
    if fired.alarm.together > 1:
        if at == len(found.periods) - 1:
            return f"over the last {fired.alarm.together} periods together, "
        return f"over the {fired.alarm.together} periods up to {name} together, "
    return "" if fired.period is None else f"in {name}, "


def _gravest_first(found: ReviewEvidence) -> list[list[Fired]]:
    """Each list makes one clause. Where a group is named, fewer events come after any other change."""

    def rank(each: Fired) -> tuple[int, int, bool, str]:
        alarm, tier = each.alarm, 1
        if alarm.trigger == SAFETY_LIMIT or (alarm.trigger == GROUP and found.finding.confined):
            tier = 0
        elif alarm.trigger in (GROUP, "oe_ratio") and not alarm.rose and GROUP in found.finding.triggered:
            tier = 2 if alarm.trigger == "oe_ratio" else 3
        return tier, list(CLAUSES).index(alarm.trigger), not alarm.rose, _when(each, found)

    return [list(same) for _, same in groupby(sorted(found.finding.fired, key=rank), rank)]


def _what_moved(fired: list[list[Fired]], found: ReviewEvidence) -> str:
    sentences = []
    for when, same in groupby(fired, lambda alike: _when(alike[0], found)):
        clauses = _clauses((each.alarm for alike in same for each in alike), found)
        sentences.append(formats.capital(f"{when}{', and '.join(clauses)}."))
    return " ".join(sentences)


def _doubts(doubts: list[Doubt], plan: Plan) -> str:
    def said(doubt: Doubt) -> str:
        share = "many" if math.isnan(doubt.share) else formats.percent(doubt.share)
        return GAPS[doubt.gap].format(
            share=share, column=plan.label(doubt.column), where=_where([doubt], plan)
        )

    return f"{formats.capital('; '.join(map(said, doubts)))}."


def _rows(found: ReviewEvidence) -> str:
    about, finding = found.source, found.finding
    rows = f"{rows_judged(about)} with {formats.counted(about.events, 'event')}"
    if math.isnan(about.n):
        rows = f"too few {about.plan.wording.rows} to show"
    if finding.is_late:
        return f"{rows} from {formats.listing(history.label(found.periods[at], at) for at in finding.new)}"
    return rows


def _not_covered(found: ReviewEvidence) -> list[str]:
    """The sites and days of which nothing is known, so that no verdict is taken to speak for them."""
    left, plan, said = found.finding.unreviewed, found.source.plan, []
    for sites, when in [(left.sites, ""), (left.sites_at_times, " for part of the time")]:
        if where := _where([Group(plan.site or "", site) for site in sites], plan):
            said.append(f"This does not cover {where}{when}, with few rows to judge or none.")
    if found.record.plan.site and not plan.site:
        said.append("The extract names no sites, so none was checked by itself.")
    days = [history.span(*each) for each in left.days]
    if left.after:
        days.append(f"the days after {history.span(left.after, left.after)}")
    if days:
        said.append(f"Not yet reviewed: {formats.listing(days, SPANS_SHOWN)}.")
    return said


def _how_to_cover(found: ReviewEvidence) -> str:
    left, days = found.finding.unreviewed, found.source.plan.follow_up_days
    recent = (
        f"The last rows are too recent for {days} days of follow-up, unless the extract's date is later. "
    )
    advice = "Days not yet reviewed are judged whenever an extract holds them with their outcomes."
    return (recent if left.after else "") + (advice if left.after or left.days else "")


def _safety_limit(found: ReviewEvidence) -> str:
    """Its state on the new rows, unless its trigger has spoken."""
    if not (found.decision and (safety := found.decision.safety)) or SAFETY_LIMIT in found.finding.triggered:
        return ""
    if math.isnan(found.observed[AMONG_SENT_HOME].estimate):  # with the trigger, it could fix a hidden count
        return ""
    limit = f"the safety limit of {formats.threshold(safety.limit)}"
    return {
        Safety.MET: f"These rows meet {limit}.",
        Safety.NOT_MET: f"These rows are over {limit}, though not by enough to fire its trigger.",
        Safety.CANNOT_TELL: f"These rows cannot tell whether {limit} is met.",
        Safety.WITHHELD: "",
    }[safety.verdicts[found.decision.position]]


def _verdict(found: ReviewEvidence) -> str:
    finding, plan, minutes = found.finding, found.source.plan, found.record.minutes
    rows = _rows(found)
    moved = _what_moved(_gravest_first(found)[:IN_THE_ANSWER], found)
    if finding.verdict is Verdict.NO_OUTCOMES:
        text = "No outcomes yet, so there is no verdict on safety."
        if finding.doubts:
            return f"{text} Check the data too. {_doubts(finding.doubts, plan)}"
        return f"{text} {moved or 'What can be checked without them fired no trigger.'}"
    if finding.verdict is Verdict.CHECK_DATA:
        return f"Check the data: there is no verdict on the rule. {_doubts(finding.doubts, plan)}"
    if finding.verdict is Verdict.NOT_ADOPTED:
        decided = "rejected" if minutes.decision == "reject" else "deferred"
        return f"Not adopted: this rule was {decided}, so this is no verdict on its use. " + (
            moved or f"On {rows}, no trigger fired."
        )
    if finding.verdict is Verdict.INVESTIGATE:
        rest = " Elsewhere no change in the level of risk is shown." if finding.confined else ""
        return f"Investigate. {moved}{rest}"
    if finding.verdict is Verdict.KEEP:
        return f"Keep the rule. On {rows}, no trigger fired. {_safety_limit(found)}".strip()
    needed = minutes.triggers.fewest_events
    return f"Too few events to tell. On {rows} no trigger fired, but a verdict needs {needed}."


def answer(found: ReviewEvidence) -> str:
    finding = found.finding
    if finding.same_file:
        return (
            "This is the very file that the model was fitted on, so it says nothing new. "
            "A review needs a later extract."
        )
    if finding.nothing_new and finding.overlap_is_checked:
        return " ".join(["This extract was reviewed before, so it says nothing new.", *_not_covered(found)])
    if finding.nothing_new:
        return (
            "These are the very rows that were used before, at signing or in a review, so they say nothing "
            "new. A review needs a later extract."
        )
    if finding.doubts:
        return _verdict(found)
    said = [_verdict(found), *_not_covered(found)]
    if not finding.overlap_is_checked:
        said.append("With no dates, overlap with the rows already used cannot be ruled out.")
    return " ".join(said)


def _main_figures(found: ReviewEvidence) -> str:
    words = review.words_of(found.record)

    def against_promise(name: str) -> tuple[str, str]:
        return measures.shown(name, found.observed[name]), formats.percent(found.promised[name].estimate)

    if math.isnan(found.observed["admission_rate"].estimate + found.promised["admission_rate"].estimate):
        return ""
    now, then = against_promise("admission_rate")
    text = f"Of {rows_judged(found.source)}, the rule would {words.act} {now}, against {then} promised."
    home = found.observed.get(AMONG_SENT_HOME)
    if home and not math.isnan(home.estimate + found.promised[AMONG_SENT_HOME].estimate):
        now, then = against_promise(AMONG_SENT_HOME)
        text += f" Of the rest, {now} had an event, against {then}."
    if found.followed and not math.isnan(found.followed.estimate):
        recorded = formats.counted(found.finding.decisions, "recorded decision")
        text += f" What was done agreed with it in {formats.percent(found.followed.estimate)} of {recorded}."
    return text


def _to_watch(found: ReviewEvidence) -> str:
    """The groups that stand out in these rows, though not enough to fire a trigger."""
    finding = found.finding
    fired = {(each.alarm.column, each.alarm.group) for each in finding.fired if each.alarm.trigger == GROUP}
    clauses = _clauses([each for each in finding.moved if (each.column, each.group) not in fired], found)
    return f"To watch, though it fired no trigger of its own: {'; '.join(clauses)}." if clauses else ""


def explanation(found: ReviewEvidence) -> list[str]:
    """What follows the answer: the main figures, and whatever else moved."""
    finding = found.finding
    if finding.same_file:
        return []
    if finding.nothing_new:
        return list(filter(None, [_how_to_cover(found)]))
    if finding.doubts:
        moved = _what_moved(_gravest_first(found), found)
        advice = (
            "The rows that remain may not stand for the period. Correct the extract, and review it again."
        )
        return [advice, f"Triggers fired even on those rows. {moved}" if moved else ""]
    others = _what_moved(_gravest_first(found)[IN_THE_ANSWER:], found)
    alarmed = [
        history.label(each, at)
        for at, each in enumerate(found.periods)
        if each.verdict is Verdict.INVESTIGATE and at not in finding.new
    ]
    reminder = ""
    if alarmed and finding.verdict is not Verdict.INVESTIGATE:
        reminder = f"An earlier verdict was to investigate: {formats.listing(alarmed)}."
    safety = "" if finding.verdict is Verdict.KEEP else _safety_limit(found)
    figures = " ".join(filter(None, [others, _main_figures(found), safety]))
    return list(filter(None, [figures, _to_watch(found), reminder, _how_to_cover(found)]))


def applied(found: ReviewEvidence) -> str:
    """The ratio really being applied, against the one that was signed."""
    if (decision := found.decision) is None or found.finding.doubts:
        return ""
    opening = "Signed at" if found.record.minutes.decision else "Set to"
    scale = Scale.named("week", decision.per_week)
    return applied_sentences(decision, found.source, scale, opening)[decision.position]


def rows_used(found: ReviewEvidence) -> str:
    """What was left out and what was converted, in a line or two."""
    about, flow = found.source, found.source.flow
    steps = dict(flow.loc[flow["left_out"], ["step", "rows"]].to_numpy())
    steps |= {step.reason: step.rows for step in about.set_aside}
    left_out = [f"{step} ({formats.count(rows)})" for step, rows in steps.items()]
    not_inputs = ["", about.plan.date, *(about.plan.repeats.columns if about.plan.repeats else [])]
    converted = [note for note in about.notes if note.count_ and note.column not in not_inputs]
    converted.sort(key=lambda note: -(note.count_ or 0))
    read = [f"{about.plan.label(note.column)}: {note.text} ({note.count_:,})" for note in converted]
    text = f"Left out: {'; '.join(left_out)}." if left_out else "No row was left out."
    if read[NOTES_SHOWN:]:
        read[NOTES_SHOWN:] = [f"and {len(read) - NOTES_SHOWN} more"]
    return f"{text} {'; '.join(read)}." if read else text


def why_no_outcomes(plan: Plan) -> str:
    why = f"The column “{plan.outcome}” is absent or empty"
    if plan.date and plan.follow_up_days:
        why += f", or the rows are too recent for {plan.follow_up_days} days of follow-up, "
        why += "in which case a later date of the extract may help"
    return f"{why}. These rows join the history when they are reviewed with their outcomes."


def about_remedies(found: ReviewEvidence) -> str:
    if found.record.model.is_rule:
        return ""  # it has no risks to update
    if found.finding.confined:
        where = _where(found.finding.moved, found.source.plan)
        return (
            f"No update is offered: it would move everyone's risks, and the change is shown only in {where}. "
            "Look there for the cause, such as a new assay, pathway or way of coding."
        )
    if found.finding.is_late and found.finding.score_has_moved:
        return "No update is offered: it would be learned from these rows, and later ones have been reviewed."
    return comparison.remedies_note(found.remedies) if found.finding.allows_a_remedy else ""
