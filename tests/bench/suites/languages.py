"""The sandboxed echo in each guest language, beside the same tool unsandboxed on the official Python SDK."""

import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from contextlib import AbstractContextManager, ExitStack
from dataclasses import replace
from functools import partial
from pathlib import Path
from statistics import median

import httpx
from harness.host import BINARY
from harness.plugins import EXAMPLES, write_plugin

from ..load import Load, Timing, measure
from ..report import Report, Tables, ratio
from ..servers import Server, mortise, program
from .echo import over_mcp

LANGUAGES = {"Rust": "echo", "Python": "echo-python", "JavaScript": "echo-js"}
BASELINE = "Python SDK"
TARGET_RATIO = 2

Start = Callable[[], AbstractContextManager[Server]]


def ms_to_first_result(start: Start, load: Load) -> float:
    with httpx.Client(timeout=300, trust_env=False) as client:
        before = time.perf_counter()
        with start() as server:
            reply = client.post(server.url + load.path, content=load.body, headers=load.headers)
            elapsed = time.perf_counter() - before
    if load.expected not in reply.text:
        raise SystemExit(f"error: {server.name} gave a wrong first reply: {reply.text}")
    return elapsed * 1e3


def run(timing: Timing) -> Report:
    rows = [["Server", "Component MB", "Cold start ms", "Warm start ms"]]
    load, report = over_mcp("MCP 2026-07-28", "hello"), Tables("Echo in each language:", tables=[rows])
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))

        def start_ms(start: Start) -> str:
            return f"{median(ms_to_first_result(start, load) for _ in range(timing.runs)):,.0f}"

        starts: dict[str, Start] = {}
        for language, example in LANGUAGES.items():
            print(f"Building and starting the echo in {language}", file=sys.stderr)
            cache = f"--code-cache={folder / 'code'}"
            subprocess.run([BINARY, "build", EXAMPLES / example, cache], stdout=sys.stderr, check=True)
            # Under one id, so that every server gets the same request.
            plugin = write_plugin(folder / example, "example.echo", like=EXAMPLES / example)
            cold, starts[language] = partial(mortise, "--plugins", plugin), partial(mortise, "--plugins", plugin, cache)
            size = (plugin / "plugin.wasm").stat().st_size / 1e6
            rows.append([language, f"{size:.1f}", start_ms(cold), start_ms(starts[language])])
        starts[BASELINE] = partial(program, BASELINE, sys.executable, Path(__file__).parents[1] / "python_echo.py")
        rows.append([BASELINE, "", "", start_ms(starts[BASELINE])])

        servers = [replace(stack.enter_context(start()), name=name) for name, start in starts.items()]
        *ours, baseline = report.cases[load.name] = measure(servers, load, timing)
    report.leads = {f"{each.server} echo, against the Python SDK": ratio(each, baseline) for each in ours[1:]}
    met = all(ratio(each, baseline) >= TARGET_RATIO for each in ours)
    report.targets = {f"{TARGET_RATIO}x the Python SDK's calls/s in every language": met}
    return report
