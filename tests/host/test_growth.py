"""Memory, threads and descriptors level off: a long run ends about where its warm-up did."""

import json
import socket
import sys
from urllib.parse import urlsplit

import pytest
from harness.host import TOKEN, eventually
from harness.plugins import EXAMPLES, value, write_plugin
from harness.usage import ALLOWED_GROWTH, usage

from .manifests import padded, switch

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="it reads the host's usage from /proc")

ECHO = EXAMPLES / "echo"


def assert_levels_off(host, work, rounds):
    warm_up = rounds // 5
    for number in range(warm_up):
        work(number)
    before = usage(host.process.pid)
    for number in range(warm_up, rounds):
        work(number)
    after = usage(host.process.pid)
    assert all(after[name] - before[name] <= allowed for name, allowed in ALLOWED_GROWTH.items()), (before, after)


def test_50000_calls(serve):
    host = serve("--plugins", ECHO)
    address = urlsplit(host.url)
    body = json.dumps({"text": "hi"})
    head = f"Host: {address.netloc}\r\nAuthorization: Bearer {TOKEN}\r\nContent-Length: {len(body)}"
    request = f"POST /api/v1/tools/example.echo__echo/call HTTP/1.1\r\n{head}\r\n\r\n{body}".encode()

    def pipeline_100_calls(_):
        with socket.create_connection((address.hostname, address.port), timeout=120) as connection:
            connection.sendall(request * 100)
            replies = b""
            while replies.count(b'"isError"') < 100 or not replies.endswith(b"}"):
                piece = connection.recv(1 << 16)
                assert piece, replies
                replies += piece
        assert replies.count(b'"structuredContent":{"text":"hi"}') == 100

    assert_levels_off(host, pipeline_100_calls, 500)


def test_500_reloads(serve, plugins):
    folder = write_plugin(plugins / "p", "p", like=ECHO)
    manifest = json.loads((folder / "manifest.json").read_text())
    host = serve("--plugins", plugins)

    def reload(number):
        # Each version is heavy enough to show if it were kept, and its compiled code is replaced too.
        (folder / "plugin.wasm").write_bytes(padded(ECHO / "plugin.wasm", bytes([number % 2])))
        edited = {**manifest, "version": f"2.0.{number}", "$schema": "x" * 50_000}
        (folder / "manifest.json").write_text(json.dumps(edited))
        eventually(lambda: host.plugin("p")["version"] == f"2.0.{number}")
        assert value(host.call("p__echo", {"text": "hi"})) == {"text": "hi"}

    assert_levels_off(host, reload, 500)


def test_200_cycles_of_disabling_and_enabling(serve):
    host = serve("--plugins", ECHO)

    def cycle(_):
        switch(host, "example.echo", enabled=False)
        switch(host, "example.echo", enabled=True)
        assert value(host.call("example.echo__echo", {"text": "hi"})) == {"text": "hi"}

    assert_levels_off(host, cycle, 200)
