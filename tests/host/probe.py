"""Drives tests/fixtures/probe, a guest that takes any list of steps."""

import threading
from typing import Any

from harness.host import Host, eventually
from harness.mock_server import MockServer, Reply, Request
from harness.plugins import failure, value

Step = dict[str, Any]


def step(do: str, **fields: Any) -> Step:
    return {"do": do, **fields}


def fetch(url: str, method: str = "GET", **fields: Any) -> Step:
    return step("http", method=method, url=url, **fields)


class Probe:
    def __init__(self, host: Host, plugin_id: str = "test.probe") -> None:
        self.host = host
        self.id = plugin_id

    def call(self, tool: str, *steps: Step, **options: Any) -> Any:
        return self.host.call(f"{self.id}__{tool}", {"steps": steps, **options})

    def peek(self, *steps: Step) -> Any:
        """What each step returns in a readonly call."""
        return value(self.call("peek", *steps))["results"]

    def save(self, *steps: Step) -> Any:
        """What each step returns in a call that may write."""
        return value(self.call("save", *steps))["results"]

    def peek_error(self, *steps: Step) -> str:
        return failure(self.call("peek", *steps))

    def save_error(self, *steps: Step) -> str:
        return failure(self.call("save", *steps))

    def log(self) -> list[str]:
        return [line["message"] for line in self.host.items(f"plugins/{self.id}/logs")]


class Gate:
    """Holds each call that takes `step` in flight, until it is opened."""

    def __init__(self, mock: MockServer) -> None:
        self.step = fetch(f"{mock.url}/gate")
        self._mock = mock
        self._opened = threading.Event()
        mock.routes["/gate"] = self._hold

    def _hold(self, _: Request) -> Reply:
        self._opened.wait()
        return Reply("opened")

    def wait_for(self, calls: int) -> None:
        eventually(lambda: sum(request.path == "/gate" for request in self._mock.requests) >= calls)

    def open(self) -> None:
        self._opened.set()
