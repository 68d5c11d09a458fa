"""Questions to settle before any result is shown."""

import numpy as np

from riskcore.evidence.discrimination import auc
from riskcore.extract.cohort import Cohort
from riskcore.extract.reading import Findings
from riskcore.model.model import Model
from riskcore.sample import Sample
from riskcore.spec.problems import InputError, Problem

ROWS_SCREENED = 20_000
TOO_GOOD = 0.95


def screen_predictors(cohort: Cohort) -> None:
    """Stop at a predictor that nearly is the outcome: it was probably recorded after it."""
    findings = Findings(cohort.plan.answers)
    some = cohort.take(slice(None, None, len(cohort) // ROWS_SCREENED + 1))
    for name in cohort.plan.predictors if min(some.outcome.sum(), (~some.outcome).sum()) >= 10 else []:
        values = some.columns[name]
        score = np.nan_to_num(values.array, nan=-1e300)
        if values.levels:
            score = (np.bincount(values.codes, some.outcome, len(values.distinct)) / values.counts.clip(1))[
                values.codes
            ]
        area = auc(Sample(some.outcome, score)).estimate
        if max(area, 1 - area) > TOO_GOOD:
            text = (
                f"Alone it nearly gives the outcome (AUC {max(area, 1 - area):.2f}), so it may have been "
                "recorded afterwards. Leave it out, or confirm that it is known when the decision is made."
            )
            findings.ask(
                Problem(text, name, key=f"{name}:timing", options={"before": "It is known in time: keep it"})
            )
    if findings.problems:
        raise InputError(*findings.problems)


def screen_reversal(model: Model, training: Cohort) -> None:
    """Mapping points to risk would turn a reversed score round without anyone noticing."""
    if model.terms[0].coefficient > 0:
        return
    area = auc(Sample(training.outcome, training.columns[model.name].array)).estimate
    text = f"Higher values go with fewer events (AUC {area:.2f} on the training rows). Is the score reversed?"
    findings = Findings(training.plan.answers)
    options = {"reversed": "Yes: lower values mean higher risk"}
    if not findings.ask(Problem(text, model.name, key=f"{model.name}:direction", options=options)):
        raise InputError(*findings.problems)
