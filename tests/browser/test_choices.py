"""A trust's meeting: the room's views, rivals, two handles and a site."""

import pytest

from riskcore import analyse, summary
from riskcore.demo_trust import TRUST, trust_extract
from riskcore.study.sites import at_site

OVERFLOWING = """() => [...document.querySelectorAll('.rc-panel :is(td, th, li, p, h1)')]
    .filter(e => e.offsetParent && !e.closest('.zones'))
    .filter(e => e.scrollWidth > e.clientWidth + 1 || e.getBoundingClientRect().right > innerWidth)
    .map(e => e.innerText)"""


def test_a_trusts_meeting(user):
    user.open("/data").click("Try a synthetic trust").click("Ask the room first")
    assert "23,677" not in user.visit("Calibration").text
    for member, answer in enumerate(["12,5", "1:40", "1%"], 1):
        user.page.get_by_label(f"Member {member}", exact=True).fill(answer)
    user.click("Show the results").slider.wait_for()
    assert "views run from 12.5 to 99" in user.settle().text and user.page.locator(".marks b").count() == 3

    user.click("Three zones: sent home, observed, admitted").click("Add a zone to observe").choose(
        "Site", "Westfield"
    )
    second, seen = user.page.get_by_role("slider", name="Admit ratio"), []
    second.scroll_into_view_if_needed()
    for _ in user.drag(0.373, 0.9, 6, second):
        seen.append(user.page.inner_text("[data-slot='zone.observe.n']"))
    assert len(set(seen[:2])) == 2 and second.get_attribute("aria-valuetext") == "39"  # it stops at the first
    user.type("Second ratio", "1:8")
    west = at_site(analyse(trust_extract(), TRUST), "Westfield")
    for zone, expected in summary(west, admit_ratio=8)["zones"].items():
        assert user.page.inner_text(f"[data-slot='zone.{zone}.n']") == f"{expected['n']:,}"
    panel = user.page.locator(".rc-panel")
    assert (
        panel.evaluate("e => e.getBoundingClientRect().bottom + e.closest('[data-testid=stMain]').scrollTop")
        <= 740
    )

    user.click("Compare with…").choose("A column of the extract", "Vendor's score").click("Add the score")
    assert user.page.locator(".rc-figures th", has_text="Vendor's score").count() == 1
    user.page.keyboard.press("Escape")
    assert "To be recorded, for all sites: observe at a risk of 2.44%" in user.visit("Record").text


@pytest.mark.parametrize("size", [(1024, 768), (768, 1024), (390, 800)])
def test_nothing_overlaps_or_stretches_on_other_screens(new_user, size):
    user = new_user(viewport={"width": size[0], "height": size[1]}).open("/?ratio=40&b=1")
    assert user.page.evaluate(OVERFLOWING) == []
    curve = user.page.locator(".plot").bounding_box()
    assert curve["height"] < curve["width"]
