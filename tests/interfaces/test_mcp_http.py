import json
import subprocess

import pytest
from clients.messages import (
    ECHO,
    ERAS,
    HANDSHAKE,
    INVALID_PARAMS,
    MODERN,
    OLDER,
    PEEK,
    headers_for,
    initialize,
    notification,
    request,
    tool_call,
)
from harness.host import TOKEN
from harness.plugins import failure, value

from .wire import events, list_tools, names, post, result

HEADER_MISMATCH = -32020
UNSUPPORTED_VERSION = -32022


@pytest.mark.parametrize("revision", OLDER)
def test_each_handshake_revision_is_served(host, revision):
    opened = post(host, revision, initialize(revision), headers={"MCP-Protocol-Version": None})
    assert result(opened)["protocolVersion"] == revision
    assert result(opened)["capabilities"]["tools"] == {"listChanged": True}
    session = {"Mcp-Session-Id": opened.headers["Mcp-Session-Id"]}
    assert post(host, revision, notification("notifications/initialized"), headers=session).status_code == 202
    assert result(post(host, revision, request(revision, "ping"), headers=session)) == {}
    assert ECHO in names(list_tools(host, revision)["tools"])
    called = result(post(host, revision, tool_call(revision, ECHO, {"text": "hi"}), headers=session))
    assert json.loads(called["content"][0]["text"]) == {"text": "hi"}
    assert "resultType" not in called
    assert host.http.delete("/mcp", headers=session).is_success


def test_a_handshake_for_an_unknown_revision_is_offered_a_known_one(host):
    reply = post(host, HANDSHAKE, initialize("2023-01-01"), headers={"MCP-Protocol-Version": None})
    assert result(reply)["protocolVersion"] == HANDSHAKE


def test_the_stateless_revision_is_served(host):
    assert {MODERN, *OLDER} <= set(result(post(host, MODERN, request(MODERN, "server/discover")))["supportedVersions"])
    listed = list_tools(host)
    assert (listed["resultType"], listed["cacheScope"]) == ("complete", "private")
    assert listed["ttlMs"] >= 0
    reply = post(host, MODERN, tool_call(MODERN, ECHO, {"text": "hi"}))
    assert (value(result(reply)), result(reply)["resultType"]) == ({"text": "hi"}, "complete")
    assert "Mcp-Session-Id" not in reply.headers
    assert host.http.get("/mcp", headers={"MCP-Protocol-Version": MODERN}).status_code == 405


@pytest.mark.parametrize("accept", [[], ["-H", "Accept:"]], ids=["accepts anything", "no Accept"])
def test_a_bare_curl_needs_no_handshake(host, accept):
    def curl(**message):
        body = json.dumps({"jsonrpc": "2.0", "id": 1, **message})
        command = ["curl", "-sSf", "--noproxy", "*", "-H", f"Authorization: Bearer {TOKEN}", *accept, "-d", body]
        return json.loads(subprocess.check_output([*command, f"{host.url}/mcp"], timeout=120))["result"]

    assert ECHO in names(curl(method="tools/list")["tools"])
    assert value(curl(method="tools/call", params={"name": ECHO, "arguments": {"text": "hi"}})) == {"text": "hi"}


@pytest.mark.parametrize("revision", ERAS)
def test_progress_arrives_in_order_before_the_result(host, revision):
    steps = [{"do": "progress", "done": done, "total": 3, "message": f"step {done}"} for done in (1, 2, 3)]
    call = tool_call(revision, PEEK, {"steps": steps}, progressToken="mine")
    with host.http.stream("POST", "/mcp", json=call, headers=headers_for(revision, call)) as response:
        *reports, last = events(response)
    expected = [
        {"progressToken": "mine", "progress": done, "total": 3, "message": f"step {done}"} for done in (1, 2, 3)
    ]
    assert [report["params"] for report in reports] == expected
    assert value(last["result"]) == {"results": [None] * 3}
    assert result(post(host, revision, tool_call(revision, PEEK, {"steps": steps}))) == last["result"]


