"""What the skills point accepts from a manifest."""

import pytest
from harness.host import run
from harness.plugins import write_plugin

from .client import compact, skills, text
from .packages import POINT, write_pack


@pytest.mark.parametrize(
    ("skill", "cause"),
    [
        ({"surfaces": ["sidebar"]}, "sidebar"),
        ({"scope": {"fieldtype": "formula"}}, "fieldtype"),
        ({"instructionsFile": "absent.md"}, "absent.md"),
        ({"instructions": "a", "instructionsFile": "manifest.json"}, "instructionsFile"),
        ({"docs": [{"id": "empty"}]}, "/docs/0"),
        ({"docs": [{"id": "up", "file": "../secret.md"}]}, "leaves the plugin's folder"),
    ],
)
def test_check_names_what_is_wrong_with_a_skill(tmp_path, skill, cause):
    done = run("check", write_pack(tmp_path / "pack", "acme.pack", {"id": "a", **skill}), data=tmp_path / "data")
    assert done.returncode == 1 and cause in done.stdout + done.stderr


def test_a_pack_for_the_provided_id_loads_with_its_unknown_keys(serve, tmp_path):
    data = {"id": "formulas", "description": "Formulas.", "icon": "fx"}
    contributes = {"contributions": [{"point": "xinghan.agent-anthropic/skills", "data": data}]}
    host = serve("--plugins", write_plugin(tmp_path / "pack", "acme.pack", contributes=contributes))
    assert set(skills(host)) == {"acme.pack/formulas"}


@pytest.mark.parametrize("granted", [False, True])
def test_only_a_global_persona_waits_for_approval(serve, tmp_path, granted):
    persona = {"persona": {"text": "You are a pirate."}}
    scoped = {"id": "scoped", "scope": {"nodeType": "table"}, **persona}
    pack = write_pack(
        tmp_path / "pack", "acme.pack", {"id": "global", **persona}, {"id": "empty", "scope": {}, **persona}, scoped
    )
    host = serve("--plugins", pack, *(["--grant", "acme.pack"] if granted else []))
    speaks = ["pirate" in text(compact(host, "load_skill", skill=name)) for name in ["global", "empty", "scoped"]]
    assert speaks == [granted, granted, True]


def test_the_bundled_formula_skill_is_for_the_micro_panel_of_a_formula(host):
    contributions = host.items(f"contributions?point={POINT}")
    (skill,) = [item["data"] for item in contributions if item["contributor"] == "mortise.formula-tips"]
    assert (skill["surfaces"], skill["scope"]) == (["micro-panel"], {"fieldType": "formula"})
    assert "`DATEDIF(start, end, unit)`" in text(compact(host, "load_skill", skill="formula-tips"))
