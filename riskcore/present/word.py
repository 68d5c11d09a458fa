"""A Document as a Word file on A4, in named styles, so that it can be edited and restyled."""

import io
from typing import Any

import docx
from docx.enum.style import WD_STYLE_TYPE
from docx.enum.text import WD_TAB_ALIGNMENT
from docx.oxml import OxmlElement
from docx.oxml.ns import qn
from docx.shared import Mm, Pt, RGBColor

from riskcore.present import office, still
from riskcore.present.document import (
    Block,
    Bullets,
    Document,
    Figures,
    Heading,
    Marking,
    PageBreak,
    Paragraph,
    Strong,
    Table,
)
from riskcore.present.figure import Chart
from riskcore.present.lettering import printable
from riskcore.present.office import BLUE, INK, MUTED, RULE, TINT, Grid

PAGE_WIDTH, PAGE_HEIGHT, MARGIN = Mm(210), Mm(297), Mm(15)
TEXT_WIDTH = Mm(180)
CELL_PADDING = 3
ROWS_KEPT_TOGETHER = 12
# Size, colour, whether bold, and the space before and after, in points.
STYLES = {
    "Normal": (10, INK, False, 0, 4),
    "Title": (18, INK, True, 0, 3),
    "Heading 1": (12, BLUE, True, 11, 3),
    "Lead": (11.5, INK, False, 2, 5),
    "Small": (8.5, MUTED, False, 0, 4),
    "Marking": (8.5, MUTED, False, 2, 7),
    "List Bullet": (10, INK, False, 0, 2),
    "Caption": (10, INK, True, 5, 2),
    "Table Text": (8.5, INK, False, 0, 0),
    "Table Dense": (7.5, INK, False, 0, 0),
    "Table Figure": (15, INK, True, 0, 0),
    "Table Second Figure": (11, INK, True, 0, 0),
    "Spacer": (6, INK, False, 0, 0),
    "Footer": (8, MUTED, False, 0, 0),
}
PARAGRAPH_STYLES = {"body": "Normal", "written": "Normal", "lead": "Lead", "small": "Small"}


def _element(tag: str, *children: Any, **attributes: object) -> Any:
    """For what python-docx has no method."""
    element = OxmlElement(f"w:{tag}", {qn(f"w:{name}"): str(value) for name, value in attributes.items()})
    element.extend(children)
    return element


def _set_styles(file: Any, marking: Marking) -> None:
    for name, (size, colour, is_bold, before, after) in STYLES.items():
        if name not in file.styles:
            file.styles.add_style(name, WD_STYLE_TYPE.PARAGRAPH).base_style = file.styles["Normal"]
        style = file.styles[name]
        for inherited in style.element.xpath(
            "w:rPr | w:pPr/w:pBdr | w:pPr/w:tabs | w:pPr/w:contextualSpacing"
        ):
            inherited.getparent().remove(inherited)
        style.font.name, style.font.size, style.font.bold = office.FONT, Pt(size), is_bold
        style.font.color.rgb = RGBColor.from_string(colour)
        spacing = style.paragraph_format
        spacing.space_before, spacing.space_after = Pt(before), Pt(after)
        spacing.line_spacing = 1.0 if "Table" in name else 1.08
    stamp = file.styles["Marking"].font
    stamp.color.rgb = RGBColor.from_string(office.marking_colour(marking))
    stamp.bold = marking is Marking.RESTRICTED
    file.styles["Footer"].paragraph_format.tab_stops.add_tab_stop(TEXT_WIDTH, WD_TAB_ALIGNMENT.RIGHT)
    for language in file.styles.element.xpath("w:docDefaults//w:lang"):
        language.set(qn("w:val"), "en-GB")
    # Or Word opens the file in its compatibility mode.
    for mode in file.settings.element.xpath("w:compat/w:compatSetting[@w:name='compatibilityMode']"):
        mode.set(qn("w:val"), "15")


def _set_page(file: Any, marking: Marking) -> None:
    (page,) = file.sections
    page.page_width, page.page_height = PAGE_WIDTH, PAGE_HEIGHT
    page.left_margin = page.right_margin = page.top_margin = MARGIN
    page.bottom_margin, page.footer_distance = Mm(17), Mm(9)
    (footer,) = page.footer.paragraphs
    word = footer.add_run(marking.word)
    word.bold, word.font.color.rgb = True, RGBColor.from_string(office.marking_colour(marking))
    for text, field in (("\tPage ", "PAGE"), (" of ", "NUMPAGES")):
        footer.add_run(text)
        footer._p.append(_element("fldSimple", footer.add_run("1")._r, instr=field))


