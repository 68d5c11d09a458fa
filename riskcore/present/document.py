"""A Document: headings, sentences, tables and charts, in order. A writer turns it into a file."""

from dataclasses import dataclass
from enum import Enum
from typing import Literal

from riskcore.present import formats
from riskcore.present.figure import Chart


class Marking(Enum):
    """What every page of a copy says of itself: in a word, and in full."""

    CIRCULATION = (
        "Circulation copy",
        "counts of 1 to 7 are hidden, with any count that would give one away. The others are rounded to 5, "
        "so they may not add up, and rates come from them. Verdicts come from the exact counts.",
    )
    RESTRICTED = ("RESTRICTED", "for the committee. This copy holds exact small counts. Do not forward it.")

    def __init__(self, word: str, meaning: str) -> None:
        self.word, self.in_full = word, f"{word}: {meaning}"


@dataclass(frozen=True)
class Heading:
    text: str


class Strong(str):
    """A run of bold text."""


class Paragraph:
    """Runs of text, set one after another. `written` keeps the line breaks of what someone typed."""

    def __init__(self, *runs: str, style: Literal["body", "lead", "small", "written"] = "body") -> None:
        self.runs, self.style = runs, style


@dataclass(frozen=True)
class Bullets:
    items: list[str]


@dataclass(frozen=True)
class Table:
    rows: formats.Table
    dense: bool = False


@dataclass(frozen=True)
class FigureRow:
    """One strategy's headline figures. `cells` maps a figure's key, such as "missed", to (big text, note)."""

    role: str
    name: str
    cells: dict[str, tuple[str, str]]


@dataclass(frozen=True)
class Figures:
    """The headline table. Each row has a cell for each title, in the same order. A lone row goes unnamed."""

    titles: list[str]
    rows: list[FigureRow]


@dataclass(frozen=True)
class PageBreak:
    """What follows starts a new page. Slides ignore it: there a Heading does so."""


Block = Heading | Paragraph | Bullets | Table | Figures | Chart | PageBreak


@dataclass(frozen=True)
class Document:
    title: str
    byline: Paragraph
    marking: Marking
    blocks: list[Block]
