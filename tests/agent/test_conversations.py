"""Stored conversations."""

import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from harness.host import REPO
from harness.plugins import value, write_plugin

from .client import Agent, until
from .providers import PROVIDERS, Call, Say


def texts(agent, conversation):
    return [message["text"] for message in agent.get(f"conversations/{conversation}")["messages"]]


def test_conversations_are_listed_resumed_after_a_restart_and_deleted(start, serve, model, each_provider):
    agent = start()
    first, second = (agent.turn(message).done["conversationId"] for message in ("第一\n个", "Second"))
    agent.host.process.kill()
    agent.host.process.wait()
    agent = Agent(serve(data=agent.host.data))

    assert agent.turn("More", conversationId=first).events[0] == {
        "type": "start",
        "conversationId": first,
        "resumed": True,
    }
    assert (model.seen[-1].user, model.seen[-1].assistant) == (["第一\n个", "More"], ["ok"])
    assert texts(agent, first) == ["第一\n个", "ok", "More", "ok"]
    assert [(item["id"], item["title"]) for item in agent.get("conversations")["items"]] == [
        (first, "第一 个"),
        (second, "Second"),
    ]

    assert [agent.request("DELETE", f"conversations/{first}").status_code for _ in range(2)] == [204, 404]
    assert [item["id"] for item in agent.get("conversations")["items"]] == [second]


def test_each_user_has_only_their_own(start, model):
    administrator = start()
    ada, bob = administrator.for_user("ada"), administrator.for_user("bob")
    ada.turn("Ada's secret", conversationId="c")
    for other in (bob, administrator):
        assert other.get("conversations")["items"] == []
        assert [other.request(method, "conversations/c").status_code for method in ("GET", "DELETE")] == [404, 404]
    bob.turn("Bob's question", conversationId="c")
    assert "secret" not in model.seen[-1].text
    assert texts(ada, "c") == ["Ada's secret", "ok"]
    assert administrator.for_user("ada", "mortise.formula-tips").request("GET", "conversations").status_code == 403


def test_the_satellite_shows_the_callers_conversations(start, plugins):
    write_plugin(
        plugins / "reader", "test.reader", REPO / "tests/fixtures/gateway", permissions={"satellites": ["agent"]}
    )
    agent = start("--grant", "test.reader")
    ada = agent.for_user("ada")
    conversation = ada.turn("From Ada").done["conversationId"]
    agent.for_user("bob").turn("From Bob")
    steps = {"steps": [{"do": "Rows", "name": "agent"}]}
    reply = agent.host.http.post("/api/v1/tools/test.reader__look/call", json=steps, headers=ada.headers)
    [(user, row_id, row)] = value(reply.json())["outcomes"][0]["ok"]
    assert (user, row_id, row["title"]) == ("ada", conversation, "From Ada")
    assert [(turn["message"], turn["steps"][0]["text"]) for turn in row["turns"]] == [("From Ada", "ok")]


def test_turns_at_the_same_time_lose_nothing(start, model, each_provider):
    agent = start()
    agent.turn("Start", conversationId="c")
    together = threading.Barrier(6, timeout=100)

    def respond(seen):
        together.wait()
        return Say(f"Re {seen.user[-1]}") if seen.results else Say("Wait", [Call("search", {"query": "x"})])

    model.respond = respond
    with ThreadPoolExecutor(6) as pool:
        assert all(pool.map(lambda n: agent.turn(f"m{n}", conversationId="c").done, range(6)))
    stored = texts(agent, "c")[2:]
    assert sorted(stored[at : at + 3] for at in range(0, len(stored), 3)) == [
        [f"m{n}", "Wait", f"Re m{n}"] for n in range(6)
    ]

    model.respond = lambda _: Say("ok")
    assert agent.turn("End", conversationId="c").done
    assert len(model.seen[-1].user) == 8


def test_a_conversation_deleted_during_a_turn_stays_deleted(start, model):
    agent, release = start(), threading.Event()
    agent.turn(conversationId="c")
    model.respond = lambda _: release.wait(60) and Say("Late")
    with agent.stream("More", conversationId="c") as events:
        until(events, "start")
        assert agent.request("DELETE", "conversations/c").is_success
        release.set()
        assert until(events, "done")
    assert agent.get("conversations")["items"] == [] and agent.request("GET", "conversations/c").status_code == 404


def test_a_conversation_can_move_between_providers(start):
    agent = start()
    for number, kind in enumerate(PROVIDERS * 2):
        provider = kind()
        with provider.server:
            provider.script(Say("Looking", [Call("search", {"query": "x"})]))
            assert agent.configure(provider).turn(conversationId="c").done
            assert (len(provider.seen[-1].results), provider.refusals) == (number + 1, [])


@pytest.mark.parametrize("known_limit", [True, False])
def test_a_long_conversation_stays_within_the_context(start, model, each_provider, known_limit):
    model.context_bytes = 24_000
    agent = start(contextTokens=8000 if known_limit else 128_000)
    messages = [f"Message {n}: " + "words " * 400 for n in range(20)]
    assert all(agent.turn(message, conversationId="c").done for message in messages)

    last = model.seen[-1]
    assert messages[-2] in last.text and messages[0] not in last.text and "left out" in last.user[0]
    assert texts(agent, "c")[::2] == messages
    assert (len(model.server.requests) == len(messages)) == known_limit
    # Trimming is rare, so that most requests extend the one before and hit the cache.
    assert len({seen.user[0] for seen in model.seen}) <= 7


def test_a_request_that_can_never_fit_fails_cleanly(start, model):
    model.context_bytes = 100
    assert start().turn().error["code"] == "too_long"
    assert len(model.server.requests) == 1
