"""The processes under load, and what they use."""

import os
import re
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import psutil
from harness.host import Argument, Host


@dataclass
class Server:
    name: str
    url: str
    pid: int

    def cpu_seconds(self) -> float:
        times = psutil.Process(self.pid).cpu_times()
        return times.user + times.system

    def settle(self) -> None:
        """Waits, within reason, until the work left over from a run is done, so that it cannot slow the next."""
        for _ in range(50):
            before = self.cpu_seconds()
            time.sleep(0.1)
            if self.cpu_seconds() - before < 0.015:
                return

    def stop_for_peak_bytes(self) -> int:
        """The most memory that was ever resident. The server is of no use afterwards."""
        if sys.platform == "linux":
            # Here the figure from wait4 would include this process's own, from before the exec.
            status = Path(f"/proc/{self.pid}/status").read_text()
            return int(status.split("VmHWM:")[1].split()[0]) * 1024
        psutil.Process(self.pid).kill()
        return os.wait4(self.pid, 0)[2].ru_maxrss


@contextmanager
def mortise(*arguments: Argument) -> Iterator[Server]:
    """A host with an empty data folder, so that it must compile its components."""
    with tempfile.TemporaryDirectory() as folder:
        host = Host(Path(folder, "data"), arguments)
        try:
            yield Server("Mortise", host.url, host.process.pid)
        finally:
            host.stop()


@contextmanager
def program(name: str, *command: Argument) -> Iterator[Server]:
    """Any server that prints its URL on its first line."""
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            assert process.stdout
            if not (url := re.search(r"http://\S+", process.stdout.readline())):
                raise SystemExit(f"error: {name} did not start")
            yield Server(name, url.group(), process.pid)
        finally:
            process.kill()
