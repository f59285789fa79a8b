"""What MCP clients see of apps, and who may call which tool."""

import json
from urllib.parse import urlencode

import httpx
import pytest
from harness.mock_server import MockServer, Reply
from harness.plugins import failure, value, write_plugin

from .views import MIME_TYPE, ROOM, SHOW_ROOM, View, listed_tools, mcp, serve_lamps, write_probe

SWITCH = "example_room-dashboard__set_switch"
COOLING_OFF = {"device": "cooling", "on": False}


def test_a_wasm_tool_lists_its_view_and_keeps_text_beside_data(serve):
    host = serve(*ROOM)
    uri = listed_tools(host)["example_room-dashboard__show_room"]["_meta"]["ui"]["resourceUri"]
    assert {item["uri"]: item["mimeType"] for item in mcp(host, "resources/list")["resources"]}[uri] == MIME_TYPE
    [content] = mcp(host, "resources/read", uri=uri)["contents"]
    assert content["mimeType"] == MIME_TYPE and "set_switch" in content["text"]
    result = mcp(host, "tools/call", name=SHOW_ROOM)
    assert json.loads(result["content"][0]["text"]) == result["structuredContent"]
    extensions = mcp(host, "server/discover")["capabilities"]["extensions"]
    assert extensions["io.modelcontextprotocol/ui"] == {"mimeTypes": [MIME_TYPE]}


def test_an_http_tool_has_a_view(serve, tmp_path):
    with MockServer({"/": Reply('{"celsius": 20}', headers={"Content-Type": "application/json"})}) as service:
        tool = {
            "name": "read",
            "httpConfig": {"method": "GET", "path": "/"},
            "_meta": {"ui": {"resourceUri": "ui://t"}},
        }
        view = {"uri": "ui://t", "name": "T", "mimeType": MIME_TYPE, "text": "<p>温度</p>"}
        runtime, contributes = {"kind": "http", "baseUrl": service.url}, {"tools": [tool], "resources": [view]}
        folder = write_plugin(tmp_path / "t", "t", runtime=runtime, contributes=contributes)
        opened = View(serve("--plugins", folder, "--grant", "t"), "t__read")
        assert opened.opened["html"] == "<p>温度</p>"
        assert value(opened.call("read")) == {"celsius": 20}


def test_no_route_of_the_models_shows_or_runs_an_app_only_tool(serve):
    host = serve(*ROOM)
    found = mcp(host, "tools/call", "/mcp/compact", name="search", arguments={"query": "device"})
    for listing in map(json.dumps, [listed_tools(host), host.items("tools"), found]):
        assert "show_room" in listing and "set_switch" not in listing
    before = value(host.call(SHOW_ROOM))
    for refused in [
        host.call(SWITCH, COOLING_OFF),
        mcp(host, "tools/call", name=SWITCH, arguments=COOLING_OFF),
        mcp(host, "tools/call", "/mcp/compact", name="call_tool", arguments={"name": SWITCH, "arguments": COOLING_OFF}),
    ]:
        assert "not open to models" in failure(refused)
    assert value(host.call(SHOW_ROOM)) == before
    assert value(View(host, SHOW_ROOM).call("set_switch", **COOLING_OFF))["celsius"] > before["celsius"]


def test_two_servers_with_one_uri_keep_their_own_views(serve, tmp_path):
    host = serve_lamps(serve, tmp_path / "plugins")
    tools, resources = listed_tools(host), mcp(host, "resources/list")["resources"]
    for room in ["lab", "office"]:
        uri, meta = f"ui://{room}/panel/main", tools[f"{room}__panel"]["_meta"]
        assert (meta["ui"]["resourceUri"], meta["acme/skin"]) == (uri, room)
        assert tools[f"{room}__old_panel"]["_meta"]["ui/resourceUri"] == uri
        assert mcp(host, "tools/call", name=f"{room}__panel")["_meta"]["ui"]["resourceUri"] == uri
        assert {"uri": uri, "name": "Panel", "mimeType": MIME_TYPE} in resources
        view_meta = {"ui": {"csp": {"connectDomains": [f"https://{room}.example"]}}, "acme/skin": room}
        content = {"uri": uri, "mimeType": MIME_TYPE, "text": f"<p>{room}</p>", "_meta": view_meta}
        assert mcp(host, "resources/read", uri=uri)["contents"] == [content]
        opened = View(host, f"{room}__old_panel").opened
        assert (opened["html"], opened["csp"]["connectDomains"]) == (f"<p>{room}</p>", [f"https://{room}.example"])


def test_a_bare_name_is_resolved_inside_the_views_own_plugin(serve, tmp_path):
    host = serve_lamps(serve, tmp_path / "plugins")
    for room, other in [("lab", "office"), ("office", "lab")]:
        view, own_endpoint = View(host, f"{room}__panel"), f"/mcp/plugins/{room}"
        assert value(view.call("toggle_lamp"))["room"] == room
        assert "not open to views" in failure(view.call("reason"))
        for foreign in [f"only_{other}", f"{other}__toggle_lamp", f"{other}__panel"]:
            assert view.send("tools/call", name=foreign).status_code == 404
        assert view.send("resources/read", uri=f"ui://{other}/panel/main").is_error
        assert "not open to models" in failure(host.call(f"{room}__toggle_lamp"))
        assert "toggle_lamp" in listed_tools(host, own_endpoint)
        assert value(mcp(host, "tools/call", own_endpoint, name="toggle_lamp"))["room"] == room
    assert host.http.post("/api/v1/tools/toggle_lamp/call").status_code == 404


def test_a_view_has_no_right_that_its_user_lacks(serve, tmp_path):
    host = serve(*ROOM, *write_probe(tmp_path / "probe"))
    view = View(host, SHOW_ROOM)
    token = host.api("POST", "tokens", {"user": "ann", "plugin": "test.probe"})["token"]
    host.http.headers["Authorization"] = f"Bearer {token}"
    assert view.send("tools/call", name="set_switch", arguments=COOLING_OFF).status_code == 403
    assert [app["plugin"] for app in host.items("apps")] == ["test.probe"]


@pytest.mark.parametrize("domain", ["*", "https://*.com", "https://a.example; script-src *", "'unsafe-eval'", "data:"])
def test_only_a_plain_origin_widens_the_policy(serve, domain):
    origin = View(serve(*ROOM), SHOW_ROOM).opened["frameUrl"].partition("?")[0]

    def policy(*domains):
        query = urlencode({"csp": json.dumps({"connectDomains": domains})})
        return httpx.get(f"{origin}?{query}", trust_env=False).headers["Content-Security-Policy"]

    assert "connect-src 'none';" in policy(domain)
    assert "connect-src https://*.a.example;" in policy(domain, "https://*.a.example")


def test_the_apps_origin_serves_nothing_of_the_host(serve, tmp_path):
    host = serve(*ROOM)
    origin = View(host, SHOW_ROOM).opened["frameUrl"].partition("/?")[0]
    assert origin != host.url
    assert host.http.get(f"{origin}/api/v1/plugins").status_code == 404

    named = serve(*ROOM, "--apps-origin", "https://apps.example", data=tmp_path / "other")
    assert View(named, SHOW_ROOM).opened["frameUrl"].startswith("https://apps.example/?")
    assert "proxy-ready" in named.http.get("/", headers={"Host": "apps.example"}).text
    assert named.http.get("/api/v1/plugins", headers={"Host": "apps.example"}).status_code == 404
