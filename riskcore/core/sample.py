"""Outcomes beside risks: all that a performance figure needs."""

from dataclasses import dataclass, replace

import numpy as np
from scipy.special import expit, logit

from riskcore.core.estimate import Array


@dataclass(frozen=True, eq=False, repr=False)
class Sample:
    """One element for each row.

    outcome: True for an event.
    risk: from 0 to 1.
    patient_ids: whole numbers from 0, or None if every row is its own patient.
    admitted_by_rule: True where a rule admits whatever the risk, or None if there is no rule.
    decided: 1 or 0 where a fixed rule decides in place of the risk, or None if the risk does.
    """

    outcome: Array
    risk: Array
    patient_ids: Array | None = None
    admitted_by_rule: Array | None = None
    decided: Array | None = None

    def __len__(self) -> int:
        return len(self.outcome)

    @property
    def events(self) -> int:
        return int(np.count_nonzero(self.outcome))

    @property
    def effective_risk(self) -> Array:
        """What is compared with the threshold: the risk, or 1 where a rule admits."""
        own = self.risk if self.decided is None else self.decided
        return own if self.admitted_by_rule is None else np.where(self.admitted_by_rule, 1.0, own)

    @property
    def reason_not_estimable(self) -> str:
        """Why nothing that needs both outcomes can be estimated; empty if it can."""
        if not self.events:
            return "no events in this group"
        return "every row in this group is an event" if self.events == len(self) else ""

    def patients(self, mask: Array) -> int:
        """How many patients these rows come from."""
        if self.patient_ids is None:
            return int(np.count_nonzero(mask))
        return int(np.count_nonzero(np.bincount(self.patient_ids[mask])))

    def take(self, mask: Array) -> "Sample":
        if len(rows := np.flatnonzero(mask)) == len(self):
            return self
        return replace(self, **{name: each[rows] for name, each in vars(self).items() if each is not None})

    def with_risk(self, risk: Array) -> "Sample":
        return replace(self, risk=risk)

    def recalibrated(self, intercept: float, slope: float = 1.0) -> "Sample":
        """With each log-odds multiplied by `slope`, and `intercept` added."""
        return self.with_risk(expit(intercept + slope * logit(self.risk)))


def returning_rows(patient_ids: Array) -> tuple[Array, Array]:
    """The positions of the rows whose patient has others, and those patients numbered afresh from 0."""
    returns = np.bincount(patient_ids) > 1
    rows = np.flatnonzero(returns[patient_ids])
    return rows, (returns.cumsum() - 1)[patient_ids[rows]]
