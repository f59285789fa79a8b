"""Rotating the keys that encrypt secrets."""

import json
import subprocess

import pytest
from clients.messages import HANDSHAKE
from conformance.peer import FIXTURE, Peer
from harness.host import BINARY, TOKEN, eventually, run
from openings.gateway import bearer

from .cluster import SECRET_KEY
from .workload import AGENT_SETTINGS, add_keyed_plugin, key_sent, repeating

BOTH = {"MORTISE_SECRET_KEY": "a new key", "MORTISE_OLD_SECRET_KEY": SECRET_KEY}


def keyed(service):
    return {"provider": "openai-compatible", "baseUrl": service.url, "model": "none", "apiKey": "secret"}


def data_keys(cluster):
    """Each key's id, and whether it is active."""
    return dict(row.split("|") for row in cluster.sql("SELECT id, active FROM data_keys"))


def test_a_rotation_under_load_loses_no_secret_and_leaves_nothing_of_the_old_key(either, service):
    first, second = either.start("--plugins", FIXTURE), either.start()
    first.api("POST", "organisations", {"name": "team"})
    first.http.put("/orgs/team/api/v1/" + AGENT_SETTINGS, json=keyed(service)).raise_for_status()
    for plugin in ("rooms", "deleted"):
        add_keyed_plugin(first, plugin, service.url, plugin)
    first.api("DELETE", "plugins/deleted")
    session = bearer(first.http.post("/auth/session", json={"token": TOKEN}).json()["token"])
    peer, [old] = Peer(first, HANDSHAKE), data_keys(either)
    assert old in either.run("backup", "-").stdout
    eventually(lambda: second.items("plugins?q=rooms"))

    def add(number):
        add_keyed_plugin(first, f"p{number}", service.url, f"key{number}")

    with repeating(add, lambda _: key_sent(second, "rooms")) as (added, sent):
        rotated = either.run("key", "rotate", "--json")
    assert json.loads(rotated.stdout)["unreadable"] == 0 and set(sent) == {"rooms"}

    [new] = data_keys(either)
    assert new != old and old.encode() not in either.content()
    fresh = either.start()
    fresh.api("POST", "plugins/deleted/restore")
    assert key_sent(fresh, "deleted") == "deleted"
    assert [key_sent(fresh, f"p{n}") for n in range(len(added))] == [f"key{n}" for n in range(len(added))]
    eventually(lambda: first.http.get("/api/v1/tokens", headers=session).status_code == 401)
    with peer.stream("tools/call", name="test_input_required_result_elicitation") as stream:
        assert next(stream)["method"] == "elicitation/create"
    assert "secret key" not in first.log.read_text() + second.log.read_text() + fresh.log.read_text()


def test_the_secret_key_changes_once_every_replica_has_the_new_one(cluster, service):
    old = cluster.start()
    add_keyed_plugin(old, "rooms", service.url, "key")
    ready = cluster.start(**BOTH)
    refused = cluster.run("key", "rotate", **BOTH)
    assert refused.returncode == 2 and "1 of the running replicas cannot use the new key" in refused.stderr
    assert key_sent(old, "rooms") == "key"

    old.stop()
    assert cluster.run("key", "rotate", **BOTH).returncode == 0
    assert key_sent(ready, "rooms") == key_sent(cluster.start(MORTISE_SECRET_KEY="a new key"), "rooms") == "key"
    assert "another secret key" in cluster.run("serve", "--listen=127.0.0.1:0").stderr
    assert len(data_keys(cluster)) == 1


def test_a_backup_from_before_the_secret_key_changed_serves_replicas_that_have_only_the_new_one(
    cluster, service, tmp_path
):
    host, earlier = cluster.start(), tmp_path / "earlier"
    add_keyed_plugin(host, "rooms", service.url, "key")
    assert cluster.run("backup", earlier).returncode == 0
    host.stop()
    assert cluster.run("key", "rotate", **BOTH).returncode == 0
    running = cluster.start(MORTISE_SECRET_KEY="a new key")
    assert cluster.run("restore", earlier, "--replace", **BOTH).returncode == 0
    eventually(lambda: running.http.post("/api/v1/tools/rooms__key/call").json().get("isError") is False)
    assert key_sent(running, "rooms") == key_sent(cluster.start(MORTISE_SECRET_KEY="a new key"), "rooms") == "key"
    assert [record["user"] for record in running.api("GET", "audit?action=restore")["items"]] == ["admin"]


def test_a_replica_whose_secret_key_no_longer_fits_is_not_ready(cluster):
    host = cluster.start()
    assert cluster.run("key", "reset", MORTISE_SECRET_KEY="another key").returncode == 0
    ready = host.http.get("/readyz")
    assert ready.status_code == 503 and "another secret key" in ready.text


def test_the_generated_secret_key_is_replaced_too_and_earlier_backups_still_open(serve, service, tmp_path, monkeypatch):
    monkeypatch.delenv("MORTISE_TEST_DATABASE", raising=False)
    host = serve()
    add_keyed_plugin(host, "rooms", service.url, "key")
    file, earlier = host.data / "secret-key", tmp_path / "earlier"
    leaked = file.read_text()
    assert run("backup", earlier, data=host.data).returncode == 0
    assert "has a new secret key" in run("key", "rotate", data=host.data).stdout
    assert file.stat().st_mode & 0o777 == 0o600
    add_keyed_plugin(host, "later", service.url, "later")
    assert key_sent(host, "rooms") == "key"
    assert "another secret key" in run("call", "a__b", data=host.data, env={"MORTISE_SECRET_KEY": leaked}).stderr
    assert run("restore", earlier, "--replace", data=host.data).returncode == 0
    assert key_sent(serve(), "rooms") == "key"


@pytest.mark.parametrize("after", ["adding the key", "making it active"])
def test_a_rotation_that_is_killed_loses_nothing_and_can_be_run_again(either, service, after):
    host = either.start()
    add_keyed_plugin(host, "rooms", service.url, "key")
    [old] = data_keys(either)
    with subprocess.Popen([BINARY, "key", "rotate", "--data", either.folder / "killed"], env=either.env) as rotation:
        eventually(
            lambda: data_keys(either).get(old) != "1" or (after == "adding the key" and len(data_keys(either)) > 1)
        )
        rotation.kill()
    assert key_sent(host, "rooms") == key_sent(either.start(), "rooms") == "key"
    assert either.run("key", "rotate").returncode == 0
    assert len(data_keys(either)) == 1 and key_sent(either.start(), "rooms") == "key"


def test_a_host_that_missed_a_rotation_cannot_save_what_nobody_could_open(new_cluster, service):
    cluster = new_cluster("sqlite")
    stale = cluster.start()
    assert cluster.run("key", "rotate", **BOTH).returncode == 0
    refused = stale.http.put("/api/v1/" + AGENT_SETTINGS, json=keyed(service))
    assert refused.status_code == 503 and "was replaced meanwhile" in refused.text
    assert "another secret key" in stale.log.read_text()


def test_a_reset_keeps_what_the_lost_key_sealed_in_case_it_is_found(cluster, service):
    add_keyed_plugin(host := cluster.start(), "rooms", service.url, "key")
    host.stop()
    assert "is the right one" in cluster.run("key", "reset").stderr
    assert cluster.run("key", "reset", MORTISE_SECRET_KEY="a new key").returncode == 0
    assert "1 values were saved under" in cluster.run("key", "rotate", MORTISE_SECRET_KEY="a new key").stdout
    assert key_sent(cluster.start(**BOTH), "rooms") == "key"
