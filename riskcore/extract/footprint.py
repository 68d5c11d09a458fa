"""Size up a workbook before it is parsed.

The parser lays out every cell up to the farthest one, and ends the process if the memory for that is refused.
"""

import io
import re
import struct
import zipfile
from typing import NamedTuple
from xml.etree import ElementTree

import numpy as np
from openpyxl.utils import column_index_from_string

from riskcore.extract.table import stray_cell
from riskcore.spec import limits
from riskcore.spec.problems import InputError

SPARSE_CELLS = 2_000_000
BYTES_PER_CELL = 32
PARSED_PER_UNPACKED_BYTE = 4


def _require_memory(size: int) -> None:
    """Raise MemoryError now, where it can be caught. The pages are never touched."""
    np.empty(size, np.uint8)


def _check_xlsx_sheet(xml: bytes) -> None:
    # The size that a sheet declares is no guide: exporters omit it, and formatting stretches it.
    room = max(SPARSE_CELLS, len(xml))
    last_row = re.match(rb'<row r="(\d{1,9})', xml[max(xml.rfind(b'<row r="'), 0) :][:20])
    letters = {b"Z", *re.findall(rb'<c r="([A-Z]{2,3})', xml)}
    if not last_row or int(last_row[1]) * max(column_index_from_string(c.decode()) for c in letters) <= room:
        return
    used = re.findall(rb'<c r="([A-Z]{1,3})(\d+)"[^>/]*><[vfi]', xml)
    places = [(column_index_from_string(c.decode()), int(r), (c + r).decode()) for c, r in used]
    if places and max(p[0] for p in places) * max(p[1] for p in places) > room:
        raise stray_cell(f"at {max(places, key=lambda p: p[0] * p[1])[2]}")


def _check_ods_sheet(xml: bytes) -> None:
    used = xml[: xml.rfind(b"office:value-type") + len(b"office:value-type")]
    rows = used.count(b"<table:table-row") + sum(map(int, re.findall(rb'rows-repeated="(\d+)"', used)))
    gaps = re.findall(rb'columns-repeated="(\d+)"[^>]*/><table:table-cell [^>]*office:value-type', used)
    if rows * max(map(int, gaps), default=1) > max(SPARSE_CELLS, len(xml)):
        raise stray_cell("which Ctrl+End will find")


class Survey(NamedTuple):
    """`unsafe` holds the sheets that must not be parsed, each with the reason."""

    unsafe: dict[str, InputError]
    may_have_merges: bool


def _sheet_name(archive: zipfile.ZipFile, part: str) -> str | None:
    if not {"xl/workbook.xml", "xl/_rels/workbook.xml.rels"} <= set(archive.namelist()):
        return None
    links = ElementTree.fromstring(archive.read("xl/_rels/workbook.xml.rels"))
    ids = {link.get("Id") for link in links if link.get("Target", "").endswith(part.removeprefix("xl/"))}
    for sheet in ElementTree.fromstring(archive.read("xl/workbook.xml")).iterfind(".//{*}sheet"):
        if any(key.endswith("}id") and value in ids for key, value in sheet.items()):
            return sheet.get("name")
    return None


def check_archive(content: bytes) -> Survey:
    unsafe = {}
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        unpacked = sum(part.file_size for part in archive.infolist())
        limits.check(unpacked, limits.UNPACKED_BYTES, "bytes in the unpacked workbook", "Save it as CSV.")
        _require_memory(PARSED_PER_UNPACKED_BYTE * unpacked)
        may_have_merges = "xl/workbook.bin" in archive.namelist()
        for part in archive.namelist():
            if re.fullmatch(r"xl/worksheets/[^/]+\.xml", part):
                xml = archive.read(part)
                may_have_merges |= b"mergeCell " in xml
                try:
                    _check_xlsx_sheet(xml)
                except InputError as error:
                    if (name := _sheet_name(archive, part)) is None:
                        raise
                    unsafe[name] = error
            elif part == "content.xml":
                for sheet in archive.read(part).split(b"</table:table>"):
                    _check_ods_sheet(sheet)
    return Survey(unsafe, may_have_merges)


def check_xls(content: bytes) -> None:
    """By each sheet's DIMENSIONS record, which gives the row and the column after the last."""
    for record in re.findall(rb"(?s)\x00\x02\x0e\x00(.{12})\x00\x00", content):
        _, rows, _, columns = struct.unpack("<IIHH", record)
        if rows <= 65_536 and columns <= 256:
            _require_memory(BYTES_PER_CELL * rows * columns)
