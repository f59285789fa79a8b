"""Input past a limit is refused, by the limit's name, without being read to its end."""

import re
import socket
from contextlib import suppress
from http.client import HTTPResponse
from urllib.parse import urlsplit

import pytest
from harness.databases import SWITCH, sql
from harness.host import TOKEN, run
from harness.plugins import PROBE, failure, value, write_plugin

from .routes import all_probes
from .tenant import http_tool

OWN_LIMITS = {
    "/api/v1/packages": "the limit of a package (134217728)",
    "/api/v1/imports/openapi": "the limit of an import (67108864)",
    "/auth/session": "the limit of a sign-in (65536)",
}


def connect(host):
    address = urlsplit(host.url)
    return socket.create_connection((address.hostname, address.port), timeout=60)


def head(line, *headers):
    return "\r\n".join([f"{line} HTTP/1.1", "Host: localhost", f"Authorization: Bearer {TOKEN}", *headers, "\r\n"])


def exchange(host, text):
    with connect(host) as connection:
        with suppress(ConnectionError):
            connection.sendall(text.encode())
        reply = HTTPResponse(connection)
        reply.begin()
        return reply.status, reply.read().decode()


def is_closed(connection):
    with suppress(ConnectionError):
        return connection.recv(1) == b""
    return True


def test_every_body_has_a_limit_of_size_and_of_nesting(furnish):
    tenant = furnish("default")
    routes = {(probe.method, probe.path) for probe in all_probes(tenant) if probe.body is not None}
    assert len(routes) >= 30
    for method, path in routes | {("POST", "/auth/session")}:
        # No byte of the body is ever sent, so a host that waited for it would answer 408.
        status, text = exchange(tenant.host, head(f"{method} {path}", f"Content-Length: {1 << 40}"))
        assert status == 413 and OWN_LIMITS.get(path, "the limit request-bytes (8388608)") in text, (path, text)
        if not path.startswith("/plugins/store"):
            deep = tenant.http.request(method, path, content='{"params":' * 5000 + "0" + "}" * 5000)
            assert deep.status_code == 400, (path, deep.text)


def test_a_body_of_unstated_length_is_refused_at_the_limit(serve):
    host = serve("--limit=request-bytes=1024")
    status, text = exchange(host, head("POST /mcp", "Transfer-Encoding: chunked") + f"401\r\n{'x' * 1025}\r\n")
    assert status == 413 and "request-bytes (1024)" in text


def test_a_head_has_limits(serve):
    host = serve()
    assert exchange(host, head("GET /healthz", *["Padding: x"] * 98))[0] == 200
    assert exchange(host, head("GET /healthz", *["Padding: x"] * 99))[0] == 431
    assert exchange(host, head("GET /healthz", f"Padding: {'x' * 1_000_000}"))[0] == 431
    assert exchange(host, head(f"GET /healthz?{'x' * 65_000}"))[0] == 200
    assert exchange(host, head(f"GET /healthz?{'x' * 65_535}"))[0] == 414


def test_a_long_name_in_any_path_or_query_is_no_failure(furnish):
    tenant = furnish("default")
    paths, long = tenant.api("GET", "openapi.json")["paths"], "a" * 20_000
    for path, method, operation in [(route, *each) for route in paths for each in paths[route].items()]:
        query = [each["name"] for each in operation["parameters"] if each["in"] == "query"]
        if "{" in path:
            reply = tenant.http.request(method, path.format(id=long, tool=long, name=long))
            assert 400 <= reply.status_code < 500, (path, reply.text[:200])
        for name in query:
            assert tenant.http.request(method, path, params={name: long}).status_code < 500, (path, name)


def test_a_stream_outlasts_the_idle_limit(serve):
    host = serve("--limit=idle-ms=1000")
    with host.http.stream("GET", "/mcp") as stream:
        for _ in range(2):
            with connect(host) as silent:
                assert is_closed(silent)
        host.api("POST", "plugins", {"name": "a", "type": "http", "description": "a", "url": "https://a.invalid"})
        host.api("POST", "plugins/a/tools", http_tool("read"))
        assert any("list_changed" in line for line in stream.iter_lines())


