"""Where an analysis's figures come from: the file, the plan, and what became of every row."""

from dataclasses import dataclass
from enum import Enum, auto

import pandas as pd

from riskcore.extract.cells import Note
from riskcore.extract.cohort import Step, patients
from riskcore.spec.plan import Plan
from riskcore.study.analysis import Analysis
from riskcore.study.memo import remembered
from riskcore.study.split import fits_on, shares_a_patient

SHORTEST_SPAN_DAYS = 7
STAYS = "Stays, each with its highest score"
NEITHER_SIDE = "Neither: other rows of the patients held out"


class Origin(Enum):
    """How model A came by its risks."""

    FITTED = auto()
    POINTS = auto()
    SUPPLIED = auto()
    RULE = auto()


class Judged(Enum):
    """How the rows that judge model A stand to those that it learned from."""

    HELD_OUT = auto()
    FOLD_BY_FOLD = auto()
    ON_ITS_OWN_ROWS = auto()  # a map from points, or a recalibration, learned from every row
    NOTHING_LEARNED = auto()


@dataclass(frozen=True)
class Source:
    """`n` and `events` are of the judged rows. `flow` has step, left_out, rows, events and is_total.

    set_aside: the events that no repeated score could be judged on.
    """

    name: str
    sha256: str
    synthetic: bool
    plan: Plan
    origin: Origin
    recalibrated: bool
    frozen: bool
    judged: Judged
    patients_on_both_sides: float
    sites_left_out: list[str]
    n: float
    events: float
    per_week: float | None
    flow: pd.DataFrame
    notes: list[Note]
    set_aside: list[Step]

    @property
    def is_split(self) -> bool:
        return self.judged is Judged.HELD_OUT


def _flow(analysis: Analysis) -> pd.DataFrame:
    ledger, held = analysis.ledger, analysis.held_out
    outcome = analysis.cohort[analysis.plan.outcome].to_numpy()
    steps = [("Rows read", False, ledger.rows_read, ledger.events_read)]
    steps += [(step.reason, True, step.rows, step.events) for step in ledger.steps]
    if analysis.plan.repeats:
        stays = ledger.rows_read - sum(step.rows for step in ledger.steps[: ledger.merged])
        steps.insert(1 + ledger.merged, (STAYS, False, stays, ledger.events_read))
    steps.append(("Analysed", False, len(outcome), outcome.sum()))
    if not held.all():
        used = fits_on(analysis.cohort, analysis.plan, held)
        sides = {"Used to fit": used, "Held out to judge": held, NEITHER_SIDE: ~used & ~held}
        steps += [
            (name, False, rows.sum(), outcome[rows].sum()) for name, rows in sides.items() if rows.any()
        ]
    flow = pd.DataFrame(steps, columns=["step", "left_out", "rows", "events"])
    return flow.assign(
        is_total=flow["step"].isin(["Rows read", STAYS, *([] if held.all() else ["Analysed"])])
    )


def _rows_per_week(rows: float, cohort: pd.DataFrame, plan: Plan) -> float | None:
    if plan.date is None:
        return None
    days = (cohort[plan.date].max() - cohort[plan.date].min()).days + 1
    return 7 * rows / days if days >= SHORTEST_SPAN_DAYS else None


def _origin(analysis: Analysis) -> Origin:
    if analysis.model.is_rule:
        return Origin.RULE
    if analysis.model.training is None:
        return Origin.SUPPLIED
    return Origin.POINTS if analysis.plan.primary_score else Origin.FITTED


def _judged(analysis: Analysis) -> Judged:
    model = analysis.model
    if not analysis.held_out.all():
        return Judged.HELD_OUT
    if analysis.frozen or not (model.training or model.recalibrated):
        return Judged.NOTHING_LEARNED
    return Judged.FOLD_BY_FOLD if model.folds else Judged.ON_ITS_OWN_ROWS


def _patients_on_both_sides(analysis: Analysis) -> int:
    if analysis.plan.split.method != "file-order":
        return 0
    return len(set(patients(analysis.cohort)[shares_a_patient(analysis.cohort, analysis.held_out)]))


def _sites_left_out(analysis: Analysis) -> list[str]:
    """The file's sites that have no row among those judged."""
    if analysis.plan.site is None:
        return []
    return [
        site
        for site, rows in analysis.judged[analysis.plan.site].value_counts(sort=False).items()
        if not rows
    ]


@remembered
def source_of(analysis: Analysis) -> Source:
    extract, plan, whole = analysis.extract, analysis.plan, analysis.whole or analysis
    with_those_unscored = 1 + whole.ledger.without_score / len(whole.cohort)
    return Source(
        name=extract.name,
        sha256=extract.sha256,
        synthetic=extract.synthetic,
        plan=plan,
        origin=_origin(analysis),
        recalibrated=analysis.model.recalibrated,
        frozen=analysis.frozen,
        judged=_judged(whole),
        patients_on_both_sides=_patients_on_both_sides(whole),
        sites_left_out=_sites_left_out(whole),
        n=len(analysis.judged),
        events=int(analysis.judged[plan.outcome].sum()),
        per_week=_rows_per_week(len(analysis.cohort) * with_those_unscored, whole.cohort, plan),
        flow=_flow(whole),
        notes=analysis.ledger.notes,
        set_aside=list(analysis.ledger.set_aside),
    )
