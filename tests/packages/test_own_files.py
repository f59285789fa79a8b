"""Relative folders and programs, which an installed plugin has no folder of the operator's for."""

import json
import sys

from harness.host import REPO
from harness.plugins import PROBE, value, write_plugin
from host.probe import Probe, step


def test_it_reads_folders_of_its_package_and_writes_to_ones_that_outlast_it(cli, serve, tmp_path):
    host, source = serve(), tmp_path / "probe"
    folders = [{"path": "./tables", "mount": "/tables"}, {"path": "out", "mount": "/out", "write": True}]

    def install(version, *flags):
        write_plugin(source, "test.probe", PROBE, version=version, permissions={"folders": folders})
        (source / "tables").mkdir(exist_ok=True)
        (source / "tables/a.txt").write_text(version)
        return cli.ok("install", source, "--url", host.url, *flags)

    rights = [asked["right"] for asked in install("1.0.0", "--grant", "test.probe")["rights"]]
    assert rights == ["folders.read:out", "folders.read:tables", "folders.write:out"]
    probe = Probe(host)
    probe.save(step("write_file", path="/out/kept.txt", text="kept"))
    assert "folders.write" in probe.save_error(step("write_file", path="/tables/a.txt", text="x"))
    install("2.0.0")
    reads = [step("read_file", path=path) for path in ("/tables/a.txt", "/out/kept.txt")]
    assert probe.peek(*reads) == ["2.0.0", "kept"]
    cli.ok("remove", "test.probe", "--purge", "--url", host.url)
    assert not list(host.data.rglob("kept.txt"))


def write_program(folder, comment=""):
    folder.mkdir(exist_ok=True)
    (folder / "serve").write_text(
        f"#!{sys.executable}\n#{comment}\n{(REPO / 'tests/upstreams/program.py').read_text()}"
    )
    (folder / "serve").chmod(0o755)
    return folder


def test_its_program_runs_from_the_package_and_each_version_needs_approval(cli, tmp_path):
    source = write_plugin(write_program(tmp_path / "p"), "acme.p", runtime={"kind": "mcp", "command": "./serve"})
    cli.ok("install", source, "--grant", "acme.p")
    first = value(cli.ok("call", "acme.p__describe"))
    assert first["cwd"].startswith(str(cli.data / "packages"))

    # The manifest is the same, but other code would run outside the sandbox.
    write_program(source, "changed")
    assert "waits for approval" in cli.refused("update", "acme.p", status=1)
    cli.ok("grant", "acme.p")
    second = value(cli.ok("call", "acme.p__describe"))
    assert second["cwd"] != first["cwd"]
    assert second["env"]["PLUGIN_DATA"] == first["env"]["PLUGIN_DATA"]
    cli.ok("rollback", "acme.p")
    assert value(cli.ok("call", "acme.p__describe"))["cwd"] == first["cwd"]


def test_a_package_with_several_servers_comes_and_goes_whole(cli, tmp_path):
    source = write_program(tmp_path / "kit")
    (source / ".claude-plugin").mkdir()
    (source / ".claude-plugin/plugin.json").write_text('{"name": "kit", "version": "1.0.0"}')
    servers = {name: {"command": "${CLAUDE_PLUGIN_ROOT}/serve", "args": [name]} for name in "ab"}
    (source / ".mcp.json").write_text(json.dumps({"mcpServers": servers}))
    assert "(for kit.b)" in cli.refused("install", source, status=1)
    cli.ok("install", source, "--grant", "kit")
    assert value(cli.ok("call", "kit.b__describe"))["args"] == ["b"]
    assert "kit.a is taken" in cli.refused("install", cli.package("kit.a"))
    cli.ok("remove", "kit")
    assert cli.installed() == {}
