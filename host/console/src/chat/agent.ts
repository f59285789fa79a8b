import { useQuery } from "@tanstack/react-query";
import { readEvents } from "../../../../sdk/ui/src/events";
import { hostFetch, type Schema } from "../api/client";
import type { ModelContext } from "../apps";

export const AGENT = "mortise.agent";
const ROUTES = `/plugins/${AGENT}/api`;

/** The whole result of a call whose tool has a view. */
export interface CallView {
  tool: string;
  result: Schema["ToolResult"];
}

export type AgentEvent =
  | { type: "start" }
  | { type: "text_delta"; text: string }
  | { type: "tool_call"; callId: string; tool: string; arguments: unknown }
  | { type: "skill_activated"; name: string }
  | { type: "approval_required"; callId: string; approvalId: string }
  | { type: "tool_result"; callId: string; isError: boolean; text: string; view?: CallView }
  | { type: "done"; stopReason: "end_turn" | "max_tokens" | "refusal" | "max_steps" | "max_turn_tokens" }
  | { type: "error"; code: string; message: string };

export interface StoredMessage {
  role: "user" | "assistant";
  text: string;
  calls?: { tool: string; arguments: unknown; result: string; isError: boolean; view?: CallView }[];
}

export async function readAgent<T>(route: string): Promise<T> {
  return (await (await hostFetch(`${ROUTES}/${route}`)).json()) as T;
}

export function useAgent<T>(route: string) {
  return useQuery({ queryKey: ["agent", route], queryFn: () => readAgent<T>(route) });
}

function conversationRoute(id: string): string {
  return `conversations/${encodeURIComponent(id)}`;
}

export async function readConversation(id: string): Promise<StoredMessage[]> {
  return (await readAgent<{ messages: StoredMessage[] }>(conversationRoute(id))).messages;
}

export async function deleteConversation(id: string): Promise<void> {
  await hostFetch(`${ROUTES}/${conversationRoute(id)}`, { method: "DELETE" });
}

export async function* runTurn(conversationId: string, message: string, apps: ModelContext[], signal: AbortSignal) {
  const context = apps.length > 0 ? { apps } : undefined;
  const body = JSON.stringify({ message, context, conversationId, surface: "main-chat" });
  const headers = { "Content-Type": "application/json" };
  yield* readEvents<AgentEvent>(await hostFetch(`${ROUTES}/chat/turn`, { method: "POST", headers, body, signal }));
}
