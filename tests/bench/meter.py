"""What hosts cost a PostgreSQL server."""

import socket
import threading
from contextlib import suppress
from dataclasses import dataclass

import psutil
from harness.postgres import Postgres, psql

SETTINGS = ["shared_preload_libraries=pg_stat_statements", "max_connections=700"]


@dataclass(frozen=True)
class Cost:
    statements: float
    bytes: float
    cpu_ms: float


class Meter:
    """Bytes are counted only for the hosts that connect to `url`, which relays to the server."""

    def __init__(self, server: Postgres) -> None:
        self._server, self._bytes = server, 0
        self._listener = socket.create_server(("127.0.0.1", 0))
        self.url = server.url.replace(f":{server.port}/", f":{self._listener.getsockname()[1]}/")
        psql(server.url, "CREATE EXTENSION pg_stat_statements")
        threading.Thread(target=self._accept, daemon=True).start()

    def _accept(self) -> None:
        while True:
            ends = [self._listener.accept()[0], socket.create_connection(("127.0.0.1", self._server.port))]
            for pair in (ends, ends[::-1]):
                pair[0].setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, True)
                threading.Thread(target=self._copy, args=pair, daemon=True).start()

    def _copy(self, source: socket.socket, target: socket.socket) -> None:
        with suppress(OSError):
            while part := source.recv(1 << 16):
                self._bytes += len(part)
                target.sendall(part)
            target.shutdown(socket.SHUT_WR)

    def _cpu_ms(self) -> float:
        main, seconds = psutil.Process(self._server.process.pid), 0.0
        for process in [main, *main.children()]:
            with suppress(psutil.NoSuchProcess):
                # Its own and that of its ended children.
                seconds += sum(process.cpu_times()[:4])
        return seconds * 1e3

    def start(self) -> None:
        psql(self._server.url, "SELECT pg_stat_statements_reset()")
        self._bytes, self._cpu_at_start = 0, self._cpu_ms()

    def cost_per(self, count: float) -> Cost:
        moved, cpu_ms = self._bytes, self._cpu_ms() - self._cpu_at_start
        own = "SELECT COALESCE(SUM(calls), 0) FROM pg_stat_statements WHERE query NOT LIKE '%pg_stat_statements%'"
        return Cost(int(*psql(self._server.url, own)) / count, moved / count, cpu_ms / count)

    def connections(self) -> int:
        others = "SELECT COUNT(*) - 1 FROM pg_stat_activity WHERE backend_type = 'client backend'"
        return int(*psql(self._server.url, others))
