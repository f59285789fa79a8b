"""What the audit log records."""

import json
import re

import pytest
from clients.messages import ERAS, HANDSHAKE, request, tool_call
from harness.host import TOKEN, eventually, run
from harness.plugins import failure
from interfaces.wire import post
from openings.gateway import bearer, call, in_handler, in_tool, issue, posted, step, streamed

from .records import audit, columns, organisation

STORE = step("Store", entries={"key": "value"})


def test_calls_through_every_interface(start, gateway, plugins):
    gateway("a")
    host = start()
    ann = issue(host, "ann")
    in_tool(host, "a__look", token=ann)
    for revision in ERAS:
        post(host, revision, tool_call(revision, "a__act", {"steps": []}))
    in_handler(host, "a", token=ann)
    host.api("POST", "tools/a__look/trial", {"steps": []})
    assert run("call", "a__look", '{"steps": []}', "--plugins", plugins, data=host.data).returncode == 0

    records = audit(host, kind="call")
    assert columns(records, "user", "action", "effect") == [
        ("ann", "a__look", "readonly"),
        *[("admin", "a__act", "write")] * 2,
        ("ann", "POST /steps", "write"),
        *[("admin", "a__look", "readonly")] * 2,
    ]
    assert all((r["plugin"], r["outcome"], r["chain"]) == ("a", "ok", []) and r["durationMs"] > 0 for r in records)


def test_a_request_for_a_resource_is_a_call(serve, plugins, gateway):
    resource = {"uri": "note://private", "name": "note", "text": "hello"}
    gateway("a", contributes={"resources": [resource]})
    host = serve("--plugins", plugins)
    post(host, HANDSHAKE, request(HANDSHAKE, "resources/read", uri="note://private"), "/mcp/plugins/a")
    assert columns(audit(host), "plugin", "action", "outcome") == [("a", "resources/read", "ok")]


def test_nested_calls_and_what_guests_are_refused(start, gateway):
    gateway("a", permissions={"tools": ["b"]})
    gateway("b", permissions={"tools": ["c"]})
    gateway("c")
    host = start()
    in_handler(host, "a", call("b__look", call("c__look", STORE, STORE)), call("c__look"), call("b__act"))
    assert columns(audit(host), "chain", "plugin", "action", "outcome", "reason") == [
        ([], "a", "POST /steps", "ok", None),
        (["a"], "b", "b__look", "ok", None),
        (["a", "b"], "c", "c__look", "ok", None),
        (["a", "b"], "c", "c__look", "denied", "missing right storage.write"),
        ([], "a", "POST /steps", "denied", "missing right tools:c__look"),
        ([], "a", "POST /steps", "denied", "missing right approval:b__act"),
    ]
    assert len(audit(host, plugin="b")) == 3


def test_a_guest_cannot_fill_the_log_with_denials(start, gateway):
    gateway("a")
    host = start()
    in_tool(host, "a__look", *(step("Rows", name=f"s{number}") for number in range(200)))
    reasons = [record["reason"] for record in audit(host, kind="denial")]
    assert (len(reasons), reasons[-1]) == (65, "further missing rights, not listed")


def test_failures_and_cancellations(start, gateway, service):
    gateway("a", permissions={"http": [service.url]})
    host = start()
    held = step("Fetch", url=f"{service.url}/held")
    host.call("a__look", {"steps": 1})
    host.call("a__look", {"steps": [step("Panic")]})
    host.http.post("/plugins/a/canned", json={"status": 404})
    host.http.post("/plugins/a/canned", json={"status": 204})
    with streamed(host, "a", step("Context")) as events:
        list(events)
    with posted(host, "/api/v1/tools/a__look/call", {"steps": [held]}):
        eventually(lambda: len(service.requests) == 1)
    with streamed(host, "a", held):
        eventually(lambda: len(service.requests) == 2)
    eventually(lambda: len(audit(host, outcome="cancelled")) == 2)
    assert columns(audit(host), "action", "outcome", "reason") == [
        ("a__look", "error", "invalid arguments"),
        ("a__look", "error", "crashed"),
        ("POST /canned", "error", "HTTP 404 Not Found"),
        ("POST /canned", "ok", None),
        ("POST /events", "ok", None),
        ("a__look", "cancelled", None),
        ("POST /events", "cancelled", None),
    ]


