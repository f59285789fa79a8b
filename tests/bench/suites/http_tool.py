"""An HTTP tool, beside a direct call to the service behind it."""

import json
import tempfile
from dataclasses import replace
from pathlib import Path

from clients.messages import MODERN, headers_for, tool_call
from harness.plugins import write_plugin

from ..load import Load, Timing, measure
from ..report import Report
from ..servers import mortise, program
from .echo import HEADERS, prose

PLUGIN = "bench"
NAME = f"{PLUGIN}__serve"
TOOL = {
    "name": "serve",
    "httpConfig": {"method": "POST", "path": "/serve"},
    "paramsSchema": [{"name": "text", "type": "String", "required": True}],
}


def over_rest(name: str, text: str) -> Load:
    # Only the service writes this key, so a reply that has it has been there.
    return Load(name, f"/api/v1/tools/{NAME}/call", HEADERS, json.dumps({"text": text}), f'{{"served":"{text}"}}')


def over_mcp(name: str, text: str) -> Load:
    call = tool_call(MODERN, NAME, {"text": text})
    headers = {**HEADERS, **headers_for(MODERN, call)}
    return replace(over_rest(name, text), path="/mcp", headers=headers, body=json.dumps(call))


def run(timing: Timing) -> Report:
    report = Report("An HTTP tool in front of a Node service, beside that service called directly:")
    for load in [
        over_mcp("MCP", "hello"),
        over_rest("REST", "hello"),
        replace(over_mcp("MCP, 1 connection", "hello"), connections=1),
        over_mcp("100 KB text", prose(100_000)),
    ]:
        with (
            tempfile.TemporaryDirectory() as folder,
            program("Direct", "node", Path(__file__).with_suffix(".ts")) as service,
        ):
            runtime = {"kind": "http", "baseUrl": service.url, "headers": {"X-Api-Key": "a-key-to-be-masked"}}
            plugin = write_plugin(Path(folder), PLUGIN, runtime=runtime, contributes={"tools": [TOOL]})
            with mortise("--plugins", plugin, "--grant", PLUGIN) as host:
                report.cases[load.name] = measure([host, service], load, timing)
    return report
