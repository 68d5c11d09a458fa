"""A signed rule reviewed quarter after quarter."""

from dataclasses import replace
from functools import cache

import numpy as np
import pytest
from scipy.special import expit

from riskcore import Review, analyse, make_record, run_review
from riskcore.demo import true_log_odds
from riskcore.extract.cohort import patients
from tests.simulations.populations import EVERY_ROW, FITTED, SUPPLIED, extract, share
from tests.synthetic import draw_outcomes

pytestmark = pytest.mark.slow
PLANS = {"hold-out": FITTED, "every-row": EVERY_ROW, "supplied": SUPPLIED}
QUARTER, YEAR = 2250, 9000
FIRST_SEED = 830_000  # no level was chosen on these runs


@cache
def signed(name, seed):
    return make_record(analyse(extract(FIRST_SEED + seed), PLANS[name]))


@cache
def population(name):
    """Read once: reading each quarter from a file would take most of the time, and decides nothing."""
    return run_review(signed(name, 0), extract(FIRST_SEED - 1, 200_000)).analysis


def reviewed(name, record, random, rows=QUARTER, *, shift=0.0, annexe=1.0):
    """Some of the population's patients, with their outcomes drawn afresh."""
    everyone = population(name)
    patient = patients(everyone.cohort)
    cohort = everyone.cohort[(random.random(patient.max() + 1) < rows / len(patient))[patient]].copy()
    if name == "supplied":
        log_odds = np.log(cohort["risk"] / (1 - cohort["risk"]))
    else:
        log_odds = true_log_odds(cohort.fillna({"troponin_ng_l": 6}))
    risk = expit(log_odds.to_numpy() + shift) * np.where(cohort["site"] == "annexe", annexe, 1)
    cohort[everyone.plan.outcome] = draw_outcomes(
        risk, np.unique(patients(cohort), return_inverse=True)[1], random
    )
    models = {everyone.plan.primary_score: record.model}
    ledger = replace(everyone.ledger, incomplete=0, incomplete_by_site={})
    return Review(
        record,
        replace(everyone, cohort=cohort, ledger=ledger, held_out=np.ones(len(cohort), bool), models=models),
    )


def reviewed_alone(record, rows):
    """Whether a trigger on the rule fires with no allowance for other quarters, as in format 1."""
    return bool(set(Review(record.model_copy(update={"version": 1}), rows).triggered) - {"group"})


def first_alarms(name, run, drift=0.0):
    """The quarter of the first alarm, or 5 if none: with a history, and with each quarter reviewed alone."""
    record = original = signed(name, run % 100)
    random, with_history, alone = np.random.default_rng([FIRST_SEED, run]), 5, 5
    for quarter in range(1, 5):
        review = reviewed(name, record, random, shift=drift * quarter)
        record = review.with_history()
        if review.verdict == "investigate":
            with_history = min(with_history, quarter)
        if alone == 5 and reviewed_alone(original, review.rows):
            alone = quarter
        if max(with_history, alone) < 5:
            break
    return with_history, alone


def test_four_unchanged_quarters_seldom_raise_an_alarm():
    rates = []
    for name in PLANS:
        with_history, alone = np.transpose([first_alarms(name, run) for run in range(200)])
        share(f"any alarm in four unchanged quarters, {name}, each alone", alone < 5)
        rates.append(share(f"any alarm in four unchanged quarters, {name}, with a history", with_history < 5))
    assert np.mean(rates) <= 0.06


def test_slow_drift_is_caught_earlier_with_a_history():
    drift = 0.15
    with_history, alone = np.transpose([first_alarms("every-row", run, drift) for run in range(200)])
    for quarter in (2, 3, 4):
        share(f"drift {drift} caught by quarter {quarter}, with a history", with_history <= quarter)
        share(f"drift {drift} caught by quarter {quarter}, each alone", alone <= quarter)
    assert with_history.mean() < alone.mean()


@pytest.mark.parametrize(("rows", "least"), [(YEAR, 0.85), (QUARTER, 0.4)])
def test_one_sites_fault_is_named_alone(rows, least):
    found = [
        reviewed(
            "every-row",
            signed("every-row", run % 10),
            np.random.default_rng([FIRST_SEED, run]),
            rows,
            annexe=2,
        ).finding
        for run in range(100)
    ]
    named = [[group.group for group in each.groups_off] == ["annexe"] for each in found]
    share(f"doubled site, {rows} rows, investigate", [each.verdict == "investigate" for each in found])
    share(f"doubled site, {rows} rows, no remedy for everyone", [each.confined for each in found])
    assert share(f"doubled site, {rows} rows, named alone", named) >= least
