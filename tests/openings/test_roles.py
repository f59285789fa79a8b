"""Roles, readonly tokens and scopes."""

import time

import pytest
from harness.plugins import failure

from .gateway import ask, bearer, call, error, in_handler, in_tool, inner, issue, ok, result, step, streamed

STORE = step("Store", entries={"key": "value"})
LOAD = step("Load", key="key")


@pytest.fixture
def host(gateway, start):
    gateway("own", permissions={"storage": True, "tools": ["*"]})
    gateway("other")
    gateway("chatty", permissions={"storage": True, "tools": ["*"], "writeForReaders": True})
    return start()


def request(host, token, line, body=None):
    method, path = line.split()
    return host.http.request(method, f"/api/v1/{path}", json=body, headers=bearer(token))


def listed(host, token):
    """The tools that REST and MCP both list."""
    rest = {tool["wireName"] for tool in request(host, token, "GET tools").json()["items"]}
    mcp = host.http.post("/mcp", json={"jsonrpc": "2.0", "id": 1, "method": "tools/list"}, headers=bearer(token))
    assert rest == {tool["name"] for tool in mcp.json()["result"]["tools"]}
    return rest


def test_an_administrators_token_manages_and_a_readonly_one_only_looks(host):
    full, looking = issue(host, "lead", role="administrator"), issue(host, "audit", role="administrator", readonly=True)
    assert request(host, full, "PATCH plugins/own", {"enabled": True}).status_code == 200
    assert request(host, looking, "GET plugins/own").status_code == 200
    assert request(host, looking, "PATCH plugins/own", {"enabled": False}).status_code == 403
    assert request(host, looking, "POST tokens", {"user": "audit"}).status_code == 403
    me = {"user": "audit", "organisation": "default", "role": "administrator", "readonly": True, "operator": True}
    assert request(host, looking, "GET me").json() == me


@pytest.mark.parametrize("limit", [{"role": "readonly"}, {"readonly": True}])
def test_a_readonly_token_writes_by_no_route(host, limit):
    token = issue(host, "reader", **limit)
    page = request(host, token, "POST plugins/own/page-token").json()["token"]
    assert "own__look" in listed(host, token) and "own__act" not in listed(host, token)
    for held in token, page:
        assert "readonly" in failure(request(host, held, "POST tools/own__act/call", {"steps": [STORE]}).json())
        stored, asked = in_handler(host, "own", STORE, ask("own__act", STORE), token=held)
        assert "readonly" in error(stored) and "readonly" in error(asked)
    assert ok(in_handler(host, "own", LOAD)[0]) is None


def test_a_handler_that_may_write_for_readers_still_calls_no_write_tool(host):
    stored, asked = in_handler(host, "chatty", STORE, ask("own__act", STORE), token=issue(host, "r", readonly=True))
    assert "ok" in stored and "readonly" in error(asked)


@pytest.mark.parametrize("limit", [{"readonly": True}, {"scope": ["own"]}])
def test_a_narrowed_token_cannot_approve_its_users_write(host, limit):
    steps = ask("other__act"), call("other__act", approval=0)
    with streamed(host, "own", *steps, token=issue(host, "both")) as outcomes:
        approval = ok(next(outcomes))
        narrowed = issue(host, "both", **limit)
        assert request(host, narrowed, "GET approvals").json()["items"] == []
        assert request(host, narrowed, f"POST approvals/{approval}", {"approve": True}).status_code == 404


def test_a_scope_holds_for_lists_calls_handlers_pages_and_nested_calls(host):
    token = issue(host, "narrow", scope=["own", "other__look"])
    assert listed(host, token) == {"own__look", "own__act", "other__look"}
    assert "limited to own, other__look" in failure(request(host, token, "POST tools/other__act/call", {}).json())
    assert host.http.post("/plugins/other/steps", json=[], headers=bearer(token)).status_code == 403
    assert request(host, token, "POST plugins/other/page-token").status_code == 403
    page = request(host, token, "POST plugins/own/page-token").json()["token"]
    for held in token, page:
        within, beyond = in_tool(
            host, "own__look", call("other__look", step("Context")), call("chatty__look"), token=held
        )
        assert ok(inner(within))["user"] == "narrow" and "limited to" in error(result(beyond))


def test_an_unknown_name_gets_hints_only_at_what_the_caller_may_use(host):
    narrow, reader = issue(host, "narrow", scope=["own"]), issue(host, "reader", readonly=True)
    host.api("PATCH", "plugins/chatty", {"enabled": False})

    def hint(token, name):
        return request(host, token, f"POST tools/{name}/call", {}).json()["error"]["message"].split(f'"{name}"', 1)[1]

    assert hint(narrow, "own__loo") == hint(narrow, "look") == '; did you mean "own__look"?'
    assert hint(narrow, "other__loo") == hint(narrow, "chatty__look") == hint(reader, "other__ac") == ""
    assert hint(reader, "other__loo") == '; did you mean "other__look"?'
    assert hint(reader, "chatty__look") == ": the plugin chatty is disabled"


def test_a_token_expires_by_default(host):
    assert host.api("POST", "tokens", {"user": "any"})["expiresAt"] == pytest.approx(time.time() + 90 * 86400, abs=3600)


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"scope": []}, "1 to 100"),
        ({"scope": ["owm"]}, '"owm"'),
        ({"plugin": "owm"}, '"owm"'),
        ({"scope": ["own"], "role": "administrator"}, "another role"),
        ({"expiresInSeconds": 0}, "at least 1"),
        ({"role": "root"}, "administrator"),
    ],
)
def test_a_token_that_would_not_work_as_meant_is_refused(host, fields, cause):
    reply = host.http.post("/api/v1/tokens", json={"user": "any", **fields})
    assert reply.is_client_error and cause in reply.json()["error"]["message"]
