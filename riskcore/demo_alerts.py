"""A synthetic ward on which a vendor's sepsis score and an early-warning score are written every hour."""

import hashlib

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from scipy.special import expit

from riskcore.demo import AGREED_PLAN, SEED, as_csv
from riskcore.extract.cells import Extract
from riskcore.extract.typed import sheet_from_table
from riskcore.spec import limits
from riskcore.spec.plan import ALERTS, Column, Plan, Repeats, Rule

ROWS = 250_000
USUAL_HOURS = 42
LATER_POINTS = 8  # the vendor's update raises every score by this much
SEPSIS = Plan(
    name="Sepsis alerts",
    outcome="sepsis",
    scores=("score",),
    compare=(Rule.parse("early_warning>=5"),),
    id="patient_id",
    subgroups=("age", "ward"),
    repeats=Repeats(stay="stay", time="scored_at", event_time="sepsis_at"),
    wording=ALERTS.but(event="case of sepsis", events="cases of sepsis"),
    columns={
        "score": Column(label="Vendor score"),
        "early_warning": Column(label="Early-warning score"),
        "age": Column(bands=(50, 65, 80)),
    },
)


def _moments(hours: np.ndarray, later: bool) -> pa.Array:
    minutes = np.nan_to_num(hours * 60).round().astype("timedelta64[m]")
    moments = (np.datetime64("2026-01-01" if later else "2025-01-01") + minutes).astype("datetime64[s]")
    return pa.array(moments, mask=np.isnan(hours))


def alerts_table(rows: int = ROWS, seed: int = SEED, *, later: bool = False) -> pa.Table:
    """Both scores climb in the day before sepsis and stay high after it, as treatment raises real ones."""
    limits.check_table(rows, 9)
    random, most = np.random.RandomState([seed, later, 5]), rows // 4 + 1
    hours = 4 + random.gamma(2, (USUAL_HOURS - 4) / 2, most).astype(int)
    stays = int(np.searchsorted(hours.cumsum(), rows)) + 1
    hours, stay = hours[:stays], np.repeat(np.arange(stays), hours[:stays])[:rows]
    hour = np.arange(rows) - (hours.cumsum() - hours)[stay]

    age, frailty = random.normal(66, 16, stays).clip(18, 100).round(), random.normal(size=stays)
    septic = random.random_sample(stays) < expit(-3.55 + 0.6 * frailty + 0.015 * (age - 66))
    onset = np.where(septic, random.uniform(-0.04, 1, stays) * hours, np.nan)
    signal = random.gamma(2, 0.75, stays)[stay] * np.exp(-np.maximum(onset[stay] - hour, 0) / 14)
    unwell = (0.6 * frailty + 0.7 * random.normal(size=stays))[stay] + np.nan_to_num(signal)
    arrived = np.sort(random.randint(0, 365 * 24, stays))
    score = 100 * expit(-2.2 + 0.55 * unwell + 0.2 * random.normal(size=rows)) + later * LATER_POINTS
    bedside = 1.9 + 0.7 * unwell + 0.6 * random.normal(size=stays)[stay] + 0.6 * random.normal(size=rows)
    patient = 10**7 * (1 + later) + random.randint(0, min(5 * stays, 10**7), stays)

    def named(prefix: str, numbers: np.ndarray) -> pa.Array:
        return pc.binary_join_element_wise(prefix, pa.array(numbers).cast("string"), "").take(stay)

    return pa.table(
        {
            "patient_id": named("SYN", patient),
            "stay": named("S", 10**6 * (1 + later) + np.arange(stays)),
            "scored_at": _moments(arrived[stay] + hour, later),
            "score": score.clip(0, 100).round().astype(int),
            "early_warning": bedside.clip(0, 20).round().astype(int),
            "age": age.astype(int)[stay],
            "ward": pa.array(random.choice(["Medical", "Surgical", "Elderly care"], stays)).take(stay),
            "sepsis": septic.astype(np.int8)[stay],
            "sepsis_at": _moments((arrived + onset)[stay], later),
        }
    )


def alerts_extract(*, later: bool = False) -> Extract:
    """What reading the file from `riskcore demo OUT.csv --kind alerts` gives, marked as synthetic."""
    table = alerts_table(later=later)
    name, digest = "Synthetic alerts", hashlib.sha256(as_csv(table)).hexdigest()
    sheets = {"": sheet_from_table(table)}
    return Extract(f"{name}, later year" if later else name, digest, sheets, AGREED_PLAN[:1], synthetic=True)
