import { ToolApp } from "../apps";
import type { Call } from "./entries";

/** The agent reports a result as the text that the model read. If that is JSON, it is the copy of the tool's data. */
function dataIn(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

/** The view of a finished call, if its tool has one. The agent's own tools have no plugin's prefix. */
export function CallApp({ call: { tool, arguments: input, state, result: text = "", cut } }: { call: Call }) {
  if (state !== "succeeded" || !tool.includes("__")) return null;
  const result = { content: [{ type: "text", text }], structuredContent: dataIn(text), isError: false };
  return <ToolApp tool={tool} arguments={input as Record<string, unknown>} result={cut ? undefined : result} />;
}
