import signal
import socket
from concurrent.futures import ThreadPoolExecutor

import httpx
import pytest
from clients.messages import HANDSHAKE, MODERN, PEEK
from harness.host import eventually, run
from harness.plugins import EXAMPLES, PROBE, value

from .wire import notices

DAY = "--limit=time-ms=86400000"


def start_sleeping(pool, host, ms):
    steps = [{"do": "log", "message": "started", "times": 1}, {"do": "sleep", "ms": ms}]
    call = pool.submit(host.call, PEEK, {"steps": steps})
    eventually(lambda: host.items("plugins/test.probe/logs"), seconds=120)
    return call


def refuses_connections(host):
    address = httpx.URL(host.url)
    with socket.socket() as attempt:
        return attempt.connect_ex((address.host, address.port)) != 0


@pytest.mark.parametrize("stop", [signal.SIGTERM, signal.SIGINT], ids=["SIGTERM", "SIGINT"])
def test_a_stop_lets_calls_finish_and_closes_notice_streams(serve, stop):
    host = serve("--plugins", PROBE, DAY)
    with ThreadPoolExecutor() as pool, notices(host, MODERN), notices(host, HANDSHAKE):
        call = start_sleeping(pool, host, 2000)
        host.process.send_signal(stop)
        assert value(call.result()) == {"results": [None, None]}
        assert host.process.wait(60) == 0


def test_a_second_signal_does_not_wait_for_calls(serve):
    host = serve("--plugins", PROBE, DAY)
    with ThreadPoolExecutor() as pool:
        call = start_sleeping(pool, host, 3_600_000)
        host.process.terminate()
        eventually(lambda: refuses_connections(host))
        assert host.process.poll() is None
        eventually(lambda: host.process.terminate() or host.process.poll() is not None)
        assert isinstance(call.exception(), httpx.TransportError)


def test_state_survives_a_kill_and_a_restart(serve):
    first = serve("--plugins", EXAMPLES)
    first.api("PUT", "plugins/example.notes/grant", {"rights": ["storage"]})
    first.api("PATCH", "plugins/example.echo", {"enabled": False})
    note = value(first.call("example.notes__add_note", {"text": "买牛奶"}))
    first.process.kill()
    first.process.wait()

    second = serve("--plugins", EXAMPLES)
    assert second.plugin("example.echo")["enabled"] is False
    assert value(second.call("example.notes__list_notes")) == {"notes": [note]}


def test_a_taken_port_is_named(host, tmp_path):
    address = host.url.removeprefix("http://")
    done = run("serve", "--listen", address, data=tmp_path)
    assert done.returncode == 2
    assert f"cannot listen on {address}" in done.stderr
