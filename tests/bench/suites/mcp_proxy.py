"""An MCP plugin and an HTTP tool, beside the `mcp-proxy` gateway and a direct call to the server behind them all."""

import json
import os
import socket
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

import httpx
from clients.messages import HANDSHAKE, MODERN, headers_for, tool_call
from harness.host import eventually
from harness.plugins import write_plugin

from ..load import Load, Timing, measure
from ..report import Report, ratio
from ..servers import Server, mortise, program
from .echo import HEADERS, prose

PLUGIN = "bench"
PEER_VERSION = "0.6.0"
PEER_ROOT = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache", "mortise/mcp-proxy")
PEER = PEER_ROOT / "bin/mcp-proxy"
HTTP_TOOL = {
    "name": "echo",
    "httpConfig": {"method": "POST", "path": "/"},
    "paramsSchema": [
        {"name": "text", "type": "String", "required": True},
        {"name": "id", "type": "Integer", "defaultValue": 1},
        {"name": "method", "type": "String", "defaultValue": "tools/call"},
    ],
    "effect": {"kind": "readonly"},
}


def install_peer() -> None:
    if not PEER.exists():
        crate = [f"mcp-proxy@{PEER_VERSION}", "--no-default-features", "--locked", "--root", str(PEER_ROOT)]
        subprocess.run(["cargo", "install", *crate], stdout=sys.stderr, check=True)


@contextmanager
def peer(folder: Path, upstream: str) -> Iterator[Server]:
    """With no token, no validation and no logging."""
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    url, config = f"http://127.0.0.1:{port}", folder / "proxy.toml"
    config.write_text(f"""
        proxy = {{ name = "peer", separator = "__", listen = {{ host = "127.0.0.1", port = {port} }} }}
        backends = [{{ name = "{PLUGIN}", transport = "http", url = "{upstream}" }}]
        observability = {{ log_level = "error" }}
    """)

    def is_listening() -> bool:
        with suppress(httpx.TransportError):
            return bool(httpx.get(url, trust_env=False))
        return False

    with subprocess.Popen([PEER, "--config", config], stdout=sys.stderr) as process:
        try:
            eventually(is_listening)
            yield Server(f"mcp-proxy {PEER_VERSION}", url, process.pid)
        finally:
            process.kill()


def load(name: str, text: str, revision: str = HANDSHAKE) -> Load:
    call = tool_call(revision, f"{PLUGIN}__echo", {"text": text})
    # Only the server writes the key "served", so a reply that has it has been there.
    expected = f'"structuredContent":{{"served":{{"text":"{text}"}}}}'
    return Load(name, "", {**HEADERS, **headers_for(revision, call)}, json.dumps(call), expected)


@contextmanager
def gateway(name: str, folder: Path, believe_hint: bool = False, **manifest: Any) -> Iterator[Server]:
    with mortise("--plugins", write_plugin(folder / name, PLUGIN, **manifest), "--grant", PLUGIN) as host:
        if believe_hint:
            with httpx.Client(base_url=f"{host.url}/api/v1/plugins/", headers=HEADERS, trust_env=False) as api:
                rights = [*api.get(PLUGIN).json()["rights"]["granted"], "readOnlyHint:*"]
                api.put(f"{PLUGIN}/grant", json={"rights": rights}).raise_for_status()
        yield replace(host, name=name, url=f"{host.url}/mcp")


def run(timing: Timing) -> Report:
    install_peer()
    report = Report("One server on Node, through each gateway and called directly:")
    for revision, case in [
        (HANDSHAKE, load(f"MCP {HANDSHAKE}", "hello")),
        (MODERN, load(f"MCP {MODERN}", "hello", MODERN)),
        (HANDSHAKE, replace(load("1 connection", "hello"), connections=1)),
        (HANDSHAKE, load("100 KB text", prose(100_000))),
    ]:
        with ExitStack() as stack:
            folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
            direct = stack.enter_context(program("Direct", "node", Path(__file__).with_suffix(".ts"), revision))
            mcp, http = {"kind": "mcp", "url": direct.url}, {"kind": "http", "baseUrl": direct.url}
            starts = [gateway("MCP plugin, readonly", folder, believe_hint=True, runtime=mcp)]
            # The peer is built without its 2026-07-28 feature.
            if revision == HANDSHAKE:
                starts += [
                    gateway("MCP plugin, write", folder, runtime=mcp),
                    gateway("HTTP tool, readonly", folder, runtime=http, contributes={"tools": [HTTP_TOOL]}),
                    peer(folder, direct.url),
                ]
            report.cases[case.name] = measure([*map(stack.enter_context, starts), direct], case, timing)

    for name, (*ours, theirs, _) in report.cases.items():
        for each in ours:
            is_met = ratio(each, theirs) >= 2 or 2 * each.cpu_us <= theirs.cpu_us
            report.targets[f"2x mcp-proxy's calls/s, or half its CPU a call: {each.server}, {name}"] = is_met
    *ours, theirs, _ = report.cases[f"MCP {HANDSHAKE}"]
    report.leads = {f"{each.server}, against mcp-proxy": ratio(each, theirs) for each in ours}
    return report
