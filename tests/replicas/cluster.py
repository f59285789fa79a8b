"""Replicas that share a database and a secret key, and nothing else."""

import base64
import json
import os
import shutil
from contextlib import ExitStack, suppress
from pathlib import Path
from subprocess import CompletedProcess
from typing import Any

from harness.databases import sql_at
from harness.host import Argument, Host, run

from .proxy import RoundRobin

SECRET_KEY = "a secret key for the tests"


class Cluster(ExitStack):
    def __init__(self, folder: Path, database: str, compiled: Path) -> None:
        super().__init__()
        self.folder, self.database, self._compiled = folder, database, compiled
        self.env = {"MORTISE_DATABASE": database, "MORTISE_SECRET_KEY": SECRET_KEY}

    def start(self, *arguments: Argument, **env: str) -> Host:
        """One more replica, on a data folder of its own."""
        data = self.folder / os.urandom(4).hex()
        shutil.copytree(self._compiled, data / "cache", copy_function=os.link)
        return self._serve(data, *arguments, **env)

    def restart(self, replica: Host, *arguments: Argument) -> Host:
        replica.stop()
        return self._serve(replica.data, *arguments)

    def _serve(self, data: Path, *arguments: Argument, **env: str) -> Host:
        host = Host(data, arguments, {**self.env, **env})
        self.callback(host.stop)
        return host

    def balance(self, *replicas: Host) -> Host:
        proxy = RoundRobin(replicas)
        self.callback(proxy.stop)
        return proxy

    def run(self, *arguments: Argument, **env: str) -> CompletedProcess[str]:
        return run(*arguments, data=self.folder / "command", env={**os.environ, **self.env, **env})

    def sql(self, statement: str) -> list[str]:
        return sql_at(self.database, statement)

    def tables(self) -> dict[str, list[Any]]:
        """The rows in a backup made now."""
        backup = self.run("backup", "-")
        assert backup.returncode == 0, backup.stderr
        tables: dict[str, list[Any]] = {}
        for line in backup.stdout.split("\n")[2:-2]:
            record = json.loads(line.partition(" ")[2])
            if "table" in record:
                rows = tables[record["table"][0]] = []
            else:
                rows.append(record["row"])
        return tables

    def content(self) -> bytes:
        """Every value in the database, with blobs as their bytes."""
        texts = [str(value) for rows in self.tables().values() for row in rows for value in row]
        parts = [text.encode() for text in texts]
        for text in texts:
            with suppress(ValueError):
                parts.append(base64.b64decode(text))
        return b"\n".join(parts)
