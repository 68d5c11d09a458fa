"""What the web server does around the pages: guards, the browser's cookie, Plotly's script and expiry."""

import asyncio
import secrets
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from fnmatch import fnmatch
from pathlib import Path
from urllib.parse import urlsplit

import plotly
import pyarrow as pa
import streamlit as st
from starlette.datastructures import MutableHeaders
from starlette.middleware import Middleware
from starlette.requests import HTTPConnection, Request
from starlette.responses import FileResponse, PlainTextResponse
from starlette.routing import Route
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from pages.shared import hooks
from pages.shared.desk import demonstration
from pages.shared.store import STORE

PLOTLY_SCRIPT = f"plotly-{plotly.__version__}.min.js"
COOKIE_SECONDS = 30 * 86_400
HEADERS = {
    "Content-Security-Policy": "default-src 'self' 'unsafe-inline' 'unsafe-eval' data: "
    "blob:; frame-ancestors 'none'",
    "Referrer-Policy": "no-referrer",
}


def cookie_name(purpose: str) -> str:
    """Browsers share cookies between ports, and two servers must not share a desk's name."""
    return f"riskcore-{purpose}-{st.get_option('server.port')}"


def _is_ours(address: str) -> bool:
    try:
        host = urlsplit(address).hostname or ""
    except ValueError:
        return False
    return any(
        fnmatch(host, allowed)
        for allowed in st.get_option("server.allowedHosts") or ["localhost", "127.0.0.1"]
    )


class Guard:
    """Refuses foreign hosts and origins before Streamlit does: its own check calls out to the internet."""

    def __init__(self, app: ASGIApp) -> None:
        self.app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan":
            return await self.app(scope, receive, send)
        request = HTTPConnection(scope)
        host = f"//{request.headers.get('host', '')}"
        if not (_is_ours(host) and _is_ours(request.headers.get("origin", host))):
            if scope["type"] == "websocket":
                return await send({"type": "websocket.close", "code": 1008})
            return await PlainTextResponse("This host name is not in server.allowedHosts.", 400)(
                scope, receive, send
            )

        async def send_guarded(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                headers.update(HEADERS)
                if cookie_name("desk") not in request.cookies and "text/html" in request.headers.get(
                    "accept", ""
                ):
                    secure = "https" in (request.url.scheme, request.headers.get("x-forwarded-proto"))
                    cookie = (
                        f"{cookie_name('desk')}={secrets.token_urlsafe(32)}; Max-Age={COOKIE_SECONDS}; Path=/"
                    )
                    headers.append("Set-Cookie", f"{cookie}; HttpOnly; SameSite=Lax{'; Secure' * secure}")
            await send(message)

        return await self.app(scope, receive, send_guarded)


def middleware() -> list[Middleware]:
    return [Middleware(Guard)]


def routes() -> list[Route]:
    def script(_request: Request) -> FileResponse:
        file = Path(plotly.__file__).parent / "package_data" / "plotly.min.js"
        # Naming an encoding stops the server from compressing megabytes while the first page waits.
        return FileResponse(
            file, headers={"Cache-Control": "max-age=31536000, immutable", "Content-Encoding": "identity"}
        )

    return [Route(f"/{PLOTLY_SCRIPT}", script), Route(f"/{{base:path}}/{PLOTLY_SCRIPT}", script)]


def apologise(_error: Exception) -> bool:
    st.error("This page could not be drawn. Your extract and notes are kept: try another page, or reload.")
    return True


def _address() -> str:
    scheme = "https" if st.get_option("server.sslCertFile") else "http"
    host, port, path = (st.get_option(f"server.{name}") for name in ("address", "port", "baseUrlPath"))
    return f"{scheme}://{host}:{port}/{path.strip('/')}".removesuffix("/")


@asynccontextmanager
async def lifespan(_app: object) -> AsyncIterator[None]:
    hooks.keep_uploads_in_memory()
    hooks.keep_values_out_of_the_log()
    pa.set_memory_pool(pa.system_memory_pool())  # Arrow's own allocator keeps what its threads have freed

    print(f"The dashboard is at {_address()}. Press Ctrl+C to stop it.", flush=True)

    async def expire_desks() -> None:
        await asyncio.to_thread(demonstration)  # while the first browser is still loading
        while True:
            await asyncio.sleep(60)
            await asyncio.to_thread(STORE.expire)

    task = asyncio.create_task(expire_desks())
    yield
    task.cancel()
