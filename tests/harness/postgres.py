"""A PostgreSQL server of the tests' own, on loopback."""

import os
import pwd
import shutil
import signal
import socket
import subprocess
import tempfile
import time
import uuid
from pathlib import Path
from typing import Any

PASSWORD = "database-canary"
_OWNER = pwd.getpwnam("nobody") if os.geteuid() == 0 else pwd.getpwuid(os.geteuid())
# PostgreSQL refuses to run as root.
_AS_OWNER: dict[str, Any] = {"user": _OWNER.pw_uid, "group": _OWNER.pw_gid, "cwd": "/"}


def _program(name: str) -> Path:
    server = shutil.which("postgres")
    assert server, "PostgreSQL is not on PATH; tests/run installs it"
    return Path(server).resolve().with_name(name)


def psql(url: str, statement: str) -> list[str]:
    command: list[str | Path] = [_program("psql"), "-XAtq", "--command", statement, url]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stderr
    return done.stdout.splitlines()


class Postgres:
    def __init__(self, *settings: str, parent: Path | None = None) -> None:
        self.folder = Path(tempfile.mkdtemp(prefix="mortise-postgres-", dir=parent))
        os.chown(self.folder, _OWNER.pw_uid, _OWNER.pw_gid)
        (self.folder / "password").write_text(PASSWORD)
        # A language's collation, as most real servers have, sorts text differently from SQLite.
        language = ["--locale=C", "--encoding=UTF8", "--locale-provider=icu", "--icu-locale=en"]
        access = ["--username=mortise", "--auth=password", f"--pwfile={self.folder}/password"]
        initialise: list[str | Path] = [_program("initdb"), "--no-sync", *language, *access, self.folder / "data"]
        subprocess.run(initialise, stdout=subprocess.DEVNULL, check=True, **_AS_OWNER)
        with socket.create_server(("127.0.0.1", 0)) as free:
            self.port = free.getsockname()[1]
        self.url = f"postgres://mortise:{PASSWORD}@127.0.0.1:{self.port}/postgres"
        self._settings = [f"port={self.port}", "listen_addresses=127.0.0.1", "unix_socket_directories=", *settings]
        self.start()

    def start(self) -> None:
        flags = [f"--{setting}" for setting in self._settings]
        with (self.folder / "log").open("a") as log:
            command: list[str | Path] = [_program("postgres"), "-D", self.folder / "data", *flags]
            self.process = subprocess.Popen(command, stdout=log, stderr=log, **_AS_OWNER)
        while subprocess.run([_program("pg_isready"), "--quiet", "--dbname", self.url], check=False).returncode:
            assert self.process.poll() is None, (self.folder / "log").read_text()
            time.sleep(0.05)

    def stop(self, crash: bool = True) -> None:
        self.process.send_signal(signal.SIGQUIT if crash else signal.SIGINT)
        self.process.wait()

    def close(self) -> None:
        self.stop()
        shutil.rmtree(self.folder)

    def new_database(self) -> str:
        """The URL of an empty schema, which is much quicker to make than a database."""
        name = f"test_{uuid.uuid4().hex}"
        psql(self.url, f"CREATE SCHEMA {name}")
        return f"{self.url}?options=-csearch_path%3D{name}"
