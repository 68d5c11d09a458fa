"""What stands before Streamlit: the check of host and origin, security headers and the browser's cookie."""

import re
import secrets
from urllib.parse import urlsplit

import streamlit as st
from jinja2.utils import htmlsafe_json_dumps
from starlette.datastructures import MutableHeaders
from starlette.requests import HTTPConnection
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from pages.shared import hooks

LOOPBACK = ["localhost", "127.0.0.1", "::1"]
COOKIE_SECONDS = 30 * 86_400
HEADERS = {
    "Content-Security-Policy": "default-src 'self' 'unsafe-inline' 'unsafe-eval' data: "
    "blob:; frame-ancestors 'none'",
    "Referrer-Policy": "no-referrer",
}
UNKNOWN_HOST = (
    "The dashboard does not answer to this host name. "
    "Whoever runs it can add the name to STREAMLIT_SERVER_ALLOWED_HOSTS and restart it."
)
MISMATCH = (
    "The dashboard cannot open, because the address in the browser is not the one that reached the server. "
    "Whoever runs the proxy must pass on the Host header unchanged, with its port. "
    "In nginx: proxy_set_header Host $http_host;"
)
# A browser sends no origin when it asks for a page, so only the page itself can notice a mismatch.
ADDRESS_CHECK = """<script>
{{
  const received = {host};
  if (location.host !== received) {{
    window.stop();
    document.body = document.createElement("body");
    document.body.style = "font: 18px/1.5 Arial; max-width: 40em; margin: 4em auto; white-space: pre-line";
    document.body.role = "alert";
    document.body.textContent = {message} + `\\n\\nBrowser: ${{location.host}}\\nServer: ${{received}}`;
  }}
}}
</script>"""


def cookie_name(purpose: str) -> str:
    """Browsers share cookies between ports, and two servers must not share a desk's name."""
    return f"riskcore-{purpose}-{st.get_option('server.port')}"


def cookie_scope() -> str:
    """The attributes of each of our cookies. Other applications on the same host are not sent them."""
    return f"Max-Age={COOKIE_SECONDS}; Path=/{st.get_option('server.baseUrlPath').strip('/')}; SameSite=Lax"


def allowed_hosts() -> list[str]:
    """Loopback, and the configured names, which commas or spaces may part."""
    return [*LOOPBACK, *re.findall(r"[^,\s]+", " ".join(st.get_option("server.allowedHosts")).lower())]


def _reason_to_refuse(request: HTTPConnection) -> str | None:
    host, origin = request.headers.get("host"), request.headers.get("origin")
    if not hooks.is_allowed_host(host):
        return UNKNOWN_HOST
    try:
        # Letter for letter, as Streamlit compares them: at any difference it looks itself up on the internet.
        return None if origin is None or urlsplit(origin).netloc == host else MISMATCH
    except ValueError:
        return MISMATCH


def _desk_cookie(request: HTTPConnection) -> str:
    cookie = f"{cookie_name('desk')}={secrets.token_urlsafe(32)}; {cookie_scope()}; HttpOnly"
    is_secure = "https" in (request.scope["scheme"], request.headers.get("x-forwarded-proto"))
    return f"{cookie}; Secure" if is_secure else cookie


def _with_address_check(send: Send, host: str) -> Send:
    """Adds the check to the end of a page. A download passes untouched."""
    script = ADDRESS_CHECK.format(host=htmlsafe_json_dumps(host), message=htmlsafe_json_dumps(MISMATCH))
    is_page = False

    async def send_checked(message: Message) -> None:
        nonlocal is_page
        if message["type"] == "http.response.start":
            headers = MutableHeaders(scope=message)
            is_page = "text/html" in headers.get("content-type", "") and "content-disposition" not in headers
            if is_page:
                del headers["content-length"]
        elif is_page and not message.get("more_body"):
            message["body"] = message.get("body", b"") + script.encode()
        await send(message)

    return send_checked


class Guard:
    """Refuses a foreign host, and an origin that is not the host, before Streamlit sees either."""

    def __init__(self, app: ASGIApp) -> None:
        self.app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan":
            hooks.allow_hosts(allowed_hosts())
            return await self.app(scope, receive, send)
        request = HTTPConnection(scope)
        if reason := _reason_to_refuse(request):
            if scope["type"] == "websocket":
                return await send({"type": "websocket.close", "code": 1008})
            return await PlainTextResponse(reason, 400, HEADERS)(scope, receive, send)
        wants_page = scope["type"] == "http" and "text/html" in request.headers.get("accept", "")

        async def send_guarded(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                headers.update(HEADERS)
                if wants_page and cookie_name("desk") not in request.cookies:
                    headers.append("Set-Cookie", _desk_cookie(request))
            await send(message)

        if not wants_page:
            return await self.app(scope, receive, send_guarded)
        # The check cannot be added to a compressed page, nor to the browser's own copy of one.
        asked = MutableHeaders(scope=scope)
        for name in ("accept-encoding", "if-none-match", "if-modified-since"):
            del asked[name]
        return await self.app(scope, receive, _with_address_check(send_guarded, request.headers["host"]))
