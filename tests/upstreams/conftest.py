import sys
from pathlib import Path

import pytest
from clients.messages import ERAS
from harness.plugins import write_plugin

from .client import reach
from .server import McpServer

PROGRAM = Path(__file__).with_name("program.py")


def program(*habits, **runtime):
    return {"command": sys.executable, "args": [str(PROGRAM), *habits], **runtime}


@pytest.fixture
def mock():
    """Starts MCP servers of the given revisions."""
    servers = []

    def start(revision):
        servers.append(McpServer(revision))
        return servers[-1]

    yield start
    for server in servers:
        server.close()


@pytest.fixture(params=ERAS)
def server(request, mock):
    return mock(request.param)


@pytest.fixture
def flags(tmp_path):
    """Writes an MCP plugin for each keyword, from a server or a `runtime`, and returns the flags that approve them."""

    def write(permissions=None, **plugins):
        for plugin, server in plugins.items():
            runtime = {"kind": "mcp", **(server if isinstance(server, dict) else {"url": server.url})}
            write_plugin(tmp_path / "plugins" / plugin, plugin, runtime=runtime, permissions=permissions or {})
        return ["--plugins", tmp_path / "plugins", *(f"--grant={plugin}" for plugin in plugins)]

    return write


@pytest.fixture
def connect(serve, flags):
    """A host whose plugins are all ready."""

    def start(*arguments, **plugins):
        host = serve(*flags(**plugins), *arguments)
        for plugin in plugins:
            reach(host, plugin, "ready")
        return host

    return start
