import pytest
from harness.plugins import failure, value

from .probe import fetch, step


@pytest.fixture
def probe(start_probe, mock, tmp_path):
    (tmp_path / "shared").mkdir()
    folder = {"path": str(tmp_path / "shared"), "mount": "/m", "write": True}
    return start_probe({"storage": True, "http": [mock.url], "folders": [folder]}, queue_ms=30_000)


@pytest.mark.parametrize("order", ["peek first", "save first", "concurrently"])
def test_rights_and_memory_never_carry_over_between_calls(probe, mock, tmp_path, pool, order):
    def attempt(tool):
        writes = [step("set", key=tool, value=1), step("write_file", path=f"/m/{tool}", text="")]
        result = probe.call(tool, step("count"), *writes, fetch(f"{mock.url}/{tool}", "POST"), keep_going=True)
        count, *outcomes = value(result)["results"]
        assert count == 1
        if tool == "save":
            assert outcomes == [None, None, {"status": 200, "body": "ok"}]
            return
        rights = ["storage.write", "folders.write", f"http.write:{mock.url}"]
        for right, outcome, denial in zip(rights, outcomes, result["_meta"]["mortise/denials"], strict=True):
            assert f"missing right `{right}`" in outcome["error"]
            assert f"missing right `{right}`: this call is readonly" in denial

    calls = (["save", "peek"] if order == "save first" else ["peek", "save"]) * 16
    list((pool.map if order == "concurrently" else map)(attempt, calls))
    assert probe.peek(step("list", prefix="")) == [[["save", 1]]]
    assert [path.name for path in (tmp_path / "shared").iterdir()] == ["save"]
    assert [request.path for request in mock.requests] == ["/save"] * 16


def test_every_way_to_change_storage_is_denied(probe):
    probe.save(step("set", key="k", value=1))
    swap = step("swap", key="k", expected="1", new="2")
    for attempt in [step("set", key="k", value=2), step("delete", key="k"), step("increment", key="k"), swap]:
        assert "missing right `storage.write`: this call is readonly" in probe.peek_error(attempt)
    assert probe.peek(step("get", key="k")) == [1]


def test_a_guest_cannot_hide_a_denial_behind_a_crash(probe):
    result = probe.call("peek", step("delete", key="k"), step("panic", message="oops"), keep_going=True)
    assert "missing right `storage.write`" in failure(result)
    assert any("missing right `storage.write`" in line for line in probe.log())
