"""A million calls of every kind, from several users, while the plugin that takes most of them reloads 500 times."""

import json
import subprocess
import sys
import tempfile
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

from clients.messages import MODERN, headers_for, tool_call
from harness.host import BINARY, REPO, Host, eventually
from harness.plugins import write_plugin
from harness.usage import ALLOWED_GROWTH, usage

from ..load import Load, Timing, run_once
from ..report import Report, Tables
from ..servers import Server, program
from .mcp_proxy import HTTP_TOOL

CALLS, RELOADS, FIFTHS = 1_000_000, 500, 5
RELOADS_A_ROUND = 10
GATEWAY = REPO / "tests/fixtures/gateway"
PLUGIN = "soak"


def loads(host: Host) -> list[Load]:
    def load(name: str, path: str, body: Any, expected: str, role: str = "user") -> Load:
        token = host.api("POST", "tokens", {"user": name, "role": role})["token"]
        headers = {"Authorization": f"Bearer {token}", **(headers_for(MODERN, body) if path == "/mcp" else {})}
        return Load(name, path, headers, json.dumps(body), expected, connections=4)

    def call(name: str, tool: str, arguments: Any, expected: str, role: str = "user") -> Load:
        return load(name, "/mcp", tool_call(MODERN, tool, arguments), expected, role)

    look, act = f"{PLUGIN}__look", f"{PLUGIN}__act"
    read, write = {"do": "Context"}, {"do": "Store", "entries": {"key": "value"}}
    nested = {"do": "Call", "calls": [{"name": look, "arguments": {"steps": [read]}}]}
    return [
        call("Wasm read", look, {"steps": [read]}, '"user":"Wasm read"'),
        load("Wasm write", f"/api/v1/tools/{act}/call", {"steps": [write]}, '"outcomes":[{"ok":null}]'),
        call("Crash", look, {"steps": [{"do": "Panic"}]}, "asked to panic"),
        call("Bad arguments", look, {"steps": 1}, '"isError":true'),
        call("Denied", act, {"steps": [write]}, "missing right `write`", "readonly"),
        call("HTTP tool", "http__echo", {"text": "hello"}, '"served":{"text":"hello"}'),
        call("MCP upstream", "mcp__echo", {"text": "hello"}, '"served":{"text":"hello"}'),
        load("Handler with a nested call", f"/plugins/{PLUGIN}/steps", [nested], '"readonly":true'),
    ]


def write_version(folder: Path, number: int) -> None:
    """Heavy enough to show if it were kept. A custom section makes every other component a different one."""
    manifest = json.loads((GATEWAY / "manifest.json").read_text())
    manifest |= {"id": PLUGIN, "version": f"1.0.{number}", "$schema": "x" * 50_000}
    manifest["permissions"] = {"storage": True, "tools": [PLUGIN]}
    component = (GATEWAY / "plugin.wasm").read_bytes() + b"\0\x03\x01p" + bytes([number % 2])
    for name, content in {"plugin.wasm": component, "manifest.json": json.dumps(manifest).encode()}.items():
        (folder / ".next").write_bytes(content)
        (folder / ".next").replace(folder / name)


def soak(host: Host, folder: Path, seconds: int) -> Report:
    server, mix = Server("Mortise", host.url, host.process.pid), loads(host)
    calls: Counter[str] = Counter()
    peaks, reloads, started = [dict.fromkeys(ALLOWED_GROWTH, 0) for _ in range(FIFTHS)], 0, time.monotonic()

    def reload(number: int) -> None:
        write_version(folder, number)
        eventually(lambda: host.plugin(PLUGIN)["version"] == f"1.0.{number}", 120)

    # Compiles both components, which could otherwise take a whole round.
    for _ in range(2):
        reload(reloads := reloads + 1)
        host.call(f"{PLUGIN}__look", {"steps": []})
    with ThreadPoolExecutor(len(mix)) as pool:
        while (progress := min(calls.total() / CALLS, reloads / RELOADS)) < 1:
            running = {load.name: pool.submit(run_once, server, load, seconds) for load in mix}
            # Reloads keep in step with the calls, so that every fifth has its share of both.
            due = min(RELOADS, calls.total() * RELOADS // CALLS + RELOADS_A_ROUND)
            while reloads < due:
                reload(reloads := reloads + 1)
            calls.update({name: run.result().calls for name, run in running.items()})
            peak = peaks[int(progress * FIFTHS)]
            peak |= {name: max(peak[name], now) for name, now in usage(server.pid).items()}
            print(f"{calls.total():,} calls, {reloads} reloads", file=sys.stderr)

    if not all(peak["threads"] for peak in peaks):
        raise SystemExit("error: a round took more than a fifth of the calls; give fewer --seconds")
    title = f"{calls.total():,} calls and {reloads} reloads in {time.monotonic() - started:.0f} s."
    held = [[str(fifth), *(f"{figure:,}" for figure in peak.values())] for fifth, peak in enumerate(peaks, 1)]
    # The first fifth is the warm-up.
    targets = {
        f"{name} grow by at most {allowed:,} from the second fifth to the last": peaks[-1][name] - peaks[1][name]
        <= allowed
        for name, allowed in ALLOWED_GROWTH.items()
    }
    tables = [
        [["Kind", "Calls"], *([name, f"{count:,}"] for name, count in calls.items())],
        [["Fifth", *map(str.capitalize, ALLOWED_GROWTH)], *held],
    ]
    return Tables(f"{title} The most that the host held between rounds:", targets=targets, tables=tables)


def run(timing: Timing) -> Report:
    if not (GATEWAY / "plugin.wasm").exists():
        subprocess.run([BINARY, "build", GATEWAY], stdout=sys.stderr, check=True)
    server = Path(__file__).with_name("mcp_proxy.ts")
    with tempfile.TemporaryDirectory() as temporary, program("The upstream", "node", server, MODERN) as upstream:
        plugins, runtime = Path(temporary, "plugins"), {"kind": "http", "baseUrl": upstream.url}
        write_plugin(plugins / "http", "http", runtime=runtime, contributes={"tools": [HTTP_TOOL]})
        write_plugin(plugins / "mcp", "mcp", runtime={"kind": "mcp", "url": upstream.url})
        (plugins / PLUGIN).mkdir()
        write_version(plugins / PLUGIN, 0)
        options = [f"--grant={plugin}" for plugin in (PLUGIN, "http", "mcp")]
        options += ["--limit=user-rate=100000000", "--limit=queue-ms=30000"]
        host = Host(Path(temporary, "data"), ["--plugins", plugins, *options])
        try:
            eventually(lambda: host.items("plugins/mcp/tools"))
            return soak(host, plugins / PLUGIN, timing.seconds)
        finally:
            host.stop()
