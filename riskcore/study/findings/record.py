"""Does what is open still match the record?"""

from enum import StrEnum

import numpy as np

from riskcore.spec.meeting import Meeting
from riskcore.spec.record import Record
from riskcore.study.analysis import Analysis
from riskcore.study.record import promise, promised_measures


class Changed(StrEnum):
    FILE = "the file"
    PLAN = "the plan"
    FIGURES = "the model's figures"
    RATIO = "the cost ratio"
    LIMITS = "the limits or options"


def changed_since(record: Record, analysis: Analysis, meeting: Meeting) -> list[Changed]:
    if analysis.extract.sha256 != record.sha256:
        return [Changed.FILE]
    if analysis.plan != record.plan_as_signed:
        return [Changed.PLAN]
    now, then = promise(analysis, record.meeting.ratio), record.promised
    found, recorded = promised_measures(now), promised_measures(then)
    same_measures = all(
        np.allclose(found[name][:3], recorded[name][:3], atol=1e-6, equal_nan=True) for name in recorded
    )
    holds = {
        Changed.FIGURES: now.counts == then.counts and same_measures,
        Changed.RATIO: meeting.ratio == record.meeting.ratio,
        Changed.LIMITS: meeting.model_copy(update={"ratio": record.meeting.ratio}) == record.meeting,
    }
    return [what for what, same in holds.items() if not same]
