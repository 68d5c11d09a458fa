"""The Python and command-line benchmarks. As a script, one measured run: core.py SIDE EXTRACT"""

import json
import subprocess
import sys
import threading
import time
from dataclasses import replace
from functools import partial
from pathlib import Path

import psutil

import riskcore
from riskcore.extract.cohort import patients
from riskcore.pack import report_files
from riskcore.present.panel import panel
from riskcore.study.findings.decision import decide
from riskcore.study.predict import predict
from riskcore.study.results import review_summary
from riskcore.study.source import source_of
from riskcore.study.strategies import model_b
from riskcore.study.trade_off import trade_off
from tests.benchmarks import baseline, extracts
from tests.benchmarks.timing import alone, at_most, faster, row, seconds, section
from tests.browser.driver import RISKCORE

MB = 2**20


def decision(path, plan):
    """From the file to all that the Decision page and `evaluate --json` show, for A and B, with intervals."""
    analysis = riskcore.analyse(path, plan)
    riskcore.summary(analysis)
    panel(
        decide(analysis, riskcore.Meeting(), model_b(analysis, 0.95)),
        trade_off(analysis),
        source_of(analysis),
        "rows",
    )
    return analysis


def _side_by_side(measure, path, plan, target):
    ours, theirs = partial(decision, path, plan), partial(baseline.decision, path, plan.model_dump())
    faster(measure, seconds(ours, 4), seconds(theirs), target)


def curves(folder, sizes):
    section("Net benefit at 200 thresholds, against dcurves.dca")
    ratios = [(1 - threshold) / threshold for threshold in baseline.THRESHOLDS]
    for rows in sizes:
        analysis = riskcore.analyse(*extracts.chest_pain(folder, rows))
        y, risk = analysis.cohort[analysis.plan.outcome].to_numpy(), predict(analysis.model, analysis.cohort)
        theirs = seconds(partial(baseline.curves, y.astype(int), a=risk))
        ours = partial(riskcore.decision_curve, y, risk, ratios=ratios)
        faster(
            f"{rows:,} rows, with intervals by patient",
            seconds(partial(ours, patient=patients(analysis.cohort))),
            theirs,
            5,
        )


def files(folder, sizes):
    section("File to decision figures in Python, against the analyst's script")
    kinds = {
        "60 predictors": extracts.wide,
        "Messy text": extracts.messy,
        "Many re-attendances": extracts.returning,
    }
    kinds |= {"GUSTO, resampled": extracts.gusto} if extracts.GUSTO.exists() else {}
    for rows in sizes:
        if rows <= 100_000:
            _side_by_side(f"Workbook, {rows:,} rows", *extracts.chest_pain(folder, rows, "xlsx"), 5)
        for name, make in ({"CSV": extracts.chest_pain} | kinds).items():
            _side_by_side(f"{name}, {rows:,} rows", *make(folder, rows), 2)


def features(folder, sizes):
    section("Other features in Python, against the analyst's script")
    for rows in sizes:
        (path, plan), (later, _) = (
            extracts.chest_pain(folder, rows),
            extracts.chest_pain(folder, rows, later=True),
        )
        analysis, done = decision(path, plan), baseline.decision(path, plan.model_dump())
        record = riskcore.make_record(analysis)
        # `replace` gives an Analysis that has remembered nothing.
        for name, ours, theirs in [
            (
                "Every table of evidence",
                lambda a=analysis: riskcore.tables(replace(a)),
                partial(baseline.evidence, done),
            ),
            (
                "Five-fold cross-validation",
                partial(riskcore.cross_validate, analysis, repeats=1),
                partial(baseline.cross_validation, done, 1),
            ),
            (
                "Review",
                lambda r=record, p=later: review_summary(riskcore.run_review(r, p)),
                partial(baseline.review, done, later, plan.model_dump()),
            ),
        ]:
            faster(f"{name}, {rows:,} rows", seconds(ours), seconds(theirs), 2)
        reports = lambda a=analysis, r=record: [write() for write in report_files(replace(a), r).values()]  # noqa: E731
        alone(f"Brief, report and workbook, {rows:,} rows", seconds(reports))


def commands(folder, sizes):
    section("The command line, with imports, against the analyst's script")
    run = partial(subprocess.run, check=True, capture_output=True)
    (plan := Path(folder) / "plan.json").write_text(riskcore.CHEST_PAIN.to_json())
    for rows in sizes:
        path, later = extracts.chest_pain(folder, rows)[0], extracts.chest_pain(folder, rows, later=True)[0]
        theirs = seconds(partial(run, [sys.executable, baseline.__file__, path, plan]), 4)
        faster(
            f"`evaluate --json`, {rows:,} rows",
            seconds(partial(run, [*RISKCORE, "evaluate", path, "--json"]), 4),
            theirs,
            2,
        )
        out = Path(folder) / f"reports-{rows}"
        alone(
            f"`report`, {rows:,} rows",
            seconds(partial(run, [*RISKCORE, "report", path, "--out", out, "--restricted"]), 1e-9),
        )
        alone(
            f"`review`, {rows:,} rows",
            seconds(partial(run, [*RISKCORE, "review", out / "record.json", later]), 1e-9),
        )


def _measured(side, folder, rows):
    command = [sys.executable, "-m", __spec__.name, side, extracts.chest_pain(folder, rows)[0]]
    return json.loads(subprocess.run(command, check=True, capture_output=True).stdout)


def growth(folder, sizes):
    section("Memory and growth, each in a new process; memory is the peak above the imports")
    top = max(sizes)
    ours = {rows: _measured("ours", folder, rows) for rows in (top // 10, top // 2, top, 5 * top)}
    faster(
        f"Peak memory, {top:,} rows, against the script",
        ours[top]["added"],
        _measured("theirs", folder, top)["added"],
        1,
        "MB",
    )
    for small in (top // 10, top // 2):
        at_most(
            f"Time, {10 * small:,} rows against {small:,}",
            ours[10 * small]["seconds"],
            ours[small]["seconds"],
            12,
        )
        at_most(
            f"Memory, {10 * small:,} rows against {small:,}",
            ours[10 * small]["added"],
            ours[small]["added"],
            12,
            "MB",
        )
    peak = ours[5 * top]["peak"]
    row(f"Whole process, {5 * top:,} rows", f"{peak:,.0f} MB", target="< 4 GB", met=peak < 4096)


if __name__ == "__main__":
    process, plan = psutil.Process(), riskcore.CHEST_PAIN
    sizes = [process.memory_info().rss]

    def watch():
        while True:
            sizes.append(process.memory_info().rss)
            time.sleep(0.002)

    threading.Thread(target=watch, daemon=True).start()
    work = (
        partial(decision, plan=plan)
        if sys.argv[1] == "ours"
        else partial(baseline.decision, plan=plan.model_dump())
    )
    taken = seconds(partial(work, sys.argv[2]), 1e-9)
    print(json.dumps({"seconds": taken, "added": (max(sizes) - sizes[0]) / MB, "peak": max(sizes) / MB}))
