import shutil
import threading

import pytest
from harness.host import run
from harness.mock_server import MockServer, Reply
from harness.plugins import write_plugin

from .gateway import GATEWAY


@pytest.fixture(scope="session")
def compiled(tmp_path_factory):
    """A code cache with the gateway in it, so that it is compiled once."""
    data = tmp_path_factory.mktemp("compiled")
    called = run("call", "test.gateway__look", '{"steps": []}', "--plugins", GATEWAY, data=data)
    assert called.returncode == 0, called.stdout + called.stderr
    return data / "cache"


@pytest.fixture
def plugins(tmp_path):
    return tmp_path / "plugins"


@pytest.fixture
def gateway(plugins):
    """Writes a copy of the gateway under an id. The keywords replace keys of its manifest."""
    return lambda plugin_id, **manifest: write_plugin(plugins / plugin_id, plugin_id, GATEWAY, **manifest)


@pytest.fixture
def start(serve, plugins, compiled, tmp_path):
    """Serves the plugins written so far, with their rights approved unless `granted` is false."""
    shutil.copytree(compiled, tmp_path / "data/cache")

    def start(*limits, granted=True, env=None):
        grants = [f"--grant={folder.name}" for folder in plugins.iterdir() if granted]
        return serve("--plugins", plugins, *grants, *(f"--limit={limit}" for limit in limits), env=env)

    return start


@pytest.fixture
def release():
    """Set it to let the service answer `/held`."""
    event = threading.Event()
    yield event
    event.set()


@pytest.fixture
def service(release):
    """A server for guests to fetch from: `/held` waits for `release`, and `/endless` streams until it is dropped."""

    def held(_):
        release.wait()
        return Reply("released")

    def trickle():
        while not release.wait(0.02):
            yield b"."

    with MockServer({"/held": held, "/endless": lambda _: Reply(trickle())}) as server:
        yield server
