"""Packing, installing and starting, at the usual size and at ten times that."""

import json
import random
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import median

from harness.host import BINARY, Argument, Host
from harness.host import run as mortise
from harness.plugins import EXAMPLES, value, write_plugin
from packages.archives import manifest, sealed

from ..load import Timing
from ..report import Report, Tables, spread

FILES = 100
FILE_BYTES = 50_000
PLUGINS = 100
TARGET_GROWTH = 12


def milliseconds(*arguments: Argument, data: Path) -> float:
    began = time.perf_counter()
    done = mortise(*arguments, data=data)
    elapsed = time.perf_counter() - began
    if done.returncode:
        raise SystemExit(f"error: mortise {arguments[0]} failed:\n{done.stdout}{done.stderr}")
    return elapsed * 1e3


def write_source(folder: Path, files: int) -> Path:
    """The echo component, with files that compress to about half."""
    chance = random.Random(files)
    write_plugin(folder, "bench.echo", EXAMPLES / "echo")
    for number in range(files):
        (folder / f"{number}.txt").write_text(chance.randbytes(FILE_BYTES // 2).hex())
    return folder


def pack_and_install(folder: Path, files: int, runs: int) -> tuple[int, list[float], list[float]]:
    source, package = write_source(folder / f"source-{files}", files), folder / f"{files}.mortise"
    packs, installs = [], []
    for number in range(runs):
        data = folder / f"data-{files}-{number}"
        packs.append(milliseconds("pack", source, "-o", package, data=data))
        installs.append(milliseconds("install", package, data=data))
        value(json.loads(mortise("call", "bench.echo__echo", '{"text": "hi"}', data=data).stdout))
    return package.stat().st_size, packs, installs


def warm_starts(folder: Path, count: int, runs: int) -> tuple[list[float], list[float]]:
    """Of `mortise call`, with `count` plugins installed and with the same ones in a folder."""
    keys = json.loads((EXAMPLES / "echo/manifest.json").read_text())
    component = ("plugin.wasm", (EXAMPLES / "echo/plugin.wasm").read_bytes())
    host, plugins = Host(folder / f"installed-{count}", []), folder / f"plugins-{count}"
    try:
        for name in (f"bench.p{number}" for number in range(count)):
            package = sealed(manifest(**keys | {"id": name}), component)
            host.http.post("/api/v1/packages", content=package).raise_for_status()
            write_plugin(plugins / name, name, EXAMPLES / "echo")
    finally:
        host.stop()
    call = ["call", "bench.p0__echo", '{"text": "hi"}']
    rounds = [
        (milliseconds(*call, data=host.data), milliseconds(*call, "--plugins", plugins, data=folder / "folders"))
        for _ in range(runs + 1)
    ]
    return [installed for installed, _ in rounds[1:]], [folders for _, folders in rounds[1:]]


def run(timing: Timing) -> Report:
    subprocess.run([BINARY, "build", EXAMPLES / "echo"], stdout=sys.stderr, check=True)
    with tempfile.TemporaryDirectory() as folder:
        sizes = {files: pack_and_install(Path(folder), files, timing.runs) for files in (FILES, 10 * FILES)}
        starts = {count: warm_starts(Path(folder), count, timing.runs) for count in (PLUGINS, 10 * PLUGINS)}
    commands = [["Files", "Package MB", "pack ms", "install ms, into an empty data folder"]]
    commands += [[f"{n:,}", f"{size / 1e6:.1f}", *map(spread, times)] for n, (size, *times) in sizes.items()]
    starting = [["Plugins", "Start and call ms, installed", "The same, from folders"]]
    starting += [[f"{count:,}", *map(spread, times)] for count, times in starts.items()]
    (_, *usual), (_, *larger) = sizes.values()
    installed, from_folders = map(median, starts[10 * PLUGINS])
    report = Tables("Packages, by whole commands:", tables=[commands, starting])
    for name, small, large in zip(["pack", "install"], usual, larger, strict=True):
        target = f"ten times the files take {name} at most {TARGET_GROWTH} times as long"
        report.targets[target] = median(large) <= TARGET_GROWTH * median(small)
    report.targets["installed plugins start no slower than folders"] = installed <= from_folders
    return report
