"""Takes the official Python client through a host's tools, and prints what it saw as JSON.

The one argument is a plan, as JSON. The client connects to `server` in `mode`, lists the tools, cancels an endless call
at its first progress report, makes the `calls`, renames a folder as `move` says, and lists again when it is notified.
"""

import json
import os
import sys
from contextlib import AsyncExitStack
from typing import Any

import anyio
import httpx2
from mcp import Client, MCPError, StdioServerParameters
from mcp.client.streamable_http import streamable_http_client
from mcp.types import ToolListChangedNotification
from pydantic import BaseModel


def as_json(model: BaseModel) -> dict[str, Any]:
    return model.model_dump(mode="json", by_alias=True, exclude_none=True)


async def call(client: Client, name: str, arguments: dict[str, Any]) -> dict[str, Any]:
    try:
        return as_json(await client.call_tool(name, arguments))
    except MCPError as error:
        return {"code": error.code}


async def interrupt(client: Client) -> dict[str, Any]:
    """Cancels an endless call once it has reported, and returns the report."""
    report: dict[str, Any] = {}
    steps = [{"do": "progress", "done": 1, "total": 4, "message": "第一步"}, {"do": "spin"}]
    with anyio.CancelScope() as scope:

        async def on_progress(progress: float, total: float | None, message: str | None) -> None:
            report.update(progress=progress, total=total, message=message)
            scope.cancel()

        await client.call_tool("test_probe__peek", {"steps": steps}, progress_callback=on_progress)
    return report


async def tour(plan: dict[str, Any]) -> dict[str, Any]:
    noticed = anyio.Event()

    async def on_message(message: object) -> None:
        if isinstance(message, ToolListChangedNotification):
            noticed.set()

    async with AsyncExitStack() as stack:
        server = plan["server"]
        if "url" in server:
            headers = {"Authorization": f"Bearer {server['token']}"}
            http = await stack.enter_async_context(httpx2.AsyncClient(headers=headers, timeout=120, trust_env=False))
            transport: Any = streamable_http_client(server["url"], http_client=http)
        else:
            transport = StdioServerParameters(**server)
        client = await stack.enter_async_context(Client(transport, mode=plan["mode"], message_handler=on_message))

        seen: dict[str, Any] = {"version": client.protocol_version}
        seen["tools"] = as_json(await client.list_tools())["tools"]
        seen["progress"] = await interrupt(client)
        seen["results"] = {label: await call(client, **request) for label, request in plan["calls"].items()}
        if plan["mode"] == "legacy":
            os.rename(*plan["move"])
            await noticed.wait()
        else:
            async with client.listen(tools_list_changed=True) as subscription:
                os.rename(*plan["move"])
                await anext(subscription)
        seen["toolsAfterNotice"] = as_json(await client.list_tools())["tools"]
    return seen


if __name__ == "__main__":
    print(json.dumps(anyio.run(tour, json.loads(sys.argv[1]))))
