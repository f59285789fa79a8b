import { hostFetch } from "../api/client";
import { session, type Session } from "./session";

export async function signIn(proof: { code: string } | { token: string } | { provider: string }): Promise<void> {
  const reply = await hostFetch("/auth/session", { method: "POST", body: JSON.stringify(proof) });
  session.set((await reply.json()) as Session);
}

/** What the address brought: the server's printed code, or the identity provider's answer. */
export type Link = { code: string } | { provider: string };

/** Takes the link in the address, if there is one, out of the browser's history. */
export function takeLink(): Link | undefined {
  const [, kind, value] = /^#(code|provider)=(.+)$/.exec(location.hash) ?? [];
  if (!value) return undefined;
  history.replaceState(null, "", "#/");
  dispatchEvent(new HashChangeEvent("hashchange"));
  return kind === "code" ? { code: value } : { provider: value };
}

export interface FailedLink {
  link: Link;
  error: unknown;
}
