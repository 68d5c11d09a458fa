"""Make the record of a decision, and restore the analysis behind one."""

import datetime
from functools import cache
from importlib.metadata import version

from riskcore.core.counts import ADMITTED, EVENT, Counts
from riskcore.core.decision import count_columns
from riskcore.core.estimate import estimate_in
from riskcore.extract.read import Readable, read_extract
from riskcore.spec.history import AlertLoad, Baseline
from riskcore.spec.meeting import Meeting
from riskcore.spec.problems import InputError
from riskcore.spec.record import (
    GROUP_MEASURES,
    LARGEST_HIDDEN_COUNT,
    PROMISED_COUNTS,
    WATCHED,
    GroupPromise,
    Minutes,
    Promise,
    Record,
)
from riskcore.study.alerts import alerts_of
from riskcore.study.analysis import Analysis, Progress, analyse, quiet
from riskcore.study.breakdown import Measures
from riskcore.study.followed import adherence
from riskcore.study.inputs import profiles
from riskcore.study.memo import remembered
from riskcore.study.performance import headline
from riskcore.study.saved import as_estimate, as_interval
from riskcore.study.source import source_of
from riskcore.study.strategies import model_a
from riskcore.study.subgroups import subgroups, subgroups_table
from riskcore.study.sweep import counts_of
from riskcore.study.zones import zone_counts

LIBRARIES = ["riskcore", "numpy", "scipy", "pandas", "scikit-learn", "statsmodels", "firthmodels"]


_version = cache(version)


def software() -> dict[str, str]:
    return {name: _version(name) for name in LIBRARIES}


def promised_measures(promise: Promise | GroupPromise) -> Measures:
    return {name: as_estimate(each) for name, each in promise.measures.items()}


def counted_measures(counts: Counts) -> Measures:
    """The watched measures that follow from one line of counts alone."""
    return {
        "admission_rate": counts.rate(ADMITTED).at(0),
        "events_among_sent_home": counts.rate(EVENT, ~ADMITTED).at(0),
        "net_benefit": counts.net_benefit().at(0),
    }


def watched(counts: Counts, measures: Measures) -> Measures:
    """The measures that a record promises and a review checks."""
    found = counted_measures(counts) | measures
    return {name: found[name] for name in WATCHED}


@remembered
def promise(analysis: Analysis, ratio: float) -> Promise:
    a = model_a(analysis)
    counts = counts_of(a, ratio)
    totals = count_columns(counts, *PROMISED_COUNTS)
    return Promise(
        counts={name: int(count[0]) for name, count in totals.items()},
        measures={name: as_interval(value) for name, value in watched(counts, headline(a)).items()},
        groups=tuple(
            GroupPromise(
                column=row["column"],
                group=row["group"],
                measures={name: as_interval(estimate_in(row, name)) for name in GROUP_MEASURES},
                counts={name: int(row[name]) for name in ("n", "events", "admitted", "missed")},
            )
            for row in subgroups_table(subgroups(analysis, a, ratio)).to_dict("records")
        ),
    )


def share_incomplete(analysis: Analysis) -> float:
    """Of the rows that the plan selects, those left out for want of an outcome or a needed value."""
    return analysis.ledger.incomplete / (analysis.ledger.incomplete + len(analysis.cohort))


def alert_load(analysis: Analysis, ratio: float) -> AlertLoad | None:
    if (found := alerts_of(analysis, model_a(analysis).label, (ratio,))) is None:
        return None
    is_shown = found.by_warning.sum() > LARGEST_HIDDEN_COUNT
    return AlertLoad(
        for_each_stay=found.alerts[0] / len(analysis.judged),
        warning_hours=as_interval(found.warning.at(0)) if is_shown else None,
    )


def share_incomplete_by_site(analysis: Analysis) -> dict[str, float]:
    kept = analysis.cohort[analysis.plan.site].value_counts().to_dict() if analysis.plan.site else {}
    lost = analysis.ledger.incomplete_by_site
    return {str(site): rows / (rows + kept.get(site, 0)) for site, rows in lost.items() if rows}


def _baseline(analysis: Analysis, meeting: Meeting) -> Baseline:
    return Baseline(
        fingerprints=analysis.ledger.fingerprints,
        incomplete=share_incomplete(analysis),
        incomplete_by_site=share_incomplete_by_site(analysis),
        per_week=source_of(analysis).per_week,
        adherence=adherence(analysis, meeting),
        zones=zone_counts(analysis, meeting.ratio, meeting.admit_ratio) if meeting.admit_ratio else {},
        alerting=alert_load(analysis, meeting.ratio),
    )


def make_record(
    analysis: Analysis,
    meeting: Meeting | None = None,
    minutes: Minutes | None = None,
    *,
    replaces: str | None = None,
) -> Record:
    """Freeze model A with the meeting's ratio and limits, the minutes, and the figures that it promises.

    `replaces` is the reference of an earlier record. Model B is a simulation, and is never recorded.
    """
    plan, meeting = analysis.plan, meeting or Meeting()
    dates = analysis.cohort[plan.date].dropna() if plan.date else None
    record = Record(
        created=datetime.date.today(),
        replaces=replaces,
        software=software(),
        sha256=analysis.extract.sha256,
        file_name=analysis.extract.name,
        synthetic=analysis.extract.synthetic,
        last_date=None if dates is None or dates.empty else dates.max().date(),
        plan=plan,
        model=analysis.model,
        frozen=analysis.frozen,
        meeting=meeting,
        minutes=minutes or Minutes(),
        promised=promise(analysis, meeting.ratio),
        inputs=profiles(analysis),
        baseline=_baseline(analysis, meeting),
    )
    return record.model_copy(deep=True)  # it shares no dictionary with the analysis


def reproduce(record: Record, extract: Readable, *, progress: Progress = quiet) -> Analysis:
    """The analysis behind a record, from the same file. Model A is the record's own, and is not refitted."""
    extract = read_extract(extract)
    if extract.sha256 != record.sha256:
        raise InputError("This is not the file that the record was made from. To check new data, use Review.")
    analysis = analyse(
        extract, record.plan_as_signed, model=record.model, frozen=record.frozen,
        as_signed=record.version == 1, progress=progress,
    )  # fmt: skip
    if record.version == 1 and promise(analysis, record.meeting.ratio).counts != record.promised.counts:
        raise InputError(
            f"The record's counts, of {record.promised.counts['n']:,} rows, came from a misreading of this "
            "file, and cannot be restored. Analyse the file afresh, and make a new record."
        )
    return analysis
