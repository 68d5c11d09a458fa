"""What was actually done: 0 for home, 1 for admitted and, where there is such a zone, a half for observed."""

from dataclasses import replace

import numpy as np

from riskcore.extract import spellings
from riskcore.extract.cells import Array
from riskcore.extract.labels import among, choices, keys_of
from riskcore.extract.reading import Reading, shareable
from riskcore.extract.spellings import NO, YES, label_key
from riskcore.extract.yes_no import answered_events, read_yes_no
from riskcore.spec.plan import Column

OBSERVED = 0.5
HOME_WORDS = {"home", "sent home", "discharge", "discharged"}
OBSERVE_WORDS = {"observe", "observed", "observation", "obs"}
ADMIT_WORDS = {"admit", "admitted", "admission", "inpatient"}


def _asked_which_is_observed(column: Reading, keys: Array, values: set[str]) -> set[str]:
    """Only of three values, and not where the plan has already sorted them into yes and no."""
    key, options = f"observed({'/'.join(sorted(values)).replace('=', '')})", choices(column.cells)
    is_sorted = column.spec.yes or answered_events(column.name, column.remarks.answers)
    can_be_named = all(value in options and shareable(value, column.count(keys == value)) for value in values)
    if len(values - spellings.UNKNOWN_CODES) != 3 or not can_be_named:
        return set()
    if is_sorted and f"{column.name}:{key}" not in column.remarks.answers:
        return set()
    options = {value: options[value] for value in sorted(values)} | {"nobody": "None: nobody was observed"}
    return {column.ask(key, "It has three values. Which means observed?", options) or ""} & values


def read_practice(column: Reading) -> tuple[Array, Column]:
    if column.remarks.as_signed or len(column.cells.texts) > 50:
        return read_yes_no(column)
    keys = keys_of(column.cells)
    values, stated = (
        set(keys[~column.matching(spellings.NO_RESULT)]),
        set(map(label_key, column.spec.observed)),
    )
    is_sorted = column.spec.yes or answered_events(column.name, column.remarks.answers)
    words = HOME_WORDS | OBSERVE_WORDS | ADMIT_WORDS
    if not is_sorted and values & words and values <= words | YES | NO:
        meanings = [among(keys, each) for each in (HOME_WORDS | NO, OBSERVE_WORDS, ADMIT_WORDS | YES)]
        column.note_missing(~np.any(meanings, axis=0))
        observed = sorted(stated | values & OBSERVE_WORDS)
        return np.select(meanings, [0, OBSERVED, 1], np.nan), column.spec.but(observed=observed)
    is_observed = among(keys, observed_values := stated or _asked_which_is_observed(column, keys, values))
    if not is_observed.any():
        return read_yes_no(column)
    column.note_each("read as observed", is_observed)
    # The other rows are read as any yes or no is.
    rows = ~is_observed[column.cells.codes]
    rest = replace(
        column, cells=column.cells.take(rows), sheet=replace(column.sheet, rows=column.sheet.rows[rows])
    )
    done, spec = np.full(len(keys), OBSERVED), column.spec
    done[~is_observed & (column.cells.counts > 0)], spec = read_yes_no(rest)
    return done, spec.but(observed=sorted(observed_values))
