"""The sandboxed echo in each guest language, beside the same tool unsandboxed on the official Python SDK."""

import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from contextlib import AbstractContextManager, ExitStack
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from statistics import median

import httpx
from harness.host import BINARY
from harness.plugins import EXAMPLES, write_plugin

from ..load import Load, Timing, measure
from ..report import Report, ratio
from ..servers import Server, mortise, program
from .echo import over_mcp

LANGUAGES = {"Rust": "echo", "Python": "echo-python", "JavaScript": "echo-js"}
BASELINE = "Python SDK"
TARGET_RATIO = 2

Start = Callable[[], AbstractContextManager[Server]]


@dataclass
class WithStarts(Report):
    starts: list[list[str]] = field(default_factory=list)

    def markdown(self) -> str:
        rows = [["Server", "Component MB", "Cold start ms", "Warm start ms"], ["---", *["--:"] * 3], *self.starts]
        return "\n".join([super().markdown(), "", *(f"| {' | '.join(row)} |" for row in rows)])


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
    load, report = over_mcp("MCP 2026-07-28", "hello"), WithStarts("Echo in each language:")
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
            report.starts.append([language, f"{size:.1f}", start_ms(cold), start_ms(starts[language])])
        starts[BASELINE] = partial(program, BASELINE, sys.executable, Path(__file__).parents[1] / "python_echo.py")
        report.starts.append([BASELINE, "", "", start_ms(starts[BASELINE])])

        servers = [replace(stack.enter_context(start()), name=name) for name, start in starts.items()]
        *ours, baseline = report.cases[load.name] = measure(servers, load, timing)
    met = all(ratio(each, baseline) >= TARGET_RATIO for each in ours)
    report.targets = {f"{TARGET_RATIO}x the Python SDK's calls/s in every language": met}
    return report
