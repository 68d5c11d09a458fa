"""Past a limit, the refusal is clear and comes before the heavy work."""

import subprocess
import sys
import zipfile
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet
import pytest

from riskcore import analyse, read_extract
from riskcore.spec import limits
from tests.extract.files import (
    WRITERS,
    as_csv,
    as_ods,
    as_xls,
    column,
    demo_rows,
    refusal,
    repacked,
    saved,
    workbook,
)

ROWS = demo_rows(30)
ROOT = Path(__file__).parents[2]


@pytest.mark.parametrize("form", WRITERS)
@pytest.mark.parametrize(
    ("limit", "what"),
    [("FILE_BYTES", "bytes in the file"), ("ROWS", "rows"), ("COLUMNS", "columns"), ("CELLS", "cells")],
)
def test_sizes_in_every_format(form, limit, what, monkeypatch):
    monkeypatch.setattr(limits, limit, 10)
    assert refusal(read_extract, WRITERS[form](ROWS)).problems[0].text.startswith(f"Too many {what}: ")


@pytest.mark.parametrize("form", WRITERS)
def test_a_table_at_the_limit_is_read(form, monkeypatch):
    monkeypatch.setattr(limits, "ROWS", 30)
    monkeypatch.setattr(limits, "COLUMNS", 14)
    (sheet,) = read_extract(WRITERS[form](ROWS)).sheets.values()
    assert len(sheet.rows) == 30


def test_levels():
    assert len(set(column([f"ward {at % 50}" for at in range(400)]))) == 50
    assert "at most 50" in str(refusal(column, [f"ward {at % 51}" for at in range(408)]))


@pytest.mark.parametrize(
    ("limit", "what"), [("TERMS", "model terms"), ("DESIGN_CELLS", "training rows times terms")]
)
def test_model_size(limit, what, monkeypatch):
    monkeypatch.setattr(limits, limit, 5)
    assert f"Too many {what}" in str(refusal(analyse, as_csv(demo_rows(700))))


def test_fewest_events():
    assert "each must be at least 10" in str(refusal(analyse, as_csv(demo_rows(100))))


UNDER_A_CAP = """
import sys, psutil
from riskcore import InputError, read_extract
read_extract(b"a,b\\n1,2\\n")
cap = psutil.Process().memory_info().vms + 400 * 2**20
psutil.Process().rlimit(psutil.RLIMIT_AS, (cap, cap))
for path in sys.argv[1:]:
    try:
        read_extract(path)
        print("read")
    except InputError as error:
        print(error)
"""


FAR_ODS_CELL = (
    b'<table:table-row table:number-rows-repeated="900000"><table:table-cell/></table:table-row>'
    b'<table:table-row><table:table-cell table:number-columns-repeated="100"/>'
    b'<table:table-cell office:value-type="float" office:value="1"/></table:table-row></table:table>'
)


def oversized(folder):
    """Files that are small on disk, each with the words of its refusal."""
    for name, size, words in [
        ("huge.csv", limits.FILE_BYTES + 1, "bytes in the file"),
        ("big.csv", limits.FILE_BYTES, "memory"),
    ]:
        with (folder / name).open("wb") as file:
            file.truncate(size)
        yield name, words
    with zipfile.ZipFile(folder / "packed.xlsx", "w") as archive:
        archive.writestr("xl/worksheets/sheet1.xml", "")
        archive.filelist[0].file_size = limits.UNPACKED_BYTES + 1
    yield "packed.xlsx", "unpacked workbook"
    pyarrow.parquet.write_table(pa.table({"a": pa.nulls(limits.ROWS + 1)}), folder / "long.parquet")
    yield "long.parquet", "Too many rows"

    book = workbook(Data=ROWS)
    book["Data"]["CZ900000"] = "x"
    far = saved(book.save)
    files = {
        "long.csv": (b"a,b\n" + b"1,2\n" * (limits.ROWS + 1), "Too many rows"),
        "wide.csv": (as_csv([[f"c{at}" for at in range(501)], range(501)]), "Too many columns"),
        "cells.csv": (
            as_csv([[f"c{at}" for at in range(500)], range(500)]) + b"\n" * 400_000,
            "Too many cells",
        ),
        "far.xlsx": (far, "stray cell"),
        "undeclared.xlsx": (repacked(far, lambda part: part.replace(b"A1:CZ900000", b"A1")), "stray cell"),
        "far.xls": (as_xls([*ROWS, *[[]] * 65_000, [None] * 255 + ["x"]]), "memory"),
        "far.ods": (
            repacked(as_ods(ROWS), lambda xml: xml.replace(b"</table:table>", FAR_ODS_CELL)),
            "stray cell",
        ),
    }
    for name, (content, words) in files.items():
        (folder / name).write_bytes(content)
        yield name, words


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces RLIMIT_AS")
def test_limits_under_a_memory_cap(tmp_path):
    expected = dict(oversized(tmp_path))
    paths = [str(tmp_path / name) for name in expected]
    run = subprocess.run(
        [sys.executable, "-c", UNDER_A_CAP, *paths], capture_output=True, text=True, cwd=ROOT, timeout=120
    )
    assert run.returncode == 0, run.stdout + run.stderr[-500:]
    for words, line in zip(expected.values(), run.stdout.splitlines(), strict=True):
        assert words in line


def test_the_specification_states_each_limit():
    page = (ROOT / "docs" / "extract.md").read_text(encoding="utf-8")
    for name, value in vars(limits).items():
        if name.isupper():
            assert (f"{value // 2**20:,} MB" if name.endswith("BYTES") else f"| {value:,} |") in page
