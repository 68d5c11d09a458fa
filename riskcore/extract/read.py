"""From a file to an Extract, whatever its format."""

import csv
import hashlib
import zipfile
import zlib
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet
from python_calamine import CalamineError

from riskcore.extract.cells import Cells, Extract, Sheet
from riskcore.extract.delimited import read_delimited
from riskcore.extract.workbook import OLE, ZIP, read_workbook
from riskcore.spec import limits
from riskcore.spec.problems import InputError, Problem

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


def read_extract(source: str | Path | bytes, name: str = "extract") -> Extract:
    """Read a workbook, delimited text or Parquet file, from a path or from its bytes."""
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
