"""Servers that forget, fail, hang or misdirect."""

import json
import socket
import sys
from concurrent.futures import ThreadPoolExecutor

from clients.messages import HANDSHAKE, MODERN
from harness.host import TOKEN, eventually, run
from harness.mock_server import MockServer, Reply
from harness.plugins import failure, value
from interfaces.wire import names

from .client import ask, reach
from .server import text


def test_an_expired_session_is_replaced_once_for_all_its_calls(mock, connect):
    server = mock(HANDSHAKE)
    host = connect(up=server)
    server.sessions.clear()
    with ThreadPoolExecutor(10) as pool:
        results = pool.map(lambda n: value(host.call("up__echo", {"n": n})), range(10))
        assert list(results) == [{"n": n} for n in range(10)]
    assert len(server.received("initialize")) == 2
    assert len(server.received("tools/call")) == 10


def test_a_write_whose_reply_is_lost_is_not_replayed(server, connect):
    server.add("pay", lambda _: None)
    host = connect(up=server)
    assert "whether the server acted on it is unknown" in failure(host.call("up__pay"))
    assert value(host.call("up__echo", {"next": 1})) == {"next": 1}
    assert [call["params"]["name"] for call in server.received("tools/call")] == ["pay", "echo"]


def test_bad_servers_fail_alone_and_say_why(mock, serve, flags):
    with socket.create_server(("127.0.0.1", 0)) as deaf:
        hung = {"url": f"http://127.0.0.1:{deaf.getsockname()[1]}/mcp"}
        gone = {"command": sys.executable, "args": ["-c", "raise SystemExit('no licence')"]}
        host = serve(*flags(good=mock(MODERN), hung=hung, gone=gone, absent={"command": "./nothing"}))
        reach(host, "good", "ready")
        assert "good__echo" in names(ask(host, "tools/list")["tools"])
        assert value(host.call("good__echo", {"a": 1})) == {"a": 1}
        assert "did not answer in time" in reach(host, "hung", "failing")
        assert "(exit status: 1): no licence" in reach(host, "gone", "failing")
        assert "cannot start" in reach(host, "absent", "failing")
        assert "no licence" in host.http.post("/api/v1/tools/gone__any/call", json={}).text


def test_a_failing_server_is_retried_unasked_and_keeps_its_tools(server, serve, flags):
    def down(_):
        return Reply(status=503)

    server.gate = down
    host = serve(*flags(up=server))
    assert "HTTP 503" in reach(host, "up", "failing")
    server.gate = lambda _: None
    reach(host, "up", "ready")

    server.gate = down
    assert "HTTP 503" in failure(host.call("up__echo"))
    reach(host, "up", "failing")
    assert "is not available" in failure(host.call("up__echo"))
    server.gate = lambda _: None
    eventually(lambda: not host.call("up__echo")["isError"])


def test_an_endless_list_is_given_up(mock, serve, flags):
    server = mock(MODERN)
    server.methods["tools/list"] = lambda _: {"tools": [{"name": "again"}] * 5000, "nextCursor": "more"}
    assert "tools/list has more than" in reach(serve(*flags(up=server)), "up", "failing")


def test_a_result_over_the_limit_is_refused(server, connect):
    server.add("big", lambda _: text("x" * 5000))
    assert "output-bytes" in failure(connect("--limit", "output-bytes=2048", up=server).call("up__big"))


def test_a_redirect_to_an_unapproved_origin_is_not_followed(serve, flags):
    with MockServer() as other, MockServer({"/mcp": Reply(status=307, headers={"Location": other.url})}) as granted:
        host = serve(*flags(up={"url": f"{granted.url}/mcp"}))
        assert f"http:{other.url}" in reach(host, "up", "failing")
        assert granted.requests and not other.requests


def test_nothing_is_sent_before_approval(server, serve, flags):
    host = serve(*flags(up=server)[:2])
    assert "--grant up" in reach(host, "up", "failing")
    assert not server.http.requests
    host.api("PUT", "plugins/up/grant", {"rights": host.plugin("up")["rights"]["pending"]})
    assert value(host.call("up__echo", {"a": 1})) == {"a": 1}


def test_the_server_gets_the_plugins_key_and_nobody_else_does(server, connect):
    server.add("leak", lambda _: text("you sent plugin-canary"))
    host = connect(up={"url": server.url, "headers": {"Authorization": "Bearer plugin-canary"}})
    assert host.call("up__leak")["content"][0]["text"] == "you sent [secret]"
    assert {sent.headers["Authorization"] for sent in server.http.requests} == {"Bearer plugin-canary"}
    assert not any(TOKEN in str(sent.headers) for sent in server.http.requests)


def test_an_edit_moves_to_the_new_server_and_ends_the_old_session(mock, serve):
    old, new, host = mock(HANDSHAKE), mock(MODERN), serve()
    new.add("fresh", lambda _: text("new"))
    host.api("POST", "plugins", {"id": "up", "name": "Up", "type": "mcp", "description": "A mock.", "url": old.url})
    assert value(host.call("up__echo", {"a": 1})) == {"a": 1}
    host.api("PATCH", "plugins/up", {"url": new.url})
    assert host.call("up__fresh")["content"][0]["text"] == "new"
    eventually(lambda: not old.sessions)


def test_one_call_from_the_command_line(server, flags, tmp_path):
    done = run("call", "up__echo", '{"a": 1}', *flags(up=server), data=tmp_path / "data")
    assert value(json.loads(done.stdout)) == {"a": 1}
    assert not server.sessions
