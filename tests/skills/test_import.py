"""Other agents' formats, as people write them."""

import shutil

import pytest
from harness.host import eventually, run

from .client import compact, read, skills, text
from .packages import POINT, SCHEMA, skill_md, write, write_pack

BODY = "Before\n\n---\n\nname: after the rule\n"
WRITTEN = {
    "colon": skill_md("colon", "Use for: invoices"),
    "folded": skill_md("folded", ">-\n  One line,\n  a second: here,\n  and a third."),
    "2048": skill_md("2048"),
    "unknown": skill_md("unknown", more="reviewed-by: [ada, lin]\n"),
    "rule": skill_md("rule", body=BODY),
}


@pytest.fixture
def check(tmp_path):
    def checked(folder):
        done = run("check", folder, data=tmp_path / "data")
        return done.returncode, done.stdout + done.stderr

    return checked


@pytest.mark.parametrize(("encoding", "newline"), [("utf-8", "\n"), ("utf-8-sig", "\r\n"), ("utf-16", "\r\n")])
def test_frontmatter_loads_as_it_was_meant(serve, tmp_path, check, encoding, newline):
    files = {f"{name}/SKILL.md": written.replace("\n", newline).encode(encoding) for name, written in WRITTEN.items()}
    folder = write(tmp_path / "skills", files)
    assert check(folder)[0] == 0
    host = serve("--plugins", folder)
    found = {name: skill["frontmatter"] for name, skill in skills(host).items()}
    assert set(found) == {f"skill.{name}/{name}" for name in WRITTEN}
    assert found["skill.colon/colon"]["description"] == "Use for: invoices"
    assert found["skill.folded/folded"]["description"] == "One line, a second: here, and a third."
    assert found["skill.2048/2048"]["name"] == "2048"
    assert found["skill.unknown/unknown"]["reviewed-by"] == ["ada", "lin"]
    loaded = text(compact(host, "load_skill", skill="rule")).replace("\r", "")
    assert loaded == f"# Skill skill.rule/rule\n\n{BODY}"


