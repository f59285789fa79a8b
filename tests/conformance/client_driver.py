"""The conformance suite's "client": a real host with the scenario's server as an MCP plugin.

All that the server sees comes from the host. This script plays only the operator, the browser and a user.
"""

import json
import os
import re
import sys
import tempfile
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import httpx
from harness.host import Host, eventually
from harness.plugins import write_plugin
from upstreams.client import ASKABLE, accept, ask

PLUGIN = "scenario"
OWN_ENDPOINT = f"/mcp/plugins/{PLUGIN}"
MAX_SIGN_INS = 3
ARGUMENTS: dict[str, dict[str, Any]] = {"add_numbers": {"a": 2, "b": 3}, "valid_tool": {"region": "eu"}}


class Refused(Exception):
    """The host would not go on, which in some scenarios is the right thing."""


class Operator:
    def __init__(self, folder: Path, url: str, scenario: str, context: dict[str, Any]) -> None:
        self.folder, self.sign_ins = folder / PLUGIN, 0
        self.origins: list[str] = []
        names = {"client_id": "clientId", "client_secret": "clientSecret"}
        oauth = {name: context[key] for key, name in names.items() if key in context}
        if scenario == "auth/basic-cimd":
            oauth["clientMetadataUrl"] = "https://conformance-test.local/client-metadata.json"
        self.runtime = {"kind": "mcp", "url": url, "oauth": oauth}
        write_plugin(self.folder, PLUGIN, runtime=self.runtime)
        self.host = Host(folder / "data", ["--plugins", self.folder, "--grant", PLUGIN])

    def connect(self) -> None:
        while True:
            health = eventually(lambda: (now := self.host.plugin(PLUGIN)["health"])["state"] != "connecting" and now)
            if health["state"] == "ready":
                return
            if health["state"] == "failing":
                self.approve(health["reason"])
            else:
                self.sign_in()

    def approve(self, refusal: str) -> None:
        """Grants the origin that `refusal` names, as the manual says to."""
        named = re.search(r"missing right `http:(.+?)`", refusal)
        if not named or urlsplit(named[1]).hostname != "localhost":
            raise Refused(refusal)
        self.origins.append(named[1])
        write_plugin(self.folder, PLUGIN, runtime=self.runtime, permissions={"http": self.origins})
        rights = eventually(lambda: (now := self.host.plugin(PLUGIN)["rights"])["pending"] and now)
        self.host.api("PUT", f"plugins/{PLUGIN}/grant", {"rights": rights["asked"]})

    def sign_in(self) -> None:
        if self.sign_ins == MAX_SIGN_INS:
            raise Refused(f"signing in does not help: {self.host.plugin(PLUGIN)['health']}")
        begun = self.host.http.post(f"/api/v1/plugins/{PLUGIN}/authorize")
        if not begun.is_success:
            return self.approve(begun.text)
        self.sign_ins += 1
        page = httpx.get(begun.json()["url"], follow_redirects=True, trust_env=False, timeout=60)
        if not page.is_success:
            raise Refused(page.text)

    def call(self, name: str, arguments: dict[str, Any]) -> None:
        tool = f"{PLUGIN}__{name}"
        # With arguments over REST, so that any Mcp-Param header that the server sees is the host's own work.
        result = (
            self.host.call(tool, arguments) if arguments else ask(self.host, "tools/call", name=tool, _meta=ASKABLE)
        )
        if result.get("resultType") == "input_required":
            self.call_unrelated()
            result = ask(self.host, "tools/call", name=tool, _meta=ASKABLE, **accept(result))
        if result["isError"]:
            if "/authorize" in (cause := result["content"][0]["text"]):
                self.sign_in()
            else:
                self.approve(cause)
            self.connect()
            self.call(name, arguments)

    def call_unrelated(self) -> None:
        """One scenario wants a call between another's question and its answer."""
        if "test_mrtr_unrelated" in self.tools():
            self.call("test_mrtr_unrelated", {})

    def tools(self) -> list[str]:
        return [tool["name"] for tool in ask(self.host, "tools/list", OWN_ENDPOINT)["tools"]]

    def use_everything(self, given: dict[str, dict[str, Any]]) -> None:
        self.connect()
        for name in self.tools():
            # The host refuses a null for a boolean, as the tool's schema says; the check also takes an omission.
            self.call(name, {key: value for key, value in given.get(name, {}).items() if value is not None})
        for resource in ask(self.host, "resources/list", OWN_ENDPOINT)["resources"]:
            ask(self.host, "resources/read", OWN_ENDPOINT, uri=resource["uri"])
        for prompt in ask(self.host, "prompts/list", OWN_ENDPOINT)["prompts"]:
            ask(self.host, "prompts/get", OWN_ENDPOINT, name=prompt["name"])


def main() -> None:
    context = json.loads(os.environ.get("MCP_CONFORMANCE_CONTEXT", "{}"))
    given = ARGUMENTS | {call["name"]: call["arguments"] for call in context.get("toolCalls", [])}
    with tempfile.TemporaryDirectory() as folder:
        operator = Operator(Path(folder), sys.argv[1], os.environ["MCP_CONFORMANCE_SCENARIO"], context)
        try:
            operator.use_everything(given)
            print("completed")
        except Refused as refusal:
            sys.exit(f"refused: {refusal}")
        finally:
            operator.host.stop()


if __name__ == "__main__":
    main()
