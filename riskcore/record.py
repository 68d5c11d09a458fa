"""The record of a decision: what was chosen, by whom, and what was promised. It holds no patient rows."""

import datetime
import hashlib
from importlib.metadata import version
from typing import Literal

import numpy as np
from pydantic import Field

from riskcore.analysis import Analysis, Progress, analyse, quiet, remembered
from riskcore.decision.meeting import Meeting
from riskcore.decision.tally import ADMITTED, ALL, CAUGHT, EVENT, MISSED, Tally, tally_at
from riskcore.estimate import Estimate
from riskcore.evidence.inputs import Profile, profiles
from riskcore.evidence.performance import headline
from riskcore.evidence.subgroups import subgroups
from riskcore.extract.cells import Extract
from riskcore.extract.dates import to_date
from riskcore.model.model import Model
from riskcore.spec.data import Data
from riskcore.spec.plan import Plan
from riskcore.spec.problems import InputError
from riskcore.tidy import estimate_in, plain

LIBRARIES = ["riskcore", "numpy", "scipy", "pandas", "scikit-learn", "statsmodels"]
WATCHED = [
    "admission_rate", "events_among_sent_home", "oe_ratio", "calibration_in_the_large", "calibration_slope",
    "auc", "net_benefit",
]  # fmt: skip
GROUP_MEASURES = ["events_among_sent_home", "oe_ratio", "auc", "net_benefit"]
Text = Field(default="", max_length=5000)


class Interval(Data):
    estimate: float | None
    lower: float | None
    upper: float | None

    @classmethod
    def of(cls, value: Estimate) -> "Interval":
        return cls(**plain(value._replace(reason="")))

    @property
    def value(self) -> Estimate:
        return Estimate(*np.array([self.estimate, self.lower, self.upper], float))


class Triggers(Data):
    """A trigger fires when its measure has moved beyond chance and by more than this. None: not watched."""

    oe_ratio: float | None = Field(default=0.1, ge=0)
    calibration_slope: float | None = Field(default=0.1, ge=0)
    auc: float | None = Field(default=0.02, ge=0)
    admission_rate: float | None = Field(default=0.05, ge=0)
    events_among_sent_home: float | None = Field(default=0.0, ge=0)
    fewest_events: int = Field(default=30, ge=1)
    other: str = Text


class Minutes(Data):
    """What people write."""

    decision: Literal["adopt", "pilot", "defer", "reject"] | None = None
    reasons: str = Text
    dissent: str = Text
    names: str = Text
    review_date: datetime.date | None = None
    triggers: Triggers = Triggers()


class GroupPromise(Data):
    column: str
    group: str
    counts: dict[str, int]
    measures: dict[str, Interval]


class Promise(Data):
    counts: dict[str, int]
    measures: dict[str, Interval]
    groups: tuple[GroupPromise, ...]


class Record(Data):
    version: Literal[1] = 1
    marking: Literal["restricted"] = "restricted"
    created: datetime.date
    replaces: str | None = None
    software: dict[str, str]
    sha256: str
    synthetic: bool
    last_date: datetime.date | None
    plan: Plan
    model: Model
    frozen: bool
    meeting: Meeting
    minutes: Minutes
    promised: Promise
    inputs: dict[str, Profile]

    @property
    def reference(self) -> str:
        """A short name that changes when the data, the rule or the minutes do."""
        # Defaults are left out, so that a field added in a later version renames no record.
        signed = self.model_dump_json(
            include={"sha256", "plan", "model", "meeting", "minutes"}, exclude_defaults=True
        )
        return f"{self.created}-{hashlib.sha256(signed.encode()).hexdigest()[:8]}"


def software() -> dict[str, str]:
    return {name: version(name) for name in LIBRARIES}


def counted(tally: Tally) -> dict[str, Estimate]:
    """The watched measures that follow from counts alone."""
    return {
        "admission_rate": tally.rate(ADMITTED).at(0),
        "events_among_sent_home": tally.rate(EVENT, ~ADMITTED).at(0),
        "net_benefit": tally.net_benefit().at(0),
    }


@remembered
def watched(analysis: Analysis, ratio: float) -> dict[str, Estimate]:
    """The measures that a record promises and a review checks."""
    found = counted(tally_at(analysis.sample, ratio)) | headline(analysis, 0.0)
    return {name: found[name] for name in WATCHED}


@remembered
def promise(analysis: Analysis, ratio: float) -> Promise:
    tally = tally_at(analysis.sample, ratio)
    counts = {"n": ALL, "events": EVENT, "admitted": ADMITTED, "caught": CAUGHT, "missed": MISSED}
    return Promise(
        counts={name: int(tally.count(cells)[0]) for name, cells in counts.items()},
        measures={name: Interval.of(value) for name, value in watched(analysis, ratio).items()},
        groups=tuple(
            GroupPromise(
                column=row["column"],
                group=row["group"],
                measures={name: Interval.of(estimate_in(row, name)) for name in GROUP_MEASURES},
                counts={name: int(row[name]) for name in ("n", "events", "admitted", "missed")},
            )
            for row in subgroups(analysis, ratio, 0.0).to_dict("records")
        ),
    )


def make_record(
    analysis: Analysis,
    meeting: Meeting | None = None,
    minutes: Minutes | None = None,
    *,
    replaces: str | None = None,
) -> Record:
    """Freeze model A. Model B is made afresh from A whenever it is shown, so it cannot be recorded."""
    analysis, plan, meeting = analysis.exact, analysis.plan, meeting or Meeting()
    last = analysis.cohort.columns[plan.date].quantiles([1])[0] if plan.date else np.nan
    return Record(
        created=datetime.date.today(),
        replaces=replaces,
        software=software(),
        sha256=analysis.extract.sha256,
        synthetic=analysis.extract.synthetic,
        last_date=None if np.isnan(last) else to_date(last),
        plan=plan,
        model=analysis.model,
        frozen=analysis.frozen,
        meeting=meeting,
        minutes=minutes or Minutes(),
        promised=promise(analysis, meeting.ratio),
        inputs=profiles(analysis),
    )


def reproduce(record: Record, extract: Extract, *, progress: Progress = quiet) -> Analysis:
    """The analysis behind a record, from the same file."""
    if extract.sha256 != record.sha256:
        raise InputError("This is not the file that the record was made from. To check new data, use Review.")
    return analyse(extract, record.plan, model=record.model if record.frozen else None, progress=progress)


def mismatches(record: Record, analysis: Analysis, meeting: Meeting) -> list[str]:
    """What has changed since the record was made."""
    if analysis.extract.sha256 != record.sha256:
        return ["the file"]
    if analysis.plan != record.plan:
        return ["the plan"]
    now, then = promise(analysis.exact, record.meeting.ratio), record.promised
    found, recorded = ([each.measures[name].value[:3] for name in then.measures] for each in (now, then))
    same = {
        "the model's figures": now.counts == then.counts
        and np.allclose(found, recorded, atol=1e-6, equal_nan=True),
        "the cost ratio": meeting.ratio == record.meeting.ratio,
        "the limits or options": meeting.but(ratio=1) == record.meeting.but(ratio=1),
    }
    return [name for name, holds in same.items() if not holds]
