"""`mortise backup` and `mortise restore`."""

import json
import re
import subprocess
import time
from pathlib import Path

import pytest
from harness.host import BINARY, REPO, eventually, run
from host.probe import Probe, step
from openings.gateway import bearer, issue

from .workload import add_keyed_plugin, key_sent, repeating

ENTRIES = {"": "empty", "a\0b": "NUL", "订单": "'; --\n\"", **{f"k{number:03}": number for number in range(600)}}


def rows(cluster):
    """What a backup holds by table, apart from the counters that a restore moves on."""
    tables = cluster.tables()
    tables["organisations"] = [name for name, *_ in tables["organisations"]]
    return {name: sorted(map(json.dumps, own)) for name, own in tables.items()}


def fill(host, service):
    """Returns the token of a user in another organisation."""
    Probe(host).save(*(step("set", key=key, value=stored) for key, stored in ENTRIES.items()))
    add_keyed_plugin(host, "rooms", service.url, "plugin-canary")
    host.api("PATCH", "plugins/test.probe/tools/save", {"enabled": False})
    host.api("POST", "organisations", {"name": "team"})
    return host.http.post("/orgs/team/api/v1/tokens", json={"user": "ada"}).json()["token"]


def test_everything_moves_from_sqlite_to_postgres_and_back(new_cluster, probe, service, tmp_path):
    source = new_cluster("sqlite")
    token = fill(host := source.start(*probe), service)
    host.stop()
    for kind in ("postgres", "sqlite"):
        target, file = new_cluster(kind), tmp_path / f"for {kind}"
        assert "The secret key is not in it" in source.run("backup", file).stdout
        assert file.stat().st_mode & 0o777 == 0o600 and b"canary" not in source.content()
        assert target.run("restore", file).returncode == 0
        restored, original = rows(target), rows(source)
        [own_record] = set(restored["audit"]) - set(original["audit"])
        restored["audit"].remove(own_record)
        assert "restore" in own_record and restored == original

        host = target.start(*probe[:2])
        assert dict(*Probe(host).peek(step("list", prefix=""))) == ENTRIES
        assert key_sent(host, "rooms") == "plugin-canary"
        assert host.http.get("/orgs/team/api/v1/tools", headers=bearer(token)).status_code == 200
        host.stop()
        source = target


def test_a_backup_has_every_table_of_the_database(cluster):
    cluster.start()
    tables = cluster.sql("SELECT tablename FROM pg_tables WHERE schemaname = current_schema()")
    assert {*cluster.tables(), "formats"} == set(tables)


def test_a_backup_during_writes_is_of_one_moment(either, probe):
    writer = Probe(either.start(*probe))
    with repeating(lambda turn: writer.save(*(step("set", key=f"{turn:05}{n}", value=1) for n in range(10)))):
        snapshots = [either.tables() for _ in range(5)]
    for tables in snapshots:
        [[*_, usage]] = tables["storage_usage"]
        assert usage == len(tables["entries"]) * (64 + 6 + 1)


def test_a_restore_takes_effect_in_running_hosts_and_only_when_told_to_replace(either, service, tmp_path):
    host = either.start()
    add_keyed_plugin(host, "rooms", service.url, "before")
    assert either.run("backup", tmp_path / "backup").returncode == 0
    assert "exists" in either.run("backup", tmp_path / "backup").stderr
    host.api("PATCH", "plugins/rooms", {"headers": {"X-Key": "after"}})
    later = bearer(issue(host, "ada"))

    assert "already holds data" in either.run("restore", tmp_path / "backup").stderr
    assert key_sent(either.start(), "rooms") == "after"
    assert either.run("restore", tmp_path / "backup", "--replace").returncode == 0
    eventually(lambda: key_sent(host, "rooms") == "before")
    assert host.http.get("/api/v1/tools", headers=later).status_code == 401


