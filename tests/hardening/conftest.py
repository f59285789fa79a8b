import shutil
from contextlib import ExitStack

import pytest

from .tenant import Tenant, mock_service


@pytest.fixture(scope="session")
def code_cache(tmp_path_factory):
    """Passed from each host to the next, so that the components are compiled once."""
    return tmp_path_factory.mktemp("code")


@pytest.fixture
def shared(tmp_path):
    (tmp_path / "shared").mkdir()
    return tmp_path / "shared"


@pytest.fixture
def service():
    with mock_service() as server:
        yield server


@pytest.fixture
def host(serve, shared, code_cache, tmp_path):
    shutil.copytree(code_cache, tmp_path / "data/cache")
    host = serve("--files", shared)
    host.api("POST", "organisations", {"name": "spare"})
    yield host
    shutil.copytree(host.data / "cache", code_cache, dirs_exist_ok=True)


@pytest.fixture
def furnish(host, service, shared):
    with ExitStack() as stack:

        def furnish(name):
            tenant = Tenant(host, name, service, stack)
            if name == "default":
                (shared / "note.txt").write_text(tenant.canary)
            return tenant

        yield furnish
