"""Seeded cohorts from known models, and short ways to analyse them."""

import numpy as np
import pandas as pd
from scipy.special import expit, logit, ndtr

from riskcore import Plan, analyse, read_extract
from riskcore.core.sample import Sample
from riskcore.extract.cohort import positions

FITTED_PLAN = Plan(outcome="y", predictors=("x", "marker", "site"), split={"method": "patient"})
SUPPLIED_PLAN = Plan(
    outcome="y", scores=("risk",), columns={"risk": {"scale": "probability"}}, split={"method": "patient"}
)
WARD_PLAN = SUPPLIED_PLAN.but(subgroups=["age", "sex", "site"]).with_column("age", bands=[45, 55, 65, 75])


def extract_of(frame):
    return read_extract(frame.to_csv(index=False).encode())


def analysed(frame, plan=FITTED_PLAN, **changes):
    return analyse(extract_of(frame), plan.but(**changes))


def in_file_order(analysis, values):
    """Values of the held-out rows, indexed by each row's place in the file."""
    return pd.Series(values, positions(analysis.judged)).sort_index()


def draw_outcomes(risk, patient, random, likeness=0.8):
    """Each row keeps its own risk, and one patient's rows share their luck (a Gaussian copula)."""
    shared = random.normal(size=patient.max() + 1)[patient]
    return ndtr(np.sqrt(likeness) * shared + np.sqrt(1 - likeness) * random.normal(size=len(risk))) < risk


def sample(n=400, seed=0, *, returning=False, centre=-1.5, spread=1.2):
    """Calibrated risks with normal log-odds. `returning` gives about 2.3 alike rows for each patient."""
    random = np.random.default_rng(seed)
    patient = np.sort(random.integers(n // 2, size=n)) if returning else np.arange(n)
    latent = np.sqrt(0.7) * random.normal(size=n)[patient] + np.sqrt(0.3) * random.normal(size=n)
    risk = expit(centre + spread * latent)
    return Sample(draw_outcomes(risk, patient, random), risk, patient if returning else None)


def cohort(n=1500, seed=0, *, shift=0.0):
    """`risk` is the true risk before `shift`."""
    random = np.random.default_rng(seed)
    x, marker = random.normal(50, 10, n).round(2), random.binomial(1, 0.3, n)
    site = random.choice(["north", "south", "west"], n, p=[0.5, 0.3, 0.2])
    risk = expit(-2 + 0.09 * (x - 50) + 0.8 * marker + 0.5 * (site == "south"))
    outcome = random.binomial(1, expit(logit(risk) + shift))
    return pd.DataFrame({"y": outcome, "x": x, "marker": marker, "site": site, "risk": risk})


def patient_error(values, patient):
    """The standard error of a mean, by a loop over patients."""
    centred = values - values.mean()
    return np.sqrt(sum(centred[patient == one].sum() ** 2 for one in set(patient))) / len(values)


def ward(n=6000, seed=0, *, west=1.0, everyone=1.0):
    """`risk` is true, until the real risk of the west or of everyone is multiplied."""
    random = np.random.default_rng(seed)
    age, site = random.integers(25, 92, n), random.choice(["East", "North", "South", "West"], n)
    sex = random.choice(["Female", "Male"], n)
    risk = expit(-3.5 + 0.045 * (age - 58) + 0.3 * (sex == "Male") + random.normal(0, 0.8, n))
    died = random.random(n) < risk * everyone * np.where(site == "West", west, 1)
    return pd.DataFrame({"y": died.astype(int), "risk": risk, "age": age, "sex": sex, "site": site})
