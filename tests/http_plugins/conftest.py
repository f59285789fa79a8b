import json

import pytest
from harness.host import run
from harness.mock_server import MockServer

from .declare import PLUGIN, http_plugin


@pytest.fixture
def mock():
    with MockServer() as server:
        yield server


@pytest.fixture
def service(serve, mock, tmp_path):
    """Serves a plugin with the given tools in front of the mock. Returns a function that calls one, by default `t`."""

    def start(*tools, base="", flags=(), env=None, **runtime):
        folder = http_plugin(tmp_path / "plugin", mock.url + base, *tools, **runtime)
        host = serve("--plugins", folder, "--grant", PLUGIN, *flags, env=env)

        def call(arguments=None, name="t"):
            return host.call(f"{PLUGIN}__{name}", arguments)

        call.host = host
        return call

    return start


@pytest.fixture
def command(tmp_path):
    return lambda *arguments: run(*arguments, data=tmp_path / "data")


@pytest.fixture
def imported(command, serve, tmp_path):
    """Imports a description, given as text or as a JSON value, and checks the plugin."""

    class Imported:
        def __init__(self, description, *flags):
            file, self.folder = tmp_path / "description", tmp_path / "imported"
            file.write_text(description if isinstance(description, str) else json.dumps(description))
            done = command("import", "openapi", file, "-o", self.folder, "--id", PLUGIN, "--force", *flags)
            assert done.returncode == 0, done.stdout + done.stderr
            self.printed = done.stdout + done.stderr
            self.manifest = json.loads((self.folder / "manifest.json").read_text())
            self.tools = {tool["name"]: tool for tool in self.manifest["contributes"]["tools"]}
            checked = command("check", self.folder)
            assert checked.returncode == 0, checked.stdout
            self.host = None

        def call(self, name, arguments=None):
            self.host = self.host or serve("--plugins", self.folder, "--grant", PLUGIN)
            return self.host.call(f"{PLUGIN}__{name}", arguments)

    return Imported
