"""MCP plugins, whose servers each replica connects to by itself."""

from contextlib import closing
from urllib.parse import parse_qsl, urlsplit

import pytest
from clients.messages import HANDSHAKE, request
from harness.host import eventually
from harness.plugins import value, write_plugin
from openings.gateway import issue
from upstreams.client import ASKABLE, accept, ask, exchange, reach
from upstreams.server import McpServer, text
from upstreams.test_oauth import Authority
from upstreams.test_relay import FORM


@pytest.fixture
def server():
    with closing(McpServer(HANDSHAKE)) as started:
        yield started


@pytest.fixture
def connect(cluster, server, tmp_path):
    def start(state, **manifest):
        folder = write_plugin(tmp_path / "up", "up", runtime={"kind": "mcp", "url": server.url}, **manifest)
        replicas = [cluster.start("--plugins", folder, "--grant=up") for _ in range(3)]
        for replica in replicas:
            reach(replica, "up", state)
        return replicas

    return start


def test_a_call_that_an_older_server_keeps_open_goes_on_from_any_replica(server, connect):
    def trip(_):
        answers = []
        for question in ("from", "to"):
            yield request(HANDSHAKE, "elicitation/create", question, **FORM)
            answers.append(eventually(lambda asked=question: server.answer_to(asked))["result"]["content"]["city"])
        yield text("", structuredContent={"cities": answers})

    server.add("trip", trip)
    first, second, third = connect("ready")
    call = {"name": "up__trip", "_meta": ASKABLE}
    answer = accept(ask(first, "tools/call", **call), city="Oslo")
    assert "error" in exchange(second, "tools/call", token=issue(first, "eve"), **call, **answer)[-1]
    again = ask(second, "tools/call", **call, **answer)
    assert "has been used" in exchange(third, "tools/call", **call, **answer)[-1]["error"]["message"]
    assert value(ask(third, "tools/call", **call, **accept(again, city="上海"))) == {"cities": ["Oslo", "上海"]}
    assert len(server.received("tools/call")) == 1


def test_a_sign_in_begun_on_one_replica_and_finished_on_another_connects_them_all(server, connect):
    with Authority(server) as authority:
        replicas = connect("needsAuthorization", permissions={"http": [authority.url]})
        query = dict(parse_qsl(urlsplit(replicas[0].api("POST", "plugins/up/authorize")["url"]).query))
        back = {"url": urlsplit(query["redirect_uri"]).path, "params": {"state": query["state"], "code": "c"}}
        assert [replica.http.get(**back).status_code for replica in replicas[1:]] == [200, 400]
        assert [replica.plugin("up")["health"]["state"] for replica in replicas] == ["ready"] * 3
        assert authority.grants == ["authorization_code"]
