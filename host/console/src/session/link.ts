import { hostFetch } from "../api/client";
import { session, type Session } from "./session";

export async function signIn(proof: { code: string } | { token: string }): Promise<void> {
  const reply = await hostFetch("/auth/session", { method: "POST", body: JSON.stringify(proof) });
  session.set((await reply.json()) as Session);
}

/** Redeems the code in the address, if there is one, after taking it out of the browser's history. */
export function followLink(): Promise<void> | undefined {
  const code = /^#code=(.+)$/.exec(location.hash)?.[1];
  if (!code) return undefined;
  history.replaceState(null, "", "#/");
  dispatchEvent(new HashChangeEvent("hashchange"));
  return signIn({ code });
}
