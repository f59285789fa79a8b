"""What the agent's client gets for a view."""

from agent.client import Agent, call_tool
from agent.conftest import code_cache, compiled_data, model, provider_kind  # noqa: F401
from agent.providers import Call, Say
from harness.plugins import EXAMPLES

from .views import serve_lamps


def test_results_for_views_are_bounded_and_the_newest_are_kept(serve, compiled_data, model, tmp_path):  # noqa: F811
    host = serve_lamps(serve, tmp_path / "lamps", "--plugins", EXAMPLES / "echo", data=compiled_data)
    agent, sizes = Agent(host).configure(model), range(500_000, 500_005)
    large = [call_tool("lab__panel", filler=size) for size in sizes]
    others = [Call("lab__panel", {"filler": 600_000}), Call("example_echo__echo", {"text": "no view"})]
    model.script(Say(calls=large + others), Say("Done"))
    events = []
    with agent.stream("Show all", conversationId="views") as stream:
        for event in stream:
            events.append(event)
            if event["type"] == "approval_required":
                agent.answer(event["approvalId"], True)

    views = [event.get("view") for event in events if event["type"] == "tool_result"]
    assert [len(view["result"]["structuredContent"]["filler"]) for view in views[:5]] == list(sizes)
    assert {view["tool"] for view in views[:6]} == {"lab__panel"} and views[6] is None
    assert views[5]["result"]["isError"] and "at most 524288" in views[5]["result"]["content"][0]["text"]
    assert model.seen[-1].results[:6] == [("lab", False)] * 6
    calls = agent.get("conversations/views")["messages"][1]["calls"]
    assert [call.get("view") for call in calls] == [None, *views[1:]]
