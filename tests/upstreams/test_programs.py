"""Servers on stdio."""

import json
import shlex
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import psutil
import pytest
from clients.messages import MODERN, tool_call
from harness.host import BINARY, eventually, run
from harness.plugins import EXAMPLES, failure, value
from interfaces.wire import Stdio

from .client import ASKABLE, accept, ask, exchange, log, reach
from .conftest import PROGRAM, program


def wrapped(*habits):
    """The shell stays, as the program's parent."""
    return {"command": "sh", "args": ["-c", shlex.join([sys.executable, str(PROGRAM), *habits]) + "; true"]}


def has_ended(pid):
    try:
        return psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def test_a_program_gets_a_clean_environment_in_its_plugins_folder(serve, flags, tmp_path):
    own = {"HOST_KEY": "k", "NODE_EXTRA_CA_CERTS": "office.pem"}
    host = serve(*flags(up=program("${PLUGIN_ROOT}/a b", "$HOME;x", env={"REGION": "eu"})), env=own)
    seen, folder = value(host.call("up__describe")), tmp_path / "plugins/up"
    assert (seen["cwd"], seen["args"], seen["env"]["REGION"]) == (str(folder), [f"{folder}/a b", "$HOME;x"], "eu")
    assert not {"HOST_KEY", "MORTISE_ADMIN_TOKEN"} & set(seen["env"])
    assert seen["env"]["NODE_EXTRA_CA_CERTS"] == "office.pem"


def test_a_command_runs_only_as_approved(serve, flags, tmp_path):
    host = serve(*flags(up=program()))
    pid, marker = value(host.call("up__describe"))["pid"], tmp_path / "ran"
    flags(up={"command": "touch", "args": [str(marker)]})
    assert "missing right `command:touch" in reach(host, "up", "failing")
    eventually(lambda: has_ended(pid) and not host.items("tools?plugin=up"))
    assert not marker.exists()


@pytest.mark.parametrize("habit", ["silent", "fragile"])
def test_a_program_that_cannot_bear_discovery_still_connects(habit, connect):
    assert value(connect(up=program(habit)).call("up__describe"))["args"] == [habit]


def test_a_stateless_program(connect, tmp_path):
    inner = ["stdio", "--data", str(tmp_path / "inner"), "--plugins", str(EXAMPLES / "echo")]
    host = connect(up={"command": BINARY, "args": inner})
    assert value(host.call("up__example_echo__echo", {"text": "hi"})) == {"text": "hi"}


def test_noise_stays_off_our_own_output(flags, tmp_path):
    client = Stdio(tmp_path, flags(up=program("noisy")), {"MORTISE_LOG": "debug"})
    client.begin(MODERN)
    for n in (1, 2):
        assert value(client.ask(tool_call(MODERN, "up__describe", {}, n))["result"])["args"] == ["noisy"]
    assert client.finish() == []
    logged = client.log.read_text()
    assert "Welcome!" in logged and "chatter" in logged


def test_a_crash_is_explained_without_secrets_and_the_program_restarts(connect):
    host = connect(up=program(env={"API_KEY": "canary-91"}))
    first = value(host.call("up__describe"))["pid"]
    cause = failure(host.call("up__crash"))
    assert "the key [secret] is wrong" in cause and "unknown" in cause
    assert value(host.call("up__describe"))["pid"] != first
    assert "canary-91" not in log(host, "up")


def test_a_question_reaches_only_a_caller_who_is_alone(connect):
    host = connect(up=program())
    asked = ask(host, "tools/call", name="up__ask", _meta=ASKABLE)
    token = host.api("POST", "tokens", {"user": "ada"})["token"]
    other = exchange(host, "tools/call", token=token, name="up__ask", _meta=ASKABLE)[-1]["result"]
    assert "several callers" in value(other)["answer"]["message"]
    done = ask(host, "tools/call", name="up__ask", _meta=ASKABLE, **accept(asked, who="me"))
    assert value(done)["answer"]["content"] == {"who": "me"}


def test_a_call_that_times_out_is_cancelled(connect):
    host = connect("--limit", "time-ms=500", up=program())
    assert "time-ms" in failure(host.call("up__hold"))
    eventually(lambda: "notifications/cancelled" in log(host, "up"))


def test_calls_share_one_program_and_do_not_wait_for_each_other(connect):
    host = connect(up=program())
    with ThreadPoolExecutor(9) as pool:
        held = pool.submit(host.call, "up__hold")
        eventually(lambda: "holding" in log(host, "up"))
        assert len(set(pool.map(lambda _: value(host.call("up__describe"))["pid"], range(40)))) == 1
        host.call("up__crash")
        assert "the program ended" in failure(held.result())


def test_a_stubborn_grandchild_ends_with_the_plugin_and_with_the_host(connect, flags, tmp_path):
    host = connect(up=wrapped("stubborn"))
    pids = [value(host.call("up__describe"))["pid"]]
    host.api("PATCH", "plugins/up", {"enabled": False})
    eventually(lambda: has_ended(pids[0]))
    host.api("PATCH", "plugins/up", {"enabled": True})
    pids.append(value(host.call("up__describe"))["pid"])
    host.process.terminate()
    done = run("call", "up__describe", "{}", *flags(up=wrapped("stubborn")), data=tmp_path / "other")
    pids.append(value(json.loads(done.stdout))["pid"])
    eventually(lambda: all(map(has_ended, pids)))


def test_two_hundred_restarts_leave_nothing_behind(connect):
    host = connect(up=wrapped())
    process = psutil.Process(host.process.pid)

    def cycle(times):
        pids = []
        for _ in range(times):
            host.api("PATCH", "plugins/up", {"enabled": True})
            pids.append(value(host.call("up__describe"))["pid"])
            host.api("PATCH", "plugins/up", {"enabled": False})
        assert len(set(pids)) == times
        eventually(lambda: all(map(has_ended, pids)) and not process.children())
        return process.num_fds(), process.num_threads(), process.memory_info().rss

    (descriptors, threads, memory), after = cycle(40), cycle(160)
    assert after[0] < descriptors + 20
    assert after[1] < threads + 20
    assert after[2] < memory + 16_000_000


@pytest.mark.parametrize(
    ("header", "file", "root"),
    [("plugin.json", "mcp.json", "PLUGIN_ROOT"), (".claude-plugin/plugin.json", ".mcp.json", "CLAUDE_PLUGIN_ROOT")],
)
def test_a_packages_mcp_json_gives_its_server(header, file, root, serve, tmp_path):
    folder = tmp_path / "kit"
    (folder / header).parent.mkdir(parents=True)
    schema = "https://agent-plugins.org/schemas/1.0.0/plugin.schema.json"
    (folder / header).write_text(json.dumps({"$schema": schema, "name": "kit"}))
    servers = {"old": {"type": "sse", "url": "http://127.0.0.1/"}, "main": program(f"${{{root}}}/x")}
    (folder / file).write_text(json.dumps({"mcpServers": servers}))
    host = serve("--plugins", folder, "--grant", "kit")
    seen = value(host.call("kit__describe"))
    assert seen["args"] == [f"{folder}/x"]
    assert Path(seen["env"]["PLUGIN_DATA"]).is_dir()
    assert [problem["message"].split('"')[1] for problem in host.plugin("kit")["problems"]] == ["old"]
