"""A suite's figures, as Markdown."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from statistics import median

from .load import Measurement

Table = list[list[str]]

COLUMNS = ["Case", "Server", "Calls/s", "Range", "Ratio", "p99 ms", "CPU µs a call", "Peak MB"]


@dataclass
class Report:
    title: str
    cases: dict[str, list[Measurement]] = field(default_factory=dict)
    """In a case with several servers, the last is the baseline."""
    targets: dict[str, bool] = field(default_factory=dict)
    leads: dict[str, float] = field(default_factory=dict)
    """For the chart: how many times as fast as a peer."""

    def all_tables(self) -> list[Table]:
        rows = [[name, *cells(each, measured[-1])] for name, measured in self.cases.items() for each in measured]
        return [[COLUMNS, *rows]] if rows else []

    def markdown(self) -> str:
        verdicts = [f"- {'Met' if met else 'Missed'}: {target}." for target, met in self.targets.items()]
        return "\n\n".join([self.title, *map(markdown, self.all_tables()), "\n".join(verdicts)])


@dataclass
class Tables(Report):
    """With tables of a suite's own making, each starting with its headings."""

    tables: list[Table] = field(default_factory=list)

    def all_tables(self) -> list[Table]:
        return self.tables + super().all_tables()


def markdown(table: Table) -> str:
    head, *rows = table
    alignment = [
        "--:" if all(cell[:1] in "0123456789" for cell in column) else "---" for column in zip(*rows, strict=True)
    ]
    return "\n".join(f"| {' | '.join(row)} |" for row in [head, alignment, *rows])


def spread(figures: Sequence[float]) -> str:
    """The median, with the least and the greatest."""
    middle, least, greatest = (
        f"{each:,.{1 if each < 100 else 0}f}" for each in (median(figures), min(figures), max(figures))
    )
    return f"{middle} ({least} to {greatest})" if len(figures) > 1 else middle


def ratio(measurement: Measurement, baseline: Measurement) -> float:
    return measurement.calls_per_second / baseline.calls_per_second


def cells(measurement: Measurement, baseline: Measurement) -> list[str]:
    rates = [run.calls_per_second for run in measurement.runs]
    return [
        measurement.server,
        f"{measurement.calls_per_second:,.0f}",
        f"{min(rates):,.0f} to {max(rates):,.0f}",
        "" if measurement is baseline else f"{ratio(measurement, baseline):.2f}x",
        f"{measurement.p99_ms:,.1f}",
        f"{measurement.cpu_us:,.0f}",
        f"{measurement.peak_mb:,.0f}",
    ]
