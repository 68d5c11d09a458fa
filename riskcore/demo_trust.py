"""A synthetic trust of three hospitals, with the rivals that a real committee would weigh."""

import hashlib

import numpy as np
import pandas as pd
import pyarrow as pa
from scipy.special import expit

from riskcore.demo import AGREED_PLAN, LATER_SHIFT, SEED, as_csv, demo_table, true_log_odds
from riskcore.extract.cells import Extract
from riskcore.extract.typed import sheet_from_table
from riskcore.spec.chest_pain import CHEST_PAIN
from riskcore.spec.plan import Rule

ROWS = 24_000
SITES = {"Northgate": 0.45, "Riverside": 0.35, "Westfield": 0.2}
OFF_SITE, OFF_BY = "Westfield", 0.7  # its true log-odds are this much higher than its patients' signs say
VENDOR_SHIFT = 0.9
TRUST = (
    CHEST_PAIN.but(
        name="Chest pain, three sites",
        site="site",
        practice="disposition",
        rival_scores=["points"],
        compare=[Rule.parse("troponin_ng_l>=14")],
        split={"method": "every-row"},
    )
    .with_column("points", label="Points score", scale="points")
    .with_column("vendor_risk", label="Vendor's score", scale="probability")
)


def _points(rows: pd.DataFrame) -> pd.Series:
    """An invented bedside score, from 0 to 9."""
    age, troponin = np.digitize(rows["age"], [50, 68]), np.digitize(rows["troponin_ng_l"], [7, 20])
    return (
        age
        + troponin
        + 2 * rows["ecg_ischemia"]
        + rows["prior_mi"]
        + rows["diabetes"]
        + rows["current_smoker"]
    )


def trust_table(rows: int = ROWS, seed: int = SEED, *, later: bool = False) -> pa.Table:
    """The chest-pain columns, with a site, points, a vendor's inflated risk and three-way practice."""
    table, random = demo_table(rows, seed + 1, later=later), np.random.RandomState([seed, later, 3])
    frame = table.to_pandas()
    # Exact copies of a row must stay exact, so each distinct row gets one draw.
    distinct = frame.groupby(list(frame), dropna=False, sort=False).ngroup().to_numpy()
    event_luck, vendor_noise, hunch = (
        draw(size=rows)[distinct] for draw in (random.random_sample, random.normal, random.normal)
    )
    site = random.choice(list(SITES), rows, p=list(SITES.values()))[frame["patient_id"].factorize()[0]]
    usual = frame.replace({"systolic_bp": {0: 136}, "heart_rate": {999: 80}}).fillna({"troponin_ng_l": 6})
    log_odds = np.asarray(true_log_odds(usual))
    true_risk = expit(log_odds + OFF_BY * (site == OFF_SITE) + later * LATER_SHIFT)
    concern = log_odds + 1.5 * usual["ecg_ischemia"].to_numpy() + 1.1 * hunch
    added = {
        "major_event_30d": (event_luck < true_risk).astype(np.int8),
        "site": site,
        "points": _points(usual).to_numpy(),
        "vendor_risk": expit(log_odds + VENDOR_SHIFT + 0.4 * vendor_noise).round(4),
        "disposition": np.array(["Home", "Observed", "Admitted"])[np.digitize(concern, [-3.6, -2.2])],
    }
    kept = {name: table[name] for name in table.column_names if name != "admitted"}
    return pa.table(kept | {name: pa.array(values) for name, values in added.items()})


def trust_extract(*, later: bool = False) -> Extract:
    """What reading the file from `riskcore demo OUT.csv --kind trust` gives, marked as synthetic."""
    table = trust_table(later=later)
    name, digest = (
        "Synthetic trust, later year" if later else "Synthetic trust",
        hashlib.sha256(as_csv(table)).hexdigest(),
    )
    return Extract(name, digest, {"": sheet_from_table(table)}, AGREED_PLAN[:1], synthetic=True)
