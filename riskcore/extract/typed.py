"""Read tables whose columns have types: Parquet files and DataFrames."""

import hashlib
import json
from dataclasses import replace

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow.parquet import ParquetFile

from riskcore.extract.cells import LONGEST_EXACT_INTEGER, Cells, Extract, Note, Sheet
from riskcore.extract.table import NO_ROWS, told_apart
from riskcore.spec import limits
from riskcore.spec.problems import InputError

PARQUET = b"PAR1"
_BYTES = (
    pa.types.is_binary, pa.types.is_large_binary, pa.types.is_fixed_size_binary, pa.types.is_binary_view
)  # fmt: skip


def _texts(values: pa.Array) -> pa.Array:
    """Each value as the text that reads back as that value."""
    if isinstance(values.type, pa.BaseExtensionType):
        values = values.storage
    if any(is_bytes(values.type) for is_bytes in _BYTES):
        try:
            return pc.cast(values, pa.string())
        except pa.ArrowInvalid:  # a UUID or a hash, and no text
            return pa.array([value and value.hex() for value in values.to_pylist()], pa.string())
    texts = pc.cast(values, pa.string())
    if pa.types.is_float64(values.type):
        # Arrow would write a long whole number, such as an id, with an exponent.
        is_whole = pc.and_(pc.equal(pc.floor(values), values), pc.less(pc.abs(values), LONGEST_EXACT_INTEGER))
        return pc.if_else(is_whole, pc.if_else(is_whole, values, 0).cast(pa.int64()).cast(pa.string()), texts)
    return texts


def cells_of(column: pa.ChunkedArray, is_category: bool = False) -> Cells:
    whole = column.combine_chunks()
    if pa.types.is_dictionary(whole.type):
        distinct = pa.concat_arrays([_texts(whole.dictionary).fill_null(""), pa.array([""])])
        merged = distinct.dictionary_encode()
        codes = merged.indices.to_numpy()[
            whole.indices.cast(pa.int32()).fill_null(len(distinct) - 1).to_numpy()
        ]
        cells = Cells.of(merged.dictionary, codes).take(np.ones(len(codes), bool))
    else:
        coded = _texts(whole).fill_null("").dictionary_encode()
        cells = Cells.of(coded.dictionary, coded.indices.to_numpy())
    return replace(cells, is_category=is_category)


def _holds_cells(kind: pa.DataType) -> bool:
    return not pa.types.is_nested(getattr(kind, "storage_type", kind))


def _sheet(names: list[str], columns: list[Cells | None], rows: int) -> Sheet:
    """A column that was not read is None."""
    if not rows:
        raise InputError(NO_ROWS)
    headers, twins = told_apart([" ".join(name.split()) for name in names])
    read = {header: cells for header, cells in zip(headers, columns, strict=True) if cells}
    unread = tuple(header for header in headers if header not in read)
    notes = [Note(header, "Not read: it holds lists, or is too large unpacked") for header in unread]
    return Sheet(read, np.arange(2, rows + 2, dtype=np.int32), notes, twins=twins, unread=unread)


def sheet_from_table(table: pa.Table) -> Sheet:
    """A typed table, as the text that a CSV of it would hold."""
    columns = [
        cells_of(column, pa.types.is_dictionary(column.type)) if _holds_cells(column.type) else None
        for column in table.columns
    ]
    return _sheet(table.column_names, columns, len(table))


def _parquet_column(content: bytes, file: ParquetFile, leaf: int) -> pa.ChunkedArray | None:
    """None if it is too large. A long text that many rows repeat is held once, as the file holds it."""
    about, column = file.metadata, file.schema.column(leaf)
    parts = [about.row_group(group).column(leaf) for group in range(about.num_row_groups)]
    stored = sum(part.total_uncompressed_size for part in parts)
    if max(stored, about.num_rows * column.length) > limits.COLUMN_BYTES:
        return None
    if not any(encoding.endswith("BYTE_ARRAY") for part in parts for encoding in part.encodings):
        coded = ParquetFile(pa.BufferReader(content), metadata=about, read_dictionary=[leaf])
        return coded.reader.read_all([leaf]).column(0)
    # These encodings store only what each text adds to the last, so their size shows only on unpacking.
    chunks, size = [], 0
    for batch in file.reader.iter_batches(256, range(about.num_row_groups), [leaf]):
        chunks.append(batch.column(0))
        if (size := size + batch.nbytes) > limits.COLUMN_BYTES:
            return None
    return pa.chunked_array(chunks)


def read_parquet(content: bytes) -> Sheet:
    """A column at a time, so that only one is ever held unpacked."""
    file = ParquetFile(pa.BufferReader(content))
    limits.check_table(file.metadata.num_rows, len(file.schema_arrow))
    if not file.metadata.num_rows:
        raise InputError(NO_ROWS)
    leaves = [leaf for leaf, path in enumerate(file.reader.column_paths) if len(path) == 1]
    columns: list[Cells | None] = []
    unpacked = 0
    for field in file.schema_arrow:
        column = _parquet_column(content, file, leaves.pop(0)) if _holds_cells(field.type) else None
        if column is None:
            columns.append(None)
            continue
        column.validate(full=True)
        if len(column) != file.metadata.num_rows:
            raise ValueError("a column is cut short")
        columns.append(cells := cells_of(column, pa.types.is_dictionary(field.type)))
        unpacked += cells.texts.nbytes
        limits.check(unpacked, limits.UNPACKED_BYTES, "bytes in the unpacked file", "Export fewer columns.")
    return _sheet(file.schema_arrow.names, columns, file.metadata.num_rows)


def _arrow(column: pd.Series) -> pa.Array:
    """Numbers, booleans, times and categories keep their types. All else is read as its text."""
    if isinstance(column.dtype, pd.CategoricalDtype):
        codes = column.cat.codes.to_numpy()
        return pa.DictionaryArray.from_arrays(
            codes, _arrow(column.cat.categories.to_series()), mask=codes < 0
        )
    if column.dtype.kind in "biufM" and not isinstance(column.dtype, pd.SparseDtype):
        return pa.array(column, from_pandas=True)
    if pd.api.types.infer_dtype(column) == "bytes":
        return pa.array(column, pa.binary(), from_pandas=True)
    return pa.array(column.astype(object).astype("string"), from_pandas=True)


def sheet_from_frame(frame: pd.DataFrame) -> Sheet:
    limits.check_table(*frame.shape)
    named_index = [level for level in frame.index.names if level is not None and level not in frame.columns]
    frame = frame.reset_index(named_index) if named_index else frame
    return sheet_from_table(pa.table([_arrow(column) for _, column in frame.items()], list(map(str, frame))))


def read_frame(frame: pd.DataFrame, name: str) -> Extract:
    """A frame has no bytes, so the digest is of its names and cells."""
    sheet, digest = sheet_from_frame(frame), hashlib.sha256()
    for header, cells in sheet.columns.items():
        digest.update(
            json.dumps([header, cells.texts.to_pylist()]).encode() + cells.codes.astype("<u4").tobytes()
        )
    return Extract(name, digest.hexdigest(), {"": sheet})
