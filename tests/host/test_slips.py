"""Slips of the hand that could pass unnoticed."""

import json

from harness.host import run
from harness.plugins import EXAMPLES, PROBE, write_plugin


def checked(folder, tmp_path, *arguments):
    problems = json.loads(run("check", folder, "--json", *arguments, data=tmp_path / "data").stdout)
    return [f"{problem['message']} | {problem['help']}" for problem in problems]


def test_a_tool_with_a_wrong_shape_has_its_other_problems_reported_too(tmp_path):
    tools = [{"name": "a", "effect": "readonly", "inputSchema": {"type": "objct"}}, {"name": "a"}]
    problems = checked(write_plugin(tmp_path / "p", "p", like=PROBE, contributes={"tools": tools}), tmp_path)
    assert [problem.split(" is ")[0] for problem in problems] == [
        'the tool "a"',
        '"readonly"',
        'the inputSchema of "a"',
    ]


def test_a_misspelt_owner_or_key_gets_a_warning(tmp_path):
    contributions = [
        {"point": "example.unit/units", "data": {}},
        {"point": "mortise.agent/skills", "data": {"id": "a", "description": "Files claims.", "instruction": "Do."}},
    ]
    folder = write_plugin(tmp_path / "p", "p", contributes={"contributions": contributions})
    assert checked(folder, tmp_path, "--plugins", EXAMPLES / "unit-converter") == [
        'no plugin example.unit is loaded | did you mean "example.units/units"?',
        'mortise.agent/skills knows no key "instruction" | did you mean "instructions"?',
    ]


def test_a_misspelt_secret_is_not_kept_as_a_setting(serve, tmp_path):
    settings = {"schema": {"properties": {"key": {}}}, "secrets": {"key": {"origin": "https://api.acme.example"}}}
    host = serve("--plugins", write_plugin(tmp_path / "p", "p", settings=settings))
    reply = host.http.put("/api/v1/plugins/p/settings", json={"Key": "canary-value"})
    assert (reply.status_code, "canary" in reply.text, host.api("GET", "plugins/p/settings")) == (400, False, {})


def test_an_operator_reads_what_another_process_has_just_saved(serve):
    first, second = serve(), serve()
    for model in ["a", "b", "c"]:
        first.api("PUT", "plugins/mortise.agent/settings", {"provider": "anthropic", "model": model})
        assert second.api("GET", "plugins/mortise.agent/settings")["model"] == model


def test_a_denial_that_the_guest_ignores_still_reaches_the_model(serve):
    steps = [{"do": "set", "key": "k", "value": 1}]
    result = serve("--plugins", PROBE, "--grant", "test.probe").call(
        "test.probe__peek", {"steps": steps, "keep_going": True}
    )
    assert result["content"][1]["text"].startswith("denied: missing right `storage.write`")


def test_the_agent_refuses_a_misspelt_scope(serve):
    turn = {"message": "sum", "scope": {"fieldtype": "formula"}}
    reply = serve().http.post("/plugins/mortise.agent/api/chat/micro/turn", json=turn)
    assert (reply.status_code, "fieldtype" in reply.text) == (400, True)
