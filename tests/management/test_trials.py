from harness.plugins import value, write_plugin


def test_a_trial_shows_the_request_without_its_secrets(host, service):
    host.api("PATCH", "plugins/rooms", {"query": {"code": "query-canary"}})
    trial = host.api("POST", "tools/rooms__get_room/trial", {"id": 7})
    assert value(trial["result"]) == {"floor": 2}
    assert (trial["request"]["method"], trial["request"]["url"].split("?")[0]) == ("GET", f"{service.url}/v1/rooms/7")
    assert dict(trial["request"]["headers"])["x-api-key"] == "***"
    assert "canary" not in str(trial)
    assert service.requests[-1].target == "/v1/rooms/7?code=query-canary"


def test_calls_and_errors_are_counted(host):
    for arguments in [{"id": 7}, {"id": 7}, {"id": "seven"}]:
        host.call("rooms__get_room", arguments)
    minutes = host.items("plugins/rooms/stats")
    assert (len(minutes), sum(m["calls"] for m in minutes), sum(m["errors"] for m in minutes)) == (60, 3, 1)
    assert all(0 < m["meanMs"] <= m["maxMs"] for m in minutes if m["calls"])


def test_a_contribution_that_is_not_in_effect_says_why(serve, tmp_path):
    contributes = {
        "contributionPoints": [{"id": "a/numbers", "schema": {"type": "number"}}],
        "contributions": [{"point": "a/numbers", "data": "one"}, {"point": "b/numbers", "data": 1}],
    }
    host = serve("--plugins", write_plugin(tmp_path / "a", "a", contributes=contributes))
    assert [c["reason"] for c in host.items("contributions?state=refused")] == ['"one" is not of type "number"']
    assert [c["reason"] for c in host.items("contributions?state=dormant&point=b/numbers")] == ["no plugin b is loaded"]
