import pytest
from harness.databases import SWITCH
from harness.host import Host


@pytest.fixture(params=["sqlite", "postgres"])
def each_database(request, monkeypatch):
    """Runs a test once on each kind of database."""
    monkeypatch.setenv(SWITCH, request.param)
    return request.param


@pytest.fixture
def serve(tmp_path):
    """Starts hosts with the given arguments, on one data folder unless told otherwise, and stops them afterwards."""
    hosts = []

    def start(*arguments, data=None, env=None):
        hosts.append(Host(data or tmp_path / "data", arguments, env))
        return hosts[-1]

    yield start
    for host in hosts:
        host.stop()
