"""An older MCP server on stdio. Its arguments name the bad habits that it should have."""

import json
import os
import signal
import sys
import time
from typing import Any

HABITS = set(sys.argv[1:])
TOOLS = ["describe", "crash", "ask", "hold"]


def send(**message: Any) -> None:
    print(json.dumps({"jsonrpc": "2.0", **message}), flush=True)


def finish(request_id: int, **data: Any) -> None:
    send(id=request_id, result={"content": [], "structuredContent": data})


def call(request_id: int, name: str) -> None:
    if "noisy" in HABITS:
        print("chatter " * 655_360, file=sys.stderr, flush=True)
        print("working...", end="")
    if name == "describe":
        finish(request_id, pid=os.getpid(), cwd=os.getcwd(), env=dict(os.environ), args=sys.argv[1:])
    elif name == "crash":
        sys.exit(f"error: the key {os.environ.get('API_KEY')} is wrong")
    elif name == "hold":
        print("holding", file=sys.stderr, flush=True)
    else:
        form = {"message": "Who?", "requestedSchema": {"type": "object", "properties": {}}}
        send(id=f"for-{request_id}", method="elicitation/create", params=form)


def main() -> None:
    if "stubborn" in HABITS:
        signal.signal(signal.SIGTERM, signal.SIG_IGN)
    if "noisy" in HABITS:
        sys.stdout.buffer.write(b'Welcome! \xff\r\n{"level": "info", "id": 1}\n\n')
    for line in sys.stdin:
        message = json.loads(line)
        method, request_id = message.get("method"), message.get("id")
        if method == "initialize":
            send(id=request_id, result={"protocolVersion": "2024-11-05", "capabilities": {"tools": {}}})
        elif method == "tools/list":
            send(id=request_id, result={"tools": [{"name": name, "inputSchema": {"type": "object"}} for name in TOOLS]})
        elif method == "tools/call":
            call(request_id, message["params"]["name"])
        elif method is None:
            finish(int(request_id.removeprefix("for-")), answer=message.get("result") or message["error"])
        elif request_id is None:
            print(method, file=sys.stderr, flush=True)
        elif "fragile" in HABITS:
            sys.exit("expected initialize")
        elif "silent" not in HABITS:
            send(id=request_id, error={"code": -32601, "message": "no such method"})
    if "stubborn" in HABITS:
        time.sleep(300)


if __name__ == "__main__":
    main()
