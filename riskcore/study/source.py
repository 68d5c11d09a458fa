"""Where an analysis's figures come from: the file, the plan, and what became of every row."""

from dataclasses import dataclass
from enum import Enum, auto

import pandas as pd

from riskcore.extract.cells import Note
from riskcore.spec.plan import Plan
from riskcore.study.analysis import Analysis
from riskcore.study.memo import remembered

SHORTEST_SPAN_DAYS = 7


class Origin(Enum):
    """How model A came by its risks."""

    FITTED = auto()
    POINTS = auto()
    SUPPLIED = auto()


@dataclass(frozen=True)
class Source:
    """`n` and `events` are of the judged rows. `flow` has the columns step, left_out, rows and events."""

    name: str
    sha256: str
    synthetic: bool
    plan: Plan
    origin: Origin
    recalibrated: bool
    frozen: bool
    is_split: bool
    n: float
    events: float
    per_week: float | None
    flow: pd.DataFrame
    notes: list[Note]


def _flow(analysis: Analysis) -> pd.DataFrame:
    ledger, held, outcome = (
        analysis.ledger,
        analysis.held_out,
        analysis.cohort[analysis.plan.outcome].to_numpy(),
    )
    steps = [("Rows read", False, ledger.rows_read, ledger.events_read)]
    steps += [(step.reason, True, step.rows, step.events) for step in ledger.steps]
    steps.append(("Analysed", False, len(outcome), outcome.sum()))
    if not held.all():
        steps.append(("Used to fit", False, (~held).sum(), outcome[~held].sum()))
        steps.append(("Held out to judge", False, held.sum(), outcome[held].sum()))
    return pd.DataFrame(steps, columns=["step", "left_out", "rows", "events"])


def _rows_per_week(cohort: pd.DataFrame, plan: Plan) -> float | None:
    if plan.date is None:
        return None
    days = (cohort[plan.date].max() - cohort[plan.date].min()).days + 1
    return 7 * len(cohort) / days if days >= SHORTEST_SPAN_DAYS else None


def _origin(analysis: Analysis) -> Origin:
    if analysis.model.training is None:
        return Origin.SUPPLIED
    return Origin.POINTS if analysis.plan.primary_score else Origin.FITTED


@remembered
def source_of(analysis: Analysis) -> Source:
    extract, plan = analysis.extract, analysis.plan
    return Source(
        name=extract.name,
        sha256=extract.sha256,
        synthetic=extract.synthetic,
        plan=plan,
        origin=_origin(analysis),
        recalibrated=analysis.model.recalibrated,
        frozen=analysis.frozen,
        is_split=not analysis.held_out.all(),
        n=len(analysis.judged),
        events=int(analysis.judged[plan.outcome].sum()),
        per_week=_rows_per_week(analysis.cohort, plan),
        flow=_flow(analysis),
        notes=analysis.ledger.notes,
    )
