"""A view that tries what it was not given. Its only targets are its own host and a mock."""

import pytest
from apps.views import ROOM, write_probe
from harness.mock_server import MockServer, Reply
from playwright.sync_api import expect

from .test_apps import view_in

HTML = """<p></p><script>
const waiting = [];
const ask = (method, params) => new Promise((resolve) =>
  parent.postMessage({jsonrpc: "2.0", id: waiting.push(resolve) - 1, method, params}, "*"));
addEventListener("message", ({data}) => {
  if (data.method === "ui/notifications/tool-input") {
    window.input = data.params.arguments;
    document.querySelector("p").textContent = "ready";
  } else if (!data.method) waiting[data.id](data);
});
const appInfo = {name: "probe", version: "1"};
ask("ui/initialize", {appInfo, appCapabilities: {}, protocolVersion: "2026-01-26"}).then(() =>
  parent.postMessage({jsonrpc: "2.0", method: "ui/notifications/initialized"}, "*"));
</script>"""

LOAD_EVERY_WAY = """(url) => Promise.allSettled([
  fetch(url, {mode: "no-cors"}),
  import(url),
  ...["img", "script", "iframe"].map((tag) => new Promise((done) =>
    document.body.append(Object.assign(document.createElement(tag), {src: url, onload: done, onerror: done})))),
  new Promise((done) => new WebSocket(url.replace("http", "ws")).onerror = done),
]).then(() => open(url))"""


@pytest.fixture
def mock():
    with MockServer({"/data": Reply("data", headers={"Access-Control-Allow-Origin": "*"})}) as server:
        yield server


@pytest.fixture
def start(serve, console, tmp_path):
    """Opens the view on shared/own.txt, and returns the host, the page and the view's frame."""

    def open_view(csp=None):
        (tmp_path / "shared").mkdir()
        for name in ["own", "other"]:
            (tmp_path / f"shared/{name}.txt").write_text(name)
        host = serve(*ROOM, *write_probe(tmp_path / "probe", HTML, csp), "--files", tmp_path / "shared")
        page = console(host, "/apps/test.probe__peek/files")
        page.get_by_role("link", name="own.txt").click()
        expect(view_in(page).locator("p")).to_have_text("ready")
        return host, page, view_in(page).locator("p").element_handle().owner_frame()

    return open_view


def ask(frame, method, **params):
    return frame.evaluate("([method, params]) => ask(method, params)", [method, params])


def test_it_reaches_neither_the_network_nor_the_console(start, mock):
    host, page, frame = start()
    assert frame.evaluate("origin") == "null"
    for reach in ["top.localStorage.length", "parent.document.title", "localStorage.length", "top.location = '#x'"]:
        assert frame.evaluate(f"() => {{ try {{ {reach} }} catch (error) {{ return error.name }} }}") == "SecurityError"
    attempt = "(url) => fetch(url, {mode: 'no-cors'}).then(() => 'sent', () => 'blocked')"
    assert frame.evaluate(attempt, f"{host.url}/api/v1/plugins") == "blocked"
    assert frame.evaluate(LOAD_EVERY_WAY, f"{mock.url}/data") is None

    proxy = frame.parent_frame
    proxy.evaluate("() => { window.breach = new Promise((seen) => addEventListener('securitypolicyviolation', seen)) }")
    frame.evaluate("(url) => { setTimeout(() => location = url) }", f"{mock.url}/data")
    assert proxy.evaluate("breach.then((event) => event.violatedDirective)") == "frame-src"
    assert mock.requests == [] and len(page.context.pages) == 1


def test_a_declared_domain_opens_only_what_it_was_declared_for(start, mock):
    _, _, frame = start({"connectDomains": [mock.url]})
    assert frame.evaluate("(url) => fetch(url).then((reply) => reply.text())", f"{mock.url}/data") == "data"
    assert frame.evaluate("(url) => import(url).catch(() => 'blocked')", f"{mock.url}/data") == "blocked"
    assert len(mock.requests) == 1


def test_it_reaches_no_other_plugin_and_no_other_file(start, tmp_path):
    _, _, frame = start()
    own, other = frame.evaluate("input.file.resourceUri"), tmp_path / "shared/other.txt"
    assert ask(frame, "resources/read", uri=own)["result"]["contents"][0]["text"] == "own"
    assert ask(frame, "tools/call", name="peek", arguments={"steps": []})["result"]["isError"] is False
    for name in ["show_room", "example.room-dashboard__show_room", "example_room-dashboard__set_switch"]:
        assert "has no tool" in ask(frame, "tools/call", name=name)["error"]["message"]
    for method in ["resources/read", "resources/subscribe", "openai/resources/write"]:
        for uri in [other.as_uri(), "shared/other.txt", f"{own}/../other.txt"]:
            assert "error" in ask(frame, method, uri=uri, text="x")
    steps, forged = [{"do": "read_file", "path": str(other)}], {"openai/resource": {"path": str(other)}}
    assert ask(frame, "tools/call", name="peek", arguments={"steps": steps}, _meta=forged)["result"]["isError"]
    assert other.read_text() == "other"


def test_a_link_needs_the_users_consent(start, mock):
    _, page, frame = start()
    assert ask(frame, "ui/open-link", url="javascript:void 0")["result"]["isError"]
    frame.evaluate("(url) => { window.asked = ask('ui/open-link', {url}) }", f"{mock.url}/data")
    expect(page.get_by_role("dialog")).to_contain_text(f"{mock.url}/data")
    page.get_by_role("button", name="Cancel").click()
    assert frame.evaluate("asked")["result"]["isError"] and mock.requests == []
