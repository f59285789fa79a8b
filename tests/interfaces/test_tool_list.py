import re

import pytest
from clients.messages import ECHO, ERAS, HANDSHAKE, INVALID_PARAMS, LIST_CHANGED, MODERN, request, tool_call
from harness.plugins import EXAMPLES, value, write_plugin

from .wire import list_tools, names, notices, post, result


def test_every_listed_name_suits_model_apis_and_reaches_its_tool(host):
    tools = list_tools(host)["tools"]
    assert [name for name in names(tools) if not re.fullmatch(r"[A-Za-z_][A-Za-z0-9_-]{0,49}", name)] == []
    (orders,) = names(tool for tool in tools if tool["title"] == "查询订单")
    assert value(result(post(host, MODERN, tool_call(MODERN, orders, {})))) == {"called": "查询订单"}


@pytest.mark.parametrize("revision", ERAS)
@pytest.mark.parametrize(("tool", "effect"), [("list_notes", "readonly"), ("add_note", "write")])
def test_annotations_follow_the_effect(host, revision, tool, effect):
    (shown,) = (each for each in list_tools(host, revision)["tools"] if each["name"] == f"example_notes__{tool}")
    readonly = effect == "readonly"
    assert shown["annotations"] == {
        "readOnlyHint": readonly,
        "destructiveHint": not readonly,
        "idempotentHint": readonly,
        "openWorldHint": False,
    }
    assert shown["_meta"]["mortise/effect"] == {"kind": effect, "guarantee": "enforced"}


def test_a_plugin_that_asks_for_http_is_open_world(serve, tmp_path):
    permissions = {"http": ["https://api.acme.example"]}
    host = serve("--plugins", write_plugin(tmp_path / "p", "acme.web", like=EXAMPLES / "echo", permissions=permissions))
    (tool,) = list_tools(host, path="/mcp/plugins/acme.web")["tools"]
    assert tool["annotations"]["openWorldHint"] is True


@pytest.mark.parametrize("revision", ERAS)
def test_a_plugins_own_endpoint_has_its_tools_alone_under_their_own_names(host, revision):
    path = "/mcp/plugins/test.probe"
    assert names(list_tools(host, revision, path)["tools"]) == ["peek", "save", "查询订单"]
    assert value(result(post(host, revision, tool_call(revision, "peek", {"steps": []}), path))) == {"results": []}
    for foreign in ("echo", ECHO, "example.echo__echo"):
        refusal = post(host, revision, tool_call(revision, foreign, {"text": "hi"}), path)
        assert refusal.json()["error"]["code"] == INVALID_PARAMS


def test_a_name_outside_ascii_travels_encoded_in_its_header(host):
    call = tool_call(MODERN, "查询订单", {})
    reply = post(host, MODERN, call, "/mcp/plugins/test.probe", {"Mcp-Name": "=?base64?5p+l6K+i6K6i5Y2V?="})
    assert value(result(reply)) == {"called": "查询订单"}


def test_an_unknown_plugin_has_no_endpoint(host):
    reply = post(host, MODERN, request(MODERN, "tools/list"), "/mcp/plugins/acme.absent")
    assert reply.status_code == 404
    assert "acme.absent" in reply.json()["error"]["message"]


@pytest.mark.parametrize("revision", ERAS)
def test_a_long_list_comes_in_pages_that_a_change_does_not_shift(serve, tmp_path, revision):
    tools = [
        {"name": f"t{n:04}", "description": "One of many.", "inputSchema": {"type": "object"}} for n in range(2100)
    ]
    write_plugin(tmp_path / "p/early", "a.early", like=EXAMPLES / "echo")
    write_plugin(tmp_path / "p/many", "b.many", like=EXAMPLES / "echo", contributes={"tools": tools})
    host = serve("--plugins", tmp_path / "p")

    pages = [list_tools(host, revision)]
    host.api("PATCH", "plugins/a.early", {"enabled": False})
    while "nextCursor" in pages[-1]:
        pages.append(list_tools(host, revision, cursor=pages[-1]["nextCursor"]))
    assert [len(page["tools"]) for page in pages[:-1]] == [1000, 1000]
    listed = [name for page in pages for name in names(page["tools"]) if name.startswith("b_many__")]
    assert listed == [f"b_many__{name}" for name in names(tools)]


def test_a_foreign_cursor_is_refused(host):
    assert post(host, HANDSHAKE, request(HANDSHAKE, "tools/list", cursor="7")).json()["error"]["code"] == INVALID_PARAMS


@pytest.mark.parametrize("revision", ERAS)
@pytest.mark.parametrize(("path", "name"), [("/mcp", ECHO), ("/mcp/plugins/example.echo", "echo")])
def test_each_notice_follows_its_change(serve, revision, path, name):
    host = serve("--plugins", EXAMPLES / "echo")
    with notices(host, revision, path) as stream:
        for enabled in (False, True):
            host.api("PATCH", "plugins/example.echo", {"enabled": enabled})
            assert next(stream)["method"] == LIST_CHANGED
            assert (name in names(list_tools(host, revision, path)["tools"])) == enabled


@pytest.mark.parametrize("revision", ERAS)
def test_a_plugins_endpoint_is_not_told_of_other_plugins(serve, revision):
    host = serve("--plugins", EXAMPLES)
    with notices(host, revision, "/mcp/plugins/example.echo") as stream:
        for enabled in (False, True, False):
            host.api("PATCH", "plugins/example.notes", {"enabled": enabled})
        host.process.terminate()
        assert LIST_CHANGED not in [message.get("method") for message in stream]
