"""Check a signed rule on a new extract. Nothing is learned from the new file."""

import datetime
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.special import bdtrik, ndtri

from riskcore.analysis import Analysis, Progress, analyse, quiet
from riskcore.decision.tally import event_rate, tally_at
from riskcore.estimate import HIDDEN, Estimate, Z, unknown
from riskcore.evidence.inputs import drift
from riskcore.evidence.performance import remedies
from riskcore.evidence.subgroups import FALSE_ALARMS, subgroups
from riskcore.extract.cells import Extract
from riskcore.extract.read import read_extract
from riskcore.record import (
    GROUP_MEASURES,
    GroupPromise,
    Minutes,
    Promise,
    Record,
    counted,
    make_record,
    reproduce,
    watched,
)
from riskcore.sample import Sample
from riskcore.spec.plan import Plan, Split
from riskcore.spec.problems import InputError
from riskcore.tidy import columns

KEEP, INVESTIGATE, TOO_FEW = "keep", "investigate", "too few events to tell"
SAFETY_LIMIT = "safety_limit"
# The direction of change that matters: 1 for a rise, -1 for a fall, 0 for either.
DIRECTIONS = {
    "admission_rate": 0,
    "events_among_sent_home": 1,
    "oe_ratio": 0,
    "calibration_slope": 0,
    "auc": -1,
}
CONTROL = 0.001  # each tail of a month's limits


def difference(now: Estimate, then: Estimate, widen: float = 1.0) -> Estimate:
    """Of two independent estimates, from their own intervals (Zou and Donner's MOVER)."""
    change = now.estimate - then.estimate
    down = np.hypot(now.estimate - now.lower, then.upper - then.estimate)
    up = np.hypot(now.upper - now.estimate, then.estimate - then.lower)
    return Estimate(change, change - widen * down, change + widen * up)


def _promised(promise: Promise | GroupPromise, ratio: float, rounded: bool) -> dict[str, Estimate]:
    """A record's figures. For a circulation copy they are rebuilt from its rounded counts, or hidden."""
    stored = {name: interval.value for name, interval in promise.measures.items()}
    if not rounded:
        return stored
    n, events, admitted, missed = (promise.counts[name] for name in ("n", "events", "admitted", "missed"))
    caught = events - missed
    cell = np.repeat(np.arange(4), [n - admitted - missed, admitted - caught, missed, caught])
    exact = Sample(cell >= 2, cell % 2.0)
    copy = replace(exact, rounded=True)
    before, after = (counted(tally_at(s, ratio)) | {"oe_ratio": event_rate(s)} for s in (exact, copy))
    if events:
        per_expected = stored["oe_ratio"].estimate * n / events
        before["oe_ratio"], after["oe_ratio"] = (s["oe_ratio"].times(per_expected) for s in (before, after))
    else:
        del after["oe_ratio"]
    shown = {}
    for name, value in stored.items():
        if name not in after:
            shown[name] = unknown(HIDDEN) if copy.hidden else value.coarse()
            continue
        # Counts alone know nothing of re-attendances, so the stored interval's extra width is kept.
        widen = round(value.error / before[name].error, 2) if before[name].error else 1
        shown[name] = difference(after[name], Estimate(0, 0, 0), widen)
    return shown


