"""What a point's owner gets of its contributors: named files, tools, and whether an operator approved."""

import json

import pytest
from harness.host import run
from harness.plugins import write_plugin

from .gateway import call, error, grant, in_handler, inner, ok, result, step, write_files

POINT = {
    "id": "owner/guides",
    "filesAt": ["/file", "/docs/*/file"],
    "toolsAt": "/tools",
    "approvalIf": {"required": ["persona"]},
}
NAMED = {"file": "./intro.md", "docs": [{"file": "docs"}, {"text": "no file"}, {"file": "表.md"}]}
READABLE = {"docs/a.md": "a", "docs/deep/b.md": "b", "intro.md": "intro", "表.md": "表"}


def contributing(*data):
    return {"contributions": [{"point": POINT["id"], "data": each} for each in data]}


@pytest.fixture(autouse=True)
def owner(gateway):
    gateway("owner", contributes={"contributionPoints": [POINT]})


@pytest.fixture
def pack(plugins, tmp_path):
    folder = write_plugin(plugins / "pack", "pack", contributes=contributing(NAMED, {}))
    write_files(folder, {**READABLE, "docs/.env": "private", "docs-more/c.md": "private", "../../outside": "private"})
    (folder / "docs/link").symlink_to(tmp_path / "outside")
    (folder / "docs/loop").symlink_to(".")
    return folder


def read(host, path, index=0, plugin="owner"):
    return in_handler(host, plugin, step("File", point=POINT["id"], index=index, path=path))[0]


def test_the_owner_lists_and_reads_the_named_files(pack, start):
    host = start()
    assert ok(*in_handler(host, "owner", step("Files", point="guides", index=0))) == list(READABLE)
    assert {path: ok(read(host, path)) for path in READABLE} == READABLE


def test_nothing_else_of_the_contributors_can_be_read(pack, start):
    host = start()
    for path in ("manifest.json", "docs/.env", "docs-more/c.md", "docs/../manifest.json", "docs/link", "docs", ""):
        assert f'cannot read "{path}" of pack' in error(read(host, path))
    assert "leaves the plugin's folder" in error(read(host, str(pack / "intro.md")))
    assert "names no such file" in error(read(host, "intro.md", index=1))
    assert "has no contribution 2" in error(read(host, "intro.md", index=2))


def test_only_the_owner_reads_them(pack, gateway, start):
    gateway("stranger")
    assert "only a point's owner" in error(read(start(), "intro.md", plugin="stranger"))


@pytest.mark.parametrize("path", ["absent.md", "../../outside", "docs/link"])
def test_check_blames_the_contributor_for_a_file_that_cannot_be_read(pack, plugins, tmp_path, path):
    write_plugin(pack, "pack", contributes=contributing({"file": path}))
    checked = run("check", plugins, "--json", data=tmp_path / "data")
    [problem] = json.loads(checked.stdout)
    assert checked.returncode == 1 and problem["file"].endswith("pack/manifest.json")
    assert f'cannot use "{path}"' in problem["message"]


def test_a_contribution_that_matches_approval_if_is_marked_until_approved(plugins, start):
    write_plugin(plugins / "pack", "pack", contributes=contributing({"persona": "pirate"}, {}))
    write_plugin(plugins / "plain", "plain", contributes=contributing({}))
    host = start(granted=False)

    def approved(host):
        return [flag for _, flag in ok(*in_handler(host, "owner", step("Contributions", point="guides")))]

    assert approved(host) == [False, True, True]
    assert host.plugin("pack")["rights"]["pending"] == ["contribute:owner/guides"]
    assert host.plugin("plain")["rights"]["asked"] == []
    grant(host, "pack", "contribute:owner/guides")
    assert approved(host) == [True, True, True]
    grant(host, "pack")
    assert approved(host) == [False, True, True]
    assert approved(start(granted=True)) == [True, True, True]


def test_the_owner_calls_contributed_tools_without_a_right_and_they_stay_readonly(gateway, start):
    declared = {"tools": [{"name": "act", "effect": {"kind": "write"}}]}
    gateway("pack", contributes={**contributing(declared), "tools": [{"name": "look"}]})
    steps = [step("Tools"), step("Describe", name="pack__act"), call("pack__act", step("Context")), call("pack__look")]
    listed, described, contributed, own = in_handler(start(), "owner", *steps)
    assert (ok(listed), ok(described)) == ([], ["pack__act", "pack__act", True])
    assert ok(inner(contributed))["readonly"]
    assert "`tools:pack__look`" in error(result(own))
