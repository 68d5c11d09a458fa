"""Where each block of a slide goes, and at what size. What does not fit goes on to another slide.

Slides do not reflow, so text is measured here. Sizes are in points.
"""

from dataclasses import dataclass, replace
from typing import NamedTuple

from riskcore.present import lettering
from riskcore.present.document import Block, Bullets, Figures, Paragraph, Strong, Table
from riskcore.present.figure import Chart
from riskcore.present.lettering import BOLD_WIDENING, LINE_HEIGHT
from riskcore.present.office import SLACK, Cell, Grid

SIZES = (22, 20, 18, 16)
SMALLEST, SMALL_PRINT = SIZES[-1], 12
GAP, BULLET_INDENT, CELL_PADDING, ROW_PADDING = 10, 22, 7, 4
MOST_LINES_IN_A_CELL = 7
ROOMY_CHART, LOWEST_CHART = 310, 220
CHART_SHARES = (0.64, 0.55)


class Box(NamedTuple):
    left: float
    top: float
    width: float
    height: float

    def below(self, taken: float) -> "Box":
        return self._replace(top=self.top + taken, height=self.height - taken)


@dataclass(frozen=True)
class Text:
    """A paragraph or a bullet: runs of text, each bold or not."""

    runs: list[tuple[str, bool]]
    style: str

    def size(self, body_size: float) -> float:
        return {"small": SMALL_PRINT, "lead": body_size + 2}.get(self.style, body_size)

    def lines(self, width: float, body_size: float) -> list[str]:
        room = width - BULLET_INDENT if self.style == "bullet" else width
        widening = BOLD_WIDENING if any(is_bold for _, is_bold in self.runs) else SLACK
        return lettering.wrap("".join(text for text, _ in self.runs), room, self.size(body_size) * widening)

    def between(self, start: int, end: int | None = None) -> "Text":
        """The characters from `start` to `end`."""
        runs, passed = [], 0
        for text, is_bold in self.runs:
            runs.append(
                (text[max(start - passed, 0) : None if end is None else max(end - passed, 0)], is_bold)
            )
            passed += len(text)
        return replace(self, runs=[run for run in runs if run[0]])


Piece = Text | Grid


class Placed(NamedTuple):
    content: Piece | Chart
    box: Box
    size: float


def big_size(size: float, row: int) -> float:
    """Of a headline figure. The first row is the answer, and the others are there to compare it with."""
    return size + (14 if row == 0 else 6)


def line_count(text: str, width: float, size: float, is_bold: bool = False) -> int:
    return len(lettering.wrap(text, width, size * (BOLD_WIDENING if is_bold else SLACK)))


def column_widths(grid: Grid, width: float, size: float) -> list[float]:
    return grid.widths(width, size, big_size(size, 0), CELL_PADDING)


def row_heights(grid: Grid, width: float, size: float) -> list[float]:
    """The header's first."""
    rooms = [each - 2 * CELL_PADDING for each in column_widths(grid, width, size)]

    def text_height(cell: Cell, room: float, big: float) -> float:
        figure = big * line_count(cell.big, room, big, is_bold=True) if cell.big else 0
        return figure + (size * line_count(cell.text, room, size) if cell.text or not cell.big else 0)

    header = max(line_count(*each, size, is_bold=True) for each in zip(grid.titles, rooms, strict=True))
    rows = [
        max(text_height(cell, room, big_size(size, at)) for cell, room in zip(row, rooms, strict=True))
        for at, row in enumerate(grid.rows)
    ]
    return [LINE_HEIGHT * height + 2 * ROW_PADDING for height in [size * header, *rows]]


def _height(piece: Piece, width: float, size: float) -> float:
    if isinstance(piece, Grid):
        return sum(row_heights(piece, width, size))
    return LINE_HEIGHT * piece.size(size) * len(piece.lines(width, size))


def _is_too_wide(grid: Grid, width: float, size: float) -> bool:
    """Whether a word would be broken, or a short cell such as an interval would need a third line."""
    needs = grid.needs(size, big_size(size, 0), CELL_PADDING)
    return sum(max(least, min(0.65 * most, 8 * size)) for least, most in needs) > width


