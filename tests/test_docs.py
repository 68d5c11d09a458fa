import doctest
import re
import shlex
from pathlib import Path

ROOT = Path(__file__).parents[1]


def test_the_examples_run(cli, tmp_path, monkeypatch):
    page = ROOT / "docs" / "interfaces.md"
    monkeypatch.chdir(tmp_path)
    commands = re.findall(r"^riskcore (.*)$", page.read_text(encoding="utf-8"), re.MULTILINE)
    assert commands
    for command in commands:
        cli(*shlex.split(command))
    failed, tried = doctest.testfile(str(page), module_relative=False, encoding="utf-8")
    assert (failed, tried > 0) == (0, True)


def test_every_link_leads_to_a_file():
    pages = [ROOT / "README.md", *(ROOT / "docs").glob("*.md")]
    links = [
        page.parent / link
        for page in pages
        for link in re.findall(r"\]\(([\w./-]+)[#)]", page.read_text(encoding="utf-8"))
    ]
    assert links
    assert [link for link in links if not link.exists()] == []
