"""Short ways to write an HTTP plugin, and to read what its service received."""

import json
from email import message_from_bytes, policy
from pathlib import Path
from typing import Any
from urllib.parse import parse_qsl, urlsplit

from harness.mock_server import Reply, Request
from harness.plugins import write_plugin

PLUGIN = "test.http"
Json = dict[str, Any]


def row(name: str, kind: str = "String", place: str | None = None, *children: Json, **more: Any) -> Json:
    optional = {"injectMethod": place, "children": list(children)}
    return {"name": name, "type": kind, **{key: given for key, given in optional.items() if given}, **more}


def tool(route: str, *rows: Json, name: str = "t", reply: list[Json] | None = None, **config: Any) -> Json:
    """`route` is a method and a path, such as "GET /rooms"."""
    method, _, path = route.partition(" ")
    declared = {"name": name, "description": route, "httpConfig": {"method": method, "path": path, **config}}
    return {**declared, "paramsSchema": list(rows), "responseSchema": reply or []}


def http_plugin(folder: Path, base_url: str, *tools: Json, **runtime: Any) -> Path:
    service = {"kind": "http", "baseUrl": base_url, **runtime}
    return write_plugin(folder, PLUGIN, runtime=service, contributes={"tools": list(tools)})


def json_reply(body: Any, status: int = 200) -> Reply:
    return Reply(json.dumps(body), status, {"Content-Type": "application/json"})


def query(request: Request) -> list[tuple[str, str]]:
    return parse_qsl(urlsplit(request.target).query, keep_blank_values=True)


def parts(request: Request) -> list[tuple[Any, ...]]:
    """The name, file name, media type and content of each part of a multipart body."""
    head = f"Content-Type: {request.headers['Content-Type']}\r\n\r\n".encode()
    message = message_from_bytes(head + request.body, policy=policy.HTTP)
    assert not message.defects
    return [
        (
            part["Content-Disposition"].params["name"],
            part.get_filename(),
            part.get_content_type(),
            part.get_payload(decode=True),
        )
        for part in message.iter_parts()
    ]
