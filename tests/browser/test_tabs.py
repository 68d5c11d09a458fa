"""Two tabs, reloads, lost connections and downloads."""

import json
import sys
from pathlib import Path

import pytest
from playwright.sync_api import expect

from tests.browser.driver import free_port, serving


def saved(user, folder):
    return json.loads(user.download("Save meeting", folder).read_text("utf-8"))


def test_a_download_is_what_its_tab_shows_and_an_old_tab_changes_nothing(user, workbook, cli, tmp_path):
    cli("demo", tmp_path / "other.csv", "--seed", 5)
    user.open("/data").upload(workbook).visit("Record").type("Names", "First")
    second = user.new_tab().open("/").type("Typed ratio", 100)
    expect(user.page.get_by_text("changed in another tab")).to_be_visible()
    assert saved(user, tmp_path)["meeting"]["ratio"] == 40 and "(ratio 40)" in user.settle().text
    user.page.reload()
    expect(user.page.get_by_text("(ratio 100)")).to_be_visible()

    second.visit("Data").upload(tmp_path / "other.csv").click("Fit afresh").visit("Record").type(
        "Names", "Second"
    )
    record = saved(user.type("Reasons", "About the first"), tmp_path)
    assert (record["file_name"], record["minutes"]["names"]) == ("ward.xlsx", "First")
    assert (record := saved(second, tmp_path))["minutes"]["reasons"] == "" and record[
        "file_name"
    ] == "other.csv"

    second.visit("Data").click("Forget this extract").click("Yes, forget it")
    expect(user.page.get_by_text("This link carries no data")).to_be_hidden()
    expect(user.page.get_by_text("ward.xlsx")).to_be_hidden(timeout=10_000)


def test_minutes_are_kept_as_they_are_typed(user, tmp_path):
    def reasons():
        return user.page.get_by_label("Reasons")

    user.open().visit("Record")
    reasons().press_sequentially("Before a reload.")
    user.page.reload()
    expect(reasons()).to_have_value("Before a reload.", timeout=15_000)
    reasons().fill("Before Back.")
    user.page.go_back()
    user.slider.wait_for()
    user.settle().visit("Record").page.context.set_offline(True)
    expect(reasons()).to_have_value("Before Back.")
    reasons().fill("While offline.")
    expect(user.page.get_by_text("The server cannot be reached")).to_be_visible(timeout=3000)
    user.page.context.set_offline(False)
    expect(user.page.get_by_text("The server cannot be reached")).to_be_hidden()
    assert saved(user.open("/record"), tmp_path)["minutes"]["reasons"] == "While offline."
    expect(user.page.locator(".rc-saved")).to_contain_text("Saved at")
    reasons().fill("Afterwards.")
    expect(user.page.locator(".rc-saved")).to_have_text("Changed since saved")


def test_a_server_that_stops_is_announced_and_the_page_comes_back_with_its_minutes(new_user, tmp_path):
    port = free_port()
    with serving(tmp_path, port=port) as first:
        user = new_user(first.url).open("/record").type("Names", "The board")
    expect(user.page.get_by_text("The server cannot be reached")).to_be_visible(timeout=3000)
    with serving(tmp_path, port=port):
        expect(user.page.get_by_text("The server cannot be reached")).to_be_hidden(timeout=20_000)
        user.page.wait_for_timeout(2500)
        assert user.open("/record").page.get_by_label("Names").input_value() == "The board"
        user.page.goto("about:blank")


def test_the_last_thing_typed_is_in_the_rule_and_in_the_saved_meeting(user, tmp_path):
    user.open().click("Markers, and rules to always admit").choose("Always admit with", "Troponin")
    history = user.page.evaluate("history.length")
    user.type("At or above", 52, "Tab").page.get_by_label("At or above").and_(
        user.page.locator("input")
    ).fill("14")
    assert "Remove: Troponin at or above 14" in user.click("Add rule").text
    user.page.get_by_label("Typed ratio").fill("75")
    assert saved(user, tmp_path)["meeting"]["ratio"] == 75
    assert user.page.evaluate("history.length") == history


def test_adopting_can_be_undone_and_a_chart_can_be_saved(user, tmp_path):
    assert user.open().download("Save the decision curve", tmp_path).read_bytes().startswith(b"\x89PNG")
    user.visit("Record").type("Names", "The board").visit("Review").click("Try it on a synthetic later year")
    assert user.download("Save this chart", tmp_path).name == "Decisions that follow it.png"
    assert user.click("Adopt: update the level").page.get_by_label("Names").input_value() == ""
    user.click("Undo").visit("Review").click("Close the review")
    assert user.visit("Record").page.get_by_label("Names").input_value() == "The board"


def test_a_download_needs_the_cookie_is_not_cached_and_keeps_its_error_out_of_the_log(new_user, tmp_path):
    with serving(tmp_path, [sys.executable, Path(__file__).with_name("faulty_server.py")]) as server:
        user = new_user(server.url).open("/record")
        saved(user, tmp_path)
        (address,) = [url for url in user.requests if "/download/" in url]
        assert user.page.request.get(address).headers["cache-control"] == "no-store"
        assert new_user(server.url).open().page.request.get(address).status == 410
        user.page.get_by_role("button", name="Slides, for circulation").click()
        expect(user.page.get_by_text("The file could not be made")).to_be_visible(timeout=15_000)
        log = server.log.read_text("utf-8")
        assert "A download failed: ValueError" in log and "SYN10000001" not in log + user.page.content()


def test_a_download_shows_that_it_is_being_made(user):
    waiting = []
    user.open("/record").page.route("**/download/*", lambda route: waiting.append(route))
    button = user.page.get_by_role("button", name="Slides, for circulation")
    button.click()
    while not waiting:
        user.settle()
    assert button.evaluate("button => button.getAnimations().length") == 1
    with user.page.expect_download():
        waiting[0].continue_()
    user.settle()
    assert button.evaluate("button => button.getAnimations().length") == 0


@pytest.mark.parametrize("press_ms", [0, 90, 150, 400])
def test_saving_straight_after_typing_a_ratio_saves_that_ratio(user, press_ms):
    downloads = []
    user.open().page.on("download", lambda download: downloads.append(download))
    for ratio in (21, 22):
        user.page.get_by_label("Typed ratio").first.fill(str(ratio))
        with user.page.expect_download() as started:
            user.page.get_by_role("button", name="Save meeting").click(delay=press_ms)
        assert json.loads(started.value.path().read_text("utf-8"))["meeting"]["ratio"] == ratio
        user.settle()
    assert len(downloads) == 2


def test_a_typed_ratio_outlasts_a_tap_on_another_page(new_user):
    user = new_user(has_touch=True).open()
    for ratio in (21, 22):
        user.page.get_by_label("Typed ratio").first.fill(str(ratio))
        user.page.get_by_role("link", name="Record", exact=True).tap()
        user.page.get_by_text(f"(ratio {ratio})").wait_for()
        assert user.visit("Decision").ratio == ratio
