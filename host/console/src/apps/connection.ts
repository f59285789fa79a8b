import "./jitless";
import {
  AppBridge,
  PostMessageTransport,
  type McpUiHostCapabilities,
  type McpUiHostContext,
} from "@modelcontextprotocol/ext-apps/app-bridge";
import type { Schema } from "../api/client";
import { answerRequests, relayFor } from "./requests";
import type { KeptState } from "./viewStates";
import { answerWishes, type User } from "./wishes";

const TEARDOWN_MS = 500;
const STATE_BYTES = 64 << 10;

export interface Surroundings extends User {
  context: McpUiHostContext;
  kept?: KeptState;
  onReady: (bridge: AppBridge) => void;
  onHeight: (height: number) => void;
  /** Returns the mode that is then in force. */
  onDisplayMode: (mode: string) => "inline" | "fullscreen";
}

function capabilities(
  app: Schema["OpenedApp"],
  clipboard: boolean,
  { conversation, kept }: Surroundings,
): McpUiHostCapabilities {
  // Twice the largest file leaves room for the escapes of JSON.
  const maxBytes = STATE_BYTES + (app.view.file ? 2 * app.maxFileBytes : 0);
  return {
    serverTools: {},
    serverResources: {},
    openLinks: {},
    downloadFile: {},
    sandbox: { csp: app.csp, permissions: clipboard ? { clipboardWrite: {} } : {} },
    ...(app.view.file && { experimental: { "openai/resource": {} } }),
    ...(kept && { viewState: { maxBytes } }),
    ...(conversation && { message: { text: {} }, updateModelContext: { text: {}, structuredContent: {} } }),
  };
}

/** Runs a view in a new frame inside `holder`, until the returned function is called. */
export function connect(holder: HTMLElement, app: Schema["OpenedApp"], current: () => Surroundings): () => void {
  const url = new URL(app.frameUrl);
  if (url.origin === location.origin) throw new Error("--apps-origin must differ from the console's origin");
  const frame = document.createElement("iframe");
  frame.title = app.title;
  frame.sandbox.add("allow-scripts", "allow-same-origin", "allow-forms");
  // Browsers give no camera, microphone or position to a frame without an origin, which a view's is.
  const clipboard = app.permissions.includes("clipboardWrite");
  if (clipboard) url.searchParams.set("allow", (frame.allow = "clipboard-write *"));
  frame.src = url.href;
  holder.append(frame);

  const { context, kept } = current();
  // Given a client, the bridge would forward every call unchecked.
  const bridge = new AppBridge(null, { name: "Mortise", version: "0.1" }, capabilities(app, clipboard, current()), {
    hostContext: { ...context, ...(kept && { viewState: kept.get() }) },
  });
  if (kept) {
    bridge.onsetviewstate = ({ state }) => {
      kept.set(state);
      return Promise.resolve({});
    };
  }
  const relay = relayFor(app.view);
  const unsubscribe = answerRequests(bridge, relay, app);
  answerWishes(bridge, relay, current);
  bridge.addEventListener("sandboxready", () => void bridge.sendSandboxResourceReady({ html: app.html }));
  bridge.addEventListener("initialized", () => current().onReady(bridge));
  bridge.addEventListener("sizechange", ({ height }) => height && current().onHeight(height));
  bridge.onrequestdisplaymode = ({ mode }) => Promise.resolve({ mode: current().onDisplayMode(mode) });
  const proxy = frame.contentWindow as Window;
  void bridge.connect(new PostMessageTransport(proxy, proxy));

  return () => {
    // Moving the frame out of the page that is closing keeps it alive to save its state, where the browser can.
    frame.hidden = true;
    if (frame.isConnected && "moveBefore" in document.body) {
      (document.body.moveBefore as (node: Node, before: null) => void)(frame, null);
    }
    void Promise.allSettled([bridge.teardownResource({}, { timeout: TEARDOWN_MS })]).then(() => {
      unsubscribe();
      frame.remove();
      return bridge.close();
    });
  };
}
