"""Starting on PostgreSQL, and what must stay exact when replicas race."""

import socket

import pytest
from harness.databases import shared_postgres
from harness.host import eventually, run
from harness.plugins import write_plugin
from harness.postgres import PASSWORD
from host.probe import Probe, step
from openings.gateway import GATEWAY, in_handler, ok
from openings.gateway import step as gateway_step

from .cluster import SECRET_KEY
from .workload import add_keyed_plugin


def test_replicas_that_start_together_set_up_one_database(cluster, pool):
    replicas = list(pool.map(lambda _: cluster.start(), range(4)))
    for table in ("formats", "data_keys"):
        assert cluster.sql(f"SELECT COUNT(*) FROM {table}") == ["1"]
    assert [replica.log.read_text() for replica in replicas] == [""] * 4
    assert not list(cluster.folder.rglob("mortise.db"))


def test_another_secret_key_is_refused_at_start_with_the_cause(either):
    either.start()
    for key, source in [("another", "in MORTISE_SECRET_KEY"), ("", "command/secret-key")]:
        refused = either.run("serve", "--listen=127.0.0.1:0", MORTISE_SECRET_KEY=key)
        assert refused.returncode == 2
        assert "another secret key" in refused.stderr and source in refused.stderr
        assert SECRET_KEY not in refused.stderr


def test_a_replica_with_another_administrators_token_says_so(cluster):
    cluster.start()
    same, odd = cluster.start(), cluster.start(MORTISE_ADMIN_TOKEN="another")
    eventually(lambda: "the same MORTISE_ADMIN_TOKEN" in odd.log.read_text())
    assert same.log.read_text() == ""


@pytest.mark.parametrize(
    ("url", "cause"),
    [
        ("postgres://mortise:wrong-canary@{server}/postgres", 'password authentication failed for user "mortise"\n'),
        ("postgresql://mortise:{password}@{server}/absent", '"absent" does not exist'),
        ("postgres://mortise:{password}@{closed}/postgres", "cannot be reached: Connection refused"),
        ("postgres://mortise:{password}@{server}/postgres?sslmode=require", "TLS"),
        ("postgres://mortise:a/canary@{server}/postgres", "write / as %2F"),
        ("postgres://{closed}/canary@{server}/postgres", "write / as %2F"),
        ("postgres://{closed}?canary@{server}/postgres", "write / as %2F"),
        ("postgres://{closed}#canary@{server}/postgres", "write / as %2F"),
        ("mysql://mortise:{password}@{closed}/mortise", "must start with"),
    ],
)
def test_a_bad_url_gets_its_cause_without_the_password(tmp_path, url, cause):
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        server, closed = (f"127.0.0.1:{port}" for port in (shared_postgres().port, unused.getsockname()[1]))
        url = url.format(server=server, closed=closed, password=PASSWORD)
        refused = run("serve", "--database", url, data=tmp_path, env={"MORTISE_LOG": "trace"})
    assert refused.returncode == 2 and cause in refused.stderr
    assert "canary" not in refused.stdout + refused.stderr


def test_a_good_password_is_in_no_output(cluster):
    host = cluster.start(MORTISE_LOG="trace")
    host.api("POST", "tokens", {"user": "ada"})
    assert "MORTISE_DATABASE" in (usage := cluster.run("--help").stdout)
    assert PASSWORD not in usage + host.log.read_text()


def test_text_with_nul_is_no_server_error(either, service):
    host = either.start()
    add_keyed_plugin(host, "rooms", service.url, "key")
    requests = [
        ("DELETE", "tokens/a%00b", None),
        ("POST", "tokens", {"user": "a\0b"}),
        ("POST", "tokens", {"user": "ada", "scope": ["a\0b"]}),
        ("POST", "organisations", {"name": "a\0b"}),
        ("PATCH", "plugins/rooms", {"name": "a\0b", "description": "a\0b"}),
        ("PATCH", "plugins/rooms/tools/a%00b", {"enabled": False}),
        ("PUT", "plugins/rooms/grant", {"rights": ["tools:a\0b"]}),
        ("POST", "plugins/a%00b/restore", None),
        ("POST", "approvals/a%00b", {"approve": True}),
        ("POST", "tools/a%00b/call", {}),
        ("GET", "audit?user=a%00b&q=%00", None),
    ]
    for method, path, body in requests:
        reply = host.http.request(method, f"/api/v1/{path}", json=body)
        assert reply.status_code < 500, (path, reply.text)
    assert either.start().plugin("rooms")["description"] == "a\0b"


def test_replicas_cannot_pass_a_quota_together(cluster, probe, pool):
    probes = [Probe(cluster.start(*probe, "--limit=storage-bytes=10000")) for _ in range(3)]
    results = pool.map(lambda n: probes[n % 3].call("save", step("set_bytes", key=str(n), bytes=3_000)), range(24))
    assert sum(not result["isError"] for result in results) == 3


def test_one_replica_wins_each_swap_of_a_key_that_is_not_there_yet(cluster, probe, pool):
    probes = [Probe(cluster.start(*probe)) for _ in range(3)]
    swaps = [step("swap", key=str(key), expected=None, new="taken") for key in range(100)]
    assert [sum(wins) for wins in zip(*pool.map(lambda own: own.save(*swaps), probes), strict=True)] == [1] * 100


@pytest.mark.parametrize("path", ["rooms", "rooms/tools/key", "test.probe", "test.probe/tools/peek"])
def test_one_of_two_edits_with_the_same_etag_wins(either, probe, service, pool, path):
    replicas, path = [either.start(*probe) for _ in range(2)], f"/api/v1/plugins/{path}"
    add_keyed_plugin(replicas[0], "rooms", service.url, "key")
    for enabled in [False, True] * 5:
        edit = {"json": {"enabled": enabled}, "headers": {"If-Match": replicas[0].http.get(path).headers["ETag"]}}
        replies = pool.map(lambda replica, edit=edit: replica.http.patch(path, **edit), replicas)
        assert sorted(reply.status_code for reply in replies) == [200, 412]


def test_settings_saved_at_once_lose_no_secret(either, tmp_path, pool):
    names = [f"key{number}" for number in range(12)]
    settings = {
        "schema": {"type": "object", "properties": {name: {"type": "string"} for name in names}},
        "secrets": {name: {"origin": "http://127.0.0.1"} for name in names},
    }
    folder = write_plugin(tmp_path / "client", "client", GATEWAY, settings=settings)
    replicas = [either.start("--plugins", folder) for _ in range(3)]
    list(pool.map(lambda n: replicas[n % 3].api("PUT", "plugins/client/settings", {names[n]: "secret"}), range(12)))
    assert set(ok(*in_handler(either.start("--plugins", folder), "client", gateway_step("Settings")))) == set(names)
