"""A table as text, before any meaning is given to it."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from riskcore.extract.spellings import header_key
from riskcore.spec.problems import Problem

Array = np.ndarray
LONGEST_EXACT_INTEGER = 1e15


class Note(NamedTuple):
    """Something that was converted or skipped, and how often."""

    column: str
    text: str
    count_: int | None = None
    is_warning: bool = False


def matches(texts: pa.Array, pattern: str) -> Array:
    if not len(texts):  # compiling a pattern costs more than matching a short column
        return np.zeros(0, bool)
    found = pc.match_substring_regex(texts, f"^(?:{pattern})$", ignore_case=True)
    return found.to_numpy(zero_copy_only=False)


def small(codes: Array, distinct: int) -> Array:
    return codes.astype(np.min_scalar_type(distinct), copy=False)


@dataclass(frozen=True, eq=False)
class Cells:
    """One column: its distinct texts, and for each row the position of its text.

    `is_category` marks a column that the file itself types as one. `labels` are the file's own, for those
    numbers in a measurement that may be codes.
    """

    texts: pa.Array
    codes: Array
    is_category: bool = False
    labels: dict[float, str] = field(default_factory=dict)

    @classmethod
    def of(cls, texts: pa.Array, codes: Array) -> "Cells":
        trimmed = pc.utf8_trim(texts, " \t\r\n\u00a0\u2007\u202f\u200b\ufeff\x1a\0")
        if trimmed.equals(texts):
            return cls(texts, small(codes, len(texts)))
        merged = trimmed.dictionary_encode()
        return cls(merged.dictionary, small(merged.indices.to_numpy(), len(texts))[codes])

    @cached_property
    def counts(self) -> Array:
        return np.bincount(self.codes, minlength=len(self.texts))

    @property
    def filled(self) -> Array:
        return self.codes != self._blank

    @cached_property
    def _blank(self) -> int:
        return pc.index(self.texts, "").as_py()

    def at(self, rows: Array) -> pa.Array:
        return self.texts.take(self.codes[rows])

    def take(self, rows: Array | slice) -> "Cells":
        """These rows, with only the texts that they use."""
        codes = self.codes[rows]
        used = np.zeros(len(self.texts), bool)
        used[codes] = True
        positions = small(np.cumsum(used, dtype=np.int32) - used, len(used))
        return replace(self, texts=self.texts.filter(used), codes=positions[codes])


@dataclass(frozen=True, eq=False)
class Sheet:
    """Named columns of patient rows. `rows` holds the numbers that a spreadsheet shows.

    decimal_commas: the file is from a locale in which 1.234 may mean 1234.
    encoding: of a text file that is not in Unicode, where it is a guess.
    twins: the name behind each header that shares it with another.
    second_names: the row under the header, which a plan may name columns by. It is never shown.
    titles: the file's own label for a header.
    maybe_totals: the rows that could be totals or patients.
    once_totals: the patients' rows that format 1 skipped as totals.
    merged: by header, the rows that have their value from a merged cell above, which format 1 left blank.
    unread, forgotten: headers whose cells were never read, and those dropped as identifiers or free text.
    dropped: a fingerprint of each row's forgotten cells.
    """

    columns: dict[str, Cells]
    rows: Array
    notes: list[Note]
    decimal_commas: bool = False
    encoding: str = ""
    hidden: bool = False
    twins: dict[str, str] = field(default_factory=dict)
    second_names: dict[str, str] = field(default_factory=dict)
    titles: dict[str, str] = field(default_factory=dict)
    maybe_totals: tuple[int, ...] = ()
    once_totals: tuple[int, ...] = ()
    merged: dict[str, Array] = field(default_factory=dict)
    unread: tuple[str, ...] = ()
    forgotten: tuple[str, ...] = ()
    dropped: Array | None = None

    @cached_property
    def header_keys(self) -> dict[str, str]:
        return {header: header_key(self.twins.get(header, header)) for header in self.columns}

    def fingerprint(self, apart_from: set[str]) -> Array:
        """A number for each row that differs where the other columns differ, dropped ones included."""
        mixed = np.zeros(len(self.rows), np.uint64) if self.dropped is None else self.dropped
        for name, cells in self.columns.items():
            if name not in apart_from:
                mixed = mixed * np.uint64(0x9E3779B97F4A7C15) + cells.codes
        return mixed

    def only(self, names: set[str]) -> "Sheet":
        kept = {name: cells for name, cells in self.columns.items() if name in names}
        if len(kept) == len(self.columns):
            return self
        forgotten = (*self.forgotten, *(name for name in self.columns if name not in kept))
        return replace(self, columns=kept, forgotten=forgotten, dropped=self.fingerprint(names))

    def without_rows(self, gone: Array, note: str) -> "Sheet":
        return replace(
            self,
            columns={name: cells.take(~gone) for name, cells in self.columns.items()},
            rows=self.rows[~gone],
            notes=[*self.notes, Note("", note, int(gone.sum()))],
            dropped=None if self.dropped is None else self.dropped[~gone],
        )


class Fault(NamedTuple):
    """Why a sheet holds no usable table. `header_keys` are of its top cells, if it could be opened."""

    problems: list[Problem]
    rows: int = 0
    header_keys: frozenset[str] | None = None


class Joined(NamedTuple):
    """The name and digest of a file of scores before its events were added, and the sheets added."""

    name: str
    sha256: str
    added: tuple[str, ...]


@dataclass(frozen=True, eq=False)
class Extract:
    """A file, read but not yet interpreted. `faults` are those of sheets that hold no usable table."""

    name: str
    sha256: str
    sheets: dict[str, Sheet]
    agreed_plan: list[str] = field(default_factory=list)
    faults: dict[str, Fault] = field(default_factory=dict)
    synthetic: bool = False
    joined: Joined | None = None

    def __repr__(self) -> str:
        return f"Extract({self.name!r})"

    @property
    def nbytes(self) -> int:
        columns = [cells for sheet in self.sheets.values() for cells in sheet.columns.values()]
        return sum(cells.texts.nbytes + cells.codes.nbytes for cells in columns)
