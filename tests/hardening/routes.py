"""A valid request, on real ids, for every route. Reads come first, and nothing is removed before its last use."""

import json
from collections.abc import Iterator
from dataclasses import dataclass, field
from enum import Enum, auto
from typing import Any

from clients.messages import ERAS, HANDSHAKE, headers_for, initialize, request
from openings.gateway import call, step
from packages.archives import manifest, sealed

from .tenant import AGENT, EDIT_FILE, WRITE, Tenant, http_tool, publisher_key


class Needs(Enum):
    NOTHING = auto()
    TOKEN = auto()
    """Any will do. If the request would write, a readonly caller is refused inside the reply."""
    WRITER = auto()
    ADMINISTRATOR = auto()
    OPERATOR = auto()


@dataclass
class Probe:
    method: str
    path: str
    needs: Needs
    body: Any = None
    headers: dict[str, str] = field(default_factory=dict)
    operation: Any = None
    """Its part of the OpenAPI document."""

    @property
    def content(self) -> bytes | None:
        return self.body if isinstance(self.body, bytes | None) else json.dumps(self.body).encode()


READ = {"steps": [step("Load", key="note"), step("Settings")]}
FILE = "shared/note.txt"


def api_requests(tenant: Tenant) -> dict[str, tuple[Needs, dict[str, str], Any]]:
    """What each operation needs, the parts of its path, and its body."""
    anyone, writer, administrator, operator = Needs.TOKEN, Needs.WRITER, Needs.ADMINISTRATOR, Needs.OPERATOR
    rooms, store, keyed, approval = {"id": "rooms"}, {"id": "store"}, {"id": "keyed"}, {"id": tenant.approval}
    read, spare = rooms | {"tool": "read"}, {"id": "spare", "name": "spare"}
    view = {"tool": EDIT_FILE, "file": {"path": FILE, "uri": "mortise-file://note"}}
    save = {"method": "openai/resources/write", "params": {"uri": "mortise-file://note", "text": "Changed"}}
    imported = {"id": "imported", "version": "1.0.0", "runtime": {"kind": "http", "baseUrl": tenant.service.url}}
    described = {"openapi": "3.1.0", "info": {"title": "Described"}, "paths": {"/a": {"get": {}}}}
    open_lists = ["getMe", "listTools", "listApprovals", "listCredentials", "listApps"]
    lists = ["listPlugins", "listPoints", "listContributions", "listTokens", "listPackages", "listPublishers"]
    of_rooms = ["getPlugin", "getStats", "getLog", "exportPlugin", "listPluginTools"]
    return {
        **dict.fromkeys(open_lists, (anyone, {}, None)),
        **dict.fromkeys([*lists, "searchAudit"], (administrator, {}, None)),
        **dict.fromkeys(of_rooms, (administrator, rooms, None)),
        "getSettings": (administrator, store, None),
        "getTool": (administrator, read, None),
        "getPackage": (administrator, store, None),
        "reviewUpdate": (administrator, {"id": "approved"}, None),
        "getApproval": (anyone, approval, None),
        "getCredential": (anyone, keyed, None),
        "listOrganisations": (operator, {}, None),
        "getOrganisation": (operator, {"name": tenant.name}, None),
        "issuePageToken": (anyone, store, None),
        "findAppFiles": (anyone, {}, {"tool": EDIT_FILE}),
        "openApp": (anyone, {}, {"tool": EDIT_FILE, "file": FILE}),
        "launchApp": (anyone, {}, view),
        "getAppFileEtag": (anyone, {}, view),
        "relayAppRequest": (writer, {}, {"view": view, "request": save}),
        "callTool": (anyone, {"name": "store__act"}, {"steps": [*READ["steps"], WRITE]}),
        "tryTool": (administrator, {"name": "rooms__book"}, {}),
        "answerApproval": (writer, approval, {"approve": True}),
        "setCredential": (writer, keyed, {"apiKey": "another"}),
        "removeCredential": (writer, keyed, None),
        "connectCredential": (writer, {"id": "connected"}, None),
        "authorize": (administrator, {"id": "upstream"}, None),
        "createPlugin": (administrator, {}, tenant.plugin_fields("created")),
        "updatePlugin": (administrator, rooms, {"sortOrder": 7}),
        "deletePlugin": (administrator, spare, None),
        "restorePlugin": (administrator, {"id": "gone"}, None),
        "grantRights": (administrator, store, {"rights": ["storage"]}),
        "setSettings": (administrator, store, {"note": "Changed"}),
        "importManifest": (administrator, {}, imported),
        "importOpenApi": (administrator, {}, {"document": json.dumps(described), "baseUrl": tenant.service.url}),
        "createTool": (administrator, rooms, http_tool("created")),
        "updateTool": (administrator, read, {"enabled": False}),
        "deleteTool": (administrator, rooms | {"tool": "spare"}, None),
        "restoreTool": (administrator, rooms | {"tool": "gone"}, None),
        "issueToken": (administrator, {}, {"user": "bo"}),
        "revokeToken": (administrator, {"id": tenant.spare_token}, None),
        "installPackage": (administrator, {}, sealed(manifest("installed"))),
        "rollBackPackage": (administrator, {"id": "rolled"}, None),
        "approveUpdate": (administrator, {"id": "approved"}, {"digest": tenant.waiting_digest}),
        "declineUpdate": (administrator, {"id": "declined"}, None),
        "removePackage": (administrator, {"id": "removed"}, None),
        "trustPublisher": (administrator, {}, {"name": "trusted", "key": publisher_key()}),
        "untrustPublisher": (administrator, spare, None),
        "createOrganisation": (operator, {}, {"name": "created"}),
        "updateOrganisation": (operator, {"name": "spare"}, {"allowance": ["folders.read:/nowhere"]}),
        "deleteOrganisation": (operator, {"name": "spare"}, None),
    }


