"""Repeats one request with wrk, checking every reply."""

import json
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import median

from .servers import Server


@dataclass(frozen=True)
class Timing:
    seconds: int
    runs: int


@dataclass(frozen=True)
class Load:
    name: str
    path: str
    headers: dict[str, str]
    body: str
    expected: str
    """Text that every reply must contain."""
    connections: int = 32
    paths: Sequence[str] = ()
    """If there are any, they take turns in place of `path`."""


@dataclass(frozen=True)
class Run:
    calls_per_second: float
    p99_ms: float
    cpu_us: float
    calls: int = 0


@dataclass(frozen=True)
class Measurement:
    server: str
    runs: list[Run]
    peak_mb: float

    @property
    def calls_per_second(self) -> float:
        return median(run.calls_per_second for run in self.runs)

    @property
    def p99_ms(self) -> float:
        return median(run.p99_ms for run in self.runs)

    @property
    def cpu_us(self) -> float:
        return median(run.cpu_us for run in self.runs)


def run_once(server: Server, load: Load, seconds: int) -> Run:
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "body").write_bytes(load.body.encode())
        Path(folder, "expected").write_bytes(load.expected.encode())
        command = ["wrk", "--threads=1", f"--connections={load.connections}", f"--duration={seconds}", "--timeout=60"]
        command += [f"--header={name}: {text}" for name, text in load.headers.items()]
        command += [f"--script={Path(__file__).with_name('checked.lua')}", server.url + load.path, "--", folder]
        command += load.paths
        cpu_before = server.cpu_seconds()
        printed = subprocess.check_output(command, text=True)
        cpu = server.cpu_seconds() - cpu_before
    server.settle()
    totals = json.loads(printed.splitlines()[-1])
    if totals["failed"] or not totals["right"]:
        raise SystemExit(f"error: {server.name} failed under {load.name!r}:\n{printed}")
    calls = totals["right"]
    return Run(calls / totals["microseconds"] * 1e6, totals["p99"] / 1e3, cpu / calls * 1e6, calls)


def measure(servers: Sequence[Server], load: Load, timing: Timing) -> list[Measurement]:
    """The servers take turns, so that a drift in the machine's speed falls on all of them alike."""
    print(f"Measuring {load.name}", file=sys.stderr)
    for server in servers:
        # Node needs several seconds to reach its full speed.
        run_once(server, load, 3 * timing.seconds)
    rounds = [[run_once(server, load, timing.seconds) for server in servers] for _ in range(timing.runs)]
    return [
        Measurement(server.name, list(runs), server.stop_for_peak_bytes() / 1e6)
        for server, runs in zip(servers, zip(*rounds, strict=True), strict=True)
    ]
