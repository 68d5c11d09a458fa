"""What a tab asks of the server beside Streamlit's socket: its state, keeping typed minutes, and downloads.

Each needs the browser's cookie, and no answer may be cached.
"""

import logging
from functools import partial

from pydantic import BaseModel
from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import JSONResponse, PlainTextResponse, Response
from starlette.routing import Route

from pages.shared.desk import Desk, Subject
from pages.shared.guard import cookie_name
from pages.shared.minutes import with_typed
from pages.shared.store import STORE
from pages.shared.tab import Tab
from riskcore import InputError

NOT_CACHED = {"Cache-Control": "no-store"}
GONE = "This page's meeting is no longer on the server. Reload the page."
FAILED = "The file could not be made. The meeting is kept: try another copy, or reload."


def saved_in_words(desk: Desk) -> str:
    if desk.review:
        return "Review saved" if desk.history_is_saved else "Review not saved"
    own, saved_at = desk.own, desk.own.papers.saved_at
    if own.is_saved:
        return f"Saved at {saved_at:%H:%M}" if saved_at else "Saved"
    return "Changed since saved" if own.has_a_saved_record else "Not saved"


def _token(request: Request) -> str:
    return request.cookies.get(cookie_name("desk"), "")


def _tab(request: Request) -> Tab | None:
    slot = STORE.find(_token(request))
    return slot.tabs.get(request.path_params["tab"]) if slot else None


async def state(request: Request) -> Response:
    if (tab := _tab(request)) is None or (slot := STORE.find(tab.token)) is None:
        return PlainTextResponse(GONE, 410, NOT_CACHED)
    return JSONResponse(
        {
            "behind": tab.is_behind(slot.desk),
            "lacksMinutes": tab.lacks_minutes(slot.desk),
            "saved": saved_in_words(tab.desk),
        },
        200,
        NOT_CACHED,
    )


class Typed(BaseModel):
    subject: Subject
    fields: dict[str, str]
    number: int


def _keep(token: str, tab: Tab | None, typed: Typed) -> str:
    """Also for a tab that the server no longer knows: its text is then all that is left of the meeting."""
    problem = ""
    for name, text in typed.fields.items():
        try:
            (tab.note if tab else partial(STORE.update, token))(
                partial(with_typed, subject=typed.subject, name=name, text=text)
            )
        except InputError as error:
            problem = str(error)
    if tab:
        tab.heard = typed.number
    return problem


async def minutes(request: Request) -> Response:
    try:
        typed = Typed.model_validate_json(await request.body())
    except ValueError:
        return PlainTextResponse("These are not minutes.", 400, NOT_CACHED)
    if len(token := _token(request)) < 32:
        return PlainTextResponse(
            "The browser sent no cookie, so the minutes cannot be kept.", 403, NOT_CACHED
        )
    return PlainTextResponse(await run_in_threadpool(_keep, token, _tab(request), typed), 200, NOT_CACHED)


def download(request: Request) -> Response:
    tab = _tab(request)
    if tab is None or (make := tab.offers.get(request.path_params["name"])) is None:
        return PlainTextResponse(GONE, 410, NOT_CACHED)
    try:
        content = make(tab.desk)
    except Exception as error:  # its message may quote a patient's row
        logging.getLogger(__name__).error("A download failed: %s, message withheld", type(error).__name__)
        return PlainTextResponse(FAILED, 500, NOT_CACHED)
    return Response(
        content, 200, NOT_CACHED | {"Content-Disposition": "attachment"}, "application/octet-stream"
    )


def tab_routes(base: str) -> list[Route]:
    return [
        Route(f"{base}/tab/{{tab}}/state", state),
        Route(f"{base}/tab/{{tab}}/minutes", minutes, methods=["POST"]),
        Route(f"{base}/tab/{{tab}}/download/{{name}}", download),
    ]
