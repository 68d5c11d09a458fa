"""Numbers and ratios as people type them. A browser's own number box would read 12,5 as 125."""

import math
import re

from riskcore.core.counts import ratio_at
from riskcore.spec.meeting import checked_ratio
from riskcore.spec.problems import InputError


def number(text: str) -> float | None:
    """None if blank. A comma is a decimal one, unless it may also part thousands.

    >>> number("12,5"), number(" 50 000 "), number("1,200.5"), number("")
    (12.5, 50000.0, 1200.5, None)
    """
    if not (digits := re.sub(r"(?<=\d)\s(?=\d{3}\b)", "", text.strip()).replace("−", "-")):
        return None
    if re.fullmatch(r"-?[1-9]\d{0,2},\d{3}", digits):
        whole, part = digits.split(",")
        raise InputError(f"“{digits}” could be {whole}{part} or {whole}.{part}. Type one of those.")
    has_thousands = re.fullmatch(r"-?\d{1,3}(,\d{3})+(\.\d*)?", digits) and not digits.startswith("0")
    try:
        if math.isfinite(value := float(digits.replace(",", "" if has_thousands else "."))):
            return value
    except ValueError:
        pass
    raise InputError(f"“{text.strip()}” is not a number.")


def threshold(text: str) -> float:
    """The ratio of a risk that was typed as a percentage."""
    percent = number(text.strip().removesuffix("%"))
    if percent is None or not 0 < percent < 100:
        raise InputError("A risk threshold lies strictly between 0 and 100%.")
    return ratio_at(round(percent / 100, 15))


def ratio(text: str) -> float:
    """A number, odds such as 1:40, or a risk such as 5% or 1 in 20.

    >>> ratio("40"), ratio("1:40"), ratio("40 to 1"), ratio("5%"), ratio("1 in 20")
    (40.0, 40.0, 40.0, 19.0, 19.0)
    """
    if text.strip().endswith("%"):
        return threshold(text)
    if one_in := re.fullmatch(r"\s*1 in (.*)", text):
        return checked_ratio((number(one_in[1]) or 0) - 1)
    sides = [number(side) or 0 for side in re.split(r":| to ", text)]
    if len(sides) > 1 and (len(sides) > 2 or 1 not in sides):
        raise InputError(f"“{text.strip()}” is not a ratio. Type one number, such as 40, or 1:40.")
    return checked_ratio(math.prod(sides))
