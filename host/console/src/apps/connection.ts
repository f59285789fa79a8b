import "./jitless";
import {
  AppBridge,
  PostMessageTransport,
  type McpUiHostCapabilities,
  type McpUiHostContext,
  type McpUiMessageRequest,
  type McpUiUpdateModelContextRequest,
} from "@modelcontextprotocol/ext-apps/app-bridge";
import type { Schema } from "../api/client";
import { relayRequests } from "./requests";

const TEARDOWN_MS = 500;

/** What a page with a conversation can offer a view. A view is told of only those that are given. */
export interface Conversation {
  /** The view proposes a message of the user's. */
  onMessage?: (content: McpUiMessageRequest["params"]["content"]) => void;
  /** Replaces what this view last gave for the model to know. */
  onModelContext?: (context: McpUiUpdateModelContextRequest["params"]) => void;
}

export interface Surroundings extends Conversation {
  context: McpUiHostContext;
  onReady: (bridge: AppBridge) => void;
  onHeight: (height: number) => void;
  /** Returns the mode that is then in force. */
  onDisplayMode: (mode: string) => "inline" | "fullscreen";
  /** Resolves to whether the user opened it. */
  onLink: (url: URL) => Promise<boolean>;
}

function capabilities(app: Schema["OpenedApp"], clipboard: boolean, page: Conversation): McpUiHostCapabilities {
  return {
    serverTools: {},
    serverResources: {},
    openLinks: {},
    sandbox: { csp: app.csp, permissions: clipboard ? { clipboardWrite: {} } : {} },
    ...(app.view.file && { experimental: { "openai/resource": {} } }),
    ...(page.onMessage && { message: { text: {} } }),
    ...(page.onModelContext && { updateModelContext: { text: {}, structuredContent: {} } }),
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

  // Given a client, the bridge would forward every call unchecked.
  const bridge = new AppBridge(null, { name: "Mortise", version: "0.1" }, capabilities(app, clipboard, current()), {
    hostContext: current().context,
  });
  const unsubscribe = relayRequests(bridge, app);
  bridge.addEventListener("sandboxready", () => void bridge.sendSandboxResourceReady({ html: app.html }));
  bridge.addEventListener("initialized", () => current().onReady(bridge));
  bridge.addEventListener("sizechange", ({ height }) => height && current().onHeight(height));
  bridge.onrequestdisplaymode = ({ mode }) => Promise.resolve({ mode: current().onDisplayMode(mode) });
  bridge.onopenlink = async (link) => {
    const target = URL.parse(link.url);
    const isWeb = target && ["http:", "https:"].includes(target.protocol);
    return { isError: !(isWeb && (await current().onLink(target))) };
  };
  bridge.onmessage = ({ content }) => {
    current().onMessage?.(content);
    return Promise.resolve({ isError: !current().onMessage });
  };
  bridge.onupdatemodelcontext = (context) => {
    current().onModelContext?.(context);
    return Promise.resolve({});
  };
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
