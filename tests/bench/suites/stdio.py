"""One client at a time: the round trip over stdio, and the time from starting a process to its first result."""

import json
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from statistics import median

from clients.messages import ECHO, ERAS, HANDSHAKE, MODERN, initialize, notification, tool_call
from harness.host import BINARY, Argument
from harness.plugins import EXAMPLES

from ..load import Timing
from ..report import Tables, spread
from .echo import prose

PEER: list[Argument] = ["node", Path(__file__).with_name("echo.ts"), "stdio"]
STARTS_A_RUN = 7


def line(message: object) -> bytes:
    return json.dumps(message).encode() + b"\n"


@contextmanager
def connected(command: Sequence[Argument], revision: str, text: str) -> Iterator[Callable[[], None]]:
    """A function that makes one call, and checks its reply."""
    request = line(tool_call(revision, ECHO, {"text": text}))
    expected = f'"structuredContent":{{"text":"{text}"}}'.encode()
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        requests, replies = process.stdin, process.stdout
        assert requests and replies

        def ask(message: bytes) -> bytes:
            requests.write(message)
            requests.flush()
            return bytes(replies.readline())

        def call() -> None:
            if expected not in (reply := ask(request)):
                raise SystemExit(f"error: {command[0]} replied {reply[:300]!r}")

        if revision == HANDSHAKE:
            ask(line(initialize(revision)))
            requests.write(line(notification("notifications/initialized")))
        yield call


def round_trip_us(call: Callable[[], None], seconds: float) -> float:
    times, end = [], time.perf_counter() + seconds
    while (start := time.perf_counter()) < end:
        call()
        times.append(time.perf_counter() - start)
    return median(times) * 1e6


def first_result_ms(command: Sequence[Argument]) -> float:
    start = time.perf_counter()
    with connected(command, MODERN, "hello") as call:
        call()
        return (time.perf_counter() - start) * 1e3


def whole_call_ms(command: Sequence[Argument]) -> float:
    start = time.perf_counter()
    printed = subprocess.check_output([*command, ECHO, '{"text": "hello"}'])
    elapsed = time.perf_counter() - start
    if json.loads(printed)["structuredContent"] != {"text": "hello"}:
        raise SystemExit(f"error: mortise call printed {printed!r}")
    return elapsed * 1e3


def run(timing: Timing) -> Tables:
    subprocess.run([BINARY, "build", EXAMPLES / "echo"], stdout=sys.stderr, check=True)
    trips = [["Round trip over stdio", "Mortise µs", "TypeScript SDK µs", "Ratio"]]
    starts = [["Warm start", "Mortise ms", "TypeScript SDK ms", "Ratio"]]
    report = Tables("One call at a time:", tables=[trips, starts])

    def compare(table: list[list[str]], name: str, rounds: Sequence[tuple[float, float]]) -> float:
        ours, theirs = zip(*rounds, strict=True)
        lead = float(median(theirs) / median(ours))
        table.append([name, spread(ours), spread(theirs), f"{lead:.1f}x"])
        report.leads[f"{table[0][0]}, {name.replace('`', '')}"] = lead
        return lead

    with tempfile.TemporaryDirectory() as data:
        host: list[Argument] = [BINARY, "--data", data, "--plugins", EXAMPLES / "echo"]
        stdio = [*host, "stdio"]
        cases = [(f"MCP {era}", era, "hello") for era in ERAS] + [("100 KB text", MODERN, prose(100_000))]
        for name, revision, text in cases:
            with connected(stdio, revision, text) as ours, connected(PEER, revision, text) as theirs:
                rounds = [
                    (round_trip_us(ours, timing.seconds), round_trip_us(theirs, timing.seconds))
                    for _ in range(timing.runs + 1)
                ]
            report.targets[f"a shorter round trip than the SDK's, {name}"] = compare(trips, name, rounds[1:]) > 1

        for name, measure, command in [
            ("`stdio` to its first result", first_result_ms, stdio),
            ("`call` to its exit", whole_call_ms, [*host, "call"]),
        ]:
            rounds = [(measure(command), first_result_ms(PEER)) for _ in range(STARTS_A_RUN * timing.runs)]
            report.targets[f"{name} in a tenth of the SDK's start"] = compare(starts, name, rounds) >= 10
    return report
