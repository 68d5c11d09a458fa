"""The page's address. It carries the ratio and model B, and never any data."""

import contextlib
import hashlib
from collections.abc import Mapping

from pages.shared.desk import Desk
from riskcore.spec.meeting import DEFAULT_SHIFT

LARGEST_SHIFT = 3.0


def _mark(token: str, *parts: object) -> str:
    """Shows that this browser wrote something, and gives nothing of its cookie away."""
    return hashlib.sha256(repr((token, parts)).encode()).hexdigest()[:6]


def _settings(query: Mapping[str, str]) -> list[str | None]:
    return [query.get(name) for name in ("ratio", "b", "shift")]


def query_of(desk: Desk, token: str) -> dict[str, str]:
    query = {"ratio": repr(desk.meeting.ratio).removesuffix(".0")}
    if desk.view.show_b:
        query["b"] = "1"
        query |= {} if desk.view.shift == DEFAULT_SHIFT else {"shift": f"{desk.view.shift:g}"}
    query["at"] = _mark(token, *_settings(query))
    return query if desk.shown.analysis.extract.synthetic else query | {"upload": _mark(token)}


def is_of_anothers_upload(query: Mapping[str, str], token: str) -> bool:
    return query.get("upload") not in (None, _mark(token))


def is_our_own(query: Mapping[str, str], token: str) -> bool:
    """Then it is an old tab's, and the desk is newer. One that was typed or sent is an instruction."""
    return query.get("at") == _mark(token, *_settings(query))


def followed(desk: Desk, query: Mapping[str, str]) -> Desk:
    with contextlib.suppress(KeyError, ValueError):
        desk = desk.with_meeting(ratio=float(query["ratio"])).with_view(show_b=False)
    if "b" in query:
        desk = desk.with_view(show_b=query["b"] == "1")
    with contextlib.suppress(KeyError, ValueError):
        if 0 < abs(shift := float(query["shift"])) <= LARGEST_SHIFT:
            desk = desk.with_view(shift=shift)
    return desk
