import struct
import zipfile

import pytest
from harness.databases import sql
from harness.plugins import EXAMPLES, write_plugin

from .archives import manifest, seal, sealed, zipped
from .commands import upload

WASM = {"kind": "wasm", "component": "plugin.wasm"}


def special(name, mode):
    entry = zipfile.ZipInfo(name)
    entry.external_attr = mode << 16
    return entry


def with_stated_size(size):
    """A megabyte of zeros, whose headers say otherwise."""
    honest = zipped([manifest(), ("zeros", bytes(1 << 20))])
    return seal(honest.replace(struct.pack("<IH", 1 << 20, len("zeros")), struct.pack("<IH", size, len("zeros"))))


def bad_packages():
    good, component = sealed(manifest()), (EXAMPLES / "echo/plugin.wasm").read_bytes()
    for path in ["../escaped", "a/../../escaped", "/tmp/escaped", "..\\escaped"]:
        yield sealed(manifest(), (path, b"x")), "escapes the package's folder"
    yield zipped([manifest(), ("../escaped", b"x")]), "escapes the package's folder"
    yield sealed(manifest(), ("C:escaped", b"x")), "a colon"
    yield sealed(manifest(), ("a/./b", b"x")), "ends in a dot"
    yield sealed(manifest(), ("a/" * 300 + "b", b"x")), "too long"
    yield sealed(manifest(), (special("link", 0o120777), b"../..")), "is a link"
    yield sealed(manifest(), (special("pipe", 0o010644), b"")), "not a regular file"
    yield sealed(manifest(), manifest("acme.other")), "the same path twice"
    for twins in [("a.md", "A.md"), ("docs/a", "Docs/b"), ("\u00e9", "e\u0301")]:
        yield sealed(manifest(), *((name, b"x") for name in twins)), "only in case"
    yield sealed(manifest(), ("a", b"x"), ("a/b", b"x")), "a file and a folder"
    yield sealed(manifest(), *((str(n), b"") for n in range(10_000))), "10000 files"
    yield with_stated_size(1 << 30), "limit of 536870912 bytes"
    yield with_stated_size(10), "damaged"
    yield good[: len(good) // 2], "truncated"
    yield good[:-1], "truncated"
    yield good + b"x", "tampered"
    yield zipped([manifest()]), "no seal"
    yield good.replace(b"mortise-package 1", b"mortise-package 2"), "newer Mortise"
    yield seal(zipped([manifest()]), "../up"), "tampered"
    yield b"", "not a package"
    yield sealed(("README.md", b"x")), "cannot read the manifest"
    yield sealed(manifest(version="one")), "manifest.json:1"
    yield sealed(manifest(engines={"mortise": "^99"})), "needs Mortise"
    yield sealed(manifest(runtime={**WASM, "component": "../../mortise.db"})), "leaves the plugin's folder"
    yield sealed(manifest(runtime=WASM), ("plugin.wasm", component[:999])), "truncated"
    unlinkable = component.replace(b"mortise:plugin/", b"mortise:plugon/")
    yield sealed(manifest(runtime=WASM), ("plugin.wasm", unlinkable)), "cannot run"
    yield sealed(manifest(permissions={"folders": [{"path": "../x"}]})), "leaves the plugin's folder"
    yield sealed(manifest("mortise.agent")), "reserved by the bundled plugin"
    yield sealed(manifest("xinghan.agent-anthropic")), "reserved by the bundled plugin"
    yield sealed(manifest(provides=["mortise.agent"])), "reserved by the bundled plugin"


def test_a_bad_package_is_refused_with_the_cause_and_leaves_nothing(serve, tmp_path):
    host = serve()
    for package, cause in bad_packages():
        reply = upload(host, package, approve=True)
        assert reply.status_code in (400, 409), (cause, reply.text)
        assert cause in reply.json()["error"]["message"]
        assert not list(host.data.glob("packages/*")), cause
    assert not list(tmp_path.rglob("escaped"))
    for table in ("archives", "installations", "approvals"):
        assert sql(host.data, f"SELECT count(*) FROM {table}") == ["0"]


def test_a_file_over_the_limit_is_refused(cli, serve, tmp_path):
    with (tmp_path / "huge").open("wb") as file:
        file.truncate((128 << 20) + 1)
    assert "the limit is 134217728 bytes" in cli.refused("install", "huge")
    reply = upload(serve(), tmp_path / "huge")
    assert (reply.status_code, "the limit of a package" in reply.text) == (413, True)


def test_a_package_takes_no_id_from_a_folder_or_the_api(cli, serve, tmp_path):
    host = serve("--plugins", write_plugin(tmp_path / "folder", "acme.folder", version="7.0.0"))
    made = {"id": "acme.api", "type": "http", "name": "A", "description": "A", "url": "https://api.example"}
    host.api("POST", "plugins", made)
    for plugin_id in ("acme.folder", "acme.api"):
        assert f"{plugin_id} is taken" in cli.refused("install", cli.package(plugin_id), "--url", host.url)
        assert "not from a package" in cli.refused("remove", plugin_id, "--url", host.url)

    # A process that does not have the folder cannot know of it. Wherever the two meet, the folder wins.
    cli.ok("install", cli.package("acme.folder"))
    assert serve("--plugins", tmp_path / "folder").plugin("acme.folder")["version"] == "7.0.0"
    cli.ok("install", cli.package("acme.mine"), "--url", host.url)
    assert host.http.post("/api/v1/plugins", json={**made, "id": "acme.mine"}).status_code == 409


@pytest.mark.parametrize("source", ["missing.mortise", "dist/missing.mortise"])
def test_a_mistyped_path_is_not_taken_for_an_address(cli, source):
    assert "no such file or folder" in cli.refused("install", source)
