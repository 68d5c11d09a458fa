"""Is the rule followed?"""

from riskcore.present import formats, review
from riskcore.spec.history import Followed
from riskcore.study.review_evidence import ReviewEvidence
from riskcore.study.saved import as_estimate


def _share(done: Followed) -> str:
    return formats.interval(as_estimate(done.share), formats.percent)


def answer(found: ReviewEvidence) -> str:
    words, done = review.words_of(found.record), found.finding.whole.adherence
    if found.followed is None:
        return (
            "The extract does not say what was actually done, so whether the rule is followed is not known."
        )
    share = formats.interval(found.followed, formats.percent)
    if done is None:  # a circulation copy
        return f"Share of decisions that agreed with the rule: {share}."
    now, then = done.overall, found.record.baseline and found.record.baseline.adherence
    text = f"Of {formats.counted(now.n, 'decision')}, {share} agreed with the rule"
    if then and then.overall.zones == now.zones:
        text += f", against {_share(then.overall)} before it was signed"
    return (
        f"{text}. In fact {formats.percent(now.acted / now.n)} were {words.acted}; by the rule, "
        f"{formats.percent(now.by_rule / now.n)} would have been."
    )


def table(found: ReviewEvidence) -> formats.Table:
    """Overrides each way and the events among them, for everyone and by site."""
    if (done := found.finding.whole.adherence) is None:
        return []
    plan, words = found.source.plan, review.words_of(found.record)
    more, less = (f"{formats.capital(side)} against the rule" for side in (words.acted, words.spared))
    if done.overall.zones > 2:
        more, less = "Given more care than the rule says", "Given less"

    def overrides(count: int, events: int) -> str:
        with_events = (
            f", with {formats.counted(events, 'event')}" if count and found.finding.has_outcomes else ""
        )
        return formats.count(count) + with_events

    return [
        {
            plan.label(plan.site) if plan.site else "Who": name,
            "Decisions": formats.count(each.n),
            "Agreed with the rule": _share(each),
            more: overrides(each.more, each.events_in_more),
            less: overrides(each.less, each.events_in_less),
        }
        for name, each in [("Everyone", done.overall), *done.sites.items()]
    ]
