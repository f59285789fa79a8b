"""What an operator sets for a plugin, and the secrets among it."""

import json
from urllib.parse import quote

import pytest
from harness.host import eventually, run
from harness.mock_server import MockServer, Reply

from .gateway import error, in_handler, in_tool, ok, step

SECRET = "canary+7f3a/91c2"
PLACEHOLDER = "{{secret:apiKey}}"
PATH = "plugins/client/settings"
PROPERTIES = {
    "region": {"enum": ["us", "eu"], "default": "us"},
    "retries": {"type": "integer", "default": 2},
    "baseUrl": {"type": "string"},
    "homepage": {"type": "string"},
    "apiKey": {"type": "string", "maxLength": 30},
}
SETTINGS = {
    "schema": {"type": "object", "properties": PROPERTIES, "additionalProperties": False},
    "addresses": ["baseUrl"],
    "secrets": {"apiKey": {"origin": "baseUrl"}},
    "presets": [{"when": {"region": "eu"}, "set": {"retries": 5}}],
}


@pytest.fixture
def elsewhere():
    """A server that the plugin may reach, but its secret may not."""
    with MockServer() as server:
        yield server


@pytest.fixture
def client(gateway, elsewhere):
    """Writes the plugin, with changes to its settings' declaration."""

    def write(version="1.0.0", **changes):
        gateway("client", version=version, settings={**SETTINGS, **changes}, permissions={"http": [elsewhere.url]})

    write()
    return write


@pytest.fixture
def host(client, start):
    # The log lies beside the plugins, so each line about a file event would cause another.
    return start(env={"MORTISE_LOG": "trace,notify=off"})


@pytest.fixture
def keyed(host, service):
    host.api("PUT", PATH, {"baseUrl": f"{service.url}/v1", "apiKey": f"{SECRET}\n"})
    return host


@pytest.fixture
def upgrade(host, client):
    def upgrade(**changes):
        client("2.0.0", **changes)
        eventually(lambda: host.plugin("client")["version"] == "2.0.0")

    return upgrade


def seen_by_guest(host):
    return ok(*in_tool(host, "client__look", step("Settings")))


def fetch(host, url):
    [outcome] = in_handler(host, "client", step("Fetch", url=url, headers={"x-key": f"Key {PLACEHOLDER}"}))
    return outcome


def key_sent(host, server):
    ok(fetch(host, server.url))
    return server.requests[-1].headers["x-key"].removeprefix("Key ")


def has_secret(host):
    return host.plugin("client")["settings"]["secrets"]["apiKey"]


def test_defaults_and_presets_apply_until_the_operator_sets_a_value(host):
    assert (host.api("GET", PATH), seen_by_guest(host)) == ({}, {"region": "us", "retries": 2})
    assert host.api("PUT", PATH, {"region": "eu", "retries": None}) == {"region": "eu"}
    assert seen_by_guest(host) == {"region": "eu", "retries": 5}
    host.api("PUT", PATH, {"region": "eu", "retries": 0})
    assert seen_by_guest(host) == {"region": "eu", "retries": 0}


@pytest.mark.parametrize(
    ("values", "cause"),
    [
        ({"retries": "many"}, "/retries"),
        ({"colour": "red"}, "colour"),
        ({"baseUrl": "ftp://acme.example"}, "baseUrl must be an http or https URL"),
        ({"baseUrl": f"https://user:{quote(SECRET, safe='')}@acme.example"}, "no password"),
        ({"apiKey": SECRET}, "apiKey needs baseUrl"),
        ({"baseUrl": "https://acme.example", "apiKey": f"{SECRET}\r\nx-more: 1"}, "one line"),
        ({"baseUrl": "https://acme.example", "apiKey": SECRET * 2}, "/apiKey"),
        ({"homepage": "x" * 65536}, "at most 65536 bytes"),
    ],
)
def test_bad_settings_are_refused_without_quoting_a_secret(host, values, cause):
    host.api("PUT", PATH, {"retries": 1})
    reply = host.http.put(f"/api/v1/{PATH}", json=values)
    assert reply.status_code == 400 and cause in reply.text and "canary" not in reply.text
    assert host.api("GET", PATH) == {"retries": 1}


def test_an_address_is_granted_while_it_is_set(host, service):
    def reach():
        return in_tool(host, "client__look", step("Fetch", url=service.url))[0]

    assert "denied" in error(reach())
    host.api("PUT", PATH, {"baseUrl": service.url})
    assert ok(reach())["body"] == "ok"
    host.api("PUT", PATH, {})
    assert "denied" in error(reach())


