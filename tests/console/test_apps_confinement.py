"""A view that tries what it was not given. Its only targets are its own host and a mock."""

import pytest
from apps.views import ROOM, write_probe
from harness.mock_server import MockServer, Reply

from .probe_view import HTML, ask, ask_user, ready_frame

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

    def open_view(csp=None, **options):
        (tmp_path / "shared").mkdir()
        for name in ["own", "other"]:
            (tmp_path / f"shared/{name}.txt").write_text(name)
        host = serve(*ROOM, *write_probe(tmp_path / "probe", HTML, csp, **options), "--files", tmp_path / "shared")
        page = console(host, "/apps/test.probe__peek/files")
        page.get_by_role("link", name="own.txt").click()
        return host, page, ready_frame(page)

    return open_view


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


def test_a_declared_wildcard_and_a_declared_socket_are_open(start, mock):
    site = f"apps.localhost:{mock.port}"
    _, _, frame = start({"connectDomains": [f"http://*.{site}", f"ws://{site}"]})
    assert frame.evaluate("(url) => fetch(url).then((reply) => reply.text())", f"http://a.b.{site}/data") == "data"
    frame.evaluate("(url) => new Promise((done) => new WebSocket(url).onclose = () => done())", f"ws://{site}/socket")
    assert [request.path for request in mock.requests] == ["/data", "/socket"]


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
    url = f"{mock.url}/data"
    assert ask_user(frame, "ui/open-link", url, "Cancel", url=url)["isError"] and mock.requests == []
    with page.context.expect_page() as opened:
        assert not ask_user(frame, "ui/open-link", url, "Open", url=url)["isError"]
    opened.value.wait_for_url(url)
    assert opened.value.evaluate("opener") is None


def test_a_download_needs_consent_and_takes_only_what_the_view_could_read(start, mock):
    _, page, frame = start()
    saved = []
    page.on("download", lambda download: saved.append(download.suggested_filename))
    table = [{"type": "resource", "resource": {"uri": "file:///../报表%E2%80%AE.csv", "blob": "AP8K"}}]
    own = [{"type": "resource_link", "name": "own", "uri": "ui://probe"}]
    assert ask_user(frame, "ui/download-file", "报表_.csv", "Cancel", contents=table)["isError"]
    for contents, name, content in [(table, "报表_.csv", b"\0\xff\n"), (own, "probe", HTML.encode())]:
        with page.expect_download() as download:
            assert not ask_user(frame, "ui/download-file", name, "Download", contents=contents)["isError"]
        assert download.value.path().read_bytes() == content
    for refused in [[], table * 9, [{**own[0], "uri": f"{mock.url}/data"}], [{**own[0], "uri": "ui://room/dashboard"}]]:
        assert "error" in ask(frame, "ui/download-file", contents=refused)
    assert saved == ["报表_.csv", "probe"] and mock.requests == []


@pytest.mark.parametrize("asked", [[], ["camera", "microphone", "geolocation", "clipboardWrite"]])
def test_it_is_told_of_exactly_what_it_gets(start, asked):
    _, _, frame = start(permissions={name: {} for name in asked})
    offered = frame.evaluate("offered")
    everywhere = {"serverTools", "serverResources", "openLinks", "downloadFile", "sandbox"}
    assert set(offered) == everywhere | {"experimental", "viewState"}
    assert list(offered["sandbox"]["permissions"]) == asked[3:]
    features = ["camera", "microphone", "geolocation", "clipboard-write"]
    allowed = frame.evaluate("(all) => all.filter((name) => document.featurePolicy.allowsFeature(name))", features)
    assert allowed == (features[3:] if asked else [])
    for method in ["ui/message", "ui/update-model-context"]:
        assert ask(frame, method, role="user", content=[])["error"]["code"] == -32601
