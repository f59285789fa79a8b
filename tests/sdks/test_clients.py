"""What MCP and HTTP clients get from a plugin, in every language."""

import httpx
import pytest
from conformance.peer import accept
from harness.plugins import failure, value
from interfaces.wire import events

ANSWERS = {
    "who": accept(name="Ada"),
    "poem": {"role": "assistant", "model": "m", "content": {"type": "text", "text": "Roses"}},
    "roots": {"roots": [{"uri": "file:///work"}]},
}


def test_progress_and_messages_reach_the_client(sampler):
    meta = {"progressToken": 7, "io.modelcontextprotocol/logLevel": "info", "a/b": "x"}
    progress, message, reply = sampler.peer.messages("tools/call", name="steps", _meta=meta)
    assert progress["params"] == {"progressToken": 7, "progress": 1, "total": 2, "message": "half"}
    assert (message["params"]["level"], message["params"]["data"]) == ("warning", "careful")
    assert value(reply["result"]) == ["x", True]


def test_questions_go_out_together_and_work_is_done_once(sampler):
    sampler.call("take", key="tickets")
    asked = sampler.peer.call("interview")
    assert set(asked["inputRequests"]) == set(ANSWERS)
    form = asked["inputRequests"]["who"]["params"]["requestedSchema"]
    assert ([field["type"] for field in form["properties"].values()], form["required"]) == (
        ["string", "integer"],
        ["name"],
    )
    answered = sampler.peer.call("interview", inputResponses=ANSWERS, requestState=asked["requestState"])
    assert value(answered) == [1, "Ada", "Roses", "file:///work"]


@pytest.mark.parametrize(("answer", "cause"), [({"action": "decline"}, "declined"), (accept(name=7), "is invalid")])
def test_an_unusable_answer_is_an_error(sampler, answer, cause):
    assert cause in failure(sampler.peer.call("interview", inputResponses={**ANSWERS, "who": answer}))


def test_a_caller_who_cannot_be_asked_is_told_why(sampler):
    assert "needs an MCP client that supports" in failure(sampler.call("interview"))


def test_resources_are_read_and_completed(sampler):
    item, dot = sampler.peer.read("sampler://items/4"), sampler.peer.read("sampler://dot")
    assert (item["mimeType"], item["text"]) == ("application/json", '{"next":5}')
    assert (dot["mimeType"], dot["blob"]) == ("application/octet-stream", "AP8=")
    absent = sampler.peer.error("resources/read", uri="sampler://nothing")["code"]
    for number in ("10", "four", "1.5"):
        assert sampler.peer.error("resources/read", uri=f"sampler://items/{number}")["code"] == absent
    reference, typed = {"type": "ref/resource", "uri": "sampler://items/{number}"}, {"name": "number", "value": "3"}
    assert sampler.peer.result("completion/complete", ref=reference, argument=typed)["completion"]["values"] == ["30"]


def test_a_prompt_takes_typed_arguments(sampler):
    prompt = sampler.peer.result("prompts/get", name="rehearse", arguments={"room": "single", "nights": "2"})
    turns = [(message["role"], message["content"]["text"]) for message in prompt["messages"]]
    assert turns == [("user", "single until day 3"), ("assistant", "Ready.")]
    for wrong in ({"room": "single", "nights": "two"}, {"room": "suite"}):
        assert "invalid arguments" in sampler.peer.error("prompts/get", name="rehearse", arguments=wrong)["message"]
    reference, typed = {"type": "ref/prompt", "name": "rehearse"}, {"name": "room", "value": "d"}
    assert sampler.peer.result("completion/complete", ref=reference, argument=typed)["completion"]["values"] == [
        "double"
    ]


def test_announcements_reach_listeners(sampler):
    with sampler.peer.news("sampler://dot") as news:
        assert not sampler.call("hide")["isError"]
        assert "notifications/resources/updated" in (notice["method"] for notice in news)
    assert sampler.peer.result("prompts/list")["prompts"] == []


def test_a_handler_reads_a_request_and_replies(sampler):
    body = {"text": "表" * 100_000}
    reply = sampler.host.http.put("/plugins/sampler/echo?q=a%26b+c", json=body, headers={"X-Note": "hi"})
    assert (reply.status_code, reply.json()) == (201, ["PUT", "a&b c", "hi", body, "admin"])


def test_a_handlers_error_is_a_500(sampler):
    reply = sampler.host.http.get("/plugins/sampler/nowhere")
    assert (reply.status_code, reply.json()) == (500, {"error": {"message": "there is no such route"}})


def test_events_stream_while_a_nested_write_waits_for_approval(sampler):
    with sampler.host.http.stream("GET", "/plugins/sampler/approve") as reply:
        stream = events(reply)
        sampler.host.api("POST", f"approvals/{next(stream)}", {"approve": True})
        assert list(stream) == [False]
    assert value(sampler.call("take", key="approved")) == [1]


@pytest.mark.parametrize("sampler", ["python", "js"], indirect=True)
def test_a_stream_that_fails_never_looks_whole(sampler):
    with pytest.raises(httpx.TransportError):
        sampler.host.http.get("/plugins/sampler/cut")
