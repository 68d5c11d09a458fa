"""Which rows their dates leave out: those already used, and those too recent to have an outcome."""

import datetime

import numpy as np
import pandas as pd
from scipy.special import bdtr

from riskcore.extract.cells import Array, Note
from riskcore.extract.dates import in_words
from riskcore.extract.reading import Remarks
from riskcore.spec.plan import Plan
from riskcore.spec.problems import Problem

CHANCE = 0.01
# In a very large file a season moves the rate beyond chance. Unfinished follow-up moves it much further.
SHORT_OF_EXPECTED = 0.8


def undated(rows: pd.DataFrame, plan: Plan) -> list[tuple[str, Array]]:
    """The ledger's reason and the rows, if the plan needs each row's date."""
    if plan.date and (plan.after or plan.extracted_on or plan.split.method == "date"):
        return [("No date", rows[plan.date].isna().to_numpy())]
    return []


def used_by_date(rows: pd.DataFrame, plan: Plan) -> list[tuple[str, Array]]:
    if not (plan.date and plan.after):
        return []
    dates = rows[plan.date]
    used = dates <= np.datetime64(plan.after)
    for first, last in plan.never_used:
        used &= ~dates.between(np.datetime64(first), np.datetime64(last))
    when = "at signing or in a review" if plan.never_used else f"up to {in_words(plan.after)}"
    return [(f"Dates already used, {when}", used.to_numpy())]


def date_given(plan: Plan) -> datetime.date | None:
    """Of the extract. A review that was given none puts the last day used in its place."""
    return None if plan.extracted_on == plan.after else plan.extracted_on


def _since(dates: pd.Series, taken: datetime.date, days: int) -> Array:
    return (dates > np.datetime64(taken) - np.timedelta64(days, "D")).to_numpy()


def _is_unfinished(dates: pd.Series, event: Array, plan: Plan, remarks: Remarks) -> bool:
    """Asked only when the last days hold fewer events than chance allows."""
    last, days = dates.max().date(), plan.follow_up_days
    recent = _since(dates, last, days)
    found, total = int(event[recent].sum()), int(event.sum())
    if recent.all():
        return False
    expected = recent.sum() * event[~recent].mean()
    if found >= SHORT_OF_EXPECTED * expected or bdtr(found, total, recent.mean()) >= CHANCE:
        return False
    text = (
        f"The last {days} days, to {in_words(last)}, hold {found:,} events where about {expected:,.0f} would "
        "be expected. Was their follow-up finished? If you know the date of the extract, give that instead."
    )
    options = {"exclude": f"No: leave out the last {days} days", "keep": "Yes: keep them"}
    question = Problem(text, str(plan.date), key=f"{plan.date}:follow-up({last})", options=options)
    return remarks.ask(question, signed="keep") == "exclude"


def too_recent(rows: pd.DataFrame, kept: Array, plan: Plan, remarks: Remarks) -> list[tuple[str, Array]]:
    """The ledger's reason and the rows, if any are left out. Whatever is assumed is noted."""
    days = plan.follow_up_days
    if not days:
        if date_given(plan):
            text = "the plan has no days of follow-up, so the date of the extract leaves no row out"
            remarks.notes.append(Note("", text, is_warning=True))
        return []
    if plan.date is None or rows[plan.date].isna().all():
        remarks.notes.append(Note("", f"No dates, so {days} days of follow-up are assumed for every row"))
        return []
    dates = rows[plan.date]
    last = dates.max().date()
    if plan.extracted_on is None:
        known = kept & (dates.notna() & rows[plan.outcome].notna()).to_numpy()
        event = rows[plan.outcome].to_numpy()[known] == 1
        if not (known.any() and _is_unfinished(dates[known], event, plan, remarks)):
            text = f"No date of the extract, so {days} days of follow-up are assumed for every row"
            remarks.notes.append(Note("", text))
            return []
    if (given := date_given(plan)) is None or given < last:
        # No file is older than its last row, so a date kept from an earlier extract moves forward.
        remarks.notes.append(
            Note("", f"The date of the extract is taken to be its last row's, {in_words(last)}")
        )
    taken = max(given or last, last)
    return [(f"Too recent for {days} days of follow-up by {in_words(taken)}", _since(dates, taken, days))]
