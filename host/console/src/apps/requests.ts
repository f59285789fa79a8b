import type { AppBridge } from "@modelcontextprotocol/ext-apps/app-bridge";
import { api, ApiError, body, type Schema } from "../api/client";

const WATCH_INTERVAL_MS = 2000;
/** A view that loops must not take all of the browser's connections to the host. */
const PENDING_REQUESTS = 32;

class UnknownMethod extends Error {
  readonly code = -32601;
}

/** Calls `changed` whenever the view's file has a new ETag, until the returned function is called. */
async function watch(view: Schema["AppView"], changed: () => void): Promise<() => void> {
  const read = () => body(api.POST("/api/v1/apps/etag", { body: view }));
  let etag = await read();
  const poll = async () => {
    const current = document.hidden ? etag : await read().catch(() => etag);
    if (current !== etag) changed();
    etag = current;
  };
  const timer = setInterval(() => void poll(), WATCH_INTERVAL_MS);
  return () => clearInterval(timer);
}

export type Relay = (method: string, params: unknown) => Promise<never>;

/** Passes a view's requests to the host, which decides on each. */
export function relayFor(view: Schema["AppView"]): Relay {
  let pending = 0;
  return async (method, params) => {
    if (pending >= PENDING_REQUESTS) throw new Error(`a view has at most ${PENDING_REQUESTS} requests pending`);
    const request = { method, params } as Schema["AppRequest"];
    pending += 1;
    // The host has checked the request, and its answer has the shape that the method calls for.
    const answer = body(api.POST("/api/v1/apps/relay", { body: { view, request } }));
    return (await answer.finally(() => (pending -= 1))) as never;
  };
}

/** Answers what a view asks of its plugin and its file. The returned function ends its subscription. */
export function answerRequests(bridge: AppBridge, relay: Relay, app: Schema["OpenedApp"]): () => void {
  const { view, maxFileBytes } = app;
  let watching: Promise<() => void> | undefined;
  function unsubscribe() {
    watching?.then((stop) => stop()).catch(() => undefined);
    watching = undefined;
  }

  bridge.oncalltool = (params) => relay("tools/call", params);
  bridge.onreadresource = (params) => relay("resources/read", params);
  bridge.fallbackRequestHandler = async ({ method, params }) => {
    if (method === "openai/resources/write") {
      return relay(method, params).catch((error: unknown) => {
        if (error instanceof ApiError && error.status === 413) return { outcome: "too-large", maxBytes: maxFileBytes };
        throw error;
      });
    }
    if (method !== "resources/subscribe" && method !== "resources/unsubscribe") {
      throw new UnknownMethod(`this host has no method ${method}`);
    }
    const uri = view.file?.uri;
    if (!uri || params?.uri !== uri) throw new Error("a view can subscribe only to the file that it was opened on");
    unsubscribe();
    if (method === "resources/subscribe") {
      const updated = { method: "notifications/resources/updated", params: { uri } } as const;
      await (watching = watch(view, () => void bridge.notification(updated).catch(unsubscribe)));
    }
    return {};
  };
  return unsubscribe;
}
