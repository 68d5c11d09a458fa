"""From a file to an Extract, whatever its format."""

import csv
import hashlib
import os
import re
import zipfile
import zlib
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path
from typing import TypeAlias
from xml.etree.ElementTree import ParseError

import pandas as pd
import pyarrow as pa
from python_calamine import CalamineError

from riskcore.extract.cells import Extract, Joined
from riskcore.extract.delimited import read_delimited
from riskcore.extract.packed import unpacked
from riskcore.extract.statistical import read_statistical, statistical_format
from riskcore.extract.typed import PARQUET, read_frame, read_parquet
from riskcore.extract.workbook import OLE, ZIP, read_workbook
from riskcore.spec import limits
from riskcore.spec.problems import InputError

Readable: TypeAlias = Extract | pd.DataFrame | str | Path | bytes
_DAMAGE = (
    CalamineError, zipfile.BadZipFile, zlib.error, csv.Error, pa.ArrowException, ParseError,
    EOFError, OSError, OverflowError, ValueError, RuntimeError,
)  # fmt: skip
_MARKUP = rb"(?i)[^\w<]*(<(!doctype|!--|\?xml|html|head|body|meta|style|div|table)|mime-version:)"
_JSON = rb'(\xef\xbb\xbf)?\s*\{\s*"'


def _from_bytes(content: bytes, name: str) -> Extract:
    with ThreadPoolExecutor(1) as beside:
        hashed = beside.submit(hashlib.sha256, content)
        extract = _by_format(unpacked(content), name)
    return replace(extract, sha256=hashed.result().hexdigest())


def _by_format(content: bytes, name: str) -> Extract:
    """The format is told from the first bytes, because a file's name often misleads."""
    if not content or content.isspace():
        raise InputError("The file is empty. Export it again with its data.")
    if content.startswith((ZIP, OLE)):
        return Extract(name, "", *read_workbook(content))
    if content.startswith(PARQUET):
        sheet = read_parquet(content)
    elif form := statistical_format(content):
        sheet = read_statistical(content, form)
    elif re.match(_MARKUP, content[:1000].replace(b"\0", b"")):
        raise InputError(
            "This is a web page or an XML file, whatever its name says. "
            "Open it in a spreadsheet, and save it as an Excel workbook (.xlsx) or CSV."
        )
    elif re.match(_JSON, content):
        raise InputError(
            "This is JSON, such as a saved record, history or plan, and not an extract. Load a record or "
            "a history where the Record or Review page asks for one, and a plan with “Load a plan”."
        )
    else:
        sheet = read_delimited(content)
    return Extract(name, "", {"": sheet})


def read_extract(source: Readable, name: str = "extract") -> Extract:
    """Read a DataFrame, or from its path or its bytes a workbook, text, Parquet, Stata, SPSS or SAS file.

    Returns the cells as text, not yet interpreted. An Extract is returned as it is.
    """
    if isinstance(source, Extract):
        return source
    if isinstance(source, pd.DataFrame):
        return read_frame(source, name)
    if not isinstance(source, str | os.PathLike | bytes):
        raise InputError(
            f"Cannot read a {type(source).__name__}. Give a pandas DataFrame, a path or a file's bytes."
        )
    try:
        if not isinstance(source, bytes):
            path = Path(source)
            limits.check_file(path.stat().st_size)
            source, name = path.read_bytes(), path.name
        limits.check_file(len(source))
        return _from_bytes(source, name)
    except InputError:
        raise
    except MemoryError:
        raise InputError(
            "The file does not fit in this machine's memory. Export fewer columns or rows."
        ) from None
    except BaseException as error:
        # A panic in the workbook parser is a BaseException whose class cannot be imported.
        if not isinstance(error, _DAMAGE) and type(error).__name__ != "PanicException":
            raise
        if not isinstance(source, bytes):
            raise InputError(f"Cannot open {source}: {getattr(error, 'strerror', error)}.") from None
        # A parser's own message may quote a patient's row, so it is dropped.
        raise InputError(
            "The file is damaged, truncated or not a table. Open it in a spreadsheet and save it again."
        ) from None


def with_events(scores: Readable, events: Readable) -> Extract:
    """One extract of a file of repeated scores and a file of their events, which replaces any earlier one."""
    first, second = read_extract(scores), read_extract(events, "events")
    name, sha256, earlier = first.joined or (first.name, first.sha256, ())
    if second.sha256 == sha256:
        raise InputError("This is the file of scores again. Give the file that lists the events.")
    own = {title: sheet for title, sheet in first.sheets.items() if title not in earlier}
    added = {f"{second.name}: {title}".removesuffix(": "): sheet for title, sheet in second.sheets.items()}
    return replace(
        first,
        name=f"{name} with {second.name}",
        sha256=hashlib.sha256(f"{sha256}{second.sha256}".encode()).hexdigest(),
        sheets=own | added,
        joined=Joined(name, sha256, tuple(added)),
    )
