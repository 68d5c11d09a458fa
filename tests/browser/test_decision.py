import pytest

from riskcore import summary
from riskcore.study.strategies import model_a
from tests.browser.driver import counts

LIVE = """() => ({
    words: [...document.querySelectorAll('[data-figure=threshold], [data-slot=verdict], [data-slot=model_b]')]
        .map(element => element.textContent),
    marker: document.querySelector('.marker').style.left,
    icons: document.querySelector('canvas[data-icons=b]').toDataURL(),
    frame: JSON.stringify(document.querySelector('.frame').getBoundingClientRect()),
})"""


def test_upload_drag_and_model_b_give_the_command_lines_figures(user, workbook, cli):
    user.open("/data").upload(workbook)
    assert "Of 6,000 rows read" in user.text
    assert "Hold out 35% of patients" in user.text
    user.visit("Decision").click("Show model B")
    seen = []
    for _ in user.drag(0.3, 0.7, 8):
        seen.append(user.page.evaluate(LIVE) | {"figures": user.figures()})
    for before, after in zip(seen, seen[1:], strict=False):
        assert all(a != b for a, b in zip(before["words"], after["words"], strict=True) if a)
        assert all(before[name] != after[name] for name in ("marker", "icons", "figures"))
        assert before["frame"] == after["frame"]
    expected = cli("evaluate", workbook, "--ratio", user.settle().ratio, "--json")
    assert user.figures("a") == counts(expected, "a")
    assert user.figures("b") == counts(expected, "b")
    assert f"ratio={user.ratio:g}&b=1" in user.page.url


def test_turning_b_on_moves_nothing_about_a_and_all_fits_the_projector(user):
    before = user.open().page.inner_text("tr.a").split()
    assert user.click("Show model B").page.inner_text("tr.a").split() == before
    assert "acts as ratio 103" in user.text
    box = user.page.locator(".rc-panel").bounding_box()
    assert box["y"] + box["height"] <= 720
    assert user.page.get_by_text("Against today").bounding_box()["y"] < 400


def test_keyboard_touch_and_typing_set_the_ratio(new_user, demo):
    user = new_user(has_touch=True).open()
    for key in ["ArrowRight"] * 3 + ["ArrowLeft"]:
        user.slider.press(key)
    assert user.settle().ratio == 42
    box = user.slider.bounding_box()
    user.page.touchscreen.tap(box["x"] + box["width"] - 2, box["y"] + 10)
    assert user.settle().ratio == 500
    assert user.type("Typed ratio", 0.75).figures() == counts(summary(demo, 0.75))
    assert "positive" in user.type("Typed ratio", -3).text
    assert [user.type("Typed ratio", text).ratio for text in ("12,5", "1:40")] == [12.5, 40]
    assert user.click("Adjust").type("Or a risk threshold", 5).ratio == 19
    assert user.type("cost of a miss", 50_000, "Tab").type("acting needlessly", 500).ratio == 100
    user.type("shift in log-odds", -0.5)
    assert user.figures("b") == counts(summary(demo, 100, shift=-0.5), "b")


def test_scales(user, demo):
    admitted = counts(summary(demo))["admitted"] / len(model_a(demo).sample)
    assert user.open().click("per 1,000").figures()["admitted"] == round(1000 * admitted)
    assert user.click("per week").figures()["admitted"] == pytest.approx(admitted * 8938 * 7 / 365, abs=0.05)


def test_ratio_and_toggle_survive_a_change_of_page_and_travel_in_the_url(user, new_user):
    user.open("/?ratio=120&b=1").visit("Accuracy")
    assert "At 0.826%" in user.text
    other = new_user().open(user.visit("Decision").page.url.removeprefix(user.url))
    assert (other.ratio, other.figures("b")) == (120, user.figures("b"))
    assert new_user().open("/?ratio=nonsense").ratio == 40


def test_a_chart_that_comes_back_is_as_a_fresh_one(new_user):
    def legend(user):
        return user.page.locator(".rc-chart .legend").first.bounding_box()

    user = new_user(viewport={"width": 1100, "height": 720}).open("/calibration?b=1")
    user.page.set_viewport_size({"width": 1280, "height": 720})
    user.settle().visit("Decision").page.locator(".plot .legendtext").first.click(force=True)
    user.page.wait_for_timeout(600)  # Plotly waits to see whether it was a double click
    assert "legendonly" not in user.page.evaluate("JSON.stringify(document.querySelector('.plot div').data)")
    assert legend(user.visit("Calibration")) == legend(new_user().open("/calibration?b=1"))
