import json
from types import SimpleNamespace

import pytest
from clients.messages import MODERN
from conformance.peer import Peer
from harness.host import Host
from harness.mock_server import MockServer
from harness.plugins import EXAMPLES, write_plugin

from .building import RUST, Workshop


@pytest.fixture(scope="session")
def workshop(tmp_path_factory, worker_id):
    base = tmp_path_factory.getbasetemp()
    folder = (base if worker_id == "master" else base.parent) / "workshop"
    folder.mkdir(exist_ok=True)
    return Workshop(folder)


def write_shop(folder):
    """A neighbour that publishes rows, opens a point for tools and contributes a file."""
    contributes = json.loads((RUST / "manifest.json").read_text())["contributes"]
    tools = [tool for tool in contributes["tools"] if tool["name"] == "put"]
    write_plugin(
        folder,
        "shop",
        like=RUST,
        permissions={"storage": True},
        contributes={
            "tools": tools,
            "satellites": [{"name": "orders", "prefix": "order/"}],
            "contributionPoints": [{"id": "shop/extras", "schema": {}, "toolsAt": "/tools"}],
            "contributions": [{"point": "sampler/gifts", "data": {"file": "card.txt"}}],
        },
    )
    (folder / "card.txt").write_text("祝好")
    return folder


@pytest.fixture(scope="session")
def samplers(workshop, tmp_path_factory):
    """Starts a host with the sampler in a language, with every right, the first time that it is asked for."""
    started = {}

    def start(language):
        built, folder = workshop.sampler(language), tmp_path_factory.mktemp(language)
        service, files = MockServer(), folder / "files"
        files.mkdir()
        contributes = json.loads((built / "manifest.json").read_text())["contributes"]
        contributes["contributionPoints"] = [{"id": "sampler/gifts", "schema": {}, "filesAt": ["/file"]}]
        permissions = {
            "storage": True,
            "http": [service.url],
            "folders": [{"path": str(files), "mount": "/files", "write": True}],
            "tools": ["example.echo", "sampler"],
            "satellites": ["orders"],
        }
        schema = {"type": "object", "properties": {"key": {"type": "string"}, "unit": {"default": "km"}}}
        settings = {"schema": schema, "secrets": {"key": {"origin": service.url}}}
        plugin = write_plugin(
            folder / "sampler", "sampler", built, contributes=contributes, permissions=permissions, settings=settings
        )
        plugins = [f"--plugins={each}" for each in (plugin, write_shop(folder / "shop"), EXAMPLES / "echo")]
        host = Host(folder / "data", [*plugins, "--grant=sampler", "--grant=shop"], workshop.env)
        return SimpleNamespace(
            host=host,
            service=service,
            files=files,
            tools={tool["name"]: tool for tool in contributes["tools"]},
            peer=Peer(host, MODERN, "/mcp/plugins/sampler"),
            call=lambda tool, /, **arguments: host.call(f"sampler__{tool}", arguments),
        )

    yield lambda language: started.get(language) or started.setdefault(language, start(language))
    for sampler in started.values():
        sampler.host.stop()
        sampler.service.close()


@pytest.fixture(params=["rust", "python", "js"])
def sampler(request, samplers):
    return samplers(request.param)
