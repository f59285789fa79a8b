"""Furnishes an organisation with one of everything. All have the same ids, and each has a canary in its content."""

import base64
import json
import secrets
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import httpx
from harness.host import Host
from harness.mock_server import MockServer, Reply
from harness.plugins import EXAMPLES
from openings.gateway import GATEWAY, ask, bearer, ok, step
from packages.archives import manifest, sealed

USER = "ada"
"""Every token has this name, so that only the organisation and the role keep them apart."""
SECRET = "a-secret-that-no-reply-holds"
EDIT_FILE = "example.file-editor__edit_file"
WRITE = step("Store", entries={"written": "yes"})
AGENT = "/plugins/mortise.agent/api"
CHAT_PATH = "/model/v1/chat/completions"


def mock_service() -> MockServer:
    """Stands in for every outside service: an API, a model, and an MCP server that wants a sign-in."""
    service = MockServer({"/mcp": Reply(status=401, headers={"WWW-Authenticate": "Bearer"})})
    metadata = {
        "issuer": service.url,
        "authorization_endpoint": f"{service.url}/authorize",
        "token_endpoint": f"{service.url}/token",
        "response_types_supported": ["code"],
        "code_challenge_methods_supported": ["S256"],
    }
    said = {"choices": [{"index": 0, "delta": {"content": "Hello"}, "finish_reason": "stop"}]}
    service.routes |= {
        "/.well-known/oauth-authorization-server": Reply(
            json.dumps(metadata), headers={"Content-Type": "application/json"}
        ),
        CHAT_PATH: Reply(
            f"data: {json.dumps(said)}\n\ndata: [DONE]\n\n", headers={"Content-Type": "text/event-stream"}
        ),
    }
    return service


def http_tool(name: str, method: str = "GET", description: str = "A tool.") -> dict[str, Any]:
    return {"name": name, "description": description, "httpConfig": {"method": method, "path": f"/{name}"}}


def repacked(folder: Path, *more: tuple[str, bytes], **keys: Any) -> bytes:
    declared = json.loads((folder / "manifest.json").read_text()) | keys
    files = [(path.name, path.read_bytes()) for path in folder.iterdir() if path.suffix in {".wasm", ".html"}]
    return sealed(("manifest.json", json.dumps(declared).encode()), *files, *more)


