"""An analysis or a review as plain data: the Python API, and what `--json` prints."""

from typing import Any

import numpy as np
import pandas as pd

from riskcore.core.calibration import ratio_applied
from riskcore.core.counts import ADMITTED, ALL, EVENT, OTHER, Counts, threshold_at
from riskcore.core.decision import count_columns
from riskcore.core.estimate import Estimate, estimate_in
from riskcore.spec.history import Period
from riskcore.spec.meeting import DEFAULT_RATIO, DEFAULT_SHIFT, checked_ratio
from riskcore.study.alerts import alerts_of, stays_per_case
from riskcore.study.analysis import Analysis
from riskcore.study.evidence import gather_evidence
from riskcore.study.findings.calibration import calibration_finding
from riskcore.study.findings.groups import groups_finding
from riskcore.study.findings.missed import missed_finding
from riskcore.study.inputs import drift_table
from riskcore.study.performance import calibration_line, comparison_table, headline
from riskcore.study.predict import value_at_risk
from riskcore.study.review import Review
from riskcore.study.review_evidence import review_evidence
from riskcore.study.roles import Label
from riskcore.study.sites import sites
from riskcore.study.source import source_of
from riskcore.study.strategies import Strategy, b_if_any, model_a, model_b, strategies
from riskcore.study.sweep import counts_of, points_scores
from riskcore.study.zones import zone_counts


def plain(value: Any) -> Any:
    """As strict JSON holds it: what cannot be estimated is null."""
    if isinstance(value, Estimate):
        value = {key: part for key, part in value._asdict().items() if key != "reason" or part}
    if isinstance(value, pd.DataFrame):
        value = value.to_dict("records")
    if isinstance(value, np.ndarray | np.generic | pd.Series):
        value = value.tolist()
    if isinstance(value, dict):
        return {key: plain(part) for key, part in value.items()}
    if isinstance(value, list | tuple):
        return [plain(part) for part in value]
    return None if isinstance(value, float) and not np.isfinite(value) else value


def _figures(strategy: Strategy, ratio: float) -> dict[str, Any]:
    counts, measures = counts_of(strategy, ratio), headline(strategy)
    decision = {
        "ratio": ratio,
        "threshold": threshold_at(ratio),
        **{name: count[0] for name, count in count_columns(counts, "admitted", "caught", "missed").items()},
        "net_benefit": counts.net_benefit().at(0),
        "events_among_sent_home": counts.rate(EVENT, ~ADMITTED).at(0),
    }
    return {**measures, "brier": measures["brier"].estimate, "decision": decision}


def _alerts(analysis: Analysis, label: Label, counts: Counts) -> dict[str, Any]:
    if (found := alerts_of(analysis, label, tuple(counts.ratios.tolist()))) is None:
        return {}
    stays_a_day = (source_of(analysis).per_week or np.nan) / 7
    return {
        "alerts": int(found.alerts[0]),
        "alerts_a_day": found.alerts[0] / counts.count(ALL)[0] * stays_a_day,
        "median_warning_hours": found.warning.at(0),
        "stays_per_case": stays_per_case(counts).at(0),
    }


def _strategies(analysis: Analysis, ratio: float, b: Strategy | None) -> list[dict[str, Any]]:
    counted = {each.label: counts_of(each, ratio, model_a(analysis)) for each in strategies(analysis, b)}
    return [
        {"name": label.name}
        | {
            name: count[0]
            for name, count in count_columns(counts, "n", "admitted", "caught", "missed").items()
        }
        | {"net_benefit": counts.net_benefit().at(0), "against_a": counts.net_benefit(over=OTHER).at(0)}
        | _alerts(analysis, label, counts)
        for label, counts in counted.items()
    ]


