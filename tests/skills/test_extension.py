"""The MCP Skills extension."""

import hashlib
import re

import pytest
from clients.messages import INVALID_PARAMS
from harness.plugins import value

from .client import answer, ask, compact, every, read, skills, text
from .packages import PICTURE, skill_md, write, write_pack

PDF = "skill://skill.pdf/pdf"


def assert_digests_match(host, skill):
    for file in skill["resources"]:
        served = read(host, file["uri"])
        assert (file["digest"], file["size"]) == (f"sha256:{hashlib.sha256(served).hexdigest()}", len(served))


def test_every_listed_file_is_served_with_its_digest(host):
    listed = every(host, "skills")
    assert len(listed) > 10
    for skill in listed:
        assert answer(host, "skills/get", uri=skill["uri"])["skill"] == skill
        assert_digests_match(host, skill)
    described = [(skill["uri"], skill["frontmatter"]["name"]) for skill in listed]
    resources = [resource for resource in every(host, "resources") if resource["uri"].startswith("skill://")]
    assert [(resource["uri"], resource["name"]) for resource in resources] == described


def test_a_valid_skill_is_served_byte_for_byte(host, assortment):
    for name in ["pdf", "crlf"]:
        assert read(host, f"skill://skill.{name}/{name}/SKILL.md") == (assortment / name / "SKILL.md").read_bytes()
    served = {read(host, file["uri"]) for file in skills(host)["skill.pdf/pdf"]["resources"]}
    assert {PICTURE, "表单\r\n".encode()} < served and len(served) == 4


def test_a_manifest_skill_links_its_docs_and_names_its_tools(host):
    root = "skill://acme.parrot/parrot"
    page = read(host, f"{root}/SKILL.md").decode()
    assert "Repeat it." in page and "`acme_parrot__echo`" in page
    assert [read(host, f"{root}/{link}").decode() for link in re.findall(r"\]\((.+)\)", page)] == [
        "长" * 10,
        "Another.",
    ]
    assert b"One to many" in read(host, "skill://example.knowledge-pack/table-design/docs/links.md")
    metadata = skills(host)["example.table-persona/sales-coach"]["frontmatter"]["metadata"]
    assert metadata["mortise/nodeId"] == "sales-pipeline"


def test_a_directory_lists_its_direct_children(host):
    def children(uri):
        found = answer(host, "resources/directory/read", uri=uri)["resources"]
        return {child["uri"].removeprefix(f"{uri}/"): child["mimeType"] for child in found}

    folders = dict.fromkeys(["assets", "references", "scripts"], "inode/directory")
    assert children(PDF) == {"SKILL.md": "text/markdown", **folders}
    assert children(f"{PDF}/assets/deep") == {"logo.png": "image/png"}


@pytest.mark.parametrize(
    ("method", "params"),
    [
        ("skills/list", {"cursor": "nonsense"}),
        ("skills/get", {"uri": f"{PDF}/scripts/fill.py"}),
        ("skills/get", {"uri": "skill://skill.pdf/absent/SKILL.md"}),
        ("resources/read", {"uri": f"{PDF}/.env"}),
        ("resources/read", {"uri": f"{PDF}/%2E%2E/colon/SKILL.md"}),
        ("resources/read", {"uri": f"{PDF}/scripts"}),
        ("resources/read", {"uri": "skill://acme.parrot/parrot/manifest.json"}),
        ("resources/directory/read", {"uri": f"{PDF}/SKILL.md"}),
        ("resources/directory/read", {"uri": f"{PDF}/script"}),
    ],
)
def test_what_is_not_part_of_a_skill_is_unknown(host, method, params):
    assert ask(host, method, **params)["error"]["code"] == INVALID_PARAMS


def test_digests_follow_a_file_that_changes_without_a_reload(serve, tmp_path):
    folder = write(tmp_path / "notes", {"SKILL.md": skill_md("notes"), "deep/er/page.md": "old"})
    host = serve("--plugins", folder)
    before = skills(host)["skill.notes/notes"]
    write(folder, {"deep/er/page.md": "new"})
    after = skills(host)["skill.notes/notes"]
    assert after != before
    assert_digests_match(host, after)


def test_a_skill_beyond_the_extensions_limits_is_listed_without_digests(serve, tmp_path):
    for name, count in [("full", 511), ("over", 512)]:
        write(tmp_path / "skills" / name, {"SKILL.md": skill_md(name)} | {f"{n}.md": "x" for n in range(count)})
    host = serve("--plugins", tmp_path / "skills")
    full, over = skills(host).values()
    assert (len(full["resources"]), over["resources"]) == (512, "dynamic")
    assert read(host, "skill://skill.over/over/511.md") == b"x"


def test_skills_with_one_id_are_all_served(serve, tmp_path):
    twins = [{"id": "pdf", "instructions": "First."}, {"id": "PDF", "instructions": "Second."}]
    write_pack(tmp_path / "plugins/a", "acme.a", *twins)
    write_pack(tmp_path / "plugins/b", "acme.b", {"id": "pdf", "instructions": "Third."})
    host = serve("--plugins", tmp_path / "plugins")
    bodies = {name: read(host, skill["uri"]).split()[-1] for name, skill in skills(host).items()}
    assert bodies == {"acme.a/pdf": b"First.", "acme.a/pdf-2": b"Second.", "acme.b/pdf": b"Third."}


def test_skills_outlast_the_agent_but_not_their_contributor(serve, tmp_path):
    host = serve("--plugins", write_pack(tmp_path / "pack", "acme.pack", {"id": "a", "instructions": "Still here."}))
    host.api("PATCH", "plugins/mortise.agent", {"enabled": False})
    assert set(skills(host)) == {"acme.pack/a"}
    assert "Still here." in text(compact(host, "load_skill", skill="a"))
    host.api("PATCH", "plugins/acme.pack", {"enabled": False})
    assert skills(host) == {}
    assert ask(host, "resources/read", uri="skill://acme.pack/a/SKILL.md")["error"]["code"] == INVALID_PARAMS


def test_five_thousand_skills_are_paged_and_searched(serve, tmp_path):
    files = {f"skills/s{n}/SKILL.md": skill_md(f"s{n}", f"处理第{n}类报表, for team {n}.") for n in range(4999)}
    files["skills/needle/SKILL.md"] = skill_md("needle", "审查合同的付款条款, and reconciles invoices.")
    host = serve("--plugins", write(tmp_path / "kit", files))
    assert "nextCursor" in answer(host, "skills/list")
    for kind in ["skills", "resources"]:
        uris = [item["uri"] for item in every(host, kind) if item["uri"].startswith("skill://kit/")]
        assert len(uris) == len(set(uris)) == 5000
    for query, best in [("帮我审查这份合同", "needle"), ("reconcile an invoice", "needle"), ("报表 4321", "s4321")]:
        assert value(compact(host, "search", query=query))["skills"][0]["name"] == f"kit/{best}"
