"""What the mock providers share: a script of answers, and a record of what was asked."""

import hashlib
import itertools
import json
import re
import threading
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

from harness.mock_server import MockServer, Reply, Request

KEY = "sk-test-0123456789"
INPUT_TOKENS, CACHED_TOKENS, OUTPUT_TOKENS = 100, 40, 7


class Refused(Exception):
    """A request that the real API answers with 400."""


def require(holds: object, message: str) -> None:
    if not holds:
        raise Refused(message)


def require_fields(value: dict[str, Any], required: str, optional: str = "") -> None:
    missing, unknown = set(required.split()) - set(value), set(value) - set(f"{required} {optional}".split())
    require(not missing and not unknown, f"missing {missing}, not permitted {unknown}")


def require_tools(tools: Sequence[tuple[str, Any]]) -> None:
    require(len({name for name, _ in tools}) == len(tools) <= 128, "tool names must be unique, and at most 128")
    for name, schema in tools:
        require(re.fullmatch(r"[a-zA-Z0-9_-]{1,64}", name), f"invalid tool name {name}")
        require(schema.get("type") == "object", f"the schema of {name} must have the type object")
        require(not {"oneOf", "anyOf", "allOf"} & set(schema), f"the schema of {name} has a union at its root")


def digest(*parts: Any) -> str:
    return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()


def pieces(text: str) -> list[str]:
    return [text[start : start + 5] for start in range(0, len(text), 5)]


@dataclass
class Call:
    name: str
    arguments: dict[str, Any] | str = field(default_factory=dict)
    """A string is sent as it is."""

    @property
    def text(self) -> str:
        return self.arguments if isinstance(self.arguments, str) else json.dumps(self.arguments, ensure_ascii=False)


@dataclass
class Say:
    text: str = ""
    calls: Sequence[Call] = ()
    reasons: bool = True
    cut_off: bool = False
    """Ends as if the limit of output tokens had been reached."""
    fails: bool = False
    """Sends an error after the text."""
    deliver: Callable[[Iterator[bytes]], Iterable[bytes]] = iter
    """Gets the encoded events, and yields them as they should reach the socket."""


@dataclass
class Seen:
    """An accepted request, in no provider's format."""

    request: Request
    body: Any
    system: str = ""
    tools: list[str] = field(default_factory=list)
    user: list[str] = field(default_factory=list)
    assistant: list[str] = field(default_factory=list)
    results: list[tuple[str, bool]] = field(default_factory=list)
    """Each text, and whether it is an error."""
    reasonings: int = 0

    @property
    def text(self) -> str:
        return self.request.body.decode()

    @property
    def prefix(self) -> str:
        return json.dumps([self.system, self.body.get("tools")])

    def add_flagged_result(self, text: Any) -> None:
        require(isinstance(text, str), "a tool's output must be text")
        self.results.append((text.removeprefix("Error: "), text.startswith("Error: ")))


Answer = Say | Reply | None
"""None drops the connection."""


class Provider(ABC):
    name: str
    path: str
    too_long: str

    def __init__(self) -> None:
        self.answers: list[Answer] = []
        self.respond: Callable[[Seen], Answer] = lambda _: self.answers.pop(0) if self.answers else Say("ok")
        self.context_bytes = 1 << 30
        self.seen: list[Seen] = []
        self.refusals: list[str] = []
        self.server = MockServer({self.path: self.serve})
        self._ids, self._lock = itertools.count(), threading.Lock()

    @property
    def settings(self) -> dict[str, Any]:
        return {"provider": self.name, "baseUrl": self.server.url, "model": "mock-model", "apiKey": KEY}

    def script(self, *answers: Answer) -> None:
        """The next answers. After them, every answer is `ok`."""
        self.answers += answers

    def new_id(self, prefix: str) -> str:
        with self._lock:
            return f"{prefix}_{next(self._ids)}"

    def serve(self, request: Request) -> Reply | None:
        if self.key_in(request) != KEY:
            return self.error(401, f"Incorrect API key provided: {self.key_in(request)}")
        if len(request.body) > self.context_bytes:
            return self.error(400, self.too_long)
        try:
            require(request.method == "POST" and request.headers["Content-Type"] == "application/json", "send JSON")
            seen = Seen(request, json.loads(request.body))
            require(seen.body["model"] == "mock-model" and seen.body["stream"] is True, "wrong model, or no stream")
            require("tools" in seen.body or "tool_choice" not in seen.body, "tool_choice needs tools")
            self.read(seen)
        except (Refused, LookupError, TypeError, ValueError) as refusal:
            self.refusals.append(repr(refusal))
            return self.error(400, str(refusal))
        self.seen.append(seen)
        answer = self.respond(seen)
        if not isinstance(answer, Say):
            return answer
        events = map(self.encode, self.stream(answer, seen))
        return Reply(answer.deliver(events), headers={"Content-Type": "text/event-stream"})

    def error(self, status: int, message: str, headers: dict[str, str] | None = None) -> Reply:
        body = {"type": "error", "error": {"type": "invalid_request_error", "message": message}}
        return Reply(json.dumps(body), status, {"Content-Type": "application/json", **(headers or {})})

    def key_in(self, request: Request) -> str:
        return request.headers.get("Authorization", "").removeprefix("Bearer ")

    def encode(self, event: Any) -> bytes:
        return f"event: {event['type']}\ndata: {json.dumps(event, ensure_ascii=False)}\n\n".encode()

    @abstractmethod
    def read(self, seen: Seen) -> None:
        """Checks the body, and fills in the rest."""

    @abstractmethod
    def stream(self, say: Say, seen: Seen) -> Iterator[Any]: ...
