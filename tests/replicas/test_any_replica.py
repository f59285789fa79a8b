"""Whatever is begun on one replica can be carried on at another."""

import itertools
import json
import re
import subprocess

import anyio
import pytest
from clients.messages import ERAS, HANDSHAKE, MODERN, PEEK, notification
from conformance.peer import FIXTURE, Peer, accept, text
from conformance.test_official_client import tour
from harness.host import TOKEN, eventually
from harness.plugins import PROBE, value, write_plugin
from interfaces.test_official_clients import CLIENTS
from openings.gateway import GATEWAY, ask, bearer, call, in_handler, issue, ok, result, step, streamed

from .workload import add_keyed_plugin, key_sent

ASKS_FOR_A_NAME = "test_input_required_result_elicitation"


@pytest.fixture
def pair(cluster):
    return [cluster.start("--plugins", FIXTURE) for _ in range(2)]


def on(replica, peer):
    """The same client, whose next request goes to `replica`."""
    peer.host = replica
    return peer


def test_a_change_is_in_force_everywhere_when_its_reply_comes(cluster, service):
    first, *others = [cluster.start() for _ in range(3)]

    def statuses(token):
        return {other.http.get("/api/v1/tools", headers=bearer(token)).status_code for other in others}

    for number in range(5):
        first.api("POST", "organisations", {"name": f"team{number}"})
        for prefix in ("", f"/orgs/team{number}"):
            issued = first.http.post(f"{prefix}/api/v1/tokens", json={"user": "ada"}).json()
            assert statuses(issued["token"]) == {200}
            assert first.http.delete(f"{prefix}/api/v1/tokens/{issued['id']}").is_success
            assert statuses(issued["token"]) == {401}
        add_keyed_plugin(first, f"rooms{number}", service.url, "key")
        assert {key_sent(other, f"rooms{number}") for other in others} == {"key"}


@pytest.mark.parametrize("mode", ["auto", "legacy"])
@pytest.mark.parametrize("through", ["a component", "an MCP server"])
def test_the_python_client_answers_questions_behind_a_proxy(cluster, new_cluster, tmp_path, mode, through):
    flags = ["--plugins", FIXTURE]
    if through == "an MCP server":
        url = new_cluster("sqlite").start("--no-auth", *flags).url + "/mcp/plugins/test.conformance"
        folder = write_plugin(tmp_path / "remote", "test.conformance", runtime={"kind": "mcp", "url": url})
        flags = ["--plugins", folder, "--grant=test.conformance"]
    replicas = [cluster.start("--no-auth", *flags) for _ in range(3)]
    eventually(lambda: all(Peer(replica, MODERN).result("tools/list")["tools"] for replica in replicas))
    anyio.run(tour, f"{cluster.balance(*replicas).url}/mcp", mode)


@pytest.mark.parametrize("client", CLIENTS)
def test_an_official_client_with_a_session_cancels_and_hears_of_changes_behind_a_proxy(cluster, tmp_path, client):
    watched = write_plugin(tmp_path / "plugins/probe", "test.probe", like=PROBE).parent
    late = write_plugin(tmp_path / "late", "acme.late", like=PROBE)
    replicas = [cluster.start("--plugins", watched, "--limit=time-ms=86400000") for _ in range(3)]
    calls = {"after cancelling": {"name": PEEK, "arguments": {"steps": [{"do": "return", "value": 7}]}}}
    server = {"url": f"{cluster.balance(*replicas).url}/mcp", "token": TOKEN}
    plan = {"server": server, "mode": "legacy", "calls": calls, "move": [str(late), str(watched / "late")]}
    done = subprocess.run([*CLIENTS[client], json.dumps(plan)], capture_output=True, text=True, timeout=240)
    assert done.returncode == 0, done.stderr
    seen = json.loads(done.stdout)
    assert (seen["version"], seen["progress"]["progress"]) == (HANDSHAKE, 1)
    assert value(seen["results"]["after cancelling"]) == {"results": [7]}


def test_a_question_is_answered_elsewhere_once_and_by_its_own_session(pair):
    peer, other, name = Peer(pair[0], HANDSHAKE), Peer(pair[1], HANDSHAKE), "艾达\0," * 20_000
    with peer.stream("tools/call", name=ASKS_FOR_A_NAME) as stream:
        answer = {"jsonrpc": "2.0", "id": next(stream)["id"], "result": accept(name=name)}
        assert [on(pair[1], sender).post(answer).status_code for sender in (other, peer, peer)] == [400, 202, 400]
        assert text(next(stream)["result"]) == f"Hello, {name}!"


