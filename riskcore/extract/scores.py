"""Turn the distinct texts of an existing score into probabilities or points."""

import numpy as np

from riskcore.extract import numbers, spellings
from riskcore.extract.cells import Array
from riskcore.extract.labels import among, choices, has_bands, keys_of
from riskcore.extract.reading import Reading
from riskcore.extract.spellings import label_key
from riskcore.spec.plan import Column


def _order(column: Reading, options: dict[str, str]) -> list[str]:
    """From the lowest risk to the highest: by words that have one order, or else by asking."""
    words = {key: key.removesuffix(" risk") for key in options}
    for ladder in spellings.LADDERS:
        steps = {key: step for key in options for step, names in enumerate(ladder) if words[key] in names}
        if len(set(steps.values())) == len(options):
            return sorted(options, key=steps.__getitem__)
    text = "It holds words. List them all in order, from the lowest risk to the highest."
    topic = f"levels({'/'.join(options).replace('=', '')})"
    return (column.ask(topic, text, options, several=True) or "").split("|")


def _read_grades(column: Reading) -> tuple[Array, Column]:
    """Words such as Low, Intermediate and High, as 1, 2 and 3 points."""
    keys, levels = keys_of(column.cells), column.spec.levels
    missing = column.matching(spellings.NO_RESULT) & ~column.matching(spellings.NONE)
    if not levels:
        values = set(keys[~missing])
        order = _order(column, {key: text for key, text in choices(column.cells).items() if key in values})
        if order == [""]:
            return np.full(len(keys), np.nan), column.spec
        levels = tuple(
            column.cells.texts[int((keys == key).argmax())].as_py() for key in dict.fromkeys(order)
        )
    points = np.full(len(keys), np.nan)
    for step, level in enumerate(levels, 1):
        points[spelled := among(keys, {label_key(level)})] = step
        column.note(f"“{level}”, read as {step} point{'s' if step > 1 else ''}", spelled)
    column.note_missing(missing & np.isnan(points))
    column.unreadable(np.isnan(points) & ~missing, f"one of {', '.join(levels)}")
    return points, column.spec.but(scale="points", levels=levels)


def _holds_grades(column: Reading) -> bool:
    if column.spec.scale not in (None, "points") or len(column.cells.texts) > 50:
        return False
    present = ~column.matching(spellings.NO_RESULT)
    if not present.any():
        return False
    numeric = numbers.share_numeric(column.cells.texts.filter(present), column.cells.counts[present])
    return (numeric < 0.5 or has_bands(column.cells)) and bool(column.spec.levels or choices(column.cells))


def _read_figures(column: Reading) -> tuple[Array, str | None]:
    values, percent = numbers.parse(column)
    values, scale = numbers.without_stand_ins(column, numbers.finite(column, values)), column.spec.scale
    bare = ~percent & ~np.isnan(values)
    beyond = ((values[bare] > 1) | (values[bare] < 0)).any()
    if scale is None and (beyond or (percent.any() and values[bare].any())):
        if beyond:
            text = f"The score runs from {np.nanmin(values):.3g} to {np.nanmax(values):.3g}."
            other = {"points": "Points or a marker, to be mapped to risk"}
        else:
            text = f"{column.count(percent):,} values have a % sign and {column.count(bare):,} have none."
            other = {"probability": "Those with no sign are probabilities, from 0 to 1"}
        options = {"percent": "A percentage, from 0 to 100"} | other
        scale = column.ask("scale", f"{text} What is its scale?", options)  # type: ignore[assignment]
        if scale is None:
            return values, None
    if scale == "points":
        return values, scale
    risk = np.where(percent | (scale == "percent"), np.round(values / 100, 15), values)
    if (impossible := (risk < 0) | (risk > 1)).any():
        column.refuse(
            "A risk must lie between 0 and 100%. Correct these, or state another scale.", impossible
        )
    if scale == "percent" and bare.any() and not percent.any() and np.nanmax(values) <= 1:
        options = {"percent": "Percentages: every risk is at most 1%", "probability": "Probabilities"}
        if column.ask("fractions", "No value is above 1. What are they?", options) == "probability":
            return values, scale
    return risk, scale or ("percent" if percent.any() else "probability")


def read_score(column: Reading) -> tuple[Array, Column]:
    """A score as a probability, or as points; and its spec, with the scale that it turned out to have."""
    if _holds_grades(column):
        return _read_grades(column)
    values, scale = _read_figures(column)
    return values, column.spec.but(scale=scale)
