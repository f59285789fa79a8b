"""The loop: calls, approvals, budgets and unattended runs."""

import json
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from harness.host import REPO
from harness.mock_server import Reply
from harness.plugins import EXAMPLES, PROBE, value, write_plugin

from .client import LAYERED, Agent, activate, call_tool, until, write_pack
from .providers import Call, Say

ECHO = ("--plugins", EXAMPLES / "echo")
NOTES = ("--plugins", EXAMPLES / "notes", "--grant", "example.notes")
ADD_NOTE = Call("example_notes__add_note", {"text": "Buy milk"})


def echo(text):
    return Call("example_echo__echo", {"text": text})


def has_note(agent):
    return "Buy milk" in json.dumps(value(agent.host.call("example.notes__list_notes")))


def test_every_call_gets_its_result_and_no_error_ends_the_chat(start, model, each_provider):
    broken = [echo(5), Call("nothing"), Call("example_echo__echo", '{"text": '), Call("search", "[]"), Call("search")]
    model.script(Say(calls=[echo("一"), *broken, echo("二")]))
    turn = start(*ECHO).turn()
    results = model.seen[1].results
    assert "example_echo__echo" in model.seen[0].tools
    assert (results[0], results[-1]) == (('{"text":"一"}', False), ('{"text":"二"}', False))
    for (text, failed), cause in zip(results[1:-1], ["text", "no tool", "JSON", "object", "query"], strict=True):
        assert failed and cause in text
    assert [event["callId"] for event in turn.of("tool_call")] == [event["callId"] for event in turn.of("tool_result")]
    assert turn.done["stopReason"] == "end_turn"


def test_calls_run_side_by_side_and_a_huge_result_is_cut(start, plugins, model):
    meeting = threading.Barrier(3, timeout=25)
    model.server.routes["/meet"] = lambda _: Reply(f"met {meeting.wait()}")
    write_plugin(plugins / "probe", "test.probe", PROBE, permissions={"http": [model.server.url]})
    steps = [{"do": "http", "method": "GET", "url": f"{model.server.url}/meet"}] * 3 + [
        {"do": "output", "bytes": 10**6}
    ]
    model.script(Say(calls=[call_tool("test.probe__peek", steps=[step]) for step in steps]))
    assert start("--grant", "test.probe").turn().done
    *met, (huge, _) = model.seen[1].results
    assert all("met" in text and not failed for text, failed in met), met
    assert len(huge) < 70_000 and "Cut off" in huge


def test_tools_beyond_the_budget_are_found_by_search(start, model):
    model.script(Say(calls=[Call("search", {"query": "echo"})]), Say(calls=[call_tool("example_echo__echo", text="a")]))
    start(*ECHO, catalogueBytes=0).turn()
    assert "example_echo__echo" not in model.seen[0].text
    (found, _), called = model.seen[2].results
    assert "example_echo__echo" in found and "inputSchema" in found and called == ('{"text":"a"}', False)


def test_a_call_that_was_cut_off_does_not_run(start, model, each_provider):
    model.script(Say("Let me", [echo("a")], cut_off=True))
    agent = start(*ECHO)
    turn = agent.turn(conversationId="c")
    assert (turn.done["stopReason"], turn.of("tool_call")) == ("max_tokens", [])
    assert agent.turn(conversationId="c").done


@pytest.mark.parametrize(
    ("setting", "reason"), [({"maxSteps": 3}, "max_steps"), ({"maxTurnTokens": 100}, "max_turn_tokens")]
)
def test_a_budget_ends_a_model_that_never_stops(start, model, each_provider, setting, reason):
    model.respond = lambda _: Say(calls=[echo("again")])
    agent = start(*ECHO, **setting)
    assert agent.turn(conversationId="c").done["stopReason"] == reason
    assert ["tool_choice" in seen.body for seen in model.seen] == [False, False, True]
    assert agent.turn(conversationId="c").done


@pytest.mark.parametrize("approve", [True, False])
def test_a_write_waits_for_its_users_answer(start, model, approve):
    model.script(Say(calls=[ADD_NOTE]))
    administrator = start(*NOTES)
    ada, bob = administrator.for_user("ada"), administrator.for_user("bob")
    with ada.stream("Note it") as events:
        approval = until(events, "approval_required")["approvalId"]
        record = ada.host.http.get(f"/api/v1/approvals/{approval}", headers=ada.headers).json()
        assert (record["tool"], record["arguments"]) == ("example.notes__add_note", ADD_NOTE.arguments)
        assert bob.answer(approval, True).status_code == 404
        assert not has_note(ada)
        assert ada.answer(approval, approve).is_success
        assert until(events, "done")
    [(text, failed)] = model.seen[1].results
    assert (has_note(ada), failed, "declined" in text) == (approve, not approve, not approve)


