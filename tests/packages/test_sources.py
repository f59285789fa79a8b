import base64
import json
import socket
import ssl
import subprocess
import threading
from contextlib import suppress
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import httpx
import pytest
from harness.host import eventually
from harness.mock_server import MockServer, Reply
from harness.plugins import write_plugin

ACCOUNT = {"MORTISE_REGISTRY_USER": "acme", "MORTISE_REGISTRY_PASSWORD": "open sesame"}
# The registry takes only bcrypt. This is that account, at the lowest cost.
HTPASSWD = "acme:$2b$04$qoz3nAM4VTxJ0aFcXK2BhO2jNNlcTszuYZstsI6q5XN/labXFy7rO\n"


@pytest.fixture
def registry(tmp_path):
    """The address of a real OCI registry that wants ACCOUNT."""
    with socket.create_server(("127.0.0.1", 0)) as reserved:
        address = f"127.0.0.1:{reserved.getsockname()[1]}"
    (tmp_path / "htpasswd").write_text(HTPASSWD)
    config = {
        "version": "0.1",
        "http": {"addr": address},
        "storage": {"filesystem": {"rootdirectory": str(tmp_path / "registry")}},
        "auth": {"htpasswd": {"realm": "test", "path": str(tmp_path / "htpasswd")}},
    }
    (tmp_path / "registry.yml").write_text(json.dumps(config))

    def is_up():
        with suppress(httpx.TransportError):
            return httpx.get(f"http://{address}/v2/", trust_env=False).status_code == 401

    command = ["docker-registry", "serve", tmp_path / "registry.yml"]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
        try:
            eventually(is_up)
            yield address
        finally:
            process.kill()


def test_a_signed_package_travels_through_a_registry(cli, registry, tmp_path):
    key, reference = cli.key("acme"), f"oci://{registry}/acme/p:stable"
    first = cli.package("acme.p", key=key)
    assert "MORTISE_REGISTRY_USER" in cli.refused("push", first, reference)
    login = {"auth": base64.b64encode(":".join(ACCOUNT.values()).encode()).decode()}
    (tmp_path / "config.json").write_text(json.dumps({"auths": {registry: login}}))
    pinned = cli.ok("push", first, reference)["pinned"]
    (tmp_path / "config.json").unlink()
    cli.env |= ACCOUNT
    installed = cli.ok("install", reference.removeprefix("oci://"))
    assert installed["publisher"]["name"] == "acme"

    cli.ok("push", cli.package("acme.p", "2.0.0", key=key), reference)
    assert cli.ok("update", "acme.p")["version"] == "2.0.0"
    assert cli.ok("install", pinned)["digest"] == installed["digest"]
    assert "manifest unknown" in cli.refused("install", f"oci://{registry}/acme/p:missing")

    [blob] = tmp_path.glob(f"registry/**/blobs/**/{installed['digest']}/data")
    blob.write_bytes(blob.read_bytes()[::-1])
    assert "damaged" in cli.refused("install", pinned)
    cli.env["MORTISE_REGISTRY_PASSWORD"] = "wrong"
    assert "refused access" in cli.refused("install", reference)


def test_a_download_installs_unasked_only_if_a_trusted_publisher_signed_it(cli):
    signed, unsigned = cli.package("acme.p", key=cli.key("k")).read_bytes(), cli.package("acme.u").read_bytes()
    routes = {
        "/latest": Reply(status=302, headers={"Location": "/signed"}),
        "/signed": Reply(signed),
        "/unsigned": Reply(unsigned),
        "/cut": Reply(signed[:100]),
        "/page": Reply("<html>"),
        "/gone": Reply(status=404),
    }
    with MockServer(routes) as web:
        cli.ok("install", f"{web.url}/latest?token=secret")
        assert "--grant acme.u" in cli.refused("install", f"{web.url}/unsigned", status=1)
        for path, cause in [("cut", "truncated"), ("page", "git+"), ("gone", "HTTP 404")]:
            assert cause in cli.refused("install", f"{web.url}/{path}")
        assert cli.installed() == {"acme.p": "1.0.0"}
        cli.ok("install", f"{web.url}/unsigned", "--grant", "acme.u")
        listing = cli.run("list").stdout
        assert f"{web.url}/latest" in listing
        assert "secret" not in listing


def test_https_needs_a_certificate_that_this_machine_trusts(cli, tmp_path):
    package = cli.package("acme.p", key=cli.key("k"))
    request = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=test -keyout tls.key -out tls.crt"
    extensions = "-addext subjectAltName=IP:127.0.0.1 -addext basicConstraints=CA:FALSE"
    subprocess.run(["openssl", *request.split(), *extensions.split()], cwd=tmp_path, capture_output=True, check=True)
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(tmp_path / "tls.crt", tmp_path / "tls.key")
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=tmp_path)) as web:
        web.socket = tls.wrap_socket(web.socket, server_side=True)
        threading.Thread(target=web.serve_forever, daemon=True).start()
        url = f"https://127.0.0.1:{web.server_port}/{package.name}"
        assert "certificate" in cli.refused("install", url)
        cli.env["SSL_CERT_FILE"] = str(tmp_path / "tls.crt")
        assert cli.ok("install", url)["outcome"] == "installed"
        web.shutdown()


def test_a_git_repository_installs_by_branch_tag_or_commit_and_folder(cli, tmp_path):
    repository = tmp_path / "plugins.git"

    def git(*arguments):
        identity = ["-c", "user.name=Test", "-c", "user.email=test@example.com"]
        return subprocess.check_output(["git", "-C", repository, *identity, *arguments], text=True).strip()

    def commit(version):
        write_plugin(repository / "one", "acme.one", version=version)
        write_plugin(repository / "two", "acme.two", version=version)
        git("init", "--quiet")
        git("add", ".")
        git("commit", "--quiet", "--message", version)
        git("tag", f"v{version}")
        return git("rev-parse", "HEAD")

    url, first = repository.as_uri(), commit("1.0.0")
    assert "holds 2 plugins" in cli.refused("install", url)
    cli.ok("install", f"{url}#:one")
    commit("2.0.0")
    assert cli.ok("update", "acme.one")["version"] == "2.0.0"
    assert cli.ok("install", f"git+{url}#{first}:two")["version"] == "1.0.0"
    assert cli.ok("install", "git+./plugins.git#v2.0.0:two")["version"] == "2.0.0"
    assert "git failed" in cli.refused("install", f"{url}#v3:two")
    assert "has no folder" in cli.refused("install", f"{url}#:../..")
