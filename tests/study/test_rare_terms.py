import numpy as np
import pytest

from riskcore import analyse
from riskcore.demo import demo_table
from riskcore.study.predict import predict


@pytest.mark.parametrize("seed", range(12))
def test_terms_that_rest_on_a_row_or_two_are_fitted_and_give_no_risk_near_zero(seed):
    rows, random = demo_table(3000, seed).to_pandas(), np.random.default_rng(seed)
    rows.loc[random.choice(3000, 3), "sex"] = "X"
    for name in ("diabetes", "prior_mi")[: seed % 3]:
        rows[name] = rows[name].mask(rows.index.isin(random.choice(3000, 2)))
    analysis = analyse(rows.to_csv(index=False).encode())
    assert analysis.model.training.iterations < 50
    assert predict(analysis.model, analysis.cohort).min() > 1e-5
