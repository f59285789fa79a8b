"""What one replica costs the database, and what up to 100 of them do."""

import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing
from pathlib import Path
from statistics import median

from harness.host import BINARY, Host
from harness.plugins import PROBE, value, write_plugin
from harness.postgres import Postgres

from ..load import Timing
from ..meter import SETTINGS, Cost, Meter
from ..report import Report, Table, Tables

SIZES = [2, 10, 30, 100]
CLIENTS = 16
CHANGES = 20


def take(host: Host, tool: str, **step: object) -> None:
    value(host.call(f"test.probe__{tool}", {"steps": [step]}))


def change(host: Host, number: int) -> None:
    host.api("PATCH", "plugins/mortise.formula-tips", {"enabled": number % 2 == 1})


def seconds_each(work: Callable[[int], object], times: int, clients: int = 1) -> list[float]:
    def timed(number: int) -> float:
        start = time.perf_counter()
        work(number)
        return time.perf_counter() - start

    with ThreadPoolExecutor(clients) as pool:
        return list(pool.map(timed, range(times)))


def idle(meter: Meter, timing: Timing) -> Cost:
    meter.start()
    time.sleep(seconds := timing.seconds * timing.runs)
    return meter.cost_per(seconds)


def one_replica(meter: Meter, host: Host, timing: Timing) -> Table:
    table = [["One replica", "Statements", "Bytes", "Database CPU ms", "Connections"]]

    def row(name: str, cost: Cost) -> None:
        figures = [f"{cost.statements:.2f}", f"{cost.bytes:,.0f}", f"{cost.cpu_ms:.2f}", str(meter.connections())]
        table.append([name, *figures])

    row("a second of idling", idle(meter, timing))
    cases: list[tuple[str, Callable[[int], object], int]] = [
        ("a readonly call", lambda _: take(host, "peek", do="return", value=1), CLIENTS),
        ("a call that reads a key", lambda n: take(host, "peek", do="get", key=str(n)), CLIENTS),
        ("a call that writes a key", lambda n: take(host, "save", do="set", key=str(n), value=n), CLIENTS),
        ("the same from one client", lambda n: take(host, "save", do="set", key=str(n), value=0), 1),
        ("an administrator's change", lambda n: change(host, n), 1),
    ]
    for name, work, clients in cases:
        meter.start()
        row(name, meter.cost_per(len(seconds_each(work, 100 * clients, clients))))
    return table


def many_replicas(meter: Meter, replicas: list[Host], timing: Timing) -> dict[str, float]:
    resting = idle(meter, timing)
    meter.start()
    changes = seconds_each(lambda number: change(replicas[0], number), CHANGES)
    changing = meter.cost_per(CHANGES)
    questions = seconds_each(lambda _: replicas[0].items("approvals"), CHANGES)
    return {
        "Replicas": len(replicas),
        "Connections": meter.connections(),
        "Idle: statements/s": resting.statements,
        "Idle: CPU ms/s": resting.cpu_ms,
        "Change: statements": changing.statements,
        "Change: CPU ms": changing.cpu_ms,
        "Change: ms": median(changes) * 1e3,
        "Slowest: ms": max(changes) * 1e3,
        "Question: ms": median(questions) * 1e3,
    }


def run(timing: Timing) -> Report:
    print("Measuring replicas", file=sys.stderr)
    if not (PROBE / "plugin.wasm").exists():
        subprocess.run([BINARY, "build", PROBE], stdout=sys.stderr, check=True)
    report = Tables("Replicas on PostgreSQL:")
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        server = stack.enter_context(closing(Postgres(*SETTINGS)))
        meter = Meter(server)

        def start(url: str, *arguments: str) -> Host:
            host = Host(folder / "data", arguments, {"MORTISE_DATABASE": url})
            stack.callback(host.stop)
            return host

        probe = write_plugin(folder / "probe", "test.probe", like=PROBE, permissions={"storage": True})
        alone = start(meter.url, f"--plugins={probe}", "--grant=test.probe")
        take(alone, "peek", do="return", value=1)
        report.tables.append(one_replica(meter, alone, timing))
        alone.stop()

        replicas: list[Host] = []
        rows = {}
        for size in SIZES:
            replicas += [start(server.url) for _ in range(size - len(replicas))]
            rows[size] = many_replicas(meter, replicas, timing)
    report.tables.append([list(rows[10]), *([f"{figure:,.0f}" for figure in row.values()] for row in rows.values())])
    report.targets["a change is in force on every replica within a second"] = all(
        row["Slowest: ms"] < 1000 for row in rows.values()
    )
    return report