class Tenant:
    def __init__(self, host: Host, name: str, service: MockServer, stack: ExitStack) -> None:
        self.host, self.name, self.service = host, name, service
        self.canary = f"canary{secrets.token_hex(8)}"
        if name != "default":
            host.api("POST", "organisations", {"name": name})
            host.api("PATCH", f"organisations/{name}", {"allowance": [f"privateHttp:{service.url}"]})
        self.administrator = self.issue(role="administrator")["token"]
        self.spare_token = self.issue(user=self.canary)["id"]
        self.http = stack.enter_context(
            httpx.Client(base_url=host.url, headers=bearer(self.administrator), timeout=120, trust_env=False)
        )
        self.add_packages()
        self.add_plugins()
        self.add_data()
        waiting = self.http.stream(
            "POST", "/plugins/store/events", json=[ask("store__act", WRITE), self.use_approval()]
        )
        self.events = stack.enter_context(waiting).iter_lines()
        self.approval = ok(json.loads(next(self.events).removeprefix("data: ")))

    @staticmethod
    def use_approval() -> Any:
        return step("Call", calls=[{"name": "store__act", "arguments": {"steps": [WRITE]}, "approval": 0}])

    def issue(self, **fields: Any) -> Any:
        return self.host.http.post(f"/orgs/{self.name}/api/v1/tokens", json={"user": USER, **fields}).json()

    def api(self, method: str, path: str, body: Any = None) -> Any:
        content = body if isinstance(body, bytes | None) else json.dumps(body)
        reply = self.http.request(method, f"/api/v1/{path}", content=content)
        assert reply.is_success, f"{path}: {reply.text}"
        return reply.json() if reply.content else None

    def plugin_fields(self, plugin_id: str, **more: Any) -> dict[str, Any]:
        fields = {"name": plugin_id, "type": "http", "description": "A plugin.", "url": f"{self.service.url}/rooms"}
        return {"id": plugin_id, **fields, **more}

    def add_packages(self) -> None:
        skill = {"id": "guide", "description": self.canary, "instructions": self.canary}
        contributes = {
            "contributions": [{"point": "mortise.agent/skills", "data": skill}],
            "contributionPoints": [{"id": "guide/notes", "schema": {"description": self.canary}}],
            "resources": [{"uri": "note://guide", "name": self.canary, "text": self.canary}],
            "prompts": [{"name": "greet", "description": self.canary, "text": self.canary}],
        }
        store = {
            "id": "store",
            "permissions": {"storage": True, "tools": ["*"]},
            "settings": {"schema": {"type": "object", "properties": {"note": {"type": "string"}}}},
            "routes": {"files": "public"},
        }
        packages = [
            repacked(GATEWAY, ("public/index.html", b"Anyone may read this."), **store),
            repacked(EXAMPLES / "file-editor"),
            sealed(manifest("guide", contributes=contributes)),
        ]
        for plugin in ("rolled", "approved", "declined", "removed"):
            packages += [sealed(manifest(plugin, version, name=self.canary)) for version in ("1.0.0", "2.0.0")]
        for package in packages:
            self.api("POST", f"packages?approve=true&source={self.canary}", package)
        for plugin in ("approved", "declined"):
            self.api("POST", "packages", sealed(manifest(plugin, "3.0.0", provides=[f"{plugin}.old"])))
        self.waiting_digest = self.api("GET", "packages/approved")["waiting"]["digest"]
        self.api("POST", "publishers", {"name": "spare", "key": publisher_key()})
        self.api("POST", "publishers", {"name": self.canary, "key": publisher_key()})

    def add_plugins(self) -> None:
        url, client = self.service.url, {"clientId": "mortise"}
        sign_in = {"kind": "oauth", "authorizationUrl": f"{url}/authorize", "tokenUrl": f"{url}/token"}
        for fields in [
            self.plugin_fields("rooms", description=self.canary, headers={"X-Api-Key": SECRET}),
            self.plugin_fields("spare"),
            self.plugin_fields("gone"),
            self.plugin_fields("keyed", credential={"kind": "apiKey", "description": self.canary}),
            self.plugin_fields("connected", credential=sign_in, oauth=client),
            self.plugin_fields("upstream", type="mcp", url=f"{url}/mcp", oauth=client),
        ]:
            self.api("POST", "plugins", fields)
        for name, method in {"read": "GET", "book": "POST", "spare": "GET", "gone": "GET"}.items():
            self.api("POST", "plugins/rooms/tools", http_tool(name, method, self.canary))
        self.api("DELETE", "plugins/gone")
        self.api("DELETE", "plugins/rooms/tools/gone")

    def add_data(self) -> None:
        self.api("PUT", "plugins/keyed/credential", {"apiKey": SECRET})
        self.api("PUT", "plugins/store/settings", {"note": self.canary})
        self.api("POST", "tools/store__act/call", {"steps": [step("Store", entries={"note": self.canary})]})
        model = {"provider": "openai-compatible", "baseUrl": f"{self.service.url}/model/v1", "model": self.canary}
        self.api("PUT", "plugins/mortise.agent/settings", {**model, "apiKey": SECRET})
        turn = self.http.post(f"{AGENT}/chat/turn", json={"message": self.canary}).text
        assert '"done"' in turn, turn
        self.conversation = self.http.get(f"{AGENT}/conversations").json()["items"][0]["id"]


def publisher_key() -> str:
    """In minisign's form: the algorithm, an id and 32 bytes."""
    return base64.b64encode(b"Ed" + secrets.token_bytes(40)).decode()
