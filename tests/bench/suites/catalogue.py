"""1,000 Wasm plugins with 10,000 tools: starting, calling, listing, searching and changing one."""

import json
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager, closing, contextmanager
from dataclasses import replace
from http.client import HTTPConnection
from pathlib import Path
from statistics import median
from typing import Any

import psutil
from clients.messages import HANDSHAKE, request, tool_call
from harness.host import BINARY, TOKEN, Argument
from harness.plugins import EXAMPLES

from ..load import Timing, measure
from ..report import Report, Tables, spread
from ..servers import Server, mortise, program
from .echo import HEADERS, over_rest

PLUGINS = 1_000
CALLED = 100
SUBJECTS = ["invoice", "shipment", "contract", "meeting", "ticket", "payment", "customer", "forecast", "report"]
ECHO = json.loads((EXAMPLES / "echo/manifest.json").read_text())


def plugin_id(number: int) -> str:
    return f"bench.p{number:04}" if number else str(ECHO["id"])


def declared_tool(number: int, subject: str) -> dict[str, Any]:
    """No two have the same schemas."""
    query = f"{subject}_{number}"
    fields = {query: {"type": "string", "description": "What to find."}, "limit": {"type": "integer", "minimum": 1}}
    return {
        "name": f"find_{subject}",
        "description": f"Finds each {subject} in ledger {number} that matches, newest first, with its totals.",
        "inputSchema": {"type": "object", "properties": fields, "required": [query]},
        "outputSchema": {"type": "object", "properties": {query: {"type": "array", "items": {"type": "string"}}}},
    }


def write_manifest(folder: Path, number: int, last_tool: str = SUBJECTS[-1]) -> None:
    tools = ECHO["contributes"]["tools"] + [declared_tool(number, each) for each in [*SUBJECTS[:-1], last_tool]]
    manifest = {**ECHO, "id": plugin_id(number), "contributes": {"tools": tools}}
    (folder / plugin_id(number) / "manifest.json").write_text(json.dumps(manifest, indent=2))


def write_plugins(folder: Path) -> None:
    """Each has the echo's code with a section of its own, so that none shares another's compiled component."""
    component = (EXAMPLES / "echo/plugin.wasm").read_bytes()
    for number in range(PLUGINS):
        (folder / plugin_id(number)).mkdir(parents=True)
        (folder / plugin_id(number) / "plugin.wasm").write_bytes(component + b"\0\5\4%04d" % number)
        write_manifest(folder, number)


def serving(data: Path, plugins: Path) -> AbstractContextManager[Server]:
    command: list[Argument] = [BINARY, "serve", "--listen=127.0.0.1:0", "--data", data, "--plugins", plugins]
    return program(f"{PLUGINS:,} plugins", "env", f"MORTISE_ADMIN_TOKEN={TOKEN}", *command)


Post = Callable[[str, Any, str], float]


@contextmanager
def poster(host: Server) -> Iterator[Post]:
    """A function that posts a body, checks the reply for a text and returns the milliseconds taken."""
    with closing(HTTPConnection(host.url.removeprefix("http://"))) as connection:

        def post(path: str, body: Any, expected: str) -> float:
            start = time.perf_counter()
            connection.request("POST", path, json.dumps(body).encode(), HEADERS)
            reply = connection.getresponse().read()
            elapsed = time.perf_counter() - start
            if expected.encode() not in reply:
                raise LookupError(f"{path} replied {reply[:300]!r}")
            return elapsed * 1e3

        yield post


def echo(post: Post, number: int) -> float:
    return post(f"/api/v1/tools/{plugin_id(number)}__echo/call", {"text": "hi"}, '"structuredContent":{"text":"hi"}')


def first_page(post: Post) -> float:
    return post("/mcp", request(HANDSHAKE, "tools/list"), '"nextCursor"')


def search(post: Post, number: int) -> float:
    query = {"query": f"{SUBJECTS[number % 8]} ledger {number}"}
    return post("/mcp/compact", tool_call(HANDSHAKE, "search", query), f"p{number:04}__find_{SUBJECTS[number % 8]}")


