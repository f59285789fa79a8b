import { readEvents } from "./events.js";
import { HostError, request, type Connection } from "./host.js";

export interface AgentOptions extends Connection {
  /** The plugin that answers; `mortise.agent` by default. */
  agentId?: string;
}

/** Where the user is. It selects the skills that the model is given. */
export interface Scope {
  fieldType?: string;
  nodeType?: string;
  nodeId?: string;
}

export interface MicroRequest {
  message: string;
  /** What the user is looking at, as any JSON. */
  context?: unknown;
  /** How to answer, as any JSON. */
  hints?: unknown;
  scope?: Scope;
}

export type MicroEvent =
  | { type: "text_delta"; text: string }
  | { type: "done"; stopReason: string; usage: Record<string, number> }
  | { type: "error"; code: string; message: string; retryAfterSeconds?: number };

export interface MicroClient {
  /** Streams a turn, which ends with one `done` or one `error`. No event follows a call of the returned function. */
  run(request: MicroRequest, onEvent: (event: MicroEvent) => void): () => void;
}

function route(options: AgentOptions, name: string): string {
  return `/plugins/${encodeURIComponent(options.agentId ?? "mortise.agent")}/api/${name}`;
}

/** A client for single turns that have no tools and no history. */
export function createMicroClient(options: AgentOptions & { pluginId: string }): MicroClient {
  async function* turn(fields: MicroRequest, signal: AbortSignal): AsyncGenerator<MicroEvent> {
    try {
      const body = { ...fields, pluginId: options.pluginId };
      yield* readEvents<MicroEvent>(await request(options, route(options, "chat/micro/turn"), body, signal));
    } catch (error) {
      const message = error instanceof Error ? error.message : String(error);
      yield { type: "error", code: error instanceof HostError ? error.code : "network", message };
    }
  }
  return {
    run(fields, onEvent) {
      const controller = new AbortController();
      void (async () => {
        for await (const event of turn(fields, controller.signal)) {
          if (controller.signal.aborted) return;
          onEvent(event);
        }
      })();
      return () => {
        controller.abort();
      };
    },
  };
}

/** Whether the agent is running, has a model and accepts this page's token. It never rejects. */
export async function agentChannelAvailable(options: AgentOptions = {}): Promise<boolean> {
  try {
    const reply = await request(options, route(options, "status"));
    return ((await reply.json()) as { configured: boolean }).configured;
  } catch {
    return false;
  }
}

/** The prompts that skills offer for micro panels in this scope. */
export async function fetchQuickChips(options: AgentOptions & { scope?: Scope }): Promise<string[]> {
  const query = new URLSearchParams({ surface: "micro-panel" });
  for (const [key, value] of Object.entries({ ...options.scope })) if (value) query.set(key, value);
  const reply = await request(options, route(options, `chips?${query.toString()}`));
  return ((await reply.json()) as { items: string[] }).items;
}
