"""Each private hook of Streamlit, through a running server: an upgrade may break one without a word."""

import importlib.util
import re
import sys
import urllib.request
from pathlib import Path

import psutil
import pytest

from tests.browser.driver import serving


def test_an_error_reaches_neither_the_log_nor_the_screen_with_its_message(new_user, tmp_path):
    assert importlib.util.find_spec("rich")  # with it, Streamlit has a second way to print errors
    with serving(tmp_path, [sys.executable, Path(__file__).with_name("faulty_server.py")]) as server:
        user = new_user(server.url)
        user.page.goto(f"{server.url}/cohort")
        user.page.get_by_text("This page could not be drawn").wait_for()
        log = server.log.read_text("utf-8")
        assert "ValueError, message withheld" in log
        assert "SYN10000001" not in log + user.page.content()
        user.page.goto("about:blank")


def test_streamlit_lets_go_of_an_upload_once_it_is_read(user, workbook, server):
    assert "Of 6,000 rows read" in user.open("/data").upload(workbook).text
    with urllib.request.urlopen(f"{server.url}/_stcore/metrics") as response:
        held = re.findall(r'cache_type="UploadedFileManager".* (\d+)', response.read().decode())
    assert sum(map(int, held)) == 0


@pytest.mark.skipif(not Path("/proc/self/io").exists(), reason="needs Linux's count of bytes written")
def test_an_upload_is_not_written_to_disk(user, cli, tmp_path, server):
    cli("demo", tmp_path / "large.csv", "--rows", 60_000)
    user.open("/data")
    written = psutil.Process(server.pid).io_counters().write_chars
    assert "Of 60,000 rows read" in user.upload(tmp_path / "large.csv").text
    assert psutil.Process(server.pid).io_counters().write_chars - written < 500_000


def test_the_styles_reach_streamlits_own_elements(user):
    def style(selector, name):
        return user.page.locator(selector).first.evaluate("(e, name) => getComputedStyle(e)[name]", name)

    user.open("/accuracy")
    assert style("[data-testid=stMainBlockContainer]", "paddingLeft") == "32px"
    assert style("[data-testid=stMainBlockContainer] > div", "rowGap") == "9.6px"
    assert style("div:has(> .st-key-unseen-link)", "display") == "none"
    user.page.set_viewport_size({"width": 900, "height": 720})
    first, second = (chart.bounding_box() for chart in user.settle().page.locator(".rc-chart").all())
    assert second["y"] > first["y"] + first["height"]
