"""The still pictures, and the three writers of a Document."""

import base64
import io
import itertools
import re
import subprocess
import sys
import time
import zipfile
from concurrent.futures import ThreadPoolExecutor
from xml.etree import ElementTree

import docx
import numpy as np
import pptx
import pytest
from matplotlib.text import Text
from PIL import Image
from pptx.util import Pt

from riskcore.core.estimate import Estimate
from riskcore.present import figure as draw
from riskcore.present import lettering, still
from riskcore.present.document import (
    Bullets,
    Document,
    FigureRow,
    Figures,
    Heading,
    Marking,
    PageBreak,
    Paragraph,
    Strong,
    Table,
)
from riskcore.present.html import as_html
from riskcore.present.slides import as_slides
from riskcore.present.word import as_word

pytestmark = pytest.mark.filterwarnings("error::UserWarning")

AWKWARD = r"_<b>x</b> & $\nonsense{$ <br>"
RISKS = Estimate(np.array([0.1, 1, 10]), np.array([0, 0.5, 5]), np.array([0.2, 4, np.nan]))
FIGURES = Figures(
    ["Admit at or above", "Events missed"],
    [
        FigureRow("a", "Score", {"threshold": ("2.44%", "risk"), "missed": ("21", "of 135")}),
        FigureRow("today", "Today", {"threshold": ("", "current practice"), "missed": ("27", "of 135")}),
    ],
)


def chart(figure):
    return draw.Chart("A title", "What it shows.", figure)


def curve(name="Score"):
    x = np.linspace(0, 1, 5)
    traces = [
        draw.band(x, Estimate(x, x - 0.1, x + 0.1), draw.A),
        draw.line(x, [0, 0.2, np.nan, 0.6, 1], draw.B.named(name), fill="tozeroy"),
        draw.dots([0.5], [0.5], draw.GUIDE) | {"mode": "markers+text", "text": "Here"},
        draw.bars(x, x, draw.EVENTS, yaxis="y2"),
    ]
    note = {"xref": "paper", "yref": "paper", "x": 1, "y": 1, "xanchor": "left", "text": "<b>Threshold</b>"}
    return chart(
        draw.figure(
            traces,
            draw.share_axis(name, range=[0, 1], tickvals=[0, 0.125, 0.5]),
            draw.axis("Benefit", domain=[0.3, 1]),
            xaxis2=draw.named_axis(["Low", "High"], [0.2, 0.8], overlaying="x", side="top"),
            yaxis2=draw.named_axis(["Events"], [0.5], domain=[0, 0.2]),
            shapes=[draw.upright(0.99, "Chosen"), draw.upright(3, "Off the scale")],
            annotations=[note],
        )
    )


def forest(labels=("First", "Second", "Third")):
    return chart(draw.forest(list(labels), [(draw.A, RISKS)], draw.log_axis("Odds ratio"), 1))


def lettered(chart, width=510, height=250, font_size=9):
    """Each text of the picture, and the box that it takes."""
    picture = still.drawing(chart, width, height, font_size)
    picture.canvas.draw()
    texts = [text for text in picture.findobj(Text) if text.get_visible() and text.get_text()]
    return [(text.get_text(), text.get_window_extent()) for text in texts]


def paper(*blocks, title="Chest pain"):
    return Document(title, Paragraph(Strong("Synthetic. "), "Record 1"), Marking.RESTRICTED, list(blocks))


def every_block(text="Plain"):
    return paper(
        Paragraph(Strong(text), f" and {text}", style="lead"),
        Heading(text),
        FIGURES,
        Bullets([text]),
        Table([{text: text, "Rows": "12"}]),
        Table([]),
        PageBreak(),
        Heading("Curve"),
        Paragraph(f"{text}\nSecond line", style="written"),
        curve(text)._replace(title=text, alt=text),
        title=text,
    )


def slides_of(document):
    return list(pptx.Presentation(io.BytesIO(as_slides(document))).slides)


def frames(shape):
    if shape.has_text_frame:
        return [shape.text_frame]
    return (
        [cell.text_frame for cell in shape.table.iter_cells()] if getattr(shape, "has_table", False) else []
    )


