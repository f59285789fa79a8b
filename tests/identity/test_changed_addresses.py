"""Where a plugin's own secrets may go, and what is known of a write that failed."""

from harness.mock_server import MockServer, Reply
from harness.plugins import failure
from http_plugins.declare import tool


def add(host, url, **fields):
    host.api(
        "POST",
        "plugins",
        {"id": "crm", "name": "CRM", "type": "http", "description": "Customers.", "url": url, **fields},
    )
    host.api("POST", "plugins/crm/tools", tool("POST /"))


def test_a_write_to_a_closed_port_did_not_happen_unless_it_was_redirected_there(serve, service, reserved_port):
    host, closed = serve(), f"http://127.0.0.1:{reserved_port}"
    add(host, closed)
    cause = failure(host.call("crm__t"))
    assert f"{closed} is unreachable" in cause and "unknown" not in cause
    service.routes["/"] = Reply(status=303, headers={"Location": closed})
    host.api("PATCH", "plugins/crm", {"url": service.url, "permissions": {"http": [closed]}})
    assert "unknown" in failure(host.call("crm__t"))


def test_secrets_must_be_entered_again_for_another_origin(serve, service):
    host, oauth = serve(), {"clientId": "ours", "clientSecret": "client-canary"}
    add(host, service.url, headers={"X-Key": "header-canary"}, query={"key": "query-canary"}, oauth=oauth)
    host.api("PATCH", "plugins/crm", {"url": f"{service.url}/v2"})
    with MockServer() as other:
        refused = host.http.patch("/api/v1/plugins/crm", json={"url": other.url})
        assert refused.status_code == 400
        assert all(name in refused.text for name in ("headers.X-Key", "query.key", "oauth.clientSecret"))
        credential = {"kind": "oauth", "authorizationUrl": other.url, "tokenUrl": other.url}
        assert "oauth.clientSecret" in host.http.patch("/api/v1/plugins/crm", json={"credential": credential}).text
        host.api("PATCH", "plugins/crm", {"url": other.url, "headers": {"x-key": "new"}, "query": None, "oauth": None})
        host.call("crm__t")
        assert [(sent.target, sent.headers["X-Key"]) for sent in other.requests] == [("/", "new")]


def test_secrets_do_not_reach_another_origin_by_way_of_a_command(serve, service, reserved_port):
    host, plugin = serve(), {"id": "up", "name": "Up", "type": "mcp", "description": "A server."}
    host.api("POST", "plugins", {**plugin, "url": service.url, "headers": {"X-Key": "header-canary"}})
    host.api("PATCH", "plugins/up", {"url": None, "command": "server"})
    moved = {"url": f"http://127.0.0.1:{reserved_port}", "command": None}
    assert "headers.X-Key" in host.http.patch("/api/v1/plugins/up", json=moved).text
