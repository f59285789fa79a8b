import { useQuery } from "@tanstack/react-query";
import { readEvents } from "../../../../sdk/ui/src/events";
import { hostFetch } from "../api/client";

export const AGENT = "mortise.agent";
const ROUTES = `/plugins/${AGENT}/api`;

export type AgentEvent =
  | { type: "start" }
  | { type: "text_delta"; text: string }
  | { type: "tool_call"; callId: string; tool: string; arguments: unknown }
  | { type: "skill_activated"; name: string }
  | { type: "approval_required"; callId: string; approvalId: string }
  | { type: "tool_result"; callId: string; isError: boolean; text: string }
  | { type: "done"; stopReason: "end_turn" | "max_tokens" | "refusal" | "max_steps" | "max_turn_tokens" }
  | { type: "error"; message: string };

export interface StoredMessage {
  role: "user" | "assistant";
  text: string;
  calls?: { tool: string; arguments: unknown; result: string; isError: boolean }[];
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

export async function* runTurn(conversationId: string, message: string, signal: AbortSignal) {
  const body = JSON.stringify({ message, conversationId, surface: "main-chat" });
  const headers = { "Content-Type": "application/json" };
  yield* readEvents<AgentEvent>(await hostFetch(`${ROUTES}/chat/turn`, { method: "POST", headers, body, signal }));
}
