import pytest
from clients.messages import ECHO
from harness.plugins import EXAMPLES, failure, value

from .wire import list_tools, names

UNITS = "example.units/units"


def test_plugins_are_listed_with_their_state(host):
    plugins = {plugin["id"]: plugin for plugin in host.items("plugins")}
    assert plugins["example.echo"] == host.plugin("example.echo")
    summary = {name: (each["kind"], each["bundled"], each["enabled"]) for name, each in plugins.items()}
    assert summary["example.echo"] == ("wasm", False, True)
    assert summary["example.imperial-units"] == ("static", False, True)
    assert summary["mortise.formula-tips"] == ("wasm", True, True)
    assert plugins["example.notes"]["rights"] == {"asked": ["storage"], "granted": [], "pending": ["storage"]}


def test_tools_are_the_ones_that_mcp_lists(host):
    assert [tool["wireName"] for tool in host.items("tools")] == names(list_tools(host)["tools"])
    effects = {tool["name"]: tool["effect"]["kind"] for tool in host.items("tools?plugin=example.notes")}
    assert effects == {"example.notes__add_note": "write", "example.notes__list_notes": "readonly"}


def test_contributions_are_listed_by_point(host):
    contributions = host.items(f"contributions?point={UNITS}")
    foot = {"symbol": "ft", "quantity": "length", "factor": 0.3048}
    assert {"point": UNITS, "contributor": "example.imperial-units", "data": foot} in contributions
    (point,) = (point for point in host.items("points") if point["id"] == UNITS)
    assert (point["owner"], point["contributions"]) == ("example.units", len(contributions))
    assert host.items("contributions?point=example.units/absent") == []


@pytest.mark.parametrize("route", ["plugins", "tools", "contributions"])
def test_pages_add_up_to_the_whole_list(host, route):
    whole, first = host.api("GET", route), host.api("GET", f"{route}?limit=2")
    assert (whole["nextCursor"], whole["total"]) == (None, len(whole["items"]))
    assert (first["items"], first["total"]) == (whole["items"][:2], whole["total"])
    assert first["nextCursor"]
    assert host.items(f"{route}?limit=2") == whole["items"]
    assert host.items(f"{route}?cursor={2**64 - 1}") == []


@pytest.mark.parametrize("name", [ECHO, "example.echo__echo"])
def test_a_call_returns_the_mcp_result_object(host, name):
    expected = {"content": [{"type": "text", "text": '{"text":"hi"}'}], "structuredContent": {"text": "hi"}}
    assert host.call(name, {"text": "hi"}) == {**expected, "isError": False}


def test_a_call_without_a_body_has_no_arguments(host):
    assert value(host.api("POST", "tools/test.probe__查询订单/call")) == {"called": "查询订单"}


@pytest.mark.parametrize(("arguments", "cause"), [({"text": 1}, "text"), (["hi"], "not an object")])
def test_bad_arguments_are_a_result_and_not_an_http_error(host, arguments, cause):
    assert cause in failure(host.call(ECHO, arguments))


@pytest.mark.parametrize(
    ("method", "path", "body", "status", "cause"),
    [
        ("GET", "nothing", b"", 404, "no route /api/v1/nothing"),
        ("DELETE", "tools", b"", 405, "DELETE"),
        ("GET", "plugins/acme.absent", b"", 404, "acme.absent"),
        ("GET", "plugins/%FF", b"", 400, "UTF-8"),
        ("GET", "plugins?limit=many", b"", 400, "limit"),
        ("GET", "tools?cursor=-1", b"", 400, "cursor"),
        ("GET", "contributions?point=no-slash", b"", 400, "no-slash"),
        ("PATCH", "plugins/acme.absent", b'{"enabled": false}', 404, "acme.absent"),
        ("PATCH", "plugins/example.echo", b'{"enable": false}', 400, "enable"),
        ("PATCH", "plugins/example.echo", b'{"enabled": "no"}', 400, "boolean"),
        ("PUT", "plugins/example.echo/grant", b'{"rights": ["storage"]}', 409, "storage"),
        ("POST", "tools/example_echo__ecko/call", b"{}", 404, f'did you mean "{ECHO}"'),
        ("POST", f"tools/{ECHO}/call", b'{"text":\n}', 400, "line 2"),
        ("POST", f"tools/{ECHO}/call", b'{"text": "\xff"}', 400, "UTF-8"),
        ("POST", f"tools/{ECHO}/call", b"[" * 200, 400, "recursion limit"),
    ],
)
def test_a_refusal_names_its_cause(host, method, path, body, status, cause):
    reply = host.http.request(method, f"/api/v1/{path}", content=body)
    assert reply.status_code == status
    assert cause in reply.json()["error"]["message"]


def test_a_change_is_live_when_its_reply_arrives(serve):
    host = serve("--plugins", EXAMPLES / "echo")
    assert host.api("PATCH", "plugins/example.echo", {"enabled": False})["enabled"] is False
    refusal = host.http.post(f"/api/v1/tools/{ECHO}/call", json={"text": "hi"})
    assert refusal.status_code == 404
    assert "example.echo is disabled" in refusal.text
    host.api("PATCH", "plugins/example.echo", {"enabled": True})
    assert value(host.call(ECHO, {"text": "hi"})) == {"text": "hi"}
