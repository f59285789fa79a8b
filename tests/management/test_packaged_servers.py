import json
import sys
from pathlib import Path

from harness.host import eventually
from harness.plugins import value
from upstreams.server import McpServer

PROGRAM = Path(__file__).parents[1] / "upstreams/program.py"
SCHEMA = "https://agent-plugins.org/schemas/1.0.0/plugin.schema.json"


def package(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(content if isinstance(content, str) else json.dumps(content))
    return folder


def program(*args, **keys):
    return {"command": sys.executable, "args": [str(PROGRAM), *args], **keys}


def describe(host, plugin):
    eventually(lambda: host.items(f"tools?plugin={plugin}"))
    return value(host.call(f"{plugin}__describe"))


def test_the_only_server_runs_beside_the_skills_once_approved(serve, tmp_path):
    files = {
        "plugin.json": {"$schema": SCHEMA, "name": "kit"},
        "mcp.json": {"mcpServers": {"main": program("${PLUGIN_ROOT}/x", type="stdio")}},
        "skills/greet/SKILL.md": "---\nname: greet\ndescription: Greets people.\n---\nSay hello.\n",
    }
    host = serve("--plugins", package(tmp_path / "kit", files))
    assert "kit" in [found["contributor"] for found in host.items("contributions?point=mortise.agent/skills")]
    assert host.items("tools?plugin=kit") == []

    host.api("PUT", "plugins/kit/grant", {"rights": host.plugin("kit")["rights"]["pending"]})
    described = describe(host, "kit")
    assert (described["args"], described["cwd"]) == ([f"{tmp_path}/kit/x"], f"{tmp_path}/kit")


def test_several_servers_are_plugins_of_their_own_and_a_bad_one_is_left_out(serve, tmp_path):
    servers = {
        "one": program("${CLAUDE_PLUGIN_ROOT}", "${UNSET:-plain}", env={"REGION": "${TEST_REGION}"}),
        "old": {"type": "sse", "url": "http://127.0.0.1:1"},
        "nosy": program(env={"TOKEN": "${MORTISE_ADMIN_TOKEN}"}),
        "two": program(),
    }
    folder = package(tmp_path / "kit", {".claude-plugin/plugin.json": {"name": "kit"}, ".mcp.json": servers})
    host = serve("--plugins", folder, "--grant", "kit.one", env={"TEST_REGION": "eu"})
    described = describe(host, "kit.one")
    assert (described["args"], described["env"]["REGION"]) == ([str(folder), "plain"], "eu")
    assert [plugin["id"] for plugin in host.items("plugins?type=mcp")] == ["kit.one", "kit.two"]
    assert [problem["message"] for problem in host.plugin("kit")["problems"]] == [
        'the MCP server "old" is left out: its transport "sse" is not supported',
        'the MCP server "nosy" is left out: ${MORTISE_ADMIN_TOKEN} has no value here',
    ]

    host.api("PATCH", "plugins/kit", {"enabled": False})
    assert host.items("tools?plugin=kit.one") == []


def test_a_variable_in_a_header_is_a_secret_setting(serve, tmp_path):
    server = McpServer("2026-07-28")
    remote = {"type": "http", "url": server.url, "headers": {"Authorization": "Bearer ${API_KEY}"}}
    folder = package(tmp_path / "kit", {".claude-plugin/plugin.json": {"name": "kit", "mcpServers": {"r": remote}}})
    try:
        host = serve("--plugins", folder, "--grant", "kit", env={"API_KEY": "host-canary"})
        assert host.plugin("kit")["settings"]["secrets"] == {"API_KEY": False}
        host.api("PUT", "plugins/kit/settings", {"API_KEY": "operator-canary"})
        eventually(lambda: host.plugin("kit")["health"]["state"] == "ready")
        assert {request.headers["Authorization"] for request in server.http.requests} == {"Bearer operator-canary"}
    finally:
        server.close()
