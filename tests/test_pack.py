import io
import json
import re
import zipfile

import openpyxl
import pptx
import pytest

import riskcore
from riskcore import CHEST_PAIN, Meeting, Minutes, analyse, make_record, run_review
from riskcore.demo import demo_extract, demo_table
from riskcore.pack import report_files, review_report
from riskcore.present.source import problem_list
from riskcore.spec.problems import Problem

AWKWARD = ["=1+1", "<b>x</b>", "![a](b)", "</script><script>x"]
COUNTS = {"n", "rows", "events", "admitted", "caught", "missed", "unnecessary", "safe"}


def written(analysis, restricted, **record):
    files = report_files(analysis, make_record(analysis, **record), restricted)
    return {name: write() for name, write in files.items()}


def page(document):
    return document.decode().split("</main>")[0]


def sheets(content):
    return {sheet.title: list(sheet.iter_rows()) for sheet in openpyxl.load_workbook(io.BytesIO(content))}


def text_in(content):
    """Of a page without its pictures, or of every part of an office file."""
    if not content.startswith(b"PK"):
        return re.sub(r'base64,[^"]*', "", content.decode())
    with zipfile.ZipFile(io.BytesIO(content)) as parts:
        return "".join(parts.read(name).decode() for name in parts.namelist() if name.endswith(".xml"))


def test_no_identifier_in_any_output(demo):
    review = run_review(make_record(demo), demo_extract(later=True))
    files = written(demo, True) | {"review": review_report(review, True)}
    assert len(files) == 8
    for name, content in files.items():
        assert not re.search(r"SYN\d{8}", text_in(content)), name


@pytest.mark.parametrize("restricted", [False, True])
def test_the_pack_is_light_editable_and_carries_what_was_signed(demo, restricted):
    meeting = Meeting(stay_days=1.5, beds=14, safety_limit=0.02).pin("Middle")
    minutes = Minutes(decision="pilot", reasons="Why. " * 900, names="The board", triggers={"auc": 0.04})
    files, reference = (
        written(demo, restricted, meeting=meeting, minutes=minutes),
        make_record(demo, meeting, minutes).reference,
    )
    for name in ("brief.html", "technical-report.html"):
        assert len(files[name]) < 500_000 and b"<script" not in files[name]
    assert len(pptx.Presentation(io.BytesIO(files["slides.pptx"])).slides) == 6
    for name in ("brief.docx", "brief.html", "slides.pptx", "tables.xlsx"):
        text = text_in(files[name])
        assert all(part in text for part in (reference, "2.44%", "over the limit of 14", "The board")), name
    assert "AUC falls by over 0.04" in text_in(files["tables.xlsx"])
    assert all(
        part in page(files["brief.html"])
        for part in ("In an average week of 171", "Beds assume", "Model B, a sim")
    )
    covered = re.search("Covered here:(.*?)</p>", page(files["technical-report.html"]))[1]
    assert (
        ("the full model (22)" in covered)
        == restricted
        == ("Intercept" in page(files["technical-report.html"]))
    )


def test_circulation_copies_hide_small_counts_and_round_the_rest(demo):
    meeting = Meeting(ratio=110).pin("Cautious")
    assert 1 <= riskcore.summary(demo, 110)["model_a"]["decision"]["missed"] <= 7
    files = written(demo, False, meeting=meeting)
    assert "record.json" not in files
    for name in ("brief.html", "technical-report.html"):
        text = page(files[name])
        assert "Circulation copy" in text
        assert re.search(r'"a" data-figure="missed">(.*?)<', text)[1] == "hidden"
        assert re.search(r'"a" data-figure="home">(.*?)<', text)[1] == "–"
        assert not re.search(r"8,938|5,813|>nan<|\bnan\b", text)
    checked = [
        cell.value
        for header, *rows in sheets(files["tables.xlsx"]).values()
        for row in rows
        for title, cell in zip(header, row, strict=True)
        if title.value in COUNTS and cell.value is not None
    ]
    assert len(checked) > 25
    assert all(count % 5 == 0 and count != 5 for count in checked)


def test_restricted_copies_are_marked_and_the_record_is_never_model_b(demo):
    files = written(demo, True)
    assert "RESTRICTED" in page(files["brief.html"])
    record = json.loads(files["record.json"])
    assert (record["marking"], record["model"]["shift"]) == ("restricted", 0)
    assert record["sha256"] in page(files["technical-report.html"])


@pytest.mark.parametrize("text", AWKWARD)
def test_users_text_stays_text(text):
    rows = demo_table(3000).to_pandas()
    rows[text] = rows.sex.map({"Male": text, "Female": "other"})
    plan = CHEST_PAIN.but(name=text, subgroups=[text], wording={"event": text})
    analysis = analyse(rows.to_csv(index=False).encode(), plan)
    files = written(analysis, True, meeting=Meeting().pin(text), minutes=Minutes(reasons=text, names=text))
    for name in ("brief.html", "technical-report.html"):
        assert not re.search("<b>x|<script|<img src", page(files[name]))
    cells = [cell for rows in sheets(files["tables.xlsx"]).values() for row in rows for cell in row]
    assert sum(cell.value == text for cell in cells) >= 5
    assert not any(cell.data_type == "f" for cell in cells)


def test_the_problem_list_holds_no_formula():
    assert "'=1+1,Fix it.,4 9,2" in problem_list([Problem("Fix it.", "=1+1", (4, 9))]).decode()
