import type { Schema } from "../api/client";

/** The host's errors name the request that would mend them, where the console has a page instead. */
const ADVICE = / \(PUT \/api\/v1\/plugins\/([\w.-]+)\/(grant|settings)(?:, or start with `--grant [\w.-]+`)?\)/;

export function withoutAdvice(text: string): string {
  return text.replace(ADVICE, "");
}

/** The plugin's tab that does what an error advises. */
export function advisedTab(text: string): { plugin: string; tab: "rights" | "settings" } | undefined {
  const [, plugin, route] = ADVICE.exec(text) ?? [];
  return plugin ? { plugin, tab: route === "grant" ? "rights" : "settings" } : undefined;
}

/** What a failed call said, or nothing for any other. */
export function failureOf(result?: Schema["ToolResult"]): string {
  const text = result?.isError && result.content?.[0]?.text;
  return typeof text === "string" ? text : "";
}

export function resultWithoutAdvice(result: Schema["ToolResult"]): Schema["ToolResult"] {
  const [failure, [first, ...rest]] = [failureOf(result), result.content ?? []];
  return failure ? { ...result, content: [{ ...first, text: withoutAdvice(failure) }, ...rest] } : result;
}
