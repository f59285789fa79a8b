"""A sandboxed echo tool, beside the same tool unsandboxed on the official TypeScript SDK."""

import json
import subprocess
import sys
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path

from clients.messages import ECHO, HANDSHAKE, MODERN, headers_for, tool_call
from harness.host import BINARY, TOKEN
from harness.plugins import EXAMPLES

from ..load import Load, Timing, measure
from ..report import Report, ratio
from ..servers import mortise, program

TARGET_MB = 60
HEADERS = {"Authorization": f"Bearer {TOKEN}", "Content-Type": "application/json"}


def over_rest(name: str, text: str) -> Load:
    arguments = json.dumps({"text": text}, separators=(",", ":"), ensure_ascii=False)
    return Load(name, f"/api/v1/tools/{ECHO}/call", HEADERS, arguments, f'"structuredContent":{arguments}')


def over_mcp(name: str, text: str, revision: str = MODERN) -> Load:
    call = tool_call(revision, ECHO, {"text": text})
    headers = {**HEADERS, **headers_for(revision, call)}
    return replace(over_rest(name, text), path="/mcp", headers=headers, body=json.dumps(call, ensure_ascii=False))


def prose(size: int) -> str:
    words = "the quick brown fox jumps over the lazy dog "
    return (words * (size // len(words) + 1))[:size]


def source_code(size: int) -> str:
    """With what prose lacks: characters that JSON escapes, and other scripts."""
    line = '\tprint("第 {} 行: C:\\\\tmp", rows[{}])\n'
    return "".join(line.format(n, n * 7) for n in range(size // 10)).encode()[:size].decode(errors="ignore")


def run(timing: Timing) -> Report:
    subprocess.run([BINARY, "build", EXAMPLES / "echo"], stdout=sys.stderr, check=True)
    headline = [over_mcp(f"MCP {revision}", "hello", revision) for revision in (MODERN, HANDSHAKE)]
    others = [
        over_rest("REST", "hello"),
        over_mcp("1 KB text", prose(1_000)),
        over_mcp("100 KB text", prose(100_000)),
        over_mcp("100 KB of source code", source_code(100_000)),
        # With more connections, most calls of a short run would still be unanswered at its end.
        *(replace(over_mcp(f"{mb} MB text, 4 connections", prose(mb * 1_000_000)), connections=4) for mb in (2, 4)),
    ]
    report = Report(f"Echo, with Node {subprocess.check_output(['node', '--version'], text=True).strip()}:")
    for load in headline + others:
        with ExitStack() as stack:
            servers = [stack.enter_context(mortise("--plugins", EXAMPLES / "echo"))]
            if load.path == "/mcp":
                servers.append(
                    stack.enter_context(program("TypeScript SDK", "node", Path(__file__).with_suffix(".ts")))
                )
            report.cases[load.name] = measure(servers, load, timing)

    for load in headline:
        ours, theirs = report.cases[load.name]
        report.targets[f"8x the SDK's calls/s, {load.name}"] = ratio(ours, theirs) >= 8
        report.targets[f"a seventh of its CPU a call, {load.name}"] = 7 * ours.cpu_us <= theirs.cpu_us
        report.targets[f"a fifth of its p99, {load.name}"] = 5 * ours.p99_ms < theirs.p99_ms
        report.targets[f"under {TARGET_MB} MB, {load.name}"] = ours.peak_mb < TARGET_MB
    paired = {name: measured for name, measured in report.cases.items() if len(measured) == 2}
    report.leads = {f"{name}, against the TypeScript SDK": ratio(*pair) for name, pair in paired.items()}
    (rest,), (mcp, _) = report.cases["REST"], report.cases[headline[0].name]
    report.targets["REST no slower than MCP"] = ratio(rest, mcp) >= 1
    report.targets["ahead of the SDK at each size"] = all(ratio(*report.cases[load.name]) > 1 for load in others[1:])
    (half, _), (whole, _) = (report.cases[load.name] for load in others[-2:])
    # Gaps under 15% are noise.
    report.targets["twice the megabytes cost twice the CPU"] = whole.cpu_us < 2.3 * half.cpu_us
    return report
