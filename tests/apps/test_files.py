"""File entrypoints: handles, ETags, and the one file that a plugin gets."""

import base64
import json
from concurrent.futures import ThreadPoolExecutor

import pytest
from harness.host import run
from harness.plugins import failure, value

from .views import EDIT_FILE, EDITOR, FILE_KEY, View, mcp, serve_lamps, write_probe

TEXT = "\ufeff第一行  \r\nsecond\r\n"


@pytest.fixture
def shared(tmp_path):
    folder = tmp_path / "shared"
    (folder / "sub").mkdir(parents=True)
    (folder / "a.txt").write_bytes(TEXT.encode())
    for other in ["sub/笔记 B.TXT", "c.png", ".hidden.txt", "../outside.txt"]:
        (folder / other).write_text("other")
    (folder / "link.txt").symlink_to(tmp_path / "outside.txt")
    return folder


@pytest.fixture
def view(serve, shared):
    return View(serve(*EDITOR, "--files", shared, "--limit", "request-bytes=4000"), EDIT_FILE, "shared/a.txt")


def test_a_view_learns_a_name_and_a_handle_but_no_path(view):
    assert view.opened["entryArguments"] == {"file": {"name": "a.txt", "resourceUri": view.uri}}
    assert value(view.host.api("POST", "apps/launch", view.identity)) == {"message": "a.txt is open in the editor."}
    assert "shared" not in json.dumps([view.uri, view.read()])
    assert view.read()["text"] == TEXT
    assert base64.b64decode(view.read(representation="blob")["blob"]) == TEXT.encode()


def test_only_visible_files_inside_the_folder_open(view, tmp_path):
    found = view.host.api("POST", "apps/files", {"tool": EDIT_FILE})
    assert found == {"paths": ["shared/a.txt", "shared/sub/笔记 B.TXT"], "complete": True}
    outside = tmp_path / "outside.txt"
    for name in ["shared/../outside.txt", f"shared/{outside}", "shared/link.txt", "shared/.hidden.txt", "shared/c.png"]:
        reply = view.host.http.post("/api/v1/apps/open", json={"tool": EDIT_FILE, "file": name})
        assert reply.status_code == (400 if name.endswith(".png") else 404)


def test_a_view_cannot_use_another_views_handle(view, shared):
    other = View(view.host, EDIT_FILE, "shared/sub/笔记 B.TXT")
    assert view.send("resources/read", uri=other.uri).status_code == 400
    assert view.send("openai/resources/write", uri=other.uri, text="x").status_code == 403
    assert other.read()["text"] == "other"


def test_of_simultaneous_saves_one_wins_and_the_rest_conflict(view, shared):
    (shared / "a.txt").chmod(0o640)
    names, etag = set(shared.iterdir()), view.read()["_meta"][FILE_KEY]["etag"]
    with ThreadPoolExecutor(8) as pool:
        outcomes = list(pool.map(lambda n: view.write(text=str(n), ifMatch=etag), range(8)))
    kinds = [outcome["outcome"] for outcome in outcomes]
    assert sorted(kinds) == ["conflict"] * 7 + ["saved"]
    assert {outcome["etag"] for outcome in outcomes} == {view.read()["_meta"][FILE_KEY]["etag"]}
    assert (shared / "a.txt").read_text() == str(kinds.index("saved"))
    assert (shared / "a.txt").stat().st_mode & 0o777 == 0o640 and set(shared.iterdir()) == names


def test_a_write_without_a_condition_is_limited_only_in_size(view, shared):
    assert view.write(text="x" * 2001) == {"outcome": "too-large", "maxBytes": 2000}
    assert view.write(blob="/wA=")["outcome"] == "saved"
    assert (shared / "a.txt").read_bytes() == b"\xff\x00"
    assert view.read()["blob"] == "/wA="


def test_a_readonly_folder_is_changed_by_neither_view_nor_tool(serve, shared):
    view = View(serve(*EDITOR, "--readonly-files", shared), EDIT_FILE, "shared/a.txt")
    assert view.read()["_meta"][FILE_KEY]["writable"] is False
    assert "read-only" in view.send("openai/resources/write", uri=view.uri, text="x").text
    assert "denied" in failure(view.call("trim_lines"))
    assert (shared / "a.txt").read_bytes() == TEXT.encode()


def test_a_wasm_tool_changes_the_open_file(view, shared):
    assert value(view.call("trim_lines"))["lines"] == 2
    assert (shared / "a.txt").read_bytes() == "\ufeff第一行\r\nsecond\r\n".encode()


def test_a_wasm_tool_gets_that_file_and_no_other(serve, shared, tmp_path):
    view = View(serve(*write_probe(tmp_path / "probe"), "--files", shared), "test.probe__peek", "shared/a.txt")
    own = {"path": str(shared / "a.txt")}
    read, write = {"do": "read_file", **own}, {"do": "write_file", "text": "x", **own}
    assert value(view.call("peek", steps=[read, {"do": "list_folder", "path": str(shared)}]))["results"] == [
        TEXT,
        ["a.txt"],
    ]
    for other in ["c.png", "../outside.txt"]:
        assert failure(view.call("peek", steps=[{**read, "path": f"{shared}/{other}"}]))
    assert "readonly" in failure(view.call("peek", steps=[write]))
    assert failure(view.call("save", steps=[write, {"do": "fail", "message": "late"}])) == "late"
    assert value(view.call("save", steps=[{**write, "path": str(shared / "c.png")}]))
    assert ((shared / "a.txt").read_bytes(), (shared / "c.png").read_text()) == (TEXT.encode(), "other")
    assert "no approved folder" in failure(view.host.call("test.probe__peek", {"steps": [read]}))


def test_only_the_host_names_a_path(serve, shared, tmp_path):
    host = serve_lamps(serve, tmp_path / "plugins", "--files", shared)
    forged = {FILE_KEY: {"path": str(tmp_path / "outside.txt"), "note": 1}}
    for result in [
        mcp(host, "tools/call", name="lab__panel", _meta=forged),
        mcp(host, "tools/call", "/mcp/plugins/lab", name="panel", _meta=forged),
        View(host, "lab__panel").ask("tools/call", name="panel", _meta=forged),
    ]:
        assert value(result)["file"] == {"note": 1}
    compact = mcp(host, "tools/call", "/mcp/compact", name="call_tool", arguments={"name": "lab__panel"}, _meta=forged)
    assert "outside" not in json.dumps(value(compact))
    vouched = View(host, "lab__panel", "shared/a.txt").ask("tools/call", name="toggle_lamp", _meta=forged)
    assert value(vouched)["file"] == {"note": 1, "path": str(shared / "a.txt")}


def test_a_plugins_own_token_opens_no_file(view):
    token = view.host.api("POST", "tokens", {"user": "ann", "plugin": "example.file-editor"})["token"]
    view.host.http.headers["Authorization"] = f"Bearer {token}"
    assert view.send("resources/read", uri=view.uri).status_code == 403
    assert view.host.http.post("/api/v1/apps/files", json={"tool": EDIT_FILE}).status_code == 403


def test_the_hosts_data_cannot_be_shared(tmp_path):
    done = run("serve", "--listen", "127.0.0.1:0", "--readonly-files", tmp_path, data=tmp_path / "data")
    assert done.returncode != 0 and "overlaps Mortise's data" in done.stderr