def office_text(content):
    with zipfile.ZipFile(io.BytesIO(content)) as package:
        parts = [package.read(name) for name in package.namelist() if name.endswith(".xml")]
    return "".join(text for part in parts for text in ElementTree.fromstring(part).itertext())


def test_a_picture_has_every_label_as_plain_text():
    texts = {text for text, _ in lettered(curve(AWKWARD))}
    assert {AWKWARD, "0%", "12.5%", "50%", "Low", "High", "Events", "Here", "Chosen", "Threshold"} <= texts
    assert "Off the scale" not in texts


def test_a_forest_reads_downwards_with_its_intervals_on_the_log_scale():
    broken = forest()
    broken.figure["layout"]["yaxis"]["ticktext"] = ["First<br>row", "Second", "Third"]
    boxes = dict(lettered(broken))
    assert boxes["First\nrow"].y0 > boxes["Second"].y0 > boxes["Third"].y0
    assert "First row" in dict(lettered(broken, height=80))
    (axes,) = still.drawing(broken, 510, 250, 9).axes
    above, below = ([10 ** arm[1, 0] for arm in arms.get_segments()] for arms in axes.collections)
    assert above == pytest.approx([0.2, 4])
    assert below == pytest.approx([0, 0.5, 5])
    assert np.log10(0.01) < axes.get_xlim()[0] < np.log10(0.1)  # a bound of 0 runs off the edge


def test_a_gap_stays_a_gap_and_a_dash_a_dash():
    line = next(line for line in still.drawing(curve(), 510, 250, 9).axes[0].lines if line.is_dashed())
    assert np.isnan(line.get_ydata()).tolist() == [False, False, True, False, False]


@pytest.mark.parametrize("size", [(510, 250, 9), (420, 330, 16)])
@pytest.mark.parametrize("drawn", [curve("A long name " * 12), forest(["A long label " * 12, "B", "C"])])
def test_labels_stay_inside_the_picture(drawn, size):
    for text, box in lettered(drawn, *size):
        assert 0 <= box.x0 < box.x1 <= size[0] and 0 <= box.y0 < box.y1 <= size[1], text


def test_a_chart_whose_figures_are_all_hidden_is_drawn_empty():
    hidden = Estimate(*np.full((3, 2), np.nan))
    empty = chart(draw.forest(["A", "B"], [(draw.A, hidden)], draw.log_axis(""), np.nan))
    assert {"A", "B"} <= dict(lettered(empty)).keys()


@pytest.mark.parametrize("write", [still.as_svg, still.as_png])
def test_a_picture_is_the_same_in_every_thread(write):
    with ThreadPoolExecutor(3) as threads:
        pictures = list(threads.map(lambda drawn: write(drawn, 400, 200), [curve(), forest()] * 2))
    assert pictures[:2] == pictures[2:]
    assert pictures[0] != pictures[1]


def test_a_picture_has_the_size_that_was_asked_for():
    assert ElementTree.fromstring(still.as_svg(forest(), 400, 200)).get("viewBox") == "0 0 400 200"
    width, height = Image.open(io.BytesIO(still.as_png(forest(), 400, 200))).size
    assert width / height == pytest.approx(2, abs=0.01)


def test_start_up_does_not_import_matplotlib():
    check = "import sys, riskcore.present.html; sys.exit('matplotlib' in sys.modules)"
    subprocess.run([sys.executable, "-c", check], check=True)


def test_html_has_no_script_and_its_pictures_are_described():
    page = as_html(every_block(AWKWARD)).decode()
    assert not re.search("<script|script-src|<b>x", page)
    assert '<b data-model="a" data-figure="missed">21</b> of 135' in page
    alt, picture = re.search(r'<img alt="(.*?)" src="data:image/svg\+xml;base64,(.*?)">', page).groups()
    assert "&lt;b&gt;x" in alt
    svg = base64.b64decode(picture).decode()
    defined = {element.get("id") for element in ElementTree.fromstring(svg).iter()}
    assert set(re.findall(r'(?:href="|url\()#([^")]+)', svg)) <= defined
    assert len(page) < 150_000


