"""What a tool is, in every language."""

import time

import pytest
from harness.plugins import failure, value


def test_a_function_declares_itself(sampler):
    book = sampler.tools["book"]
    assert (book["description"], book["effect"]) == ("Books a room.", {"kind": "readonly"})
    assert sampler.tools["put"]["effect"] == {"kind": "write"}
    arguments = book["inputSchema"]
    assert (list(arguments["properties"]), arguments["required"]) == (["room", "guests", "nights"], ["room", "guests"])
    room = {"type": "string", "enum": ["single", "double"], "description": "The kind of room."}
    assert arguments["properties"]["room"] == room
    guest = arguments["properties"]["guests"]["items"]
    assert guest["properties"]["name"] == {"type": "string", "description": "As in the passport."}
    assert (guest["required"], book["outputSchema"]["required"]) == (["name"], ["room", "names", "nights"])


def test_arguments_arrive_typed_with_their_defaults(sampler):
    booked = value(sampler.call("book", room="double", guests=[{"name": "Ada", "age": 36}, {"name": "李"}]))
    assert booked == {"room": "double", "names": ["Ada", "李"], "nights": 1}


@pytest.mark.parametrize("wrong", [{"room": "suite"}, {"nights": 1.5}, {"guests": [{}]}, {"pets": 1}], ids=str)
def test_the_derived_schema_refuses_what_does_not_fit(sampler, wrong):
    assert next(iter(wrong)) in failure(sampler.call("book", **{"room": "single", "guests": [], **wrong}))


@pytest.mark.parametrize("sent", [{"a": [None, True, -1.5, '😀\0\u2028"\\']}, "é表" * 500_000], ids=["mixed", "large"])
def test_any_json_passes_both_ways(sampler, sent):
    assert value(sampler.peer.call("values/echo", {"value": sent})) == sent


def test_a_contributed_tool_is_filled_in_and_runs(sampler):
    assert "double" not in sampler.tools
    assert value(sampler.call("double", number=21)) == 42


def test_an_error_reaches_the_model_as_it_was_written(sampler):
    assert failure(sampler.call("fail", message="there is no 表; try another")) == "there is no 表; try another"


def test_what_is_printed_goes_to_the_log(sampler):
    assert value(sampler.call("chatter")) == "done"
    lines = {(line["level"], line["message"]) for line in sampler.host.items("plugins/sampler/logs")}
    assert {("info", "an aside 表"), ("error", "a complaint")} <= lines


def test_each_call_has_its_own_state_randomness_and_time(sampler):
    before = time.time()
    seen = [value(sampler.call("fresh")) for _ in range(3)]
    after = time.time()
    for each in seen:
        assert each["calls"] == 1
        assert before - 0.01 <= each["now"] <= after
        assert 0.018 <= each["slept"] <= after - before
    for draws in zip(*(each["random"] for each in seen), strict=True):
        assert len(set(draws)) == 3


def test_a_result_can_hold_more_than_json(sampler):
    result = sampler.call("picture")
    image = {"type": "image", "data": "AP8=", "mimeType": "image/png"}
    assert result["content"] == [{"type": "text", "text": "A dot:"}, image]
    assert (result["structuredContent"], result["_meta"]) == (1, {"a/b": 2})