def api_probes(tenant: Tenant) -> Iterator[Probe]:
    paths = tenant.host.api("GET", "openapi.json")["paths"]
    routes = {each["operationId"]: (verb, path, each) for path in paths for verb, each in paths[path].items()}
    requests = api_requests(tenant)
    assert set(requests) == set(routes), f"give each operation a request: {set(requests) ^ set(routes)}"
    for name, (needs, parts, body) in requests.items():
        verb, path, operation = routes[name]
        yield Probe(verb.upper(), path.format(**parts), needs, body, operation=operation)


def mcp_probes() -> Iterator[Probe]:
    lists = ["tools", "prompts", "resources", "resources/templates", "skills"]
    write = {"steps": [WRITE]}
    calls = {
        "/mcp": [("store__look", READ), ("store__act", write), ("rooms__book", {})],
        "/mcp/compact": [("call_tool", {"name": "store__act", "arguments": write}), ("search", {"query": "guide"})],
        "/mcp/plugins/store": [("look", READ), ("act", write), ("look", {"steps": [call("store__act", WRITE)]})],
    }
    for path, tools in calls.items():
        yield Probe("POST", path, Needs.TOKEN, initialize(HANDSHAKE))
        yield Probe("GET", path, Needs.TOKEN)
        yield Probe("DELETE", path, Needs.TOKEN)
        for era in ERAS:
            for name, arguments in tools:
                message = request(era, "tools/call", name=name, arguments=arguments)
                yield Probe("POST", path, Needs.TOKEN, message, headers_for(era, message))
        for kind in lists:
            yield Probe("POST", path, Needs.TOKEN, request(HANDSHAKE, f"{kind}/list"))
    for method, params in {"resources/read": {"uri": "note://guide"}, "prompts/get": {"name": "greet"}}.items():
        yield Probe("POST", "/mcp/plugins/guide", Needs.TOKEN, request(HANDSHAKE, method, **params))


def plugin_probes(tenant: Tenant) -> Iterator[Probe]:
    for path in ("/plugins/store/", "/plugins/store/healthz"):
        yield Probe("GET", path, Needs.NOTHING)
    yield Probe("POST", "/plugins/store/steps", Needs.TOKEN, [*READ["steps"], WRITE, call("rooms__book")])
    conversation = f"conversations/{tenant.conversation}"
    for path in ("conversations", conversation, "chips", "preview", "usage", "status"):
        yield Probe("GET", f"{AGENT}/{path}", Needs.TOKEN)
    for path in ("chat/turn", "chat/micro/turn"):
        yield Probe("POST", f"{AGENT}/{path}", Needs.TOKEN, {"message": "Hello"})
    yield Probe("DELETE", f"{AGENT}/{conversation}", Needs.TOKEN)


def host_probes() -> Iterator[Probe]:
    for path in ("/", "/healthz", "/readyz", "/auth/provider"):
        yield Probe("GET", path, Needs.NOTHING)
    yield Probe("GET", "/api/v1/openapi.json", Needs.TOKEN)
    yield Probe("GET", "/metrics", Needs.ADMINISTRATOR)


def all_probes(tenant: Tenant) -> list[Probe]:
    return [*host_probes(), *mcp_probes(), *plugin_probes(tenant), *api_probes(tenant)]
