"""A synthetic chest-pain cohort from a known model, with an extract's usual defects."""

import hashlib
import io
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv
from scipy.special import expit

from riskcore.core.estimate import Array
from riskcore.extract.cells import Extract
from riskcore.extract.typed import sheet_from_table
from riskcore.spec import limits
from riskcore.spec.plan import Plan
from riskcore.spec.problems import InputError

ROWS, COPIES, FAULTY, NOT_RUN = 9060, 60, 62, 138
SEED = 1
LATER_SHIFT = -0.95
RETURNING = 0.03
SHEET_ROWS = 1_048_575
AGREED_PLAN = [
    "SYNTHETIC DATA: made by a random generator. No row is a real patient.",
    "Outcome: a major cardiac event within 30 days of arrival.",
    "Count exact copies once. Leave out rows with a missing or impossible age, pressure or heart rate.",
    "Keep patients whose troponin was not run: use the training median and mark them.",
    "Fit an unpenalised logistic regression, with troponin as log(1 + x). Arrival month is a decoy only.",
    "Hold out 35% of patients, stratified on the outcome, with seed 7. Judge the model on them alone.",
    "Start from a cost ratio of 40, and report the age bands 18-44, 45-54, 55-64, 65-74 and 75+.",
]


def true_log_odds(rows: dict[str, Array] | pd.DataFrame) -> Array:
    """The model that the outcomes are drawn from."""
    return (
        -5.98
        + 0.05 * (rows["age"] - 57)
        + 0.35 * (rows["sex"] == "Male")
        + 0.005 * (rows["systolic_bp"] - 136)
        + 0.011 * (rows["heart_rate"] - 80)
        + 0.8 * np.log1p(rows["troponin_ng_l"])
        + 0.4 * rows["diabetes"]
        + 0.35 * rows["current_smoker"]
        + 0.45 * rows["prior_mi"]
        + 1.35 * rows["ecg_ischemia"]
    )


def _attendances(n: int, random: np.random.RandomState, later: bool) -> dict[str, Array]:
    patient = np.arange(n)
    returns = int(RETURNING * n)
    patient[n - returns :] = random.randint(n - returns, size=returns)
    age = random.normal(60 if later else 57, 15, n).clip(18, 97).round().astype(int)[patient]

    def marker(log_odds: float, per_year: float) -> Array:
        return (random.random_sample(n) < expit(log_odds + per_year * (age - 57))).astype(np.int8)

    new_year = np.datetime64("2026-01-01" if later else "2025-01-01")
    days = new_year + random.randint(365, size=n).astype("timedelta64[D]")
    rows = {
        "patient_id": patient + (20_000_001 if later else 10_000_001),
        "age": age,
        "sex": np.where(marker(0.1, 0)[patient], "Male", "Female"),
        "systolic_bp": random.normal(136 + 0.3 * (age - 57), 20).clip(75, 230).round().astype(int),
        "heart_rate": random.normal(80, 15, n).clip(38, 180).round().astype(int),
        "troponin_ng_l": random.lognormal(1.75 + 0.008 * (age - 57), 0.95).clip(0.5).round(1),
        "diabetes": marker(-1.55, 0.02)[patient],
        "current_smoker": marker(-1.2, -0.015)[patient],
        "prior_mi": marker(-2.1, 0.03)[patient],
        "ecg_ischemia": marker(-2.2, 0.01),
        "arrival_month": days.astype("datetime64[M]").astype(int) % 12 + 1,
    }
    log_odds = true_log_odds(rows)
    rows["major_event_30d"] = (random.random_sample(n) < expit(log_odds + later * LATER_SHIFT)).astype(
        np.int8
    )
    # Clinicians see the same signs through noise, and admit nearly every ischaemic ECG.
    admitted = log_odds + 1.5 * rows["ecg_ischemia"] + random.normal(0, 1.1, n) > -3.6
    return rows | {"arrival_date": days, "admitted": admitted.astype(np.int8)}


def demo_table(rows: int = ROWS, seed: int = SEED, *, later: bool = False) -> pa.Table:
    """Defects scale with the size. A `later` year has older patients, whose log-odds are 0.95 lower."""
    limits.check_table(rows, 14)
    random = np.random.RandomState([seed, later])
    copies, faulty, not_run = (round(rows * count / ROWS) for count in (COPIES, FAULTY, NOT_RUN))
    table = _attendances(rows - copies, random, later)
    cuff, monitor, no_test, copied, _ = np.split(
        random.permutation(rows - copies), np.cumsum([faulty // 2, faulty - faulty // 2, not_run, copies])
    )
    table["systolic_bp"][cuff], table["heart_rate"][monitor], table["troponin_ng_l"][no_test] = 0, 999, np.nan
    order = np.r_[np.arange(rows - copies), copied]
    order = order[np.argsort(table["arrival_date"][order], kind="stable")]
    arrays = {name: pa.array(values[order], from_pandas=True) for name, values in table.items()}
    return pa.table(
        arrays | {"patient_id": pc.binary_join_element_wise("SYN", arrays["patient_id"].cast("string"), "")}
    )


def as_csv(table: pa.Table) -> bytes:
    file = io.BytesIO()
    pyarrow.csv.write_csv(table, file, pyarrow.csv.WriteOptions(quoting_style="none", quoting_header="none"))
    return file.getvalue()


def as_workbook(table: pa.Table, agreed_plan: Sequence[str] = tuple(AGREED_PLAN)) -> bytes:
    from openpyxl import Workbook

    if len(table) > SHEET_ROWS:
        raise InputError(f"A sheet holds at most {SHEET_ROWS:,} rows. Write a .csv file instead.")
    book, file = Workbook(write_only=True), io.BytesIO()
    sheets = {
        "Presentations": [table.column_names, *zip(*table.to_pydict().values(), strict=True)],
        "AnalysisPlan": [[line] for line in ["analysis_plan", *agreed_plan]],
    }
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(file)
    return file.getvalue()


def empty_template() -> bytes:
    """A workbook with the chest-pain columns and the agreed plan, and no rows."""
    return as_workbook(demo_table(100).slice(0, 0), AGREED_PLAN[1:])


def before_outcomes(demo: Extract, plan: Plan) -> Extract:
    """A synthetic extract as it would be exported before any outcome is known."""
    sheet, unknown = demo.sheets[""], (plan.outcome, plan.repeats and plan.repeats.event_time)
    columns = {name: cells for name, cells in sheet.columns.items() if name not in unknown}
    digest = hashlib.sha256(demo.sha256.encode()).hexdigest()
    return replace(demo, sha256=digest, sheets={"": replace(sheet, columns=columns)})


def demo_extract(*, later: bool = False) -> Extract:
    """What reading the file from `riskcore demo OUT.csv` gives, marked as synthetic."""
    table = demo_table(later=later)
    name = "Synthetic later year" if later else "Synthetic demonstration data"
    digest = hashlib.sha256(as_csv(table)).hexdigest()
    return Extract(name, digest, {"": sheet_from_table(table)}, AGREED_PLAN, synthetic=True)
