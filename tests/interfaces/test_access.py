import http.client
import json
import os
import select
import socket
import stat
import subprocess
from contextlib import closing

import httpx
import pytest
from clients.messages import ECHO, HANDSHAKE, PEEK, request, tool_call
from harness.host import BINARY, TOKEN, run
from harness.plugins import EXAMPLES, PROBE, value

from .wire import result

MCP_ROUTES = [("POST", "/mcp"), ("POST", "/mcp/plugins/test.probe")]
API_ROUTES = [
    ("GET", "/api/v1/plugins"),
    ("GET", "/api/v1/plugins/test.probe"),
    ("PATCH", "/api/v1/plugins/test.probe"),
    ("PUT", "/api/v1/plugins/test.probe/grant"),
    ("GET", "/api/v1/plugins/test.probe/logs"),
    ("GET", "/api/v1/tools"),
    ("POST", f"/api/v1/tools/{PEEK}/call"),
    ("GET", "/api/v1/points"),
    ("GET", "/api/v1/contributions"),
]
LIST = request(HANDSHAKE, "tools/list")
REQUEST_BYTES = 8 << 20


def send(host, method, path, body=LIST, **headers):
    """A request with no token of its own."""
    return httpx.request(method, host.url + path, json=body, headers=headers, timeout=120, trust_env=False)


def status(host, **headers):
    """What MCP and REST both answer to the administrator, with these headers."""
    headers["Authorization"] = f"Bearer {TOKEN}"
    mcp, rest = send(host, "POST", "/mcp", **headers), send(host, "GET", "/api/v1/tools", None, **headers)
    assert mcp.status_code == rest.status_code
    return mcp.status_code


@pytest.mark.parametrize(("method", "path"), [*MCP_ROUTES, ("GET", "/mcp"), ("DELETE", "/mcp"), *API_ROUTES])
def test_a_token_is_required(host, method, path):
    wrong = [f"Bearer {TOKEN}x", f"Bearer {TOKEN[:-1]}", "Bearer", f"Basic {TOKEN}", TOKEN]
    for headers in [{}, *({"Authorization": text} for text in wrong)]:
        reply = send(host, method, path, **headers)
        assert (reply.status_code, reply.headers["WWW-Authenticate"]) == (401, "Bearer"), headers


@pytest.mark.parametrize("headers", [{}, {"Origin": "https://other.example"}], ids=["401", "403"])
def test_a_refusal_sent_before_the_body_arrives_does_not_break_the_next_request(host, headers):
    with closing(http.client.HTTPConnection(host.url.removeprefix("http://"), timeout=120)) as connection:

        def late_body():
            select.select([connection.sock], [], [], 1)
            yield b"{}"

        connection.request("POST", "/mcp", late_body(), {"Content-Length": "2", **headers})
        with connection.getresponse() as refusal:
            assert "error" in json.load(refusal)
        # Like any client, this one reconnects only if the reply said `Connection: close`.
        connection.request("GET", "/healthz")
        assert connection.getresponse().status == 200


@pytest.mark.parametrize("path", ["/healthz", "/readyz"])
def test_health_needs_no_token(host, path):
    assert send(host, "GET", path, None).status_code == 200


def test_a_generated_token_is_private_and_stays_the_same(tmp_path):
    env = {name: text for name, text in os.environ.items() if name != "MORTISE_ADMIN_TOKEN"}
    data = tmp_path / "data"
    command = [BINARY, "serve", "--listen", "127.0.0.1:0", "--data", data]
    with subprocess.Popen(command, env=env, umask=0, stdout=subprocess.PIPE, text=True) as server:
        try:
            url = next(word for word in server.stdout.readline().split() if word.startswith("http://"))
            token = (data / "admin-token").read_text().strip()
            headers = {"Authorization": f"Bearer {token}"}
            assert httpx.get(f"{url}/api/v1/plugins", headers=headers, timeout=120, trust_env=False).status_code == 200
        finally:
            server.kill()
        assert token not in server.stdout.read()
    assert stat.S_IMODE((data / "admin-token").stat().st_mode) == 0o600
    assert len(token) == 64
    assert run("token", data=data, env=env).stdout.strip() == token
    assert run("token", data=tmp_path / "other", env=env).stdout.strip() not in ("", token)


def test_an_empty_token_is_refused_at_start(tmp_path):
    done = run("serve", "--listen", "127.0.0.1:0", data=tmp_path, env={**os.environ, "MORTISE_ADMIN_TOKEN": " "})
    assert done.returncode == 2
    assert "MORTISE_ADMIN_TOKEN is empty" in done.stderr


