"""What one replica costs the database, and what up to 100 of them do."""

import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing
from dataclasses import dataclass
from pathlib import Path
from statistics import median

from harness.host import BINARY, Host
from harness.plugins import PROBE, value, write_plugin
from harness.postgres import Postgres

from ..load import Timing
from ..meter import SETTINGS, Cost, Meter
from ..report import Report

SIZES = [2, 10, 30, 100]
CLIENTS = 16
CHANGES = 20


@dataclass
class Tables(Report):
    def add(self, *cells: object) -> None:
        self.title += f"\n| {' | '.join(map(str, cells))} |"

    def begin(self, *columns: str) -> None:
        self.title += "\n"
        self.add(*columns)
        self.add("---", *["--:"] * (len(columns) - 1))

    def markdown(self) -> str:
        return "\n".join([self.title, "", *self.verdicts()])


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


def one_replica(report: Tables, meter: Meter, host: Host, timing: Timing) -> None:
    def row(name: str, cost: Cost) -> None:
        report.add(name, f"{cost.statements:.2f}", f"{cost.bytes:,.0f}", f"{cost.cpu_ms:.2f}", meter.connections())

    report.begin("One replica", "Statements", "Bytes", "Database CPU ms", "Connections")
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


def many_replicas(report: Tables, meter: Meter, replicas: list[Host], timing: Timing) -> float:
    """Returns the seconds that the slowest change took to reach them all."""
    resting = idle(meter, timing)
    meter.start()
    changes = seconds_each(lambda number: change(replicas[0], number), CHANGES)
    changing = meter.cost_per(CHANGES)
    questions = seconds_each(lambda _: replicas[0].items("approvals"), CHANGES)
    cells = [
        f"{resting.statements:.0f}",
        f"{resting.cpu_ms:.0f}",
        f"{changing.statements:.0f}",
        f"{changing.cpu_ms:.0f}",
    ]
    times = [f"{seconds * 1e3:.0f}" for seconds in (median(changes), max(changes), median(questions))]
    report.add(len(replicas), meter.connections(), *cells, *times)
    return max(changes)


def run(timing: Timing) -> Report:
    print("Measuring replicas", file=sys.stderr)
    if not (PROBE / "plugin.wasm").exists():
        subprocess.run([BINARY, "build", PROBE], stdout=sys.stderr, check=True)
    report = Tables("## Replicas")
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
        one_replica(report, meter, alone, timing)
        alone.stop()

        columns = ["Idle statements/s", "Idle CPU ms/s", "Statements a change", "CPU ms a change"]
        report.begin("Replicas", "Connections", *columns, "Change ms", "Slowest ms", "Question ms")
        replicas: list[Host] = []
        for size in SIZES:
            replicas += [start(server.url) for _ in range(size - len(replicas))]
            slowest = many_replicas(report, meter, replicas, timing)
            if size == 10:
                report.targets["a change is in force on 10 replicas within a second"] = slowest < 1
    return report
