import os
import shutil
import zipfile

import pytest
from harness.plugins import EXAMPLES, write_plugin

SKILL = "---\n{name}description: Reads tide tables.\n---\nUse the table.\n"


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
    return folder


def test_the_same_files_give_the_same_bytes(cli, tmp_path):
    first = write(write_plugin(tmp_path / "a", "acme.echo", EXAMPLES / "echo"), {"b.md": "b", "文档/é.md": "a"})
    second = shutil.copytree(first, tmp_path / "elsewhere/b")
    for path in second.rglob("*.*"):
        os.utime(path, (1e9, 1e9))
        path.chmod(0o600)
    cli.ok("pack", first, "-o", first / "out")
    cli.ok("pack", second, "-o", "second")
    assert (first / "out").read_bytes() == (tmp_path / "second").read_bytes()
    # The output now lies in the folder, and must not end up in the next one.
    cli.ok("pack", first, "-o", first / "out")
    assert (first / "out").read_bytes() == (tmp_path / "second").read_bytes()
    assert cli.ok("pack", first)["file"] == "acme.echo-0.1.0.mortise"


def test_secrets_and_junk_stay_out_and_what_the_plugin_needs_stays_in(cli, tmp_path):
    folder = write_plugin(tmp_path / "p", "acme.echo", EXAMPLES / "echo", routes={"files": "dist"})
    junk = [".env", ".env.local", "prod.env", ".git/config", "target/x", "ui/node_modules/a/x.js", "tls.key", "a.log"]
    junk += ["dist/.env", "state/mortise.lock", "state/admin-token", "drafts/plan.md"]
    write(folder, dict.fromkeys([*junk, "README.md", "dist/app.js", "vendor/ca.pem"], "x"))
    write(folder, {".gitignore": "*.wasm\ndist\n*.js\n*.log\n", ".mortiseignore": "drafts/\n!vendor/ca.pem\n"})
    write(folder, {"deploy": "-----BEGIN OPENSSH PRIVATE KEY-----\n"})
    (folder / "settings.txt").symlink_to(".env")
    cli.ok("keygen", folder / "publisher")
    cli.ok("pack", folder, "-o", "out")
    kept = ["README.md", "dist/app.js", "manifest.json", "plugin.wasm", "publisher.pub", "vendor/ca.pem"]
    assert zipfile.ZipFile(tmp_path / "out").namelist() == kept


def test_a_folder_that_the_plugin_writes_to_is_left_out_and_one_outside_is_an_error(cli, tmp_path):
    folder = write_plugin(tmp_path / "p", "acme.p", permissions={"folders": [{"path": "./diary", "write": True}]})
    assert cli.ok("pack", write(folder, {"diary/monday": "x"}))["files"] == ["manifest.json"]
    write_plugin(folder, "acme.p", permissions={"folders": [{"path": "../shared"}]})
    assert "leaves the plugin's folder" in cli.refused("pack", folder, status=1)


def test_a_link_out_of_the_folder_is_refused(cli, tmp_path):
    folder = write_plugin(tmp_path / "p", "acme.p")
    (folder / "notes.md").symlink_to(write(tmp_path, {"private.txt": "x"}) / "private.txt")
    assert '"notes.md" is a link that leaves' in cli.refused("pack", folder, "-o", "out")
    assert not (tmp_path / "out").exists()


def test_a_plugin_with_errors_is_not_packed_but_one_with_a_missing_dependency_is(cli, tmp_path):
    unbuilt = write_plugin(tmp_path / "unbuilt", "acme.p", runtime={"kind": "wasm", "component": "plugin.wasm"})
    assert "mortise build" in cli.refused("pack", unbuilt, "-o", "out", status=1)
    assert not (tmp_path / "out").exists()
    review = cli.ok("install", cli.package("acme.needy", dependencies={"acme.base": "^1"}))
    assert "acme.base" in review["warnings"][0]
    assert "holds 2 plugins" in cli.refused("pack", write_plugin(tmp_path / "sources/b", "acme.b").parent)


@pytest.mark.parametrize(
    ("files", "plugin_id"),
    [
        ({"SKILL.md": SKILL.format(name="name: tides\n")}, "skill.tides"),
        ({"SKILL.md": SKILL.format(name="")}, "skill.sea-tables"),
        ({"skills/a/SKILL.md": SKILL.format(name=""), ".claude-plugin/plugin.json": '{"name": "sea"}'}, "sea"),
    ],
)
def test_a_skill_keeps_its_id_and_its_files(cli, tmp_path, serve, files, plugin_id):
    folder = write(tmp_path / "Sea Tables", {**files, ".env": "x"})
    assert sorted(cli.ok("pack", folder, "-o", "out")["files"]) == sorted(files)
    assert cli.ok("install", "out")["id"] == plugin_id
    host = serve()
    assert host.plugin(plugin_id)["problems"] == []
    assert plugin_id in [item["contributor"] for item in host.items("contributions?point=mortise.agent/skills")]


def test_only_a_package_is_overwritten(cli, tmp_path):
    folder, key = write_plugin(tmp_path / "plugin", "acme.p"), tmp_path / "me.key"
    cli.ok("keygen", key)
    for precious in key, folder / "manifest.json":
        before = precious.read_bytes()
        assert "is no package" in cli.run("pack", folder, "-o", precious).stderr and precious.read_bytes() == before


def test_a_component_older_than_its_source_is_pointed_out(cli, tmp_path):
    folder = write(write_plugin(tmp_path / "plugin", "acme.p", EXAMPLES / "echo"), {"plugin.py": ""})
    os.utime(folder / "plugin.py", (1, 1))
    assert "warning" not in cli.run("pack", folder).stderr
    os.utime(folder / "plugin.wasm", (0, 0))
    assert "plugin.py is newer" in cli.run("pack", folder).stderr
