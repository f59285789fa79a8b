// Takes the official TypeScript client through a host's tools, and prints what it saw as JSON.
// tour.py describes the plan that both follow.
import { rename } from "node:fs/promises";

import { Client, ProtocolError, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";

interface Plan {
  server: { url: string; token: string } | { command: string; args: string[] };
  mode: "auto" | "legacy";
  calls: Record<string, { name: string; arguments: Record<string, unknown> }>;
  move: [string, string];
}

const { server, mode, calls, move } = JSON.parse(process.argv[2] ?? "") as Plan;
const patience = { timeout: 120_000 };
const client = new Client({ name: "tour", version: "1.0.0" }, { versionNegotiation: { mode } });

async function call(name: string, args: Record<string, unknown>): Promise<object> {
  try {
    return await client.callTool({ name, arguments: args }, patience);
  } catch (error) {
    if (error instanceof ProtocolError) return { code: error.code };
    throw error;
  }
}

/** Cancels an endless call once it has reported, and returns the report. */
async function interrupt(): Promise<unknown> {
  const cancel = new AbortController();
  const steps = [{ do: "progress", done: 1, total: 4, message: "第一步" }, { do: "spin" }];
  const onprogress = (report: unknown) => {
    cancel.abort(report);
  };
  try {
    await client.callTool(
      { name: "test_probe__peek", arguments: { steps } },
      { ...patience, signal: cancel.signal, onprogress },
    );
  } catch (error) {
    if (!cancel.signal.aborted) throw error;
  }
  return cancel.signal.reason;
}

async function toolsAfterNotice(): Promise<unknown> {
  const noticed = new Promise((resolve) => {
    client.setNotificationHandler("notifications/tools/list_changed", resolve);
  });
  const subscription = mode === "auto" ? await client.listen({ toolsListChanged: true }) : undefined;
  await rename(...move);
  await noticed;
  await subscription?.close();
  return (await client.listTools()).tools;
}

await client.connect(
  "url" in server
    ? new StreamableHTTPClientTransport(new URL(server.url), {
        requestInit: { headers: { Authorization: `Bearer ${server.token}` } },
      })
    : new StdioClientTransport(server),
);
const { tools } = await client.listTools();
const progress = await interrupt();
const results: Record<string, object> = {};
for (const [label, request] of Object.entries(calls)) results[label] = await call(request.name, request.arguments);
const version = client.getNegotiatedProtocolVersion();
console.log(JSON.stringify({ version, tools, progress, results, toolsAfterNotice: await toolsAfterNotice() }));
await client.close();
