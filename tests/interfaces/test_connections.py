"""The limits on clients' connections."""

import socket
from urllib.parse import urlsplit

import httpx
from harness.host import eventually


def connect(host):
    address = urlsplit(host.url)
    return socket.create_connection((address.hostname, address.port), timeout=60)


def test_a_connection_past_the_limit_is_told_so(serve):
    host = serve("--limit=connections=2")

    def health():
        return httpx.get(f"{host.url}/healthz", trust_env=False)

    with connect(host), connect(host):
        assert (health().status_code, "the limit connections" in health().json()["error"]["message"]) == (503, True)
    eventually(lambda: health().status_code == 200)


def test_a_head_that_never_ends_is_cut_off(serve):
    with connect(serve("--limit=idle-ms=200")) as slow:
        slow.sendall(b"GET /healthz HTTP/1.1\r\nHost: localhost\r\n")
        assert slow.recv(100) == b""
