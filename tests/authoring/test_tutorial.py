"""The tutorial's own commands, for each template."""

import json
import re
import shlex
import subprocess

import pytest
from harness.host import REPO
from harness.mock_server import MockServer, Reply

from .projects import ENVIRONMENT

PAGE = (REPO / "docs/tutorial.md").read_text()
TEMPLATES = {path.name for path in (REPO / "host/cli/templates").iterdir()}
CALL = """mortise call hello__greet '{"name": "Ada"}'"""


def blocks(language):
    return re.findall(f"```{language}\n(.*?)```", PAGE, re.DOTALL)


def follow(folder, *changes):
    script = "".join(blocks("sh"))
    for old, new in changes:
        assert old in script
        script = script.replace(old, new)
    environment = {**ENVIRONMENT, "MORTISE_DATA": str(folder / "data"), "MORTISE_KEY_PASSWORD": "tutorial"}
    options = {"cwd": folder, "env": environment, "stdin": subprocess.DEVNULL, "timeout": 900}
    done = subprocess.run(["bash", "-ec", script], capture_output=True, text=True, check=False, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.mark.parametrize("template", sorted(TEMPLATES - {"skill", "http", "app"}))
def test_each_language_prints_what_the_tutorial_says(tmp_path, template):
    printed = follow(tmp_path, ("--template rust", f"--template {template}"))
    assert [block for block in blocks("text") if block not in printed] == []


def test_an_app(tmp_path):
    call = "mortise call hello__show_chart " + shlex.quote(json.dumps({"bars": [{"label": "Oolong", "value": 1}]}))
    assert '"label": "Oolong"' in follow(tmp_path, ("--template rust", "--template app"), (CALL, call))


def test_a_service(tmp_path):
    with MockServer({"/v1/rooms/7": Reply("The cellar")}) as service:
        printed = follow(
            tmp_path,
            ("--template rust", "--template http"),
            ("mortise build", f"sed -i 's|https://rooms.acme.example|{service.url}|' manifest.json; mortise build"),
            ("mortise install hello.mortise", "mortise install hello.mortise --grant hello"),
            (CALL, """mortise call hello__get_room '{"id": 7}'"""),
        )
    assert "The cellar" in printed


def test_a_skill(tmp_path, serve):
    follow(tmp_path, ("--template rust", "--template skill"), (CALL, ""))
    load = {"name": "load_skill", "arguments": {"skill": "hello/release-notes"}}
    reply = serve().http.post("/mcp/compact", json={"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": load})
    assert "Ask for the version" in reply.json()["result"]["content"][0]["text"]
