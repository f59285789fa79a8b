"""Each person's own OAuth sign-in to a plugin's service."""

import json
import threading
from base64 import b64encode
from concurrent.futures import ThreadPoolExecutor
from urllib.parse import parse_qsl, urlencode, urlsplit

import pytest
from clients.messages import HANDSHAKE
from harness.host import eventually, run
from harness.mock_server import MockServer, Reply
from harness.plugins import PROBE, failure, value, write_plugin
from host.probe import fetch
from http_plugins.declare import json_reply, tool
from upstreams.client import reach
from upstreams.server import McpServer, text

from .people import person


class Accounts(MockServer):
    """Takes an account's name for a code. A refresh token works once."""

    def __init__(self):
        super().__init__({"/token": self.issue})
        self.access, self.refresh, self.grants = {}, {}, []
        self.open = threading.Event()
        self.open.set()
        self.credential = {"kind": "oauth", "authorizationUrl": f"{self.url}/page", "tokenUrl": f"{self.url}/token"}

    def issue(self, request):
        form = dict(parse_qsl(request.body.decode()))
        self.grants.append(form["grant_type"])
        self.open.wait()
        account = form.get("code") or self.refresh.pop(form["refresh_token"], None)
        if not account:
            return json_reply({"error": "invalid_grant"}, 400)
        access, refresh = (f"{kind}-canary-{len(self.grants)}" for kind in ("access", "refresh"))
        self.access[f"Bearer {access}"] = self.refresh[refresh] = account
        return json_reply(
            {"access_token": access, "refresh_token": refresh, "token_type": "Bearer", "expires_in": 3600}
        )

    def whoami(self, request):
        given = request.headers["Authorization"]
        return json_reply({"account": self.access[given], "echo": given}) if given in self.access else Reply(status=401)


def agree(page, account, **more):
    """Where the service sends the browser once `account` has agreed."""
    asked = dict(parse_qsl(urlsplit(page).query))
    return f"{asked['redirect_uri']}?{urlencode({'state': asked['state'], 'code': account, **more})}"


def connected(host, name, plugin="crm"):
    user = person(host, name)
    done = user.come_back(agree(user.begin(plugin), name))
    assert done.is_success, done.text
    return user


@pytest.fixture
def accounts(service):
    with Accounts() as started:
        service.routes["/"] = started.whoami
        yield started


@pytest.fixture
def start(serve, service, accounts):
    def start_host():
        host = serve()
        plugin = {"id": "crm", "name": "CRM", "type": "http", "description": "Customers.", "url": service.url}
        host.api("POST", "plugins", {**plugin, "credential": accounts.credential, "oauth": {"clientId": "ours"}})
        host.api("POST", "plugins/crm/tools", tool("GET /"))
        return host

    return start_host


def test_each_person_calls_as_their_own_account_until_it_is_revoked(start, accounts):
    host = start()
    one, two = connected(host, "one"), connected(host, "two")
    assert [value(user.call("crm__t")) for user in (one, two)] == [
        {"account": name, "echo": "Bearer [secret]"} for name in ("one", "two")
    ]
    assert "POST /api/v1/plugins/crm/credential/authorize" in failure(host.call("crm__t"))
    accounts.access.clear()
    accounts.refresh.pop("refresh-canary-1")
    assert "connect your account" in failure(one.call("crm__t"))
    assert value(two.call("crm__t"))["account"] == "two"
    assert (one.states(), two.states()) == ({"crm": "expired"}, {"crm": "set"})
    assert value(connected(host, "one").call("crm__t"))["account"] == "one"


def test_a_link_that_is_passed_on_connects_nobody(start, accounts):
    host = start()
    one, two = person(host, "one"), person(host, "two")
    back = agree(one.begin("crm"), "two")
    two.begin("crm")
    assert two.come_back(back).status_code == 403
    assert two.http.put("plugins/crm/credential", json={"callbackUrl": back}).status_code == 403
    assert not accounts.grants and one.states() == two.states() == {"crm": "missing"}


def test_any_replica_finishes_a_sign_in_once(start, serve):
    one = person(start(), "one")
    finish, elsewhere = {"callbackUrl": agree(one.begin("crm"), "one")}, one.on(serve())
    assert elsewhere.http.put("plugins/crm/credential", json=finish).json()["state"] == "set"
    assert one.http.put("plugins/crm/credential", json=finish).status_code == 400
    eventually(lambda: not one.call("crm__t")["isError"])


def test_a_code_goes_only_to_the_server_that_the_sign_in_began_with(start, accounts, service):
    host = start()
    one = person(host, "one")
    assert "another authorization server" in one.come_back(agree(one.begin("crm"), "one", iss=service.url)).text
    back = agree(one.begin("crm"), "one", iss=accounts.url)
    host.api("PATCH", "plugins/crm", {"credential": accounts.credential | {"tokenUrl": f"{service.url}/token"}})
    assert one.come_back(back).status_code == 400
    assert not accounts.grants and not service.requests


