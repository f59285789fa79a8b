"""SIGKILL at random moments of installs, edits and plugin writes. `-s` prints the counts."""

import itertools
import os
import random
import time
from collections import Counter
from contextlib import suppress

import httpx
from harness.host import eventually
from host.probe import Probe, step
from packages.archives import manifest, sealed

from .workload import add_keyed_plugin, key_sent

# On each kind of database.
ROUNDS = int(os.environ.get("MORTISE_CRASH_ROUNDS", 100))
FILES = ["first.txt", "last.txt"]


class Installs:
    """Of every three steps one installs, one updates and one uninstalls. Step 0 is the state with no plugin."""

    def take(self, host, number):
        if number % 3 == 0:
            return host.api("DELETE", "packages/acme.site?purge=true")
        files = [(f"public/{name}", f"{number} ".encode() * 20_000) for name in FILES]
        keys = {"routes": {"files": "public"}, "permissions": {"storage": True}}
        package = sealed(manifest("acme.site", f"1.0.{number}", **keys), *files)
        reply = host.http.post("/api/v1/packages", content=package, params={"approve": True})
        assert reply.is_success, reply.text

    def find(self, host, acknowledged):
        plugin = host.http.get("/api/v1/plugins/acme.site")
        assert len(host.items("packages")) == plugin.is_success
        if plugin.status_code == 404:
            return acknowledged + -acknowledged % 3
        number = int(plugin.json()["version"].removeprefix("1.0."))
        assert (plugin.json()["status"], plugin.json()["problems"]) == ("active", [])
        assert plugin.json()["rights"]["granted"] == ["storage"]
        assert all(host.http.get(f"/plugins/acme.site/{name}").text == f"{number} " * 20_000 for name in FILES)
        return number


class Edits:
    """Each changes a plugin's name together with its secret."""

    def take(self, host, number):
        host.api("PATCH", "plugins/rooms", {"name": str(number), "headers": {"X-Key": f"key {number}"}})

    def find(self, host, _):
        number = int(host.plugin("rooms")["name"])
        assert key_sent(host, "rooms") == f"key {number}"
        return number


class Writes:
    def take(self, host, number):
        assert Probe(host).save(step("increment", key="n")) == [number]

    def find(self, host, _):
        return Probe(host).peek(step("get", key="n"))[0] or 0


def test_sigkill_loses_no_acknowledged_write_and_leaves_no_plugin_half_installed(either, probe, service, pool):
    host, dice = either.start(*probe), random.Random(7)
    add_keyed_plugin(host, "rooms", service.url, "")
    Edits().take(host, 0)
    acknowledged, unacknowledged = dict.fromkeys([Installs(), Edits(), Writes()], 0), Counter()

    def work(kind, host):
        with suppress(httpx.TransportError):
            while True:
                kind.take(host, acknowledged[kind] + 1)
                acknowledged[kind] += 1

    def await_a_step(kind, workers):
        before = acknowledged[kind]
        eventually(lambda: acknowledged[kind] > before or any(worker.done() for worker in workers), 120)

    # Each kind in turn is killed just after an acknowledgement, and the others wherever they are.
    for awaited in itertools.islice(itertools.cycle(acknowledged), ROUNDS):
        workers = [pool.submit(work, kind, host) for kind in acknowledged]
        await_a_step(awaited, workers)
        time.sleep(dice.uniform(0, 0.05))
        host.process.kill()
        for worker in workers:
            worker.result()
        host = either.restart(host, *probe)
        for kind, number in acknowledged.items():
            acknowledged[kind] = kind.find(host, number)
            # The one step that was in flight has happened wholly or not at all.
            assert acknowledged[kind] - number in (0, 1), kind
            unacknowledged[kind] += acknowledged[kind] - number

    for kind, number in acknowledged.items():
        print(f"{type(kind).__name__}: {number} steps, {unacknowledged[kind]} of them stored but not acknowledged")
    assert len(either.sql("SELECT digest FROM archives")) <= 2
