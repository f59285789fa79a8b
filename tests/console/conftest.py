import shutil

import pytest
from agent.conftest import code_cache, compiled_data, model, plugins, provider_kind, start  # noqa: F401
from harness.host import TOKEN
from harness.mock_server import MockServer, Reply
from playwright.sync_api import expect, sync_playwright

PATIENCE_MS = 30_000
expect.set_options(timeout=PATIENCE_MS)


@pytest.fixture(scope="session")
def chromium():
    program = shutil.which("chromium") or shutil.which("chromium-browser")
    assert program, "these tests need Chromium on PATH"
    return program


# Not for the whole run: Playwright keeps an event loop running, which would break tests that start their own.
@pytest.fixture(scope="package")
def browser(chromium):
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=["--disable-gpu", "--disable-quic"])


@pytest.fixture
def new_page(browser):
    """Opens blank pages, each in a fresh profile. An uncaught error or a breach of the console's CSP fails the test."""
    contexts, faults = [], []

    def open_page(**options):
        defaults = {"locale": "en-US", "viewport": {"width": 1360, "height": 860}, "reduced_motion": "reduce"}
        contexts.append(browser.new_context(**{**defaults, **options}))
        page = contexts[-1].new_page()
        page.set_default_timeout(PATIENCE_MS)
        page.on("pageerror", lambda error: faults.append(error.stack) if "/assets/" in (error.stack or "") else None)
        page.expose_function("reportBreach", faults.append)
        page.add_init_script(
            "if (top === self) addEventListener('securitypolicyviolation',"
            " (event) => reportBreach(`${event.violatedDirective} ${event.blockedURI}`))"
        )
        return page

    yield open_page
    for context in contexts:
        context.close()
    assert not faults


@pytest.fixture
def console(new_page):
    """`console(host, "/plugins")` is that page, signed in. Keywords go to Playwright's `new_context`."""

    def open_console(host, route="/", token=TOKEN, prefix="", **options):
        session = host.http.post("/auth/session", json={"token": token}).raise_for_status().text
        origin = {"origin": host.url, "localStorage": [{"name": "mortise.session", "value": session}]}
        page = new_page(storage_state={"cookies": [], "origins": [origin]}, **options)
        page.goto(f"{host.url}{prefix}/#{route}")
        return page

    return open_console


@pytest.fixture
def service():
    """Stands for the meeting rooms' HTTP service."""
    room = Reply('{"seats": 12, "floor": {"level": 3}}', headers={"Content-Type": "application/json"})
    with MockServer({"/rooms/7": room}) as server:
        yield server
