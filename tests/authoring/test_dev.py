import json
import re
import subprocess

import httpx
import pytest
from harness.host import BINARY, eventually
from harness.mock_server import MockServer, Reply
from harness.plugins import failure, value

from .projects import ENVIRONMENT, edit_json, replace


class Dev:
    """A running `mortise dev`, which logs into the plugin's own folder."""

    def __init__(self, folder, data, token):
        self.path, self.token = folder / "dev.log", token
        command = [BINARY, "dev", "--listen", "127.0.0.1:0", "--data", data]
        with self.path.open("w") as log:
            self.process = subprocess.Popen(command, cwd=folder, stdout=log, stderr=log, env=ENVIRONMENT)

    def shows(self, pattern):
        def find():
            assert self.process.poll() is None, self.path.read_text()
            return re.search(pattern, self.path.read_text())

        return eventually(find, 300)

    def call(self, tool, arguments):
        base = self.shows(r"listening on (\S+)").group(1)
        url = f"{base}/api/v1/tools/p__{tool}/call"
        headers = {"Authorization": f"Bearer {self.token}"}
        return httpx.post(url, json=arguments, headers=headers, timeout=120, trust_env=False).json()


@pytest.fixture
def dev(mortise, tmp_path):
    started = []

    def start():
        started.append(Dev(tmp_path / "p", tmp_path / "data", mortise("token").stdout.strip()))
        return started[-1]

    yield start
    for session in started:
        session.process.terminate()
        assert session.process.wait(60) == 0


def test_a_save_rebuilds_and_a_slip_leaves_the_last_build_serving(mortise, dev, tmp_path):
    mortise("new", "p", "--template", "rust")
    session, source = dev(), tmp_path / "p/src/lib.rs"
    assert value(session.call("greet", {"name": "Ada"})) == {"greeting": "Hello, Ada!"}
    session.shows("greeting Ada")

    replace(source, 'format!("Hello, {name}!")', "undefined_word")
    session.shows("(?s)undefined_word.*Watching")
    assert value(session.call("greet", {"name": "Ada"})) == {"greeting": "Hello, Ada!"}

    replace(source, "undefined_word", 'format!("Hej, {name}!")')
    eventually(lambda: value(session.call("greet", {"name": "Ada"})) == {"greeting": "Hej, Ada!"}, 300)
    session.shows("(?s)Watching.*Watching.*Watching")
    assert session.path.read_text().count("Built ") == 2


def test_new_rights_are_approved_for_the_draft_alone(mortise, dev, tmp_path):
    mortise("new", "p", "--template", "http")
    with MockServer({"/rooms/7": Reply("first")}) as first, MockServer({"/rooms/7": Reply("second")}) as second:

        def aim_at(service):
            edit_json(tmp_path / "p/manifest.json", lambda manifest: manifest["runtime"].update(baseUrl=service.url))

        aim_at(first)
        session = dev()
        assert session.call("get_room", {"id": 7})["content"][0]["text"] == "first"
        aim_at(second)
        session.shows(f"Approved http:{second.url}")
        eventually(lambda: session.call("get_room", {"id": 7})["content"][0]["text"] == "second")
        outside = mortise("call", "p__get_room", '{"id": 7}', "--plugins", "p", status=1)
        assert "no administrator has approved it" in failure(json.loads(outside.stdout))


def test_a_folder_without_a_plugin_is_refused(mortise, tmp_path):
    (tmp_path / "empty").mkdir()
    assert "`mortise new` makes one" in mortise("dev", "empty", "--listen", "127.0.0.1:0", status=2).stderr
