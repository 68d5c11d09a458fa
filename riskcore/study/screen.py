"""Questions to settle before any result is shown."""

import numpy as np
import pandas as pd

from riskcore.core.discrimination import auc
from riskcore.core.sample import Sample
from riskcore.extract.cohort import as_numbers, levels
from riskcore.extract.reading import Remarks
from riskcore.spec.limits import FEWEST_EVENTS
from riskcore.spec.model import Model
from riskcore.spec.plan import Plan
from riskcore.spec.problems import InputError, Problem

ROWS_SCREENED = 20_000
TOO_GOOD = 0.95


def _auc_alone(column: pd.Series, outcome: pd.Series) -> float:
    """A category is ranked by each level's event rate, and a missing number lowest."""
    if levels(column):
        score = outcome.groupby(column.array.codes).transform("mean").to_numpy()
    else:
        score = np.nan_to_num(as_numbers(column), nan=-np.inf)
    return auc(Sample(outcome.to_numpy(), score)).estimate


def screen_outcome(cohort: pd.DataFrame, plan: Plan) -> None:
    """With one outcome only there is nothing to tell apart, and the cause is nearly always the export."""
    events = int(cohort[plan.outcome].sum())
    if events in (0, len(cohort)):
        text = (
            f"It has one outcome only: {'all' if events else 'none'} of the {len(cohort):,} rows that can be "
            "analysed had the event. Check which value means the event, and which rows were exported."
        )
        raise InputError(Problem(text, plan.outcome))


def screen_predictors(cohort: pd.DataFrame, plan: Plan) -> None:
    """Stop at a predictor that nearly is the outcome: it was probably recorded after it."""
    some, remarks = cohort.iloc[:: len(cohort) // ROWS_SCREENED + 1], Remarks(plan.answers)
    outcome = some[plan.outcome]
    if min(outcome.sum(), (~outcome).sum()) < FEWEST_EVENTS:
        return
    for name in plan.predictors:
        area = 0.5 + abs(_auc_alone(some[name], outcome) - 0.5)
        if area > TOO_GOOD:
            text = (
                f"Alone it nearly gives the outcome (AUC {area:.2f}), so it may have been "
                "recorded afterwards. Leave it out, or confirm that it is known when the decision is made."
            )
            options = {"before": "It is known in time: keep it"}
            remarks.ask(Problem(text, name, key=f"{name}:timing", options=options))
    if remarks.problems:
        raise InputError(*remarks.problems)


def screen_reversal(model: Model, training: pd.DataFrame, plan: Plan) -> None:
    """Mapping points to risk would turn a reversed score round without anyone noticing."""
    if model.terms[0].coefficient > 0:
        if plan.repeats and plan.answers.get(f"{model.name}:direction") == "reversed":
            text = "It was said to be reversed, but its lowest values go with fewer events too. Check it."
            raise InputError(Problem(text, model.name))
        return
    area = _auc_alone(training[model.name], training[plan.outcome])
    text = f"Higher values go with fewer events (AUC {area:.2f} on the training rows). Is the score reversed?"
    remarks, options = Remarks(plan.answers), {"reversed": "Yes: lower values mean higher risk"}
    if not remarks.ask(Problem(text, model.name, key=f"{model.name}:direction", options=options)):
        raise InputError(*remarks.problems)