def test_a_damaged_file_is_refused_and_changes_nothing(either, probe, service, tmp_path):
    fill(host := either.start(*probe), service)
    whole = either.run("backup", "-").stdout.encode()
    issue(host, "later")
    host.stop()
    lines, before = whole.splitlines(keepends=True), either.tables()
    damaged = [
        (b"", "not a backup"),
        ((REPO / "docs/console.png").read_bytes(), "not a backup"),
        (whole[: len(whole) // 2], "cut short"),
        (b"".join(lines[:-1]), "cut short"),
        (whole.replace(b'"ada"', b'"eve"'), "damaged at line"),
        (b"".join(lines[:400] + lines[401:]), "damaged at line 401"),
        (whole + whole, "damaged"),
    ]
    for content, cause in damaged:
        (tmp_path / "damaged").write_bytes(content)
        refused = either.run("restore", tmp_path / "damaged", "--replace")
        assert refused.returncode == 2 and cause in refused.stderr
    assert either.tables() == before

    (tmp_path / "mailed").write_bytes(b"\xef\xbb\xbf" + whole.replace(b"\n", b"\r\n"))
    assert either.run("restore", tmp_path / "mailed", "--replace").returncode == 0


def test_a_restore_that_is_killed_changes_nothing(either, probe):
    host = either.start(*probe)
    Probe(host).save(*(step("set_bytes", key=str(number), bytes=500_000) for number in range(8)))
    whole = either.run("backup", "-").stdout.encode()
    issue(host, "later")
    host.stop()
    before, command = either.tables(), [BINARY, "restore", "-", "--replace", "--data", either.folder / "killed"]
    with subprocess.Popen(command, env=either.env, stdin=subprocess.PIPE, bufsize=0) as restore:
        # A pipe holds far less, so most of this has been restored when the write returns.
        restore.stdin.write(whole[:-20])
        restore.kill()
    assert either.tables() == before


@pytest.mark.parametrize("has_secrets", [False, True])
def test_only_a_backup_with_secrets_needs_its_secret_key(new_cluster, service, tmp_path, has_secrets):
    source, target = new_cluster("sqlite"), new_cluster("sqlite")
    token = issue(host := source.start(), "ada")
    if has_secrets:
        add_keyed_plugin(host, "rooms", service.url, "key")
    source.run("backup", tmp_path / "backup")
    target.env["MORTISE_SECRET_KEY"] = "another"
    restored = target.run("restore", tmp_path / "backup")
    if has_secrets:
        assert "saved under another secret key" in restored.stderr
        restored = target.run("restore", tmp_path / "backup", "--without-secrets")
    assert restored.returncode == 0
    assert target.start().http.get("/api/v1/tools", headers=bearer(token)).status_code == 200


def test_a_mistyped_data_folder_makes_no_backup(tmp_path):
    assert "no host has used this database" in run("backup", tmp_path / "backup", data=tmp_path / "typo").stderr
    assert not (tmp_path / "backup").exists()


def peak_megabytes(cluster, *arguments):
    command = [BINARY, *arguments, "--data", cluster.folder / "measured"]
    peak = 0
    with subprocess.Popen(command, env=cluster.env, stdout=subprocess.DEVNULL) as process:
        while process.poll() is None:
            # A process that has just ended has no such line.
            peak = max(
                [peak, *map(int, re.findall(r"VmHWM:\s*(\d+)", Path(f"/proc/{process.pid}/status").read_text()))]
            )
            time.sleep(0.01)
    assert process.returncode == 0
    return peak / 1000


def test_neither_command_holds_the_database_in_memory(either, tmp_path):
    either.start().stop()
    commands = [(verb, tmp_path / "backup", "--replace") for verb in ("backup", "restore")]
    when_empty = [peak_megabytes(either, *command) for command in commands]
    key, megabyte = (
        ("x''", "zeroblob(1000000)") if "sqlite:" in either.database else ("''", "repeat('x', 1000000)::bytea")
    )
    either.sql(f"""WITH RECURSIVE numbers (n) AS (SELECT 1 UNION SELECT n + 1 FROM numbers WHERE n < 60)
                   INSERT INTO entries SELECT 'default', 'p' || n, {key}, {megabyte} FROM numbers""")
    for command, baseline in zip(commands, when_empty, strict=True):
        assert peak_megabytes(either, *command) < baseline + 40
    assert (tmp_path / "backup").stat().st_size > 60e6


def test_a_deleted_organisation_stays_deleted(either, tmp_path):
    host = either.start()
    for name in ("gone", "kept"):
        host.api("POST", "organisations", {"name": name})
    host.api("DELETE", "organisations/gone")
    for verb in ("backup", "restore"):
        assert either.run(verb, tmp_path / "backup", "--replace").returncode == 0
    assert [item["name"] for item in either.start().items("organisations")] == ["default", "kept"]
