"""A running `mortise serve`, and one-off commands."""

import json
import os
import re
import subprocess
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, TypeVar

import httpx

from .databases import database_of

REPO = Path(__file__).resolve().parents[2]
BINARY = os.environ["MORTISE_BIN"]
TOKEN = "test-token"

T = TypeVar("T")
Argument = str | Path


def run(*arguments: Argument, data: Path, **options: Any) -> subprocess.CompletedProcess[str]:
    command = [BINARY, *map(str, arguments), "--data", str(data)]
    options["env"] = {**database_of(data), **options.get("env", os.environ)}
    return subprocess.run(command, capture_output=True, text=True, timeout=300, check=False, **options)


def shared_code_cache(otherwise: Path) -> str:
    """Where tests/run has left the compiled examples. Python and JavaScript take long to compile."""
    return os.environ.get("TEST_CODE_CACHE", str(otherwise / "code"))


def eventually(observe: Callable[[], T], seconds: float = 30) -> T:
    """Returns the first true value that `observe` gives."""
    deadline = time.monotonic() + seconds
    while not (value := observe()):
        assert time.monotonic() < deadline, f"still {value!r} after {seconds} s"
        time.sleep(0.02)
    return value


class Host:
    def __init__(self, data: Path, arguments: Sequence[Argument], env: dict[str, str] | None = None) -> None:
        self.data = data
        self.log = data.with_name(f"{data.name}-{time.monotonic_ns()}.log")
        listen = [] if "--listen" in arguments else ["--listen", "127.0.0.1:0"]
        command = [BINARY, "serve", *listen, "--data", str(data), *map(str, arguments)]
        environment = {**os.environ, "MORTISE_ADMIN_TOKEN": TOKEN, **database_of(data), **(env or {})}
        with self.log.open("w") as log:
            self.process = subprocess.Popen(command, stdout=subprocess.PIPE, stderr=log, text=True, env=environment)
        assert self.process.stdout
        listening = re.search(r"http://\S+", self.process.stdout.readline())
        assert listening, self.log.read_text()
        self.url = listening.group()
        self.http = httpx.Client(
            base_url=self.url,
            headers={"Authorization": f"Bearer {TOKEN}"},
            timeout=120,
            limits=httpx.Limits(max_connections=None),
            trust_env=False,
        )

    def stop(self) -> None:
        self.http.close()
        if self.process.stdout and not self.process.stdout.closed:
            self.process.kill()
            self.process.communicate()

    def api(self, method: str, path: str, body: Any = None) -> Any:
        """A request under /api/v1 that must succeed."""
        reply = self.http.request(method, f"/api/v1/{path}", content=None if body is None else json.dumps(body))
        assert reply.is_success, reply.text
        return reply.json() if reply.content else None

    def items(self, path: str) -> list[Any]:
        """Every page of a list."""
        page = self.api("GET", path)
        items: list[Any] = page["items"]
        while page.get("nextCursor"):
            page = self.api("GET", f"{path}{'&' if '?' in path else '?'}cursor={page['nextCursor']}")
            items += page["items"]
        return items

    def plugin(self, plugin_id: str) -> Any:
        return self.api("GET", f"plugins/{plugin_id}")

    def call(self, tool: str, arguments: Any = None) -> Any:
        """The MCP result object of a call over REST."""
        return self.api("POST", f"tools/{tool}/call", arguments or {})
