"""A load balancer on loopback that sends each request, even on one connection, to the next replica."""

import itertools
import threading
from collections.abc import Sequence
from contextlib import closing, suppress
from http.client import HTTPConnection, HTTPException
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any

import httpx
from harness.host import TOKEN, Host


class RoundRobin(Host):
    """Stands in for one host."""

    def __init__(self, replicas: Sequence[Host]) -> None:
        turns = itertools.cycle([replica.url.removeprefix("http://") for replica in replicas])

        class Forward(BaseHTTPRequestHandler):
            def connect(self) -> HTTPConnection:
                while True:
                    connection = HTTPConnection(next(turns))
                    with suppress(ConnectionError):
                        connection.connect()
                        return connection

            def forward(self) -> None:
                body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
                with closing(self.connect()) as connection, suppress(OSError, HTTPException):
                    connection.request(self.command, self.path, body, dict(self.headers))
                    reply = connection.getresponse()
                    self.send_response_only(reply.status)
                    for name, text in reply.getheaders():
                        if name.lower() != "transfer-encoding":
                            self.send_header(name, text)
                    self.end_headers()
                    while part := reply.read1():
                        self.wfile.write(part)

            def __getattr__(self, name: str) -> Any:
                if name.startswith("do_"):
                    return self.forward
                raise AttributeError(name)

        self._server = ThreadingHTTPServer(("127.0.0.1", 0), Forward)
        self._server.socket.listen(128)
        threading.Thread(target=self._server.serve_forever, args=[0.05], daemon=True).start()
        self.url = f"http://127.0.0.1:{self._server.server_port}"
        headers = {"Authorization": f"Bearer {TOKEN}"}
        self.http = httpx.Client(base_url=self.url, headers=headers, timeout=120, trust_env=False)

    def stop(self) -> None:
        self.http.close()
        self._server.shutdown()
        self._server.server_close()
