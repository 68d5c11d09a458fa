"""The dashboard as a newcomer starts it: on a desktop, where Streamlit behaves differently."""

from tests.browser.driver import serving


def test_nothing_covers_the_first_screen_and_the_address_is_printed(new_user, tmp_path):
    (tmp_path / ".cursor").mkdir()  # Streamlit advertises to those who have such an editor
    desktop = {"STREAMLIT_SERVER_HEADLESS": "false", "HOME": str(tmp_path), "USERPROFILE": str(tmp_path)}
    with serving(tmp_path, **desktop) as server:
        user = new_user(server.url).open()
        user.page.wait_for_timeout(500)
        assert user.page.get_by_test_id("stSkillsNudge").count() == 0
        assert user.figures()["admitted"] == 1365
        assert f"The dashboard is at {server.url}." in server.log.read_text("utf-8")
        user.page.goto("about:blank")
