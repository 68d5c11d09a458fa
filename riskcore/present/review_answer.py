"""Is the rule that we signed still safe? A review's verdict in clinical words."""

import math
from itertools import groupby

from riskcore.present import comparison, formats, history, measures, review
from riskcore.present.scale import Scale
from riskcore.present.source import group_label, rows_judged
from riskcore.present.verdicts import applied_sentences
from riskcore.spec.history import Alarm, Verdict
from riskcore.spec.plan import Plan
from riskcore.study.findings.doubts import Doubt, Gap
from riskcore.study.findings.review import Fired
from riskcore.study.findings.triggers import AMONG_SENT_HOME, FOLLOWED, GROUP, OVERRIDDEN, SAFETY_LIMIT
from riskcore.study.review_evidence import ReviewEvidence

# For each trigger, gravest first: what is said if it fell, and if it rose.
CLAUSES = {
    SAFETY_LIMIT: ("", "events among those who would be {spared} broke the safety limit"),
    OVERRIDDEN: (
        "the rule was not followed: most of those it would {act} were {spared}",
        "the rule was not followed: most of those who would be {spared} were {acted}",
    ),
    GROUP: (
        "{where} had fewer events for its predicted risks than the rest",
        "{where} had more events for its predicted risks than the rest",
    ),
    AMONG_SENT_HOME: ("", "events among those who would be {spared} were more common than promised"),
    "oe_ratio": (
        "there were fewer events for the same predicted risks than at signing",
        "there were more events for the same predicted risks than at signing",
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
    Gap.LEFT_OUT: "{share} of the new rows lack a value that is needed, and were left out",
    Gap.FILLED_IN: "{column} is missing in {share} of the rows, far more than at signing",
    Gap.UNSEEN: "{column} has a category that the model never saw in {share} of the rows",
}
IN_THE_ANSWER, NOTES_SHOWN = 2, 3


def _where(alarm: Alarm, plan: Plan) -> str:
    return f"“{group_label(plan, alarm.column, alarm.group)}”"


def _clause(alarm: Alarm, found: ReviewEvidence) -> str:
    where = _where(alarm, found.source.plan)
    places = {"where": where, "at": f" at {where}" if alarm.group else ""}
    return CLAUSES[alarm.trigger][alarm.rose].format_map(dict(review.words_of(found.record)) | places)


def _when(fired: Fired, found: ReviewEvidence) -> str:
    new = len(found.finding.periods)
    at = len(found.periods) - new + (new - 1 if fired.period is None else fired.period)
    name = history.label(found.periods[at], at)
    if fired.alarm.together > 1:
        if at == len(found.periods) - 1:
            return f"over the last {fired.alarm.together} periods together, "
        return f"over the {fired.alarm.together} periods up to {name} together, "
    return "" if fired.period is None else f"in {name}, "


def _gravest_first(found: ReviewEvidence) -> list[Fired]:
    def rank(each: Fired) -> tuple[bool, int]:
        is_the_cause = found.finding.confined and each.alarm.trigger == GROUP
        return not is_the_cause, list(CLAUSES).index(each.alarm.trigger)

    return sorted(found.finding.fired, key=rank)


def _what_moved(fired: list[Fired], found: ReviewEvidence) -> str:
    return " ".join(
        formats.capital(f"{when}{', and '.join(_clause(each.alarm, found) for each in same)}.")
        for when, same in groupby(fired, lambda each: _when(each, found))
    )


def _doubts(doubts: list[Doubt], plan: Plan) -> str:
    def share(doubt: Doubt) -> str:
        return "many" if math.isnan(doubt.share) else formats.percent(doubt.share)

    said = [GAPS[each.gap].format(share=share(each), column=plan.label(each.column)) for each in doubts]
    return f"{formats.capital('; '.join(said))}."


def _verdict(found: ReviewEvidence) -> str:
    finding, plan, minutes = found.finding, found.source.plan, found.record.minutes
    rows = f"{rows_judged(found.source)} with {formats.counted(found.source.events, 'event')}"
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
        return f"Keep the rule. On {rows}, no trigger fired."
    needed = minutes.triggers.fewest_events
    return f"Too few events to tell. On {rows} no trigger fired, but a verdict needs {needed}."


def answer(found: ReviewEvidence) -> str:
    finding = found.finding
    if finding.same_file:
        return (
            "This is the very file that the model was fitted on, so it says nothing new. "
            "A review needs a later extract."
        )
    if finding.nothing_new:
        return (
            "These are the very rows that were used before, at signing or in a review, so they say nothing "
            "new. A review needs a later extract."
        )
    if finding.overlap_is_checked or finding.doubts:
        return _verdict(found)
    return f"{_verdict(found)} With no dates, overlap with the rows already used cannot be ruled out."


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
        text += f" What was done agreed with it in {formats.percent(found.followed.estimate)} of decisions."
    return text


def _to_watch(found: ReviewEvidence) -> str:
    """The groups that stand out in these rows, though not enough to fire a trigger."""
    finding = found.finding
    fired = {(each.alarm.column, each.alarm.group) for each in finding.fired if each.alarm.trigger == GROUP}
    clauses = [_clause(alarm, found) for alarm in finding.moved if (alarm.column, alarm.group) not in fired]
    return f"To watch, though it fired no trigger of its own: {'; '.join(clauses)}." if clauses else ""


def explanation(found: ReviewEvidence) -> list[str]:
    """What follows the answer: the main figures, and whatever else moved."""
    finding = found.finding
    if finding.nothing_new:
        return []
    if finding.doubts:
        moved = _what_moved(_gravest_first(found), found)
        advice = (
            "The rows that remain may not stand for the period. Correct the extract, and review it again."
        )
        return [advice, f"Triggers fired even on those rows. {moved}" if moved else ""]
    others = _what_moved(_gravest_first(found)[IN_THE_ANSWER:], found)
    earlier = found.periods[: len(found.periods) - len(finding.periods)]
    alarmed = [
        history.label(each, at) for at, each in enumerate(earlier) if each.verdict is Verdict.INVESTIGATE
    ]
    reminder = ""
    if alarmed and finding.verdict is not Verdict.INVESTIGATE:
        reminder = f"An earlier verdict was to investigate: {formats.listing(alarmed)}."
    return list(filter(None, [f"{others} {_main_figures(found)}".strip(), _to_watch(found), reminder]))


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
    left_out = [
        f"{step} ({formats.count(rows)})"
        for step, rows in flow.loc[flow["left_out"], ["step", "rows"]].to_numpy()
    ]
    converted = [note for note in about.notes if note.count_ and note.column not in ("", about.plan.date)]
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
        where = formats.listing(_where(alarm, found.source.plan) for alarm in found.finding.moved)
        return (
            f"No update is offered: it would move everyone's risks, and the change is shown only in {where}. "
            "Look there for the cause, such as a new assay, pathway or way of coding."
        )
    return comparison.remedies_note(found.remedies) if found.finding.allows_a_remedy else ""
