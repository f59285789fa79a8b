import hashlib
import json
import tomllib

import pytest
from harness.host import REPO

from .projects import ENVIRONMENT


def files(folder):
    return {str(path.relative_to(folder)): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.mark.parametrize(
    ("name", "plugin_id"),
    [
        ("acme.notes", "acme.notes"),
        ("My Plugin", "my-plugin"),
        ("2048_game", "2048-game"),
        ('say "hi" \\ {{plugin-id}}', "say-hi-plugin-id"),
        ("天气", "plugin-HASH"),
        ("Café", "caf-HASH"),
        ("a" * 200, "a" * 23 + "-HASH"),
    ],
)
def test_any_folder_name_gives_a_clean_plugin(mortise, tmp_path, name, plugin_id):
    plugin_id = plugin_id.replace("HASH", hashlib.sha256(name.encode()).hexdigest()[:6])
    assert json.loads(mortise("new", name, "--template", "http", "--json").stdout)["id"] == plugin_id
    manifest = json.loads((tmp_path / name / "manifest.json").read_text())
    assert (manifest["id"], manifest["name"]) == (plugin_id, name)
    assert json.loads(mortise("check", name, "--json").stdout) == []


def test_the_current_folder_is_filled_beside_what_it_holds(mortise, tmp_path):
    (folder := tmp_path / "here").mkdir()
    (folder / "notes.txt").write_text("mine")
    assert "Created here in ." in mortise("new", ".", "--template", "skill", cwd=folder).stdout
    assert (folder / "notes.txt").read_text() == "mine"


@pytest.mark.parametrize("taken", ["manifest.json", "tests/skill.test.json", "docs"])
def test_nothing_is_overwritten_or_half_written(mortise, tmp_path, taken):
    (path := tmp_path / "p" / taken).parent.mkdir(parents=True)
    path.write_text("mine")
    assert f"p/{taken}" in mortise("new", "p", "--template", "skill", status=2).stderr
    assert files(tmp_path / "p") == {taken: b"mine"}


@pytest.mark.parametrize("template", ["skill", "http", "app"])
def test_these_templates_need_no_toolchain(mortise, template):
    mortise("new", "p", "--template", template, "--id", "acme.p")
    assert "0 errors, 0 warnings" in mortise("build", "p", env={"PATH": ""}).stdout
    assert mortise("test", "p", env={"PATH": ""}).stdout.endswith(" passed, 0 failed\n")


def test_the_sdk_is_the_one_in_this_repository(mortise, tmp_path):
    mortise("new", "p", "--template", "rust")
    for crate in ["rust", "rust-macros"]:
        assert files(tmp_path / "p/sdk" / crate / "src") == files(REPO / "sdk" / crate / "src")
    assert (tmp_path / "p/sdk/rust/plugin.wit").read_text() == (REPO / "wit/plugin.wit").read_text()
    assert not any(path.is_symlink() for path in (tmp_path / "p").rglob("*"))


def test_a_rust_plugin_builds_inside_another_workspace(mortise, tmp_path):
    (tmp_path / "Cargo.toml").write_text("[workspace]\nmembers = []\n")
    mortise("new", "Мой Plugin", "--template", "rust")
    assert mortise("test", "Мой Plugin", env=ENVIRONMENT).stdout.endswith("2 passed, 0 failed\n")
    packages = tomllib.loads((tmp_path / "Мой Plugin/Cargo.lock").read_text())["package"]
    ours = {package["name"]: package.get("source") for package in packages if "mortise" in package["name"]}
    assert ours == {"mortise-sdk": None, "mortise-sdk-macros": None}
