"""Is the rule that was signed still safe?"""

from dataclasses import dataclass

from riskcore.core.estimate import allowing_for, difference
from riskcore.spec.record import Record
from riskcore.study.breakdown import Measures
from riskcore.study.record import promised_measures

KEEP, INVESTIGATE, TOO_FEW = "keep", "investigate", "too few events to tell"
SAFETY_LIMIT = "safety_limit"
RISE, FALL, EITHER = 1, -1, 0
DIRECTION_THAT_MATTERS = {
    "admission_rate": EITHER,
    "events_among_sent_home": RISE,
    "oe_ratio": EITHER,
    "calibration_slope": EITHER,
    "auc": FALL,
}


@dataclass(frozen=True)
class ReviewFinding:
    verdict: str
    triggered: list[str]
    same_file: bool


def _triggered(record: Record, observed: Measures) -> list[str]:
    """The triggers that fire, allowing for how many are watched."""
    promised, limit = promised_measures(record.promised), record.meeting.safety_limit
    tolerances = {name: getattr(record.minutes.triggers, name) for name in DIRECTION_THAT_MATTERS}
    tolerances = {name: size for name, size in tolerances.items() if size is not None}
    looks, fired = len(tolerances) + (limit is not None), []
    for name, tolerance in tolerances.items():
        change = allowing_for(difference(observed[name], promised[name]), looks)
        matters = abs(change.estimate) > tolerance and DIRECTION_THAT_MATTERS[name] * change.estimate >= 0
        if matters and change.excludes(0):
            fired.append(name)
    if limit and allowing_for(observed["events_among_sent_home"], looks).lower > limit:
        fired.append(SAFETY_LIMIT)
    return fired


def review_finding(record: Record, observed: Measures, events: int, same_file: bool) -> ReviewFinding:
    if same_file:
        return ReviewFinding(TOO_FEW, [], same_file)
    if triggered := _triggered(record, observed):
        return ReviewFinding(INVESTIGATE, triggered, same_file)
    return ReviewFinding(TOO_FEW if events < record.minutes.triggers.fewest_events else KEEP, [], same_file)
