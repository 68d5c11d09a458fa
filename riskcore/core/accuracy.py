"""Sensitivity, specificity and predictive values at a threshold."""

import numpy as np

from riskcore.core.counts import ADMITTED, CAUGHT, EVENT, SAFE, Counts
from riskcore.core.estimate import Estimate


def accuracy_measures(counts: Counts) -> dict[str, Estimate]:
    """The measures of a confusion matrix, for each line of the counts."""
    return {
        "sensitivity": counts.rate(ADMITTED, EVENT),
        "specificity": counts.rate(~ADMITTED, ~EVENT),
        "ppv": counts.rate(EVENT, ADMITTED),
        "npv": counts.rate(~EVENT, ~ADMITTED),
        # F1 is a rising function of a plain proportion, so it inherits that interval.
        "f1": counts.rate(CAUGHT, ~SAFE).map(lambda share: 2 * share / (1 + share)),
        "accuracy": counts.rate(CAUGHT | SAFE),
        "accuracy_of_admitting_nobody": counts.rate(~EVENT),
    }


def at_event_rate(sensitivity: Estimate, specificity: Estimate, rate: float) -> dict[str, Estimate]:
    """Where events are rarer or commoner: the shares caught, missed, unnecessary and safe; ppv and npv.

    The intervals take both measures at the same end of theirs, which errs on the wide side.
    """
    caught, missed = sensitivity.times(rate), sensitivity.subtracted_from(1).times(rate)
    safe, unnecessary = specificity.times(1 - rate), specificity.subtracted_from(1).times(1 - rate)
    shares = {"caught": caught, "missed": missed, "unnecessary": unnecessary, "safe": safe}
    return shares | {"ppv": _share_right(caught, unnecessary), "npv": _share_right(safe, missed)}


def _share_right(right: Estimate, wrong: Estimate) -> Estimate:
    rights, wrongs = np.array(right[:3]), np.array([wrong.estimate, wrong.upper, wrong.lower])
    with np.errstate(invalid="ignore"):
        return Estimate(*rights / (rights + wrongs))
