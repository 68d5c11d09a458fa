"""The benchmarks in a real browser."""

import os
import sys
import time
from contextlib import contextmanager
from pathlib import Path
from statistics import median

import psutil
from playwright.sync_api import sync_playwright

import riskcore
from riskcore.demo_trust import TRUST
from tests.benchmarks import extracts
from tests.benchmarks.timing import alone, at_most, faster, row, section
from tests.browser.driver import DRAWN, PAGES, User, counts, launch, serving

FRAME, STEPS, MB = 0.016, 60, 2**20
CHOOSING_A_FILE, READING_THE_LEDGER = 4, 10
OURS, STOCK = "[data-model=b][data-figure=threshold]", "[data-testid=stMetricValue]"
# From the input event's own time stamp to just after the frame in which the figure changed.
WATCH = """selector => {
    window.latencies = [];
    for (const kind of ['pointermove', 'keydown'])
        addEventListener(kind, event => window.pressed = event.timeStamp, true);
    let shown = document.querySelector(selector).textContent;
    window.watcher?.disconnect();
    window.watcher = new MutationObserver(() => {
        const now = document.querySelector(selector)?.textContent ?? shown, start = window.pressed;
        if (now === shown) return;
        shown = now;
        requestAnimationFrame(() => {
            const channel = new MessageChannel();
            channel.port1.onmessage = () => latencies.push((performance.now() - start) / 1000);
            channel.port2.postMessage(0);
        });
    });
    watcher.observe(document.body, {subtree: true, childList: true, characterData: true});
}"""
# From a click to the painted answer, and on to the last chart being drawn.
CLICK = f"""async element => {{
    const frame = () => new Promise((done, fail) => performance.now() - start > 60000
        ? fail(Error('the page did not change')) : requestAnimationFrame(() => setTimeout(done)));
    const state = () => [...document.querySelectorAll('h1, tr.b th')].map(e => e.textContent).join();
    const before = state(), start = performance.now();
    element.click();
    do await frame();
    while (!state() || state() === before || document.querySelector('[data-stale=true] h1'));
    const answered = performance.now() - start;
    while (!({DRAWN})()) await frame();
    return [answered / 1000, (performance.now() - start) / 1000];
}}"""


def _stock(name):
    settings = [
        "--server.fileWatcherType",
        "none",
        "--runner.postScriptGC",
        "false",
        "--browser.gatherUsageStats",
        "false",
    ]
    script = Path(__file__).with_name(name)
    return [
        sys.executable,
        "-m",
        "streamlit",
        "run",
        script,
        *settings,
        "--server.address",
        "127.0.0.1",
        "--server.port",
    ]


@contextmanager
def _chromium():
    with sync_playwright() as playwright:
        yield launch(playwright)


@contextmanager
def _both(folder, rows):
    """A browser, our server and the stock one, and the extract for both."""
    path, _ = extracts.chest_pain(folder, rows)
    os.environ["EXTRACT"] = str(path)
    with (
        _chromium() as browser,
        serving(folder) as ours,
        serving(folder, _stock("stock_slider.py")) as theirs,
    ):
        yield browser, ours, theirs, path


def _dragged(user, selector, slider=None, start=0.02):
    (slider or user.slider).evaluate("slider => slider.scrollIntoView({block: 'center'})")
    user.page.evaluate(WATCH, selector)
    for _ in user.drag(start, 0.98, STEPS, slider):
        user.page.wait_for_timeout(25)
        latencies = user.page.evaluate("latencies")
    user.settle()
    return latencies[-STEPS:]


def _keyed(user, selector):
    user.slider.press("ArrowLeft")
    user.settle().page.evaluate(WATCH, selector)
    for done in range(1, 16):
        user.slider.press("ArrowLeft")
        user.page.wait_for_function("done => latencies.length >= done", arg=done)
        user.settle()
    return median(user.page.evaluate("latencies"))


def _one_frame(measure, latencies, against=""):
    shown = f"{1000 * median(latencies):.1f} ms; {len(latencies)} of {STEPS} steps"
    row(
        measure,
        shown,
        against,
        "",
        "≤ 16 ms, every step",
        median(latencies) <= FRAME and len(latencies) == STEPS,
    )