def _narrow_grids(grid: Grid, width: float) -> list[Grid]:
    """A table too wide to read becomes several, each with the first column. An endless cell is cut short."""
    count = len(grid.titles)
    if count > 2 and _is_too_wide(grid, width, SMALLEST):
        halves = [range(1, (count + 1) // 2), range((count + 1) // 2, count)]
        return [part for half in halves for part in _narrow_grids(grid.columns([0, *half]), width)]
    rooms = [each - 2 * CELL_PADDING for each in column_widths(grid, width, SMALLEST)]

    def cut(text: str, room: float) -> str:
        return "".join(lettering.shorten(text, room, SMALLEST * BOLD_WIDENING, MOST_LINES_IN_A_CELL))

    rows = [
        [cell._replace(text=cut(cell.text, room)) for cell, room in zip(row, rooms, strict=True)]
        for row in grid.rows
    ]
    return [Grid(list(map(cut, grid.titles, rooms)), rows)]


def _pieces(block: Block, width: float) -> list[Piece]:
    match block:
        case Paragraph():
            line_break = "\n" if block.style == "written" else " "
            runs = [
                (lettering.printable(run).replace("\n", line_break), isinstance(run, Strong))
                for run in block.runs
            ]
            return [Text(runs, block.style)] if "".join(block.runs).strip() else []
        case Bullets():
            return [Text([(lettering.printable(item).strip(), False)], "bullet") for item in block.items]
        case Table() | Figures() if block.rows:
            return [*_narrow_grids(Grid.of(block), width)]
    return []


def _stack(pieces: list[Piece], area: Box, size: float) -> tuple[list[Placed], Box]:
    """One under another, and the area that remains. Its height is negative if they do not fit."""
    placed = []
    for piece in pieces:
        height = _height(piece, area.width, size)
        placed.append(Placed(piece, area._replace(height=height), size))
        area = area.below(height + (2 * GAP if isinstance(piece, Grid) else GAP))
    return placed, area


def _largest_stack(pieces: list[Piece], area: Box, spare: float = -GAP) -> tuple[list[Placed], Box] | None:
    """At the largest size that leaves `spare` beneath."""
    grids = [piece for piece in pieces if isinstance(piece, Grid)]
    for size in SIZES:
        if size > SMALLEST and any(size > 18 or _is_too_wide(grid, area.width, size) for grid in grids):
            continue
        placed, rest = _stack(pieces, area, size)
        if rest.height >= spare:
            return placed, rest
    return None


def _side_by_side(charts: list[Chart], area: Box) -> list[Placed]:
    width = (area.width - 2 * GAP * (len(charts) - 1)) / len(charts)
    return [
        Placed(chart, area._replace(left=area.left + at * (width + 2 * GAP), width=width), SMALLEST)
        for at, chart in enumerate(charts)
    ]


def _on_one_slide(pieces: list[Piece], charts: list[Chart], area: Box) -> list[Placed] | None:
    if not charts:
        stacked = _largest_stack(pieces, area)
        return stacked[0] if stacked else None
    if len(charts) > 2:
        return None
    if stacked := _largest_stack(pieces, area, ROOMY_CHART):
        return stacked[0] + _side_by_side(charts, stacked[1])
    if len(charts) == 1 and area.height >= LOWEST_CHART and all(isinstance(each, Text) for each in pieces):
        for share in CHART_SHARES:
            taken = share * area.width + 2 * GAP
            column = area._replace(left=area.left + taken, width=area.width - taken)
            if stacked := _largest_stack(pieces, column):
                return stacked[0] + _side_by_side(charts, area._replace(width=share * area.width))
    placed, rest = _stack(pieces, area, SMALLEST)
    return placed + _side_by_side(charts, rest) if rest.height >= LOWEST_CHART else None


def _split(piece: Piece, area: Box) -> tuple[Piece, Piece] | None:
    """What fits of a piece that is too tall, and the rest. None if too little fits to be worth it."""
    if isinstance(piece, Text):
        fitting = int(area.height / (LINE_HEIGHT * piece.size(SMALLEST)))
        end = len("".join(piece.lines(area.width, SMALLEST)[:fitting]))
        return (piece.between(0, end), piece.between(end)) if fitting >= 4 else None
    for count in range(min(len(piece.rows) - 1, int(area.height / SMALLEST)), 0, -1):
        head = replace(piece, rows=piece.rows[:count])
        if _height(head, area.width, SMALLEST) <= area.height:
            return head, replace(piece, rows=piece.rows[count:])
    return None


def _fill(pieces: list[Piece], area: Box, must_advance: bool) -> tuple[list[Placed], list[Piece]]:
    """As much as fits one slide, and what is left."""
    placed: list[Placed] = []
    for at, piece in enumerate(pieces):
        if _height(piece, area.width, SMALLEST) > area.height:
            if halves := _split(piece, area):
                return placed + _stack([halves[0]], area, SMALLEST)[0], [halves[1], *pieces[at + 1 :]]
            if placed or not must_advance:
                return placed, pieces[at:]
        more, area = _stack([piece], area, SMALLEST)
        placed += more
    return placed, []


def arrange(blocks: list[Block], first_area: Box, later_area: Box) -> list[list[Placed]]:
    """The contents of each slide that the blocks need: one, unless they are too much for it."""
    pieces = [piece for block in blocks for piece in _pieces(block, first_area.width)]
    charts = [block for block in blocks if isinstance(block, Chart)]
    slides, area = [], first_area
    while (whole := _with_footnotes(pieces, charts, area)) is None:
        if pieces or area.height < LOWEST_CHART:
            placed, pieces = _fill(pieces, area, must_advance=area == later_area)
        else:
            placed, charts = _side_by_side(charts[:2], area), charts[2:]
        slides.append(placed)
        area = later_area
    return [*slides, whole] if whole or not slides else slides


def _with_footnotes(pieces: list[Piece], charts: list[Chart], area: Box) -> list[Placed] | None:
    """Everything on one slide, with closing small print at its foot. None if it does not fit."""
    body = list(pieces)
    while body and isinstance(body[-1], Text) and body[-1].style == "small":
        body.pop()
    notes = pieces[len(body) :]
    spare = _stack(notes, area, SMALLEST)[1].height
    placed = _on_one_slide(body, charts, area._replace(height=spare))
    if placed is None:
        return None
    return placed + _stack(notes, area.below(spare + GAP), SMALLEST)[0]
