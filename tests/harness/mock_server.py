"""An HTTP server on loopback that records what it receives and answers as a test tells it to."""

import threading
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from email.message import Message
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Self


@dataclass
class Request:
    method: str
    target: str
    """The path and the query, as sent."""
    headers: Message
    body: bytes
    abandoned: threading.Event = field(default_factory=threading.Event)
    """Set once the client turns out to have closed the connection before the end of the reply."""

    @property
    def path(self) -> str:
        return self.target.partition("?")[0]


@dataclass
class Reply:
    body: str | bytes | Iterable[bytes] = b""
    """An iterable is sent piece by piece, as it yields."""
    status: int = 200
    headers: Mapping[str, str] = field(default_factory=dict)


Route = Reply | Callable[[Request], Reply | None]
"""A function may block. If it returns None, the connection is dropped without a reply."""


class MockServer:
    """Answers each path in `routes` as given there, and any other with 200 `ok`."""

    def __init__(self, routes: Mapping[str, Route] | None = None) -> None:
        self.routes = dict(routes or {})
        self.requests: list[Request] = []
        self._server = _Server(self)
        self.port = self._server.server_port
        self.url = f"http://127.0.0.1:{self.port}"
        threading.Thread(target=self._server.serve_forever, args=(0.02,), daemon=True).start()

    def answer(self, request: Request) -> Reply | None:
        self.requests.append(request)
        route = self.routes.get(request.path, Reply("ok"))
        return route(request) if callable(route) else route

    def close(self) -> None:
        self._server.shutdown()
        self._server.server_close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


class _Server(ThreadingHTTPServer):
    request_queue_size = 256

    def __init__(self, mock: MockServer) -> None:
        super().__init__(("127.0.0.1", 0), _Handler)
        self.mock = mock


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True
    server: _Server

    def exchange(self) -> None:
        request = Request(self.command, self.path, self.headers, self.read_body())
        reply = self.server.mock.answer(request)
        if reply is None:
            self.close_connection = True
            return
        try:
            self.send_reply(reply)
        except ConnectionError:
            self.close_connection = True
            request.abandoned.set()

    do_GET = do_HEAD = do_POST = do_PUT = do_PATCH = do_DELETE = do_OPTIONS = exchange

    def read_body(self) -> bytes:
        if self.headers.get("Transfer-Encoding") != "chunked":
            return self.rfile.read(int(self.headers.get("Content-Length", 0)))
        body = b""
        while size := int(self.rfile.readline(), 16):
            body += self.rfile.read(size)
            self.rfile.readline()
        self.rfile.readline()
        return body

    def send_reply(self, reply: Reply) -> None:
        body = reply.body.encode() if isinstance(reply.body, str) else reply.body
        framing = {"Content-Length": str(len(body))} if isinstance(body, bytes) else {"Transfer-Encoding": "chunked"}
        self.send_response(reply.status)
        for name, text in {**framing, **reply.headers}.items():
            self.send_header(name, text)
        self.end_headers()
        if self.command == "HEAD":
            return
        if isinstance(body, bytes):
            self.wfile.write(body)
            return
        for piece in filter(None, body):
            self.wfile.write(b"%x\r\n%s\r\n" % (len(piece), piece))
        self.wfile.write(b"0\r\n\r\n")

    def log_message(self, *_: object, **__: object) -> None:
        """`MockServer.requests` is the log."""
