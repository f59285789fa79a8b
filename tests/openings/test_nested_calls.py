"""A plugin's calls to other plugins' tools."""

import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from harness.host import eventually
from harness.mock_server import Reply

from .gateway import ask, call, error, grant, in_handler, in_tool, inner, issue, ok, posted, result, step

CONTEXT = step("Context")


@pytest.fixture(autouse=True)
def pair(gateway, service):
    gateway("caller", permissions={"tools": ["*"], "storage": True}, routes={"shared": ["/steps"]})
    gateway("callee", permissions={"http": [service.url]})


@pytest.mark.parametrize(
    ("asked", "usable"),
    [([], []), (["callee__look"], ["callee__look"]), (["callee"], ["callee__act", "callee__look"])],
)
def test_a_plugin_has_the_tools_that_it_asked_for(gateway, start, asked, usable):
    gateway("narrow", permissions={"tools": asked})
    steps = [step("Tools"), step("Describe", name="caller__look"), call("caller__look"), call("callee__look")]
    listed, described, other, wanted = in_handler(start(), "narrow", *steps)
    assert (ok(listed), ok(described)) == (usable, None)
    assert "`tools:caller__look`: narrow does not ask for it" in error(result(other))
    assert ("ok" in result(wanted)) == bool(usable)


def test_the_right_must_be_approved(start):
    host = start(granted=False)
    assert "`tools:*`: no administrator has approved it" in error(
        result(*in_handler(host, "caller", call("callee__look")))
    )
    grant(host, "caller", "tools:*")
    ok(result(*in_handler(host, "caller", call("callee__look"))))


def test_the_callee_runs_for_the_same_user_with_its_own_rights(start, service):
    host, fetch, load = start(), step("Fetch", url=service.url), step("Load", key="k")
    steps = [fetch, load, *(call("callee__look", each) for each in (fetch, load, CONTEXT))]
    own_fetch, own_load, fetched, loaded, seen = in_handler(host, "caller", *steps, token=issue(host, "ada"))
    assert "denied" in error(own_fetch) and ok(inner(fetched))["body"] == "ok"
    assert ok(own_load) is None and "`storage`: callee does not ask" in error(inner(loaded))
    assert ok(inner(seen)).items() >= {"plugin": "callee", "user": "ada", "readonly": True}.items()


def test_a_readonly_call_reaches_only_readonly_tools(start):
    host = start()
    listed, asked, called = in_tool(host, "caller__look", step("Tools"), ask("callee__act"), call("callee__act"))
    assert "callee__look" in ok(listed) and "callee__act" not in ok(listed)
    for refusal in (asked, result(called)):
        assert "`tools.write:callee__act`: this call is readonly" in error(refusal)
    [through_a_readonly_tool] = in_handler(host, "caller", call("caller__look", ask("callee__act")))
    assert "this call is readonly" in error(inner(through_a_readonly_tool))


def test_a_limited_token_gains_only_what_its_own_plugin_may_call(gateway, start):
    gateway("visitor")
    host = start()
    ok(result(*in_handler(host, "caller", call("callee__look"), token=issue(host, "ada", plugin="caller"))))
    visiting = issue(host, "ada", plugin="visitor")
    listed, called = in_handler(host, "caller", step("Tools"), call("callee__look"), token=visiting)
    assert ok(listed) == ["visitor__act", "visitor__look"]
    assert "limited to visitor" in error(result(called))


def test_failures_come_back_as_results_in_order(start):
    calls = [
        {"name": "callee__lok", "arguments": {}},
        {"name": "callee__look", "arguments": {"steps": 3}},
        {"name": "callee__look", "arguments": {"steps": [step("Panic")]}},
        {"name": "callee__look", "arguments": {"steps": []}},
    ]
    unknown, invalid, crashed, sound = ok(*in_handler(start(), "caller", step("Call", calls=calls)))
    assert 'did you mean "callee__look"' in error(unknown)
    assert "invalid arguments" in error(invalid)
    assert "asked to panic" in error(crashed)
    assert ok(sound) == {"outcomes": []}


def test_calls_nest_three_deep_with_one_slot_in_each_lane(start):
    host = start("concurrency=1", "plugin-concurrency=1", "plugin-handlers=1", "queue-ms=30000")
    chain = call("caller__look", call("caller__look", call("caller__look", call("caller__look"))))

    def innermost(_):
        return error(result(inner(inner(inner(*in_handler(host, "caller", chain))))))

    with ThreadPoolExecutor(8) as pool:
        assert set(pool.map(innermost, range(24))) == {"tool calls nest at most 3 deep"}


def test_calls_run_side_by_side(start, service):
    together = threading.Barrier(8, timeout=25)

    def meet(request):
        together.wait()
        return Reply(request.target)

    service.routes["/meet"] = meet
    targets = [f"/meet?{number}" for number in range(8)]
    calls = [call("callee__look", step("Fetch", url=service.url + target))["calls"][0] for target in targets]
    results = ok(*in_handler(start(), "caller", step("Call", calls=calls)))
    assert [ok(*ok(each)["outcomes"])["body"] for each in results] == targets


def test_at_most_128_calls_are_made_at_once(start):
    *made, refused = ok(*in_handler(start(), "caller", step("Call", calls=call("callee__look")["calls"] * 129)))
    assert made == [{"ok": {"outcomes": []}}] * 128
    assert "at most 128 calls" in error(refused)


@pytest.mark.parametrize("path", ["/plugins/caller/steps", "/api/v1/tools/caller__look/call"])
def test_a_client_that_leaves_stops_the_callee(start, service, path):
    steps = [call("caller__look", call("callee__look", step("Fetch", url=f"{service.url}/endless")))]
    with posted(start("time-ms=3600000"), path, steps if path.endswith("steps") else {"steps": steps}):
        [request] = eventually(lambda: service.requests)
    eventually(request.abandoned.is_set)
