"""A call through the library, beside a bare fresh instance of the same component."""

import json
import subprocess
import sys
from pathlib import Path
from statistics import median

from harness.host import BINARY
from harness.plugins import EXAMPLES

from ..load import Timing
from ..report import Tables, spread

# tests/bench/library, which tests/bench/run builds beside the host.
PROGRAM = Path(BINARY).with_name("bench-library")


def run(timing: Timing) -> Tables:
    subprocess.run([BINARY, "build", EXAMPLES / "echo"], stdout=sys.stderr, check=True)
    rows = [["Text", "`Runtime::call` µs", "Bare instance µs", "Ratio"]]
    report = Tables("Through the library, one call at a time:", tables=[rows])
    for size in 5, 1_000, 100_000:
        command = [PROGRAM, EXAMPLES / "echo", str(size), str(timing.seconds), str(timing.runs)]
        ours, bare = zip(*json.loads(subprocess.check_output(list(map(str, command)))), strict=True)
        rows.append([f"{size:,} bytes", spread(ours), spread(bare), f"{median(ours) / median(bare):.2f}x"])
        report.targets[f"within 2x of a bare instance at {size:,} bytes"] = median(ours) <= 2 * median(bare)
    return report
