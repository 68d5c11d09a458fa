"""One figure from several sites: Paule and Mandel's random effects, with Knapp and Hartung's interval."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from scipy.special import stdtrit
from statsmodels.stats.meta_analysis import combine_effects

from riskcore.core.estimate import ALPHA, Array, Estimate, unknown

FEWEST_SITES_FOR_A_RANGE = 5


class Pooled(NamedTuple):
    """The average over `sites` of them, and the range in which a new site's own figure would lie."""

    average: Estimate
    new_site: Estimate
    sites: int


def pool(effects: Array, variances: Array, back: Callable[[Any], Any]) -> Pooled:
    """Of effects on a scale where they are near normal, which `back` undoes. Unknown ones are left out."""
    known = np.isfinite(effects + variances) & (variances > 0)
    if (sites := int(known.sum())) < 2:
        nothing = unknown("fewer than two sites can be judged")
        return Pooled(nothing, nothing, sites)
    with np.errstate(all="ignore"):
        found = combine_effects(effects[known], variances[known], method_re="iterated", use_t=True)
    mean, error = found.mean_effect_re, found.sd_eff_w_re_hksj

    def around(degrees_of_freedom: int, spread: float) -> Estimate:
        margin = stdtrit(degrees_of_freedom, 1 - ALPHA / 2) * spread
        return Estimate(mean, mean - margin, mean + margin).map(back)

    new_site = unknown(f"that needs {FEWEST_SITES_FOR_A_RANGE} sites")
    if sites >= FEWEST_SITES_FOR_A_RANGE:
        new_site = around(sites - 2, np.sqrt(found.tau2 + error**2))
    return Pooled(around(sites - 1, error), new_site, sites)
