import pytest
from harness.host import Host
from harness.plugins import EXAMPLES

from .packages import write_assortment, write_pack


@pytest.fixture(scope="session")
def assortment(tmp_path_factory):
    folder = write_assortment(tmp_path_factory.mktemp("assortment"))
    echo = {"name": "echo", "description": "Repeats a phrase.", "inputSchema": {"type": "object"}}
    docs = [{"id": "long", "text": "长" * 10}, {"id": "LONG", "text": "Another."}]
    parrot = {"id": "parrot", "instructions": "Repeat it.", "tools": [echo], "docs": docs}
    write_pack(folder / "parrot", "acme.parrot", parrot, like=EXAMPLES / "echo")
    return folder


@pytest.fixture(scope="session")
def host(tmp_path_factory, assortment):
    """A host with the examples and the assortment, for tests that change nothing in it."""
    arguments = ["--plugins", EXAMPLES, "--plugins", assortment, "--grant", "example.notes", "--no-auth"]
    running = Host(tmp_path_factory.mktemp("shared") / "data", arguments)
    yield running
    running.stop()
