import { HostError, request, type Connection } from "./host.js";

interface ToolResult {
  content?: { text?: string }[];
  structuredContent?: unknown;
  isError?: boolean;
}

/** Calls one of the plugin's tools by its bare name. Gives its structured result, or else its text. */
export async function callTool(
  options: Connection & { pluginId: string; signal?: AbortSignal },
  tool: string,
  input: Record<string, unknown> = {},
): Promise<unknown> {
  const path = `/api/v1/tools/${encodeURIComponent(`${options.pluginId}__${tool}`)}/call`;
  const result = (await (await request(options, path, input, options.signal)).json()) as ToolResult;
  const text = (result.content ?? []).flatMap((part) => part.text ?? []).join("\n");
  if (result.isError) throw new HostError("tool", text);
  return result.structuredContent ?? text;
}