@dataclass(frozen=True, eq=False, repr=False)
class Review:
    record: Record
    analysis: Analysis

    @property
    def same_file(self) -> bool:
        return self.analysis.extract.sha256 == self.record.sha256

    @property
    def ratio(self) -> float:
        return self.record.meeting.ratio

    @property
    def circulated(self) -> "Review":
        return replace(self, analysis=self.analysis.circulated)

    @cached_property
    def triggered(self) -> list[str]:
        """The triggers that fire on the exact figures, allowing for how many are watched."""
        triggers, limit = self.record.minutes.triggers, self.record.meeting.safety_limit
        tolerances = {name: size for name in DIRECTIONS if (size := getattr(triggers, name)) is not None}
        now = watched(self.analysis.exact, self.ratio)
        widen = -ndtri(FALSE_ALARMS / 2 / max(len(tolerances) + (limit is not None), 1)) / Z
        fired = []
        for name, tolerance in tolerances.items():
            change = difference(now[name], self.record.promised.measures[name].value, widen)
            matters = abs(change.estimate) > tolerance and DIRECTIONS[name] * change.estimate >= 0
            if matters and change.excludes(0):
                fired.append(name)
        missed = now["events_among_sent_home"]
        if limit and difference(missed, Estimate(limit, limit, limit), widen).lower > 0:
            fired.append(SAFETY_LIMIT)
        return [] if self.same_file else fired

    @property
    def verdict(self) -> str:
        few = self.analysis.sample.outcome.sum() < self.record.minutes.triggers.fewest_events
        return INVESTIGATE if self.triggered else TOO_FEW if few or self.same_file else KEEP

    @cached_property
    def comparison(self) -> pd.DataFrame:
        promised, rows = _promised(self.record.promised, self.ratio, self.analysis.rounded), []
        for name, now in watched(self.analysis, self.ratio).items():
            then = promised[name]
            estimates = columns(promised=then, observed=now, change=difference(now, then))
            rows.append({"measure": name, **estimates, "triggered": name in self.triggered})
        return pd.DataFrame(rows)

    @cached_property
    def groups(self) -> pd.DataFrame:
        promised, rows = {(g.column, g.group.casefold()): g for g in self.record.promised.groups}, []
        for row in subgroups(self.analysis, self.ratio, 0.0).to_dict("records"):
            group = promised.get((row["column"], row["group"].casefold()))
            then = _promised(group, self.ratio, self.analysis.rounded) if group else {}
            estimates = {
                f"promised_{name}": then.get(name, unknown("a new group")) for name in GROUP_MEASURES
            }
            rows.append(row | columns(**estimates))
        return pd.DataFrame(rows)

    @cached_property
    def inputs(self) -> pd.DataFrame:
        return drift(self.analysis, self.record.inputs)

    @cached_property
    def months(self) -> pd.DataFrame:
        """Each month's event rate, with the binomial limits that the model's own risks give."""
        date, rows = self.analysis.plan.date, []
        if date is None:
            return pd.DataFrame()
        days = self.analysis.evaluation.columns[date]
        month = np.where(np.isnan(days.distinct), np.iinfo(np.int64).min, days.distinct)
        month = month.astype(np.int64).astype("datetime64[D]").astype("datetime64[M]")[days.codes]
        for each in np.unique(month[~np.isnat(month)]):
            part = self.analysis.sample.take(month == each)
            expected = float(part.risk.mean())
            low, high = (
                np.ceil(np.nan_to_num(bdtrik([CONTROL, 1 - CONTROL], part.size, expected))) / part.size
            )
            rows.append(
                {"month": str(each), "n": part.size, "events": part.events, "expected": expected}
                | {"observed": event_rate(part).estimate, "low": low, "high": high}
            )
        return pd.DataFrame(rows)

    def adopt(self, remedy: str, minutes: Minutes | None = None) -> Record:
        """A record of the updated model, judged on rows that the update did not learn from."""
        minutes, found = minutes or Minutes(triggers=self.record.minutes.triggers), remedies(self.analysis)
        if remedy not in found:
            advice = (
                f"Choose one of: {', '.join(found)}." if found else "It has too few events to learn from."
            )
            raise InputError(f"The remedy “{remedy}” cannot be learned from this extract. {advice}")
        return make_record(found[remedy], self.record.meeting, minutes, replaces=self.record.reference)


def review_plan(record: Record, extracted_on: datetime.date | None = None) -> Plan:
    """The record's plan for a new file: every new row is judged, and units are checked against the old."""
    plan = record.plan
    lead = plan.lead if plan.lead in plan.scores else None
    plan = plan.but(
        scores=[lead] if lead else [],
        decoys=[],
        optional=list(dict.fromkeys(filter(None, [*plan.optional, plan.practice, *plan.subgroups]))),
        split=Split(method="none", share=plan.split.share, seed=plan.split.seed),
        after=record.last_date,
        # With no date given, the extract is taken to be as old as its last row: the cautious reading.
        extracted_on=extracted_on or record.last_date,
        answers={
            key: answer for key, answer in plan.answers.items() if ":unit-" not in key or answer != "keep"
        },
    )
    for name, before in record.inputs.items():
        converted = any(key.startswith(f"{name}:unit-") for key in plan.answers)
        if before.typical and not converted and plan.column(name).scale in (None, "points"):
            plan = plan.with_column(name, typical=before.typical)
    return plan


def run_review(
    record: Record,
    extract: Extract | str | Path | bytes,
    *,
    extracted_on: datetime.date | None = None,
    answers: dict[str, str] | None = None,
    progress: Progress = quiet,
) -> Review:
    """Apply the record's frozen model. The file that it was fitted on gives the held-out rows again."""
    extract = extract if isinstance(extract, Extract) else read_extract(extract)
    if extract.sha256 == record.sha256:
        return Review(record, reproduce(record, extract, progress=progress))
    plan = review_plan(record, extracted_on)
    plan = plan.but(answers=plan.answers | (answers or {}))
    return Review(record, analyse(extract, plan, model=record.model, progress=progress))
