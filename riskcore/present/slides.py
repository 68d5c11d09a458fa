"""A Document as 16:9 slides with editable text: a title slide, then one for each Heading."""

import copy
import io
import re
from typing import Any

import pptx
from pptx.dml.color import RGBColor
from pptx.enum.lang import MSO_LANGUAGE_ID
from pptx.enum.shapes import PP_PLACEHOLDER
from pptx.enum.text import MSO_ANCHOR, MSO_AUTO_SIZE
from pptx.oxml import parse_xml
from pptx.oxml.ns import nsdecls
from pptx.util import Pt

from riskcore.present import lettering, office, slide_layout, still
from riskcore.present.document import Block, Document, Heading, Marking, Paragraph, Strong
from riskcore.present.figure import Chart
from riskcore.present.lettering import BOLD_WIDENING, LINE_HEIGHT, printable
from riskcore.present.office import BLUE, INK, MUTED, RULE, TINT, Grid
from riskcore.present.slide_layout import GAP, SMALLEST, Box, Placed, Text

WIDTH, HEIGHT = 960, 540
TITLE, BODY = Box(48, 22, 864, 72), Box(48, 108, 864, 394)
COVER_TITLE, BYLINE, COVER_BODY = Box(48, 36, 864, 130), Box(48, 208, 864, 44), Box(48, 266, 864, 236)
FOOTER, NUMBER = Box(48, 510, 700, 20), Box(812, 510, 100, 20)
TITLE_SIZES, COVER_SIZES = (28, 24, 20), (40, 34, 28, 20)
COVER_LAYOUT, TITLE_ONLY_LAYOUT = 0, 5
BANNER, WHITE = Box(0, 0, WIDTH, 190), "FFFFFF"
NO_TABLE_STYLE = "{2D5ABB26-0587-4C30-8999-92F81FD0307C}"


def _xml(tag: str, attributes: str = "", inner: str = "") -> Any:
    """For what python-pptx has no method. Never given a user's text."""
    return parse_xml(f"<a:{tag} {nsdecls('a')} {attributes}>{inner}</a:{tag}>")


def _fill(colour: str) -> str:
    return f'<a:solidFill><a:srgbClr val="{colour}"/></a:solidFill>'


def _lengths(box: Box) -> list[Any]:
    return [Pt(length) for length in box]


def _plain_frame(frame: Any, anchor: MSO_ANCHOR = MSO_ANCHOR.TOP) -> Any:
    frame.margin_left = frame.margin_right = frame.margin_top = frame.margin_bottom = 0
    frame.word_wrap, frame.auto_size, frame.vertical_anchor = True, MSO_AUTO_SIZE.NONE, anchor
    return frame


def _restyle(shape: Any, box: Box, anchor: MSO_ANCHOR, size: float, colour: str, align: str = "l") -> None:
    """Sets a placeholder of the master or of a layout, from which slides inherit."""
    shape.left, shape.top, shape.width, shape.height = _lengths(box)
    _plain_frame(shape.text_frame, anchor)
    letters = f'<a:defRPr sz="{100 * size}">{_fill(colour)}<a:latin typeface="{office.FONT}"/></a:defRPr>'
    (styles,) = shape.element.xpath("p:txBody/a:lstStyle")
    styles[:] = [_xml("lvl1pPr", f'marL="0" indent="0" algn="{align}"', f"<a:buNone/>{letters}")]


def _make_banner(title: Any) -> None:
    """Spreads the cover's title box to the slide's edges and colours it. Its text stays where it was."""
    title.left, title.top, title.width, title.height = _lengths(BANNER)
    title.fill.solid()
    title.fill.fore_color.rgb = RGBColor.from_string(BLUE)
    frame = title.text_frame
    frame.margin_left = frame.margin_right = Pt(COVER_TITLE.left)
    frame.margin_bottom = Pt(BANNER.height - COVER_TITLE.top - COVER_TITLE.height)


