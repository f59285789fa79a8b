import { ApiError } from "../api/client";
import type { AgentEvent, CallView, StoredMessage } from "./agent";

export interface Call {
  kind: "call";
  callId?: string;
  tool: string;
  arguments: unknown;
  state: "running" | "succeeded" | "failed" | "stopped";
  approvalId?: string;
  result?: string;
  /** Whether `result` may be only the start, as the stream gave it. */
  cut?: boolean;
  view?: CallView;
}

/** The stream cuts a result at 2,000 bytes, less a character that would be split. */
export function mayBeCut(result: string): boolean {
  return new TextEncoder().encode(result).length > 2000 - 4;
}

export type Ending = Exclude<Extract<AgentEvent, { type: "done" }>["stopReason"], "end_turn"> | "stopped";

/** One thing that a conversation shows. */
export type Entry =
  | { kind: "user" | "assistant"; text: string }
  | { kind: "skill"; name: string }
  | { kind: "ending"; reason: Ending }
  | { kind: "error"; error: unknown }
  | Call;

/** Ends a turn, so that no call is left looking as if it still ran. */
export function ended(entries: Entry[], ...last: Entry[]): Entry[] {
  const settle = (entry: Entry): Entry =>
    entry.kind === "call" && entry.state === "running" ? { ...entry, state: "stopped" } : entry;
  return [...entries.map(settle), ...last];
}

/** Some providers number their calls anew in each step, so only a running call can be meant. */
function withCall(entries: Entry[], callId: string, change: Partial<Call>): Entry[] {
  return entries.map((entry) =>
    entry.kind === "call" && entry.callId === callId && entry.state === "running" ? { ...entry, ...change } : entry,
  );
}

export function withEvent(entries: Entry[], event: AgentEvent): Entry[] {
  const last = entries.at(-1);
  switch (event.type) {
    case "text_delta":
      return last?.kind === "assistant"
        ? entries.with(-1, { ...last, text: last.text + event.text })
        : [...entries, { kind: "assistant", text: event.text }];
    case "tool_call":
      return [
        ...entries,
        { kind: "call", callId: event.callId, tool: event.tool, arguments: event.arguments, state: "running" },
      ];
    case "skill_activated": {
      const activation = last?.kind === "call" && last.tool === "activate_skill";
      return [...(activation ? entries.slice(0, -1) : entries), { kind: "skill", name: event.name }];
    }
    case "approval_required":
      return withCall(entries, event.callId, { approvalId: event.approvalId });
    case "tool_result":
      return withCall(entries, event.callId, {
        state: event.isError ? "failed" : "succeeded",
        result: event.text,
        cut: mayBeCut(event.text),
        view: event.view,
      });
    case "done":
      return event.stopReason === "end_turn"
        ? ended(entries)
        : ended(entries, { kind: "ending", reason: event.stopReason });
    case "error":
      return ended(entries, { kind: "error", error: new ApiError(500, event.message, event.code) });
    default:
      return entries;
  }
}

/** The history has the model's own calls, so those that only carry another are unwrapped here. */
function storedCall({
  tool,
  arguments: input,
  result,
  isError,
  view,
}: NonNullable<StoredMessage["calls"]>[number]): Entry {
  const { skill, name, arguments: inner } = (input ?? {}) as Record<string, unknown>;
  if (tool === "activate_skill" && !isError && typeof skill === "string") return { kind: "skill", name: skill };
  const called =
    tool === "call_tool" && typeof name === "string"
      ? { tool: name, arguments: inner ?? {} }
      : { tool, arguments: input };
  return { kind: "call", ...called, result, view, state: isError ? "failed" : "succeeded" };
}

export function fromHistory(messages: StoredMessage[]): Entry[] {
  return messages.flatMap(({ role, text, calls = [] }) => [
    ...(text ? [{ kind: role, text }] : []),
    ...calls.map(storedCall),
  ]);
}

/** Completes the cut results of the last turn from the stored conversation, which has the same calls in order. */
export function withWholeResults(entries: Entry[], stored: Entry[]): Entry[] {
  const lastCalls = (all: Entry[]) =>
    all.slice(all.findLastIndex((entry) => entry.kind === "user")).filter((entry) => entry.kind === "call");
  const [shown, whole] = [lastCalls(entries), lastCalls(stored)];
  return entries.map((entry) => {
    if (entry.kind !== "call" || !entry.cut) return entry;
    const result = whole[shown.indexOf(entry)]?.result;
    return result?.startsWith(entry.result ?? "") ? { ...entry, result, cut: false } : entry;
  });
}
