"""An MCP server on stdio whose app only a client that announces apps gets. Its arguments are its room and its view."""

import json
import sys

ROOM, HTML = sys.argv[1:]
URI = "ui://panel/main"
MIME_TYPE = "text/html;profile=mcp-app"
VIEW_META = {"ui": {"csp": {"connectDomains": [f"https://{ROOM}.example"]}}, "acme/skin": ROOM}
ENTRYPOINTS = {"openai/ui": {"entrypoints": [{"type": "thread"}, {"type": "file", "extensions": [".txt"]}]}}
TOOLS = {
    "panel": {"ui": {"resourceUri": URI}, "acme/skin": ROOM, **ENTRYPOINTS},
    "old_panel": {"ui/resourceUri": URI},
    "toggle_lamp": {"ui": {"visibility": ["app"]}},
    f"only_{ROOM}": {"ui": {"visibility": ["app"]}},
    "reason": {"ui": {"visibility": ["model"]}},
}


def answer(method, params, has_apps):
    match method:
        case "initialize":
            about = {"serverInfo": {"name": ROOM, "version": "1"}, "capabilities": {"tools": {}, "resources": {}}}
            return {"protocolVersion": "2025-11-25", **about}
        case "tools/list":
            tools = TOOLS.items() if has_apps else []
            return {"tools": [{"name": name, "inputSchema": {"type": "object"}, "_meta": meta} for name, meta in tools]}
        case "tools/call":
            seen = {"room": ROOM, "file": params.get("_meta", {}).get("openai/resource")}
            if filler := params.get("arguments", {}).get("filler"):
                seen["filler"] = "x" * filler
            content = [{"type": "text", "text": ROOM}]
            return {"content": content, "structuredContent": seen, "_meta": TOOLS[params["name"]]}
        case "resources/list":
            return {"resources": [{"uri": URI, "name": "Panel", "mimeType": MIME_TYPE}]}
        case "resources/read" if params["uri"] == URI:
            return {"contents": [{"uri": URI, "mimeType": MIME_TYPE, "text": HTML, "_meta": VIEW_META}]}
    return None


def main():
    has_apps = False
    for line in sys.stdin:
        message = json.loads(line)
        params = message.get("params", {})
        if message["method"] == "initialize":
            announced = params["capabilities"].get("extensions", {}).get("io.modelcontextprotocol/ui", {})
            has_apps = MIME_TYPE in announced.get("mimeTypes", [])
        if "id" in message:
            result = answer(message["method"], params, has_apps)
            reply = {"result": result} if result else {"error": {"code": -32601, "message": "no such method"}}
            print(json.dumps({"jsonrpc": "2.0", "id": message["id"], **reply}), flush=True)


if __name__ == "__main__":
    main()
