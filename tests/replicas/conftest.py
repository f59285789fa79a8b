from concurrent.futures import ThreadPoolExecutor

import pytest
from conformance.peer import FIXTURE
from harness.databases import shared_postgres
from harness.host import run
from harness.mock_server import MockServer, Reply
from harness.plugins import PROBE, write_plugin
from openings.gateway import GATEWAY

from .cluster import Cluster


@pytest.fixture(scope="session")
def compiled(tmp_path_factory):
    """A code cache that holds the fixtures, so that no replica need compile them."""
    data = tmp_path_factory.mktemp("compiled")
    tools = {PROBE: "test.probe__peek", GATEWAY: "test.gateway__look", FIXTURE: "test.conformance__test_simple_text"}
    for plugin, tool in tools.items():
        called = run("call", tool, "{}" if plugin == FIXTURE else '{"steps": []}', "--plugins", plugin, data=data)
        assert called.returncode == 0, called.stdout + called.stderr
    return data / "cache"


@pytest.fixture
def new_cluster(tmp_path, compiled, request):
    """Makes a cluster on an empty database of either kind, or on the one at a URL."""

    def make(database="postgres"):
        if database == "postgres":
            database = shared_postgres().new_database()
        elif database == "sqlite":
            database = f"sqlite:{tmp_path}/{len(clusters)}.db"
        clusters.append(Cluster(tmp_path, database, compiled))
        request.addfinalizer(clusters[-1].close)
        return clusters[-1]

    clusters = []
    return make


@pytest.fixture
def cluster(new_cluster):
    return new_cluster()


@pytest.fixture(params=["sqlite", "postgres"])
def either(request, new_cluster):
    """A cluster on each kind of database."""
    return new_cluster(request.param)


@pytest.fixture
def probe(tmp_path):
    """The flags that load a probe with storage."""
    folder = write_plugin(tmp_path / "probe", "test.probe", like=PROBE, permissions={"storage": True})
    return ["--plugins", folder, "--grant=test.probe", "--limit=queue-ms=60000"]


@pytest.fixture
def service():
    """Answers with the secret header that it was sent."""
    with MockServer({"/key": lambda request: Reply(request.headers.get("X-Key", "")[::-1])}) as server:
        yield server


@pytest.fixture
def pool():
    with ThreadPoolExecutor(16) as executor:
        yield executor
