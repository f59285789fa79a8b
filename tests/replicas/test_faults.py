"""A replica that dies or freezes, a database that restarts, and a disk that fills."""

import resource
import signal

import httpx
import pytest
from clients.messages import HANDSHAKE
from conformance.peer import FIXTURE, Peer, accept
from harness.host import eventually
from harness.plugins import failure
from harness.postgres import PASSWORD, Postgres
from host.probe import Probe, step
from openings.gateway import bearer, issue

from .workload import repeating

COUNT, NOTHING = step("increment", key="n"), step("return", value=1)


def stored_count(host):
    return Probe(host).peek(step("get", key="n"))[0]


def test_a_replica_dies_under_load_and_no_request_to_another_fails(cluster, probe):
    victim, *others = [cluster.start(*probe) for _ in range(3)]

    def count_on_victim(_):
        try:
            return Probe(victim).save(COUNT)
        except httpx.TransportError:
            return []

    counters = [lambda _, own=own: Probe(own).save(COUNT) for own in others]
    with repeating(count_on_victim, *counters, lambda _: issue(others[0], "ada")) as (*counted, tokens):
        victim.process.kill()
    counts = [count for calls in counted for call in calls for count in call]
    # The victim may have stored one that it never acknowledged.
    assert len(set(counts)) == len(counts) and stored_count(others[1]) - len(counts) in (0, 1)
    assert {others[1].http.get("/api/v1/tools", headers=bearer(token)).status_code for token in tokens} == {200}


def test_a_replica_that_freezes_with_a_lock_loses_it_and_catches_up_when_it_wakes(cluster, probe):
    frozen, other = [cluster.start(*probe) for _ in range(2)]
    holders = """SELECT pid FROM pg_locks JOIN pg_stat_activity USING (pid) WHERE state = 'idle in transaction'
                 AND relation = 'storage_usage'::regclass AND state_change < now() - interval '50 ms'"""

    def freeze_in_a_write():
        frozen.process.send_signal(signal.SIGSTOP)
        if any(cluster.sql(holders) for _ in range(4)):
            return True
        frozen.process.send_signal(signal.SIGCONT)
        return False

    token = other.api("POST", "tokens", {"user": "ada"})
    with repeating(lambda _: Probe(frozen).call("save", *[COUNT] * 20)):
        try:
            eventually(freeze_in_a_write, 120)
            other.api("DELETE", f"tokens/{token['id']}")
            Probe(other).save(COUNT)
        finally:
            frozen.process.send_signal(signal.SIGCONT)
    eventually(lambda: frozen.http.get("/api/v1/tools", headers=bearer(token["token"])).status_code == 401)
    assert Probe(frozen).save(COUNT) == [stored_count(other)]


@pytest.fixture
def own_server():
    server = Postgres()
    yield server
    server.close()


def test_a_database_that_crashes_gives_clear_errors_and_replicas_recover(own_server, new_cluster, probe, pool):
    cluster = new_cluster(own_server.url)
    first, second = [cluster.start(*probe, "--plugins", FIXTURE) for _ in range(2)]
    peer, user = Peer(first, HANDSHAKE), bearer(issue(first, "ada"))
    with repeating(lambda _: Probe(first).call("save", COUNT)) as (calls,):
        own_server.stop()
        refusals = [pool.submit(second.http.post, "/api/v1/tokens", json={"user": "bob"}) for _ in range(8)]
        for refusal in refusals:
            assert refusal.result().status_code == 503 and "database cannot be reached" in refusal.result().text
        assert second.http.get("/api/v1/tools", headers=user).status_code == 200
        assert Probe(second).peek(NOTHING) == [1]
        own_server.start()
        eventually(lambda: not calls[-1]["isError"])

    errors = [failure(call) for call in calls if call["isError"]]
    assert errors and all("database cannot be reached" in error for error in errors), errors
    assert len(calls) - len(errors) <= stored_count(second) <= len(calls)
    eventually(lambda: "the database is answering again" in second.log.read_text())
    assert PASSWORD not in first.log.read_text()
    with peer.stream("tools/call", name="test_input_required_result_elicitation") as stream:
        answer, peer.host = {"jsonrpc": "2.0", "id": next(stream)["id"], "result": accept(name="Ada")}, second
        eventually(lambda: peer.post(answer).status_code == 202)
        assert not next(stream)["result"]["isError"]


def test_a_full_disk_gives_clear_errors_and_the_host_recovers(new_cluster, probe):
    cluster = new_cluster("sqlite")
    host = cluster.start(*probe)
    Probe(host).peek(NOTHING)
    _, hard = resource.prlimit(host.process.pid, resource.RLIMIT_FSIZE)
    resource.prlimit(host.process.pid, resource.RLIMIT_FSIZE, (1 << 20, hard))
    stored = 0
    while not (result := Probe(host).call("save", step("set", key=f"{stored:04}", value="x" * 2000)))["isError"]:
        stored += 1
        assert stored < 1000
    assert "disk may be full" in failure(result)
    refusal = eventually(lambda: (reply := host.http.post("/api/v1/tokens", json={"user": "a"})).is_error and reply)
    assert refusal.status_code == 503 and "disk may be full" in refusal.text
    assert len(*Probe(host).peek(step("list", prefix=""))) == stored

    resource.prlimit(host.process.pid, resource.RLIMIT_FSIZE, (hard, hard))
    assert Probe(host).save(COUNT) == [1] and issue(host, "ada")
    assert cluster.sql("PRAGMA integrity_check") == ["ok"]
