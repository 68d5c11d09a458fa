"""The measures of a confusion matrix."""

import numpy as np

from riskcore.decision.tally import ADMITTED, CAUGHT, EVENT, SAFE, Tally
from riskcore.estimate import Estimate


def accuracy_measures(tally: Tally) -> dict[str, Estimate]:
    return {
        "sensitivity": tally.rate(ADMITTED, EVENT),
        "specificity": tally.rate(~ADMITTED, ~EVENT),
        "ppv": tally.rate(EVENT, ADMITTED),
        "npv": tally.rate(~EVENT, ~ADMITTED),
        # F1 is a rising function of a plain proportion, so it inherits that interval.
        "f1": tally.rate(CAUGHT, ~SAFE).map(lambda share: 2 * share / (1 + share)),
        "accuracy": tally.rate(CAUGHT | SAFE),
        "accuracy_of_admitting_nobody": tally.rate(~EVENT),
    }


def at_event_rate(sensitivity: Estimate, specificity: Estimate, rate: float) -> dict[str, Estimate]:
    """Shares of all patients, and predictive values, where events are rarer or commoner.

    The intervals take both measures at the same end of theirs, which errs on the wide side.
    """
    (low, high), (worst, best) = sensitivity[1:3], specificity[1:3]
    caught, safe = sensitivity.times(rate), specificity.times(1 - rate)
    missed = Estimate(1 - sensitivity.estimate, 1 - high, 1 - low).times(rate)
    unnecessary = Estimate(1 - specificity.estimate, 1 - best, 1 - worst).times(1 - rate)

    def share(right: Estimate, wrong: Estimate) -> Estimate:
        odds = np.array(right[:3]), np.array([wrong.estimate, wrong.upper, wrong.lower])
        with np.errstate(invalid="ignore"):
            return Estimate(*odds[0] / sum(odds))

    cells = {"caught": caught, "missed": missed, "unnecessary": unnecessary, "safe": safe}
    return cells | {"ppv": share(caught, unnecessary), "npv": share(safe, missed)}
