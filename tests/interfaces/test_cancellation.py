"""An endless call holds its plugin's only slot, so the next call can run only if the guest was really stopped."""

import http.client
import json
from contextlib import closing

import pytest
from clients.messages import ERAS, HANDSHAKE, MODERN, PEEK, headers_for, initialize, notification, tool_call
from harness.host import TOKEN, eventually
from harness.plugins import PROBE, failure, value

from .wire import post

ONE_SLOT = ["--plugins", PROBE, "--limit=plugin-concurrency=1", "--limit=time-ms=86400000", "--limit=queue-ms=200"]
STARTED = [{"do": "log", "message": "started", "times": 1}, {"do": "progress", "done": 1}]
SPIN = {"steps": [*STARTED, {"do": "spin"}]}
SLEEP = {"steps": [*STARTED, {"do": "sleep", "ms": 3_600_000}]}
NOTHING = {"steps": []}


def occupy(host, path, body, headers):
    """Sends a request, and returns its connection once the guest holds the slot."""
    connection = http.client.HTTPConnection(host.url.removeprefix("http://"), timeout=120)
    connection.request("POST", path, json.dumps(body), {"Authorization": f"Bearer {TOKEN}", **headers})
    eventually(lambda: host.items("plugins/test.probe/logs"), seconds=120)
    assert_busy(host)
    return closing(connection)


def assert_busy(host):
    assert "plugin-concurrency" in failure(host.call(PEEK, NOTHING))


def assert_freed(host):
    eventually(lambda: not host.call(PEEK, NOTHING)["isError"])


@pytest.mark.parametrize("revision", ERAS)
@pytest.mark.parametrize("meta", [{}, {"progressToken": 1}], ids=["direct", "streamed"])
def test_dropping_an_mcp_connection_stops_the_guest(serve, revision, meta):
    host, call = serve(*ONE_SLOT), tool_call(revision, PEEK, SPIN, **meta)
    with occupy(host, "/mcp", call, headers_for(revision, call)):
        pass
    assert_freed(host)


def test_dropping_a_connection_before_the_reply_starts_stops_the_guest(serve):
    silent = {"steps": [STARTED[0], {"do": "spin"}]}
    host, call = serve(*ONE_SLOT), tool_call(MODERN, PEEK, silent, progressToken=1)
    with occupy(host, "/mcp", call, headers_for(MODERN, call)):
        pass
    assert_freed(host)


@pytest.mark.parametrize("arguments", [SPIN, SLEEP], ids=["running", "waiting in the host"])
def test_dropping_a_rest_connection_stops_the_guest(serve, arguments):
    host = serve(*ONE_SLOT)
    with occupy(host, f"/api/v1/tools/{PEEK}/call", arguments, {}):
        pass
    assert_freed(host)


@pytest.mark.parametrize("meta", [{}, {"progressToken": 1}], ids=["direct", "streamed"])
def test_a_cancellation_notice_stops_that_call_of_that_session(serve, meta):
    host, call = serve(*ONE_SLOT), tool_call(HANDSHAKE, PEEK, SPIN, 7, **meta)
    mine, other = (post(host, HANDSHAKE, initialize(HANDSHAKE)).headers["Mcp-Session-Id"] for _ in range(2))

    def cancel(session, request_id):
        notice = notification("notifications/cancelled", requestId=request_id)
        assert post(host, HANDSHAKE, notice, headers={"Mcp-Session-Id": session}).status_code == 202

    with occupy(host, "/mcp", call, {**headers_for(HANDSHAKE, call), "Mcp-Session-Id": mine}):
        cancel(other, 7)
        cancel(mine, 8)
        assert_busy(host)
        cancel(mine, 7)
        assert_freed(host)


@pytest.mark.parametrize("revision", ERAS)
def test_a_cancellation_notice_on_stdio_stops_the_guest_and_gets_no_reply(stdio, revision):
    server = stdio(revision, *ONE_SLOT)
    server.send(tool_call(revision, PEEK, SPIN, "endless", progressToken=1))
    assert server.receive()["method"] == "notifications/progress"

    def call():
        return server.ask(tool_call(revision, PEEK, NOTHING))["result"]

    assert "plugin-concurrency" in failure(call())
    server.send(notification("notifications/cancelled", requestId="endless"))
    eventually(lambda: not call()["isError"])
    assert value(call()) == {"results": []}
    assert server.finish() == []
