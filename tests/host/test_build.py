import json
import os
import shutil

import pytest
from harness.host import REPO, run
from harness.plugins import value, write_plugin

from .manifests import gives, opens, tools

CARGO = f"""\
[package]
name = "greeter"
version = "0.1.0"
edition = "2024"

[dependencies]
mortise-sdk = {{ path = {json.dumps(str(REPO / "sdk/rust"))} }}

[workspace]
"""
SOURCE = """\
use mortise_sdk::tool;

/// Greets someone.
#[tool(write)]
fn greet(
    /// Who to greet.
    name: String,
    times: Option<u8>,
) -> String {
    format!("Hello, {name}!").repeat(times.unwrap_or(1).into())
}

/// Adds two numbers.
#[tool(contributed)]
fn add(a: i32, b: i32) -> i32 {
    a + b
}

mortise_sdk::export!(greet, add);
"""


@pytest.fixture
def crate(plugins):
    folder = write_plugin(plugins / "my greeter 问候", "greeter")
    (folder / "src").mkdir()
    (folder / "src/lib.rs").write_text(SOURCE)
    (folder / "Cargo.toml").write_text(CARGO)
    # With the repository's versions and target folder, only this crate is left to compile.
    shutil.copy(REPO / "Cargo.lock", folder)
    return folder


def build(folder):
    environment = {"CARGO_TARGET_DIR": str(REPO / "target"), **os.environ}
    return run("build", folder, data=folder.parent.parent / "data", env=environment)


def test_schemas_are_written_into_the_manifest_and_the_tools_run(serve, plugins, crate):
    write_plugin(plugins / "owner", "owner", contributes=opens("owner/skills", toolsAt="/tools"))
    skill = {"tools": [{"name": "add"}], "buttons": [{"name": "add", "shortcut": "+"}]}
    written = [{"name": "greet", "alias": "hi", "description": "Outdated."}, {"name": "deleted"}]
    write_plugin(crate, "greeter", name="问候", contributes={"tools": written, **gives("owner/skills", skill)})
    built = build(crate)
    assert built.returncode == 0, built.stdout + built.stderr

    text = (crate / "manifest.json").read_text()
    manifest = json.loads(text)
    assert (manifest["name"], manifest["runtime"]) == ("问候", {"kind": "wasm", "component": "plugin.wasm"})
    properties = {
        "name": {"type": "string", "description": "Who to greet."},
        "times": {"type": ["integer", "null"], "minimum": 0, "maximum": 255},
    }
    [greet] = manifest["contributes"]["tools"]
    assert greet == {
        "name": "greet",
        "alias": "hi",
        "description": "Greets someone.",
        "inputSchema": {
            "type": "object",
            "additionalProperties": False,
            "properties": properties,
            "required": ["name"],
        },
        "outputSchema": {"type": "string"},
        "effect": {"kind": "write"},
    }
    data = manifest["contributes"]["contributions"][0]["data"]
    assert (data["tools"][0]["inputSchema"]["required"], data["buttons"]) == (["a", "b"], skill["buttons"])

    host = serve("--plugins", plugins)
    assert value(host.call("greeter__hi", {"name": "世界"})) == "Hello, 世界!"
    assert tools(host, "greeter")["add"]["description"] == "Adds two numbers."
    assert value(host.call("greeter__add", {"a": 2, "b": 3})) == 5
    assert build(crate).returncode == 0
    assert (crate / "manifest.json").read_text() == text


@pytest.mark.parametrize(
    ("file", "old", "new", "message"),
    [
        ("src/lib.rs", "a + b", "b + a", 'no contribution lists the contributed tool "add"'),
        ("src/lib.rs", "/// Greets someone.", "", "give the tool a doc comment"),
        ("manifest.json", '"greeter"', '"greeter",', "manifest.json:4:1: error: invalid JSON: trailing comma"),
    ],
)
def test_a_failed_build_says_why_and_changes_nothing(crate, file, old, new, message):
    (crate / file).write_text((crate / file).read_text().replace(old, new))
    before = (crate / "manifest.json").read_text()
    built = build(crate)
    assert built.returncode != 0
    assert message in built.stderr
    assert (crate / "manifest.json").read_text() == before
    assert not (crate / "plugin.wasm").exists()


def test_a_static_plugin_is_only_checked(plugins):
    built = build(write_plugin(plugins / "p", "p"))
    assert (built.returncode, built.stdout) == (0, "Checked 1 plugin: 0 errors, 0 warnings\n")
