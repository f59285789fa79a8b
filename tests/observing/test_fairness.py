"""Rate limits and fair queueing."""

import re
from concurrent.futures import ThreadPoolExecutor

import pytest
from clients.messages import MODERN, tool_call
from harness.host import TOKEN, eventually
from harness.plugins import failure
from http_plugins.declare import tool
from interfaces.wire import post, result
from openings.gateway import bearer, call, in_handler, in_tool, issue, step

from .records import audit, columns, metric, organisation

LONG_WAITS = ["queue-ms=3600000", "time-ms=3600000"]


def look(host, token, plugin="a"):
    return result(post(host, MODERN, tool_call(MODERN, f"{plugin}__look", {"steps": []}), headers=bearer(token)))


@pytest.fixture
def limited(start, gateway):
    gateway("a", permissions={"tools": ["b"]})
    gateway("b")
    return start


def test_a_user_past_the_rate_is_told_the_limit_and_when_to_retry(limited):
    host = limited("user-rate=1")
    ann, bob = issue(host, "ann"), issue(host, "bob")
    assert not look(host, ann)["isError"]
    refusal = look(host, issue(host, "ann"), "b")
    told = re.fullmatch(
        r"too many calls: the limit user-rate allows 1 a minute; try again in (\d+) ms", failure(refusal)
    )
    assert 0 < int(told[1]) == refusal["_meta"]["mortise/retryAfterMs"] <= 60_000
    reply = host.http.post("/plugins/a/steps", json=[], headers=bearer(ann))
    assert reply.status_code == 429 and 0 < int(reply.headers["Retry-After"]) <= 60

    assert "user-rate" in str(in_handler(host, "a", call("b__look"), token=bob))
    assert not any(look(host, TOKEN)["isError"] for _ in range(20))
    assert columns(audit(host, kind="denial"), "user", "chain", "reason") == [
        *[("ann", [], "limit user-rate")] * 2,
        ("bob", ["a"], "limit user-rate"),
    ]


@pytest.mark.parametrize(
    ("limit", "other_user", "other_plugin"),
    [("administrator-rate", False, True), ("plugin-rate", True, False), ("organisation-rate", True, True)],
)
def test_whom_each_rate_holds_back(limited, limit, other_user, other_plugin):
    host = limited(f"{limit}=1")
    ann = issue(host, "ann")
    assert not look(host, TOKEN)["isError"]
    assert f"the limit {limit} allows" in failure(look(host, TOKEN))
    assert (look(host, ann)["isError"], look(host, TOKEN, "b")["isError"]) == (other_user, other_plugin)


def test_organisations_share_no_rate(serve, service):
    host = serve("--limit=plugin-rate=1", "--limit=organisation-rate=1")
    boss = organisation(host, "acme")
    host.api("PATCH", "organisations/acme", {"allowance": [f"http:{service.url}", f"privateHttp:{service.url}"]})
    runtime = {"kind": "http", "baseUrl": service.url}
    manifest = {"id": "web", "version": "1.0.0", "runtime": runtime, "contributes": {"tools": [tool("GET /")]}}
    for token in (TOKEN, boss):
        host.http.headers.update(bearer(token))
        host.api("POST", "imports/manifest", manifest)
        assert [host.call("web__t")["isError"] for _ in range(2)] == [False, True]


@pytest.mark.parametrize(
    ("limit", "user", "plugin"),
    [("plugin-concurrency", "bob", "a"), ("concurrency", "bob", "a"), ("concurrency", "noisy", "b")],
)
def test_one_who_holds_every_slot_keeps_nobody_else_out(start, gateway, service, release, limit, user, plugin):
    gateway("a", permissions={"http": [service.url]})
    gateway("b")
    host = start(f"{limit}=8", *LONG_WAITS)
    noisy, held = issue(host, "noisy"), step("Fetch", url=f"{service.url}/held")
    with ThreadPoolExecutor(12) as pool:
        calls = [pool.submit(in_tool, host, "a__look", held, token=noisy) for _ in range(12)]
        try:
            eventually(lambda: len(service.requests) == 8 and metric(host, "mortise_calls_in_flight") == 12)
            assert not look(host, issue(host, user), plugin)["isError"]
            assert len(service.requests) == 8
        finally:
            release.set()
        assert all("released" in str(each.result()) for each in calls)


def test_a_newcomer_does_not_wait_behind_a_backlog(start, gateway, service, release):
    gateway("a", permissions={"http": [service.url]})
    host = start("plugin-concurrency=1", *LONG_WAITS)
    noisy, bob = issue(host, "noisy"), issue(host, "bob")
    with ThreadPoolExecutor(7) as pool:
        try:
            for count, (token, path) in enumerate([*[(noisy, "held")] * 6, (bob, "bob")], 1):
                pool.submit(in_tool, host, "a__look", step("Fetch", url=f"{service.url}/{path}"), token=token)
                eventually(lambda: service.requests and metric(host, "mortise_calls_in_flight") == count)  # noqa: B023
        finally:
            release.set()
    assert [request.path for request in service.requests] == ["/held"] * 2 + ["/bob"] + ["/held"] * 4
