import pytest
from axe_playwright_python.sync_playwright import Axe

from tests.browser.driver import PAGES


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_nothing_serious_in_what_we_draw_and_each_chart_has_words(new_user, scheme):
    user = new_user(color_scheme=scheme).open("/?ratio=40&b=1")
    for name in PAGES:
        assert "Synthetic demonstration data" in user.visit(name).text
        found = Axe().run(user.page, context="[data-testid=stMain] [class^=rc-]").response["violations"]
        assert [
            (name, v["id"], v["nodes"][0]["html"]) for v in found if v["impact"] in ("serious", "critical")
        ] == []
        for chart in user.page.locator(":has(> .js-plotly-plot), canvas[data-icons]").all():
            assert len(chart.get_attribute("aria-label")) > 20


def test_the_meeting_works_by_keyboard_alone(user):
    def reach(name):
        for _ in range(80):
            user.page.keyboard.press("Tab")
            label = (
                "() => (e => e.ariaLabel || e.labels?.[0]?.innerText || "
                "e.innerText || '')(document.activeElement)"
            )
            if name in user.page.evaluate(label)[: len(name) + 30]:
                return user.page.keyboard
        raise AssertionError(f"the Tab key never reaches {name}")

    user.open()
    for name, key in [
        ("Show model B", "Space"),
        ("Cost ratio", "PageUp"),
        ("Options side by side", "Enter"),
        ("Pin ratio", "Enter"),
    ]:
        reach(name).press(key)
        user.settle()
    assert "Unpin Ratio 60" in user.text
    assert "acts as ratio 155" in user.text
    for name, key in [("Record", "Enter"), ("Adopt", "Space")]:
        reach(name).press(key)
        user.settle()
    assert user.page.get_by_role("radio", name="Adopt").is_checked()
    with user.page.expect_download() as started:
        reach("Brief (Word), for circ").press("Enter")
    assert started.value.suggested_filename == "brief.docx"


def test_every_estimate_is_drawn_with_its_interval(user):
    bands = "path.js-fill[d*=L]"
    assert user.open().page.locator(f".plot {bands}").count() == 1
    for name, with_error_bars in {"Calibration": 2, "Subgroups": 2, "Cohort": 2, "Model": 2}.items():
        charts = user.visit(name).page.locator(".rc-chart").all()
        drawn = [chart.locator(".errorbar path").count() for chart in charts]
        assert sum(bars >= 5 for bars in drawn) >= with_error_bars, (name, drawn)
    assert user.visit("Calibration").page.locator(f".rc-chart {bands}").count() == 2
