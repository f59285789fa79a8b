"""What the plugin's `@handler` takes and returns. The host has verified the caller, whom `context` names."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from json import loads
from typing import Any, Self
from urllib.parse import parse_qsl

from componentize_py_types import Ok
from wit_world.imports import wasi_http_types as wasi

from ._errors import Error, report
from ._json import dumps
from ._wasi_http import Headers, read_body, read_headers, write_body, write_headers


@dataclass
class Request:
    method: str
    path: str
    """What follows `/plugins/<id>`, still percent-encoded."""
    query: list[tuple[str, str]] = field(default_factory=list)
    """Decoded names and values."""
    headers: Headers = field(default_factory=Headers)
    body: bytes = b""

    def parameter(self, name: str) -> str | None:
        """The first query parameter of this name."""
        return next((value for found, value in self.query if found == name), None)

    def json(self) -> Any:
        try:
            return loads(self.body)
        except ValueError as problem:
            raise Error(f"invalid JSON body: {problem}") from None


@dataclass
class Response:
    body: str | bytes | Iterable[str | bytes] = b""
    """An iterable is sent piece by piece, as it yields."""
    status: int = 200
    headers: Mapping[str, str] = field(default_factory=dict)

    @classmethod
    def json(cls, value: object, status: int = 200) -> Self:
        return cls(dumps(value), status, {"content-type": "application/json"})

    @classmethod
    def error(cls, status: int, message: str) -> Self:
        """An error in the host's own format, `{"error": {"message": …}}`."""
        return cls.json({"error": {"message": message}}, status)

    @classmethod
    def events(cls, values: Iterable[object]) -> Self:
        """Server-sent events, each with one value as JSON."""
        # The last tells nginx not to hold the events back.
        headers = {"content-type": "text/event-stream", "cache-control": "no-store", "x-accel-buffering": "no"}
        return cls((f"data: {dumps(value)}\n\n" for value in values), 200, headers)


def _dispatch(handler: Callable[[Request], Any], incoming: wasi.IncomingRequest, reply: wasi.ResponseOutparam) -> None:
    try:
        response = handler(_read(incoming))
        outgoing = _start(response)
    except BaseException as error:
        response = Response.error(500, report(error))
        outgoing = _start(response)
    body = outgoing.body()
    wasi.ResponseOutparam.set(reply, Ok(outgoing))
    pieces = [response.body] if isinstance(response.body, str | bytes) else response.body
    # An exception from here on traps, and the host breaks the connection so that a cut reply never looks whole.
    write_body(body, (piece.encode() if isinstance(piece, str) else piece for piece in pieces))


def _read(incoming: wasi.IncomingRequest) -> Request:
    method = incoming.method()
    name = method.value if isinstance(method, wasi.Method_Other) else type(method).__name__.partition("_")[2].upper()
    path, _, query = (incoming.path_with_query() or "").partition("?")
    body = b"".join(read_body(incoming.consume()))
    return Request(name, path, parse_qsl(query, keep_blank_values=True), read_headers(incoming.headers()), body)


def _start(response: object) -> wasi.OutgoingResponse:
    if not isinstance(response, Response):
        raise TypeError(f"the handler must return a Response, not {type(response).__name__}")
    if not 200 <= response.status <= 599:
        raise ValueError(f"{response.status} is not the status of a response")
    outgoing = wasi.OutgoingResponse(write_headers(response.headers))
    outgoing.set_status_code(response.status)
    return outgoing
