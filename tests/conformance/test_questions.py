"""Plugins that ask the client: sealed state for stateless clients, and the bridge for the others."""

import pytest
from clients.messages import HANDSHAKE, INVALID_PARAMS, MODERN, initialize, notification, tool_call
from harness.host import eventually
from harness.plugins import failure
from interfaces.wire import Stdio

from .peer import CAPABLE, FIXTURE, Peer, accept, text

TICKET = "test_input_required_result_request_state"
TWO_ROUNDS = "test_input_required_result_multi_round"
CONFIRMED = {"confirm": accept(ok=True)}


def token_for(host, user):
    return host.api("POST", "tokens", {"user": user})["token"]


def test_state_opens_only_for_its_user_plugin_and_request(either):
    ada, bob = (token_for(either, user) for user in ("ada", "bob"))
    peer = Peer(either, MODERN, token=ada)
    state = peer.call(TICKET)["requestState"]
    middle = len(state) // 2
    changed = state[:middle] + ("A" if state[middle] != "A" else "B") + state[middle + 1 :]
    misuses = [
        (peer, "tools/call", TICKET, changed),
        (peer, "tools/call", TICKET, '{"answers": {}, "kept": {"ticket": "1"}}'),
        (Peer(either, MODERN, token=bob), "tools/call", TICKET, state),
        (Peer(either, MODERN, "/mcp/plugins/test.twin", token=ada), "tools/call", TICKET, state),
        (peer, "tools/call", "test_input_required_result_tampered_state", state),
        (peer, "prompts/get", TICKET, state),
    ]
    for sender, method, name, sent in misuses:
        error = sender.error(method, name=name, inputResponses=CONFIRMED, requestState=sent)
        assert (error["code"], "belongs to another" in error["message"]) == (INVALID_PARAMS, True)
    assert text(peer.call(TICKET, inputResponses=CONFIRMED, requestState=state)).startswith("state-ok")


def test_state_outlives_the_process_but_not_its_time(serve):
    first = serve("--plugins", FIXTURE)
    state = Peer(first, MODERN).call(TICKET)["requestState"]
    peer = Peer(serve("--plugins", FIXTURE, "--limit=approval-ms=1"), MODERN)
    assert text(peer.call(TICKET, inputResponses=CONFIRMED, requestState=state)).startswith("state-ok")

    brief = {"name": TICKET, "inputResponses": CONFIRMED, "requestState": peer.call(TICKET)["requestState"]}
    error = eventually(lambda: peer.messages("tools/call", **brief)[-1].get("error"))
    assert "approval-ms" in error["message"]


def test_a_later_round_cannot_change_an_earlier_answer(origin):
    peer = Peer(origin, MODERN)
    state = peer.call(TWO_ROUNDS, inputResponses={"step1": accept(name="Ada")})["requestState"]
    answers = {"step1": accept(name="Eve"), "step2": accept(color="red")}
    assert text(peer.call(TWO_ROUNDS, inputResponses=answers, requestState=state)) == "Ada likes red"


@pytest.mark.parametrize(
    ("answer", "cause"),
    [({"action": "decline"}, "declined"), (accept(name=7), "is invalid"), (accept(name="x" * 2**20), "1048576 bytes")],
    ids=["declined", "wrong type", "too large"],
)
def test_an_unusable_answer_is_a_tool_error(origin, answer, cause):
    assert cause in failure(Peer(origin, MODERN).call(TWO_ROUNDS, inputResponses={"step1": answer}))


def test_a_caller_who_cannot_be_asked_is_told_why(either):
    needs = "needs an MCP client that supports elicitation"
    only_links = {"elicitation": {"url": {}}}
    error = Peer(either, MODERN, capabilities=only_links).error("tools/call", name=TICKET)
    assert (error["code"], error["data"]) == (-32021, {"requiredCapabilities": {"elicitation": {"form": {}}}})
    assert needs in failure(Peer(either, HANDSHAKE, capabilities={}).call(TICKET))
    assert needs in failure(either.call(f"test.conformance__{TICKET}"))


def test_only_the_session_that_was_asked_can_answer(origin):
    peer, other = Peer(origin, HANDSHAKE), Peer(origin, HANDSHAKE)
    thief = Peer(origin, HANDSHAKE, token=token_for(origin, "eve"))
    thief.headers["Mcp-Session-Id"] = peer.headers["Mcp-Session-Id"]
    with peer.stream("tools/call", name="test_input_required_result_elicitation") as stream:
        asked = next(stream)["id"]
        for sender, name, status in [(other, "Bob", 400), (thief, "Eve", 400), (peer, "Ada", 202), (peer, "Late", 400)]:
            assert sender.post({"jsonrpc": "2.0", "id": asked, "result": accept(name=name)}).status_code == status
        assert text(next(stream)["result"]) == "Hello, Ada!"


def test_a_clients_refusal_ends_the_call(origin):
    peer = Peer(origin, HANDSHAKE)
    with peer.stream("tools/call", name=TICKET) as stream:
        peer.post({"jsonrpc": "2.0", "id": next(stream)["id"], "error": {"code": -1, "message": "not today"}})
        assert "not today" in failure(next(stream)["result"])


def test_an_unanswered_question_is_withdrawn(serve):
    peer = Peer(serve("--plugins", FIXTURE, "--limit=approval-ms=1"), HANDSHAKE)
    question, withdrawal, reply = peer.messages("tools/call", name=TICKET)
    assert withdrawal == notification("notifications/cancelled", requestId=question["id"])
    assert "approval-ms" in failure(reply["result"])


def test_waiting_for_an_answer_holds_no_slot(serve):
    host = serve("--plugins", FIXTURE, "--limit=plugin-concurrency=1")
    with Peer(host, HANDSHAKE).stream("tools/call", name=TICKET) as stream:
        assert next(stream)["method"] == "elicitation/create"
        assert text(Peer(host, MODERN).call("test_simple_text"))


def test_stdio_ends_with_its_input_while_a_question_is_open(tmp_path):
    server, opening = Stdio(tmp_path, ["--plugins", FIXTURE], {}), initialize(HANDSHAKE)
    try:
        opening["params"]["capabilities"] = CAPABLE
        server.ask(opening)
        server.send(tool_call(HANDSHAKE, f"test.conformance__{TICKET}", {}))
        assert server.receive()["method"] == "elicitation/create"
        assert "before the connection ended" in failure(server.finish()[-1]["result"])
    finally:
        server.process.kill()
        server.process.wait()
