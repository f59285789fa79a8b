"""Which database the hosts of a test use. MORTISE_TEST_DATABASE=postgres puts any suite on PostgreSQL."""

import atexit
import os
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


def sql_at(url: str, statement: str) -> list[str]:
    """The rows, with `|` between their columns."""
    if not url.startswith("sqlite:"):
        return psql(url, statement)
    with closing(sqlite3.connect(url.removeprefix("sqlite:"), timeout=60, isolation_level=None)) as database:
        return ["|".join(map(str, row)) for row in database.execute(statement)]
