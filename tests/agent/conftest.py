import shutil

import pytest
from harness.host import run

from .client import Agent
from .providers import PROVIDERS, Anthropic


def pytest_configure(config):
    config.addinivalue_line("markers", "real_model: needs a model server; select it with -m real_model")


def pytest_collection_modifyitems(config, items):
    if "real_model" not in config.option.markexpr:
        config.hook.pytest_deselected(items=[item for item in items if item.get_closest_marker("real_model")])
        items[:] = [item for item in items if not item.get_closest_marker("real_model")]


def pytest_generate_tests(metafunc):
    """A test that takes `each_provider` runs against all three. Others get the strictest."""
    if "each_provider" in metafunc.fixturenames:
        metafunc.parametrize("provider_kind", PROVIDERS, ids=lambda kind: kind.name)


@pytest.fixture
def provider_kind():
    return Anthropic


@pytest.fixture
def model(provider_kind):
    provider = provider_kind()
    yield provider
    provider.server.close()
    assert not provider.refusals


@pytest.fixture
def each_provider(model):
    return model


@pytest.fixture
def plugins(tmp_path):
    (tmp_path / "plugins").mkdir()
    return tmp_path / "plugins"


@pytest.fixture
def start(serve, plugins, model, compiled_data):
    """Starts a host on `plugins` and the given arguments, with the agent set to the mock and the given settings."""

    def start(*arguments, **settings):
        return Agent(serve("--plugins", plugins, *arguments, data=compiled_data)).configure(model, **settings)

    return start


@pytest.fixture(scope="session")
def code_cache(tmp_path_factory):
    data = tmp_path_factory.mktemp("agent") / "data"
    listing = run("chat", "--list", data=data)
    assert listing.returncode == 0, listing.stderr
    return data / "cache"


@pytest.fixture
def compiled_data(tmp_path, code_cache):
    """A data folder with nothing but the compiled agent, which takes a debug build seconds to make."""
    shutil.copytree(code_cache, tmp_path / "data/cache")
    return tmp_path / "data"
