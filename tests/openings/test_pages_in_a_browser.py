"""In Chromium, a plugin's page can use its own plugin and nothing else of the site."""

import json
import shutil

import pytest
from harness.host import TOKEN
from harness.plugins import failure, value
from playwright.sync_api import sync_playwright

from .gateway import ok, step, write_files

PAGE = '<!doctype html><script type="module" src="app.js"></script>'
SCRIPT = """
const pageToken = new URLSearchParams(location.hash.slice(1)).get("token");
window.send = async ([method, path, body, token]) => {
  const headers = { authorization: `Bearer ${token ?? pageToken}`, "content-type": "application/json" };
  try {
    const reply = await fetch(path, { method, headers, body: body && JSON.stringify(body) });
    return { status: reply.status, text: await reply.text() };
  } catch (error) {
    return { blocked: error.name };
  }
};
"""
# Each gives what it read, or the name of the error that stopped it.
READ_THE_SITE = """async () => {
  const attempts = [
    () => localStorage.getItem("console"),
    () => sessionStorage.getItem("console"),
    () => document.cookie,
    () => indexedDB.open("console") && "opened",
    () => navigator.serviceWorker && "available",
    () => top.localStorage.getItem("console"),
  ];
  return attempts.map((attempt) => { try { return attempt(); } catch (error) { return error.name; } });
}"""


@pytest.fixture(scope="module")
def browser():
    chromium = shutil.which("chromium") or shutil.which("chromium-browser")
    assert chromium, "these tests need Chromium on PATH"
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=["--disable-gpu", "--disable-quic"])


@pytest.fixture
def host(gateway, start):
    write_files(gateway("own", routes={"files": "public"}), {"public/index.html": PAGE, "public/app.js": SCRIPT})
    gateway("other", routes={"shared": ["/steps"]})
    return start()


@pytest.fixture
def site(browser, host):
    """A tab on the host's own origin, with something in its storage."""
    with browser.new_context(base_url=host.url) as context:
        context.set_default_timeout(120_000)
        tab = context.new_page()
        tab.goto("/healthz")
        tab.evaluate("localStorage.console = sessionStorage.console = 'private'; document.cookie = 'console=private'")
        yield tab


@pytest.fixture(params=["tab", "frame"])
def page(request, site, host):
    """The plugin's page, in place of the site's or in a frame of it that has no sandbox attribute."""
    url = host.api("POST", "plugins/own/page-token")["url"]
    if request.param == "tab":
        site.goto(url)
        return site
    embed = "src => new Promise((onload) => document.body.append(Object.assign(frame, { src, onload })))"
    site.evaluate("window.frame = document.createElement('iframe')")
    site.evaluate(embed, url)
    return site.query_selector("iframe").content_frame()


def send(page, method, path, body=None, token=None):
    return page.evaluate("request => send(request)", [method, path, body, token])


def test_a_page_calls_its_own_handler_and_shared_routes(page):
    steps = [step("Context")]
    facts = {"user": "admin", "administrator": False, "callingPlugin": "own"}
    for path in ("steps", "/plugins/other/steps"):
        assert ok(*json.loads(send(page, "POST", path, steps)["text"])["outcomes"]).items() >= facts.items()
    assert send(page, "POST", "events", steps)["text"].startswith("data: ")


def test_a_page_calls_its_own_tools_and_no_others(page):
    def call(tool):
        return json.loads(send(page, "POST", f"/api/v1/tools/{tool}/call", {"steps": [step("Context")]})["text"])

    assert ok(*value(call("own__act"))["outcomes"])["callingPlugin"] == "own"
    assert "limited to own" in failure(call("other__look"))


def test_a_page_reaches_neither_other_plugins_nor_the_admin_api(page, host):
    assert send(page, "GET", "/plugins/other/anything")["status"] == 403
    requests = [("GET", "/api/v1/plugins"), ("POST", "/api/v1/tokens"), ("GET", "/api/v1/approvals"), ("POST", "/mcp")]
    for method, path in requests:
        for token in (None, TOKEN):
            body = {"user": "intruder"} if method == "POST" else None
            assert send(page, method, path, body, token) == {"blocked": "TypeError"}, path
    assert host.items("tokens") == []


def test_a_page_has_none_of_the_sites_storage(page):
    assert page.evaluate("origin") == "null"
    assert page.evaluate(READ_THE_SITE) == ["SecurityError"] * 6


def test_the_site_itself_has_that_storage(site):
    assert site.evaluate(READ_THE_SITE) == ["private", "private", "console=private", "opened", "available", "private"]
