import pytest

from .commands import Commands


@pytest.fixture
def cli(tmp_path):
    """Shares its data folder with the hosts of `serve`."""
    return Commands(tmp_path)
