"""Drives the gateway fixture, which takes the steps that it is sent."""

import json
from collections.abc import Iterator
from contextlib import closing, contextmanager
from http.client import HTTPConnection
from pathlib import Path
from typing import Any

from harness.host import REPO, TOKEN, Host
from harness.plugins import value

GATEWAY = REPO / "tests/fixtures/gateway"

Step = dict[str, Any]


def step(name: str, /, **fields: Any) -> Step:
    return {"do": name, **fields}


def call(tool: str, *steps: Step, approval: int | str | None = None) -> Step:
    """A nested call in which a gateway's tool takes `steps`."""
    return step("Call", calls=[{"name": tool, "arguments": {"steps": steps}, "approval": approval}])


def ask(tool: str, *steps: Step) -> Step:
    return step("Ask", name=tool, arguments={"steps": steps})


def ok(outcome: Any) -> Any:
    assert "ok" in outcome, outcome
    return outcome["ok"]


def error(outcome: Any) -> str:
    assert "error" in outcome, outcome
    return str(outcome["error"])


def result(outcome: Any) -> Any:
    """The outcome of the one nested call that a step made."""
    [only] = ok(outcome)
    return only


def inner(outcome: Any) -> Any:
    """The outcome of the one step that a nested call took."""
    [only] = ok(result(outcome))["outcomes"]
    return only


def bearer(token: str) -> dict[str, str]:
    return {"Authorization": f"Bearer {token}"}


def issue(host: Host, user: str, **fields: Any) -> str:
    return str(host.api("POST", "tokens", {"user": user, **fields})["token"])


def grant(host: Host, plugin: str, *rights: str) -> None:
    host.api("PUT", f"plugins/{plugin}/grant", {"rights": rights})


def set_enabled(host: Host, plugin: str, enabled: bool) -> None:
    host.api("PATCH", f"plugins/{plugin}", {"enabled": enabled})


def in_handler(host: Host, plugin: str, *steps: Step, token: str = TOKEN) -> Any:
    """The outcomes of steps taken in the plugin's HTTP handler."""
    reply = host.http.post(f"/plugins/{plugin}/steps", json=steps, headers=bearer(token))
    assert reply.status_code == 200, reply.text
    return reply.json()["outcomes"]


def in_tool(host: Host, tool: str, *steps: Step, token: str = TOKEN) -> Any:
    """The outcomes of steps taken in one of a gateway's tools."""
    reply = host.http.post(f"/api/v1/tools/{tool}/call", json={"steps": steps}, headers=bearer(token))
    return value(reply.json())["outcomes"]


@contextmanager
def streamed(host: Host, plugin: str, *steps: Step, token: str = TOKEN) -> Iterator[Iterator[Any]]:
    """The outcome of each step as the handler sends it. Leaving the block drops the connection."""
    with host.http.stream("POST", f"/plugins/{plugin}/events", json=steps, headers=bearer(token)) as reply:
        assert (reply.status_code, reply.headers["content-type"]) == (200, "text/event-stream")
        yield (json.loads(line.removeprefix("data: ")) for line in reply.iter_lines() if line)


@contextmanager
def posted(host: Host, path: str, body: Any) -> Iterator[None]:
    """Sends a request without waiting for its reply. Leaving the block drops the connection."""
    with closing(HTTPConnection(host.url.removeprefix("http://"))) as connection:
        connection.request("POST", path, json.dumps(body), bearer(TOKEN))
        yield


def write_files(folder: Path, files: dict[str, str]) -> None:
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text, encoding="utf-8")