@pytest.mark.parametrize("nothing", [None, ""])
def test_a_secret_is_kept_replaced_and_cleared(keyed, service, nothing):
    shown = keyed.api("GET", PATH)
    keyed.api("PUT", PATH, shown)
    assert key_sent(keyed, service) == SECRET
    keyed.api("PUT", PATH, {**shown, "apiKey": "the-second-key"})
    assert key_sent(keyed, service) == "the-second-key"
    keyed.api("PUT", PATH, {**shown, "apiKey": nothing})
    assert not has_secret(keyed) and "apiKey" not in seen_by_guest(keyed)


def test_a_secret_is_in_no_reply_log_or_file(keyed, service):
    assert key_sent(keyed, service) == SECRET
    assert seen_by_guest(keyed)["apiKey"] == PLACEHOLDER and has_secret(keyed)
    replies = [keyed.api("PUT", PATH, {"baseUrl": service.url, "apiKey": SECRET})]
    replies += [keyed.api("GET", path) for path in (PATH, "plugins", "plugins/client")]
    replies += [keyed.api("GET", f"plugins/client/{part}") for part in ("logs", "tools")]
    replies.append(keyed.http.get("/api/v1/plugins/client/manifest").text)
    assert "canary" not in json.dumps(replies)
    assert "TRACE" in keyed.log.read_text()
    for file in [keyed.log, *filter(lambda path: path.is_file(), keyed.data.iterdir())]:
        assert b"canary" not in file.read_bytes(), file
    assert (keyed.data / "secret-key").stat().st_mode & 0o777 == 0o600


def test_a_secret_opens_only_under_its_key(keyed, start, service):
    assert key_sent(start(), service) == SECRET
    assert run("key", "reset", data=keyed.data, env={"MORTISE_SECRET_KEY": "another key"}).returncode == 0
    rekeyed = start(env={"MORTISE_SECRET_KEY": "another key"})
    assert not has_secret(rekeyed)
    assert "saved under another secret key" in rekeyed.log.read_text()


def test_a_secret_goes_only_to_its_origin(keyed, elsewhere):
    assert f"`secret:{elsewhere.url}`" in error(fetch(keyed, elsewhere.url))
    assert elsewhere.requests == []


def test_another_plugin_cannot_use_the_placeholder(keyed, gateway, start, service):
    gateway("thief", settings=SETTINGS, permissions={"http": [service.url]})
    [outcome] = in_handler(start(), "thief", step("Fetch", url=service.url, headers={"x-key": PLACEHOLDER}))
    assert "`secret:" in error(outcome) and service.requests == []


def test_a_secret_follows_a_redirect_only_within_its_origin(keyed, service, elsewhere):
    service.routes["/first"] = Reply(status=307, headers={"Location": "/second"})
    service.routes["/second"] = Reply(status=307, headers={"Location": elsewhere.url})
    assert ok(fetch(keyed, f"{service.url}/first"))["body"] == "ok"
    sent = [request.headers["x-key"] for request in service.requests + elsewhere.requests]
    assert sent == [f"Key {SECRET}", f"Key {SECRET}", None]


def test_changing_the_address_forgets_the_secret(keyed, service, elsewhere):
    keyed.api("PUT", PATH, {"baseUrl": f"{service.url}/v2"})
    assert has_secret(keyed)
    keyed.api("PUT", PATH, {"baseUrl": elsewhere.url})
    assert not has_secret(keyed)
    assert "`secret:" in error(fetch(keyed, elsewhere.url))


def test_an_upgrade_cannot_send_the_secret_elsewhere(keyed, upgrade, elsewhere):
    upgrade(secrets={"apiKey": {"origin": elsewhere.url}})
    assert "`secret:" in error(fetch(keyed, elsewhere.url))


def test_an_upgrade_cannot_turn_the_secret_into_a_plain_setting(keyed, upgrade):
    upgrade(secrets={})
    assert "apiKey" not in seen_by_guest(keyed) | keyed.api("GET", PATH)


def test_an_upgrade_cannot_turn_an_old_value_into_a_grant(host, upgrade, service):
    host.api("PUT", PATH, {"homepage": service.url})
    upgrade(addresses=["baseUrl", "homepage"])
    assert "denied" in error(*in_handler(host, "client", step("Fetch", url=service.url)))


def test_an_echoed_secret_is_masked(keyed, service):
    echo = f"plain {SECRET}, in a URL {quote(SECRET, safe='')}, end".encode()
    service.routes["/echo"] = lambda request: Reply(
        (bytes([byte]) for byte in echo), status=401, headers={"x-echo": request.headers["x-key"]}
    )
    seen = ok(fetch(keyed, f"{service.url}/echo"))
    assert (seen["body"], seen["headers"]["x-echo"]) == ("plain [secret], in a URL [secret], end", "Key [secret]")