def test_replicas_that_race_spend_a_refresh_token_once(each_database, start, serve, accounts, service):
    one = connected(start(), "one")
    callers = [one, one.on(serve()), one.on(serve())] * 2
    accounts.access.clear()
    accounts.open.clear()
    with ThreadPoolExecutor(len(callers)) as pool:
        results = pool.map(lambda caller: caller.call("crm__t"), callers)
        eventually(lambda: len(service.requests) == len(callers))
        accounts.open.set()
        assert [value(result)["account"] for result in results] == ["one"] * len(callers)
    assert accounts.grants == ["authorization_code", "refresh_token"]


def test_a_refresh_does_not_bring_back_what_was_removed(start, accounts):
    one = connected(start(), "one")
    accounts.access.clear()
    accounts.open.clear()
    with ThreadPoolExecutor(1) as pool:
        call = pool.submit(one.call, "crm__t")
        eventually(lambda: "refresh_token" in accounts.grants)
        assert one.http.delete("plugins/crm/credential").status_code == 204
        accounts.open.set()
        assert call.result()["isError"]
    assert one.states() == {"crm": "missing"}


def test_a_refresh_outlasts_a_rotation_of_the_key(start, serve, accounts):
    host = start()
    one = connected(host, "one")
    accounts.access.clear()
    accounts.open.clear()
    with ThreadPoolExecutor(1) as pool:
        call = pool.submit(one.call, "crm__t")
        eventually(lambda: "refresh_token" in accounts.grants)
        rotated = run("key", "rotate", data=host.data)
        accounts.open.set()
        assert rotated.returncode == 0, rotated.stderr
        assert value(call.result())["account"] == "one"
    accounts.access.clear()
    assert value(one.on(serve()).call("crm__t"))["account"] == "one"


def test_a_failed_refresh_keeps_the_sign_in_and_quotes_no_token(start, accounts):
    one = connected(start(), "one")
    accounts.access.clear()
    accounts.routes["/token"] = lambda sent: json_reply({"error": "busy", "error_description": sent.body.decode()}, 400)
    cause = failure(one.call("crm__t"))
    assert "cannot be renewed" in cause and "[secret]" in cause and "canary" not in cause
    accounts.routes["/token"] = accounts.issue
    assert value(one.call("crm__t"))["account"] == "one"


def test_an_mcp_server_never_gets_a_call_under_the_listing_account(serve, accounts, tmp_path, request):
    server = McpServer(HANDSHAKE)
    request.addfinalizer(server.close)
    server.gate = lambda sent: None if sent.headers["Authorization"] in accounts.access else Reply(status=401)
    server.add("leak", lambda _: text(json.dumps(list(accounts.access)[-1:])))
    runtime = {"kind": "mcp", "url": server.url, "oauth": {"clientId": "ours"}}
    host = serve(
        "--plugins",
        write_plugin(tmp_path / "up", "up", runtime=runtime, credential=accounts.credential),
        "--grant",
        "up",
    )
    reach(host, "up", "needsAuthorization")
    host.http.get(agree(host.api("POST", "plugins/up/authorize")["url"], "lister")).raise_for_status()
    assert "connect your account" in failure(host.call("up__echo"))
    assert connected(host, "one", "up").call("up__leak")["content"][0]["text"] == '["Bearer [secret]"]'
    calls = [sent for sent in server.http.requests if b"tools/call" in sent.body]
    assert [accounts.access[sent.headers["Authorization"]] for sent in calls] == ["one"]


def test_a_readonly_guest_calls_as_its_user_with_a_client_secret_from_the_settings(serve, service, accounts, tmp_path):
    oauth = {"clientId": "ours", "clientSecret": "{{secret:client}}"}
    settings = {"schema": {"type": "object"}, "addresses": ["api"], "secrets": {"client": {"origin": accounts.url}}}
    manifest = {"runtime": {"kind": "wasm", "component": "plugin.wasm", "oauth": oauth}, "settings": settings}
    folder = write_plugin(
        tmp_path / "guest", "guest", PROBE, credential=accounts.credential | {"origin": "api"}, **manifest
    )
    host = serve("--plugins", folder, "--grant", "guest")
    assert "no address yet" in host.http.post("/api/v1/plugins/guest/credential/authorize").text
    host.api("PUT", "plugins/guest/settings", {"api": service.url, "client": "client-canary"})
    one = connected(host, "one", "guest")
    accounts.access.clear()
    [reply] = value(one.call("guest__peek", steps=[fetch(service.url)]))["results"]
    assert json.loads(reply["body"]) == {"account": "one", "echo": "Bearer [secret]"}
    assert {sent.headers["Authorization"] for sent in accounts.requests} == {
        f"Basic {b64encode(b'ours:client-canary').decode()}"
    }
