"""A plugin's own HTTP endpoints."""

import random

import httpx
import pytest
from harness.host import TOKEN, eventually
from harness.plugins import PROBE, write_plugin

from .gateway import in_handler, issue, ok, posted, step, streamed


@pytest.fixture(autouse=True)
def site(gateway, service):
    gateway("site", permissions={"http": [service.url], "storage": True})


@pytest.fixture
def held(service):
    return step("Fetch", url=f"{service.url}/held")


def message(reply, status):
    assert reply.status_code == status, reply.text
    return reply.json()["error"]["message"]


@pytest.mark.parametrize("method", ["GET", "DELETE", "PROPFIND"])
def test_the_guest_gets_the_request_without_its_credentials(start, method):
    headers = {"Cookie": "session=biscuit", "Proxy-Authorization": "Basic cHJveHk=", "X-Trace": "kept"}
    reply = start().http.request(method, "/plugins/site/a/%E8%A1%A8?q=北京&q=a%26b", headers=headers)
    seen = reply.json()
    assert (seen["method"], seen["path"]) == (method, "/a/%E8%A1%A8")
    assert seen["query"] == [["q", "北京"], ["q", "a&b"]]
    assert seen["headers"]["x-trace"] == "kept"
    for credential in (TOKEN, "biscuit", "cHJveHk="):
        assert credential not in reply.text


def test_the_guest_learns_the_verified_caller(start):
    host = start()
    facts = {"plugin": "site", "user": "admin", "administrator": True, "callingPlugin": None, "readonly": False}
    assert in_handler(host, "site", step("Context")) == [{"ok": facts}]
    [seen] = in_handler(host, "site", step("Context"), token=issue(host, "李雷", plugin="site"))
    assert ok(seen) == {**facts, "user": "李雷", "administrator": False, "callingPlugin": "site"}


def test_a_body_of_megabytes_passes_both_ways(start):
    body = random.randbytes(5 << 20)
    assert start().http.post("/plugins/site/mirror", content=body).content == body


def test_events_arrive_before_the_handler_ends(start, held, release):
    with streamed(start(), "site", step("Context"), held) as events:
        assert ok(next(events))["user"] == "admin"
        release.set()
        assert [ok(event)["body"] for event in events] == ["released"]


@pytest.mark.parametrize("path", ["steps", "events"], ids=["before the reply", "during the reply"])
def test_a_client_that_leaves_stops_the_guest(start, service, path):
    host = start()
    steps = [step("Fetch", url=f"{service.url}/endless"), step("Store", entries={"after": "ran"})]
    with posted(host, f"/plugins/site/{path}", steps):
        [request] = eventually(lambda: service.requests)
    eventually(request.abandoned.is_set)
    assert in_handler(host, "site", step("Load", key="after")) == [{"ok": None}]


def test_a_client_that_leaves_frees_the_slot_of_a_guest_that_computes(start):
    host = start("plugin-handlers=1", "queue-ms=60000")
    with streamed(host, "site", step("Context"), step("Spin")) as events:
        next(events)
    assert host.http.get("/plugins/site/anything").status_code == 200


def test_a_trap_before_the_reply_is_a_bad_gateway_and_is_logged(start):
    host = start()
    assert "asked to panic" in message(host.http.post("/plugins/site/steps", json=[step("Panic")]), 502)
    last = host.api("GET", "plugins/site/logs")["items"][-1]
    assert (last["source"], last["level"]) == ("POST /steps", "error")
    assert host.http.get("/plugins/site/anything").status_code == 200


def test_a_trap_during_the_reply_breaks_the_connection(start, held, release):
    with streamed(start(), "site", step("Context"), held, step("Panic")) as events:
        next(events)
        release.set()
        with pytest.raises(httpx.RemoteProtocolError):
            list(events)


def test_a_handler_that_fails_or_stays_silent_answers_500(start):
    host = start()
    assert message(host.http.get("/plugins/site/failure"), 500) == "the handler gave up"
    assert message(host.http.get("/plugins/site/silence"), 500) == "the handler did not reply"


def test_a_handler_that_runs_too_long_is_a_gateway_timeout(start):
    reply = start("handler-time-ms=300").http.post("/plugins/site/steps", json=[step("Spin")])
    assert "handler-time-ms (300)" in message(reply, 504)


def test_the_time_limit_of_tools_does_not_end_a_handler(start, service):
    host = start("time-ms=1")
    assert len(in_handler(host, "site", *[step("Fetch", url=service.url)] * 50)) == 50


def test_memory_and_request_size_are_limited(start):
    host = start(f"memory-bytes={16 << 20}", "request-bytes=2048")
    assert "memory-bytes" in message(
        host.http.post("/plugins/site/steps", json=[step("Allocate", bytes=32 << 20)]), 502
    )
    assert "request-bytes (2048)" in message(host.http.post("/plugins/site/mirror", content=b"x" * 2049), 413)


def test_a_full_handler_says_busy_while_others_serve(start, gateway, held):
    gateway("other")
    host = start("plugin-handlers=1", "queue-ms=0")
    with streamed(host, "site", held):
        assert "plugin-handlers" in message(host.http.get("/plugins/site/anything"), 503)
        assert host.http.get("/plugins/other/anything").status_code == 200


def test_a_reply_cannot_act_on_the_whole_site(start):
    dropped = {
        "set-cookie": "session=mine",
        "clear-site-data": '"*"',
        "access-control-allow-origin": "*",
        "service-worker-allowed": "/",
        "x-accel-redirect": "/internal",
    }
    headers = {**dropped, "content-security-policy": "sandbox allow-same-origin", "x-own": "kept"}
    reply = start().http.post("/plugins/site/canned", json={"status": 201, "headers": headers})
    assert (reply.status_code, reply.headers["x-own"]) == (201, "kept")
    assert not dropped.keys() & reply.headers.keys()
    _, imposed = reply.headers.get_list("content-security-policy")
    assert imposed.startswith("sandbox ") and "allow-same-origin" not in imposed


@pytest.mark.parametrize("status", [100, 101])
def test_an_interim_status_is_no_reply(start, status):
    assert str(status) in message(start().http.post("/plugins/site/canned", json={"status": status}), 502)


def test_a_component_without_a_handler_serves_nothing(start, plugins):
    write_plugin(plugins / "tools-only", "tools-only", PROBE)
    assert "serves nothing at /x" in message(start().http.get("/plugins/tools-only/x"), 404)
