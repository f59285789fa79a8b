import os
import shutil
import subprocess
import time

import pytest
from harness.host import eventually
from harness.plugins import EXAMPLES, PROBE, value, write_plugin

from .manifests import contributed, gives, listed, messages, opens, padded, tools
from .probe import Probe, fetch, step

ECHO = EXAMPLES / "echo"

# Each is run in the test's folder, where `new` holds the next version and $N is its number.
LINKED_PLUGIN = 'mv plugins/p real && ln -s "$PWD/real" plugins/p'
WRITERS = {
    "in place": ("", "cat new/manifest.json > plugins/p/manifest.json"),
    "rename over": ("", "cp new/manifest.json plugins/p/.swap && mv plugins/p/.swap plugins/p/manifest.json"),
    "delete then write": ("", "rm plugins/p/manifest.json && sleep 0.05 && cp new/manifest.json plugins/p"),
    "same size and time": ("", "touch -t 202001010000 new/* && cp -p new/* plugins/p"),
    "cp -r over": ("", "cp -r new/. plugins/p"),
    "rm -rf and recreate": ("", "rm -rf plugins/p && cp -r new plugins/p"),
    "move away and in": ("", "mv plugins/p old$N && mv new plugins/p"),
    "root recreated": ("", "rm -rf plugins && sleep 0.3 && mkdir plugins && cp -r new plugins/p"),
    "root moved away": ("", "mv plugins old$N && mkdir plugins && cp -r new plugins/p"),
    "folder before its files": ("", "rm -rf plugins/p && mkdir plugins/p && sleep 0.3 && cp new/* plugins/p"),
    "link swapped": (LINKED_PLUGIN, "mv new v$N && ln -sfn ../v$N plugins/p"),
    "root link swapped": ("mv plugins v && ln -s v plugins", "mkdir v$N && mv new v$N/p && ln -sfn v$N plugins"),
    "link's target edited": (LINKED_PLUGIN, "cp new/manifest.json real"),
    "link's target recreated": (LINKED_PLUGIN, "rm -rf real && sleep 0.3 && cp -r new real"),
    "linked root recreated": (
        "mkdir far && mv plugins far && ln -s far/plugins plugins",
        "rm -rf far && sleep 0.3 && mkdir -p far/plugins && cp -r new far/plugins/p",
    ),
    "linked manifest edited": (
        'mkdir real && mv plugins/p/manifest.json real && ln -s "$PWD/real/manifest.json" plugins/p',
        "cp new/manifest.json real",
    ),
    "Kubernetes volume": (
        "cd plugins/p && mkdir ..v && mv manifest.json ..v && ln -s ..v ..data && ln -s ..data/manifest.json .",
        "mv new plugins/p/..v$N && ln -sfn ..v$N plugins/p/..data",
    ),
}


def wait_for_version(host, version, plugin_id="p", seconds=30):
    eventually(lambda: listed(host, plugin_id).get("version") == version, seconds)


def echoes(host, plugin_id="p"):
    return value(host.call(f"{plugin_id}__echo", {"text": "hi"})) == {"text": "hi"}


@pytest.mark.parametrize("writer", WRITERS)
def test_edits_are_noticed_however_they_are_written(serve, plugins, tmp_path, writer):
    prepare, write = WRITERS[writer]
    write_plugin(plugins / "p", "p", like=ECHO, version="1.0.0")
    subprocess.run(["sh", "-c", prepare], cwd=tmp_path, check=True)
    host = serve("--plugins", plugins)
    # The periodic rescan alone would need over 40 s for these rounds, so only file events can meet this deadline.
    deadline = time.monotonic() + 35
    for number in range(1, 7):
        write_plugin(tmp_path / "new", "p", like=ECHO, version=f"1.0.{number}")
        subprocess.run(["sh", "-c", write], cwd=tmp_path, check=True, env={**os.environ, "N": str(number)})
        wait_for_version(host, f"1.0.{number}", seconds=deadline - time.monotonic())
    eventually(lambda: tools(host, "p"))
    assert echoes(host)


def test_new_folders_are_loaded_as_their_files_arrive_and_hidden_ones_are_not(serve, plugins):
    host = serve("--plugins", plugins)
    write_plugin(plugins / ".unfinished", "hidden")
    (plugins / "p").mkdir()
    (plugins / "p/manifest.json").write_text((ECHO / "manifest.json").read_text().replace("example.echo", "p"))
    eventually(lambda: listed(host, "p").get("status") == "failed")
    shutil.copy(ECHO / "plugin.wasm", plugins / "p")
    eventually(lambda: listed(host, "p")["status"] == "active")
    assert echoes(host)
    assert not listed(host, "hidden")


