"""What the agent adds to the time to the first token, and what layers save of the bytes sent to the model."""

import http.client
import json
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from statistics import median, quantiles
from typing import Any

from agent.client import AGENT, ECHO_TOOL, Agent, activate, call_tool, skill, write_pack
from agent.providers import KEY, Anthropic, Call, Say
from harness.host import BINARY, Host
from harness.mock_server import Reply
from harness.plugins import EXAMPLES

from ..load import Timing
from ..report import Report, Tables

TARGET_MS = {100: 3, 5000: 10}
MARK = "FIRST"
SENTENCE = "Check the figures of the record against its source before you answer. "
TASK = [
    Say(calls=[Call("search", {"query": "topic77"})]),
    Say(calls=[activate("s77")]),
    Say(calls=[Call("read_skill_doc", {"skill": "s77", "doc": "d0"})]),
    Say(calls=[call_tool("echo", text="42")]),
    Say("The answer is 42."),
]


def typical_skill(number: int) -> dict[str, Any]:
    """A 150-byte description, 2 KB of instructions and two docs of 2 KB. One skill in a hundred has a tool."""
    docs = [{"id": f"d{n}", "title": "Reference", "text": SENTENCE * 29} for n in range(2)]
    tools = {"tools": [ECHO_TOOL]} if number % 100 == 77 else {}
    return skill(
        f"s{number}", description=f"On topic{number}. {SENTENCE * 2}", instructions=SENTENCE * 29, docs=docs, **tools
    )


@contextmanager
def agent_with(skills: list[dict[str, Any]]) -> Iterator[tuple[Agent, Anthropic]]:
    model = Anthropic()
    with tempfile.TemporaryDirectory() as folder, model.server:
        plugins = Path(folder, "plugins")
        for start in range(0, len(skills), 100):
            write_pack(plugins, f"bench.pack{start}", *skills[start : start + 100])
        host = Host(Path(folder, "data"), ["--plugins", plugins])
        try:
            yield Agent(host).configure(model), model
        finally:
            host.stop()


def first_token_ms(connection: http.client.HTTPConnection, path: str, body: bytes, headers: dict[str, str]) -> float:
    began = time.perf_counter()
    connection.request("POST", path, body, {"Content-Type": "application/json", **headers})
    reply = connection.getresponse()
    if not any(MARK.encode() in line for line in reply):
        raise SystemExit(f"error: {path} gave no text (HTTP {reply.status})")
    elapsed = time.perf_counter() - began
    reply.read()
    return elapsed * 1e3


def time_first_tokens(agent: Agent, model: Anthropic, timing: Timing) -> tuple[list[float], list[float]]:
    """Through the agent and direct, in turns. The direct request is the very one that the agent sends."""
    agent.turn()
    sent = model.seen[-1]
    # A ready-made reply keeps the mock's own work out of both figures.
    events = b"".join(map(model.encode, model.stream(Say(MARK, reasons=False), sent)))
    model.server.routes[model.path] = Reply(events, headers={"Content-Type": "text/event-stream"})
    through: list[float] = []
    direct: list[float] = []
    host, mock = (http.client.HTTPConnection(url.removeprefix("http://")) for url in (agent.host.url, model.server.url))
    with closing(host), closing(mock):
        end = time.monotonic() + timing.seconds * timing.runs
        while time.monotonic() < end or len(through) < 20:
            through.append(
                first_token_ms(host, f"/plugins/{AGENT}/api/chat/turn", b'{"message":"Hello"}', agent.headers)
            )
            direct.append(first_token_ms(mock, model.path, sent.request.body, {"x-api-key": KEY}))
            model.server.requests.clear()
    return through, direct


def task_bytes(agent: Agent, model: Anthropic, skills: list[dict[str, Any]]) -> tuple[int, int]:
    """Layered, as measured. And with everything loaded at once, which needs only the tool's call and the answer."""
    model.script(*TASK)
    turn = agent.turn("Work out topic77.")
    if turn.text != TASK[-1].text or any(event["isError"] for event in turn.of("tool_result")):
        raise SystemExit(f"error: the task failed: {turn.events}")
    texts = [[one["description"], one["instructions"], *(doc["text"] for doc in one["docs"])] for one in skills]
    tools = [tool for one in skills for tool in one.get("tools", [])]
    everything = len(json.dumps({"system": "\n".join(map("\n".join, texts)), "tools": tools}))
    return sum(len(seen.request.body) for seen in model.seen), 2 * everything


def run(timing: Timing) -> Report:
    subprocess.run([BINARY, "build", EXAMPLES / "echo"], stdout=sys.stderr, check=True)
    latency = [["Skills", "Direct ms", "Through the agent ms", "Added ms", "Added ms, p99", "Turns"]]
    volume = [["Skills", "Layered KB (5 requests)", "All at once KB (2 requests, computed)", "Ratio"]]
    report = Tables("The agent, against a mock model on loopback:", tables=[latency, volume])
    for count, target in TARGET_MS.items():
        skills = [typical_skill(number) for number in range(count)]
        with agent_with(skills) as (agent, model):
            layered, at_once = task_bytes(agent, model, skills)
            through, direct = time_first_tokens(agent, model, timing)
        added = [ours - theirs for ours, theirs in zip(through, direct, strict=True)]
        figures = [median(direct), median(through), median(added), quantiles(added, n=100, method="inclusive")[-1]]
        latency.append([f"{count:,}", *(f"{figure:.2f}" for figure in figures), f"{len(added):,}"])
        volume.append([f"{count:,}", f"{layered / 1e3:,.0f}", f"{at_once / 1e3:,.0f}", f"{at_once / layered:.1f}x"])
        report.targets[f"under {target} ms added to the first token with {count:,} skills"] = median(added) < target
    return report