def _blank_deck(marking: Marking) -> Any:
    """python-pptx's 4:3 template, cut down to two layouts and set for a wide screen."""
    deck: Any = pptx.Presentation()
    deck.slide_width, deck.slide_height = Pt(WIDTH), Pt(HEIGHT)
    deck.element.sldSz.attrib.pop("type", None)
    for at, layout in enumerate(list(deck.slide_layouts)):
        if at not in (COVER_LAYOUT, TITLE_ONLY_LAYOUT):
            deck.slide_layouts.remove(layout)
    looks: dict[PP_PLACEHOLDER, tuple[Any, ...]] = {
        PP_PLACEHOLDER.TITLE: (TITLE, MSO_ANCHOR.MIDDLE, TITLE_SIZES[0], BLUE),
        PP_PLACEHOLDER.CENTER_TITLE: (COVER_TITLE, MSO_ANCHOR.BOTTOM, COVER_SIZES[0], WHITE),
        PP_PLACEHOLDER.SUBTITLE: (BYLINE, MSO_ANCHOR.TOP, SMALLEST, MUTED),
        PP_PLACEHOLDER.BODY: (BODY, MSO_ANCHOR.TOP, 20, INK),
        PP_PLACEHOLDER.FOOTER: (FOOTER, MSO_ANCHOR.MIDDLE, 11, office.marking_colour(marking)),
        PP_PLACEHOLDER.SLIDE_NUMBER: (NUMBER, MSO_ANCHOR.MIDDLE, 11, MUTED, "r"),
    }
    for template in (deck.slide_master, *deck.slide_layouts):
        for shape in list(template.placeholders):
            kind = shape.placeholder_format.type
            if kind in looks:
                _restyle(shape, *looks[kind])
            else:
                shape.element.getparent().remove(shape.element)
            if kind == PP_PLACEHOLDER.FOOTER:
                shape.text_frame.text = marking.word
            elif kind == PP_PLACEHOLDER.CENTER_TITLE:
                _make_banner(shape)
    return deck


def _write(paragraph: Any, text: str, size: float, colour: str = INK, is_bold: bool = False) -> None:
    for at, line in enumerate(text.split("\n")):
        if at:
            paragraph._p.add_br().append(_xml("rPr", f'sz="{round(100 * size)}"'))
        run = paragraph.add_run()
        run.text, run.font.language_id = line, MSO_LANGUAGE_ID.ENGLISH_UK
        run.font.name, run.font.size, run.font.bold = office.FONT, Pt(size), is_bold
        run.font.color.rgb = RGBColor.from_string(colour)


def _fitted(text: str, box: Box, sizes: tuple[int, ...], ending: str = "") -> tuple[str, int]:
    """The text at the largest size that fits the box. At the smallest, it is cut short if it must be."""
    for size in sizes:
        most_lines = int(box.height / (LINE_HEIGHT * size))
        if slide_layout.line_count(text + ending, box.width, size, is_bold=True) <= most_lines:
            return text + ending, size
    room = box.width - lettering.width(ending, size * BOLD_WIDENING)
    return "".join(lettering.shorten(text, room, size * BOLD_WIDENING, most_lines)) + ending, size


def _one_line(text: str) -> str:
    return " ".join(printable(text).split())


def _new_slide(deck: Any, layout: Any, title: str, size: int) -> Any:
    slide = deck.slides.add_slide(layout)
    heading = slide.shapes.title.text_frame.paragraphs[0].add_run()  # its font and colour are the layout's
    heading.text, heading.font.size, heading.font.bold = title, Pt(size), True
    for shape in layout.placeholders:
        if shape.placeholder_format.type in (PP_PLACEHOLDER.FOOTER, PP_PLACEHOLDER.SLIDE_NUMBER):
            slide.shapes.element.append(copy.deepcopy(shape.element))
    return slide


def _texts(slide: Any, texts: list[tuple[Text, Box, float]]) -> None:
    """Paragraphs that follow one another share a box, so that they reflow when someone edits one."""
    first, last = texts[0][1], texts[-1][1]
    box = first._replace(height=last.top + last.height - first.top)
    frame = _plain_frame(slide.shapes.add_textbox(*_lengths(box)).text_frame)
    for at, (text, _, size) in enumerate(texts):
        paragraph = frame.add_paragraph() if at else frame.paragraphs[0]
        paragraph.space_before = Pt(GAP if at else 0)
        if text.style == "bullet":
            indent, properties = Pt(slide_layout.BULLET_INDENT), paragraph._p.get_or_add_pPr()
            properties.attrib.update({"marL": str(indent), "indent": str(-indent)})
            properties.extend([_xml("buFont", f'typeface="{office.FONT}"'), _xml("buChar", 'char="•"')])
        for number, (run, is_bold) in enumerate(text.runs, 1):
            words = run.rstrip() if number == len(text.runs) else run
            _write(paragraph, words, text.size(size), MUTED if text.style == "small" else INK, is_bold)


def _rule_cell(cell: Any, is_header: bool) -> None:
    cell.margin_left = cell.margin_right = Pt(slide_layout.CELL_PADDING)
    cell.margin_top = cell.margin_bottom = Pt(slide_layout.ROW_PADDING)
    cell.vertical_anchor = MSO_ANCHOR.BOTTOM if is_header else MSO_ANCHOR.TOP
    lines = [_xml(side, 'w="0"', "<a:noFill/>") for side in ("lnL", "lnR")]
    cell._tc.get_or_add_tcPr().extend([*lines, _xml("lnB", f'w="{Pt(1)}"', _fill(RULE))])
    if is_header:
        cell.fill.solid()
        cell.fill.fore_color.rgb = RGBColor.from_string(TINT)