def test_word_has_real_styles_tables_and_page_numbers():
    file = docx.Document(io.BytesIO(as_word(every_block())))
    (page,) = file.sections
    assert (round(page.page_width.mm), round(page.page_height.mm)) == (210, 297)
    assert [each.text for each in file.paragraphs if each.style.name == "Heading 1"] == ["Plain", "Curve"]
    assert [cell.text for cell in file.tables[0].rows[2].cells] == ["Today", "current practice", "27\nof 135"]
    assert [len(table._tbl.xpath("w:tr[1]//w:tblHeader")) for table in file.tables] == [1, 1]
    assert file.element.xpath("//wp:docPr/@descr") == ["Plain"]
    assert len(file.element.xpath("//w:pageBreakBefore")) == 1
    assert page.footer.paragraphs[0].text.startswith("RESTRICTED")
    assert page.footer._element.xpath("//w:fldSimple/@w:instr") == ["PAGE", "NUMPAGES"]
    assert file.settings.element.xpath("//*[@w:name='compatibilityMode']/@w:val") == ["15"]


def test_each_heading_is_the_title_of_one_marked_slide():
    cover, figures, drawn = slides = slides_of(every_block())
    assert [slide.shapes.title.text for slide in slides] == ["Plain", "Plain", "Curve"]
    assert cover.placeholders[1].text == "Synthetic. Record 1"
    assert "21\nof 135" in [frame.text for shape in figures.shapes for frame in frames(shape)]
    (picture,) = [shape for shape in drawn.shapes if hasattr(shape, "image")]
    assert (picture.element.nvPicPr.cNvPr.get("descr"), picture.width > Pt(500)) == ("Plain", True)
    for slide in slides:
        assert "RESTRICTED" in [shape.text for shape in slide.placeholders]
        assert len({shape.shape_id for shape in slide.shapes}) == len(slide.shapes)


def test_too_much_for_a_slide_goes_on_to_the_next_and_no_word_is_lost():
    words = (f"word{number}" for number in itertools.count())

    def some(count):
        return " ".join(itertools.islice(words, count))

    titles = [some(1) for _ in range(14)]
    document = paper(
        Paragraph(some(300), style="written"),
        Heading(some(60)),
        Bullets([some(40) for _ in range(8)]),
        Table([{title: some(2) for title in titles} for _ in range(12)]),
        *[forest()] * 3,
        title=some(70),
    )
    slides, found = slides_of(document), set()
    for slide in slides:
        boxes = sorted((each.top, each.top + each.height, each.left) for each in slide.shapes)
        assert boxes[-1][1] <= Pt(540)
        assert all(a[1] <= b[0] + 1 for a, b in itertools.pairwise(boxes) if a[2] == b[2])
        for shape in slide.shapes:
            assert shape.left + shape.width <= Pt(960)
            for frame in frames(shape):
                found |= set(frame.text.split())
                for run in (run for paragraph in frame.paragraphs for run in paragraph.runs):
                    assert "RESTRICTED" in run.text or run.font.size >= Pt(16)
    assert {f"word{number}" for number in range(int(next(words)[4:]))} <= found
    assert slides[-1].shapes.title.text.endswith("(continued)")


@pytest.mark.parametrize("text", ["Two  spaces and\n\nbreaks", "W" * 60, "胸痛" * 30])
def test_wrapped_lines_fit_and_are_the_whole_text(text):
    lines = lettering.wrap(text, 100, 16)
    assert "".join(lines) == text
    assert all(0 <= lettering.width(line.rstrip(), 16) <= 100 for line in lines)


@pytest.mark.parametrize("write", [as_html, as_word, as_slides])
def test_any_text_can_be_written(write, caplog):
    content = write(every_block("胸痛 ألم दर्द 🫀 a\x00\x1b\ufffe\ud800b\x0b{0} <i>&amp;"))
    text = content.decode() if write is as_html else office_text(content)
    assert "胸痛 ألم दर्द 🫀 ab" in text
    assert ("<i>&amp;" in text) == (write is not as_html)
    assert not [record for record in caplog.records if record.levelname == "WARNING"]


@pytest.mark.parametrize("write", [as_word, as_slides])
def test_a_file_does_not_depend_on_the_clock_or_name_a_templates_author(write, monkeypatch):
    first, tomorrow = write(every_block()), time.time() + 86_400
    monkeypatch.setattr(time, "time", lambda: tomorrow)
    assert write(every_block()) == first
    assert not re.search("python-|Steve Canny|Macintosh", office_text(first))
