"""The extracts that are timed. None is the one that the dashboard opens on."""

from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
from scipy.special import expit

from riskcore import CHEST_PAIN, Plan, Repeats, Split, demo
from riskcore.demo_alerts import alerts_table
from riskcore.demo_trust import trust_table

GUSTO = Path(__file__).parents[3] / "shared" / "data" / "gusto.csv"
SEED = 2027
BY_STAY = Plan(
    outcome="sepsis", scores=["score"], repeats=Repeats(stay="stay", time="scored_at", event_time="sepsis_at")
)


def chest_pain(folder, rows, suffix="csv", seed=SEED, later=False):
    path = Path(folder) / f"chest-pain-{rows}-{seed}-{later}.{suffix}"
    if not path.exists():
        write = demo.as_csv if suffix == "csv" else demo.as_workbook
        path.write_bytes(write(demo.demo_table(rows, seed, later=later)))
    return path, CHEST_PAIN


def _saved(folder, name, table, plan):
    table.to_csv(Path(folder) / f"{name}.csv", index=False)
    return Path(folder) / f"{name}.csv", plan


def gusto(folder, rows):
    table = pd.read_csv(GUSTO).sample(rows, replace=True, random_state=SEED)
    plan = Plan(
        outcome="day30", predictors=["age", "Killip", "sysbp", "pulse", "pmi", "miloc", "sex"], split=Split()
    )
    return _saved(folder, "gusto", table, plan)


def wide(folder, rows):
    """Fifty measurements and ten categories of five levels."""
    random = np.random.default_rng(SEED)
    table = pd.DataFrame({f"x{i}": random.normal(50, 10, rows).round(1) for i in range(50)})
    risk = expit(-3.3 + (table.iloc[:, :10].sum(axis=1) - 500) * 0.035)
    table = table.assign(**{f"c{i}": random.choice(list("abcde"), rows) for i in range(10)})
    plan = Plan(outcome="event", predictors=list(table.columns), split=Split())
    return _saved(folder, "wide", table.assign(event=(random.random(rows) < risk).astype(int)), plan)


def messy(folder, rows):
    table = demo.demo_table(rows, SEED).to_pandas()
    troponin = table.troponin_ng_l
    table["troponin_ng_l"] = troponin.astype(str).mask(troponin < 3, "<3").mask(troponin.isna(), "HEMOLYZED")
    table["heart_rate"] = table.heart_rate.astype(str) + " bpm"
    table["diabetes"] = table.diabetes.map({0: "N", 1: "Yes "})
    table["arrival_date"] = pd.to_datetime(table.arrival_date).dt.strftime("%d/%m/%Y")
    return _saved(folder, "messy", table, CHEST_PAIN)


def returning(folder, rows):
    """Five attendances for each patient, on average."""
    table = demo.demo_table(rows, SEED).to_pandas()
    table["patient_id"] = np.random.default_rng(SEED).integers(rows // 5, size=rows)
    return _saved(folder, "returning", table, CHEST_PAIN)


def quarters(folder, rows):
    """The later year as four files."""
    table = demo.demo_table(rows, SEED, later=True).to_pandas()
    parts = table.groupby(pd.to_datetime(table.arrival_date).dt.quarter)
    return [_saved(folder, f"quarter-{number}", part, None)[0] for number, part in parts]


def trust(folder, rows):
    (path := Path(folder) / f"trust-{rows}.csv").write_bytes(demo.as_csv(trust_table(rows, SEED)))
    return path


def scores(folder, rows, *, to_the="minute"):
    """Hourly scores, written at any minute of the hour, or at any second and to four decimals."""
    table = alerts_table(rows, SEED).select(["stay", "scored_at", "score", "sepsis_at", "sepsis"])
    random, step = np.random.default_rng(SEED), {"minute": 60, "second": 1}[to_the]
    moved = table["scored_at"].to_numpy() + (random.integers(0, 3600 // step, rows) * step).astype("m8[s]")
    table = table.set_column(1, "scored_at", pa.array(moved))
    if to_the == "second":
        risk = ((table["score"].to_numpy() + random.random(rows)) / 101).round(4)
        table = table.set_column(2, "score", pa.array(risk))
    (path := Path(folder) / f"scores-{rows}-{to_the}.csv").write_bytes(demo.as_csv(table))
    return path
