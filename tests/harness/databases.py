"""Which database the hosts of a test use. MORTISE_TEST_DATABASE=postgres puts any suite on PostgreSQL."""

import atexit
import os
import re
import sqlite3
import threading
from contextlib import closing
from functools import cache
from pathlib import Path

from .postgres import Postgres, psql

SWITCH = "MORTISE_TEST_DATABASE"
_urls: dict[Path, str] = {}
_turn = threading.Lock()


@cache
def shared_postgres() -> Postgres:
    server = Postgres("fsync=off", "max_connections=300")
    atexit.register(server.close)
    return server


def database_of(data: Path) -> dict[str, str]:
    """The environment for the hosts on one data folder."""
    if os.environ.get(SWITCH) != "postgres":
        return {}
    with _turn:
        if data not in _urls:
            _urls[data] = shared_postgres().new_database()
    return {"MORTISE_DATABASE": _urls[data]}


def sql(data: Path, statement: str) -> list[str]:
    return sql_at(database_of(data).get("MORTISE_DATABASE", f"sqlite:{data}/mortise.db"), statement)


def stored_bytes(data: Path) -> bytes:
    """All that the folder's database holds, to search for what must not be there."""
    if not database_of(data):
        return b"".join(file.read_bytes() for file in data.glob("mortise.db*"))
    tables = sql(data, "SELECT tablename FROM pg_tables WHERE schemaname = current_schema()")
    text = "\n".join(row for table in tables for row in sql(data, f"SELECT * FROM {table}"))
    return text.encode() + b"".join(map(bytes.fromhex, re.findall(r"\\x((?:[0-9a-f]{2})+)", text)))


def sql_at(url: str, statement: str) -> list[str]:
    """The rows, with `|` between their columns."""
    if not url.startswith("sqlite:"):
        return psql(url, statement)
    with closing(sqlite3.connect(url.removeprefix("sqlite:"), timeout=60, isolation_level=None)) as database:
        return ["|".join(map(str, row)) for row in database.execute(statement)]
