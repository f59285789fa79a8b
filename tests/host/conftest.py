import shutil
from concurrent.futures import ThreadPoolExecutor

import pytest
from harness.host import run
from harness.mock_server import MockServer
from harness.plugins import EXAMPLES, PROBE, write_plugin

from .probe import Gate, Probe


@pytest.fixture(scope="session")
def compiled(tmp_path_factory):
    """A code cache that holds the common components, so that each test need not compile them again."""
    data = tmp_path_factory.mktemp("compiled")
    for tool, arguments in [("test.probe__peek", '{"steps": []}'), ("example.echo__echo", '{"text": ""}')]:
        called = run("call", tool, arguments, "--plugins", PROBE, "--plugins", EXAMPLES, data=data)
        assert called.returncode == 0, called.stdout + called.stderr
    return data / "cache"


@pytest.fixture(autouse=True)
def warm_cache(compiled, tmp_path):
    shutil.copytree(compiled, tmp_path / "data/cache", ignore=shutil.ignore_patterns("*.wasm"))


@pytest.fixture
def plugins(tmp_path):
    """An empty folder of plugins."""
    (tmp_path / "plugins").mkdir()
    return tmp_path / "plugins"


@pytest.fixture
def start_probe(serve, plugins):
    """Serves `plugins` with a probe in it that is granted `permissions`. A limit `a_b` stands for `a-b`."""

    def start(permissions=None, **limits):
        write_plugin(plugins / "probe", "test.probe", like=PROBE, permissions=permissions or {})
        flags = [f"--limit={name.replace('_', '-')}={number}" for name, number in limits.items()]
        return Probe(serve("--plugins", plugins, "--grant", "test.probe", *flags))

    return start


@pytest.fixture
def mock():
    with MockServer() as server:
        yield server


@pytest.fixture
def pool():
    with ThreadPoolExecutor(32) as executor:
        yield executor


@pytest.fixture
def gate(mock, pool):
    """Depends on `pool` so that it opens before the pool waits for its calls."""
    gate = Gate(mock)
    yield gate
    gate.open()
