import json
import subprocess
import sys
from contextlib import ExitStack

import pytest
from clients.messages import ECHO, HANDSHAKE, INVALID_PARAMS, MODERN, PEEK
from harness.host import BINARY, REPO, TOKEN, Host
from harness.plugins import EXAMPLES, PROBE, failure, value, write_plugin

from .wire import names

CLIENTS = {
    "typescript": ["node", REPO / "tests/clients/tour.ts"],
    "python": [sys.executable, REPO / "tests/clients/tour.py"],
}
TEXT = 'héllo "世界" 🪵\n'
CALLS = {
    "after cancelling": {"name": PEEK, "arguments": {"steps": [{"do": "return", "value": 7}]}},
    "echo": {"name": ECHO, "arguments": {"text": TEXT}},
    "bad arguments": {"name": ECHO, "arguments": {"text": 1}},
    "unknown tool": {"name": "example_echo__shout", "arguments": {}},
}


@pytest.mark.parametrize(("mode", "revision"), [("auto", MODERN), ("legacy", HANDSHAKE)])
@pytest.mark.parametrize("transport", ["stdio", "http"])
@pytest.mark.parametrize("client", CLIENTS)
def test_a_client_lists_calls_cancels_and_hears_of_changes(tmp_path, client, transport, mode, revision):
    watched = write_plugin(tmp_path / "plugins/echo", "example.echo", like=EXAMPLES / "echo").parent
    late = write_plugin(tmp_path / "late", "acme.late", like=EXAMPLES / "echo")
    # The endless call holds the probe's only slot for a day, unless its cancellation stops it.
    limits = ["--limit=plugin-concurrency=1", "--limit=time-ms=86400000", "--limit=queue-ms=60000"]
    arguments = [f"--plugins={watched}", f"--plugins={PROBE}", *limits]
    with ExitStack() as stack:
        if transport == "http":
            host = Host(tmp_path / "data", arguments)
            stack.callback(host.stop)
            server = {"url": f"{host.url}/mcp", "token": TOKEN}
        else:
            server = {"command": BINARY, "args": ["stdio", f"--data={tmp_path / 'data'}", *arguments]}
        plan = {"server": server, "mode": mode, "calls": CALLS, "move": [str(late), str(watched / "late")]}
        tour = subprocess.run([*CLIENTS[client], json.dumps(plan)], capture_output=True, text=True, timeout=240)
    assert tour.returncode == 0, tour.stderr
    seen = json.loads(tour.stdout)
    results = seen["results"]

    assert seen["version"] == revision
    assert {ECHO, PEEK, "mortise_formula-tips__validate_formula"} <= set(names(seen["tools"]))
    assert value(results["echo"]) == {"text": TEXT}
    assert json.loads(results["echo"]["content"][0]["text"]) == {"text": TEXT}
    assert "invalid arguments" in failure(results["bad arguments"])
    assert results["unknown tool"] == {"code": INVALID_PARAMS}
    assert seen["progress"] == {"progress": 1, "total": 4, "message": "第一步"}
    assert value(results["after cancelling"]) == {"results": [7]}
    assert set(names(seen["toolsAfterNotice"])) - set(names(seen["tools"])) == {"acme_late__echo"}
