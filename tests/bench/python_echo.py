"""The baseline: the echo tool on the official Python SDK, with no sandbox or token."""

import socket

import uvicorn
from mcp.server import MCPServer
from typing_extensions import TypedDict

server = MCPServer("echo", log_level="WARNING")


class Echo(TypedDict):
    text: str


# The SDK would hand a plain function to a thread.
@server.tool(name="example_echo__echo")
async def echo(text: str) -> Echo:
    """Returns the text that it is given."""
    return {"text": text}


listener = socket.create_server(("127.0.0.1", 0))
listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
print(f"http://127.0.0.1:{listener.getsockname()[1]}", flush=True)
app = server.streamable_http_app(json_response=True, stateless_http=True)
uvicorn.Server(uvicorn.Config(app, log_level="warning", access_log=False)).run([listener])
