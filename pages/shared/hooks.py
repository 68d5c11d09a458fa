"""Every use of what Streamlit and Starlette keep private. The browser tests try each one."""

import logging
import sys

from starlette.formparsers import MultiPartParser
from streamlit import config
from streamlit.runtime.scriptrunner import get_script_run_ctx
from streamlit.runtime.uploaded_file_manager import UploadedFile
from streamlit.web.server.starlette.starlette_websocket import is_host_allowed

# These name elements of Streamlit's own page.
PAGE_STYLE = """
[data-testid="stMainBlockContainer"] { padding-left: 2rem; padding-right: 2rem; }
[data-testid="stMainBlockContainer"] > [data-testid="stVerticalBlock"] { gap: 0.6rem; }
div:has(> [class*="st-key-unseen"]) { display: none; }
@media (max-width: 1000px) { [data-testid="stColumn"] { min-width: 100% !important; } }
"""


def allow_hosts(hosts: list[str]) -> None:
    """Streamlit checks each WebSocket against its own copy of the list."""
    config.set_option("server.allowedHosts", hosts)


def is_allowed_host(host: str | None) -> bool:
    """By Streamlit's own rule, so that no page is served whose WebSocket it would refuse."""
    return is_host_allowed(host)


def drop_upload(file: UploadedFile) -> None:
    """Streamlit would keep the file's bytes for as long as the tab is open."""
    if context := get_script_run_ctx():
        context.uploaded_file_mgr.remove_file(context.session_id, file.file_id)  # type: ignore[attr-defined]


def keep_uploads_in_memory() -> None:
    """Starlette would write an upload of over 1 MB to disk."""
    MultiPartParser.spool_max_size = sys.maxsize


def _without_values(record: logging.LogRecord) -> bool:
    if record.exc_info and record.exc_info[0]:
        kind, _, trace = record.exc_info
        record.exc_info = (RuntimeError, RuntimeError(f"{kind.__name__}, message withheld"), trace)
    return True


def keep_values_out_of_the_log() -> None:
    """An exception's message may quote a patient's row, so the log gets its type and place alone."""
    logging.getLogger("streamlit.error_util").addFilter(_without_values)
