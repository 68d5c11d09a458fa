"""Outcomes beside risks: all that a performance figure needs."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from scipy.special import expit, logit

from riskcore.estimate import Array, disclose
from riskcore.spec.problems import InputError


@dataclass(frozen=True, eq=False, repr=False)
class Sample:
    """`always` marks rows that a rule admits whatever their risk; `rounded` marks a circulation copy."""

    outcome: Array
    risk: Array
    patient: Array | None = None
    always: Array | None = None
    rounded: bool = False

    @classmethod
    def of(cls, outcome: Any, risk: Any, *, patient: Any = None) -> "Sample":
        """From any array-likes, checked."""
        outcome, risk = np.asarray(outcome), np.asarray(risk, float)
        if outcome.shape != risk.shape or outcome.ndim != 1 or not len(risk):
            raise InputError(
                f"Found {outcome.size} outcomes and {risk.size} risks. Give one of each for every row."
            )
        if patient is not None and np.shape(patient) != risk.shape:
            raise InputError(f"Found {np.size(patient)} patients for {len(risk)} rows. Give one for each.")
        if not ((outcome == 0) | (outcome == 1)).all():
            raise InputError("Outcomes must be 0 or 1. Leave out the rows where they are missing.")
        if not (risk.min() >= 0 and risk.max() <= 1):
            raise InputError("Risks must lie between 0 and 1. Leave out the rows where they are missing.")
        return cls(
            outcome == 1, risk, None if patient is None else np.unique(patient, return_inverse=True)[1]
        )

    def __len__(self) -> int:
        return len(self.outcome)

    def take(self, mask: Array) -> "Sample":
        rows = np.flatnonzero(mask)
        patient, always = (None if part is None else part[rows] for part in (self.patient, self.always))
        return Sample(self.outcome[rows], self.risk[rows], patient, always, self.rounded)

    def scored(self, risk: Array) -> "Sample":
        return replace(self, risk=risk)

    def shifted(self, shift: float) -> "Sample":
        return self.scored(expit(logit(self.risk) + shift))

    @property
    def policy(self) -> Array:
        """What is compared with the threshold: the risk, or certainty where a rule applies."""
        return self.risk if self.always is None else np.where(self.always, 1.0, self.risk)

    @property
    def size(self) -> Any:
        return disclose(len(self), self.rounded)

    @property
    def events(self) -> Any:
        return disclose(int(self.outcome.sum()), self.rounded)

    @property
    def hidden(self) -> bool:
        """Whether a measure of these rows could give away a count that must not circulate."""
        return bool(np.isnan(self.events + disclose(int((~self.outcome).sum()), self.rounded)))
