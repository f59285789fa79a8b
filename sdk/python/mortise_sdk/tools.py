"""Calls to other tools: those in `permissions.tools`, and those contributed to the plugin's own points.

Each runs with its own plugin's rights. A write tool runs only once the user has approved that very call.
"""

import json
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any

from wit_world.imports import catalogue as host

from ._errors import checked
from ._json import dumps


@dataclass
class Tool:
    name: str
    wire_name: str
    """The name in a form that model APIs accept."""
    plugin: str
    description: str
    input_schema: dict[str, Any]
    readonly: bool


@dataclass
class Call:
    name: str
    arguments: Mapping[str, Any] = field(default_factory=dict)
    approval: str | None = None
    """From `request_approval`. The call waits for the user's answer."""


@dataclass
class Outcome:
    """An MCP tool result. Refusals and failures are results too."""

    content: list[dict[str, Any]]
    structured_content: Any
    is_error: bool

    @property
    def text(self) -> str:
        return "\n".join(block["text"] for block in self.content if "text" in block)


def _tool(text: str) -> Tool:
    tool = json.loads(text)
    return Tool(*(tool[key] for key in ("name", "wireName", "plugin", "description", "inputSchema", "readonly")))


def available() -> list[Tool]:
    """The tools that this call may use, without those declared in contributions."""
    return [_tool(text) for text in host.tools()]


def describe(name: str) -> Tool | None:
    """One tool by either of its names, if this call may use it."""
    text = host.describe(name)
    return None if text is None else _tool(text)


def request_approval(name: str, arguments: Mapping[str, Any]) -> str:
    """Asks the host to put one call of a write tool to the user, who answers at `/api/v1/approvals/<id>`."""
    return checked(host.request_approval, name, dumps(arguments))


def call(name: str, arguments: Mapping[str, Any] | None = None, approval: str | None = None) -> Outcome:
    return call_all([Call(name, arguments or {}, approval)])[0]


def call_all(calls: Iterable[Call]) -> list[Outcome]:
    """Makes the calls side by side, and returns their outcomes in the same order."""
    requests = [host.Request(each.name, dumps(each.arguments), each.approval) for each in calls]
    results = map(json.loads, host.call(requests))
    return [Outcome(result["content"], result.get("structuredContent"), result["isError"]) for result in results]