def test_no_auth_opens_mcp_alone_to_an_ordinary_user(serve):
    host = serve("--no-auth", "--plugins", PROBE)
    assert {send(host, *route).status_code for route in MCP_ROUTES} == {200}
    assert {send(host, *route).status_code for route in API_ROUTES} == {401}
    called = send(host, "POST", "/mcp", tool_call(HANDSHAKE, PEEK, {"steps": [{"do": "context"}]}))
    assert value(result(called))["results"][0]["user"] == "anonymous"
    assert send(host, "POST", "/mcp", Host="other.example").status_code == 403
    assert send(host, "POST", "/mcp", Origin="https://other.example").status_code == 403


def test_no_auth_refuses_to_start_off_loopback(tmp_path):
    # The port is taken, so that even a host without this guard would not listen on the network.
    with socket.create_server(("127.0.0.1", 0)) as taken:
        done = run("serve", "--no-auth", "--listen", f"0.0.0.0:{taken.getsockname()[1]}", data=tmp_path)
    assert done.returncode == 2
    assert "needs a loopback --listen" in done.stderr


@pytest.mark.parametrize("name", ["localhost", "LOCALHOST:80", "127.0.0.1:7420", "[::1]:7420"])
def test_a_loopback_host_header_is_accepted(host, name):
    assert status(host, Host=name) == 200


@pytest.mark.parametrize("name", ["other.example", "localhost.other.example", "127.0.0.1.other.example:7420"])
def test_a_foreign_host_header_is_refused(host, name):
    assert status(host, Host=name) == 403
    assert "--allow-host" in host.http.get("/healthz", headers={"Host": name}).text


@pytest.mark.parametrize("origin", ["https://other.example", "null", "http://127.0.0.1:1", "{own}.other.example", ""])
def test_only_the_hosts_own_origin_is_accepted(host, origin):
    assert status(host, Origin=host.url) == 200
    assert status(host, Origin=origin.format(own=host.url)) == 403


def test_allow_host_adds_exactly_that_name(serve):
    host = serve("--allow-host", "tools.acme.example")
    assert status(host) == status(host, Host="Tools.acme.example:8443") == 200
    assert status(host, Host="tools.acme.example", Origin="https://tools.acme.example") == 200
    assert status(host, Host="acme.example") == status(host, Host="x.tools.acme.example") == 403


def test_allow_origin_adds_exactly_that_origin_and_its_preflight(serve):
    allowed = "https://app.acme.example"
    host = serve("--allow-origin", allowed)
    assert status(host, Origin=allowed) == 200
    assert status(host, Origin="http://app.acme.example") == status(host, Origin=f"{allowed}:8443") == 403
    assert send(host, "POST", "/mcp", Origin=allowed).status_code == 401

    asking = {"Access-Control-Request-Method": "POST", "Access-Control-Request-Headers": "authorization"}
    granted = send(host, "OPTIONS", "/mcp", None, Origin=allowed, **asking).headers
    assert (granted["Access-Control-Allow-Origin"], granted["Access-Control-Allow-Headers"]) == (
        allowed,
        "authorization",
    )
    refused = send(host, "OPTIONS", "/mcp", None, Origin="https://other.example", **asking)
    assert "Access-Control-Allow-Origin" not in refused.headers


@pytest.mark.parametrize(
    ("path", "wrap"),
    [
        (f"/api/v1/tools/{ECHO}/call", lambda arguments: arguments),
        ("/mcp", lambda arguments: tool_call(HANDSHAKE, ECHO, arguments)),
        ("/mcp", lambda arguments: tool_call(HANDSHAKE, ECHO, arguments, progressToken=1)),
    ],
    ids=["rest", "mcp", "mcp-with-progress"],
)
def test_a_request_may_have_8_mib_and_no_more(serve, path, wrap):
    host = serve("--plugins", EXAMPLES / "echo")
    text = "x" * (REQUEST_BYTES - len(json.dumps(wrap({"text": ""}))))
    body = json.dumps(wrap({"text": text})).encode()
    for too_large in (body + b" ", iter([body, b" "])):
        refusal = host.http.post(path, content=too_large)
        assert refusal.status_code == 413
        assert "request-bytes" in refusal.json()["error"]["message"]
    reply = host.http.post(path, content=body).json()
    echoed = value(reply.get("result", reply))["text"] == text
    assert echoed