def _paragraph(file: Any, block: Paragraph) -> None:
    paragraph = file.add_paragraph(style=PARAGRAPH_STYLES[block.style])
    for run in block.runs:
        text = printable(run) if block.style == "written" else printable(run).replace("\n", " ")
        paragraph.add_run(text, "Strong" if isinstance(run, Strong) else None)


def _write(paragraph: Any, text: str, style_id: str, keep_with_next: bool) -> Any:
    paragraph._p.style = style_id  # python-docx would search every style again for each cell
    paragraph.paragraph_format.keep_with_next = keep_with_next or None
    return paragraph.add_run(text)


def _ruled_table(file: Any, widths: list[float]) -> Any:
    table = file.add_table(0, len(widths))
    table.autofit = False
    for column, width in zip(table.columns, widths, strict=True):
        column.width = Pt(width)
    rules = [_element(side, val="single", sz=4, color=RULE) for side in ("bottom", "insideH")]
    margins = {"top": 1.8, "left": CELL_PADDING, "bottom": 1.8, "right": CELL_PADDING}
    padding = [_element(side, w=round(20 * points), type="dxa") for side, points in margins.items()]
    layout = table._tbl.tblPr.find(qn("w:tblLayout"))
    layout.addprevious(_element("tblBorders", *rules))
    layout.addnext(_element("tblCellMar", *padding))
    return table


def _table(file: Any, grid: Grid, style: str) -> None:
    if not grid.rows:
        return
    widths = grid.widths(TEXT_WIDTH.pt, STYLES[style][0], STYLES["Table Figure"][0], CELL_PADDING)
    table = _ruled_table(file, widths)
    plain, first, second = (
        file.styles[name].style_id for name in (style, "Table Figure", "Table Second Figure")
    )
    header = table.add_row()
    header._tr.get_or_add_trPr().extend([_element("cantSplit"), _element("tblHeader")])
    for cell, title in zip(header.cells, grid.titles, strict=True):
        cell._tc.get_or_add_tcPr().append(_element("shd", val="clear", color="auto", fill=TINT))
        _write(cell.paragraphs[0], title, plain, keep_with_next=True).bold = True
    last = len(grid.rows)
    for number, contents in enumerate(grid.rows, 1):
        # A short table stays on one page, and a long one leaves no stray row at either end.
        keep = number < last and (last <= ROWS_KEPT_TOGETHER or number <= 2 or number >= last - 2)
        row = table.add_row()
        row._tr.get_or_add_trPr().append(_element("cantSplit"))
        for cell, (text, big) in zip(row.cells, contents, strict=True):
            if big:
                _write(cell.paragraphs[0], big, first if number == 1 else second, keep)
            if text or not big:
                _write(cell.add_paragraph() if big else cell.paragraphs[0], text, plain, keep)
    file.add_paragraph(style="Spacer")  # Word joins two tables that touch


def _chart(file: Any, chart: Chart) -> None:
    if chart.title:
        file.add_paragraph(printable(chart.title), "Caption").paragraph_format.keep_with_next = True
    png = still.as_png(chart, TEXT_WIDTH.pt, still.height_on_paper(chart))
    picture = file.add_picture(io.BytesIO(png), width=TEXT_WIDTH)
    picture._inline.attrib.update({"distL": "0", "distR": "0"})
    picture._inline.docPr.set("descr", printable(chart.alt))


def _add(file: Any, block: Block) -> None:
    match block:
        case Heading():
            file.add_heading(printable(block.text), 1)
        case Paragraph():
            _paragraph(file, block)
        case Bullets():
            for item in block.items:
                file.add_paragraph(printable(item), "List Bullet")
        case Table() | Figures():
            is_dense = isinstance(block, Table) and block.dense
            _table(file, Grid.of(block), "Table Dense" if is_dense else "Table Text")
        case Chart():
            _chart(file, block)
        case PageBreak():  # a break character could leave an empty page after a full one
            file.add_paragraph(style="Spacer").paragraph_format.page_break_before = True


def as_word(document: Document) -> bytes:
    file = docx.Document()
    _set_styles(file, document.marking)
    _set_page(file, document.marking)
    file.add_paragraph(printable(document.title), "Title")
    _paragraph(file, document.byline)
    file.add_paragraph(document.marking.in_full, "Marking")
    for block in document.blocks:
        _add(file, block)
    return office.saved(file, document.title)
