"""The connection to the provider, and what can go wrong with it."""

import itertools
import threading
import time

import pytest
from harness.host import eventually
from harness.mock_server import Reply

from .client import MICRO, Agent, until
from .providers import KEY, Call, Say

NOW = {"retry-after-ms": "1"}


def bytewise(events):
    for byte in b"".join(events).replace(b"\n", b"\r\n"):
        yield bytes([byte])
        if byte >= 0x80:
            # Makes it likely that the reader gets a part of a character.
            time.sleep(0.001)


def test_characters_split_across_reads_arrive_whole(start, model, each_provider):
    text = "你好，世界 🌍 naïve"
    model.script(Say(text, [Call("search", {"query": text})], deliver=bytewise))
    turn = start().turn()
    assert (turn.text, turn.of("tool_call")[0]["arguments"]) == (text + "ok", {"query": text})


def test_a_client_that_leaves_stops_the_model_and_can_resume(start, model, each_provider):
    def never_finish(events):
        for event in events:
            yield event
            if b"First" in event:
                break
        for _ in range(6000):
            time.sleep(0.02)
            yield b": still here\n\n"

    model.script(Say("First words", deliver=never_finish))
    agent = start()
    with agent.stream("One", conversationId="c") as events:
        assert until(events, "text_delta")["text"] == "First"
        eventually(lambda: agent.get("conversations")["items"])
    assert model.seen[0].request.abandoned.wait(60)

    assert agent.turn("Two", conversationId="c").done
    assert (model.seen[1].user, model.seen[1].assistant) == (["One", "Two"], ["First"])


@pytest.mark.parametrize("cause", ["Overloaded", "broke off"])
def test_an_error_after_text_is_reported_and_not_retried(start, model, each_provider, cause):
    def stop_short(events):
        return itertools.takewhile(lambda event: b"REST" not in event, events)

    model.script(Say("Half.", fails=True) if cause == "Overloaded" else Say("Half.REST", deliver=stop_short))
    agent = start()
    turn = agent.turn("One", conversationId="c")
    assert (turn.text, len(model.seen)) == ("Half.", 1)
    assert cause in turn.error["message"]
    assert agent.turn("Two", conversationId="c").done
    assert model.seen[1].assistant == ["Half."]


def test_failures_before_any_text_are_retried(start, model, each_provider):
    model.script(model.error(429, "Slow down", NOW), Say(fails=True), None, model.error(529, "Busy", NOW))
    turn = start(retries=4).turn()
    assert (turn.text, turn.done["stopReason"]) == ("ok", "end_turn")
    assert [seen.text for seen in model.seen] == [model.seen[0].text] * 5


def test_a_lasting_429_ends_the_turn_and_stores_nothing(start, model, each_provider):
    model.script(*[model.error(429, "Slow down", NOW)] * 3, model.error(429, "Later", {"retry-after": "3600"}))
    agent = start()
    error = agent.turn().error
    assert (error["code"], "HTTP 429: Slow down" in error["message"], len(model.seen)) == ("rate_limited", True, 3)
    assert (agent.turn().error["retryAfterSeconds"], len(model.seen)) == (3600, 4)
    assert agent.get("conversations")["items"] == []


def test_a_wrong_key_is_named_but_not_shown(start, model, each_provider):
    agent = start(apiKey="sk-wrong-key")
    message = agent.turn().error["message"]
    assert "apiKey" in message and "sk-wrong-key" not in message + agent.host.log.read_text()
    assert len(model.server.requests) == 1
    assert agent.configure(model, apiKey=KEY, baseUrl=f"{model.server.url}/v1/").turn().done


def test_an_address_that_is_no_model_server_is_explained(start, model):
    model.script(Reply("<html>", headers={"Content-Type": "text/html"}), Reply("Not Found", 404))
    agent = start(retries=0)
    assert "text/html" in agent.turn().error["message"]
    assert "baseUrl" in agent.turn().error["message"]


def test_reasoning_that_the_provider_refuses_is_dropped_for_good(start, model):
    model.script(Say("One"), model.error(400, "Invalid `signature` in `thinking` block"))
    agent = start()
    assert [agent.turn(conversationId="c").text for _ in range(3)] == ["One", "ok", "ok"]
    assert [seen.reasonings for seen in model.seen] == [0, 1, 0, 1]


def test_nothing_is_stored_before_the_model_answers(start, model):
    release = threading.Event()
    model.respond = lambda _: release.wait(60) and Say("ok")
    agent = start()
    with agent.stream("Hi") as events:
        eventually(lambda: model.seen)
        assert agent.get("conversations")["items"] == agent.get("usage")["items"] == []
        release.set()
        assert until(events, "done")


def test_without_a_model_every_route_says_how_to_set_one(serve, compiled_data, model):
    agent = Agent(serve(data=compiled_data))
    run = agent.request("POST", "run", {"message": "Hi"})
    errors = [agent.turn().error, agent.turn(route=MICRO).error, run.json()["error"], agent.get("status")]
    assert run.status_code == 503
    assert all("PUT /api/v1/plugins/mortise.agent/settings" in error["message"] for error in errors)
    assert '"model" is missing' in agent.configure(model, model=None).turn().error["message"]


def test_bad_requests_name_their_fault(start, model):
    agent = start()
    for body, status, cause in [
        ({}, 400, "message"),
        ({"message": " \n"}, 400, "message is empty"),
        ({"message": "Hi", "surface": "sidebar"}, 400, "main-chat"),
        ({"message": "Hi", "conversationId": "../ada/c"}, 400, "conversation's id"),
        ({"message": "Hi", "context": "x" * 200_000}, 413, "contextTokens"),
    ]:
        reply = agent.request("POST", "chat/turn", body)
        assert (reply.status_code, cause in reply.json()["error"]["message"]) == (status, True), reply.text
    assert not model.seen
