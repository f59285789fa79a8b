"""A 2026-07-28 client of the host, and ways to wait for a plugin's server."""

from typing import Any

from clients.messages import MODERN, Message, headers_for, request
from harness.host import Host, eventually
from interfaces.wire import events

ASKABLE: Message = {"io.modelcontextprotocol/clientCapabilities": {"elicitation": {}, "sampling": {}, "roots": {}}}


def exchange(host: Host, method: str, path: str = "/mcp", token: str | None = None, **params: Any) -> list[Message]:
    """All that comes back: any notifications, then the response."""
    message = request(MODERN, method, **params)
    headers = headers_for(MODERN, message)
    headers |= {"Mcp-Name": params["uri"]} if "uri" in params else {}
    headers |= {"Authorization": f"Bearer {token}"} if token else {}
    reply = host.http.post(path, json=message, headers=headers)
    return list(events(reply)) if "event-stream" in reply.headers["content-type"] else [reply.json()]


def ask(host: Host, method: str, path: str = "/mcp", **params: Any) -> Any:
    response = exchange(host, method, path, **params)[-1]
    assert "result" in response, response
    return response["result"]


def accept(question: Message, **content: Any) -> Message:
    """The parameters that answer an `input_required` result."""
    answers = {key: {"action": "accept", "content": content} for key in question["inputRequests"]}
    return {"inputResponses": answers, **{key: question[key] for key in ["requestState"] if key in question}}


def reach(host: Host, plugin: str, state: str) -> str:
    """Waits for a state of the connection, and returns its reason."""
    health = eventually(lambda: (now := host.plugin(plugin)["health"])["state"] == state and now, 90)
    return str(health.get("reason"))


def log(host: Host, plugin: str) -> str:
    return "\n".join(line["message"] for line in host.items(f"plugins/{plugin}/logs"))
