import pytest
from openings.conftest import compiled, gateway, plugins, release, service, start

from .collector import Collector

__all__ = ["compiled", "gateway", "plugins", "release", "service", "start"]


@pytest.fixture
def collector():
    collector = Collector()
    with collector.server:
        yield collector
