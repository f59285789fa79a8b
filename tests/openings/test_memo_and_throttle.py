"""What a plugin keeps in the host's memory between calls."""

from concurrent.futures import ThreadPoolExecutor

import pytest
from harness.host import eventually

from .gateway import error, in_handler, in_tool, issue, ok, set_enabled, step

MIB = 1 << 20
HOUR_MS = 3_600_000


@pytest.fixture
def host(gateway, start):
    gateway("one")
    gateway("two")
    return start(f"output-bytes={64 * MIB}")


def remember(key, size):
    return step("Remember", key=key, bytes=size)


def recall(host, key, plugin="one"):
    return ok(*in_tool(host, f"{plugin}__look", step("Recall", key=key)))


def throttle(key="k", limit=1, ms=HOUR_MS):
    return step("Throttle", key=key, limit=limit, ms=ms)


def wait_ms(host, use, plugin="one"):
    return ok(*in_handler(host, plugin, use))


def test_a_memo_is_the_plugins_own_and_lasts_until_plugins_change(host):
    in_handler(host, "one", remember("index", 3))
    issue(host, "ada")
    assert (recall(host, "index"), recall(host, "index", "two")) == (3, None)
    set_enabled(host, "two", False)
    assert recall(host, "index") is None


def test_a_full_memo_starts_afresh(host):
    *_, too_large = in_handler(host, "one", remember("a", 20 * MIB), remember("b", 20 * MIB), remember("c", 32 * MIB))
    assert "at most 33554432 bytes" in error(too_large)
    assert [recall(host, key) for key in "abc"] == [None, 20 * MIB, None]


def test_replacing_an_entry_does_not_fill_the_memo(host):
    in_handler(host, "one", remember("index", 3), *[remember("latest", 12 * MIB)] * 3)
    assert recall(host, "index") == 3


def test_a_readonly_call_changes_neither(host):
    remembered, throttled = in_tool(host, "one__look", remember("index", 3), throttle())
    assert "`memo.write`" in error(remembered) and "`throttle`" in error(throttled)
    assert (recall(host, "index"), wait_ms(host, throttle())) == (None, None)


def test_a_throttle_admits_exactly_its_limit_among_concurrent_calls(host):
    with ThreadPoolExecutor(8) as pool:
        waits = list(pool.map(lambda _: wait_ms(host, throttle(limit=10)), range(40)))
    assert waits.count(None) == 10
    assert all(0 < wait <= HOUR_MS for wait in waits if wait is not None)


def test_a_throttle_counts_by_plugin_and_key_and_outlasts_a_change(host):
    assert [wait_ms(host, throttle()), wait_ms(host, throttle("other")), wait_ms(host, throttle(), "two")] == [None] * 3
    set_enabled(host, "two", False)
    assert wait_ms(host, throttle()) is not None


def test_a_window_ends(host):
    assert wait_ms(host, throttle(ms=200)) is None
    eventually(lambda: wait_ms(host, throttle(ms=200)) is None)


def test_a_throttle_tracks_a_limited_number_of_keys(host):
    keys = [*map(str, range(10_000)), "0", "one more"]
    *admitted, known, new = in_handler(host, "one", *map(throttle, keys))
    assert admitted == [{"ok": None}] * 10_000 and ok(known) > 0
    assert "at most 10000 keys" in error(new)
