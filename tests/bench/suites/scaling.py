"""Work at its usual size and at ten times that."""

import json
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from itertools import count
from pathlib import Path
from statistics import median
from typing import Any

from agent.client import MICRO
from agent.providers import Say
from harness.host import BINARY, Host
from harness.mock_server import Reply
from harness.plugins import EXAMPLES, value, write_plugin
from openings.gateway import GATEWAY, in_handler, in_tool, ok, step

from ..load import Timing
from ..report import Tables, spread
from .agent import MARK, SENTENCE, agent_with, typical_skill

# Does the work once, and says whether its result was right.
Work = Callable[[], bool]
ROW = json.dumps({"item": "Pallet", "count": 40, "note": SENTENCE})


@contextmanager
def host_with(plugin_id: str, like: Path, **manifest: Any) -> Iterator[Host]:
    with tempfile.TemporaryDirectory() as folder:
        plugin = write_plugin(Path(folder, "plugin"), plugin_id, like, **manifest)
        host = Host(Path(folder, "data"), ["--plugins", plugin, "--grant", plugin_id])
        try:
            yield host
        finally:
            host.stop()


@contextmanager
def shop_with(rows: int) -> Iterator[Host]:
    """A plugin that has stored these rows, and reads them as a satellite too."""
    tools = json.loads((GATEWAY / "manifest.json").read_text())["contributes"]
    contributes = {**tools, "satellites": [{"name": "orders", "prefix": "order/"}]}
    permissions = {"storage": True, "satellites": ["orders"]}
    with host_with("shop", GATEWAY, permissions=permissions, contributes=contributes) as host:
        ok(*in_handler(host, "shop", step("Store", entries={f"order/admin/{n}": ROW for n in range(rows)})))
        yield host


@contextmanager
def reading_one(rows: int) -> Iterator[Work]:
    with shop_with(rows) as host:
        yield lambda: "Pallet" in str(ok(*in_tool(host, "shop__look", step("Load", key=f"order/admin/{rows // 2}"))))


@contextmanager
def writing_one(rows: int) -> Iterator[Work]:
    keys = (f"order/admin/new{n}" for n in count())
    with shop_with(rows) as host:
        yield lambda: "ok" in in_tool(host, "shop__act", step("Store", entries={next(keys): ROW}))[0]


@contextmanager
def reading_a_satellite(rows: int) -> Iterator[Work]:
    with shop_with(rows) as host:
        yield lambda: len(ok(*in_tool(host, "shop__look", step("Rows", name="orders")))) == rows


@contextmanager
def listing_notes(notes: int) -> Iterator[Work]:
    with host_with("notes", EXAMPLES / "notes") as host:
        for _ in range(notes):
            value(host.call("notes__add_note", {"text": SENTENCE}))
        yield lambda: len(value(host.call("notes__list_notes"))["notes"]) == notes


@contextmanager
def micro_turn(skills: int) -> Iterator[Work]:
    context = SENTENCE * (skills // 7)
    with agent_with([typical_skill(number) for number in range(skills)]) as (agent, model):
        agent.configure(model, microTurnsPerMinute=100_000).turn()
        events = b"".join(map(model.encode, model.stream(Say(MARK, reasons=False), model.seen[-1])))
        model.server.routes[model.path] = Reply(events, headers={"Content-Type": "text/event-stream"})
        yield lambda: agent.turn("Go on.", MICRO, context=context).text == MARK


@contextmanager
def importing(operations: int) -> Iterator[Work]:
    def path(number: int) -> dict[str, Any]:
        schema = {"type": "object", "properties": {f"field{number}_{n}": {"type": "string"} for n in range(10)}}
        content = {"content": {"application/json": {"schema": schema}}}
        responses = {"200": {"description": "Done.", **content}}
        return {
            "post": {"operationId": f"op{number}", "summary": SENTENCE, "requestBody": content, "responses": responses}
        }

    document = {
        "openapi": "3.1.0",
        "info": {"title": "Ledger", "version": "1"},
        "servers": [{"url": "https://ledger.invalid"}],
        "paths": {f"/things{number}": path(number) for number in range(operations)},
    }
    with host_with("echo", EXAMPLES / "echo") as host:

        def work() -> bool:
            imported = host.api("POST", "imports/openapi", {"document": document})
            host.api("DELETE", f"plugins/{imported['id']}")
            return len(imported["tools"]) == operations

        yield work


CASES: list[tuple[str, str, int, Callable[[int], AbstractContextManager[Work]]]] = [
    ("Micro turn, with 10 bytes of context for each skill", "skills", 100, micro_turn),
    ("Reading one key", "keys", 500, reading_one),
    ("Writing one key, durably and audited", "keys", 500, writing_one),
    ("Listing every note", "notes", 500, listing_notes),
    ("Reading a whole satellite", "rows", 500, reading_a_satellite),
    ("Importing OpenAPI, and deleting the plugin", "operations", 100, importing),
]


def times_ms(name: str, work: Work, timing: Timing) -> list[float]:
    times = []
    for _ in range(1 + 5 * timing.runs):
        start = time.perf_counter()
        if not work():
            raise SystemExit(f"error: {name!r} gave a wrong result")
        times.append((time.perf_counter() - start) * 1e3)
    return times[1:]


def run(timing: Timing) -> Tables:
    for plugin in EXAMPLES / "echo", EXAMPLES / "notes", GATEWAY:
        subprocess.run([BINARY, "build", plugin], stdout=sys.stderr, check=True)
    rows = [["Work", "Usual size", "ms", "ms at ten times that", "Growth"]]
    report = Tables("Over REST, one request at a time, with a Python client's own time:", tables=[rows])
    for name, unit, size, prepare in CASES:
        measured = []
        for scale in 1, 10:
            with prepare(size * scale) as work:
                measured.append(times_ms(name, work, timing))
        growth = median(measured[1]) / median(measured[0])
        rows.append([name, f"{size} {unit}", *map(spread, measured), f"{growth:.1f}x"])
        # Gaps under 15% are noise.
        report.targets[f"{name}: grows no faster than the work"] = growth < 11.5
    return report
