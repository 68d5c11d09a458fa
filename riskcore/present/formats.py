"""Numbers as people read them. What is hidden or cannot be estimated never looks like a number."""

import math
from collections.abc import Callable, Iterable

from riskcore.core.estimate import Estimate

NONE = "–"
HIDDEN = "hidden"
Format = Callable[[float], str]
Table = list[dict[str, str]]


def number(value: float, digits: int = 2, signed: bool = False) -> str:
    if not math.isfinite(value):
        return NONE
    sign = "+" if signed and round(value, digits) > 0 else ""
    return f"{value:{sign}z,.{digits}f}".replace("-", "−")


def fine(value: float) -> str:
    return number(value, 3)


def count(value: float) -> str:
    return number(value, 0) if math.isfinite(value) else HIDDEN


def counted(value: float, one: str, many: str = "", show: Format = count) -> str:
    """
    >>> counted(1, "term"), counted(1200, "term")
    ('1 term', '1,200 terms')
    """
    if not math.isfinite(value):
        return f"a hidden number of {many or one + 's'}"
    return f"{show(value)} {one if value == 1 else many or one + 's'}"


def short(value: float) -> str:
    """Three significant figures, without an exponent for everyday sizes.

    >>> short(40.0), short(103.43), short(2.45), short(12345.6)
    ('40', '103', '2.45', '12,346')
    """
    return number(value, 0) if not abs(value) < 1000 else f"{value:z.3g}".replace("-", "−")


def percent(share: float) -> str:
    """More digits near 0 and 100, so that a small risk never reads as none.

    >>> percent(0.42), percent(0.00987), percent(0.0002), percent(0.9987)
    ('42%', '0.99%', '0.02%', '99.87%')
    """
    if not math.isfinite(share):
        return NONE
    margin = min(abs(share), abs(1 - share))
    if 0 < abs(share) < 0.00005:
        return "<0.01%"
    return number(100 * share, 0 if margin >= 0.1 or margin < 1e-12 else 1 if margin >= 0.0105 else 2) + "%"


def threshold(share: float) -> str:
    return f"{100 * share:.3g}%"


def per_thousand(share: float) -> str:
    return number(1000 * share, 1)


def span(value: Estimate, show: Format = number) -> str:
    low, high = ("∞" if end == math.inf else show(end) for end in value[1:3])
    return f"{low.removesuffix('%')} to {high}" if not math.isnan(value.lower) else ""


def interval(value: Estimate, show: Format = number) -> str:
    if not math.isfinite(value.estimate):
        return f"not estimable: {value.reason}" if value.reason else NONE
    return f"{show(value.estimate)} ({span(value, show)})" if span(value) else show(value.estimate)


def p_value(p: float) -> str:
    return "<0.001" if p < 0.001 else fine(p)


def capital(text: str) -> str:
    return text[:1].upper() + text[1:]


def listing(items: Iterable[str], most: int = 4) -> str:
    items = list(items)
    if len(items) > most:
        items = [*items[: most - 1], f"{len(items) - most + 1} more"]
    return " and ".join(filter(None, [", ".join(items[:-1]), *items[-1:]]))


def each(value: Estimate) -> list[Estimate]:
    """An estimate of arrays, as a list of estimates."""
    return [Estimate(*parts) for parts in zip(*(part.tolist() for part in value[:3]), strict=True)]
