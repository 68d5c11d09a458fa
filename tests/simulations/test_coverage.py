import numpy as np
import pytest
from scipy.special import expit, ndtri

from riskcore.core.calibration import fit_line, level_and_slope
from riskcore.core.counts import count_at
from riskcore.core.discrimination import auc
from tests.simulations.populations import share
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
        found = level_and_slope(rows, fit_line(rows)) | {
            "auc": auc(rows),
            "net_benefit": count_at(rows, RATIO).net_benefit().at(0),
        }
        found["avoided at 150"] = count_at(rows, 150).admissions_avoided().at(0)
        for name, value in known.items():
            covered[name].append(found[name].lower <= value <= found[name].upper)
    coverage = {name: share(f"{name}, re-attendances {returning}", hits) for name, hits in covered.items()}
    assert all(0.93 <= value <= 0.97 for value in coverage.values()), coverage
