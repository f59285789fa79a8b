"""A client of the agent, and plugins to give it."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Self

import httpx
from harness.host import TOKEN, Host
from harness.plugins import EXAMPLES, write_plugin

from .providers import Call, Provider

AGENT = "mortise.agent"
MICRO = "chat/micro/turn"


@dataclass
class Turn:
    events: list[Any]

    def of(self, kind: str) -> list[Any]:
        return [event for event in self.events if event["type"] == kind]

    @property
    def text(self) -> str:
        return "".join(event["text"] for event in self.of("text_delta"))

    @property
    def done(self) -> Any:
        assert self.events[-1:] == self.of("done") and not self.of("error"), self.events
        return self.events[-1]

    @property
    def error(self) -> Any:
        assert self.events[-1:] == self.of("error") and not self.of("done"), self.events
        return self.events[-1]


@dataclass
class Agent:
    host: Host
    id: str = AGENT
    token: str = TOKEN

    def configure(self, provider: Provider, **settings: Any) -> Self:
        self.host.api("PUT", f"plugins/{self.id}/settings", {**provider.settings, **settings})
        return self

    def for_user(self, user: str, plugin: str | None = None) -> Self:
        return replace(self, token=self.host.api("POST", "tokens", {"user": user, "plugin": plugin})["token"])

    @property
    def headers(self) -> dict[str, str]:
        return {"Authorization": f"Bearer {self.token}"}

    def request(self, method: str, route: str, body: Any = None) -> httpx.Response:
        return self.host.http.request(method, f"/plugins/{self.id}/api/{route}", json=body, headers=self.headers)

    def get(self, route: str) -> Any:
        reply = self.request("GET", route)
        assert reply.is_success, reply.text
        return reply.json()

    @contextmanager
    def stream(self, message: str, route: str = "chat/turn", **fields: Any) -> Iterator[Iterator[Any]]:
        """The events as they arrive. Leaving the block drops the connection."""
        url, body = f"/plugins/{self.id}/api/{route}", {"message": message, **fields}
        with self.host.http.stream("POST", url, json=body, headers=self.headers) as reply:
            assert reply.headers["Content-Type"] == "text/event-stream", reply.read()
            yield (json.loads(line[5:]) for line in reply.iter_lines() if line.startswith("data:"))

    def turn(self, message: str = "Hello", route: str = "chat/turn", **fields: Any) -> Turn:
        with self.stream(message, route, **fields) as events:
            return Turn(list(events))

    def answer(self, approval: str, approve: bool) -> httpx.Response:
        return self.host.http.post(f"/api/v1/approvals/{approval}", json={"approve": approve}, headers=self.headers)


def until(events: Iterator[Any], kind: str) -> Any:
    return next(event for event in events if event["type"] == kind)


def skill(skill_id: str, **fields: Any) -> dict[str, Any]:
    return {"id": skill_id, "description": f"About {skill_id}.", **fields}


def write_pack(plugins: Path, plugin_id: str, *skills: Any, owner: str = AGENT) -> Path:
    """A pack of skills. If one has tools, the pack has the component of the echo example."""
    contributions = [{"point": f"{owner}/skills", "data": data} for data in skills]
    like = EXAMPLES / "echo" if any("tools" in data for data in skills) else None
    return write_plugin(plugins / plugin_id, plugin_id, like, contributes={"contributions": contributions})


ECHO_TOOL = {
    "name": "echo",
    "description": "L2-DESCRIPTION",
    "inputSchema": {"type": "object", "properties": {"text": {"type": "string"}}, "required": ["text"]},
}
LAYERED = skill(
    "invoices",
    name="Invoices",
    description="L0-DESCRIPTION",
    instructions="L1-INSTRUCTIONS",
    docs=[
        {"id": "rates", "title": "Tax rates", "description": "By country.", "text": "L15-RATES"},
        {"id": "terms", "title": "Terms", "description": "Of payment.", "text": "L15-TERMS"},
    ],
    tools=[ECHO_TOOL],
)


def activate(name: str, **more: Any) -> Call:
    return Call("activate_skill", {"skill": name, **more})


def call_tool(name: str, **arguments: Any) -> Call:
    return Call("call_tool", {"name": name, "arguments": arguments})