def _with_extract(browser, server, path):
    user = User(browser, server.url).open("/data?ratio=40&b=1")
    user.page.set_default_timeout(120_000)
    time.sleep(CHOOSING_A_FILE)
    start = time.perf_counter()
    user.page.set_input_files("input[type=file]", path)
    user.page.locator(".rc-status", has_text=path.name).wait_for()
    user.uploading = time.perf_counter() - start
    return user.settle()


def _click(user, name):
    target = (
        user.page.get_by_role("link", name=name, exact=True)
        if name
        else user.page.get_by_label("Show model B")
    )
    taken = target.evaluate(CLICK)
    user.settle()
    return taken


def slider(folder, sizes):
    section("The slider with model B on, from input to paint, against a stock st.slider")
    for rows in sorted({sizes[0], sizes[-1]}):
        with _both(folder, rows) as (browser, ours, theirs, path):
            stock = User(browser, theirs.url).open()
            stock.page.locator(".js-plotly-plot").wait_for()
            stock_key = _keyed(stock, STOCK)
            stock_steps = len(
                _dragged(stock, STOCK, stock.page.locator("[data-testid=stSlider] [data-orientation]").last)
            )
            user = _with_extract(browser, ours, path).visit("Decision")
            _one_frame(f"Drag, {rows:,} rows", _dragged(user, OURS), f"{stock_steps} of {STEPS} steps")
            faster(f"Arrow key, {rows:,} rows", _keyed(user, OURS), stock_key, 8)
            user.click("Our volume, beds and safety limit").type("Length of stay", 2).type(
                "Bed limit", rows // 800
            )
            user.type("Safety limit", 1.5).click("Options side by side").type("Name this option", "One")
            user.click("Markers, and rules to always admit").click("Add rule")
            _one_frame(f"Drag with every meeting tool on, {rows:,} rows", _dragged(user, OURS))


def choices(folder, sizes):
    section("The slider with four strategies, two handles and a site, from input to paint")
    (plan := Path(folder) / "trust.json").write_text(TRUST.but(split={"method": "automatic"}).to_json())
    for rows in (min(sizes), max(sizes)):
        path = extracts.trust(folder, rows)
        with _chromium() as browser, serving(folder) as server:
            user = User(browser, server.url).open("/data").click("Load a plan").upload(plan, 1)
            user.page.set_default_timeout(120_000)
            user.page.keyboard.press("Escape")
            user.upload(path).visit("Decision").choose("Site", "Northgate")
            user.click("Three zones: sent home, observed, admitted").click("Add a zone to observe")
            user.type("Second ratio", 1)
            _one_frame(
                f"Cost ratio, {rows:,} rows",
                _dragged(user, "[data-model=a][data-figure=threshold]", start=0.04),
            )
            second = user.type("Typed ratio", 500).page.get_by_role("slider", name="Admit ratio")
            _one_frame(
                f"Second handle, {rows:,} rows",
                _dragged(user, "[data-slot='zone.admit.risk']", second, 0.005),
            )


def stays(folder, sizes):
    section("The slider on repeated scores, from input to paint")
    (plan := Path(folder) / "stays.json").write_text(extracts.BY_STAY.to_json())
    path = extracts.scores(folder, rows := 10 * max(sizes))
    with _chromium() as browser, serving(folder) as server:
        user = User(browser, server.url).open("/data").click("Load a plan").upload(plan, 1)
        user.page.set_default_timeout(180_000)
        user.page.keyboard.press("Escape")
        user.upload(path).visit("Decision")
        _one_frame(f"Drag, {rows:,} scores", _dragged(user, "[data-slot='a.threshold.note']"))
        peak = psutil.Process(server.pid).memory_info().rss / MB
        row("The server's memory afterwards", f"{peak / 1024:.2f} GB")


def papers(folder, sizes):
    section("Each download of the committee's copies, against the upload of its extract")
    for rows in sizes:
        path, _ = extracts.chest_pain(folder, rows)
        with _chromium() as browser, serving(folder) as server:
            user = _with_extract(browser, server, path)
            time.sleep(READING_THE_LEDGER)
            user.visit("Record")
            time.sleep(READING_THE_LEDGER)  # writing the minutes
            for button in user.page.locator("[data-download^=restricted-]").all():
                began = time.perf_counter()
                with user.page.expect_download() as started:
                    button.click()
                name, taken = started.value.suggested_filename, time.perf_counter() - began
                at_most(f"{name.removeprefix('restricted-')}, {rows:,} rows", taken, user.uploading, 1)
                user.settle()


