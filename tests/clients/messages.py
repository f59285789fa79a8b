"""MCP messages and their HTTP headers, in any revision."""

from typing import Any

MODERN = "2026-07-28"
HANDSHAKE = "2025-11-25"
OLDER = ["2024-11-05", "2025-03-26", "2025-06-18", HANDSHAKE]
ERAS = [MODERN, HANDSHAKE]
ECHO = "example_echo__echo"
PEEK = "test_probe__peek"
LIST_CHANGED = "notifications/tools/list_changed"
INVALID_PARAMS = -32602

Message = dict[str, Any]


def notification(method: str, **params: Any) -> Message:
    return {"jsonrpc": "2.0", "method": method, "params": params}


def request(revision: str, method: str, request_id: int | str = 1, **params: Any) -> Message:
    meta = params.pop("_meta", {})
    if revision == MODERN:
        declared = {"io.modelcontextprotocol/protocolVersion": MODERN, "io.modelcontextprotocol/clientCapabilities": {}}
        meta = {**declared, **meta}
    if meta:
        params["_meta"] = meta
    return {**notification(method, **params), "id": request_id}


def tool_call(revision: str, name: str, arguments: Any, request_id: int | str = 1, **meta: Any) -> Message:
    return request(revision, "tools/call", request_id, name=name, arguments=arguments, _meta=meta)


def initialize(revision: str) -> Message:
    client = {"name": "tests", "version": "1"}
    return request(revision, "initialize", 0, protocolVersion=revision, capabilities={}, clientInfo=client)


def headers_for(revision: str, message: Message) -> dict[str, str]:
    headers = {"Accept": "application/json, text/event-stream", "MCP-Protocol-Version": revision}
    if revision == MODERN:
        headers["Mcp-Method"] = message["method"]
        if "name" in message["params"]:
            headers["Mcp-Name"] = message["params"]["name"]
    return headers