def summary(
    analysis: Analysis,
    ratio: float = DEFAULT_RATIO,
    *,
    shift: float | None = DEFAULT_SHIFT,
    admit_ratio: float | None = None,
) -> dict[str, Any]:
    """The headline figures at a cost ratio, as strict JSON holds them.

    Returns the keys rows, evaluation, model_a, model_b and strategies; docs/interfaces.md has their contents.
    `shift` is model B's, in log-odds. With None there is no model B. An `admit_ratio` adds zones.
    """
    source, a = source_of(analysis), model_a(analysis)
    figures = {"model_a": _figures(a, checked_ratio(ratio))}
    decision = figures["model_a"]["decision"]
    decision["ratio_applied"] = ratio_applied(calibration_line(a), np.array([ratio])).at(0)
    if analysis.plan.primary_score in points_scores(analysis):
        decision["threshold_in_points"] = value_at_risk(analysis.model, threshold_at(ratio))
    decision |= _alerts(analysis, a.label, counts_of(a, ratio))
    if shift is not None:
        figures["model_b"] = _figures(model_b(analysis, shift) if shift else a, ratio)
    choices: dict[str, Any] = {"strategies": _strategies(analysis, ratio, b_if_any(analysis, shift))}
    if admit_ratio is not None:
        choices["zones"] = zone_counts(analysis, ratio, admit_ratio)
    rows = {
        "read": analysis.ledger.rows_read,
        "analysed": len(analysis.cohort),
        "left_out": [step._asdict() for step in analysis.ledger.steps],
    } | ({"set_aside": [step._asdict() for step in source.set_aside]} if analysis.plan.repeats else {})
    return plain({"rows": rows, "evaluation": {"n": source.n, "events": source.events}, **figures, **choices})


def tables(
    analysis: Analysis, ratio: float = DEFAULT_RATIO, *, shift: float = 0.0
) -> dict[str, pd.DataFrame]:
    """Every table of evidence that applies at a cost ratio: for model A or, with a `shift`, for model B.

    Returns DataFrames by name, which are the caller's to change; docs/interfaces.md lists their columns.
    """
    strategy = model_b(analysis, shift) if shift else model_a(analysis)
    return gather_evidence(analysis, strategy, checked_ratio(ratio)).tables()


def findings(analysis: Analysis, ratio: float = DEFAULT_RATIO) -> dict[str, Any]:
    """The verdicts behind the pages' sentences about model A, as strict JSON holds them.

    calibration: "right", "off" or "cannot tell". groups_off: groups whose risks are wrong in a way that
    the rest's are not. least_caught: the group with the lowest share of events caught among those that
    differ from the rest, or None. above_threshold: groups whose events among those sent home lie wholly
    above the threshold. A group is {"column", "group"}.
    """
    missed = missed_finding(analysis, checked_ratio(ratio))
    return {
        "calibration": calibration_finding(model_a(analysis), ratio).verdict.value,
        "groups_off": [group._asdict() for group in groups_finding(analysis).off],
        "least_caught": missed.least_caught._asdict() if missed.least_caught else None,
        "above_threshold": [group._asdict() for group in missed.above_threshold],
    }


def sites_summary(analysis: Analysis) -> dict[str, Any] | None:
    """`each` site's figures, and those `pooled`, with the range to expect at a `new_site`."""
    if (found := sites(analysis)) is None:
        return None
    each = [
        {name: row[name] for name in ("site", "n", "events")}
        | {name: estimate_in(row, name) for name in found.pooled}
        for row in found.each.to_dict("records")
    ]
    pooled = {name: value.average for name, value in found.pooled.items()}
    return plain(
        {
            "each": each,
            "pooled": pooled,
            "new_site": {name: value.new_site for name, value in found.pooled.items()},
        }
    )


def _period(period: Period) -> dict[str, Any]:
    return {
        "n": period.counts["n"],
        "events": period.counts.get("events"),
        "verdict": period.verdict.value,
        "triggered": list(dict.fromkeys(alarm.trigger for alarm in period.alarms)),
        **period.model_dump(mode="json", include={"first_date", "last_date", "measures"}),
    }


def review_summary(review: Review) -> dict[str, Any]:
    """The summary of the frozen model on the new rows, with the review's verdict and tables."""
    found, finding = review_evidence(review), review.finding
    extra = {
        "verdict": review.verdict,
        "triggered": finding.triggered,
        "same_file": finding.nothing_new,
        "record": review.record.reference,
        "periods": [_period(period) for period in found.periods],
        "followed": found.followed,
        "groups_off": [group._asdict() for group in finding.groups_off],
        "inputs": drift_table(found.inputs),
        "promised_and_observed": found.comparison_table(),
    }
    if not review.has_outcomes:
        return plain({"evaluation": {"n": found.source.n, "events": None}} | extra)
    extra |= {
        "subgroups": found.groups_table(),
        "months": found.months_table(),
        "remedies": comparison_table(found.remedies),
    }
    return summary(review.analysis, review.record.meeting.ratio, shift=None) | plain(extra)