def pages(folder, sizes):
    section("Changing page, against a change between two empty Streamlit pages")
    for rows in sizes:
        with _both(folder, rows) as (browser, ours, theirs, path):
            stock = User(browser, theirs.url).open("/first")
            empty = median(_click(stock, name)[1] for name in ["Second", "First"] * 5)
            user = _with_extract(browser, ours, path)
            alone(f"Upload to the ledger, {rows:,} rows", user.uploading)
            time.sleep(READING_THE_LEDGER)
            first, *later = ({name: _click(user, name) for name in PAGES} for _ in range(4))
            for stage, what in enumerate(["answer painted", "charts drawn"]):
                taken = {name: median(visit[name][stage] for visit in later) for name in PAGES}
                slowest = max(taken, key=taken.get)
                at_most(f"Slowest page ({slowest}), {what}, {rows:,} rows", taken[slowest], empty, 4)
            slowest = max(first, key=lambda name: first[name][1])
            at_most(
                f"Slowest first visit ({slowest}), charts drawn, {rows:,} rows", first[slowest][1], empty, 8
            )
            user.visit("Decision")
            alone(f"Toggling B, {rows:,} rows", median(_click(user, None)[1] for _ in range(7)))


def start(folder, _sizes):
    section("Server start to a usable Decision page, against a page that only imports the libraries")

    def started(browser, ready, *command):
        user, began = User(browser, ""), time.perf_counter()
        with serving(folder, *command) as server:
            user.page.goto(server.url)
            user.page.wait_for_function("ready => document.querySelector(ready)", arg=ready)
            taken = time.perf_counter() - began
            user.page.context.close()
        return taken

    with _chromium() as browser:
        runs = [
            (
                started(browser, "[data-figure=missed]:not(:empty)"),
                started(browser, ".plot svg"),
                started(browser, "h1", _stock("stock_imports.py")),
            )
            for _ in range(5)
        ]
    figures, drawn, stock = map(median, zip(*runs, strict=True))
    at_most("Figures shown and slider live", figures, stock, 1.1)
    at_most("Curve drawn too", drawn, stock, 1.1)


def room(folder, sizes):
    rows = min(max(sizes), 100_000)
    section(f"Ten browsers with ten extracts of {rows:,} rows")
    paths = [extracts.chest_pain(folder, rows, seed=seed)[0] for seed in range(10)]
    with _chromium() as browser, serving(folder) as server:

        def memory():
            return psutil.Process(server.pid).memory_info().rss / MB

        _with_extract(browser, server, paths[0]).visit("Decision").visit("Data").click(
            "Forget this extract"
        ).click("Yes, forget it")
        before, peaks, afters = memory(), [], []
        for turn in range(2):
            users = [_with_extract(browser, server, path).visit("Decision") for path in paths]
            if not turn:
                own = sum(
                    u.figures() == counts(riskcore.summary(riskcore.analyse(p)))
                    for u, p in zip(users, paths, strict=True)
                )
                row("Browsers that see their own figures", f"{own} of 10", target="all", met=own == 10)
                _one_frame(
                    "The slowest browser's drag", max((_dragged(user, OURS) for user in users), key=median)
                )
            peaks.append(memory())
            for user in users:
                user.visit("Data").click("Forget this extract").click("Yes, forget it").page.context.close()
            time.sleep(2)
            afters.append(memory())
        back = (peaks[0] - afters[0]) / (peaks[0] - before)
        row(
            "Server memory: before, full, forgotten",
            f"{before:.0f}, {peaks[0]:.0f}, {afters[0]:.0f} MB",
            "",
            f"{back:.0%} back",
            "most comes back",
            back > 0.5,
        )
        row(
            "A second full room: full, forgotten",
            f"{peaks[1]:.0f}, {afters[1]:.0f} MB",
            "",
            f"{peaks[1] / peaks[0]:.2f}× the first",
            "≤ 1.1×",
            peaks[1] <= 1.1 * peaks[0],
        )
