import json
import os
import random
import shutil
import stat
import subprocess
import time

from harness.host import BINARY, eventually
from harness.plugins import EXAMPLES, PROBE, failure, value, write_plugin

from .manifests import listed, padded
from .probe import step

ECHO = EXAMPLES / "echo"


def test_large_components_are_compiled_only_when_called_and_only_once(serve, plugins, tmp_path, pool):
    for number in range(30):
        folder = write_plugin(plugins / f"p{number}", f"p{number}", like=ECHO)
        (folder / "plugin.wasm").write_bytes(padded(ECHO / "plugin.wasm", random.Random(number).randbytes(10_000_000)))
    data = tmp_path / "cold"

    def code():
        return {path: path.stat().st_ino for path in (data / "cache").glob("*.cwasm")}

    def start_and_call():
        host = serve("--plugins", plugins, data=data)
        calls = [pool.submit(host.call, "p7__echo", {"text": "hi"}) for _ in range(4)]
        assert {f"p{number}__echo" for number in range(30)} <= {tool["name"] for tool in host.items("tools")}
        assert [value(call.result()) for call in calls] == [{"text": "hi"}] * 4
        return host

    start_and_call()
    first = code()
    [entry] = first
    start_and_call()
    assert code() == first

    good = entry.read_bytes()
    entry.write_bytes(good[:5000] + bytes(byte ^ 0xFF for byte in good[5000:6000]) + good[6000:])
    assert "is damaged and will be rebuilt" in start_and_call().log.read_text()
    assert entry.read_bytes() == good
    # pytest keeps the folders of its last runs.
    for folder in [plugins, data / "cache"]:
        shutil.rmtree(folder)


def test_the_cache_is_private_and_drops_old_and_excess_entries(serve, tmp_path):
    cache = tmp_path / "data/cache"
    cache.chmod(0o777)
    for name, gigabytes, days in [("recent", 3, 1), ("excess", 3, 2), ("old", 0, 15)]:
        with (cache / name).open("wb") as sparse:
            sparse.truncate(gigabytes << 30)
        os.utime(cache / name, (time.time() - days * 86_400,) * 2)
    serve()
    eventually(lambda: not (cache / "old").exists() and not (cache / "excess").exists())
    assert (cache / "recent").exists()
    assert stat.S_IMODE(cache.stat().st_mode) == 0o700


def test_the_sandbox_works_in_a_small_address_space(tmp_path):
    for attempt, outcome in [("count", "[1]"), ("allocate", "memory-bytes")]:
        arguments = json.dumps({"steps": [step(attempt)]})
        command = [BINARY, "call", "test.probe__peek", arguments, "--plugins", PROBE, "--data", tmp_path / "data"]
        limited = ["sh", "-c", 'ulimit -v 4000000 && exec "$@"', "sh", *command]
        called = subprocess.run(limited, capture_output=True, text=True, timeout=300, check=False)
        assert "no address space for the instance pool" in called.stderr
        assert outcome in json.loads(called.stdout)["content"][0]["text"]


def test_bad_plugins_never_stop_the_others(serve, plugins):
    manifests = {
        "empty": "",
        "list": "[]",
        "deep": "[" * 100_000,
        "wide": json.dumps({"k" * 1_000_000: [0] * 100_000}),
        "huge": " " * (33 << 20),
    }
    for name, text in manifests.items():
        (plugins / name).mkdir()
        (plugins / name / "manifest.json").write_text(text)
    (plugins / "folder/manifest.json").mkdir(parents=True)
    (plugins / "pipe").mkdir()
    os.mkfifo(plugins / "pipe/manifest.json")
    (plugins / "loop").symlink_to("loop")
    unlinkable = write_plugin(plugins / "unlinkable", "unlinkable", like=ECHO) / "plugin.wasm"
    unlinkable.write_bytes(unlinkable.read_bytes().replace(b"mortise:plugin/log@", b"mortise:plugin/fog@"))
    write_plugin(plugins / "good", "good", like=ECHO)

    host = serve("--plugins", plugins)
    assert "mortise:plugin/fog" in failure(host.call("unlinkable__echo", {"text": "hi"}))
    assert "the component cannot run" in listed(host, "unlinkable")["problems"][0]["message"]
    assert value(host.call("good__echo", {"text": "hi"})) == {"text": "hi"}
    failed = {plugin["location"] for plugin in host.items("plugins") if plugin["status"] == "failed"}
    assert failed == {str(plugins / name) for name in [*manifests, "folder", "pipe"]}


def test_a_start_remembers_a_component_only_until_it_changes(serve, plugins, tmp_path):
    component = write_plugin(plugins / "echo", "test.echo", EXAMPLES / "echo") / "plugin.wasm"

    def is_noted():
        serve("--plugins", plugins).stop()
        return list((tmp_path / "data/cache").glob("*.json"))

    eventually(is_noted)
    assert value(serve("--plugins", plugins).call("test.echo__echo", {"text": "hi"})) == {"text": "hi"}
    before = component.stat()
    component.write_bytes(bytes(before.st_size))
    os.utime(component, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert serve("--plugins", plugins).plugin("test.echo")["status"] == "failed"


def test_a_guest_uses_the_heap_that_it_starts_with_before_it_grows(start_probe):
    small, medium, large = start_probe().peek(*(step("pages", bytes=size) for size in (0, 500_000, 5_000_000)))
    assert small == medium < large
