"""A suite's figures, as Markdown."""

from dataclasses import dataclass, field
from statistics import median

from .load import Measurement

COLUMNS = ["Case", "Server", "Calls/s", "Range", "Ratio", "p99 ms", "CPU µs a call", "Peak MB"]


@dataclass
class Report:
    title: str
    cases: dict[str, list[Measurement]] = field(default_factory=dict)
    """In a case with several servers, the last is the baseline."""
    targets: dict[str, bool] = field(default_factory=dict)

    def markdown(self) -> str:
        rows = [COLUMNS, ["---"] * 2 + ["--:"] * (len(COLUMNS) - 2)]
        for name, measurements in self.cases.items():
            rows += [[name, *cells(each, baseline=measurements[-1])] for each in measurements]
        table = [f"| {' | '.join(row)} |" for row in rows]
        verdicts = [f"- {'Met' if met else 'Missed'}: {target}." for target, met in self.targets.items()]
        return "\n".join([self.title, "", *table, "", *verdicts])


def ratio(measurement: Measurement, baseline: Measurement) -> float:
    return measurement.calls_per_second / baseline.calls_per_second


def cells(measurement: Measurement, baseline: Measurement) -> list[str]:
    rates = [run.calls_per_second for run in measurement.runs]
    return [
        measurement.server,
        f"{measurement.calls_per_second:,.0f}",
        f"{min(rates):,.0f} to {max(rates):,.0f}",
        "" if measurement is baseline else f"{ratio(measurement, baseline):.2f}x",
        f"{median(run.p99_ms for run in measurement.runs):,.1f}",
        f"{median(run.cpu_us for run in measurement.runs):,.0f}",
        f"{measurement.peak_mb:,.0f}",
    ]