@pytest.mark.parametrize("revision", [MODERN, *OLDER])
@pytest.mark.parametrize(
    ("name", "arguments", "request_id"),
    [
        (ECHO, {"text": '世界 "\\\u2028'}, 1),
        ("example.echo__echo", {"text": ""}, "an id"),
        (ECHO, {"text": 1}, 2**53),
        (PEEK, {"steps": [{"do": "fail", "message": "no"}]}, -1),
        (PEEK, {"steps": [{"do": "set", "key": "k", "value": 1}], "keep_going": True}, 0),
    ],
    ids=["success", "canonical name", "bad arguments", "tool error", "denials in _meta"],
)
def test_asking_for_progress_does_not_change_the_reply(host, revision, name, arguments, request_id):
    direct = post(host, revision, tool_call(revision, name, arguments, request_id))
    full = post(host, revision, tool_call(revision, name, arguments, request_id, progressToken=1))
    assert result(direct) == result(full)
    assert direct.json() == full.json()
    assert direct.json()["id"] == request_id
    assert direct.headers["content-type"] == full.headers["content-type"]


@pytest.mark.parametrize(
    "headers",
    [
        {"Mcp-Name": PEEK},
        {"Mcp-Name": None},
        {"Mcp-Method": "tools/list"},
        {"Mcp-Method": None},
        {"MCP-Protocol-Version": HANDSHAKE},
        {"MCP-Protocol-Version": None},
    ],
    ids=str,
)
def test_headers_that_disagree_with_the_body_are_refused(host, headers):
    reply = post(host, MODERN, tool_call(MODERN, ECHO, {"text": "hi"}), headers=headers)
    assert (reply.status_code, reply.json()["error"]["code"]) == (400, HEADER_MISMATCH)


def test_a_stateless_call_must_declare_the_clients_capabilities(host):
    call = tool_call(MODERN, ECHO, {"text": "hi"})
    del call["params"]["_meta"]["io.modelcontextprotocol/clientCapabilities"]
    reply = post(host, MODERN, call)
    assert (reply.status_code, reply.json()["error"]["code"]) == (400, INVALID_PARAMS)


def test_an_unknown_revision_is_told_the_known_ones(host):
    call = tool_call(MODERN, ECHO, {"text": "hi"}, **{"io.modelcontextprotocol/protocolVersion": "2099-01-01"})
    reply = post(host, MODERN, call, headers={"MCP-Protocol-Version": "2099-01-01"})
    assert (reply.status_code, reply.json()["error"]["code"]) == (400, UNSUPPORTED_VERSION)
    assert MODERN in reply.json()["error"]["data"]["supported"]


@pytest.mark.parametrize("revision", ERAS)
def test_mistakes_are_explained(host, revision):
    assert post(host, revision, request(revision, "tools/sharpen")).json()["error"]["code"] == -32601
    unknown = post(host, revision, tool_call(revision, "example_echo__ecko", {})).json()["error"]
    assert unknown["code"] == INVALID_PARAMS
    assert f'did you mean "{ECHO}"' in unknown["message"]
    assert '"text"' in failure(result(post(host, revision, request(revision, "tools/call", name=ECHO))))


@pytest.mark.parametrize(
    "body", ["", '{"jsonrpc": "2.0", "id": 1, "method"', "[" * 100_000], ids=["empty", "cut", "deep"]
)
def test_a_body_that_is_not_json_gets_a_parse_error(host, body):
    reply = host.http.post("/mcp", content=body)
    assert reply.status_code == 400, reply.text
    assert reply.json()["error"]["code"] == -32700


def test_a_body_saved_with_a_byte_order_mark_is_read(host):
    body = json.dumps(tool_call(HANDSHAKE, ECHO, {"text": "世界"}), indent=1, ensure_ascii=False).replace("\n", "\r\n")
    assert value(result(host.http.post("/mcp", content=body.encode("utf-8-sig")))) == {"text": "世界"}
