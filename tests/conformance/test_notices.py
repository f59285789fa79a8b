"""Log messages, and news of changed lists and resources."""

import threading

import pytest
from clients.messages import ERAS, HANDSHAKE, MODERN
from harness.plugins import failure, write_plugin

from .peer import FIXTURE, Peer

UPDATED = "notifications/resources/updated"


def logged(peer, **params):
    *notices, _ = peer.messages("tools/call", name="test_logging_tool", **params)
    return [(notice["params"]["level"], notice["params"]["data"]) for notice in notices]


def test_a_client_gets_the_log_levels_that_it_asked_for(either):
    stateless, asking, silent = Peer(either, MODERN), Peer(either, HANDSHAKE), Peer(either, HANDSHAKE)
    asking.result("logging/setLevel", level="notice")
    severe = [("warning", "Warning"), ("error", "Error")]
    assert logged(stateless, _meta={"io.modelcontextprotocol/logLevel": "notice"}) == logged(asking) == severe
    assert logged(stateless) == logged(silent) == []
    assert "invalid log level" in asking.error("logging/setLevel", level="loud")["message"]


@pytest.mark.parametrize("revision", ERAS)
def test_a_subscriber_hears_of_its_resource_alone(either, revision):
    peer, watched = Peer(either, revision, "/mcp"), "test://test.twin/watched-resource"
    heard = threading.Event()

    def touch():
        # A gateway subscribes to its server in the background, so its first updates may be missed.
        other = Peer(either, MODERN, "/mcp")
        while not heard.wait(0.05):
            other.call("test_conformance__touch", {"uri": "test://watched-resource"})
            other.call("test_twin__touch", {"uri": "test://static-text"})
            other.call("test_twin__touch", {"uri": "test://watched-resource"})

    before, toucher = peer.read(watched)["text"], threading.Thread(target=touch)
    with peer.news(watched) as news:
        toucher.start()
        try:
            notice = next(news)
        finally:
            heard.set()
            toucher.join()
    assert (notice["method"], notice["params"]["uri"]) == (UPDATED, watched)
    assert peer.read(watched)["text"] != before


def test_unsubscribing_ends_the_notices(origin):
    peer = Peer(origin, HANDSHAKE)
    with peer.news("test://dropped", "test://kept") as news:
        peer.result("resources/unsubscribe", uri="test://dropped")
        Peer(origin, MODERN, "/mcp/plugins/test.twin").call("touch", {"uri": "test://kept"})
        peer.call("touch", {"uri": "test://dropped"})
        peer.call("touch", {"uri": "test://kept"})
        assert next(news)["params"] == {"uri": "test://kept"}
        peer.call("test_trigger_prompt_change")
        assert next(news)["method"] == "notifications/prompts/list_changed"


def test_subscriptions_are_limited(origin):
    many = {"resourceSubscriptions": [f"test://{n:0100}" for n in range(400)]}
    assert "32768 in all" in Peer(origin, MODERN).error("subscriptions/listen", notifications=many)["message"]


def test_a_readonly_tool_cannot_announce(origin):
    assert "missing right `announce`" in failure(Peer(origin, MODERN).call("touch_readonly"))


@pytest.mark.parametrize("revision", ERAS)
@pytest.mark.parametrize("kind", ["tool", "prompt"])
def test_a_plugin_takes_an_item_out_of_its_list_and_puts_it_back(serve, revision, kind):
    peer = Peer(serve("--plugins", FIXTURE), revision)
    with peer.news() as news:
        for listed in (False, True):
            peer.call(f"test_trigger_{kind}_change")
            assert next(news)["method"] == f"notifications/{kind}s/list_changed"
            names = [item["name"] for item in peer.result(f"{kind}s/list")[f"{kind}s"]]
            assert (f"blinking_{kind}" in names) == listed


@pytest.mark.parametrize("revision", ERAS)
def test_edits_and_switches_are_announced(serve, tmp_path, revision):
    resources = [{"uri": "kit://rules", "name": "rules", "file": "rules.md"}]
    folder = write_plugin(tmp_path / "kit", "acme.kit", contributes={"resources": resources})
    (folder / "rules.md").write_text("old")
    host = serve("--plugins", folder)
    peer, uri = Peer(host, revision, "/mcp"), "kit://acme.kit/rules"
    with peer.news(uri) as news:
        (tmp_path / "rules.md").write_text("new")
        (tmp_path / "rules.md").replace(folder / "rules.md")
        assert (next(news)["method"], peer.read(uri)["text"]) == (UPDATED, "new")
        host.api("PATCH", "plugins/acme.kit", {"enabled": False})
        methods = (notice["method"] for notice in news if notice["method"] != UPDATED)
        assert next(methods) == "notifications/resources/list_changed"
    assert peer.error("resources/read", uri=uri)["data"] == {"uri": uri}
