"""Has the official Python client find the provider, register, sign in and call a tool. It prints the result.

The arguments are those of sign_in.ts.
"""

import sys

import anyio
import httpx2
from mcp import Client
from mcp.client.oauth import BrowserAuth
from mcp.client.streamable_http import streamable_http_client


def new_http(auth: BrowserAuth | None = None) -> httpx2.AsyncClient:
    return httpx2.AsyncClient(auth=auth, timeout=120, trust_env=False)


async def main(endpoint: str, account: str, tool: str, *browser: str) -> None:
    async def visit(url: str) -> None:
        back = await anyio.run_process([*browser, url, account], stderr=None)
        async with new_http() as http:
            await http.get(back.stdout.decode().strip())

    async with anyio.create_task_group() as tasks:

        async def open_url(url: str) -> None:
            tasks.start_soon(visit, url)

        auth = BrowserAuth("sign-in", open_url=open_url, http_client_factory=new_http)
        async with new_http(auth) as http, Client(streamable_http_client(endpoint, http_client=http)) as client:
            result = await client.call_tool(tool, {"steps": [{"do": "context"}]})
    print(result.model_dump_json(by_alias=True))


if __name__ == "__main__":
    anyio.run(main, *sys.argv[1:])
