"""The package commands, run as a user would, with no terminal."""

import json
import os
import subprocess
from pathlib import Path
from typing import Any

from harness.host import TOKEN, Argument, Host, run
from harness.plugins import EXAMPLES, write_plugin

NOTES = "acme.notes"


class Commands:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.data = folder / "data"
        self.env = {**os.environ, "MORTISE_TOKEN": TOKEN, "DOCKER_CONFIG": str(folder)}

    def run(self, *arguments: Argument) -> subprocess.CompletedProcess[str]:
        return run(*arguments, data=self.data, cwd=self.folder, env=self.env, stdin=subprocess.DEVNULL)

    def ok(self, *arguments: Argument) -> Any:
        """The JSON that a command prints, which must succeed."""
        done = self.run(*arguments, "--json")
        assert done.returncode == 0, done.stderr + done.stdout
        return json.loads(done.stdout)

    def refused(self, *arguments: Argument, status: int = 2) -> str:
        done = self.run(*arguments)
        assert done.returncode == status, done.stderr + done.stdout
        return done.stderr

    def installed(self) -> dict[str, str]:
        """The version of each plugin that is not bundled."""
        return {plugin["id"]: plugin["version"] for plugin in self.ok("list")["items"] if not plugin["bundled"]}

    def key(self, name: str, trusted: bool = True) -> Path:
        self.ok("keygen", name)
        if trusted:
            self.ok("trust", f"{name}.pub")
        return self.folder / name

    def package(
        self, plugin_id: str, version: str = "1.0.0", like: Path | None = None, key: Path | None = None, **manifest: Any
    ) -> Path:
        name = f"{plugin_id}-{version}-{key.name if key else 'unsigned'}"
        source = write_plugin(self.folder / "sources" / name, plugin_id, like, version=version, **manifest)
        self.ok("pack", source, "-o", name)
        if key:
            self.ok("sign", name, "--key", key)
        return self.folder / name

    def notes(self, version: str = "1.0.0", key: Path | None = None, **manifest: Any) -> Path:
        return self.package(NOTES, version, EXAMPLES / "notes", key, **manifest)

    def stored_notes(self) -> str:
        return json.dumps(self.ok("call", f"{NOTES}__list_notes")["structuredContent"])


def upload(host: Host, package: Path | bytes, **options: Any) -> Any:
    content = package if isinstance(package, bytes) else package.read_bytes()
    return host.http.post("/api/v1/packages", content=content, params=options)
