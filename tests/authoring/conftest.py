import pytest
from harness.host import run


@pytest.fixture
def mortise(tmp_path):
    """Runs a command in the test's folder, and checks its exit code."""

    def command(*arguments, status=0, **options):
        done = run(*arguments, data=tmp_path / "data", **{"cwd": tmp_path, **options})
        assert done.returncode == status, done.stdout + done.stderr
        return done

    return command
