import os

import pytest
from playwright.sync_api import sync_playwright

from tests.browser.driver import User, find_chromium, launch, serving


@pytest.fixture(scope="package")
def browser():
    if not find_chromium():
        stop = pytest.fail if os.environ.get("REQUIRE_BROWSER") else pytest.skip
        stop("no Chromium on PATH; install one, or set CHROMIUM to its path")
    with sync_playwright() as playwright:
        yield launch(playwright)


@pytest.fixture(scope="package")
def server(browser, tmp_path_factory):
    with serving(tmp_path_factory.mktemp("elsewhere")) as running:
        yield running
    assert "Traceback" not in running.log.read_text("utf-8")


@pytest.fixture
def new_user(browser, server):
    users = []

    def new(url=server.url, **options):
        users.append(User(browser, url, **options))
        return users[-1]

    yield new
    for user in users:
        user.page.context.close()
        assert user.errors == []
        assert [
            url for url in user.requests if not url.startswith((user.url, "blob:", "data:", "file:"))
        ] == []


@pytest.fixture
def user(new_user):
    return new_user()