@pytest.mark.parametrize(
    ("written", "line", "cause"),
    [
        ("# Only a title\n", 1, "does not start with frontmatter"),
        ("---\nname: bad\ndescription: d\n", 1, "never closed"),
        ("---\nname: bad\n---\n", 1, "no `description`"),
        (skill_md("bad", "[never closed"), 3, "invalid YAML"),
        (skill_md("bad", "a: b", more="name: again\n"), 4, "duplicate"),
        (skill_md("bad", "[a, list]"), 3, "must be text"),
        (skill_md("bad", "审查").encode("gbk"), 3, "not UTF-8"),
        (skill_md("bad", "x" * 30_000), 1, "the limit is"),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 35 else "",
)
def test_a_rejection_gives_file_and_line(tmp_path, check, written, line, cause):
    folder = write(tmp_path / "bad", {"SKILL.md": written})
    code, output = check(folder)
    assert code == 1
    (error,) = [row for row in output.splitlines() if ": error: " in row]
    assert f"bad/SKILL.md:{line}:" in error and cause in error


def test_one_folder_is_one_plugin_named_after_its_skill(serve, tmp_path):
    titled = write(tmp_path / "a", {"SKILL.md": skill_md("Plugin Structure", more="version: 1.2\n")})
    nameless = write(tmp_path / "My_Notes", {"skill.md": "---\ndescription: Takes notes.\n---\nWrite.\n"})
    host = serve("--plugins", titled, "--plugins", nameless)
    assert set(skills(host)) == {"skill.plugin-structure/plugin-structure", "skill.my-notes/my-notes"}
    plugin = host.plugin("skill.plugin-structure")
    assert (plugin["name"], plugin["version"]) == ("Plugin Structure", "1.2.0")


@pytest.mark.parametrize(
    "marker",
    [
        {"plugin.json": {"$schema": SCHEMA, "name": "acme.kit", "version": "latest", "colour": "red"}},
        {".claude-plugin/plugin.json": {"name": "acme.kit"}, "plugin.json": {"main": "of another tool"}},
        {".claude-plugin/marketplace.json": {}},
        {},
    ],
    ids=["agent plugin", "claude plugin", "marketplace", "no manifest"],
)
def test_a_package_loads_without_its_bad_skill_and_runs_nothing(serve, tmp_path, check, marker):
    ran = tmp_path / "ran"
    script = f"#!/bin/sh\ntouch {ran}\n"
    files = {
        "skills/good/SKILL.md": skill_md("good", body=f"!`touch {ran}`\n"),
        "skills/good/scripts/go.sh": script,
        "skills/bad/SKILL.md": skill_md("bad", "[never closed"),
        "skills/group/deeper/SKILL.md": skill_md("deeper"),
        "hooks/hooks.json": {"hooks": {"SessionStart": [{"hooks": [{"type": "command", "command": f"touch {ran}"}]}]}},
    }
    folder = write(tmp_path / "plugins/acme.kit", files | marker)
    code, output = check(folder)
    assert code == 1 and "skills/bad/SKILL.md:3:" in output and "hooks are not loaded" in output
    host = serve("--plugins", folder.parent)
    assert set(skills(host)) == {"acme.kit/good"}
    assert "- scripts/go.sh" in text(compact(host, "load_skill", skill="good"))
    assert read(host, "skill://acme.kit/good/scripts/go.sh").decode() == script
    assert not ran.exists()
    assert not [tool for tool in host.items("tools") if "acme" in str(tool)]


@pytest.mark.parametrize(
    ("manifest", "line", "cause"),
    [
        ({"name": "kit"}, 1, "$schema"),
        ({"$schema": SCHEMA.replace("1.0.0", "2.0.0"), "name": "kit"}, 2, "$schema"),
        ({"$schema": SCHEMA, "name": "has--double"}, 3, "`name`"),
        ({"$schema": SCHEMA, "name": "kit", "author": "Ada"}, 4, "`author` must be"),
        ('{\n"name": "kit",\n}', 3, "invalid JSON"),
    ],
)
def test_a_faulty_agent_plugin_is_refused_whole(serve, tmp_path, check, manifest, line, cause):
    folder = write(tmp_path / "kit", {"plugin.json": manifest, "skills/good/SKILL.md": skill_md("good")})
    code, output = check(folder)
    assert code == 1 and f"plugin.json:{line}:" in output and cause in output
    assert skills(serve("--plugins", folder)) == {}


def test_a_claude_plugin_may_list_more_folders(serve, tmp_path, check):
    paths = ["./extra/", "./one", "./skills", "./absent", "../outside"]
    files = {f"{path}/SKILL.md": skill_md(path.split("/")[-1]) for path in ["skills/a", "extra/b", "one", "../outside"]}
    folder = write(tmp_path / "kit", {".claude-plugin/plugin.json": {"name": "My Kit", "skills": paths}, **files})
    output = check(folder)[1]
    assert 'no folder "./absent"' in output and "leaves the plugin's folder" in output
    assert set(skills(serve("--plugins", folder))) == {"my-kit/a", "my-kit/b", "my-kit/one"}


def test_a_skills_folder_does_not_hide_the_plugins_beside_it(serve, tmp_path):
    folder = write(tmp_path / "plugins", {"skills/inner/SKILL.md": skill_md("inner")})
    write_pack(folder / "pack", "acme.pack", {"id": "outer"})
    assert "acme.pack/outer" in skills(serve("--plugins", folder))


def test_a_link_out_of_the_package_is_not_followed(serve, tmp_path):
    outside = write(tmp_path / "outside", {"SKILL.md": skill_md("outside")})
    folder = write(tmp_path / "kit", {"skills/good/SKILL.md": skill_md("good")})
    (folder / "skills/linked").symlink_to(outside)
    (folder / "skills/good/linked.md").symlink_to(outside / "SKILL.md")
    host = serve("--plugins", folder)
    (skill,) = skills(host).values()
    assert [file["uri"] for file in skill["resources"]] == ["skill://kit/good/SKILL.md"]
    assert compact(host, "read_skill_doc", skill="good", doc="linked.md")["isError"]


@pytest.mark.parametrize("inside", ["", "kit/skills/"], ids=["folder of skills", "package"])
def test_skills_are_reloaded_as_they_change(serve, tmp_path, inside):
    folder = write(tmp_path / "plugins", {f"{inside}first/SKILL.md": skill_md("first", "Old.")})
    host = serve("--plugins", folder)

    def described():
        data = [item["data"] for item in host.items(f"contributions?point={POINT}")]
        return {skill["id"]: skill["description"] for skill in data if "frontmatter" in skill}

    assert described() == {"first": "Old."}
    write(
        folder, {f"{inside}first/SKILL.md": skill_md("first", "New."), f"{inside}second/SKILL.md": skill_md("second")}
    )
    eventually(lambda: described() == {"first": "New.", "second": "Does a thing."})
    assert sorted(skill["frontmatter"]["description"] for skill in skills(host).values()) == ["Does a thing.", "New."]
    shutil.rmtree(folder / f"{inside}first")
    eventually(lambda: set(described()) == {"second"})
    assert [skill["frontmatter"]["name"] for skill in skills(host).values()] == ["second"]


def test_a_broken_edit_is_reported_while_the_skill_stays(serve, tmp_path):
    folder = write(tmp_path / "notes", {"SKILL.md": skill_md("notes", "Old.")})
    host = serve("--plugins", folder)
    write(folder, {"SKILL.md": skill_md("notes", "[never closed")})
    eventually(lambda: "invalid YAML" in str(host.plugin("skill.notes")))
    assert skills(host)["skill.notes/notes"]["frontmatter"]["description"] == "Old."