def numbers(count):
    return f"WITH RECURSIVE numbers(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM numbers WHERE n < {count})"


@pytest.fixture
def on_sqlite(monkeypatch):
    """For tests that fill a table in its dialect, since 10,000 requests would take minutes."""
    monkeypatch.delenv(SWITCH, raising=False)


@pytest.mark.usefixtures("on_sqlite")
def test_tokens_are_counted_and_expired_ones_make_room(serve):
    host = serve()
    rows = "SELECT 'default', n, randomblob(32), 'ada', 0, 0, NULL, NULL, (n > 1) << 40 FROM numbers"
    sql(host.data, f"{numbers(10_000)} INSERT INTO tokens {rows}")
    sql(host.data, "UPDATE organisations SET revision = revision + 1")
    last = host.api("POST", "tokens", {"user": "bo"})
    assert sql(host.data, "SELECT count(*) FROM tokens") == ["10000"]
    refused = host.http.post("/api/v1/tokens", json={"user": "bo"})
    assert refused.status_code == 409 and "at most 10000 valid tokens" in refused.text
    host.api("DELETE", f"tokens/{last['id']}")
    host.api("POST", "tokens", {"user": "bo"})


@pytest.mark.usefixtures("on_sqlite")
def test_the_plugins_that_the_api_makes_are_counted(serve):
    host, fields = serve(), {"name": "a", "type": "http", "description": "a", "url": "https://a.invalid"}
    for plugin in ("original", "deleted"):
        host.api("POST", "plugins", {"id": plugin, **fields})
    host.api("DELETE", "plugins/deleted")
    copies = "SELECT organisation, 'p' || n, n, replace(content, 'original', 'p' || n), secrets, NULL"
    original = "FROM definitions, numbers WHERE plugin = 'original'"
    sql(host.data, f"{numbers(9_999)} INSERT INTO definitions {copies} {original}")
    sql(host.data, "UPDATE organisations SET revision = revision + 1")
    for refused in (host.http.post("/api/v1/plugins", json=fields), host.http.post("/api/v1/plugins/deleted/restore")):
        assert refused.status_code == 409 and "at most 10000 plugins" in refused.text


def test_what_a_call_writes_to_files_is_counted(serve, tmp_path):
    (tmp_path / "out").mkdir()
    folders = [{"path": str(tmp_path / "out"), "mount": "/out", "write": True}]
    plugin = write_plugin(tmp_path / "p", "p", PROBE, permissions={"folders": folders})
    host = serve("--plugins", plugin, "--grant=p", "--limit=file-bytes=10000")

    def write(*sizes):
        steps = [{"do": "write_file", "path": f"/out/{size}", "text": "x" * size} for size in sizes]
        return host.call("p__save", {"steps": steps})

    value(write(4000, 6000))
    assert "the limit file-bytes (10000)" in failure(write(9999, 2))
    assert {file.name: file.stat().st_size for file in (tmp_path / "out").iterdir()} == {
        "4000": 4000,
        "6000": 6000,
        "9999": 9999,
        "2": 0,
    }


@pytest.mark.parametrize(
    "command",
    [
        ("check", "."),
        ("build", "."),
        ("pack", ".", "-o", "out"),
        ("import", "openapi", "manifest.json", "-o", "out"),
        ("install", "manifest.json"),
        ("restore", "manifest.json"),
        ("trust", "manifest.json"),
    ],
    ids=lambda command: command[0],
)
def test_a_command_refuses_a_terabyte_without_reading_it(tmp_path, command):
    (tmp_path / "p").mkdir()
    (tmp_path / "p/Cargo.toml").touch()
    with (tmp_path / "p/manifest.json").open("w") as sparse:
        sparse.truncate(1 << 40)
    done = run(*command, data=tmp_path / "data", cwd=tmp_path / "p")
    (tmp_path / "p/manifest.json").unlink()
    assert done.returncode in {1, 2}, done.stderr
    assert re.search("limit|at most|large|not a backup|not a.* key", done.stdout + done.stderr), done.stderr
