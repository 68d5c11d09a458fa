"""What the Word and slide writers share: colours, tables as a grid of text, and files that never vary."""

import io
import zipfile
from dataclasses import dataclass, replace
from datetime import datetime
from typing import Any, NamedTuple

import numpy as np

from riskcore.present import lettering
from riskcore.present.document import Figures, Marking, Table

FONT = "Arial"
INK, BLUE, MUTED, RED, RULE, TINT = "1B2430", "17549B", "4A5563", "B01626", "D8DDE3", "EEF3F9"
NO_DATE = datetime(2000, 1, 1)
TEMPLATE_LEFTOVERS = ("/thumbnail", "/extended-properties", "/printerSettings", "/customXml")
# The reader's program may set text a little wider than we measure it.
SLACK = 1.03


class Cell(NamedTuple):
    """Text, under a big figure if there is one."""

    text: str
    big: str = ""


@dataclass(frozen=True)
class Grid:
    """A Table or the headline Figures. Sizes are in points."""

    titles: list[str]
    rows: list[list[Cell]]

    @classmethod
    def of(cls, block: Table | Figures) -> "Grid":
        if isinstance(block, Table):
            titles = list(block.rows[0]) if block.rows else []
            rows = [[Cell(str(row.get(title, ""))) for title in titles] for row in block.rows]
        else:
            titles = block.titles
            rows = [[Cell(note, big) for big, note in row.cells.values()] for row in block.rows]
            if len(rows) > 1:
                titles = ["", *titles]
                rows = [[Cell(row.name), *cells] for row, cells in zip(block.rows, rows, strict=True)]
        return cls(
            [lettering.printable(title) for title in titles],
            [[Cell(*map(lettering.printable, cell)) for cell in row] for row in rows],
        )

    def columns(self, positions: list[int]) -> "Grid":
        rows = [[row[at] for at in positions] for row in self.rows]
        return replace(self, titles=[self.titles[at] for at in positions], rows=rows)

    def needs(self, size: float, big_size: float, padding: float) -> list[tuple[float, float]]:
        """For each column, the width at which no word is broken, and that at which no cell wraps."""
        found = []
        for at, title in enumerate(self.titles):
            cells = [row[at] for row in self.rows]
            unbroken = [(word, size * lettering.BOLD_WIDENING) for word in title.split()]
            unbroken += [(word[:24], size) for cell in cells for word in cell.text.split()]
            unbroken += [(cell.big[:24], big_size * lettering.BOLD_WIDENING) for cell in cells]
            least = max(lettering.width(*each) for each in unbroken)
            half_title = lettering.width(title, size) / 2
            most = max(least, half_title, *(lettering.width(cell.text, size) for cell in cells))
            found.append((SLACK * least + 2 * padding + 1, SLACK * most + 2 * padding + 1))
        return found

    def widths(self, room: float, size: float, big_size: float, padding: float) -> list[float]:
        """Column widths that fill the room. Short columns get all they need first, so figures stay whole."""
        least, most = np.array(self.needs(size, big_size, padding)).T
        if most.sum() <= room:
            return (most + (room - most.sum()) / len(most)).tolist()
        # Columns that must wrap share one width, which is the largest that the room allows.
        caps = np.sort(np.r_[least, most])
        cap = np.interp(room, [np.clip(each, least, most).sum() for each in caps], caps)
        widths = np.clip(cap, least, most)
        return (widths * room / widths.sum()).tolist()


def marking_colour(marking: Marking) -> str:
    return RED if marking is Marking.RESTRICTED else MUTED


def saved(file: Any, title: str) -> bytes:
    """A python-docx or python-pptx file, without its template's author and pictures or the time of day."""
    about = file.core_properties
    about.title = lettering.printable(title)[:255]
    about.author = about.last_modified_by = about.comments = ""
    about.created = about.modified = NO_DATE
    for links in (file.part.rels, _package_links(file.part.package)):
        for key in [key for key, link in links.items() if link.reltype.endswith(TEMPLATE_LEFTOVERS)]:
            links.pop(key)
    stamped, unstamped = io.BytesIO(), io.BytesIO()
    file.save(stamped)
    with zipfile.ZipFile(stamped) as source, zipfile.ZipFile(unstamped, "w") as target:
        for name in source.namelist():
            target.writestr(zipfile.ZipInfo(name), source.read(name), zipfile.ZIP_DEFLATED)
    return unstamped.getvalue()


def _package_links(package: Any) -> Any:
    """python-docx names them in public, and python-pptx does not."""
    return package.rels if hasattr(package, "rels") else package._rels
