import json

import jsonschema
import pytest
from harness.host import REPO, run, shared_code_cache
from harness.plugins import EXAMPLES, PROBE, write_plugin

from .manifests import gives

MANY_PROBLEMS = """\
{
  "id": "acme.shop",
  "version": "1.0",
  "descripton": "Orders",
  "name": "订单", "engines": {"mortise": "^0.1", "node": "22"},
  "dependencies": {"ghost": "^1", "other": "latest"},
  "permissions": {"http": ["https://acme.example/v1"]},
  "runtime": {"kind": "wasm", "component": "../plugin.wasm"},
  "contributes": {
    "tools": [
      {"name": "a", "effect": {"kind": "read"}},
      {"name": "b"}, {"name": "b"},
      {"description": "no name"}
    ],
    "contributionPoints": [{"id": "other/p"}, {"id": "acme.shop/n", "schema": {"type": "integer"}}],
    "contributions": [{"point": "acme.shop/n", "data": "one"}]
  }
}
"""


@pytest.fixture
def check(tmp_path):
    def run_check(manifest, *flags):
        (tmp_path / "manifest.json").write_bytes(manifest if isinstance(manifest, bytes) else manifest.encode())
        return run("check", *flags, data=tmp_path / "unused", cwd=tmp_path)

    return run_check


def manifest_with(text):
    return f'{{"id": "p", "version": "1.0.0",\n{text}}}'


def test_every_problem_is_reported_at_once(check):
    checked = check(MANY_PROBLEMS)
    assert checked.returncode == 1
    assert checked.stdout == (REPO / "tests/host/many_problems.txt").read_text()


@pytest.mark.parametrize(
    ("manifest", "place", "message", "advice"),
    [
        ('{"version": "1.0.0"}', "1:1", '"id" is missing', "acme.formula"),
        ('{"id": "Acme", "version": "1.0.0"}', "1:2", '"Acme" is not a valid plugin id', "lower-case"),
        ("[]", "1:1", '[] is not of type "object"', '"id" and "version"'),
        ("", "1:1", "invalid JSON: EOF while parsing a value", "JSON takes"),
        ("```json\n{}\n```", "1:1", 'invalid JSON: expected value, found "```json"', "JSON takes"),
        (manifest_with("// note\n"), "2:1", 'invalid JSON: key must be a string, found "// note"', "no comments"),
        (manifest_with('"name": NaN'), "2:9", 'invalid JSON: expected value, found "NaN}"', "JSON takes"),
        (manifest_with(""), "2:1", "invalid JSON: trailing comma", "no trailing commas"),
        (manifest_with('"name": “名”'), "2:9", "invalid JSON: expected value, found '“' (U+201C)", "straight"),
        (manifest_with('"id": "q"'), "2:1", 'the key "id" appears twice in one object', "remove one"),
        (manifest_with('"name": "é"').encode("latin-1"), "2:1", "the file is not UTF-8 text", "UTF-8"),
        (manifest_with('"runtime": {"kind": "js"}'), "2:13", '"js" is not "wasm" or "http" or "mcp"', "static"),
        (
            manifest_with('"runtime": {"kind": "http", "baseUrl": "https://a.example", "headers": {"Key": "…"}}'),
            "2:73",
            'the header "Key" has a character outside ASCII in its value',
            "correct",
        ),
        (manifest_with('"runtime": {"kind": "wasm"}'), "2:1", '"component" is missing', "plugin.wasm"),
        (manifest_with('"permissions": {"storage": 1}'), "2:17", '1 is not of type "boolean"', "true for"),
        (
            manifest_with('"contributes": {"tools": [{"name": "t"}]}'),
            "2:27",
            "a static plugin cannot run tools",
            '"runtime"',
        ),
        (
            manifest_with('"runtime": {"kind": "wasm", "component": "manifest.json"}'),
            "2:29",
            'cannot use "manifest.json": it is not a WebAssembly binary',
            "mortise build",
        ),
    ],
)
def test_a_bad_manifest_gets_its_exact_message(check, manifest, place, message, advice):
    checked = check(manifest, "--json")
    [problem] = json.loads(checked.stdout)
    assert (checked.returncode, problem["file"], problem["severity"]) == (1, "manifest.json", "error")
    assert (f"{problem['line']}:{problem['column']}", problem["message"]) == (place, message)
    assert advice in problem["help"]


@pytest.mark.parametrize(("encoding", "newline"), [("utf-8-sig", "\n"), ("utf-8", "\r\n"), ("utf-16", "\r\n")])
def test_the_way_a_file_is_saved_changes_nothing(check, encoding, newline):
    assert check(MANY_PROBLEMS.replace("\n", newline).encode(encoding)).stdout == check(MANY_PROBLEMS).stdout


def test_warnings_and_missing_grants_pass_and_nothing_is_written(check, tmp_path):
    checked = check(manifest_with('"license": "MIT", "permissions": {"storage": true}'))
    assert (checked.returncode, checked.stdout.splitlines()[-1]) == (0, "Checked 1 plugin: 0 errors, 2 warnings")
    assert not (tmp_path / "unused").exists()


def test_two_folders_cannot_share_a_mount(plugins, tmp_path):
    folders = [{"path": ".", "mount": "/m"}, {"path": "..", "mount": "/m/"}]
    checked = run("check", write_plugin(plugins / "p", "p", permissions={"folders": folders}), data=tmp_path / "data")
    assert 'error: two folders are mounted at "/m/"' in checked.stdout


def test_a_contribution_is_checked_against_an_owner_from_elsewhere(plugins, tmp_path):
    pack = write_plugin(plugins / "pack", "pack", contributes=gives("example.units/units", {"symbol": "yd"}))
    assert run("check", pack, data=tmp_path / "data").returncode == 0
    checked = run("check", pack, "--plugins", EXAMPLES / "unit-converter", data=tmp_path / "data")
    assert (checked.returncode, checked.stdout.splitlines()[-1]) == (1, "Checked 1 plugin: 2 errors, 0 warnings")


@pytest.mark.parametrize(("path", "message"), [("plugins", "there is no plugin in"), ("absent", "cannot read plugins")])
def test_a_path_without_plugins_fails(plugins, path, message):
    checked = run("check", plugins.parent / path, data=plugins.parent / "data")
    assert checked.returncode == 1
    assert message in checked.stderr


def test_the_examples_are_clean_and_fit_the_published_schema(tmp_path):
    checked = run("check", EXAMPLES, "--json", "--code-cache", shared_code_cache(tmp_path), data=tmp_path / "data")
    assert (checked.returncode, json.loads(checked.stdout)) == (0, [])
    schema = json.loads(run("schema", data=tmp_path / "data").stdout)
    assert schema == json.loads((REPO / "docs/manifest.schema.json").read_text())
    validator = jsonschema.Draft7Validator(schema)
    for manifest in [*EXAMPLES.glob("*/manifest.json"), PROBE / "manifest.json"]:
        validator.validate(json.loads(manifest.read_text()))
    assert not validator.is_valid(json.loads(MANY_PROBLEMS))