def test_a_half_written_component_waits_for_its_other_half(serve, plugins):
    folder = write_plugin(plugins / "p", "p", like=ECHO)
    host = serve("--plugins", plugins)
    component = (PROBE / "plugin.wasm").read_bytes()
    with (folder / "plugin.wasm").open("wb", buffering=0) as file:
        file.write(component[: len(component) // 2])
        eventually(lambda: "truncated or damaged" in str(messages(host.plugin("p"))))
        assert host.plugin("p")["stale"]
        assert echoes(host)
        file.write(component[len(component) // 2 :])
    eventually(lambda: 'has no tool "echo"' in host.call("p__echo", {"text": "hi"})["content"][0]["text"])
    assert not host.plugin("p")["stale"]


def test_a_version_that_was_never_compiled_outlives_its_file(serve, plugins):
    folder = write_plugin(plugins / "p", "p", like=ECHO)
    (folder / "plugin.wasm").write_bytes(padded(ECHO / "plugin.wasm", b"uncached"))
    host = serve("--plugins", plugins)
    (folder / "plugin.wasm").unlink()
    eventually(lambda: host.plugin("p")["stale"])
    assert echoes(host)


def test_a_call_in_flight_finishes_on_the_old_version(start_probe, plugins, mock, gate, pool):
    probe = start_probe({"http": [mock.url]})
    call = pool.submit(probe.peek, gate.step, fetch(mock.url), step("return", value="old"))
    gate.wait_for(1)
    write_plugin(plugins / "probe", "test.probe", like=ECHO, version="2.0.0")
    wait_for_version(probe.host, "2.0.0", "test.probe")
    assert echoes(probe.host, "test.probe")
    gate.open()
    assert call.result()[1:] == [{"status": 200, "body": "ok"}, "old"]


def test_no_call_fails_while_a_plugin_is_rewritten(serve, plugins, pool):
    write_plugin(plugins / "p", "p", like=ECHO)
    host = serve("--plugins", plugins)

    def rewrite():
        for number in range(20):
            write_plugin(plugins / "p", "p", like=ECHO, version=f"2.0.{number}")
            wait_for_version(host, f"2.0.{number}")

    rewriting = pool.submit(rewrite)
    while not rewriting.done():
        assert echoes(host)
    rewriting.result()


def with_unknown_import(component):
    return component.replace(b"mortise:plugin/log@", b"mortise:plugin/fog@")


@pytest.mark.parametrize(
    ("file", "damage", "why"),
    [
        ("manifest.json", lambda text: text[:-1], "invalid JSON"),
        ("manifest.json", lambda text: text.replace(b'"^0.1"', b'"^99"'), "needs Mortise ^99"),
        ("manifest.json", lambda text: text.replace(b'"string"', b'"strung"'), "not a usable schema"),
        ("manifest.json", lambda text: b'{"dependencies": {"ghost": "*"},' + text[1:], "ghost is missing"),
        ("plugin.wasm", lambda _: b"", "not a WebAssembly binary"),
        ("plugin.wasm", lambda _: b"\0asm\x01\0\0\0", "a core module"),
        ("plugin.wasm", with_unknown_import, "mortise:plugin/fog"),
    ],
)
def test_a_broken_edit_keeps_the_last_good_version_and_says_why(serve, plugins, file, damage, why):
    path = write_plugin(plugins / "p", "p", like=ECHO, engines={"mortise": "^0.1"}) / file
    host = serve("--plugins", plugins)
    good = path.read_bytes()
    path.write_bytes(damage(good))
    eventually(lambda: why in str(messages(host.plugin("p"))))
    assert (host.plugin("p")["status"], host.plugin("p")["stale"]) == ("active", True)
    assert echoes(host)
    eventually(lambda: "the last good version keeps serving" in host.log.read_text())
    path.write_bytes(good)
    eventually(lambda: not host.plugin("p")["stale"])
    assert messages(host.plugin("p")) == []


@pytest.mark.parametrize("damage", [{"version": "one"}, {"dependencies": {"ghost": "*"}}])
def test_a_broken_edit_does_not_hold_back_its_dependants_edits(serve, plugins, damage):
    write_plugin(plugins / "base", "base")
    write_plugin(plugins / "middle", "middle", dependencies={"base": "*"})
    write_plugin(plugins / "p", "p", dependencies={"middle": "*"})
    host = serve("--plugins", plugins)
    write_plugin(plugins / "base", "base", **damage)
    eventually(lambda: host.plugin("base")["stale"])
    write_plugin(plugins / "p", "p", dependencies={"middle": "*"}, version="2.0.0")
    wait_for_version(host, "2.0.0")
    assert (host.plugin("p")["status"], host.plugin("base")["stale"]) == ("active", True)


def test_an_old_fault_neither_blocks_edits_nor_excuses_new_faults(serve, plugins):
    write_plugin(plugins / "owner", "owner", contributes=opens("owner/n", schema={"type": "integer"}))
    write_plugin(plugins / "p", "p", contributes=gives("owner/n", "bad", 1))
    host = serve("--plugins", plugins)
    write_plugin(plugins / "p", "p", contributes=gives("owner/n", "bad", 2))
    eventually(lambda: contributed(host, "owner/n") == [("p", 2)])
    write_plugin(plugins / "p", "p", contributes=gives("owner/n", "bad", "worse"))
    eventually(lambda: "worse" in str(messages(host.plugin("p"))))
    assert contributed(host, "owner/n") == [("p", 2)]


def test_a_reload_that_asks_for_more_waits_for_approval(start_probe, serve, plugins, mock):
    probe = start_probe({"storage": True})
    write_plugin(plugins / "probe", "test.probe", like=PROBE, permissions={"storage": True, "http": [mock.url]})
    right = f"http:{mock.url}"
    eventually(lambda: probe.host.plugin("test.probe")["rights"]["pending"] == [right])
    for waiting in [probe, Probe(serve("--plugins", plugins))]:
        assert f"missing right `{right}`: no administrator has approved it" in waiting.peek_error(fetch(mock.url))
        assert waiting.save(step("set", key="k", value=1), step("get", key="k")) == [None, 1]
    assert mock.requests == []
    probe.host.api("PUT", "plugins/test.probe/grant", {"rights": ["storage", right]})
    assert probe.peek(fetch(mock.url)) == [{"status": 200, "body": "ok"}]
