"""A first guess at the role of each column, for a user to confirm."""

import re
from typing import Any

from riskcore.extract.cells import Cells, Extract, Sheet, matches
from riskcore.extract.labels import choices, infer_kind
from riskcore.extract.reading import FEWEST_SHARING
from riskcore.extract.spellings import LETTER, NO_RESULT, is_id_name
from riskcore.spec import limits

_SURELY_AN_OUTCOME = r"outcome|event|death|died|dead|mort|readmi|mace|day30|target|label"
_OUTCOME = rf"{_SURELY_AN_OUTCOME}|sepsis|cancer|chd"  # a disease may also be a patient's history
_EVENT_TIME = rf"{_OUTCOME}|onset|arrest|deterior"
_SCORE = r"risk|score|prob|pred"
_SCORE_WORD = r"(risk|score|prob(ability)?|predicted)($|[\W_\d])"
_MONTH = LETTER + "{3,9}"
_DATE = (
    rf"(\d{{1,4}}[-/. ](\d\d?|{_MONTH})[-/. ]\d{{2,4}}|\d\d{LETTER}{{3}}\d{{4}}|{_MONTH} +\d\d?,? \d{{4}})"
    r"([ T:].*)?"
)
_PRACTICE = r"^(admitted|kept.?in|referred|screened|treated|disposition)$"
_SITE = r"^(site|hospital|cent(re|er))([\W_]?(name|code))?$"
_PERSONAL = r"(^|[\W_])dob($|[\W_])|birth.?da|date.?of.?birth|post.?code|zip|address|phone|e.?mail"
_LONG_NUMBER = r"\+?[\d -]{6,}"
SUGGESTED_PREDICTORS = 20


def is_date(cells: Cells) -> bool:
    return bool(matches(cells.texts[:200], _DATE).mean() > 0.6)


def _is_probability(cells: Cells) -> bool:
    return len(cells.texts) > 5 and bool(
        matches(cells.texts[:500], rf"[01]?[.,]\d+|[01]|.*%|.*e-\d+|{NO_RESULT}").all()
    )


def is_personal(name: str, cells: Cells) -> bool:
    """Whether a column may be an identifier or free text, and not a measurement, a category or a date."""
    if is_id_name(name) or re.search(_PERSONAL, name, re.IGNORECASE):
        return True
    some = cells.texts[:500].filter(~matches(cells.texts[:500], NO_RESULT))
    if not len(some) or is_date(cells):
        return False
    shared = (cells.counts >= FEWEST_SHARING)[cells.codes[cells.filled]]
    if len(some) <= limits.LEVELS and shared.mean() >= 0.9:
        return False
    return infer_kind(cells) != "number" or bool(matches(some, _LONG_NUMBER).mean() > 0.5)


def suggest(sheet: Sheet) -> dict[str, Any]:
    """Fields for a Plan. The event value is never guessed."""
    columns = sheet.columns

    def named(pattern: str, among: list[str]) -> list[str]:
        return [name for name in among if re.search(pattern, name, re.IGNORECASE)]

    few_valued = [name for name, cells in columns.items() if 1 <= len(choices(cells)) <= 5]
    few_valued = [name for name in few_valued if name not in named(_SITE, few_valued)]
    likely, called_risks = named(_OUTCOME, few_valued), named(_SCORE, list(columns))
    predicted = [name for name in likely if set(named(re.escape(name), called_risks)) - {name}]
    outcomes = predicted or named(_SURELY_AN_OUTCOME, likely) or likely or few_valued[-1:]
    outcome = next(iter(outcomes), None)
    identifier = next((name for name in columns if is_id_name(name)), None)
    dates = [name for name, cells in columns.items() if is_date(cells)]
    practice = next((name for name in named(_PRACTICE, few_valued) if name != outcome), None)
    rest = [name for name in columns if name not in (outcome, practice, *dates) and not is_id_name(name)]
    site = next((name for name in named(_SITE, rest) if 1 < len(columns[name].texts) <= limits.LEVELS), None)
    rest = [name for name in rest if name != site]
    probabilities = [name for name in named(_SCORE, rest) if _is_probability(columns[name])]
    # A number called a score may be the model or a measurement, so it is offered as neither.
    called_scores = [name for name in named(_SCORE_WORD, rest) if infer_kind(columns[name]) == "number"]
    scores = probabilities or named("risk|prob", called_scores)
    predictors = [
        name
        for name in rest
        if name not in (*named(_OUTCOME, rest), *called_scores)
        and len(columns[name].texts) > 1
        and not is_personal(name, columns[name])
    ]
    return {
        "outcome": outcome,
        "id": identifier,
        "date": next(iter(dates), None),
        "practice": practice,
        "site": site,
        "scores": scores,
        "predictors": [] if scores else predictors[:SUGGESTED_PREDICTORS],
    }


def likely_event_time(extract: Extract, score_time: str | None) -> str | None:
    """Of a second file, if one was added, any date will do."""
    added = [extract.sheets[title] for title in extract.joined.added] if extract.joined else []
    columns = [each for sheet in added or extract.sheets.values() for each in sheet.columns.items()]
    dates = [name for name, cells in columns if name != score_time and is_date(cells)]
    named = [name for name in dates if re.search(_EVENT_TIME, name, re.IGNORECASE)]
    return next(iter(named or (dates if added else [])), None)


def suggest_for_stays(
    extract: Extract, sheet: Sheet, so_far: dict[str, Any], stay: str, time: str
) -> dict[str, Any]:
    """The fields that change once the rows are known to be repeated scores."""
    outcome, event_time = so_far["outcome"], likely_event_time(extract, time)
    named = [name for name in sheet.columns if re.search(_SCORE, name, re.IGNORECASE) and name != time]
    is_an_outcome = outcome != event_time and re.search(_OUTCOME, outcome or "", re.IGNORECASE)
    return {
        "repeats": {"stay": stay, "time": time, "event_time": event_time},
        "outcome": outcome if is_an_outcome else None,
        "id": None if so_far["id"] == stay else so_far["id"],
        "scores": so_far["scores"]
        or [name for name in named if infer_kind(sheet.columns[name]) == "number"][:1],
    }
