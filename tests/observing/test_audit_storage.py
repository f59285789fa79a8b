"""Durability, search and retention."""

import pytest
from harness.databases import sql
from harness.host import eventually
from harness.plugins import EXAMPLES, failure, value
from openings.gateway import bearer, in_handler, in_tool, issue, posted, step

from .records import audit, columns, metric, unwritable_audit

pytestmark = pytest.mark.usefixtures("each_database")

DAY_US = 86_400_000_000


def nested_calls(count, **arguments):
    """Steps that make so many readonly calls to the plugin `a`."""
    return [step("Call", calls=[{"name": "a__look", "arguments": arguments}] * 100)] * (count // 100)


@pytest.mark.parametrize("change", ["tool", "handler", "administration"])
def test_a_change_is_on_disk_before_its_reply(start, gateway, change):
    gateway("a")
    host = start()
    {
        "tool": lambda: in_tool(host, "a__act"),
        "handler": lambda: in_handler(host, "a"),
        "administration": lambda: issue(host, "ann"),
    }[change]()
    host.stop()
    assert columns(audit(start()), "effect", "outcome") == [("write", "ok")]


def test_a_write_that_the_host_dies_in_stays_as_unfinished(start, gateway, service):
    gateway("a", permissions={"http": [service.url]})
    host = start()
    with posted(host, "/api/v1/tools/a__act/call", {"steps": [step("Fetch", url=f"{service.url}/held")]}):
        eventually(lambda: service.requests)
        host.stop()
    assert columns(audit(start()), "action", "outcome") == [("a__act", "unfinished")]


def test_only_the_writes_still_running_stay_as_unfinished(start, gateway, service):
    for plugin in "abc":
        gateway(plugin, permissions={"http": [service.url]})
    host, held = start(), {"steps": [step("Fetch", url=f"{service.url}/held")]}
    with posted(host, "/api/v1/tools/a__act/call", held), posted(host, "/api/v1/tools/b__act/call", held):
        eventually(lambda: len(service.requests) == 2)
        host.call("c__act", {"steps": []})
        host.stop()
    records = sorted(columns(audit(start()), "action", "user", "outcome"))
    assert records == [("a__act", "admin", "unfinished"), ("b__act", "admin", "unfinished"), ("c__act", "admin", "ok")]


def test_readonly_records_are_saved_unasked_and_at_exit(start, gateway, service):
    gateway("a", permissions={"http": [service.url]})
    host = start("drain-ms=0")
    in_tool(host, "a__look")
    eventually(lambda: sql(host.data, "SELECT id FROM audit"))
    with posted(host, "/api/v1/tools/a__look/call", {"steps": [step("Fetch", url=f"{service.url}/held")]}):
        eventually(lambda: service.requests)
        in_tool(host, "a__look")
        host.process.terminate()
        assert host.process.wait(60) == 0
    assert columns(audit(start()), "plugin", "outcome", "reason") == [
        *[("a", "ok", None)] * 2,
        ("a", "cancelled", "the host stopped"),
    ]


def test_nothing_changes_unrecorded_and_the_log_catches_up(start, gateway, service):
    gateway("a", permissions={"http": [service.url]})
    host = start()
    fetch = [step("Fetch", url=service.url)]
    with unwritable_audit(host):
        assert "the audit log cannot be written" in failure(host.call("a__act", {"steps": fetch}))
        assert host.http.post("/plugins/a/steps", json=fetch).status_code == 503
        assert host.http.patch("/api/v1/plugins/a", json={"enabled": False}).status_code == 503
        assert not service.requests and host.plugin("a")["enabled"]
        value(host.call("a__look", {"steps": []}))
        assert host.http.get("/readyz").json() == {"error": {"message": "the database cannot be written"}}
        assert metric(host, "mortise_audit_failing") == 1
    eventually(lambda: host.http.get("/readyz").is_success)
    refused = ("error", "not run: the audit log could not be written")
    assert columns(audit(host), "outcome", "reason") == [refused, refused, refused, ("ok", None)]
    assert "cannot write the audit log" in host.log.read_text()


def test_pages_cover_the_batches_of_two_processes_once(start, gateway):
    gateway("a", permissions={"tools": ["a"]})
    hosts = [start(env={"MORTISE_AUDIT": "arguments"}) for _ in range(2)]
    for host in hosts * 2:
        in_handler(host, "a", *nested_calls(200, padding="x" * 3000))
    audit(hosts[1], kind="denial")
    records = audit(hosts[0], limit=37)
    assert len(records) == len({record["id"] for record in records}) == 804
    assert [record["timeMs"] for record in records] == sorted(record["timeMs"] for record in records)
    assert records == audit(hosts[1], limit=1000)
    assert 32 < len(sql(hosts[0].data, "SELECT id FROM audit")) < 200


def test_filters(start, gateway):
    gateway("a")
    gateway("b")
    host = start()
    odd = "Ünal 100%_\\'李"
    for user, tool in [("ann", "a__look"), ("Ann", "b__act"), ("annie", "b__look"), (odd, "a__act")]:
        host.http.post(f"/api/v1/tools/{tool}/call", json={"steps": []}, headers=bearer(issue(host, user)))

    def users(**filters):
        return [record["user"] for record in audit(host, kind="call", **filters)]

    assert users(user="ann") == users(action="a__look") == users(plugin="a", effect="readonly") == ["ann"]
    assert users(user=odd) == users(q="%_\\'李") == users(q="ÜNAL") == [odd]
    assert users(q="ANN") == ["ann", "Ann", "annie"]
    assert users(user="%") == users(q="\0") == users(q="x" * 5000) == users(outcome="error") == []
    calls = audit(host, kind="call")
    middle = calls[2]["timeMs"]
    assert audit(host, kind="call", sinceMs=middle) == [call for call in calls if call["timeMs"] >= middle]
    assert audit(host, kind="call", untilMs=middle) == [call for call in calls if call["timeMs"] < middle]
    assert users(sinceMs=2**63 - 1) == users(untilMs=-(2**63)) == []
    for query in ("kind=other", "cursor=1.2", "sinceMs=today"):
        assert host.http.get(f"/api/v1/audit?{query}").status_code == 400


def test_old_records_go(serve):
    host = serve()
    issue(host, "ann")
    host.stop()
    sql(host.data, f"UPDATE audit SET first_us = first_us - {3 * DAY_US}, last_us = last_us - {3 * DAY_US}")
    host = serve("--limit=audit-days=2")
    issue(host, "bob")
    eventually(lambda: len(sql(host.data, "SELECT id FROM audit")) == 1)
    [kept] = audit(host)
    assert "bob" in kept["reason"]


def test_a_flood_of_calls_pushes_out_only_older_calls(start, gateway):
    gateway("a", permissions={"tools": ["a"]})
    host = start("audit-bytes=131072", env={"MORTISE_AUDIT": "arguments"})
    issue(host, "ann")
    in_handler(host, "a", *nested_calls(300, padding="x" * 3000))
    host.call("a__look", {"last": True})
    eventually(lambda: 10 < len(audit(host, effect="readonly")) < 50)
    assert audit(host)[-1]["arguments"] == '{"last":true}'
    assert columns(audit(host, effect="write"), "action") == [("POST /api/v1/tokens",), ("POST /steps",)]


def test_a_user_cannot_push_out_what_administrators_did(serve):
    host = serve("--limit=audit-bytes=131072")
    ann = bearer(issue(host, "ann"))
    for number in range(320):
        host.http.post(f"/api/v1/{number}/{'x' * 600}", headers=ann)
    eventually(lambda: len(audit(host, user="ann")) < 320)
    assert columns(audit(host, user="admin"), "action") == [("POST /api/v1/tokens",)]


def test_a_tool_is_found_by_either_name(serve):
    host = serve("--plugins", EXAMPLES / "echo")
    host.call("example.echo__echo", {"text": "hi"})
    assert len(audit(host, action="example_echo__echo")) == len(audit(host, action="example.echo__echo")) == 1
