import pytest
from harness.plugins import EXAMPLES, PROBE, failure, value, write_plugin

from .probe import Probe, step

pytestmark = pytest.mark.usefixtures("each_database")

STORAGE = {"storage": True}


def test_storage_needs_both_the_request_and_the_approval(serve, plugins):
    write_plugin(plugins / "silent", "silent", like=PROBE, permissions={})
    write_plugin(plugins / "waiting", "waiting", like=PROBE, permissions=STORAGE)
    host = serve("--plugins", plugins, "--grant", "silent")
    for attempt in [step("get", key="k"), step("list", prefix=""), step("set", key="k", value=1)]:
        assert "missing right `storage`: silent does not ask for it" in Probe(host, "silent").save_error(attempt)
        assert "`--grant waiting`" in Probe(host, "waiting").save_error(attempt)


def test_each_plugin_has_its_own_entries_and_they_survive_a_crash(serve, plugins):
    for plugin_id in ["a", "a.b"]:
        write_plugin(plugins / plugin_id, plugin_id, like=PROBE)
    host = serve("--plugins", plugins, "--grant", "a", "--grant", "a.b")
    Probe(host, "a").save(step("set", key="k", value="a"), step("set", key=".bk", value="a"))
    Probe(host, "a.b").save(step("set", key="k", value="b"), step("delete", key=".bk"))
    host.process.kill()
    host = serve("--plugins", plugins)
    assert Probe(host, "a").peek(step("list", prefix="")) == [[[".bk", "a"], ["k", "a"]]]
    assert Probe(host, "a.b").peek(step("list", prefix="")) == [[["k", "b"]]]


def test_any_text_is_a_key_and_a_prefix_is_no_pattern(start_probe):
    probe = start_probe(STORAGE)
    keys = ["", "%", "%a", "'; --", "A", "_", "a", "a\0", "a\0b", "订单", "\U0010ffff"]
    probe.save(*(step("set", key=key, value=key) for key in reversed(keys)))
    for prefix in ["", "%", "_", "a", "a\0", "订", "none"]:
        assert probe.peek(step("list", prefix=prefix)) == [[[key, key] for key in keys if key.startswith(prefix)]]


def test_listing_pages_by_count_and_by_size(start_probe):
    probe = start_probe(STORAGE)
    entries = [[f"k{number:04}", "x" * 400_000 if number < 6 else number] for number in range(1_100)]
    probe.save(*(step("set", key=key, value=stored) for key, stored in entries), step("set", key="l", value=0))
    assert probe.peek(step("list", prefix="k")) == [entries]


def test_the_quota_counts_what_is_stored_now(start_probe):
    probe = start_probe(STORAGE, storage_bytes=10_000, storage_value_bytes=7_000)
    probe.save(*[step("set_bytes", key="a", bytes=6_000)] * 3)
    assert "over the limit storage-bytes (10000)" in probe.save_error(step("set_bytes", key="b", bytes=6_000))
    assert probe.peek(step("get", key="b")) == [None]
    assert "storage-value-bytes (7000)" in probe.save_error(step("set_bytes", key="a", bytes=7_001))
    assert "at most 1024 bytes" in probe.save_error(step("set", key="k" * 1_025, value=1))
    probe.save(step("delete", key="a"), step("set_bytes", key="b", bytes=7_000))

    lowered = start_probe(STORAGE, storage_bytes=100)
    assert lowered.save(step("set_bytes", key="b", bytes=500), step("delete", key="b")) == [None, None]


def test_concurrent_writes_cannot_pass_the_quota_together(start_probe, pool):
    probe = start_probe(STORAGE, storage_bytes=10_000)
    results = pool.map(lambda key: probe.call("save", step("set_bytes", key=str(key), bytes=3_000)), range(16))
    assert sum(not result["isError"] for result in results) == 3


def test_compare_and_swap_tells_absent_from_empty(start_probe):
    swaps = [("", "1", False), (None, "", True), (None, "1", False), ("", "1", True), ("1", None, True)]
    results = start_probe(STORAGE).save(*(step("swap", key="k", expected=old, new=new) for old, new, _ in swaps))
    assert results == [swapped for _, _, swapped in swaps]


def test_no_update_is_lost_between_calls_or_processes(start_probe, pool):
    probes = [start_probe(STORAGE), start_probe(STORAGE)]
    counts = pool.map(lambda call: probes[call % 2].save(*[step("increment", key="n")] * 5), range(24))
    assert sorted(count for call in counts for count in call) == list(range(1, 121))


def test_notes_lists_every_one_of_5000(serve, pool):
    host = serve("--plugins", EXAMPLES / "notes", "--grant", "example.notes", "--limit=queue-ms=30000")
    texts = [f"note {number} 订单" for number in range(5_000)]
    added = [value(result) for result in pool.map(lambda t: host.call("example.notes__add_note", {"text": t}), texts)]
    assert [note["text"] for note in added] == texts
    assert value(host.call("example.notes__list_notes"))["notes"] == sorted(added, key=lambda note: note["id"])
    assert "invalid arguments" in failure(host.call("example.notes__add_note", {"text": ""}))