def _table(slide: Any, grid: Grid, box: Box, size: float) -> None:
    table = slide.shapes.add_table(len(grid.rows) + 1, len(grid.titles), *_lengths(box)).table
    table.horz_banding = False
    table._tbl.tblPr[0].text = NO_TABLE_STYLE
    for column, width in zip(table.columns, slide_layout.column_widths(grid, box.width, size), strict=True):
        column.width = Pt(width)
    for row, height in zip(table.rows, slide_layout.row_heights(grid, box.width, size), strict=True):
        row.height = Pt(height)
    header, *rows = table.rows
    for cell, title in zip(header.cells, grid.titles, strict=True):
        _rule_cell(cell, is_header=True)
        # An empty cell would take the template's size, and make its row taller.
        _write(cell.text_frame.paragraphs[0], title or " ", size, is_bold=True)
    for at, (row, contents) in enumerate(zip(rows, grid.rows, strict=True)):
        for cell, (text, big) in zip(row.cells, contents, strict=True):
            _rule_cell(cell, is_header=False)
            frame = cell.text_frame
            if big:
                _write(frame.paragraphs[0], big, slide_layout.big_size(size, at), is_bold=True)
            if text or not big:
                _write(frame.add_paragraph() if big else frame.paragraphs[0], text or " ", size)


def _chart(slide: Any, chart: Chart, box: Box, size: float) -> None:
    if chart.title:
        title, _ = _fitted(_one_line(chart.title), box._replace(height=2.5 * size), (SMALLEST,))
        height = LINE_HEIGHT * size * slide_layout.line_count(title, box.width, size, is_bold=True)
        _texts(slide, [(Text([(title, True)], "body"), box._replace(height=height), size)])
        box = box.below(height + GAP / 2)
    png = still.as_png(chart, box.width, box.height, size)
    picture = slide.shapes.add_picture(io.BytesIO(png), *_lengths(box))
    picture.element.nvPicPr.cNvPr.set("descr", printable(chart.alt))


def _draw(slide: Any, contents: list[Placed]) -> None:
    texts: list[tuple[Text, Box, float]] = []
    for content, box, size in contents:
        if texts and not (isinstance(content, Text) and _follows(box, texts[-1][1])):
            _texts(slide, texts)
            texts = []
        if isinstance(content, Text):
            texts.append((content, box, size))
        elif isinstance(content, Grid):
            _table(slide, content, box, size)
        else:
            _chart(slide, content, box, size)
    if texts:
        _texts(slide, texts)


def _follows(box: Box, above: Box) -> bool:
    return box.width == above.width and abs(above.top + above.height + GAP - box.top) < 0.01


def _sections(blocks: list[Block]) -> list[tuple[str, list[Block]]]:
    """Each Heading's text and the blocks under it, after the blocks that have none."""
    sections: list[tuple[str, list[Block]]] = [("", [])]
    for block in blocks:
        if isinstance(block, Heading):
            sections.append((_one_line(block.text), []))
        else:
            sections[-1][1].append(block)
    return sections


def _section(deck: Any, title: str, blocks: list[Block], is_cover: bool = False) -> Any:
    """Returns its first slide. A title too long for its place is also given in full beneath."""
    cover_layout, layout = deck.slide_layouts
    shown, size = _fitted(title, COVER_TITLE, COVER_SIZES) if is_cover else _fitted(title, TITLE, TITLE_SIZES)
    if shown != title:
        blocks = [Paragraph(title), *blocks]
    first, *later = slide_layout.arrange(blocks, COVER_BODY if is_cover else BODY, BODY)
    opening = _new_slide(deck, cover_layout if is_cover else layout, shown, size)
    _draw(opening, first)
    for contents in later:
        _draw(_new_slide(deck, layout, *_fitted(title, TITLE, TITLE_SIZES, " (continued)")), contents)
    return opening


def as_slides(document: Document) -> bytes:
    deck = _blank_deck(document.marking)
    (_, opening), *sections = _sections(document.blocks)
    byline = _one_line("".join(document.byline.runs))
    shown, size = _fitted(byline, BYLINE, (SMALLEST,))
    small_print = [document.marking.in_full] if shown == byline else [byline, document.marking.in_full]
    opening += [Paragraph(text, style="small") for text in small_print]
    cover = _section(deck, _one_line(document.title), opening, is_cover=True)
    runs = [(re.sub(r"\s+", " ", printable(run)), isinstance(run, Strong)) for run in document.byline.runs]
    for run, is_bold in runs if shown == byline else [(shown, False)]:
        _write(cover.placeholders[1].text_frame.paragraphs[0], run, size, MUTED, is_bold)
    for title, blocks in sections:
        _section(deck, title, blocks)
    return office.saved(deck, document.title)
