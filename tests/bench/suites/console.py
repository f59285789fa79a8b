"""Loading the console in Chromium, up to its first plugin card."""

import shutil
import tempfile
from contextlib import ExitStack
from pathlib import Path
from statistics import median

from harness.host import TOKEN, Host
from harness.plugins import write_plugin
from http_plugins.declare import tool
from playwright.sync_api import Browser, StorageState, sync_playwright

from ..load import Timing
from ..report import Report, Tables, spread

PLUGINS = 100
TOOLS = 10
TARGET_GROWTH = 1.5

# The page's own clock, which starts with the navigation, leaves out the time that Playwright takes to ask.
NOTE_FIRST_CARD = """window.firstCard = new Promise((resolve) => {
  new MutationObserver(() => document.querySelector("article") && resolve(performance.now()))
    .observe(document, { childList: true, subtree: true });
})"""


def start(folder: Path, count: int) -> Host:
    runtime = {"kind": "http", "baseUrl": "https://service.example"}
    tools = [tool("GET /things", name=f"tool_{number}") for number in range(TOOLS)]
    for name in (f"bench.p{number}" for number in range(count)):
        write_plugin(folder / "plugins" / name, name, runtime=runtime, contributes={"tools": tools})
    return Host(folder / "data", ["--plugins", folder / "plugins"])


def load(browser: Browser, host: Host) -> list[float]:
    """The milliseconds of a first visit, and of a second with its files cached."""
    session = host.http.post("/auth/session", json={"token": TOKEN}).raise_for_status().text
    state: StorageState = {
        "origins": [{"origin": host.url, "localStorage": [{"name": "mortise.session", "value": session}]}]
    }
    times = []
    with browser.new_context(storage_state=state) as context:
        page = context.new_page()
        page.add_init_script(NOTE_FIRST_CARD)
        for _ in range(2):
            page.goto(host.url)
            page.get_by_role("article").filter(has_text=f"{TOOLS} tools").first.wait_for()
            times.append(float(page.evaluate("firstCard")))
    return times


def run(timing: Timing) -> Report:
    if not (chromium := shutil.which("chromium") or shutil.which("chromium-browser")):
        raise SystemExit("error: this suite needs Chromium on PATH")
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright, ExitStack() as stack:
        browser = playwright.chromium.launch(executable_path=chromium, args=["--disable-gpu"])
        hosts = {}
        for count in (PLUGINS, 10 * PLUGINS):
            hosts[count] = start(Path(folder, str(count)), count)
            stack.callback(hosts[count].stop)
        # The hosts take turns, so that a busy spell slows both. The first round only warms the browser.
        rounds = [{count: load(browser, host) for count, host in hosts.items()} for _ in range(timing.runs + 1)][1:]
    times = {count: list(zip(*(each[count] for each in rounds), strict=True)) for count in hosts}
    table = [["Plugins", "Tools", "First visit ms", "Second visit ms"]]
    table += [[f"{count:,}", f"{count * TOOLS:,}", *map(spread, visits)] for count, visits in times.items()]
    usual, larger = (median(first) for first, _ in times.values())
    report = Tables("The console, from navigation to its first plugin card:", tables=[table])
    target = f"ten times the plugins take a first visit at most {TARGET_GROWTH} times as long"
    report.targets[target] = larger <= TARGET_GROWTH * usual
    return report
