// The baseline: examples/echo's tool on the official SDK, with no sandbox, token or Host check.
import type { AddressInfo } from "node:net";

import { createMcpHandler, McpServer } from "@modelcontextprotocol/server";
import { z } from "zod";

// The SDK makes a server for each request, so the schemas are built outside it.
const schema = z.strictObject({ text: z.string() });
const tool = { description: "Returns the text that it is given.", inputSchema: schema, outputSchema: schema };

function echoServer(): McpServer {
  const server = new McpServer({ name: "echo", version: "1.0.0" });
  server.registerTool("example_echo__echo", tool, (echoed) => ({
    content: [{ type: "text", text: JSON.stringify(echoed) }],
    structuredContent: echoed,
  }));
  return server;
}

async function serveHttp(): Promise<void> {
  const { createServer } = await import("node:http");
  const { json } = await import("node:stream/consumers");
  const { toNodeHandler } = await import("@modelcontextprotocol/node");
  const handle = toNodeHandler(createMcpHandler(echoServer, { responseMode: "json", logger: {} }));
  const listener = createServer((request, response) => {
    // Given a parsed body, the SDK does not have to clone the request and read it through web streams.
    json(request)
      .then((body) => handle(request, response, body))
      .catch(() => response.destroy());
  });
  listener.listen(0, "127.0.0.1", () => {
    console.log(`http://127.0.0.1:${String((listener.address() as AddressInfo).port)}`);
  });
}

// Each transport loads only its own modules, so that neither slows the other's start.
if (process.argv[2] === "stdio") (await import("@modelcontextprotocol/server/stdio")).serveStdio(echoServer);
else await serveHttp();
