"""An MCP plugin, beside the `mcp-proxy` gateway and beside a direct call to the server behind both."""

import json
import os
import socket
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path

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


def run(timing: Timing) -> Report:
    install_peer()
    report = Report("An MCP server on Node, through each gateway and called directly:")
    for revision, case in [
        (HANDSHAKE, load(f"MCP {HANDSHAKE}", "hello")),
        (MODERN, load(f"MCP {MODERN}", "hello", MODERN)),
        (HANDSHAKE, replace(load("1 connection", "hello"), connections=1)),
        (HANDSHAKE, load("100 KB text", prose(100_000))),
    ]:
        with (
            tempfile.TemporaryDirectory() as folder,
            program("Direct", "node", Path(__file__).with_suffix(".ts"), revision) as direct,
        ):
            plugin = write_plugin(Path(folder, PLUGIN), PLUGIN, runtime={"kind": "mcp", "url": direct.url})
            with mortise("--plugins", plugin, "--grant", PLUGIN) as host, peer(Path(folder), direct.url) as gateway:
                # The peer is built without its 2026-07-28 feature.
                gateways = [replace(host, url=f"{host.url}/mcp"), *([gateway] if revision == HANDSHAKE else [])]
                report.cases[case.name] = measure([*gateways, direct], case, timing)

    for name, measured in report.cases.items():
        if len(measured) == 3:
            ours, theirs, _ = measured
            is_met = ratio(ours, theirs) >= 2 or 2 * ours.cpu_us <= theirs.cpu_us
            report.targets[f"2x mcp-proxy's calls/s, or half its CPU a call, {name}"] = is_met
    return report
