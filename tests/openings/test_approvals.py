"""A plugin's call to a write tool runs only on its user's one-use approval."""

import pytest
from harness.host import TOKEN, eventually

from .gateway import ask, bearer, call, error, in_handler, issue, ok, result, set_enabled, step, streamed

WRITE = step("Store", entries={"note": "written"})
ASK, USE = ask("store__act", WRITE), call("store__act", WRITE, approval=0)


@pytest.fixture(autouse=True)
def pair(gateway):
    gateway("caller", permissions={"tools": ["*"]})
    gateway("store", permissions={"storage": True})


@pytest.fixture
def host(pair, start):
    return start()


def answer(host, approval, approve=True, token=TOKEN):
    reply = host.http.post(f"/api/v1/approvals/{approval}", json={"approve": approve}, headers=bearer(token))
    return reply.status_code


def pending(host, token=TOKEN):
    return host.http.get("/api/v1/approvals", headers=bearer(token)).json()["items"]


def is_written(host):
    return ok(*in_handler(host, "store", step("Load", key="note"))) is not None


@pytest.mark.parametrize("approval", [None, "made-up"])
def test_a_write_without_an_approval_is_refused(host, approval):
    [outcome] = in_handler(host, "caller", call("store__act", WRITE, approval=approval))
    assert "`approval:store__act`" in error(result(outcome))
    assert not is_written(host)


def test_an_approved_call_runs_once(host):
    with streamed(host, "caller", ASK, USE, USE) as events:
        approval = ok(next(events))
        shown = {"user": "admin", "requestedBy": "caller", "tool": "store__act", "arguments": {"steps": [WRITE]}}
        assert pending(host) == [host.api("GET", f"approvals/{approval}")] == [{"id": approval, **shown}]
        assert not is_written(host)
        assert answer(host, approval) == 204
        first, second = map(result, events)
    assert ok(first) == {"outcomes": [{"ok": None}]} and is_written(host)
    assert "one-use approval" in error(second)
    assert answer(host, approval) == 404


def test_a_declined_call_does_not_run(host):
    with streamed(host, "caller", ASK, USE) as events:
        assert answer(host, ok(next(events)), approve=False) == 204
        assert "the user declined" in error(result(next(events)))
    assert not is_written(host)


def test_an_unanswered_call_times_out(start):
    host = start("approval-ms=50")
    approval, outcome = in_handler(host, "caller", ASK, USE)
    assert "approval-ms (50)" in error(result(outcome))
    assert answer(host, ok(approval)) == 404 and not is_written(host)


@pytest.mark.parametrize("approved", [ask("store__act"), ask("caller__act", WRITE)], ids=["arguments", "tool"])
def test_an_approval_is_bound_to_its_tool_and_arguments(host, approved):
    # The second approval holds the guest until the first has been given.
    steps = [approved, ask("store__act"), call("store__act", approval=1), USE]
    with streamed(host, "caller", *steps) as events:
        assert [answer(host, ok(next(events))) for _ in range(2)] == [204, 204]
        _, misused = events
    assert "another tool or other arguments" in error(result(misused))
    assert not is_written(host)


def test_an_approval_is_no_use_to_another_call(host):
    with streamed(host, "caller", ASK, ask("store__act"), call("store__act", approval=1)) as events:
        approval = ok(next(events))
        assert answer(host, approval) == 204
        [outcome] = in_handler(host, "caller", call("store__act", WRITE, approval=approval))
    assert "one-use approval" in error(result(outcome))


def test_only_the_users_own_unlimited_token_sees_and_answers(host):
    ada = issue(host, "ada")
    page = host.http.post("/api/v1/plugins/caller/page-token", headers=bearer(ada)).json()["token"]
    with streamed(host, "caller", ASK, USE, token=page) as events:
        approval = ok(next(events))
        for token in (page, issue(host, "ada", plugin="store"), issue(host, "bo"), TOKEN):
            assert (pending(host, token), answer(host, approval, token=token)) == ([], 404)
            assert host.http.get(f"/api/v1/approvals/{approval}", headers=bearer(token)).status_code == 404
        assert answer(host, approval, token=ada) == 204
        ok(result(next(events)))
    assert is_written(host)


def test_a_question_is_withdrawn_when_its_client_leaves(host):
    with streamed(host, "caller", ASK, USE) as events:
        next(events)
        assert pending(host)
    eventually(lambda: not pending(host))
    assert not is_written(host)


def test_a_tool_disabled_during_the_wait_does_not_run(host):
    with streamed(host, "caller", ASK, USE) as events:
        approval = ok(next(events))
        set_enabled(host, "store", False)
        answer(host, approval)
        assert "store is disabled" in error(result(next(events)))


def test_the_user_is_not_asked_about_a_call_that_cannot_work(host):
    [outcome] = in_handler(host, "caller", step("Ask", name="store__act", arguments={"steps": 3}))
    assert "invalid arguments" in error(outcome)


def test_at_most_128_questions_are_pending(host):
    *asked, refused = in_handler(host, "caller", *[ASK] * 129)
    assert len(set(map(ok, asked))) == 128
    assert "at most 128 approvals" in error(refused)