def test_every_changing_route_is_administration(serve):
    host = serve()
    not_changes = re.compile(r"/api/v1/(tools/.*/(call|trial)|apps/(files|open|launch|relay|etag))")
    paths = host.api("GET", "openapi.json")["paths"]
    routes = [(verb.upper(), re.sub("{.*?}", "x", path)) for path, verbs in paths.items() for verb in verbs]
    for method, path in routes:
        host.http.request(method, path)
    changes = [f"{method} {path}" for method, path in routes if method != "GET" and not not_changes.fullmatch(path)]
    assert len(changes) > 15
    assert [record["action"] for record in audit(host, kind="administration")] == changes


def test_administration_and_sign_ins(serve, gateway, plugins):
    gateway("a", permissions={"storage": True})
    host = serve("--plugins", plugins)
    token = host.api("POST", "tokens", {"user": "ann"})
    host.api("PUT", "plugins/a/grant", {"rights": ["storage"]})
    host.http.delete("/api/v1/tokens/none")
    for proof in (TOKEN, token["token"]):
        host.http.post("/auth/session", json={"token": proof})
    assert columns(audit(host), "user", "action", "plugin", "outcome", "reason") == [
        ("admin", "POST /api/v1/tokens", None, "ok", f"token {token['id']} for ann as User"),
        ("admin", "PUT /api/v1/plugins/a/grant", "a", "ok", "approved [storage]"),
        ("admin", "DELETE /api/v1/tokens/none", None, "error", "HTTP 404 Not Found"),
        ("admin", "sign in", None, "ok", "token"),
        ("ann", "sign in", None, "ok", "token"),
    ]


def test_refused_tokens_and_roles(start, gateway):
    gateway("a")
    host = start()
    reader, scoped = issue(host, "rita", role="readonly"), issue(host, "sam", scope=["mortise.agent"])
    host.http.post("/mcp?key=hidden", headers=bearer("wrong"))
    host.http.post("/auth/session", json={"token": "wrong"}, headers=bearer("wrong"))
    host.http.get("/api/v1/plugins", headers={"Origin": "https://other.example"})
    assert host.http.get("/api/v1/audit", headers=bearer(reader)).status_code == 403
    host.http.patch("/api/v1/plugins/a", headers=bearer(reader))
    host.http.post("/api/v1/tools/a__act/call", headers=bearer(reader))
    host.http.post("/plugins/a/steps", headers=bearer(scoped))
    assert columns(audit(host, kind="denial"), "user", "action", "reason") == [
        (None, "POST /mcp", "HTTP 401 Unauthorized"),
        (None, "POST /auth/session", "HTTP 401 Unauthorized"),
        (None, "GET /api/v1/plugins", "HTTP 403 Forbidden"),
        ("rita", "GET /api/v1/audit", "HTTP 403 Forbidden"),
        ("rita", "PATCH /api/v1/plugins/a", "HTTP 403 Forbidden"),
        ("rita", "a__act", "missing right write"),
        ("sam", "POST /steps", "missing right plugin:a"),
    ]


def test_requests_without_a_token_are_counted_once_they_are_many(serve):
    host = serve()
    for number in range(500):
        host.http.get(f"/api/v1/plugins/p{number}", headers=bearer("wrong"))
    records = audit(host)
    assert sum(record["count"] for record in records) == 500
    assert 60 <= sum(record["action"] != "*" for record in records) < 250


def test_an_organisation_sees_only_its_own_records(serve):
    host = serve()
    boss = organisation(host, "acme")
    host.http.get("/orgs/default/api/v1/audit", headers=bearer(boss))
    theirs = host.http.get("/api/v1/audit", headers=bearer(boss)).json()["items"]
    assert columns(theirs, "user", "action") == [("boss", "GET /api/v1/audit"), ("admin", "POST /api/v1/tokens")]
    assert columns(audit(host), "action") == [("POST /api/v1/organisations",)]


@pytest.mark.parametrize("detail", ["off", "on", "arguments"])
def test_arguments_and_error_texts_are_kept_only_on_request(start, gateway, detail):
    gateway("a")
    host = start(env={"MORTISE_AUDIT": detail})
    assert "机密" in failure(host.call("a__act", {"steps": "机密"}))
    host.call("a__look", {"steps": "长" * 9000})
    records = audit(host)
    assert len(records) == (0 if detail == "off" else 2)
    if detail == "arguments":
        assert json.loads(records[0]["arguments"]) == {"steps": "机密"} and "机密" in records[0]["error"]
        assert 4000 < len(records[1]["arguments"].encode()) <= 4096
    else:
        assert not [file for file in host.data.glob("mortise.db*") if "机密".encode() in file.read_bytes()]
