"""Cells that are merged down several rows. A spreadsheet shows the value beside each, and stores it once."""

import io
import re
import zipfile
from xml.etree import ElementTree

import numpy as np

Merge = tuple[tuple[int, int], tuple[int, int]]  # its first and last cell, each as row and column from 0
_TABLE = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"


def ods_merges(content: bytes) -> dict[str, list[Merge]]:
    """By sheet. The workbook parser reports merges for Excel's formats only."""
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        xml = archive.read("content.xml") if "content.xml" in archive.namelist() else b""
    if not re.search(rb'number-rows-spanned="(?!1")', xml):
        return {}
    found: dict[str, list[Merge]] = {}
    for table in ElementTree.fromstring(xml).iter(f"{_TABLE}table"):
        merges, down = found.setdefault(table.get(f"{_TABLE}name", ""), []), 0
        for row in table.iter(f"{_TABLE}table-row"):
            across = 0
            for cell in row:
                if (height := int(cell.get(f"{_TABLE}number-rows-spanned", 1))) > 1:
                    merges.append(((down, across), (down + height - 1, across)))
                across += int(cell.get(f"{_TABLE}number-columns-repeated", 1))
            down += int(row.get(f"{_TABLE}number-rows-repeated", 1))
    return found


def fill_down(values: np.ndarray, merges: list[Merge]) -> dict[int, list[int]]:
    """Returns, for each column's position, the numbers of the rows that were filled."""
    filled: dict[int, list[int]] = {}
    for (top, column), (bottom, _) in merges:
        if column >= values.shape[1]:
            continue
        for row in range(top + 1, min(bottom + 1, len(values))):
            if values[row, column] != "":  # some writers overstate a merge
                break
            values[row, column] = values[top, column]
            filled.setdefault(column, []).append(row + 1)
    return filled
