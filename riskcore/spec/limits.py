"""The sizes past which an input is refused. docs/extract.md states them."""

from riskcore.spec.problems import InputError

FILE_BYTES = 1000 * 2**20
UNPACKED_BYTES = 1000 * 2**20
COLUMN_BYTES = 250 * 2**20
ROWS = 12_000_000
COLUMNS = 500
CELLS = 150_000_000
LEVELS = 50
TERMS = 200
DESIGN_CELLS = 200_000_000
FEWEST_EVENTS = 10


def check(found: int, limit: int, what: str, remedy: str) -> None:
    if found > limit:
        raise InputError(f"Too many {what}: {found:,}, and the limit is {limit:,}. {remedy}")


def check_file(size: int) -> None:
    check(size, FILE_BYTES, "bytes in the file", "Export fewer columns or a shorter period.")


def check_table(rows: int, columns: int) -> None:
    check(columns, COLUMNS, "columns", "Export only the columns that the analysis needs.")
    check(rows, ROWS, "rows", "Export a shorter period.")
    check(rows * columns, CELLS, "cells", "Export fewer columns or a shorter period.")
