"""Sends hand-written MCP messages over HTTP and over stdio."""

import json
import os
import queue
import subprocess
import threading
from contextlib import contextmanager

from clients.messages import MODERN, headers_for, initialize, notification, request
from harness.host import BINARY


def post(host, revision, message, path="/mcp", headers=None):
    """`headers` replace the right ones, and `None` removes one."""
    merged = {**headers_for(revision, message), **(headers or {})}
    return host.http.post(path, json=message, headers={name: text for name, text in merged.items() if text is not None})


def result(reply):
    assert reply.status_code == 200, reply.text
    assert "result" in reply.json(), reply.text
    return reply.json()["result"]


def list_tools(host, revision=MODERN, path="/mcp", **params):
    return result(post(host, revision, request(revision, "tools/list", **params), path))


def names(tools):
    return [tool["name"] for tool in tools]


def events(response):
    """The messages of an event stream, as they arrive."""
    assert response.headers["content-type"].startswith("text/event-stream")
    data = (line.removeprefix("data:").strip() for line in response.iter_lines() if line.startswith("data:"))
    return (json.loads(text) for text in data if text)


@contextmanager
def notices(host, revision, path="/mcp"):
    """The stream of list-changed notices, once it is open."""
    if revision == MODERN:
        listen = request(MODERN, "subscriptions/listen", notifications={"toolsListChanged": True})
        with host.http.stream("POST", path, json=listen, headers=headers_for(MODERN, listen)) as response:
            stream = events(response)
            assert next(stream)["method"] == "notifications/subscriptions/acknowledged"
            yield stream
    else:
        with host.http.stream("GET", path, headers=headers_for(revision, {})) as response:
            yield events(response)


class Stdio:
    """A running `mortise stdio`. Every line of its standard output must be a JSON-RPC message."""

    def __init__(self, folder, arguments, env):
        self.log = folder / "stdio.log"
        command = [BINARY, "stdio", "--data", folder / "data", *arguments]
        with self.log.open("w") as log:
            pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": log}
            self.process = subprocess.Popen(command, env={**os.environ, **env}, **pipes)
        self.lines = queue.Queue()
        threading.Thread(target=self._read, daemon=True).start()

    def _read(self):
        with self.process.stdout as output:
            for line in output:
                self.lines.put(line)
        self.lines.put(None)

    def write(self, line):
        self.process.stdin.write(line)
        self.process.stdin.flush()

    def send(self, message):
        self.write(json.dumps(message).encode() + b"\n")

    def receive(self):
        """The next message, or `None` at the end of the output."""
        if (line := self.lines.get(timeout=120)) is None:
            return None
        message = json.loads(line)
        assert message["jsonrpc"] == "2.0"
        return message

    def ask(self, message):
        self.send(message)
        reply = self.receive()
        assert reply and reply["id"] == message["id"], (reply, self.log.read_text())
        return reply

    def begin(self, revision):
        if revision == MODERN:
            assert MODERN in self.ask(request(MODERN, "server/discover", 0))["result"]["supportedVersions"]
        else:
            assert self.ask(initialize(revision))["result"]["protocolVersion"] == revision
            self.send(notification("notifications/initialized"))

    def finish(self):
        """Ends the input, and returns the messages that had not been read."""
        self.process.stdin.close()
        rest = list(iter(self.receive, None))
        assert self.process.wait(60) == 0, self.log.read_text()
        return rest
