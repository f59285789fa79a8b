import json
import socket
import time
from urllib.parse import urlsplit

import pytest
from harness.host import TOKEN, eventually
from harness.mock_server import Reply
from harness.plugins import EXAMPLES, value, write_plugin

from .probe import fetch, step

TIMED_OUT = "timed out: the call ran past the limit time-ms (1000)"
HOUR_MS = 3_600_000
HOSTILE = {
    "endless loop": (step("spin"), TIMED_OUT),
    "long sleep": (step("sleep", ms=HOUR_MS), TIMED_OUT),
    "memory bomb": (step("allocate"), "out of memory: the call needs more than the limit memory-bytes (16777216)"),
    "deep recursion": (step("recurse"), "stack overflow"),
    "huge output": (step("output", bytes=2 << 20), "more than the limit output-bytes (1048576)"),
    "huge argument to the host": (step("set_bytes", key="k", bytes=2 << 20), "the limit output-bytes (1048576)"),
    "log flood": (step("log", message="", times=10**12), "more than the limit log-bytes (65536)"),
    "print flood": (step("print", text="x" * 100, times=10**12), "more than the limit log-bytes (65536)"),
    "handle hoarding": (step("hoard"), "too many handles"),
    "panic": (step("panic", message="the ledger is upside down"), "the ledger is upside down"),
    "abort": (step("abort", text="no ledger\nnote: see above\n"), "the tool crashed: no ledger\nnote: see above"),
}


@pytest.fixture(autouse=True)
def bystander(plugins):
    write_plugin(plugins / "echo", "echo", like=EXAMPLES / "echo")


def assert_echoes(host):
    assert value(host.call("echo__echo", {"text": "hi"})) == {"text": "hi"}


def trickle(_):
    def pieces():
        while True:
            yield b"x"
            time.sleep(0.2)

    return Reply(pieces())


@pytest.mark.parametrize("guest", HOSTILE)
def test_a_hostile_guest_fails_alone(start_probe, pool, guest):
    attack, error = HOSTILE[guest]
    time_ms = 1000 if error == TIMED_OUT else 60_000
    probe = start_probe(time_ms=time_ms, memory_bytes=16 << 20, output_bytes=1 << 20, log_bytes=64 << 10)
    attacks = [pool.submit(probe.peek_error, attack) for _ in range(4)]
    assert_echoes(probe.host)
    while not all(attack.done() for attack in attacks):
        assert_echoes(probe.host)
    assert all(error in attack.result() for attack in attacks), attacks[0].result()
    assert probe.peek(step("count")) == [1]


def test_the_default_memory_limit_stops_a_greedy_guest(start_probe):
    assert "memory-bytes (268435456)" in start_probe().peek_error(step("allocate"))


def test_calls_are_served_while_more_guests_spin_than_there_are_cores(start_probe, pool):
    probe = start_probe(time_ms=HOUR_MS)
    spinning = [pool.submit(probe.peek, step("log", message="spinning", times=1), step("spin")) for _ in range(24)]
    try:
        eventually(lambda: len(probe.log()) == 24)
        for _ in range(20):
            assert_echoes(probe.host)
        assert not any(call.done() for call in spinning)
    finally:
        probe.host.process.kill()


def test_a_guest_that_computes_is_not_starved_by_later_ones_that_spin(start_probe, pool):
    probe = start_probe(time_ms=HOUR_MS)
    try:
        computing = [pool.submit(probe.peek_error, step("log", message="a", times=1), step("allocate")) for _ in "ab"]
        eventually(lambda: len(probe.log()) >= 2)
        for _ in range(12):
            pool.submit(probe.peek, step("spin"))
        assert all("out of memory" in call.result(timeout=90) for call in computing)
    finally:
        probe.host.process.kill()


def test_the_time_limit_covers_a_slow_reply_and_closes_its_connection(start_probe, mock):
    mock.routes["/slow"] = trickle
    probe = start_probe({"http": [mock.url]}, time_ms=1000)
    assert probe.peek_error(fetch(f"{mock.url}/slow")) == TIMED_OUT
    assert mock.requests[0].abandoned.wait(30)
    assert probe.peek(step("count")) == [1]


@pytest.mark.parametrize("work", ["spin", "sleep", "http"])
def test_a_caller_who_leaves_stops_the_guest_and_frees_its_slot(start_probe, mock, work):
    mock.routes["/slow"] = trickle
    probe = start_probe({"http": [mock.url]}, time_ms=HOUR_MS, concurrency=1, queue_ms=30_000)
    endless = {"spin": step("spin"), "sleep": step("sleep", ms=HOUR_MS), "http": fetch(f"{mock.url}/slow")}[work]
    body = json.dumps({"steps": [step("log", message="began", times=1), endless]})
    address = urlsplit(probe.host.url)
    with socket.create_connection((address.hostname, address.port)) as caller:
        head = f"Host: {address.netloc}\r\nAuthorization: Bearer {TOKEN}\r\nContent-Length: {len(body)}"
        caller.sendall(f"POST /api/v1/tools/test.probe__peek/call HTTP/1.1\r\n{head}\r\n\r\n{body}".encode())
        eventually(lambda: mock.requests if work == "http" else probe.log())
    assert probe.peek(step("count")) == [1]
    assert all(request.abandoned.wait(30) for request in mock.requests)


@pytest.mark.parametrize("limit", ["concurrency", "plugin-concurrency"])
def test_overload_says_busy_and_then_recovers(start_probe, mock, gate, pool, limit):
    probe = start_probe({"http": [mock.url]}, queue_ms=50, **{limit: 2})
    held = [pool.submit(probe.peek, gate.step) for _ in range(2)]
    gate.wait_for(2)
    assert probe.peek_error() == f"busy: 2 calls are already running, which is the limit {limit}; try again shortly"
    assert probe.host.call("echo__echo", {"text": ""})["isError"] == (limit == "concurrency")
    gate.open()
    assert [call.result()[0]["body"] for call in held] == ["opened"] * 2
    assert probe.peek(step("count")) == [1]


def test_a_burst_queues_for_a_slot(start_probe, pool):
    probe = start_probe(concurrency=2, queue_ms=30_000)
    assert list(pool.map(lambda _: probe.peek(step("sleep", ms=5), step("count")), range(64))) == [[None, 1]] * 64


def test_a_result_just_within_the_output_limit_arrives(start_probe):
    probe = start_probe(output_bytes=1 << 20)
    room = (1 << 20) - len('{"results":[""]}')
    assert probe.peek(step("output", bytes=room)) == ["x" * room]
    assert "output-bytes" in probe.peek_error(step("output", bytes=room + 1))
