"""A scriptable MCP server over HTTP, in either era."""

import json
import threading
import uuid
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import Any

from clients.messages import HANDSHAKE, MODERN, Message, notification
from harness.mock_server import MockServer, Reply, Request

JSON = {"Content-Type": "application/json"}
EVENTS = {"Content-Type": "text/event-stream"}
CAPABILITIES = "io.modelcontextprotocol/clientCapabilities"


@dataclass
class Failure:
    code: int
    message: str
    data: Any = None


Outcome = Message | Failure
Handler = Callable[[Message], Outcome | Iterator[Outcome | None] | Reply | None]
"""Takes the parameters. A generator's messages go out as events, where `None` is a keep-alive."""


def text(content: str, **more: Any) -> Message:
    return {"content": [{"type": "text", "text": content}], **more}


def tool(name: str, **more: Any) -> Message:
    return {"name": name, "description": name, "inputSchema": {"type": "object"}, **more}


class McpServer:
    """Has the tool `echo`. Tests change `tools`, `calls` and `methods`, and read `messages`."""

    def __init__(self, revision: str) -> None:
        self.revision = revision
        self.tools = [tool("echo")]
        self.calls: dict[str, Handler] = {"echo": lambda params: text("echoed", structuredContent=params["arguments"])}
        self.methods: dict[str, Handler] = {
            "tools/list": lambda _: {"tools": self.tools},
            "tools/call": lambda params: self.calls[params["name"]](params),
            "resources/subscribe": lambda _: {},
            "resources/unsubscribe": lambda _: {},
        }
        self.gate: Callable[[Request], Reply | None] = lambda _: None
        """May answer in the server's place."""
        self.messages: list[Message] = []
        self.sessions: set[str] = set()
        self._pushed: list[Message] = []
        self._closed = threading.Event()
        self.http = MockServer({"/mcp": self._answer})
        self.url = f"{self.http.url}/mcp"

    def add(self, name: str, handler: Handler, **declared: Any) -> None:
        self.tools.append(tool(name, **declared))
        self.calls[name] = handler

    def received(self, method: str) -> list[Message]:
        return [message for message in self.messages if message.get("method") == method]

    def answer_to(self, request_id: str) -> Message | None:
        return next((message for message in self.messages if message.get("id") == request_id), None)

    def push(self, message: Message) -> None:
        """Sends it on the streams that belong to no call, even those that open later."""
        self._pushed.append(message)

    def close(self) -> None:
        self._closed.set()
        self.http.close()

    def _answer(self, request: Request) -> Reply | None:
        if refusal := self.gate(request):
            return refusal
        message = json.loads(request.body or b"{}")
        method, session = message.get("method"), request.headers["Mcp-Session-Id"]
        if self.revision != MODERN and method != "initialize" and session not in self.sessions:
            return Reply(status=404 if session else 400)
        if request.method == "DELETE":
            self.sessions.discard(session)
            return Reply()
        if request.method == "GET":
            return self._events(None, self._stream())
        self.messages.append(message)
        if not method or "id" not in message:
            return Reply(status=202)
        return self._run(method, message["id"], message["params"])

    def _run(self, method: str, request_id: int, params: Message) -> Reply | None:
        lists = {"listChanged": True}
        capabilities = {"tools": lists, "prompts": lists, "resources": {**lists, "subscribe": True}, "completions": {}}
        if method == "server/discover":
            return self._json(request_id, {"supportedVersions": [MODERN], "capabilities": capabilities})
        if method == "initialize":
            self.sessions.add(session := str(uuid.uuid4()))
            result = {"protocolVersion": HANDSHAKE, "capabilities": capabilities, "serverInfo": {"name": "mock"}}
            return self._json(request_id, result, {"Mcp-Session-Id": session})
        if method == "subscriptions/listen":
            return self._events(None, self._stream(notification("notifications/subscriptions/acknowledged")))
        outcome = self.methods.get(method, lambda _: Failure(-32601, "no such method"))(params)
        if isinstance(outcome, Iterator):
            return self._events(request_id, outcome)
        return self._json(request_id, outcome) if isinstance(outcome, dict | Failure) else outcome

    def _stream(self, *first: Message) -> Iterator[Message | None]:
        yield from first
        sent = 0
        while not self._closed.wait(0.05):
            unsent = self._pushed[sent:]
            sent += len(unsent)
            yield from unsent or [None]

    def _json(self, request_id: int, outcome: Outcome, headers: dict[str, str] | None = None) -> Reply:
        return Reply(encode(request_id, outcome), headers=JSON | (headers or {}))

    def _events(self, request_id: int | None, outcomes: Iterable[Outcome | None]) -> Reply:
        lines = (":" if outcome is None else f"data: {encode(request_id, outcome)}" for outcome in outcomes)
        return Reply((f"{line}\r\n\r\n".encode() for line in lines), headers=EVENTS)


def encode(request_id: int | None, outcome: Outcome) -> str:
    if isinstance(outcome, Failure):
        return json.dumps({"jsonrpc": "2.0", "id": request_id, "error": vars(outcome)})
    return json.dumps(outcome if "jsonrpc" in outcome else {"jsonrpc": "2.0", "id": request_id, "result": outcome})
