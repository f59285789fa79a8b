import argparse
import importlib
import pkgutil
import platform
import sys
from pathlib import Path

import psutil

from . import suites
from .chart import chart
from .load import Timing
from .report import Report


def main() -> int:
    known = [module.name for module in pkgutil.iter_modules(suites.__path__)]
    parser = argparse.ArgumentParser("tests/bench/run", description="Exits with 1 on a wrong reply or a missed target.")
    parser.add_argument("suite", nargs="*", default=known, help=f"any of: {', '.join(known)} (default: all)")
    parser.add_argument("--seconds", type=int, default=3, help="length of each run (default: 3)")
    parser.add_argument("--runs", type=int, default=3, help="runs of each server in each case (default: 3)")
    parser.add_argument("--chart", type=Path, metavar="FILE", help="also draw the leads over peers, as SVG")
    options = parser.parse_args()
    if unknown := [name for name in options.suite if name not in known]:
        parser.error(f"there is no suite {unknown[0]!r}; the suites are {', '.join(known)}")
    if min(options.seconds, options.runs) < 1:
        parser.error("--seconds and --runs must be at least 1")

    machine = f"{platform.system()} {platform.machine()}, {psutil.cpu_count()} cores"
    busy = psutil.cpu_percent(interval=1)
    print(f"{machine}, {busy:.0f}% busy beforehand. Median of {options.runs} runs of {options.seconds} s.", flush=True)
    met, leads = True, dict[str, float]()
    for name in options.suite:
        report: Report = importlib.import_module(f"{suites.__name__}.{name}").run(Timing(options.seconds, options.runs))
        print(f"\n{report.markdown()}", flush=True)
        met &= all(report.targets.values())
        leads |= report.leads
    if options.chart and leads:
        options.chart.write_text(chart(leads))
    return 0 if met else 1


sys.exit(main())
