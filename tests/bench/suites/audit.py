"""What the audit log adds to a call, and how long a search takes among ten million records."""

import sqlite3
import subprocess
import sys
import tempfile
import time
from contextlib import closing
from dataclasses import replace
from pathlib import Path
from statistics import median

from harness.host import BINARY, Host
from harness.plugins import EXAMPLES

from ..load import Timing, measure, run_once
from ..report import Report, Tables, ratio
from ..servers import Server, mortise
from .echo import over_mcp

RECORDS = 10_000_000
TARGET_RATIO = 0.95
TARGET_MS = 250
ECHO = ("--plugins", EXAMPLES / "echo")
LOAD = over_mcp("Echo over MCP", "hello")
SEARCHES = {"": 200, "plugin=example.echo": 200, "kind=administration": 1, "user=nobody": 0, "q=nothing": 0}
"""Each query, with the records on its first page."""


def fill(host: Host, timing: Timing) -> None:
    """Makes real records, and copies their rows. The copies overlap in time, as those of many replicas would."""
    host.api("POST", "tokens", {"user": "ann"})
    run_once(Server("Mortise", host.url, host.process.pid), LOAD, 3 * timing.seconds)
    host.api("GET", "audit?limit=1")
    [calls] = [int(line.split()[-1]) for line in host.http.get("/metrics").text.splitlines() if '"ok"}' in line]
    with closing(sqlite3.connect(host.data / "mortise.db", timeout=60)) as database, database:
        database.execute("CREATE TEMP TABLE made AS SELECT * FROM audit WHERE names LIKE '%example.echo%'")
        for _ in range(RECORDS // calls):
            database.execute("UPDATE made SET id = id + 1")
            database.execute("INSERT INTO audit SELECT * FROM made")


def search_ms(host: Host, query: str) -> float:
    start = time.perf_counter()
    assert len(host.api("GET", f"audit?{query}")["items"]) == SEARCHES[query]
    return (time.perf_counter() - start) * 1e3


def run(timing: Timing) -> Report:
    subprocess.run([BINARY, "build", EXAMPLES / "echo"], stdout=sys.stderr, check=True)
    report = Tables("The audit log:")
    with mortise(*ECHO) as on, mortise(*ECHO, "--audit=off") as off:
        pair = measure([replace(on, name="Audit on"), replace(off, name="Audit off")], LOAD, timing)
    report.cases[LOAD.name] = pair
    with tempfile.TemporaryDirectory() as folder:
        host = Host(Path(folder, "data"), ECHO)
        try:
            fill(host, timing)
            searches = {query: median(search_ms(host, query) for _ in range(5)) for query in SEARCHES}
        finally:
            host.stop()
    rows = [[f"`audit?{query}`", f"{ms:.0f}"] for query, ms in searches.items()]
    report.tables.append([[f"Search of {RECORDS:,} records", "ms"], *rows])
    report.targets = {
        f"{TARGET_RATIO:.0%} of the calls/s without it": ratio(*pair) >= TARGET_RATIO,
        f"each search under {TARGET_MS} ms": max(searches.values()) < TARGET_MS,
    }
    return report
