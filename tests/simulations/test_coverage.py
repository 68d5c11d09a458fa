from itertools import product

import numpy as np
import pytest
from scipy.special import expit, ndtri

from riskcore import analyse, summary
from riskcore.core.calibration import fit_level, fit_line, level_and_slope
from riskcore.core.counts import EVENT, GAINED, LOST, OTHER, Counts, count_at
from riskcore.core.discrimination import auc
from riskcore.study.predict import predict
from tests.simulations.populations import EVERY_ROW, FITTED, SUPPLIED, extract, share
from tests.synthetic import sample

pytestmark = pytest.mark.slow
RUNS, ROWS, RATIO, CENTRE, SPREAD = 3000, 3000, 40, -3.8, 1.25


def truth():
    risk = expit(CENTRE + SPREAD * ndtri(np.arange(0.5, 200_000) / 200_000))
    return {
        "auc": risk @ np.cumsum(1 - risk) / risk.sum() / (1 - risk).sum(),
        "calibration_slope": 1,
        "calibration_in_the_large": 0,
        "oe_ratio": 1,
        "net_benefit": np.maximum(risk - (1 - risk) / RATIO, 0).mean(),
        "avoided at 150": np.maximum(1 - risk - 150 * risk, 0).mean(),
    }


@pytest.mark.parametrize("returning", [False, True])
def test_intervals_cover_the_truth_93_to_97_times_in_100(returning):
    known = truth()
    covered = {name: [] for name in known}
    for seed in range(RUNS):
        rows = sample(ROWS, seed, returning=returning, centre=CENTRE, spread=SPREAD)
        found = level_and_slope(rows, fit_level(rows), fit_line(rows)) | {
            "auc": auc(rows),
            "net_benefit": count_at(rows, RATIO).net_benefit().at(0),
        }
        found["avoided at 150"] = count_at(rows, 150).admissions_avoided().at(0)
        for name, value in known.items():
            covered[name].append(found[name].lower <= value <= found[name].upper)
    coverage = {name: share(f"{name}, re-attendances {returning}", hits) for name, hits in covered.items()}
    assert all(0.93 <= value <= 0.97 for value in coverage.values()), coverage


@pytest.mark.parametrize("ratio", [1, 4, 40])
def test_a_true_tie_is_seldom_called_better(ratio):
    """Rows on which two strategies differ have the threshold as their risk, so neither is better."""
    random, worst = np.random.default_rng(ratio), (0, "")
    for differing, one_way in product([20, 40, 100, 300, 1000, 2000], [0.5, 0.8, 1]):
        chances = np.zeros(8)
        for cells, part in [(GAINED, one_way), (LOST, 1 - one_way)]:
            chances[cells] = differing / ROWS * part * np.where(EVENT[cells], 1, ratio) / (1 + ratio)
        chances[0] = 1 - chances.sum()
        counts = Counts(
            np.full(20_000, ratio), random.multinomial(ROWS, chances, 20_000), np.zeros((20_000, 8, 8))
        )
        gain = counts.net_benefit(over=OTHER)
        called = max((gain.lower > 0).mean(), (gain.upper < 0).mean())
        worst = max(worst, (called, f"{differing} rows, {one_way:.0%} one way"))
    print(
        f"\ntie called better at ratio {ratio}, at worst: {worst[0]:.1%} of 20,000 runs ({worst[1]})", end=""
    )
    assert worst[0] <= 0.04


@pytest.mark.parametrize(("rows", "runs"), [(1500, 1500), (9000, 400)])
def test_every_row_covers_the_true_performance_of_the_model_that_is_recorded(rows, runs):
    population = analyse(extract(10**6, 200_000), SUPPLIED.but(subgroups=[*FITTED.predictors])).cohort
    population = population.dropna(subset=["systolic_bp", "heart_rate"])  # as the plan leaves them out
    true_risk, covered = (
        population["risk"].to_numpy(),
        {"auc": [], "events_among_sent_home": [], "net_benefit": []},
    )
    for seed in range(runs):
        analysis = analyse(extract(seed, rows), EVERY_ROW)
        risk, figures = predict(analysis.model, population), summary(analysis, shift=None)["model_a"]
        ranked, home = true_risk[np.argsort(risk)], risk < 1 / (1 + RATIO)
        known = {
            "auc": ranked @ np.cumsum(1 - ranked) / ranked.sum() / (1 - ranked).sum(),
            "events_among_sent_home": true_risk[home].mean(),
            "net_benefit": (true_risk - (1 - true_risk) / RATIO)[~home].sum() / len(risk),
        }
        for name, value in known.items():
            found = (figures | figures["decision"])[name]
            covered[name].append(found["lower"] <= value <= found["upper"])
    coverage = {name: share(f"every-row, {rows} rows, {name}", hits) for name, hits in covered.items()}
    noise = (0.92 * 0.08 / runs) ** 0.5  # the simulation's own standard error
    assert all(0.92 - noise <= value <= 0.97 for value in coverage.values()), coverage
