"""From a file to an Extract, whatever its format."""

import csv
import hashlib
import json
import os
import zipfile
import zlib
from pathlib import Path
from typing import TypeAlias

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet
from python_calamine import CalamineError

from riskcore.extract.cells import Cells, Extract, Sheet
from riskcore.extract.delimited import read_delimited
from riskcore.extract.workbook import OLE, ZIP, read_workbook
from riskcore.spec import limits
from riskcore.spec.problems import InputError, Problem

Readable: TypeAlias = Extract | pd.DataFrame | str | Path | bytes
_DAMAGE = (
    CalamineError, zipfile.BadZipFile, zlib.error, csv.Error, pa.ArrowException,
    EOFError, OSError, OverflowError, ValueError, RuntimeError,
)  # fmt: skip


def sheet_from_table(table: pa.Table) -> Sheet:
    """A typed table, as the text that a CSV of it would hold."""
    columns = {}
    for name, column in zip(table.column_names, table.columns, strict=True):
        if name in columns:
            raise InputError(Problem("2 columns have this name. Rename or delete all but one.", name))
        if not (pa.types.is_nested(column.type) or isinstance(column.type, pa.BaseExtensionType)):
            texts = pc.cast(column, pa.string()).fill_null("").combine_chunks().dictionary_encode()
            columns[name] = Cells.of(texts.dictionary, texts.indices.to_numpy())
    if not len(table):
        raise InputError("The file has a header and no rows. Export it again with its data.")
    return Sheet(columns, np.arange(2, len(table) + 2, dtype=np.int32), [])


def _read_parquet(content: bytes) -> Sheet:
    file = pyarrow.parquet.ParquetFile(pa.BufferReader(content))
    limits.check_table(file.metadata.num_rows, file.metadata.num_columns)
    table = file.read()
    table.validate(full=True)
    return sheet_from_table(table)


def _arrow(column: pd.Series) -> pa.Array:
    """Numbers, booleans and times keep their types. All else, mixed columns included, is read as its text."""
    typed = column.dtype.kind in "biufM" and not isinstance(column.dtype, pd.SparseDtype)
    return pa.array(column if typed else column.astype(object).astype("string"), from_pandas=True)


def _read_frame(frame: pd.DataFrame, name: str) -> Extract:
    """A frame has no bytes, so the digest is of its names and cells."""
    limits.check_table(*frame.shape)
    named_index = [level for level in frame.index.names if level is not None and level not in frame.columns]
    frame = frame.reset_index(named_index) if named_index else frame
    names = [" ".join(str(column).split()) for column in frame.columns]
    sheet = sheet_from_table(pa.table([_arrow(column) for _, column in frame.items()], names))
    digest = hashlib.sha256()
    for header, cells in sheet.columns.items():
        digest.update(
            json.dumps([header, cells.texts.to_pylist()]).encode() + cells.codes.astype("<u4").tobytes()
        )
    return Extract(name, digest.hexdigest(), {"": sheet})


def read_extract(source: Readable, name: str = "extract") -> Extract:
    """Read a DataFrame, or a workbook, delimited text or Parquet file from its path or its bytes.

    Returns the cells as text, not yet interpreted. An Extract is returned as it is.
    """
    if isinstance(source, Extract):
        return source
    if isinstance(source, pd.DataFrame):
        return _read_frame(source, name)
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
        if not source or source.isspace():
            raise InputError("The file is empty. Export it again with its data.")
        digest = hashlib.sha256(source).hexdigest()
        if source.startswith((ZIP, OLE)):
            return Extract(name, digest, *read_workbook(source))
        return Extract(
            name, digest, {"": (_read_parquet if source[:4] == b"PAR1" else read_delimited)(source)}
        )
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