def test_a_call_is_cancelled_elsewhere(pair):
    peer = Peer(pair[0], HANDSHAKE)
    with peer.stream("tools/call", name=ASKS_FOR_A_NAME) as stream:
        next(stream)
        on(pair[1], peer).post(notification("notifications/cancelled", requestId=1))
        assert next(stream)["error"]["message"] == "cancelled"


@pytest.mark.parametrize("revision", ERAS)
def test_announcements_reach_a_client_on_another_replica(pair, revision):
    with Peer(pair[0], revision).news("test://watched") as news:
        elsewhere = Peer(pair[1], MODERN)
        elsewhere.call("touch", {"uri": "test://watched"})
        assert next(news)["params"]["uri"] == "test://watched"
        elsewhere.call("test_trigger_tool_change")
        assert next(news)["method"] == "notifications/tools/list_changed"


def test_wishes_and_unlisted_tools_outlive_every_replica_that_was_told_of_them(cluster, pair):
    peer = Peer(pair[0], HANDSHAKE)
    peer.result("logging/setLevel", level="error")
    for uri in ("test://dropped", "test://kept"):
        peer.result("resources/subscribe", uri=uri)
    on(pair[1], peer).result("resources/unsubscribe", uri="test://dropped")
    peer.call("test_trigger_tool_change")

    on(cluster.start("--plugins", FIXTURE), peer)
    eventually(lambda: len(peer.messages("tools/call", name="test_logging_tool")) == 2)
    eventually(lambda: "blinking_tool" not in [tool["name"] for tool in peer.result("tools/list")["tools"]])
    for replica in pair:
        replica.stop()
    with peer.news() as news:
        for uri in ("test://dropped", "test://kept"):
            peer.call("touch", {"uri": uri})
        assert next(news)["params"]["uri"] == "test://kept"


@pytest.fixture
def gateways(cluster, tmp_path):
    write_plugin(tmp_path / "plugins/caller", "caller", GATEWAY, permissions={"tools": ["*"]})
    write_plugin(tmp_path / "plugins/store", "store", GATEWAY, permissions={"storage": True})
    return [cluster.start("--plugins", tmp_path / "plugins", "--grant=caller", "--grant=store") for _ in range(3)]


def test_an_approval_is_listed_and_answered_elsewhere_once_and_by_its_own_user(gateways):
    first, second, third = gateways
    write, eve = step("Store", entries={"note": "written"}), bearer(issue(first, "eve"))
    second.api("POST", "organisations", {"name": "other"})
    with streamed(first, "caller", ask("store__act", write), call("store__act", write, approval=0)) as events:
        path = f"/api/v1/approvals/{ok(next(events))}"
        assert second.items("approvals") == [third.http.get(path).json()] == first.items("approvals")
        assert second.http.get("/api/v1/approvals", headers=eve).json()["items"] == []
        attempts = [(path, eve), (f"/orgs/other{path}", {}), (path, {}), (path, {})]
        replies = [third.http.post(url, json={"approve": True}, headers=headers) for url, headers in attempts]
        assert [reply.status_code for reply in replies] == [404, 404, 204, 404]
        ok(result(next(events)))
    assert ok(*in_handler(second, "store", step("Load", key="note"))) == "written"


def test_an_approval_goes_with_the_replica_whose_call_waits_for_it(gateways):
    with streamed(gateways[0], "caller", ask("store__act"), call("store__act", approval=0)) as events:
        next(events)
        assert len(gateways[1].items("approvals")) == 1
        gateways[0].process.kill()
        eventually(lambda: gateways[1].items("approvals") == [])


def test_a_throttle_counts_the_uses_on_every_replica(gateways):
    def admitted(replica, key):
        return ok(*in_handler(replica, "caller", step("Throttle", key=key, limit=2, ms=3_600_000))) is None

    def third_use_is_refused(key):
        assert admitted(gateways[0], key) and admitted(gateways[1], key)
        return not admitted(gateways[2], key)

    # A use may come before the news of the last, so each attempt has a key of its own.
    keys = map(str, itertools.count())
    eventually(lambda: third_use_is_refused(next(keys)))


def test_the_consoles_link_works_once_on_any_replica(pair):
    printed = next(line for line in pair[0].process.stdout if "#code=" in line)
    proof = {"code": re.search(r"#code=(\w+)", printed).group(1)}
    signed_in, *again = [replica.http.post("/auth/session", json=proof) for replica in (pair[1], *pair)]
    assert [reply.status_code for reply in again] == [401, 401]
    assert pair[0].http.get("/api/v1/tokens", headers=bearer(signed_in.json()["token"])).status_code == 200
