import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from riskcore.extract.cohort import Values


@given(st.lists(st.integers(-5, 30).map(float) | st.just(np.nan), min_size=1), st.floats(0, 1))
def test_quantiles_from_counts_equal_numpys(rows, share):
    values = Values(*np.unique([*rows, 7.5, 99.0], return_inverse=True)).take(slice(None, -1))
    shares = [0, share, 0.5, 1]
    assert values.quantiles(shares) == pytest.approx(np.nanquantile([*rows, 7.5], shares))
