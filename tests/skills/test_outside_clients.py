"""The official clients and the official conformance suite."""

import json
import subprocess
from pathlib import Path

import anyio
import pytest
from harness.host import REPO
from mcp import Client

from .client import every

SUITE = REPO / "tests/node_modules/.bin/conformance"


@pytest.mark.parametrize("mode", ["auto", "legacy"])
def test_the_typescript_client_verifies_every_file(host, mode):
    command = ["node", Path(__file__).with_name("read_all.ts"), f"{host.url}/mcp", mode]
    done = subprocess.run(command, capture_output=True, text=True, timeout=240)
    assert done.returncode == 0, done.stderr
    files = [file["uri"] for skill in every(host, "skills") for file in skill["resources"]]
    assert json.loads(done.stdout) == {"invalid": [], "verified": dict.fromkeys(files, True)}


@pytest.mark.parametrize("mode", ["auto", "legacy"])
def test_the_python_client_loads_a_skill_through_the_compact_endpoint(host, mode):
    async def load():
        async with Client(f"{host.url}/mcp/compact", mode=mode) as client:
            found = await client.call_tool("search", {"query": "fill a form"})
            return await client.call_tool("load_skill", {"skill": found.structured_content["skills"][0]["name"]})

    assert "- scripts/fill.py" in anyio.run(load).content[0].text


@pytest.mark.parametrize("scenario", ["enumeration", "manifest", "directory"])
def test_the_conformance_suite_passes_without_skips(host, tmp_path, scenario):
    arguments = ["--url", f"{host.url}/mcp", "--scenario", f"sep-2640-skills-{scenario}", "--force", "-o", tmp_path]
    done = subprocess.run([SUITE, "server", *arguments], capture_output=True, text=True, timeout=600)
    assert done.returncode == 0, done.stdout + done.stderr
    (report,) = tmp_path.rglob("checks.json")
    checks = [check for check in json.loads(report.read_text()) if check["status"] != "INFO"]
    assert len(checks) >= 5
    assert [check for check in checks if check["status"] != "SUCCESS"] == []
