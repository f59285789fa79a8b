"""`mortise build` for Python and JavaScript."""

import codecs
import json
import os
import re
import shutil

import pytest
from harness.host import REPO
from harness.plugins import EXAMPLES, value, write_plugin

PYTHON = "from mortise_sdk import resource, tool\n"


@pytest.fixture
def plugin(tmp_path):
    return write_plugin(tmp_path / "p", "p")


@pytest.mark.parametrize("language", ["python", "js"])
def test_an_example_echoes_like_the_rust_one_and_serves_no_http(serve, workshop, language):
    example = EXAMPLES / f"echo-{language}"
    tools = [json.loads((each / "manifest.json").read_text())["contributes"] for each in (example, EXAMPLES / "echo")]
    assert tools[0] == tools[1]
    host = serve("--plugins", example, env=workshop.env)
    assert value(host.call(f"example.echo-{language}__echo", {"text": "é"})) == {"text": "é"}
    assert host.http.get(f"/plugins/example.echo-{language}/anything").status_code == 404


@pytest.mark.parametrize("language", ["python", "js"])
def test_a_component_holds_no_path_of_the_authors(workshop, language):
    built = workshop.sampler(language)
    component = (built / "plugin.wasm").read_bytes()
    assert built.parent.name.encode() not in component and b"guest-js" not in component


@pytest.mark.parametrize(
    ("file", "source", "told"),
    [
        ("plugin.py", "import absent", 'File "plugin.py", line 1, in <module>\n    import absent\nModuleNotFoundError'),
        ("plugin.py", PYTHON + "@tool\ndef f(): ...", "plugin.f: it needs a docstring"),
        ("plugin.py", PYTHON + "@tool\ndef f(x):\n 'F.'", "plugin.f: the parameter `x` must be a name with a type"),
        ("plugin.py", PYTHON + "@tool\ndef f(x: complex):\n 'F.'", "plugin.f: the type complex has no JSON form"),
        ("plugin.py", PYTHON + "@resource('a://{b}')\ndef f():\n 'F.'", "exactly the variables of its URI"),
        ("plugin.py", PYTHON + "@tool\n@tool\ndef f():\n 'F.'", "plugin.f: 'f' is already taken"),
        ("plugin.py", "from mortise_sdk import settings\nsettings.read()", "only inside a tool"),
        ("plugin.ts", "\nexport function f( {", "plugin.ts:2: "),
        ("plugin.js", "\nexport function f() {}", "plugin.js:2: f: it needs a /** comment */"),
        ("plugin.ts", "/** F. */ export function f(x: Date) {}", "f: the type Date has no JSON form"),
        ("plugin.ts", "/** F. */ export const f = () => new Map([[1, 2]]);", "Map<number, number> has no JSON form"),
        ("plugin.ts", "/** F. */ export function f(x: Absent) {}", "f: a type is unknown"),
        ("plugin.ts", "type T<A> = { a: T<A[]> };\n/** F. */ export function f(x: T<1>) {}", "32 levels"),
        ("plugin.ts", "/** F. @resource a://{b} */ export function f() {}", "exactly the function's parameters"),
        ("plugin.js", "import 'absent';", "absent"),
        ("plugin.js", "throw new Error('at the top');", "at the top"),
        ("plugin.js", "import { settings } from 'mortise-sdk';\nsettings.read();", "only inside a tool"),
    ],
    ids=lambda text: re.sub(r"\W+", "-", text)[-24:],
)
def test_a_mistake_is_named_and_changes_nothing(workshop, plugin, file, source, told):
    # As an editor on Windows would save it.
    (plugin / file).write_bytes(codecs.BOM_UTF8 + source.replace("\n", "\r\n").encode())
    (plugin / "plugin.wasm").write_text("the last good one")
    manifest = (plugin / "manifest.json").read_text()
    built = workshop.mortise("build", plugin)
    assert (built.returncode, told in built.stderr) == (2, True), built.stderr
    assert len(built.stderr.splitlines()) < 20, built.stderr
    assert [(plugin / name).read_text() for name in ("plugin.wasm", "manifest.json")] == ["the last good one", manifest]


def test_a_build_brings_the_sdk_up_to_date(workshop, plugin):
    (plugin / "plugin.js").write_text("export function undocumented() {}")
    (sdk := plugin / ".mortise/sdk/src").mkdir(parents=True)
    (sdk / "index.ts").write_text("old")
    (sdk / "gone.ts").write_text("old")
    assert "undocumented" in workshop.mortise("build", plugin).stderr
    sources = [{file.name: file.read_text() for file in each.iterdir()} for each in (sdk, REPO / "sdk/js/src")]
    assert sources[0] == sources[1]


def test_two_languages_in_one_plugin_are_refused(workshop, plugin):
    for name in ("plugin.py", "plugin.ts"):
        (plugin / name).touch()
    assert "both plugin.py and plugin.ts" in workshop.mortise("build", plugin).stderr


@pytest.mark.parametrize(
    ("file", "programs", "command"),
    [
        ("plugin.py", [], "python3 -m venv {0}/guest-python' && {0}/guest-python/bin/pip' install componentize-py=="),
        ("plugin.js", [], "micromamba create -y -p {0}/node' -c conda-forge nodejs"),
        ("plugin.js", ["node"], "npm install --ignore-scripts --prefix {0}/guest-js' @bytecodealliance/jco@"),
    ],
)
def test_a_missing_toolchain_comes_with_its_command(workshop, plugin, tmp_path, file, programs, command):
    (plugin / file).touch()
    for program in programs:
        (tmp_path / program).symlink_to(shutil.which(program))
    built = workshop.mortise("build", plugin, PATH=str(tmp_path), XDG_CACHE_HOME=f"{tmp_path}/a b", VIRTUAL_ENV="")
    assert built.returncode == 2 and command.format(f"'{tmp_path}/a b/mortise") in built.stderr


def test_the_commands_name_the_versions_that_the_tests_install():
    sources = "".join(path.read_text() for path in (REPO / "host/cli/src/build").glob("*.rs"))
    packages = re.findall(r'"(componentize-py==.*?|@bytecodealliance/jco@.*?)"', sources)
    assert len(packages) == 2 and all(package in (REPO / "tests/setup").read_text() for package in packages)


def test_a_toolchain_of_another_version_is_named(workshop, plugin, tmp_path):
    (plugin / "plugin.py").touch()
    (old := tmp_path / "componentize-py").write_text("#!/bin/sh\necho componentize-py 0.13.0")
    os.chmod(old, 0o755)
    built = workshop.mortise("build", plugin, PATH=str(tmp_path), XDG_CACHE_HOME=str(tmp_path), VIRTUAL_ENV="")
    assert f"{old} is version 0.13.0" in built.stderr
