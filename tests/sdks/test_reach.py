"""What a tool reaches through the host, in every language."""

from concurrent.futures import ThreadPoolExecutor

from harness.mock_server import MockServer, Reply
from harness.plugins import failure, value

# A page of entries or rows ends with the one that takes it past 1 MiB.
PAGE = "x" * (1 << 20)


def test_storage_keeps_lists_and_removes(sampler):
    stored = [["list/a", PAGE], ["list/b", {"n": [1]}], ["list/表", None]]
    for key, item in [*stored, ["other", 1]]:
        assert not sampler.call("put", key=key, value=item)["isError"]
    assert value(sampler.call("entries", prefix="list/")) == stored
    assert [value(sampler.call("take", key="list/b")) for _ in range(2)] == [[{"n": [1]}], [None]]


def test_concurrent_updates_lose_nothing(sampler):
    with ThreadPoolExecutor(8) as pool:
        counts = pool.map(lambda _: value(sampler.call("increment", key="count")), range(24))
    assert sorted(counts) == list(range(1, 25))


def test_a_denial_can_be_caught_by_its_kind(sampler):
    assert "readonly" in value(sampler.call("sneak"))


def test_a_request_carries_its_query_body_and_a_secret_that_the_guest_never_sees(sampler):
    sampler.host.api("PUT", "plugins/sampler/settings", {"key": "canary"})
    assert value(sampler.call("configured")) == {"key": "{{secret:key}}", "unit": "km"}
    sampler.service.routes["/post"] = lambda request: Reply([request.body, b"!"], 418, {"X-Note": "tea"})
    text = "表" * 100_000
    assert value(sampler.call("send", url=f"{sampler.service.url}/post", text=text)) == [418, "tea", f"{text}!"]
    request = sampler.service.requests[-1]
    assert (request.method, request.target, request.headers["x-key"]) == ("POST", "/post?q=a%26%E8%A1%A8", "canary")


def test_a_request_to_another_origin_fails_with_the_missing_right(sampler):
    with MockServer() as other:
        assert f"http:{other.url}" in failure(sampler.call("send", url=other.url, text="x"))
        assert other.requests == []


def test_a_request_that_breaks_is_an_error(sampler):
    sampler.service.routes["/drop"] = lambda _: None
    assert "crashed" not in failure(sampler.call("send", url=f"{sampler.service.url}/drop", text="x"))


def test_files_are_written_listed_read_and_removed(sampler):
    # There are more of them than a call may hold open.
    files = [[f"{number:03}", ""] for number in range(200)]
    for name, text in files:
        (sampler.files / name).write_text(text)
    files.append(["表.txt", PAGE + "é"])
    assert not sampler.call("save", path="/files/表.txt", text=files[-1][1])["isError"]
    assert value(sampler.call("load", folder="/files")) == files
    assert not sampler.call("erase", path="/files/表.txt")["isError"]
    assert not (sampler.files / "表.txt").exists()
    assert "/files/../out" in failure(sampler.call("save", path="/files/../out", text=""))
    assert "/elsewhere" in failure(sampler.call("load", folder="/elsewhere"))


def test_contributions_come_with_their_files(sampler):
    assert value(sampler.call("gifts")) == [["shop", {"file": "card.txt"}, True, "祝好"]]


def test_a_satellite_gives_the_callers_rows(sampler):
    for key, item in [("admin/1", PAGE), ("admin/2", "tea"), ("bo/1", "jam")]:
        sampler.host.call("shop__put", {"key": f"order/{key}", "value": item})
    assert value(sampler.call("rows")) == [["admin", "1", PAGE], ["admin", "2", "tea"]]


def test_another_tool_is_found_and_called(sampler):
    found = [True, "example_echo__echo", False, {"text": "hi"}, '{"text":"hi"}']
    assert value(sampler.call("relay", name="example.echo__echo", text="hi")) == found
    assert value(sampler.call("relay", name="shop__put", text="hi"))[:4] == [False, None, True, None]


def test_the_context_names_the_call(sampler):
    *facts, remaining = value(sampler.call("whoami"))
    assert facts == ["sampler", "admin", None, [True, True]]
    assert 0 < remaining <= 30


def test_the_memo_and_the_throttle_outlive_a_call(sampler):
    assert value(sampler.call("remember", text="one")) == [None, None]
    old, wait = value(sampler.call("remember", text="two"))
    assert old == "one" and 60 < wait <= 3600