def test_a_turn_dropped_while_it_awaits_approval_can_be_resumed(start, model, each_provider):
    model.script(Say(calls=[ADD_NOTE]))
    agent = start(*NOTES)
    with agent.stream("Note it", conversationId="c") as events:
        until(events, "approval_required")
    assert agent.turn(conversationId="c").done
    [(text, failed)] = model.seen[1].results
    assert failed and "interrupted" in text and not has_note(agent)


def test_an_automation_gives_json_and_has_no_write_tools(start, model):
    model.script(Say(calls=[ADD_NOTE, call_tool(ADD_NOTE.name, text="Buy milk")]), Say('```json\n{"sum": 3}\n```'))
    agent = start(*NOTES)
    reply = agent.request("POST", "run", {"message": "Add", "context": [1, 2]})
    assert reply.json()["result"] == {"sum": 3}
    assert "example_notes__list_notes" in model.seen[0].tools and ADD_NOTE.name not in model.seen[0].tools
    assert [failed for _, failed in model.seen[1].results] == [True, True]
    assert not has_note(agent) and agent.get("conversations")["items"] == []

    model.script(Say("[1]"))
    assert agent.turn(surface="automation-node").done["result"] == [1]


def test_an_automation_gets_one_more_chance_to_answer_in_json(start, model):
    model.script(Say("Three."), Say("3"), Say("Three."), Say("Three!"))
    agent = start()
    mended, failed = (agent.request("POST", "run", {"message": "Add"}) for _ in range(2))
    assert mended.json()["result"] == 3
    assert (failed.status_code, "not JSON" in failed.json()["error"]["message"]) == (502, True)


def use_the_skill(seen):
    steps = [activate("invoices"), call_tool("acme_billing__echo", text=seen.user[0])]
    return Say(calls=[steps[len(seen.results)]]) if len(seen.results) < 2 else Say(seen.results[-1][0])


def test_the_same_component_is_an_agent_under_another_id(serve, compiled_data, plugins, model):
    bundled = REPO / "host/server/bundled/agent"
    contributes = json.loads((bundled / "manifest.json").read_text())["contributes"]
    points = [{**contributes["contributionPoints"][0], "id": "acme.helper/skills"}]
    write_plugin(plugins / "helper", "acme.helper", bundled, provides=[], contributes={"contributionPoints": points})
    write_pack(plugins, "acme.billing", LAYERED, owner="acme.helper")
    host = serve("--plugins", plugins, "--grant", "acme.helper", data=compiled_data)
    helper, original = Agent(host, "acme.helper"), Agent(host)
    assert "/api/v1/plugins/acme.helper/settings" in helper.turn().error["message"]

    model.respond = use_the_skill
    assert helper.configure(model).turn("Hi").text == '{"text":"Hi"}'
    assert (len(helper.get("conversations")["items"]), original.get("conversations")["items"]) == (1, [])
    assert "acme.billing/invoices" not in original.get("preview")["skills"]


@pytest.mark.parametrize("permits", [1, 4, None])
def test_50_turns_with_tool_calls_do_not_deadlock(start, plugins, model, permits):
    write_pack(plugins, "acme.billing", LAYERED)
    everyone = threading.Barrier(permits or 50, timeout=100)

    def respond(seen):
        # Every permit is held by a turn before any of them calls a tool.
        if not seen.results and sum(not other.results for other in model.seen) <= everyone.parties:
            everyone.wait()
        return use_the_skill(seen)

    model.respond = respond
    agent = start(*(["--limit", f"concurrency={permits}", "--limit", "queue-ms=300000"] if permits else []))
    with ThreadPoolExecutor(50) as pool:
        turns = list(pool.map(lambda n: agent.turn(f"m{n}"), range(50)))
    assert [turn.text for turn in turns] == [f'{{"text":"m{n}"}}' for n in range(50)]
    assert agent.get("usage")["items"][0]["requests"] == 150


def test_a_readonly_user_chats_and_keeps_a_history_but_has_no_write_tool(start, model):
    agent = start(*NOTES)
    reader = Agent(agent.host, token=agent.host.api("POST", "tokens", {"user": "reader", "role": "readonly"})["token"])
    model.script(Say(calls=[ADD_NOTE, call_tool("example.notes__add_note", text="Buy milk")]))
    turn = reader.turn()
    assert turn.done and not turn.of("approval_required") and not has_note(agent)
    assert ADD_NOTE.name not in model.seen[0].tools and [failed for _, failed in model.seen[1].results] == [True, True]
    assert len(reader.get("conversations")["items"]) == 1


def test_the_same_name_in_another_organisation_has_a_history_of_its_own(start, model):
    agent = start()
    assert agent.turn().done and len(agent.get("conversations")["items"]) == 1
    agent.host.api("POST", "organisations", {"name": "north"})
    listing = agent.host.http.get("/orgs/north/plugins/mortise.agent/api/conversations")
    assert listing.json()["items"] == []
