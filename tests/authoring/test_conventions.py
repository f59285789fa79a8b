"""What all commands share, and the commands that only print."""

import json
import re
import subprocess
import tomllib

import pytest
from harness.host import REPO
from harness.plugins import EXAMPLES

CLIENTS = {
    "claude-code": (json.loads, "mcpServers"),
    "claude-desktop": (json.loads, "mcpServers"),
    "cursor": (json.loads, "mcpServers"),
    "vscode": (json.loads, "servers"),
    "codex": (tomllib.loads, "mcp_servers"),
}
URL = "https://mortise.acme.example/mcp"


def entry(mortise, client, *options):
    parse, key = CLIENTS[client]
    return parse(mortise("client-config", client, *options).stdout)[key]["mortise"]


@pytest.mark.parametrize("client", CLIENTS)
def test_the_configured_command_serves_from_any_folder(mortise, tmp_path, client):
    mortise("new", name := 'my "插件" \\', "--template", "app", "--id", "p")
    server = entry(mortise, client, "--plugins", name)
    assert server["args"] == ["stdio", "--data", str(tmp_path / "data"), "--plugins", str(tmp_path / name)]
    hello = {"protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": {"name": "test", "version": "1"}}
    requests = [{"id": 1, "method": "initialize", "params": hello}, {"id": 2, "method": "tools/list"}]
    lines = "".join(json.dumps({"jsonrpc": "2.0", **request}) + "\n" for request in requests)
    command = [server["command"], *server["args"]]
    served = subprocess.run(command, input=lines, capture_output=True, text=True, cwd="/", env={}, check=True)
    assert '"p__show_chart"' in served.stdout


@pytest.mark.parametrize(
    ("client", "expected"),
    [
        ("claude-code", {"type": "http", "headers": {"Authorization": "Bearer ${MORTISE_TOKEN}"}}),
        ("cursor", {"headers": {"Authorization": "Bearer ${env:MORTISE_TOKEN}"}}),
        ("vscode", {"type": "http", "headers": {"Authorization": "Bearer ${input:mortise-token}"}}),
        ("codex", {"bearer_token_env_var": "MORTISE_TOKEN"}),
    ],
)
def test_a_server_is_configured_without_its_token(mortise, client, expected):
    assert entry(mortise, client, "--url", URL.removesuffix("/mcp")) == {"url": URL, **expected}
    assert entry(mortise, client, "--url", f"{URL}/compact")["url"] == f"{URL}/compact"


def test_all_clients_are_printed_at_once(mortise):
    assert [item["client"] for item in json.loads(mortise("client-config", "--json").stdout)] == list(CLIENTS)
    assert "no folder" in mortise("client-config", "--plugins", "nowhere", status=2).stderr
    assert "only local commands" in mortise("client-config", "claude-desktop", "--url", URL, status=2).stderr


def test_bash_completes_a_command_and_a_template(mortise):
    script = mortise("completions", "bash").stdout

    def complete(*words):
        ask = f'COMP_WORDS=(mortise "$@"); COMP_CWORD={len(words)}; _mortise mortise "${{@: -1}}" "${{COMP_WORDS[-2]}}"'
        command = ["bash", "-c", "source /dev/stdin; " + ask + '; echo "${COMPREPLY[@]}"', "bash", *words]
        return subprocess.run(command, input=script, capture_output=True, text=True, check=True).stdout.split()

    assert complete("comp") == ["completions"]
    assert complete("new", "--template", "sk") == ["skill"]


@pytest.mark.parametrize(
    ("arguments", "status", "key"),
    [
        (["token"], 0, "token"),
        (["schema"], 0, "properties"),
        (["completions", "zsh"], 0, "script"),
        (["new", "p", "--template", "skill"], 0, "id"),
        (["import", "openapi", REPO / "tests/http_plugins/rooms.yaml", "-o", "p"], 0, "skipped"),
        (["call", "example.echo__echo", "--plugins", EXAMPLES / "echo"], 1, "isError"),
        (["check", "absent"], 1, "error"),
        (["test", "absent"], 2, "error"),
    ],
)
def test_json_is_one_line_whatever_the_outcome(mortise, arguments, status, key):
    [line] = mortise("--json", *arguments, status=status).stdout.splitlines()
    assert key in json.loads(line)


def test_every_command_has_examples_and_a_row_in_the_manual(mortise):
    overview = mortise("--help").stdout
    assert "Exit codes:" in overview
    commands = re.findall(r"^  ([a-z-]+)  ", overview.partition("Commands:")[2].partition("\n\n")[0], re.MULTILINE)
    assert {"new", "serve"} < set(commands)
    manual = (REPO / "docs/cli.md").read_text()
    for command in set(commands) - {"help"}:
        assert f"mortise {command}" in mortise(command, "--help").stdout.partition("Examples:")[2], command
        assert re.search(f"`(mortise )?{command}[ `]", manual), command


def test_a_build_above_a_plugin_does_not_pass_for_one_of_it(mortise, tmp_path):
    mortise("new", tmp_path / "above/fresh", "--template", "python")
    assert "such as" in mortise("build", tmp_path / "above", status=2).stderr
