"""Each person's own API key, for each kind of plugin."""

import gzip
import json

import pytest
from clients.messages import ERAS, HANDSHAKE
from harness.databases import sql
from harness.host import eventually, run
from harness.mock_server import MockServer, Reply
from harness.plugins import PROBE, failure, value, write_plugin
from host.probe import fetch
from http_plugins.declare import json_reply, query, row, tool
from upstreams.client import reach
from upstreams.server import McpServer

from .people import person

KEY = {"kind": "apiKey", "description": "Make one in your profile."}


def add_crm(host, service, **fields):
    plugin = {"id": "crm", "name": "CRM", "type": "http", "description": "Customers.", "url": service.url}
    host.api("POST", "plugins", {**plugin, "credential": KEY, **fields})
    host.api("POST", "plugins/crm/tools", tool("GET /", row("q", description="Any text.", required=False)))
    return host


@pytest.fixture
def host(serve, service):
    return add_crm(serve(), service)


def test_each_call_carries_its_callers_key_and_no_other(each_database, serve, service):
    host = add_crm(serve(), service, headers={"Authorization": "Bearer shared-canary"})
    one, two = person(host, "one"), person(host, "two")
    wanted = {"plugin": "crm", "name": "CRM", **KEY, "origin": service.url, "state": "missing", "savedAt": None}
    assert one.http.get("credentials").json()["items"] == [wanted]
    assert one.set_key("crm", "\ufeffBearer canary-one\r\n").json()["state"] == "set"
    assert "PUT /api/v1/plugins/crm/credential" in failure(two.call("crm__t"))
    assert "credential of your own" in failure(host.call("crm__t"))
    two.set_key("crm", "canary-two")
    for caller in (one, two, one):
        caller.call("crm__t")
    assert [sent.headers.get_all("Authorization") for sent in service.requests] == [
        [f"Bearer canary-{name}"] for name in ("one", "two", "one")
    ]
    assert [one.http.delete("plugins/crm/credential").status_code for _ in range(2)] == [204, 404]
    assert "credential of your own" in failure(one.call("crm__t"))
    assert two.states() == {"crm": "set"}


def test_nobody_reads_a_key_back(serve, service):
    host = add_crm(serve(env={"MORTISE_LOG": "trace,notify=off"}), service, credential=KEY | {"header": "X-Key"})
    service.routes["/"] = lambda sent: Reply(
        gzip.compress(sent.headers["X-Key"].encode()), 401, {"Content-Encoding": "gzip"}
    )
    seen = [
        host.api("PUT", "plugins/crm/credential", {"apiKey": "key-canary"}),
        host.api("POST", "tools/crm__t/trial", {}),
    ]
    assert "[secret]" in json.dumps(seen[1]) and "refused your key" in json.dumps(seen[1])
    seen += [host.api("GET", f"plugins/crm{part}") for part in ("", "/credential", "/manifest", "/logs", "/settings")]
    assert "key-canary" not in json.dumps(seen)
    host.stop()
    assert not any(b"key-canary" in file.read_bytes() for file in [host.log, *host.data.glob("mortise.db*")])


def test_a_key_reaches_other_replicas_and_opens_only_for_its_owner(host, serve):
    one, two, replica = person(host, "one"), person(host, "two"), serve()
    one.set_key("crm", "canary-one")
    eventually(lambda: not one.on(replica).call("crm__t")["isError"])
    sql(host.data, "UPDATE sealed SET kind = 'credential:two' WHERE kind = 'credential:one'")
    assert not one.call("crm__t")["isError"], "a call does not read the database"
    assert "credential of your own" in failure(two.on(serve()).call("crm__t"))


def test_a_key_follows_neither_a_changed_address_nor_a_redirect(host, service):
    one = person(host, "one")
    one.set_key("crm", "canary-one")
    with MockServer() as other:
        service.routes["/"] = Reply(status=307, headers={"Location": other.url})
        host.api("PATCH", "plugins/crm", {"permissions": {"http": [other.url]}})
        one.call("crm__t")
        assert [sent.headers["Authorization"] for sent in other.requests] == [None]
        elsewhere = [{"url": other.url}, {"url": f"{service.url}/other"}, {"credential": KEY | {"query": "comment"}}]
        for edit in elsewhere:
            host.api("PATCH", "plugins/crm", {"url": service.url, **edit})
            assert "has changed where" in failure(one.call("crm__t"))
            assert one.states() == {"crm": "outdated"}
        assert (len(service.requests), len(other.requests)) == (1, 1)


def test_a_namesake_in_another_organisation_has_no_key(host, service):
    person(host, "admin").set_key("crm", "canary-one")
    host.api("POST", "organisations", {"name": "north"})
    host.api("PATCH", "organisations/north", {"allowance": [f"http:{service.url}"]})
    host.http.base_url = f"{host.url}/orgs/north"
    namesake = person(add_crm(host, service), "admin")
    assert "credential of your own" in failure(namesake.call("crm__t"))
    assert namesake.states() == {"crm": "missing"}


