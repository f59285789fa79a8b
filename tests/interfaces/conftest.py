import pytest
from harness.host import Host
from harness.plugins import EXAMPLES, PROBE

from .wire import Stdio


@pytest.fixture(scope="session")
def host(tmp_path_factory):
    """A host with the examples and the probe, for tests that change nothing in it."""
    running = Host(tmp_path_factory.mktemp("shared") / "data", ["--plugins", EXAMPLES, "--plugins", PROBE])
    yield running
    running.stop()


@pytest.fixture
def stdio(tmp_path):
    """Starts `mortise stdio` with the given arguments, and opens the conversation in the given revision."""
    started = []

    def start(revision, *arguments, **env):
        started.append(Stdio(tmp_path, arguments, env))
        started[-1].begin(revision)
        return started[-1]

    yield start
    for server in started:
        server.process.kill()
        server.process.wait()
