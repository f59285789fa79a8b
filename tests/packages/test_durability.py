import itertools
import random
import shutil
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import httpx
import pytest
from harness.databases import sql
from harness.host import eventually
from harness.plugins import EXAMPLES, value

from .archives import manifest, sealed
from .commands import upload

SHARED_KEY = {"MORTISE_SECRET_KEY": "the same on every host"}
FILES = [f"{n}.txt" for n in range(8)]


def release(number, plugin_id="acme.site"):
    """Each of its files says which release it belongs to."""
    files = [(f"www/{name}", str(number).encode()) for name in FILES]
    return sealed(manifest(plugin_id, f"{number}.0.0", routes={"files": "www"}), *files)


def served(host):
    """The release that is serving, which must be whole."""
    number = host.plugin("acme.site")["version"].partition(".")[0]
    assert {host.http.get(f"/plugins/acme.site/{name}").text for name in FILES} == {number}
    return int(number)


def test_the_database_alone_brings_a_plugin_to_another_process(cli, serve, tmp_path):
    database = ["--database", f"sqlite:{tmp_path}/shared.db"]
    other = serve(*database, data=tmp_path / "other", env=SHARED_KEY)
    cli.env |= SHARED_KEY
    cli.ok("install", cli.package("acme.echo", like=EXAMPLES / "echo"), *database)
    eventually(lambda: other.http.get("/plugins/acme.echo/healthz").is_success)
    assert value(other.call("acme.echo__echo", {"text": "hi"})) == {"text": "hi"}

    shutil.rmtree(cli.data)
    assert value(cli.ok("call", "acme.echo__echo", '{"text": "hi"}', *database)) == {"text": "hi"}
    cli.ok("remove", "acme.echo", *database)
    eventually(lambda: not list(other.data.glob("packages/*")))


def test_a_warm_start_reads_neither_archives_nor_components(cli):
    cli.ok("install", cli.package("acme.echo", like=EXAMPLES / "echo"))
    sql(cli.data, "UPDATE archives SET content = substr(content, 1, 9)")
    [component] = cli.data.glob("packages/*/*/plugin.wasm")
    component.write_text("not read")
    assert value(cli.ok("call", "acme.echo__echo", '{"text": "hi"}')) == {"text": "hi"}

    # Without its unpacked copy, the damage shows, and the plugin can still be removed.
    shutil.rmtree(cli.data / "packages")
    assert "cannot unpack acme.echo" in cli.run("list").stdout
    cli.ok("remove", "acme.echo")


def test_a_process_that_cannot_unpack_keeps_the_old_version_and_recovers(serve, tmp_path):
    database = ["--database", f"sqlite:{tmp_path}/shared.db"]
    first, second = (serve(*database, data=tmp_path / name, env=SHARED_KEY) for name in ("first", "second"))
    upload(first, release(1))
    eventually(lambda: second.items("packages"))
    shelf = second.data / "packages"
    shelf.rename(tmp_path / "aside")
    shelf.write_text("in the way")
    upload(first, release(2))
    eventually(lambda: "cannot unpack acme.site 2.0.0" in second.log.read_text())
    assert second.plugin("acme.site")["version"] == "1.0.0"
    second.api("PUT", "plugins/mortise.agent/settings", {"model": "still-managed"})
    shelf.unlink()
    eventually(lambda: second.plugin("acme.site")["version"] == "2.0.0")
    assert served(second) == 2


@pytest.mark.usefixtures("each_database")
def test_sigkill_loses_no_acknowledged_install_and_leaves_none_half_done(serve):
    chance, numbers, acknowledged = random.Random(7), itertools.count(1), []

    def keep_installing(host):
        with suppress(httpx.TransportError):
            for number in numbers:
                assert upload(host, release(number)).json()["outcome"] == "installed"
                acknowledged.append(number)

    host = serve()
    for _ in range(12):
        wanted = len(acknowledged) + chance.randint(1, 3)
        with ThreadPoolExecutor() as pool:
            installing = pool.submit(keep_installing, host)
            try:
                eventually(
                    lambda wanted=wanted, installing=installing: len(acknowledged) >= wanted or installing.done()
                )
            finally:
                host.process.kill()
            installing.result()
        host.stop()
        host = serve()
        assert served(host) - acknowledged[-1] in (0, 1)
    assert sql(host.data, "SELECT count(*) FROM archives") == ["2"]


@pytest.mark.usefixtures("each_database")
def test_processes_that_update_at_once_end_on_the_same_whole_version(serve):
    hosts = [serve(), serve()]
    with ThreadPoolExecutor(8) as pool:
        replies = pool.map(lambda number: upload(hosts[number % 2], release(number)), range(16))
        assert [reply.json().get("outcome") for reply in replies] == ["installed"] * 16
    eventually(lambda: hosts[0].items("packages") == hosts[1].items("packages"))
    assert served(hosts[0]) == served(hosts[1])
    hosts[0].api("POST", "packages/acme.site/rollback")
    served(hosts[0])
