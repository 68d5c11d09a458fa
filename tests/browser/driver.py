"""Start a dashboard and drive it as a user would. The benchmark uses this too."""

import copy
import os
import shutil
import socket
import subprocess
import sys
import time
import urllib.request
from contextlib import contextmanager
from pathlib import Path

RISKCORE = [shutil.which("riskcore", path=Path(sys.executable).parent) or "riskcore"]
PAGES = ["Decision", "Calibration", "Accuracy", "Subgroups", "Cohort", "Model", "Data", "Record", "Review"]
BROWSERS = ["chromium", "chromium-browser", "google-chrome", "chrome", "msedge"]
DRAWN = """() => document.querySelector('[data-test-script-state=notRunning]')
    && !document.querySelector('[data-stale=true], [data-testid=stSkeleton]')
    && [...document.querySelectorAll('.rc-chart [role=img], .plot')]
        .every(chart => chart.querySelector('svg'))"""


def find_chromium():
    return os.environ.get("CHROMIUM") or next(filter(None, map(shutil.which, BROWSERS)), None)


def launch(playwright):
    return playwright.chromium.launch(
        executable_path=find_chromium(), args=["--disable-background-networking"]
    )


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


@contextmanager
def serving(folder, command=(*RISKCORE, "--port"), port=None, **environment):
    """The running server, with its `url` and the path of its `log`. The command ends where the port goes."""
    port = port or free_port()
    log = Path(folder) / f"server-{port}.log"
    environment = os.environ | {"STREAMLIT_SERVER_HEADLESS": "true"} | environment
    with log.open("w") as output:
        server = subprocess.Popen(
            [*command, str(port)], cwd=folder, env=environment, stdout=output, stderr=output
        )
    base_path = environment.get("STREAMLIT_SERVER_BASE_URL_PATH", "").strip("/")
    server.url, server.log = f"http://127.0.0.1:{port}/{base_path}".removesuffix("/"), log
    try:
        for _ in range(6000):
            assert server.poll() is None, log.read_text("utf-8")
            try:
                urllib.request.urlopen(f"{server.url}/_stcore/health", timeout=5).close()
                break
            except OSError:
                time.sleep(0.02)
        yield server
    finally:
        server.kill()
        server.wait()


class User:
    """One browser, with its own cookies."""

    def __init__(self, browser, url, **options):
        self.url, self.requests, self.errors = url, [], []
        self.page = browser.new_context(**{"viewport": {"width": 1280, "height": 720}} | options).new_page()
        self.page.set_default_timeout(30_000)
        self.page.on("request", lambda request: self.requests.append(request.url))
        self.page.on("pageerror", lambda error: self.errors.append(str(error)))

    def new_tab(self):
        tab = copy.copy(self)
        tab.page = self.page.context.new_page()
        return tab

    def settle(self):
        for _ in range(2):
            self.page.wait_for_timeout(150)
            self.page.wait_for_function(DRAWN)
        assert "could not be drawn" not in self.text
        return self

    def open(self, path="/"):
        self.page.goto(self.url + path)
        self.page.locator("h1, [data-testid=stAlert]").first.wait_for()
        return self.settle()

    def visit(self, name):
        self.page.get_by_role("link", name=name, exact=True).click()
        self.page.wait_for_function("name => document.title.startsWith(name)", arg=name)
        return self.settle()

    def click(self, text):
        self.page.get_by_text(text, exact=True).locator("visible=true").last.click()
        return self.settle()

    def type(self, label, value, key="Enter"):
        field = self.page.get_by_label(label).and_(self.page.locator("input, textarea"))
        field.fill(str(value))
        field.press(key)
        return self.settle()

    def choose(self, label, *options):
        box = self.page.get_by_role("combobox", name=label)
        box.scroll_into_view_if_needed()  # a scroll that lands late closes the list
        self.settle()
        for option in options:
            box.click()
            box.fill(option)
            self.page.get_by_role("option", name=option, exact=True).click()
            self.page.keyboard.press("Tab")
            self.settle()
        return self

    def upload(self, path, position=0):
        field = self.page.locator("input[type=file]").nth(position).element_handle()
        field.set_input_files(path)
        self.page.wait_for_function("field => !field.isConnected", arg=field)
        return self.settle()

    def download(self, label, folder):
        with self.page.expect_download() as started:
            self.page.get_by_role("button", name=label).last.click()
        path = Path(folder) / started.value.suggested_filename
        started.value.save_as(path)
        return path

    def drag(self, start, end, steps, slider=None):
        """Yields after each step, with the button still down."""
        box = (slider or self.slider).bounding_box()
        places = [
            box["x"] + box["width"] * (start + (end - start) * step / steps) for step in range(steps + 1)
        ]
        height = box["y"] + box["height"] / 2
        self.page.mouse.move(places[0], height)
        self.page.mouse.down()
        for place in places[1:]:
            self.page.mouse.move(place, height)
            yield
        self.page.mouse.up()

    @property
    def slider(self):
        return self.page.get_by_role("slider", name="Cost ratio")

    @property
    def ratio(self):
        return float(self.slider.get_attribute("aria-valuetext"))

    @property
    def text(self):
        return self.page.locator("body").inner_text()

    def figures(self, model="a"):
        cells = {
            name: f"[data-model={model}][data-figure={name}]" for name in ("admitted", "caught", "missed")
        }
        return {name: float(self.page.inner_text(cell).replace(",", "")) for name, cell in cells.items()}


def counts(summary, model="a"):
    return {name: summary[f"model_{model}"]["decision"][name] for name in ("admitted", "caught", "missed")}