def test_a_key_in_the_query_cannot_be_replaced_by_an_argument(serve, service):
    one = person(add_crm(serve(), service, credential=KEY | {"query": "q"}, query={"v": "a b"}), "one")
    one.set_key("crm", "canary&=one")
    service.routes["/"] = lambda sent: json_reply({"target": sent.target})
    assert "canary" not in json.dumps(one.call("crm__t", q="given"))
    assert query(service.requests[0]) == [("v", "a b"), ("q", "canary&=one")]


def test_a_narrowed_token_uses_a_key_but_cannot_change_it(host):
    person(host, "one").set_key("crm", "canary-one")
    for limits in [{"readonly": True}, {"plugin": "crm"}, {"scope": ["crm__t"]}]:
        narrow = person(host, "one", **limits)
        route = "plugins/crm/credential"
        replies = [narrow.set_key("crm", "other"), narrow.http.delete(route), narrow.http.post(f"{route}/authorize")]
        assert [reply.status_code for reply in replies] == [403] * 3
        assert narrow.states() == {"crm": "set"} and not narrow.call("crm__t")["isError"]
    assert person(host, "one", scope=["mortise.agent"]).states() == {}


def test_bad_keys_are_refused_and_the_good_one_stays(host):
    one = person(host, "one")
    one.set_key("crm", "canary-one")
    assert [one.set_key("crm", key).status_code for key in (" ", "a\r\nX: 1", "k" * 8193)] == [400] * 3
    assert "takes no personal credential" in one.set_key("mortise.agent", "key").text
    assert "takes an API key" in one.http.post("plugins/crm/credential/authorize").text
    assert one.states() == {"crm": "set"}


@pytest.mark.parametrize("revision", ERAS)
def test_each_person_has_their_own_session_with_an_mcp_server(revision, serve, tmp_path, request):
    server = McpServer(revision)
    request.addfinalizer(server.close)
    server.gate = lambda sent: Reply(status=401) if sent.headers["X-Key"] == "wrong" else None
    runtime = {"kind": "mcp", "url": server.url, "headers": {"X-Key": "for-listing"}}
    folder = write_plugin(tmp_path / "up", "up", runtime=runtime, credential=KEY | {"header": "X-Key"})
    host = serve("--plugins", folder, "--grant", "up")
    reach(host, "up", "ready")
    one, two = person(host, "one"), person(host, "two")
    assert "credential of your own" in failure(one.call("up__echo"))
    two.set_key("up", "wrong")
    assert "refused the key" in failure(two.call("up__echo"))
    for name, caller in {"one": one, "two": two}.items():
        caller.set_key("up", f"canary-{name}")
    for caller in (one, two, one):
        assert value(caller.call("up__echo", n=1)) == {"n": 1}
    calls = [sent.headers for sent in server.http.requests if b"tools/call" in sent.body]
    assert [headers["X-Key"] for headers in calls] == ["canary-one", "canary-two", "canary-one"]
    assert host.plugin("up")["health"]["state"] == "ready"
    if revision == HANDSHAKE:
        first, second, third = (headers["Mcp-Session-Id"] for headers in calls)
        assert first == third != second and len(server.sessions) == 3
        one.http.delete("plugins/up/credential")
        eventually(lambda: first not in server.sessions)
        assert second in server.sessions


def test_a_guest_uses_a_key_at_its_origin_and_never_sees_it(serve, service, tmp_path):
    service.routes["/"] = lambda sent: Reply(sent.headers["Authorization"])
    with MockServer() as other:
        declared = {"credential": KEY | {"origin": service.url}, "permissions": {"http": [service.url, other.url]}}
        host = serve("--plugins", write_plugin(tmp_path / "guest", "guest", PROBE, **declared), "--grant", "guest")
        one, two = person(host, "one"), person(host, "two")
        one.set_key("guest", "canary-one")
        results = value(one.call("guest__peek", steps=[fetch(service.url), fetch(other.url)]))["results"]
        assert results[0]["body"] == "Bearer [secret]"
        assert "PUT /api/v1/plugins/guest/credential" in failure(two.call("guest__peek", steps=[fetch(service.url)]))
        assert not two.call("guest__peek", steps=[fetch(other.url)])["isError"]
        assert [sent.headers["Authorization"] for sent in service.requests + other.requests] == [
            "Bearer canary-one",
            None,
            None,
        ]


def test_check_names_a_credential_that_cannot_work(tmp_path):
    http = {"runtime": {"kind": "http", "baseUrl": "https://api.acme.example"}}
    cases = {
        "only a Wasm plugin": ({"runtime": {"kind": "mcp", "command": "server"}}, KEY),
        "no origin to go to": ({"like": PROBE}, KEY),
        "go to its own address": (http, KEY | {"origin": "https://other.example"}),
        "not both": (http, KEY | {"header": "X-Key", "query": "key"}),
        "set by the host": (http, KEY | {"header": "Host"}),
        "must both be": (http, {"kind": "oauth", "tokenUrl": "https://api.acme.example/token"}),
        "apiKey": (http, {"kind": "password"}),
    }
    for cause, (manifest, credential) in cases.items():
        done = run(
            "check", write_plugin(tmp_path / "plugin", "p", credential=credential, **manifest), data=tmp_path / "data"
        )
        assert (done.returncode, cause in done.stdout) == (1, True), done.stdout
