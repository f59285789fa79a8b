// Calls to other tools: those in `permissions.tools`, and those contributed to the plugin's own points. Each runs with
// its own plugin's rights. A write tool runs only once the user has approved that very call.

import * as host from "mortise:plugin/catalogue@0.1.0";
import { toJson } from "./encoding.ts";
import { checked } from "./errors.ts";

export interface Tool {
  name: string;
  /** The name in a form that model APIs accept. */
  wireName: string;
  plugin: string;
  description: string;
  inputSchema: Record<string, unknown>;
  readonly: boolean;
}

export interface Call {
  name: string;
  arguments?: object;
  /** From `requestApproval`. The call waits for the user's answer. */
  approval?: string | undefined;
}

/** An MCP tool result. Refusals and failures are results too. */
export interface Outcome {
  content: { type: string; text?: string }[];
  structuredContent?: unknown;
  isError: boolean;
  /** The text blocks, one to a line. */
  text: string;
}

/** The tools that this call may use, without those declared in contributions. */
export function available(): Tool[] {
  return host.tools().map((json) => JSON.parse(json) as Tool);
}

/** One tool by either of its names, if this call may use it. */
export function describe(name: string): Tool | undefined {
  const json = host.describe(name);
  return json === undefined ? undefined : (JSON.parse(json) as Tool);
}

/** Asks the host to put one call of a write tool to the user, who answers at `/api/v1/approvals/<id>`. */
export function requestApproval(name: string, named: object): string {
  return checked(() => host.requestApproval(name, toJson(named)));
}

export function call(name: string, named: object = {}, approval?: string): Outcome {
  return callAll([{ name, arguments: named, approval }])[0] as Outcome;
}

/** Makes the calls side by side, and returns their outcomes in the same order. */
export function callAll(calls: Call[]): Outcome[] {
  const requests = calls.map((each) => ({
    name: each.name,
    arguments: toJson(each.arguments ?? {}),
    approval: each.approval,
  }));
  return host.call(requests).map((json) => {
    const result = JSON.parse(json) as Omit<Outcome, "text">;
    return { ...result, text: result.content.flatMap((block) => block.text ?? []).join("\n") };
  });
}