def start_ms(data: Path, plugins: Path, first: Callable[[Post], float]) -> tuple[float, float]:
    """The time from starting the process to the reply to `first`, and the megabytes resident when it is idle after."""
    start = time.perf_counter()
    with serving(data, plugins) as server:
        with poster(server) as post:
            first(post)
        elapsed = time.perf_counter() - start
        server.settle()
        return elapsed * 1e3, psutil.Process(server.pid).memory_info().rss / 1e6


def change_ms(host: Server, plugins: Path, changes: int) -> list[float]:
    """From the end of each write of a manifest to the listing of its new tool, while the plugin is being called."""
    done, times = threading.Event(), []

    def keep_calling() -> None:
        with poster(host) as post:
            while not done.wait(0.002):
                echo(post, 1)

    with ThreadPoolExecutor() as pool, poster(host) as post:
        calling = pool.submit(keep_calling)
        try:
            for change in range(changes):
                time.sleep(0.3)
                write_manifest(plugins, 1, f"edit{change}")
                start = time.perf_counter()
                while not is_listed(post, f"find_edit{change}"):
                    time.sleep(0.002)
                times.append((time.perf_counter() - start) * 1e3)
        finally:
            done.set()
        calling.result()
    return times


def is_listed(post: Post, tool: str) -> bool:
    try:
        return bool(post(f"/mcp/plugins/{plugin_id(1)}", request(HANDSHAKE, "tools/list"), f'"{tool}"'))
    except LookupError:
        return False


def run(timing: Timing) -> Report:
    subprocess.run([BINARY, "build", EXAMPLES / "echo"], stdout=sys.stderr, check=True)
    rows = [["Work", "ms"]]
    report = Tables(f"{PLUGINS:,} Wasm plugins with {10 * PLUGINS:,} tools:", tables=[rows])

    def note(work: str, times: list[float], target: float | None = None) -> None:
        rows.append([work, spread(times)])
        if target:
            report.targets[f"{work}: under {target} ms"] = median(times) < target

    with tempfile.TemporaryDirectory() as folder:
        plugins, data = Path(folder, "plugins"), Path(folder, "data")
        write_plugins(plugins)
        # The host remembers a file only once it is too old to change again unnoticed.
        time.sleep(2.5)
        note("cold start to the first page of tools", [start_ms(data, plugins, first_page)[0]])
        start_ms(data, plugins, lambda post: echo(post, 0))
        report.targets["only the component that is called is compiled"] = len(list(data.glob("cache/*.cwasm"))) == 1
        warm, idle = zip(
            *(start_ms(data, plugins, lambda post: echo(post, 0)) for _ in range(3 * timing.runs)), strict=True
        )
        note("warm start to the first result", list(warm), 300)
        report.targets[f"idle in under 150 MB ({median(idle):.0f} MB)"] = median(idle) < 150

        with serving(data, plugins) as host, mortise("--plugins", EXAMPLES / "echo") as one:
            with poster(host) as post:
                note("`tools/list`, the first time after a change", [first_page(post)])
                note("`tools/list`, first page of 1,000", [first_page(post) for _ in range(50)], 5)
                note("search, the first time after a change", [search(post, 500)])
                note("search on `/mcp/compact`", [search(post, number) for number in range(101, 999, 9)], 5)
                for number in range(CALLED):
                    echo(post, number)
            note("a changed manifest is live", change_ms(host, plugins, 5 * timing.runs), 50)

            load = over_rest("One tool", "hello")
            report.cases[load.name] = measure([host, replace(one, name="1 plugin")], load, timing)
            for called in CALLED // 10, CALLED:
                paths = [f"/api/v1/tools/{plugin_id(number)}__echo/call" for number in range(called)]
                load = replace(load, name=f"{called} plugins in turn", paths=paths)
                report.cases[load.name] = measure([host], load, timing)

    among_many, alone = report.cases["One tool"]
    report.targets["a call costs within 10% of its cost with one plugin"] = among_many.cpu_us < 1.1 * alone.cpu_us
    return report
