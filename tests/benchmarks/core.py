"""The Python and command-line benchmarks. As a script, one measured run: core.py WORK [WARM-UP] EXTRACT"""

import datetime
import json
import subprocess
import sys
import threading
import time
from dataclasses import replace
from functools import partial
from itertools import product
from pathlib import Path

import psutil

import riskcore
from riskcore.demo_trust import TRUST
from riskcore.present.panel import panel
from riskcore.study.findings.decision import decide
from riskcore.study.results import review_summary
from riskcore.study.sites import sites
from riskcore.study.source import source_of
from riskcore.study.strategies import model_b
from riskcore.study.trade_off import trade_off
from tests.benchmarks import baseline, extracts
from tests.benchmarks.timing import alone, faster, row, seconds, section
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
            _side_by_side(f"Workbook, {rows:,} rows", *extracts.chest_pain(folder, rows, "xlsx"), 12)
        for name, make in ({"CSV": extracts.chest_pain} | kinds).items():
            _side_by_side(f"{name}, {rows:,} rows", *make(folder, rows), 3)


def _with_sites(path, plan):
    return sites(decision(path, plan))


def _reviewed(record, *paths):
    return review_summary(riskcore.run_review(record, *paths, extracted_on=datetime.date(2030, 1, 1)))


def features(folder, sizes):
    section("Other features in Python, against the analyst's script")
    for rows in sizes:
        (path, plan), trust = extracts.chest_pain(folder, rows), extracts.trust(folder, rows)
        later, quarters = extracts.chest_pain(folder, rows, later=True)[0], extracts.quarters(folder, rows)
        analysis, done = decision(path, plan), baseline.decision(path, fields := plan.model_dump())
        record = riskcore.make_record(analysis)
        with_rivals = plan.but(rival_scores=["points"], compare=TRUST.compare, columns=TRUST.columns)
        work = {
            # `replace` gives an Analysis that has remembered nothing.
            "All the evidence": (
                lambda a=analysis: riskcore.tables(replace(a)),
                partial(baseline.evidence, done),
            ),
            "Cross-validation": (
                partial(riskcore.cross_validate, analysis, repeats=1),
                partial(baseline.cross_validation, done, 1),
            ),
            "A review": (partial(_reviewed, record, later), partial(baseline.review, done, later, fields)),
            "A history of four files": (
                partial(_reviewed, record, *quarters),
                partial(baseline.history, done, quarters, fields),
            ),
            "Every row": (
                partial(decision, path, plan.but(split={"method": "every-row"})),
                partial(baseline.every_row, path, fields),
            ),
            "Rivals": (partial(decision, trust, with_rivals), partial(baseline.rivals, trust, fields)),
            "Sites": (
                partial(_with_sites, trust, plan.but(site="site")),
                partial(baseline.sites, trust, fields),
            ),
        }
        for name, (ours, theirs) in work.items():
            faster(f"{name}, {rows:,} rows", seconds(ours, 3), seconds(theirs, 3), 2)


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


def _measured(work, *paths):
    """The last file is timed. One before it is a warm-up, which loads what is imported late."""
    command = [sys.executable, "-m", __spec__.name, work, *paths]
    return json.loads(subprocess.run(command, check=True, capture_output=True).stdout)


def _under(measure, peak, limit):
    row(measure, f"{peak / 1024:.2f} GB", target=f"< {limit} GB", met=peak < limit * 1024)


def memory(folder, sizes):
    section("Peak memory of a new process")
    path, most = extracts.chest_pain(folder, max(sizes))[0], 5 * max(sizes)
    ours, theirs = (_measured(work, path)["peak"] for work in ("ours", "script"))
    faster(f"{max(sizes):,} rows, against the script", ours, theirs, 1, "MB")
    _under(f"{most:,} rows", _measured("ours", extracts.chest_pain(folder, most)[0])["peak"], 2.5)


def alerts(folder, sizes):
    section("Repeated scores, from the file to the figures, each side in a new process")
    small = extracts.scores(folder, 50_000)
    for rows, to_the in product((max(sizes), 10 * max(sizes)), ("minute", "second")):
        path = extracts.scores(folder, rows, to_the=to_the)
        ours, theirs = (
            min((_measured(work, small, path) for _ in range(3)), key=lambda run: run["seconds"])
            for work in ("our alerts", "the script's alerts")
        )
        faster(f"{rows:,} scores, timed to the {to_the}", ours["seconds"], theirs["seconds"], 2)
        _under("Their peak memory", ours["peak"], 4)
        path.unlink()


if __name__ == "__main__":
    process, plan = psutil.Process(), riskcore.CHEST_PAIN
    sizes = [process.memory_info().rss]

    def watch():
        while True:
            sizes.append(process.memory_info().rss)
            time.sleep(0.01)

    threading.Thread(target=watch, daemon=True).start()
    work = {
        "ours": partial(decision, plan=plan),
        "script": partial(baseline.decision, plan=plan.model_dump()),
        "our alerts": partial(decision, plan=extracts.BY_STAY),
        "the script's alerts": baseline.alerts,
    }[sys.argv[1]]
    *_, taken = (seconds(partial(work, path), 1e-9) for path in sys.argv[2:])
    print(json.dumps({"seconds": taken, "peak": max(sizes) / MB}))
