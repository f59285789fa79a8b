"""What anyone can fetch from a plugin without a token: its public files and its health."""

from contextlib import closing
from http.client import HTTPConnection

import httpx
import pytest
from harness.host import eventually, run
from harness.plugins import write_plugin

from .gateway import grant, set_enabled, write_files

FILES = {
    "public/index.html": "<h1>front</h1>",
    "public/guide/index.html": "<h1>guide</h1>",
    "public/app.js": "export {}",
    "public/说明 书.txt": "你好",
    "public/healthz": "a file",
    "public/.env": "private",
    "public/.git/config": "private",
    "notes.txt": "private",
}


@pytest.fixture
def site(plugins):
    folder = write_plugin(plugins / "site", "site", routes={"files": "public"}, provides=["old.site"])
    write_files(folder, FILES)
    return folder


@pytest.fixture
def host(site, start):
    return start()


@pytest.fixture
def visitor(host):
    with httpx.Client(base_url=f"{host.url}/plugins", trust_env=False, timeout=120) as client:
        yield client


@pytest.mark.parametrize(
    ("path", "file", "kind"),
    [
        ("", "index.html", "text/html"),
        ("guide/", "guide/index.html", "text/html"),
        ("app.js?v=2", "app.js", "text/javascript"),
        ("说明 书.txt", "说明 书.txt", "text/plain"),
    ],
)
def test_files_are_served_in_a_sandbox(visitor, path, file, kind):
    reply = visitor.get(f"site/{path}")
    assert (reply.text, reply.headers["content-type"]) == (FILES[f"public/{file}"], f"{kind}; charset=utf-8")
    assert reply.headers["x-content-type-options"] == "nosniff"
    policy = reply.headers["content-security-policy"].split()
    assert policy[0] == "sandbox" and "allow-same-origin" not in policy


def test_the_front_page_gets_its_slash_and_keeps_its_query(visitor):
    reply = visitor.get("site?tab=2", follow_redirects=True)
    assert (reply.url.raw_path, reply.text) == (b"/plugins/site/?tab=2", FILES["public/index.html"])


def test_nothing_but_the_visible_files_of_the_folder_is_served(host, site, tmp_path):
    write_files(tmp_path, {"outside/file.txt": "private"})
    (site / "public/link.txt").symlink_to(tmp_path / "outside/file.txt")
    (site / "public/linked").symlink_to(tmp_path / "outside")
    (site / "public/alias.js").symlink_to("app.js")

    def fetch(path):
        # httpx would resolve the dots itself.
        with closing(HTTPConnection(host.url.removeprefix("http://"))) as connection:
            connection.request("GET", f"/plugins/site/{path}")
            return connection.getresponse().status

    assert fetch("alias.js") == 200
    climbing = ["../notes.txt", "%2e%2e/notes.txt", "..%2fnotes.txt", "guide/../../notes.txt", "..%5cnotes.txt"]
    hidden = [".env", "%2eenv", ".git/config"]
    others = [str(site / "notes.txt"), "link.txt", "linked/file.txt", "app.js%00", "%ff", "manifest.json", "absent"]
    paths = climbing + hidden + others
    assert {path: fetch(path) for path in paths} == dict.fromkeys(paths, 404)


def test_a_plugin_without_a_folder_serves_no_file(plugins, start):
    write_files(write_plugin(plugins / "bare", "bare"), FILES)
    host = start()
    for path in ("manifest.json", "public/index.html", ""):
        assert host.http.get(f"/plugins/bare/{path}").status_code == 404


def test_what_is_not_a_file_goes_to_the_handler_and_needs_a_token(gateway, start):
    write_files(gateway("both", routes={"files": "public"}), FILES)
    host = start()
    assert host.http.get("/plugins/both/absent").json()["path"] == "/absent"
    assert host.http.post("/plugins/both/app.js").json()["path"] == "/app.js"
    assert host.http.get("/plugins/both/absent", headers={"Authorization": ""}).status_code == 401


def test_an_etag_holds_until_the_file_changes(visitor, site):
    tag = visitor.get("site/app.js").headers["etag"]
    # A proxy that compresses makes the tag weak, and a cache may offer several.
    for known in (tag, f"W/{tag}", f'"other", {tag}', "*"):
        reply = visitor.get("site/app.js", headers={"If-None-Match": known})
        assert (reply.status_code, reply.content) == (304, b""), known
    (site / "public/app.js").write_text("export { changed }")
    assert visitor.get("site/app.js", headers={"If-None-Match": tag}).text == "export { changed }"


def test_head_gives_the_length_alone(visitor):
    reply = visitor.head("site/app.js")
    assert (reply.status_code, reply.headers["content-length"], reply.content) == (200, "9", b"")


def test_a_file_past_the_size_limit_is_refused(visitor, site):
    (site / "public/huge.bin").write_bytes(bytes((16 << 20) + 1))
    reply = visitor.get("site/huge.bin")
    assert reply.status_code == 500 and "the limit is 16777216" in reply.text


@pytest.mark.parametrize(("folder", "severity"), [("absent", "warning"), ("..", "error"), (".", "error")])
def test_check_reports_a_folder_that_cannot_be_served(site, tmp_path, folder, severity):
    write_plugin(site, "site", routes={"files": folder})
    checked = run("check", site, data=tmp_path / "data")
    assert f"manifest.json:5:5: {severity}" in checked.stdout


def test_healthz_is_200_only_while_the_plugin_runs(host, visitor, site):
    assert visitor.get("site/healthz").json() == {"status": "ok"}
    assert visitor.get("absent/healthz").status_code == 404
    set_enabled(host, "site", False)
    assert [visitor.get(f"site/{path}").status_code for path in ("healthz", "app.js")] == [503, 503]
    set_enabled(host, "site", True)
    assert visitor.get("site/healthz").status_code == 200
    (site / "manifest.json").unlink()
    eventually(lambda: visitor.get("site/healthz").status_code == 404)


def test_a_blocked_plugin_is_not_healthy(plugins, start):
    write_plugin(plugins / "needy", "needy", dependencies={"absent": "*"})
    assert start().http.get("/plugins/needy/healthz").status_code == 503


def test_a_provided_id_has_the_routes_while_it_is_approved(host, visitor):
    assert visitor.get("old.site/app.js").text == FILES["public/app.js"]
    grant(host, "site")
    assert visitor.get("old.site/healthz").status_code == 404


def test_a_data_folder_inside_a_plugin_is_not_served(serve, site):
    host = serve("--plugins", site, data=site / "public/data")
    assert host.http.get("/plugins/site/app.js").status_code == 200
    for name in ["secret-key", "mortise.db"]:
        assert (site / "public/data" / name).exists()
        assert host.http.get(f"/plugins/site/data/{name}").status_code == 404
