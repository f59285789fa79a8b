import pytest
from harness.plugins import write_plugin

from .manifests import messages
from .probe import step


@pytest.fixture
def shared(tmp_path):
    (tmp_path / "shared").mkdir()
    (tmp_path / "shared/报告.txt").write_text("original")
    (tmp_path / "secret.txt").write_text("secret")
    return tmp_path / "shared"


def mounted(path, write=True):
    return {"folders": [{"path": str(path), "mount": "/m", "write": write}]}


def state(folder):
    return {path.name: (path.read_bytes(), path.stat().st_mtime_ns) for path in folder.iterdir()}


def test_a_write_tool_reads_writes_lists_and_removes(start_probe, shared):
    results = start_probe(mounted(shared)).save(
        step("read_file", path="/m/报告.txt"),
        step("write_file", path="/m/new.txt", text="新" * 500_000),
        step("remove_file", path="/m/报告.txt"),
        step("list_folder", path="/m"),
    )
    assert results == ["original", None, None, ["new.txt"]]
    assert (shared / "new.txt").read_text() == "新" * 500_000


def test_nothing_is_mounted_without_approval(start_probe, shared):
    probe = start_probe(mounted(shared))
    probe.host.api("PUT", "plugins/test.probe/grant", {"rights": []})
    for path in ["/m/报告.txt", str(shared / "报告.txt")]:
        assert "missing right `folders.read`" in probe.peek_error(step("read_file", path=path))


@pytest.mark.parametrize("withheld_by", ["effect", "manifest", "operator"])
def test_a_read_only_mount_cannot_be_changed_in_any_way(start_probe, shared, withheld_by):
    probe = start_probe(mounted(shared, write=withheld_by != "manifest"))
    if withheld_by == "operator":
        probe.host.api("PUT", "plugins/test.probe/grant", {"rights": [f"folders.read:{shared}"]})
    before = state(shared)
    attempts = [step("write_file", path="/m/报告.txt", text=""), step("remove_file", path="/m/报告.txt")]
    tool = "peek" if withheld_by == "effect" else "save"
    result = probe.call(tool, *attempts, step("tamper", file="报告.txt"), keep_going=True)
    *refusals, worked = result["structuredContent"]["results"]
    assert all("missing right `folders.write`" in refusal["error"] for refusal in refusals)
    assert worked == []
    assert "missing right `folders.write`" in result["_meta"]["mortise/denials"][0]
    assert state(shared) == before


def test_the_same_tampering_works_with_the_right(start_probe, shared):
    [worked] = start_probe(mounted(shared)).save(step("tamper", file="报告.txt"))
    assert {"touch", "create", "mkdir", "symlink", "link", "rename"} <= set(worked)


def test_no_path_or_link_leads_out_of_a_folder(start_probe, shared, tmp_path):
    (shared / "absolute").symlink_to(tmp_path / "secret.txt")
    (shared / "up").symlink_to("..")
    (shared / "inside").symlink_to("报告.txt")
    probe = start_probe(mounted(shared))
    for path in ["/m/../secret.txt", "/m/absolute", "/m/up/secret.txt", str(tmp_path / "secret.txt")]:
        assert "missing right `folders.read`" in probe.save_error(step("read_file", path=path))
        assert "missing right `folders.write`" in probe.save_error(step("write_file", path=path, text="changed"))
    assert (tmp_path / "secret.txt").read_text() == "secret"
    assert probe.peek(step("read_file", path="/m/inside")) == ["original"]


def test_a_folder_replaced_by_a_link_is_not_mounted(start_probe, shared, tmp_path):
    probe = start_probe(mounted(shared))
    shared.rename(tmp_path / "moved")
    shared.symlink_to(tmp_path)
    assert "missing right `folders.read`" in probe.peek_error(step("read_file", path="/m/secret.txt"))
    assert probe.log() == [f"cannot mount {shared}: it now leads to {tmp_path}"]


@pytest.mark.parametrize("path", ["state", "../../later"])
def test_a_relative_folder_may_be_created_after_loading(start_probe, plugins, path):
    probe = start_probe(mounted(path))
    folder = (plugins / "probe" / path).resolve()
    assert f"there is no folder {folder}" in messages(probe.host.plugin("test.probe"))
    folder.mkdir()
    probe.save(step("write_file", path="/m/a", text="kept"))
    assert (folder / "a").read_text() == "kept"


@pytest.mark.parametrize(
    ("path", "write", "refusal"),
    [
        ("../../data", False, "overlaps Mortise's own data"),
        ("../../data/cache", False, "overlaps Mortise's own data"),
        ("../..", False, "overlaps Mortise's own data"),
        ("../../link-to-data", False, "overlaps Mortise's own data"),
        ("absent/../../../data", False, "overlaps Mortise's own data"),
        (".", True, "overlaps the plugins"),
        ("../sibling", True, "overlaps the plugins"),
        ("../../elsewhere", True, "overlaps the plugins"),
        ("nested", True, "overlaps the plugins"),
    ],
)
def test_the_hosts_data_and_other_plugins_code_are_protected(serve, plugins, tmp_path, path, write, refusal):
    (tmp_path / "link-to-data").symlink_to("data")
    (plugins / "linked").symlink_to(write_plugin(tmp_path / "elsewhere", "linked"))
    write_plugin(plugins / "p", "p", permissions=mounted(path, write))
    nested = write_plugin(plugins / "p/nested", "nested")
    plugin = serve("--plugins", plugins, "--plugins", nested, "--grant", "p").plugin("p")
    assert plugin["status"] == "failed"
    assert refusal in messages(plugin)[0]


def test_a_call_cannot_use_up_the_hosts_descriptors(start_probe, shared):
    probe = start_probe(mounted(shared))
    assert len(probe.peek(step("hold_file", file="报告.txt", times=50))) == 1
    assert "128 handles" in probe.peek_error(step("hold_file", file="报告.txt", times=500))
