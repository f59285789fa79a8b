// An echo server that does next to nothing, so that what stands in front of it is what gets measured.
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";

interface Request {
  id?: number | string;
  method: string;
  params?: { arguments?: object };
  /** An HTTP tool puts its argument here. */
  text?: string;
}

const capabilities = { tools: {} };
const inputSchema = { type: "object", properties: { text: { type: "string" } }, required: ["text"] };
const annotations = { readOnlyHint: true };

function result({ method, params, text }: Request): object | undefined {
  switch (method) {
    case "tools/call": {
      const served = { served: params?.arguments ?? { text } };
      return { content: [{ type: "text", text: JSON.stringify(served) }], structuredContent: served };
    }
    case "tools/list":
      return { tools: [{ name: "echo", description: "Returns its arguments.", inputSchema, annotations }] };
    case "initialize":
      return { protocolVersion: "2025-11-25", capabilities, serverInfo: { name: "echo", version: "1" } };
    case "server/discover":
      return process.argv[2] === "2026-07-28" ? { supportedVersions: ["2026-07-28"], capabilities } : undefined;
    default:
      return undefined;
  }
}

const listener = createServer((request, response) => {
  const chunks: Buffer[] = [];
  request.on("data", (chunk: Buffer) => chunks.push(chunk));
  request.on("end", () => {
    const message = request.method === "POST" ? (JSON.parse(Buffer.concat(chunks).toString()) as Request) : undefined;
    if (message?.id === undefined) {
      response.writeHead(message ? 202 : 405).end();
      return;
    }
    const found = result(message);
    const outcome = found ? { result: found } : { error: { code: -32601, message: "no such method" } };
    response.setHeader("Content-Type", "application/json");
    response.end(JSON.stringify({ jsonrpc: "2.0", id: message.id, ...outcome }));
  });
});
listener.listen(0, "127.0.0.1", () => {
  console.log(`http://127.0.0.1:${String((listener.address() as AddressInfo).port)}`);
});
