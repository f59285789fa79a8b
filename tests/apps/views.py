"""Writes plugins that have apps, and speaks to the host as the console does for a view."""

import json
import sys
from pathlib import Path

from clients.messages import MODERN, headers_for, request
from harness.host import eventually
from harness.plugins import EXAMPLES, PROBE, write_plugin

MIME_TYPE = "text/html;profile=mcp-app"
ROOM = ("--plugins", EXAMPLES / "room-dashboard", "--grant", "example.room-dashboard")
EDITOR = ("--plugins", EXAMPLES / "file-editor")
SHOW_ROOM = "example.room-dashboard__show_room"
EDIT_FILE = "example.file-editor__edit_file"
FILE_KEY = "openai/resource"


def mcp(host, method, path="/mcp", **params):
    message = request(MODERN, method, **params)
    headers = headers_for(MODERN, message) | ({"Mcp-Name": params["uri"]} if "uri" in params else {})
    reply = host.http.post(path, json=message, headers=headers).json()
    assert "result" in reply, reply
    return reply["result"]


def listed_tools(host, path="/mcp"):
    return {tool["name"]: tool for tool in mcp(host, "tools/list", path)["tools"]}


def serve_programs(serve, folder, programs, *arguments, **options):
    """A host with a stdio plugin for each id and command line, once all have listed their tools."""
    for plugin, (command, *args) in programs.items():
        write_plugin(
            folder / plugin, plugin, runtime={"kind": "mcp", "command": str(command), "args": [*map(str, args)]}
        )
    host = serve("--plugins", folder, *(f"--grant={plugin}" for plugin in programs), *arguments, **options)
    eventually(lambda: all(host.items(f"plugins/{plugin}/tools") for plugin in programs), 60)
    return host


def serve_lamps(serve, folder, *arguments, html=None, **options):
    program = Path(__file__).with_name("lamp_server.py")
    return serve_programs(
        serve,
        folder,
        {room: [sys.executable, program, room, html or f"<p>{room}</p>"] for room in ["lab", "office"]},
        *arguments,
        **options,
    )


def write_probe(folder, html="<p>Probe</p>", csp=None, entrypoints=("global",), permissions=None, **manifest):
    """The probe, with `peek` bound to a view that opens from the sidebar and on .txt files."""
    tools = json.loads((PROBE / "manifest.json").read_text())["contributes"]["tools"]
    entrypoints = [*({"type": kind} for kind in entrypoints), {"type": "file", "extensions": [".txt"]}]
    tools[0]["_meta"] = {"ui": {"resourceUri": "ui://probe", "entrypoints": entrypoints}}
    ui = {"csp": csp, "permissions": permissions}
    view = {"uri": "ui://probe", "name": "Probe", "mimeType": MIME_TYPE, "text": html, "_meta": {"ui": ui}}
    write_plugin(folder, "test.probe", PROBE, contributes={"tools": tools, "resources": [view]}, **manifest)
    return "--plugins", folder, "--grant", "test.probe"


class View:
    def __init__(self, host, tool, file=None):
        self.host = host
        self.opened = host.api("POST", "apps/open", {"tool": tool, "file": file})
        self.identity = self.opened["view"]
        self.uri = file and self.identity["file"]["uri"]

    def send(self, method, **params):
        body = {"view": self.identity, "request": {"method": method, "params": params}}
        return self.host.http.post("/api/v1/apps/relay", json=body)

    def ask(self, method, **params):
        reply = self.send(method, **params)
        assert reply.is_success, reply.text
        return reply.json()

    def call(self, name, **arguments):
        return self.ask("tools/call", name=name, arguments=arguments)

    def read(self, **wish):
        return self.ask("resources/read", uri=self.uri, _meta={FILE_KEY: wish})["contents"][0]

    def write(self, **params):
        return self.ask("openai/resources/write", uri=self.uri, **params)
