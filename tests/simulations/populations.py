"""Fresh chest-pain extracts whose true risks are known."""

import numpy as np
import pyarrow as pa
from scipy.special import expit

from riskcore import CHEST_PAIN
from riskcore.demo import demo_table, true_log_odds
from riskcore.extract.cells import Extract
from riskcore.extract.typed import sheet_from_table
from tests.synthetic import draw_outcomes

FITTED = CHEST_PAIN.but(date=None, practice=None, decoys=[], subgroups=["site"])
EVERY_ROW = FITTED.but(split={"method": "every-row"})
SUPPLIED = FITTED.with_column("risk", scale="probability").but(
    predictors=[],
    scores=["risk"],
    subgroups=["site", "age", "sex", "diabetes", "current_smoker", "prior_mi", "ecg_ischemia"],
)


def extract(seed, rows=9060, *, shift=0.0, annexe=1.0, everyone=1.0):
    """`risk` is true until the log-odds are shifted, or one site's or everyone's risk is multiplied."""
    frame, random = demo_table(rows, seed).to_pandas(), np.random.default_rng(seed)
    frame = frame.drop_duplicates().drop(columns=["arrival_date", "arrival_month", "admitted"])
    log_odds = true_log_odds(frame.fillna({"troponin_ng_l": 6})).to_numpy()
    in_annexe = random.random(len(frame)) < 0.2
    risk = expit(log_odds + shift) * np.where(in_annexe, annexe, 1) * everyone
    frame = frame.assign(
        site=np.where(in_annexe, "annexe", random.choice(["north", "south", "west"], len(frame))),
        risk=expit(log_odds).round(5),
        major_event_30d=draw_outcomes(risk, frame["patient_id"].factorize()[0], random).astype(int),
    )
    table = pa.Table.from_pandas(frame, preserve_index=False)
    return Extract("simulated", f"{seed} {shift}", {"": sheet_from_table(table)}, [])


def share(label, hits):
    print(f"\n{label}: {np.mean(hits):.1%} of {len(hits):,} runs", end="")
    return np.mean(hits)
