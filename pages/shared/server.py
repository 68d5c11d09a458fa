"""What the web server does around the pages: its guard, Plotly's script and expiry."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path

import plotly
import pyarrow as pa
import streamlit as st
from starlette.middleware import Middleware
from starlette.requests import Request
from starlette.responses import FileResponse
from starlette.routing import Route

from pages.shared import hooks
from pages.shared.ahead import warm_up
from pages.shared.guard import Guard
from pages.shared.routes import tab_routes
from pages.shared.store import STORE

PLOTLY_SCRIPT = f"plotly-{plotly.__version__}.min.js"


def middleware() -> list[Middleware]:
    return [Middleware(Guard)]


def routes() -> list[Route]:
    def script(_request: Request) -> FileResponse:
        file = Path(plotly.__file__).parent / "package_data" / "plotly.min.js"
        # Naming an encoding stops the server from compressing megabytes while the first page waits.
        return FileResponse(
            file, headers={"Cache-Control": "max-age=31536000, immutable", "Content-Encoding": "identity"}
        )

    bases = ["", "/{base:path}"]
    return [
        route for base in bases for route in (Route(f"{base}/{PLOTLY_SCRIPT}", script), *tab_routes(base))
    ]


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
        await asyncio.to_thread(warm_up)  # while the first browser is still loading
        while True:
            await asyncio.sleep(60)
            await asyncio.to_thread(STORE.expire)

    task = asyncio.create_task(expire_desks())
    yield
    task.cancel()
