from types import SimpleNamespace

import pytest
from clients.messages import MODERN
from harness.host import Host, eventually
from harness.plugins import write_plugin

from .peer import FIXTURE, OWN, Peer


@pytest.fixture(scope="module")
def origin(tmp_path_factory):
    """A host with the fixture under two ids. Its MCP routes need no token, since the suite can send none."""
    folder = tmp_path_factory.mktemp("origin")
    twin = write_plugin(folder / "twin", "test.twin", like=FIXTURE)
    host = Host(folder / "data", ["--no-auth", "--plugins", FIXTURE, "--plugins", twin])
    yield host
    host.stop()


@pytest.fixture(scope="module")
def gateway(origin, tmp_path_factory):
    """A second host, which has both of the first one's plugins as MCP plugins."""
    folder, arguments = tmp_path_factory.mktemp("gateway"), ["--no-auth"]
    ids = ("test.conformance", "test.twin")
    for plugin_id in ids:
        runtime = {"kind": "mcp", "url": f"{origin.url}/mcp/plugins/{plugin_id}"}
        arguments += ["--plugins", write_plugin(folder / plugin_id, plugin_id, runtime=runtime), "--grant", plugin_id]
    host = Host(folder / "data", arguments)
    try:
        peers = [Peer(host, MODERN, f"/mcp/plugins/{plugin_id}") for plugin_id in ids]
        eventually(lambda: all(peer.result("tools/list")["tools"] for peer in peers), seconds=120)
        yield host
    finally:
        host.stop()


@pytest.fixture(params=["origin", "gateway"])
def either(request):
    """Each of the two hosts, which clients must not be able to tell apart."""
    return request.getfixturevalue(request.param)


@pytest.fixture
def endpoint(either):
    return SimpleNamespace(host=either, path=OWN)
