"""The Skills extension and the compact endpoint, spoken by hand."""

import base64
from typing import Any

from clients.messages import MODERN, request
from harness.host import Host
from interfaces.wire import post


def ask(host: Host, method: str, path: str = "/mcp", **params: Any) -> Any:
    """The whole reply."""
    headers = {"Mcp-Name": params["uri"]} if method == "resources/read" else None
    return post(host, MODERN, request(MODERN, method, **params), path, headers).json()


def answer(host: Host, method: str, path: str = "/mcp", **params: Any) -> Any:
    reply = ask(host, method, path, **params)
    assert "result" in reply, reply
    return reply["result"]


def every(host: Host, kind: str) -> list[Any]:
    """Every page of `skills` or `resources`."""
    page = answer(host, f"{kind}/list")
    items: list[Any] = page[kind]
    while cursor := page.get("nextCursor"):
        page = answer(host, f"{kind}/list", cursor=cursor)
        items += page[kind]
    return items


def skills(host: Host) -> dict[str, Any]:
    """The skills that are not bundled, by `<contributor>/<name>`."""
    named = {skill["uri"].removeprefix("skill://").removesuffix("/SKILL.md"): skill for skill in every(host, "skills")}
    return {name: skill for name, skill in named.items() if not name.startswith("mortise.")}


def read(host: Host, uri: str) -> bytes:
    (content,) = answer(host, "resources/read", uri=uri)["contents"]
    return base64.b64decode(content["blob"]) if "blob" in content else str(content["text"]).encode()


def compact(host: Host, tool: str, /, **arguments: Any) -> Any:
    return answer(host, "tools/call", "/mcp/compact", name=tool, arguments=arguments)


def text(result: Any) -> str:
    assert not result["isError"], result
    return str(result["content"][0]["text"])
