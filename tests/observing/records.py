"""Reads a host's audit log and its metrics."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any
from urllib.parse import urlencode

from harness.databases import sql
from harness.host import TOKEN, Host
from openings.gateway import bearer
from prometheus_client.openmetrics.parser import text_string_to_metric_families


def audit(host: Host, **filters: Any) -> list[Any]:
    """Oldest first."""
    return host.items(f"audit?{urlencode(filters)}")[::-1]


def columns(records: list[Any], *keys: str) -> list[tuple[Any, ...]]:
    return [tuple(record[key] for key in keys) for record in records]


def samples(host: Host, token: str = TOKEN, path: str = "/metrics") -> list[Any]:
    reply = host.http.get(path, headers=bearer(token))
    assert reply.headers["content-type"].startswith("application/openmetrics-text"), reply.text
    return [sample for family in text_string_to_metric_families(reply.text) for sample in family.samples]


def metric(host: Host, name: str, **labels: str) -> float:
    return float(sum(s.value for s in samples(host) if s.name == name and labels.items() <= s.labels.items()))


@contextmanager
def unwritable_audit(host: Host) -> Iterator[None]:
    sql(host.data, "ALTER TABLE audit RENAME TO away")
    yield
    sql(host.data, "ALTER TABLE away RENAME TO audit")


def organisation(host: Host, name: str) -> str:
    """Creates it, and returns a token of its administrator `boss`."""
    host.api("POST", "organisations", {"name": name})
    reply = host.http.post(f"/orgs/{name}/api/v1/tokens", json={"user": "boss", "role": "administrator"})
    return str(reply.json()["token"])
