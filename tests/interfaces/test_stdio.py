import json

import pytest
from clients.messages import ECHO, ERAS, HANDSHAKE, MODERN, OLDER, PEEK, initialize, request, tool_call
from harness.host import run
from harness.plugins import EXAMPLES, PROBE, value

from .wire import names

ECHO_ONLY = ["--plugins", EXAMPLES / "echo"]


@pytest.mark.parametrize("revision", [MODERN, *OLDER])
def test_each_revision_is_served(stdio, revision):
    server = stdio(revision, *ECHO_ONLY)
    assert ECHO in names(server.ask(request(revision, "tools/list"))["result"]["tools"])
    called = server.ask(tool_call(revision, ECHO, {"text": "世界\n"}, 2))["result"]
    assert json.loads(called["content"][0]["text"]) == {"text": "世界\n"}
    assert ("resultType" in called) == (revision == MODERN)
    assert server.finish() == []


@pytest.mark.parametrize("revision", ERAS)
def test_what_a_guest_prints_never_reaches_standard_output(stdio, revision):
    server = stdio(revision, "--plugins", PROBE, MORTISE_LOG="debug,cranelift=off,wasmtime=off")
    printing = {"steps": [{"do": "print", "text": "hi", "times": 1}]}
    for request_id in (1, 2):
        assert value(server.ask(tool_call(revision, PEEK, printing, request_id))["result"]) == {"results": [None]}
    assert server.finish() == []
    assert server.log.read_text().count('Info: "hi" plugin=test.probe source="peek"') == 2
    assert "DEBUG" in server.log.read_text()


def test_a_broken_line_does_not_end_the_conversation(stdio):
    server = stdio(HANDSHAKE, *ECHO_ONLY)
    server.write(b"{not json\n\n\xff\xfe\n" + json.dumps(request(HANDSHAKE, "ping", "last")).encode() + b"\r\n")
    while (reply := server.receive()).get("id") != "last":
        assert reply["error"]["code"] == -32700
    assert reply["result"] == {}


def test_a_line_over_the_limit_is_refused_with_the_reason(stdio):
    server = stdio(HANDSHAKE, *ECHO_ONLY, "--limit=request-bytes=1024")
    server.send(tool_call(HANDSHAKE, ECHO, {"text": "x" * 2000}))
    replies = server.finish()
    assert [reply for reply in replies if "result" in reply] == []
    assert "1024" in json.dumps(replies) + server.log.read_text()


def test_requests_piped_in_are_answered_before_the_exit(tmp_path):
    # Slow enough that an exit which waited only a few seconds would lose it.
    slow = {"steps": [{"do": "sleep", "ms": 6000}, {"do": "return", "value": 1}]}
    script = "".join(f"{json.dumps(line)}\n" for line in (initialize(HANDSHAKE), tool_call(HANDSHAKE, PEEK, slow)))
    done = run("stdio", "--plugins", PROBE, data=tmp_path, input=script)
    replies = [json.loads(line) for line in done.stdout.splitlines()]
    assert (done.returncode, [reply["id"] for reply in replies]) == (0, [0, 1])
    assert value(replies[1]["result"]) == {"results": [None, 1]}


def test_a_burst_of_more_requests_than_may_be_open_is_answered_whole(tmp_path):
    script = "".join(f"{json.dumps(request(HANDSHAKE, 'ping', number))}\n" for number in range(50_000))
    replies = [json.loads(line) for line in run("stdio", data=tmp_path, input=script).stdout.splitlines()]
    assert sorted(reply["id"] for reply in replies if reply.get("result") == {}) == list(range(50_000))


def test_empty_input_is_a_clean_exit(tmp_path):
    done = run("stdio", data=tmp_path, input="")
    assert (done.returncode, done.stdout) == (0, "")
