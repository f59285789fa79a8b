"""Well-behaved calls beside a plugin that spins on every slot that it can get."""

import json
import subprocess
import sys
import threading
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import replace
from statistics import median

import httpx
from harness.host import BINARY, eventually
from harness.plugins import EXAMPLES, PROBE, failure

from ..load import Measurement, Timing, run_once
from ..report import Report
from ..servers import Server, mortise
from .echo import HEADERS, over_mcp

TARGET_MS = 10
SLOTS = 32
"""The default of the limit plugin-concurrency."""


@contextmanager
def spinning(server: Server) -> Iterator[None]:
    """Keeps twice as many endless calls open as the plugin has slots, and makes a new one when one times out."""
    stop, timed_out = threading.Event(), threading.Event()
    body = json.dumps({"steps": [{"do": "spin"}]})
    client = httpx.Client(base_url=server.url, headers=HEADERS, timeout=60, trust_env=False)

    def spin() -> None:
        while not stop.is_set():
            text = failure(client.post("/api/v1/tools/test.probe__peek/call", content=body).json())
            assert text.startswith(("timed out", "busy")), text
            timed_out.set()

    with client, ThreadPoolExecutor(2 * SLOTS) as pool:
        spinners = [pool.submit(spin) for _ in range(2 * SLOTS)]
        try:
            eventually(timed_out.is_set, seconds=120)
            yield
        finally:
            stop.set()
    for spinner in spinners:
        spinner.result()


def run(timing: Timing) -> Report:
    for plugin in (EXAMPLES / "echo", PROBE):
        subprocess.run([BINARY, "build", plugin], stdout=sys.stderr, check=True)
    report = Report("Echo over MCP, beside a plugin that spins. Its CPU counts towards the figure for a call:")
    for connections in (1, 8):
        load = replace(over_mcp(f"Connections: {connections}", "hello"), connections=connections)
        # A short time limit makes the spinners start again and again, which is harder on the host than lasting.
        with mortise("--plugins", EXAMPLES / "echo", "--plugins", PROBE, "--limit=time-ms=1000") as server:
            run_once(server, load, timing.seconds)
            alone = [run_once(server, load, timing.seconds) for _ in range(timing.runs)]
            with spinning(server):
                beside = [run_once(server, load, timing.seconds) for _ in range(timing.runs)]
            peak = server.stop_for_peak_bytes() / 1e6
        report.cases[load.name] = [Measurement("Beside spinners", beside, peak), Measurement("Alone", alone, peak)]
        met = median(run.p99_ms for run in beside) < TARGET_MS
        report.targets[f"p99 under {TARGET_MS} ms ({load.name.lower()})"] = met
    return report
