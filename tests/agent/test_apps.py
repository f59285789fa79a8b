"""The agent is a model's caller, so it has no app-only tool."""

from apps.views import ROOM, SHOW_ROOM
from harness.plugins import value

from .client import call_tool
from .providers import Say


def test_the_agent_neither_sees_nor_calls_an_app_only_tool(start, model):
    model.script(Say(calls=[call_tool("example.room-dashboard__set_switch", device="cooling", on=False)]))
    agent = start(*ROOM)
    assert agent.turn().done
    assert [name for name in model.seen[0].tools if "room" in name] == ["example_room-dashboard__show_room"]
    [(_, failed)] = model.seen[1].results
    assert failed and all(device["on"] for device in value(agent.host.call(SHOW_ROOM))["devices"])
