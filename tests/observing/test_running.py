"""Logs, readiness and the drain."""

import json

from harness.databases import sql
from harness.host import eventually, run
from openings.gateway import in_tool, step, streamed


def test_json_logs_are_one_object_a_line(start, gateway):
    gateway("a")
    host = start(env={"MORTISE_LOG_FORMAT": "json", "MORTISE_LOG": "warn,guest=info"})
    in_tool(host, "a__look", step("Rows", name="line\nbreak"))
    [line] = [json.loads(line) for line in host.log.read_text().splitlines()]
    assert line.items() >= {"target": "guest", "organisation": "default", "plugin": "a", "source": "look"}.items()
    assert line["timestamp"] and "missing right" in line["message"]


def test_a_fatal_error_is_json_too(tmp_path):
    done = run("serve", "--log-format=json", "--listen=nowhere", data=tmp_path)
    line = json.loads(done.stderr)
    assert (done.returncode, line["level"]) == (2, "ERROR") and "--listen" in line["message"]


def test_readiness_follows_the_database(serve):
    host = serve()
    del host.http.headers["Authorization"]
    assert host.http.get("/readyz").json() == {"status": "ok"}
    sql(host.data, "ALTER TABLE organisations RENAME TO away")
    reply = host.http.get("/readyz")
    assert (reply.status_code, reply.json()["error"]["message"]) == (503, "the database does not answer")
    assert host.http.get("/healthz").is_success
    sql(host.data, "ALTER TABLE away RENAME TO organisations")
    assert host.http.get("/readyz").is_success


def test_a_draining_host_is_not_ready_but_still_serves(start, gateway):
    gateway("a")
    host = start("drain-delay-ms=3600000")
    host.process.terminate()
    eventually(lambda: "draining" in host.http.get("/readyz").text)
    assert host.http.get("/healthz").is_success and in_tool(host, "a__act") == []
    eventually(lambda: host.process.terminate() or host.process.poll() is not None)
    assert host.process.returncode == 0


def test_a_stream_in_flight_is_finished(start, gateway, service, release):
    gateway("a", permissions={"http": [service.url]})
    host = start("drain-ms=3600000", env={"MORTISE_LOG": "mortise::serve=info"})
    with streamed(host, "a", step("Fetch", url=f"{service.url}/held")) as events:
        host.process.terminate()
        eventually(lambda: "draining" in host.log.read_text())
        release.set()
        assert "released" in str(list(events))
    assert host.process.wait(60) == 0
