"""`mortise import openapi`: where a description comes from, and what is refused."""

import json
import os
import subprocess
import sys
import tarfile
from pathlib import Path

import pytest
from harness.host import BINARY
from harness.mock_server import MockServer, Reply

from .declare import json_reply

ROOMS = Path(__file__).with_name("rooms.yaml")
GITHUB_PACKAGE = "@octokit/openapi@24.0.0"
RELATIVE = {"openapi": "3.0.0", "servers": [{"url": "/v3"}], "paths": {"/rooms": {"get": {}}}}


def manifest(folder):
    return json.loads((folder / "manifest.json").read_text())


@pytest.fixture
def run_import(command, tmp_path):
    return lambda source, *flags: command("import", "openapi", source, "-o", tmp_path / "out", *flags)


def test_a_url_is_fetched_and_resolves_a_relative_server(run_import, mock, tmp_path):
    mock.routes = {"/old": Reply(status=301, headers={"Location": "/docs/api"}), "/docs/api": json_reply(RELATIVE)}
    assert run_import(f"{mock.url}/old").returncode == 0
    assert manifest(tmp_path / "out")["runtime"]["baseUrl"] == f"{mock.url}/v3"


def test_a_redirect_to_another_origin_is_not_followed(run_import, mock, tmp_path):
    with MockServer({"/": json_reply(RELATIVE)}) as other:
        mock.routes["/"] = Reply(status=307, headers={"Location": other.url})
        done = run_import(mock.url)
        assert (done.returncode, other.requests) == (2, [])
        assert f"it redirects to {other.url}" in done.stderr
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize(
    ("content", "flags", "message"),
    [
        ('{"openapi": "3.0.0",\n"paths": }}', [], "not valid JSON: expected value at line 2"),
        ("openapi: 3.0.0\npaths: [", [], "nor valid YAML"),
        ("<html>Sign in</html>", [], "no OpenAPI description"),
        ("", [], "no OpenAPI description"),
        ("[" * 100_000, [], "nor valid YAML"),
        ("openapi: 3.0.0", [], "no operations"),
        (json.dumps(RELATIVE), [], "--base-url"),
        (json.dumps(RELATIVE), ["--base-url", "ftp://rooms.example"], "must be an http or https URL"),
        (json.dumps(RELATIVE), ["--operation", "missing"], 'no operation matches "missing"'),
    ],
    ids=lambda given: str(given)[:30],
)
def test_an_unusable_description_is_refused_with_the_cause(run_import, tmp_path, content, flags, message):
    (tmp_path / "api").write_text(content)
    done = run_import(tmp_path / "api", *flags)
    assert (done.returncode, message in done.stderr) == (2, True), done.stderr


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_saved_on_windows_gives_the_same_plugin(run_import, tmp_path, encoding):
    run_import(ROOMS)
    expected = manifest(tmp_path / "out")
    assert expected["id"] == "meeting-rooms"
    (tmp_path / "api.yaml").write_text(ROOMS.read_text(), encoding, newline="\r\n")
    assert "--force" in run_import(tmp_path / "api.yaml").stderr
    assert run_import(tmp_path / "api.yaml", "--force").returncode == 0
    assert manifest(tmp_path / "out") == expected


@pytest.fixture
def github(tmp_path):
    """One file of the package, which is not installed since all of it would take 480 MB."""
    packed = subprocess.check_output(["npm", "pack", "--prefer-offline", "--silent", GITHUB_PACKAGE], cwd=tmp_path)
    with tarfile.open(tmp_path / packed.decode().strip()) as archive:
        wanted = next(member for member in archive if member.name == "package/generated/api.github.com.json")
        (tmp_path / "github.json").write_bytes(archive.extractfile(wanted).read())
    return tmp_path / "github.json"


def test_githubs_description_imports_within_500_mb_and_works(github, command, serve, mock, tmp_path):
    folder = tmp_path / "github"
    arguments = ["import", "openapi", github, "-o", folder, "--id", "github", "--base-url", mock.url, "--responses"]
    with subprocess.Popen([BINARY, *arguments, "--data", tmp_path], stdout=subprocess.DEVNULL) as process:
        _, status, usage = os.wait4(process.pid, 0)
    assert status == 0
    assert usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024) < 500e6

    tools = manifest(folder)["contributes"]["tools"]
    assert len(tools) == sum(map(len, json.loads(github.read_bytes())["paths"].values()))
    rows = [row for tool in tools for row in (*tool["paramsSchema"], *tool.get("responseSchema", []))]
    for row in rows:
        rows += row.get("children", [])
    assert all(each["description"] for each in tools + rows)
    assert command("check", folder).returncode == 0

    host = serve("--plugins", folder, "--grant", "github")
    issue = {"title": "Leak", "labels": ["bug", {"name": "roof"}], "milestone": None}
    host.call("github__issues_create", {"owner": "o", "repo": "r", **issue})
    host.call("github__repos_get-content", {"owner": "o", "repo": "r", "path": "docs/a b.md"})
    created, fetched = mock.requests
    assert (created.target, json.loads(created.body)) == ("/repos/o/r/issues", issue)
    assert fetched.target == "/repos/o/r/contents/docs/a%20b.md"
