import type { AppBridge } from "@modelcontextprotocol/ext-apps/app-bridge";
import type { Wish } from "./Consent";
import type { Conversation, ModelContext } from "./conversation";
import { filesOf } from "./downloads";
import type { Relay } from "./requests";

/** Of a message, and of a view's context for the model. */
const MAX_BYTES = 16 << 10;

/** The page around a view, as it is at the moment of a request. */
export interface User {
  ask: (wish: Wish) => Promise<boolean>;
  conversation?: Omit<Conversation, "inform"> & {
    inform: (context: Omit<ModelContext, "app" | "plugin"> | undefined) => void;
  };
}

function textOf(content: { type: string; text?: string }[]): string {
  if (content.some((block) => block.type !== "text")) throw new Error("this host takes only content of the type text");
  return content.map((block) => block.text).join("\n");
}

function bounded<T>(value: T): T {
  if (new Blob([JSON.stringify(value)]).size > MAX_BYTES) throw new Error(`this is more than ${MAX_BYTES} bytes`);
  return value;
}

/** Answers the requests of a view that concern its user rather than its plugin. */
export function answerWishes(bridge: AppBridge, relay: Relay, user: () => User): void {
  bridge.onopenlink = async (link) => {
    const url = URL.parse(link.url);
    const isWeb = url && ["http:", "https:"].includes(url.protocol);
    return { isError: !(isWeb && (await user().ask({ kind: "link", url }))) };
  };
  bridge.ondownloadfile = async ({ contents }) => {
    const files = await filesOf(contents, (uri) => relay("resources/read", { uri }));
    return { isError: !(await user().ask({ kind: "download", files })) };
  };
  if (!user().conversation) return;

  const idle = () => user().conversation?.busy === false;
  bridge.onmessage = async ({ content }) => {
    const text = bounded(textOf(content).trim());
    const sent = text !== "" && idle() && (await user().ask({ kind: "message", text })) && idle();
    if (sent) user().conversation?.say(text);
    return { isError: !sent };
  };
  bridge.onupdatemodelcontext = ({ content = [], structuredContent }) => {
    const text = textOf(content) || undefined;
    user().conversation?.inform((text ?? structuredContent) ? bounded({ text, structuredContent }) : undefined);
    return Promise.resolve({});
  };
}
